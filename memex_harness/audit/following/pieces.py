"""A page as pieces of text, shown or hidden, among which an issue's words are looked for."""

import bisect
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from memex_harness.cache import digest
from memex_harness.findings import Finding
from memex_harness.formats.claims import Claim
from memex_harness.formats.markdown import Block
from memex_harness.formats.page import Page
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import Span, sentence_spans
from memex_harness.text.spans import overlap
from memex_harness.text.terms import terms

# With this share of its terms left, a sentence is still the same sentence.
SAME = 0.6
# A piece that holds this share of a sentence's terms resembles it.
ALIKE = 0.25
# Among all of a wiki's edits, only this close a likeness is no chance.
MOVED = 0.8
_FEWEST_TERMS = 3
_SHORTEST_REMNANT = 4
_INLINE_MARKUP = re.compile(r"`[^`]+`|<!--.{0,2000}?-->|<[^<>]+>|!\[[^\[\]]+\]", re.DOTALL)
_LINE = re.compile(r".+")
# A reader sees the same word with or without these in it.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")


def content_terms(text: str) -> set[str]:
    return terms(_INVISIBLE.sub("", text)) - FUNCTION_TERMS


def share_of(wanted: Set[str], held: Set[str]) -> float:
    return len(wanted & held) / len(wanted) if wanted else 0.0


@dataclass(eq=False)
class Piece:
    """What one citation covers, or a sentence that none does."""

    text: str
    span: Span
    claim: Claim | None = None
    # In code, a comment, a tag or the frontmatter.
    is_hidden: bool = False

    def __post_init__(self) -> None:
        self.text = _INVISIBLE.sub("", self.text)

    @cached_property
    def terms(self) -> set[str]:
        return content_terms(self.text)

    @cached_property
    def digest(self) -> str:
        return digest(*sorted(self.terms))


class PagePieces:
    def __init__(self, page: Page) -> None:
        self.page = page
        cited = [Piece(claim.text, claim.span, claim) for claim in page.claims]
        taken = _merged(span for claim in page.claims for span in (claim.span, *(c.span for c in claim.citations)))
        uncited = [piece for block in page.blocks for piece in _uncited_in(block, taken)]
        self._block_starts = [block.offset(0) for block in page.blocks]
        pieces = (piece for piece in (*cited, *uncited, *_hidden_in(page)) if piece.terms)
        self.all = sorted(pieces, key=lambda piece: piece.span)

    def at(self, span: Span) -> list[Piece]:
        return [piece for piece in self.all if overlap(piece.span, span)]

    def findings_over(self, piece: Piece, findings: Iterable[Finding]) -> list[Finding]:
        def is_over(finding: Finding) -> bool:
            if finding.span or not piece.claim:
                return bool(finding.span and overlap(finding.span, piece.span))
            lines = {self.page.line_no(citation.span[0]) for citation in piece.claim.citations}
            return finding.line_no in lines and finding.cited_pn in piece.claim.cited_pn

        return list(filter(is_over, findings))

    def claims_beside(self, piece: Piece) -> tuple[Claim | None, Claim | None]:
        """In the piece's block, the last one before it and the first one after."""

        def block_at(offset: int) -> int:
            return bisect.bisect_right(self._block_starts, offset)

        claims = [claim for claim in self.page.claims if block_at(claim.span[0]) == block_at(piece.span[0])]
        before = [claim for claim in claims if claim.span[0] < piece.span[0]]
        return before[-1] if before else None, next(iter(claims[len(before) :]), None)

    def holding(self, wanted: Set[str], unbacked: Set[str], among: Sequence[Piece], line_no: int) -> list[Piece]:
        """The run of pieces in which a sentence with these terms lives on. None, if it is gone."""

        def merit(piece: Piece) -> tuple[int, bool, int, int]:
            distance = abs(self.page.line_no(piece.span[0]) - line_no)
            return len(wanted & piece.terms), not piece.is_hidden, -distance, -len(piece.terms)

        if not among or not wanted:
            return []
        run = self._grown(max(among, key=merit), wanted, set(among))
        held = set().union(*(piece.terms for piece in run))
        if len(wanted & held) < min(len(wanted), _FEWEST_TERMS):
            return []
        # What was backed may have been cut away, and just the false part kept.
        is_remnant = share_of(held, wanted) >= SAME and share_of(unbacked, held) >= SAME
        is_remnant &= sum(size_in_words(piece.text) for piece in run) >= _SHORTEST_REMNANT
        return run if share_of(wanted, held) >= SAME or is_remnant else []

    def _grown(self, best: Piece, wanted: Set[str], among: Set[Piece]) -> list[Piece]:
        """With the neighbours that hold the rest, since the sentence may have been several, or been split."""
        run, lacking, place = [best], set(wanted - best.terms), self.all.index(best)
        for neighbours in (self.all[place + 1 :], reversed(self.all[:place])):
            for piece in neighbours:
                gained = piece.terms & lacking
                is_part = share_of(wanted, gained) >= ALIKE or share_of(piece.terms, wanted) >= SAME
                if not (gained and is_part and piece in among):
                    break
                run.append(piece)
                lacking -= gained
        return sorted(run, key=lambda piece: piece.span)


def _uncited_in(block: Block, taken: list[Span]) -> Iterator[Piece]:
    for start, end in _gaps(taken, *block.span(0, len(block.text))):
        first = block.index_of(start)
        text = block.text[first : block.index_of(end)]
        for left, right in sentence_spans(text):
            yield Piece(text[left:right], block.span(first + left, first + right))


def _hidden_in(page: Page) -> Iterator[Piece]:
    shown = _merged(block.span(0, len(block.text)) for block in page.blocks)
    inline = [markup.span() for span in shown for markup in _INLINE_MARKUP.finditer(page.text, *span)]
    for span in (*_gaps(shown, 0, len(page.text)), *inline):
        for line in _LINE.finditer(page.text, *span):
            for start, end in sentence_spans(line[0]):
                yield Piece(line[0][start:end], (line.start() + start, line.start() + end), is_hidden=True)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _gaps(taken: list[Span], start: int, end: int) -> Iterator[Span]:
    """What is left from `start` to `end` without these spans, which are in order and apart."""
    at = bisect.bisect_right(taken, start, key=lambda span: span[1])
    for first, last in taken[at : bisect.bisect_left(taken, (end, 0))]:
        if start < first:
            yield start, first
        start = last
    if start < end:
        yield start, end
