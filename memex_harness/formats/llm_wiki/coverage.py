"""The text that each citation of an LLM wiki page covers."""

import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memex_harness.formats.base import Grounds
from memex_harness.formats.claim_finder import find_claims
from memex_harness.formats.claims import Citation, Claim
from memex_harness.formats.llm_wiki.citations import FileCitation, PageCitations
from memex_harness.formats.llm_wiki.quoting import quotes_in_notes, with_meant_quotes
from memex_harness.formats.llm_wiki.targets import Target
from memex_harness.formats.markdown import Block
from memex_harness.formats.prose import is_sources_line, source_lists
from memex_harness.regex import regex
from memex_harness.text.normalise import has_words, size_in_words
from memex_harness.text.sentences import Span, sentence_spans

Groups = list[list[Citation]]
_LONGEST_LEAD = 300
_MISSING = "is not among the sources"
_STARTS_SENTENCE = regex(r"\W*(?:[A-Z]|$)")


def targets_of(*citations: Citation) -> list[Target]:
    return [target for each in citations if isinstance(each, FileCitation) for target in each.targets]


class Coverage:
    def __init__(self, blocks: list[Block], citations: PageCitations, ranges_end_paragraphs: bool) -> None:
        self._blocks, self._citations, self._ranges_end_paragraphs = blocks, citations, ranges_end_paragraphs

    def claims(self) -> list[Claim]:
        """A citation that covers nothing, as in a list of sources, has a claim with no text."""
        if not self._citations.all and not self._citations.notes:
            return []
        body: list[Block] = []
        claims = list(quotes_in_notes(self._citations))
        for block, is_listed in zip(self._blocks, source_lists(self._blocks), strict=True):
            if is_listed:
                claims += _covering_nothing(self._citations.groups_in(block))
            else:
                body.append(block)
        above = ""
        for block, groups in self._passages(body):
            found = self._claims_in(block, groups) if groups else []
            # Lines that are cited for a paragraph of one sentence may be meant for the uncited text above it too.
            if found and above and not found[0].lead and block.kind == "paragraph":
                found[0] = replace(found[0], lead=" ".join(above.split()))
            above = "" if found or block.kind == "heading" else f"{above} {block.text}"[-_LONGEST_LEAD:]
            claims += (with_meant_quotes(claim, self._citations) for claim in found)
        return sorted(map(_with_grounds, claims), key=lambda claim: claim.offset)

    def _passages(self, blocks: list[Block]) -> Iterator[tuple[Block, Groups]]:
        """A citation that stands alone is joined to the paragraph, list, table or code above it."""
        uncited: list[Block] = []
        for block in blocks:
            if not (groups := self._citations.groups_in(block)):
                uncited.append(block)
                continue
            citations = [citation for group in groups for citation in group]
            # A list of links only leads elsewhere.
            is_a_menu = block.kind != "paragraph" and _are_links(citations)
            is_alone = is_sources_line(block) or not has_words(block.without(each.span for each in citations).text)
            above: list[Block] = []
            if is_sources_line(block) and not is_a_menu:
                above, citations = _section_above(uncited, citations)
            elif is_alone and not is_a_menu:
                above = self._taken_from(uncited, block)
            while not is_alone and uncited and block.quotation is not None and uncited[-1].quotation == block.quotation:
                above.insert(0, uncited.pop())
            yield from ((each, []) for each in uncited)
            uncited = []
            if is_alone:
                yield _followed_by(above, block, citations)
            else:
                whole = _joined([*above, block]) if above else block
                yield whole, self._citations.groups_in(whole) if above else groups
        yield from ((each, []) for each in uncited)

    def _taken_from(self, uncited: list[Block], alone: Block) -> list[Block]:
        code, text, start = self._citations.markup.code, self._citations.text, alone.offset(0)
        at = bisect.bisect(code, start, key=lambda fence: fence.start)
        if at and not text[code[at - 1].end : start].strip():
            if uncited and uncited[-1].kind != "heading" and uncited[-1].text.rstrip().endswith((":", "：")):
                return [uncited.pop()]
            listing = Block("paragraph", None)
            listing.add(text[code[at - 1].code_start : code[at - 1].code_end].rstrip(), code[at - 1].code_start)
            return [listing] if listing.text else []
        taken: list[Block] = []
        while uncited and (last := uncited[-1]).kind not in ("heading", "header"):
            is_same_quotation = last.quotation is not None and taken and last.quotation == taken[0].quotation
            if taken and not is_same_quotation and (last.kind != taken[0].kind or last.kind == "paragraph"):
                break
            taken.insert(0, uncited.pop())
        return taken

    def _claims_in(self, block: Block, groups: Groups) -> list[Claim]:
        if block.kind in ("heading", "header") or not has_words(block.text):
            return _covering_nothing(groups)
        # Such pages set notes and warnings off as blockquotes, and label them.
        if block.quotation is not None and self._citations.text.endswith(("**", "__"), 0, block.offset(0)):
            block = replace(block, quotation=None)
        woven = [group for group in groups if _are_links(group) and group[0].start < group[-1].end]
        if len(woven) == len(groups):
            return list(self._around_links(block, [link for group in groups for link in group]))
        # Beside marks, a link only points the reader somewhere.
        marks = [group for group in groups if group not in woven]
        return self._covered(block, marks) + _covering_nothing(woven)

    def _covered(self, block: Block, groups: Groups) -> list[Claim]:
        return find_claims([block], lambda _: groups, self._covers_paragraph)

    def _covers_paragraph(self, group: list[Citation]) -> bool:
        """Whether all that stands since the last citation is one claim. Else that is only the last sentence."""
        return self._ranges_end_paragraphs or _is_listed(group) or not all(each.ranges for each in targets_of(*group))

    def _around_links(self, block: Block, links: list[Citation]) -> Iterator[Claim]:
        """A link covers the sentence that it is woven into. At the end of its paragraph it covers as a mark does."""
        rest = block.without(link.span for link in links)
        if not has_words(rest.text):
            yield from _covering_nothing([links])
            return
        # A link that opens a sentence is its first word, and one before a capital letter ends the sentence before.
        text = rest.text
        for link in (link for link in links if not _STARTS_SENTENCE.match(rest.text, link.end)):
            text = f"{text[: link.start]}A{text[link.start + 1 :]}"
        spans = [(0, len(text))] if block.kind == "row" or block.quotation is not None else sentence_spans(text)
        groups: dict[Span, list[Citation]] = {}
        for link in links:
            start, end = spans[max(0, bisect.bisect(spans, (link.start, len(text))) - 1)]
            groups.setdefault((start, end), []).append(link)
        done = 0
        for (start, end), group in groups.items():
            is_closing = group[-1] is links[-1] and not has_words(rest.text[group[-1].end :])
            part = rest.part(done if is_closing else start, end)
            (claim,) = self._covered(*_followed_by([part], part, group))
            yield claim if size_in_words(claim.text) >= 3 else Claim("", group[0].span, claim.citations)
            done = end


def _are_links(citations: Sequence[Citation]) -> bool:
    return all(isinstance(each, FileCitation) and each.form == "link" for each in citations)


def _is_listed(citations: Sequence[Citation]) -> bool:
    return any(isinstance(each, FileCitation) and each.form == "listed" for each in citations)


def _covering_nothing(groups: Groups) -> list[Claim]:
    return [Claim("", group[0].span, tuple(group)) for group in groups]


def _joined(blocks: list[Block]) -> Block:
    whole = Block("paragraph", blocks[0].quotation)
    for block in blocks:
        whole.extend(block)
    return whole


def _section_above(uncited: list[Block], citations: list[Citation]) -> tuple[list[Block], list[Citation]]:
    """A "Sources:" line is for all since the last heading. It does not say which of its places backs which sentence."""
    above: list[Block] = []
    while uncited and uncited[-1].kind != "heading":
        above.insert(0, uncited.pop())
    if len(above) == 1 and len(sentence_spans(above[0].text)) == 1:
        return above, citations
    return above, [replace(each, form="listed") if isinstance(each, FileCitation) else each for each in citations]


def _followed_by(above: list[Block], alone: Block, citations: list[Citation]) -> tuple[Block, Groups]:
    """The blocks as one, which ends with the citations of the block that has nothing else to say."""
    whole = _joined(above) if above else replace(alone, text=" ")
    end = len(whole.text)
    return whole, [[replace(citation, start=end, end=end) for citation in citations]]


def _with_grounds(claim: Claim) -> Claim:
    targets = targets_of(*claim.citations)
    sources = tuple(dict.fromkeys(source.name for each in targets for source in each.meaning.sources if source.text))
    causes = ((each.reference.name, _MISSING if each.is_missing else each.meaning.cause) for each in targets)
    unread = tuple(f"{name}: {cause}" for name, cause in causes if cause)
    # The lines of a file that is missing may be found in another.
    names_places = all(each.ranges or (each.reference.ranges and each.is_missing) for each in targets)
    names_places &= not _is_listed(claim.citations)
    return replace(
        claim, grounds=Grounds(sources, unread), names_places=names_places, is_mention=_are_links(claim.citations)
    )
