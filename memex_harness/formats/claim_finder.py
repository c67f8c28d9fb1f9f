"""What each citation covers: a claim, and the quotes in it."""

import bisect
from collections.abc import Callable, Iterator
from itertools import pairwise

from memex_harness import languages
from memex_harness.formats.claims import Citation, Claim, Quote
from memex_harness.formats.markdown import Block
from memex_harness.formats.markup import CODE_SPAN
from memex_harness.regex import regex
from memex_harness.text.normalise import has_words, size_in_words
from memex_harness.text.sentences import Span, quotation_spans, sentence_spans, trimmed
from memex_harness.text.spans import blanked

_JOINING = "，,；;：:、。.！!？?—–|）)"
_ATTRIBUTION = regex(
    r"(?:^|(?<=\n)|(?<=[。！？.!?”」』\"])) *(?:—+|―+|–|--+) *([^\n。！？!?]{0,120}|(?<=\n——)[^\n]{0,60}”)\s*\Z"
)
_SIGNATURE = regex(r"\s*(?:—+|―+|–|--+) *([^\n]{1,120})")
_LONGEST_SIGNATURE = 30
# An alert, a label or an emoji opens a blockquote that is the page's own note.
_NOTE = regex(
    rf"\s*(?:\[!\w+\]|[^\w\s\"“「『‘'.…\[【（(]*\s*{languages.pattern('citing.NOTE')}\s*[:：]|[⚠ℹ\U0001f300-\U0001faff])"
)
_ALERT = regex(r"(\[![\w-]+\][+-]?).*")
# The end of a line before a label, or after the attribution of a quote.
_BEFORE_LABEL = regex(r'\n(?=[^\sa-z][^\n:：,，.。]{0,30}(?:: |：))|(?<=["”] )[—―].{0,80}\n(?=["“])')
_INTRODUCES = regex(r"\s*[:：]\s*")
# A sentence shorter than this says too little to be checked without the one before it.
_SHORTEST_CLAIM = 3
_CONTEXT = 400


def find_claims(
    blocks: list[Block],
    groups_in: Callable[[Block], list[list[Citation]]],
    covers_paragraph: Callable[[list[Citation]], bool] | None = None,
) -> list[Claim]:
    """A group of citations covers its sentence, or if `covers_paragraph` all that stands since the last group."""
    claims: list[Claim] = []
    introducing: list[Citation] = []
    for block, groups in _passages(blocks, groups_in):
        if block.quotation is not None and not _NOTE.match(block.text):
            if groups:
                claims += _blockquote_claims(block, groups)
            elif introducing:
                # "As the book says (PN):" cites the blockquote under it, not its own words.
                claims[-1] = _blockquote_claim(block, 0, len(block.text), introducing)
        elif block.kind == "row" and groups:
            claims.append(_row_claim(block, groups))
        elif groups:
            claims += _Prose(block, groups).claims(covers_paragraph)
        is_prose = groups and block.quotation is None
        introducing = groups[-1] if is_prose and _INTRODUCES.fullmatch(block.text, groups[-1][-1].end) else []
    return claims


def _passages(
    blocks: list[Block], groups_in: Callable[[Block], list[list[Citation]]]
) -> Iterator[tuple[Block, list[list[Citation]]]]:
    """Joins the paragraphs of one blockquote, and a citation that stands alone to the text above it."""
    runs: list[list[Block]] = []
    for block in blocks:
        above = runs[-1][-1] if runs else None
        if above and block.quotation is not None:
            joins = block.quotation == above.quotation and not _NOTE.match(block.text)
        else:
            joins = bool(above and above.kind not in {"heading", "row"} and _only_cites(block, above, groups_in))
        if joins:
            runs[-1].append(block)
        else:
            runs.append([block])
    for first, *rest in runs:
        passage = first
        if rest:
            passage = Block(first.kind, first.quotation)
            for block in (first, *rest):
                passage.extend(block)
        yield passage, groups_in(passage)


def _only_cites(block: Block, above: Block, groups_in: Callable[[Block], list[list[Citation]]]) -> bool:
    if block.kind != "paragraph" or len(block.text) > 200 or len(groups := groups_in(block)) != 1:
        return False
    before, after = block.text[: groups[0][0].start], block.text[groups[0][-1].end :]
    attributes = above.quotation is not None and _ATTRIBUTION.match(before)
    return not has_words(after) and bool(attributes or not has_words(before))


def _blockquote_claims(block: Block, groups: list[list[Citation]]) -> Iterator[Claim]:
    starts = [0, *(group[-1].end for group in groups)]
    ends = [*(group[0].start for group in groups), len(block.text)]
    cites_ahead = not has_words(block.text[: ends[0]])
    signed = None
    for index, group in enumerate(groups, cites_ahead):
        start = signed.end() if signed else starts[index]
        # An attribution may also stand after the citation.
        signed = None if cites_ahead else _SIGNATURE.match(block.text, starts[index + 1], ends[index + 1])
        if signed and signed.end() == ends[index + 1] < len(block.text):
            signed = None
        yield _blockquote_claim(block, start, ends[index], group, signed[1] if signed else "")


def _blockquote_claim(block: Block, start: int, end: int, group: list[Citation], speaker: str = "") -> Claim:
    start, end = trimmed(block.text, start, end, "，,；;、。）)")
    attribution = _ATTRIBUTION.search(block.text[start:end])
    if attribution and attribution.start():
        speaker = attribution[1]
        start, end = trimmed(block.text, start, start + attribution.start())
    text, span = block.text[start:end], block.span(start, end)
    is_quote = has_words(text) and not any(citation.paraphrase for citation in group)
    # A line that only names the source, after a quote with its own citation, quotes nothing.
    if attribution and not attribution.start() and len(text) <= _LONGEST_SIGNATURE:
        return Claim("", span, tuple(group))
    return Claim(text, span, tuple(group), (Quote(text, "blockquote", span, "", speaker.strip()),) if is_quote else ())


def _row_claim(block: Block, groups: list[list[Citation]]) -> Claim:
    citations = [citation for group in groups for citation in group]
    edges = [0, *(edge for citation in citations for edge in (citation.start, citation.end)), len(block.text)]
    pieces = list(zip(edges[::2], edges[1::2], strict=True))
    text = " ".join(block.text[start:end] for start, end in pieces).strip(" |")
    quotes = _Prose(block, groups).quotes_in(0, len(block.text), citations)
    return Claim(text, block.span(0, len(block.text)), tuple(citations), quotes)


def sentence_claims(block: Block) -> Iterator[Claim]:
    """Each sentence of a block that has no citations in it, or the whole of a table's row."""
    prose, spans = _Prose(block, []), [trimmed(block.text, 0, len(block.text), "|")]
    if block.kind != "row":
        # A stray quotation mark must not make one sentence of a long paragraph.
        whole = [span for span in prose.quotations if span[1] - span[0] <= _CONTEXT]
        if "`" in block.text:
            whole = sorted([*whole, *(code.span() for code in CODE_SPAN.finditer(blanked(block.text, whole)))])
        spans = prose.sentences if whole == prose.quotations else sentence_spans(block.text, whole)
        spans = [part for span in spans for part in _by_labels(block.text, *span)]
    for start, end in spans:
        text, preceding = prose.words(start, end), prose.words(max(0, start - _CONTEXT), start) if start else ""
        yield Claim(text, block.span(start, end), quotes=prose.quotes_in(start, end, []), preceding=preceding)


def _by_labels(text: str, start: int, end: int) -> list[Span]:
    """A line that opens with a label starts a statement, and so does the line under an alert's title."""
    alert = _ALERT.match(text, start, end)
    if not alert and "\n" not in text:
        return [(start, end)] if has_words(text[start:end]) else []
    edges = [start, end]
    if alert:
        edges = [alert.end(1), alert.end(), end]
    edges = sorted([*edges, *(line.end() for line in _BEFORE_LABEL.finditer(text, start, end))])
    spans = (trimmed(text, *pair) for pair in pairwise(edges))
    return [span for span in spans if has_words(text[slice(*span)])]


class _Prose:
    def __init__(self, block: Block, groups: list[list[Citation]]) -> None:
        self.block, self.groups = block, groups
        pieces, done = [], 0
        for group in groups:
            pieces += [block.text[done : group[0].start], " " * (group[-1].end - group[0].start)]
            done = group[-1].end
        # The block without its citations, which would hide where sentences end.
        self.text = "".join(pieces) + block.text[done:]
        self.quotations = quotation_spans(self.text)
        self.sentences = sentence_spans(self.text, self.quotations)
        self.sentence_starts = [start for start, _ in self.sentences]

    def claims(self, covers_paragraph: Callable[[list[Citation]], bool] | None) -> Iterator[Claim]:
        done = 0
        for group, following in zip(self.groups, [*self.groups[1:], None], strict=True):
            limit = following[0].start if following else len(self.text)
            is_whole = covers_paragraph is not None and covers_paragraph(group)
            claim, done = self._claim(group, done, limit, is_whole, covers_paragraph is not None)
            yield claim

    def _claim(
        self, group: list[Citation], done: int, limit: int, is_whole: bool, covers_lead: bool
    ) -> tuple[Claim, int]:
        """The claim of a group that may use the text from `done` to `limit`, and where the next may start."""
        at, after = group[0].start, group[-1].end
        done, end = trimmed(self.text, done, at, _JOINING)
        index = bisect.bisect_left(self.sentence_starts, end) - 1
        sentence_end = max(after, min(limit, self.sentences[index][1])) if done < end else after
        start = max(done, self.sentence_starts[index]) if done < end else end
        start = done if is_whole else start
        while start > done and size_in_words(self.text[start:end]) < _SHORTEST_CLAIM:
            index -= 1
            start = max(done, self.sentence_starts[index])
        if done == end:
            # Nothing stands before it, so it cites what comes after.
            index = bisect.bisect_right(self.sentence_starts, trimmed(self.text, after, limit, _JOINING)[0]) - 1
            sentence_end = max(after, min(limit, self.sentences[index][1])) if index >= 0 else after
            done, end = trimmed(self.text, after, sentence_end, _JOINING)
            start, after = done, sentence_end
        elif sentence_end < limit or limit == len(self.text):
            # No later citation claims the rest of the sentence, so "he says (PN): …" and "“…(PN)”" reach into it.
            inside = any(opening < at < closing for opening, closing in self._quotations_near(start, at))
            if inside or _INTRODUCES.match(self.text, after):
                end = after = sentence_end
        claim = Claim(
            text=self.words(start, end),
            span=self.block.span(start, end),
            citations=tuple(group),
            quotes=self.quotes_in(start, end, group),
            lead=self.words(done, start),
            preceding=self.words(max(0, start - _CONTEXT), start),
            covered_from=self.block.offset(done) if covers_lead and done < start else None,
        )
        return claim, after

    def quotes_in(self, start: int, end: int, citations: list[Citation]) -> tuple[Quote, ...]:
        if not self.quotations or any(citation.paraphrase for citation in citations):
            return ()
        inside = [span for span in self._quotations_near(start, end) if start <= span[0] and span[1] <= end]
        edges = [start, *(edge for span in inside for edge in span), end]
        return tuple(
            Quote(
                text=self.text[opening + 1 : closing - 1].strip(),
                kind="inline_quote",
                span=self.block.span(*trimmed(self.text, opening + 1, closing - 1)),
                before=self.words(edges[2 * index], opening),
                after=self.words(closing, edges[2 * index + 3]),
            )
            for index, (opening, closing) in enumerate(inside)
            if has_words(self.text[opening:closing])
        )

    def _quotations_near(self, start: int, end: int) -> list[Span]:
        first = bisect.bisect_left(self.quotations, (start, 0))
        return self.quotations[max(0, first - 1) : bisect.bisect_left(self.quotations, (end, 0))]

    def words(self, start: int, end: int) -> str:
        return " ".join(self.text[start:end].split())
