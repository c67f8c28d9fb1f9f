"""The text that each citation of an LLM wiki page covers."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import replace

from memex_harness.formats.base import Grounds
from memex_harness.formats.claim_finder import find_claims
from memex_harness.formats.claims import Citation, Claim, Quote
from memex_harness.formats.llm_wiki.citations import FileCitation, PageCitations, Target
from memex_harness.formats.llm_wiki.markup import PageMarkup
from memex_harness.formats.markdown import Block
from memex_harness.formats.markup import CODE_SPAN
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import quotation_spans, trimmed
from memex_harness.text.spans import blanked

_LISTS_SOURCES = re.compile(
    r"\W*(?:(?:raw |primary )?sources?(?: files?| materials?)?|citations?|references?|bibliography|further reading"
    r"|(?:资料|信息)?来源|参考(?:资料|文献|来源)?|出处|引用|原始资料)\W*",
    re.IGNORECASE,
)
_LABELS_SOURCES = re.compile(r"\W*(?:sources?|raw|来源|出处|原文) ?[:：]", re.IGNORECASE)
_LEADS_ELSEWHERE = re.compile(
    r"\W*(?:see also|related|backlinks|open questions|next steps|todo|change ?log|参见|另见|相关|延伸|待)",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(
    r"(?i:\be\.g\.|\b(?:examples?|for instance|such as|like|means|meaning|effectively|essentially)\b"
    r"|例如|比如|示例|意思)[^.。]*\Z"
)
_QUOTES = re.compile(
    r"(?i:\b(?:sa(?:ys?|id)|states?|stated|notes?|noted|writes?|wrote|reads?|warns?|explains?|puts it"
    r"|according to|quote[sd]?)\b|[说道称曰云]|指出|强调|原[文话])[^.。]*\Z"
)
_WORD = re.compile(r"[^\W_]")
_OPENS_QUOTATION = ('"', "“", "「", "『")
# With fewer words than this, a block that has no citation of its own is a label.
_SHORTEST_STATEMENT = 6
_LONGEST_LEAD = 300


def targets_of(claim: Claim) -> list[Target]:
    return [target for each in claim.citations if isinstance(each, FileCitation) for target in each.targets]


def _with_grounds(claim: Claim) -> Claim:
    targets = targets_of(claim)
    sources = tuple(dict.fromkeys(source.name for target in targets if (source := target.readable)))
    unread = tuple(f"{target.reference.name} cannot be read" for target in targets if not target.readable)
    return replace(claim, grounds=Grounds(sources, unread), names_places=all(target.ranges for target in targets))


class Coverage:
    def __init__(self, text: str, markup: PageMarkup, citations: PageCitations, ranges_end_paragraphs: bool) -> None:
        self._text, self._markup, self._citations = text, markup, citations
        self._ranges_end_paragraphs = ranges_end_paragraphs
        self._groups: dict[int, list[list[Citation]]] = {}

    def claims(self) -> list[Claim]:
        """A citation that covers nothing, as in a list of sources, has a claim with no text."""
        body: list[Block] = []
        listed: list[Claim] = []
        uncited: list[Block] = []
        heading = ""
        for block in self._markup.blocks:
            groups = self._groups[id(block)] = self._citations.groups_in(block)
            heading = block.text if block.kind == "heading" else heading
            is_label = _LABELS_SOURCES.match(block.text) and groups and _is_a_link(groups[0][0])
            if is_label or _LISTS_SOURCES.fullmatch(heading):
                listed += [Claim("", group[0].span, tuple(group)) for group in groups]
                continue
            body.append(block)
            if not groups and not _LEADS_ELSEWHERE.match(heading):
                uncited.append(block)
        passages = list(self._passages(body))
        cited = [self.as_meant(claim) for claim in self._with_leads(passages)]
        page_wide = [*self._citations.listed, *(target for claim in listed for target in targets_of(claim))]
        # A page that cites in its text has said which words rest on which source.
        if page_wide and all(_is_a_link(each) for claim in cited for each in claim.citations):
            covered = {id(block) for block in passages}
            cited += [self._page_wide(block, page_wide) for block in uncited if id(block) in covered and _states(block)]
        return sorted(map(_with_grounds, [*cited, *listed, *self._quoted_in_notes()]), key=lambda claim: claim.offset)

    def _passages(self, blocks: list[Block]) -> Iterator[Block]:
        """A citation that stands alone is joined to the paragraph, list, table or code above it."""
        held: list[Block] = []
        for block in blocks:
            groups = self._groups[id(block)]
            if len(groups) == 1 and not _WORD.search(
                block.text[: groups[0][0].start] + block.text[groups[0][-1].end :]
            ):
                above = self._taken_from(held, block)
                if (above and not _is_a_link(groups[0][0])) or (above and block.kind == "paragraph"):
                    block = self._joined([*above, block])
                else:
                    held += above
            elif groups and block.quotation is not None:
                count = next(
                    (at for at, each in enumerate(reversed(held)) if each.quotation != block.quotation), len(held)
                )
                above, held = held[len(held) - count :], held[: len(held) - count]
                block = self._joined([*above, block]) if above else block
            held.append(block)
            if groups:
                yield from held
                held = []
        yield from held

    def _taken_from(self, held: list[Block], alone: Block) -> list[Block]:
        code, start = self._markup.code, alone.offset(0)
        at = bisect.bisect(code, (start, 0))
        if at and not self._text[code[at - 1][1] : start].strip():
            first = self._text.find("\n", *code[at - 1]) + 1
            listing = Block("paragraph", None)
            listing.add(self._text[first : code[at - 1][1]].rstrip("`~ \n"), first)
            introduces = held and held[-1].kind != "heading" and held[-1].text.rstrip().endswith((":", "："))
            return [held.pop()] if introduces else [listing] if first and listing.text else []
        taken: list[Block] = []
        while held and held[-1].kind not in ("heading", "header"):
            is_same_quotation = held[-1].quotation is not None and taken and held[-1].quotation == taken[0].quotation
            if taken and not is_same_quotation and (held[-1].kind != taken[0].kind or taken[0].kind == "paragraph"):
                break
            taken.insert(0, held.pop())
        return taken

    def _joined(self, blocks: list[Block]) -> Block:
        whole = Block("paragraph", blocks[0].quotation)
        for block in blocks:
            whole.extend(block)
            whole.links += block.links
        self._groups[id(whole)] = self._citations.groups_in(whole)
        return whole

    def _with_leads(self, passages: list[Block]) -> Iterator[Claim]:
        """Lines that are cited for a paragraph of one sentence may be meant for the uncited text above it too."""
        above = ""
        for block in passages:
            claims = self._claims_in(block)
            if claims and above and not claims[0].lead and block.kind == "paragraph":
                is_of_lines = not self._covers_paragraph(list(claims[0].citations))
                claims[0] = replace(claims[0], lead=" ".join(above.split())) if is_of_lines else claims[0]
            above = "" if claims or block.kind == "heading" else f"{above} {block.text}"[-_LONGEST_LEAD:]
            yield from claims

    def _claims_in(self, block: Block) -> list[Claim]:
        if not (groups := self._groups[id(block)]):
            return []
        if block.kind in ("heading", "header"):
            return [Claim("", group[0].span, tuple(group)) for group in groups]
        # Such pages set notes and warnings off as blockquotes, and label them.
        if block.quotation is not None and self._text.endswith(("**", "__"), 0, block.offset(0)):
            block = replace(block, quotation=None)
        if all(_is_a_link(citation) for group in groups for citation in group):
            return [_around_links(block, [citation for group in groups for citation in group])]
        return find_claims([block], lambda _: groups, self._covers_paragraph)

    def _covers_paragraph(self, group: list[Citation]) -> bool:
        """Lines are cited for a sentence, and a whole file for all that stands since the last citation."""
        targets = (target for each in group if isinstance(each, FileCitation) for target in each.targets)
        return self._ranges_end_paragraphs or not all(target.reference.ranges for target in targets)

    def as_meant(self, claim: Claim) -> Claim:
        """Technical pages put strings, examples and glosses in quotation marks, and set notes off as blockquotes."""
        if not claim.quotes:
            return claim
        code = [found.span() for found in CODE_SPAN.finditer(self._text, *claim.span)] + self._markup.code

        def is_a_quotation(quote: Quote) -> bool:
            if any(start < quote.span[0] < end for start, end in code):
                return False
            if quote.kind == "blockquote":
                above = self._text[max(0, quote.span[0] - 80) : quote.span[0]].rstrip(">* \n")
                is_marked = quote.text.startswith(_OPENS_QUOTATION) or _QUOTES.search(above)
                return not _EXAMPLE.search(above) and bool(is_marked or any(each.ranges for each in targets_of(claim)))
            is_cited_itself = not _WORD.search(quote.after) and "|" not in quote.before and quote.text[-1] not in "?？"
            return not _EXAMPLE.search(quote.before[-80:]) and bool(
                is_cited_itself or _QUOTES.search(quote.before[-60:])
            )

        return replace(claim, quotes=tuple(filter(is_a_quotation, claim.quotes)))

    def _page_wide(self, block: Block, targets: list[Target]) -> Claim:
        distinct = {target.meaning.source or target.reference.name: target for target in reversed(targets)}
        whole = tuple(
            replace(each, reference=replace(each.reference, ranges=())) for each in reversed(distinct.values())
        )
        end, at = len(block.text), block.span(0, len(block.text))[1]
        names = ", ".join(target.reference.name for target in whole)
        citation = FileCitation(end, end, (at, at), "", (names,), form="listed", targets=whole)
        is_quoted = block.quotation is not None and block.text.startswith(_OPENS_QUOTATION)
        block = block if is_quoted else replace(block, quotation=None)
        return self.as_meant(find_claims([block], lambda _: [[citation]], lambda _: True)[0])

    def _quoted_in_notes(self) -> Iterator[Claim]:
        for label, (note, targets) in self._citations.notes.items():
            if not targets:
                continue
            start, end = max(target.span[1] for target in targets), note.end()
            citation = FileCitation(
                0, 0, (note.start(), note.start("note")), "", (f"^{note['label']}",), form="footnote", targets=targets
            )
            words = self._text[start:end]
            spans = [] if "[synthesis]" in words else quotation_spans(words)
            spans = [span for span in spans if not _is_a_title(words[span[0] + 1 : span[1] - 1], words[: span[0]])]
            for first, last in (trimmed(self._text, start + left + 1, start + right - 1) for left, right in spans):
                quote = Quote(self._text[first:last], "blockquote", (first, last), "", "")
                yield Claim(quote.text, quote.span, (citation,), (quote,) if size_in_words(quote.text) else ())
            if not spans and f"[^{label}]" not in self._text[: note.start()].lower():
                yield Claim("", citation.span, (citation,))


def _is_a_title(quoted: str, before: str) -> bool:
    """In a footnote, the quoted name of a section or an article says where to look."""
    long_words = re.findall(r"[^\W\d_]{4,}", quoted)
    is_in_title_case = bool(long_words) and all(word.istitle() for word in long_words)
    follows_a_dash = before.rstrip().endswith(("—", "–", "-"))
    return bool(re.search(r"(?:§|[Ss]ection|章节?) ?$", before)) or (is_in_title_case and not follows_a_dash)


def _is_a_link(citation: Citation) -> bool:
    return isinstance(citation, FileCitation) and citation.form == "link"


def _states(block: Block) -> bool:
    is_pointer = block.links and block.links[0][1] <= block.offset(0) + 2 and block.kind == "item"
    is_prose = block.kind in ("paragraph", "item", "row") and not is_pointer
    return (
        is_prose
        and size_in_words(block.text) >= _SHORTEST_STATEMENT
        and not block.text.endswith(("?", "？", ":", "："))
    )


def _around_links(block: Block, links: list[Citation]) -> Claim:
    """A link is woven into its paragraph, so it covers the words on both sides."""
    rest = replace(block, text=blanked(block.text, ((link.start, link.end) for link in links)))
    end = len(rest.text)
    closing = [replace(link, start=end, end=end) for link in links]
    claim = find_claims([rest], lambda _: [closing], lambda _: True)[0]
    is_pointer = block.kind == "item" and links[0].start == 0
    return claim if size_in_words(claim.text) >= 3 and not is_pointer else Claim("", links[0].span, tuple(links))
