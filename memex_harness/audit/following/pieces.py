"""A page as pieces of text, checked or not, among which an issue's words are looked for."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from memex_harness.audit.checked_claims import OWN_MARK
from memex_harness.audit.results import PageResult
from memex_harness.cache import digest
from memex_harness.findings import Finding
from memex_harness.formats.claims import Claim
from memex_harness.formats.markup import CODE_SPAN
from memex_harness.formats.page import Page
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.sentences import Span, sentence_spans
from memex_harness.text.terms import terms
from memex_harness.traces import Trace

# With this share of its terms left, a sentence is still the same sentence.
SAME = 0.6
# A piece that holds this share of a sentence's terms resembles it.
ALIKE = 0.25
# Among all of a wiki's edits, only this close a likeness is no chance.
MOVED = 0.8
# Fewer words than this make no statement of their own.
FEWEST_WORDS = 3
_INLINE_MARKUP = regex(rf"{CODE_SPAN.pattern}|<!--.{{0,2000}}?-->|<[^<>]+>|!\[[^\[\]]+\]", re.DOTALL)
_LINE = regex(r".+")
# A reader sees the same word with or without these in it.
_INVISIBLE = regex("[\u00ad\u200b-\u200f\u2060-\u2064\ufeff]")


def content_terms(text: str) -> set[str]:
    """A sentence that is marked as unsourced is still the same sentence."""
    return terms(OWN_MARK.sub("", _INVISIBLE.sub("", text))) - FUNCTION_TERMS


def share_of(wanted: Set[str], held: Set[str]) -> float:
    return len(wanted & held) / len(wanted) if wanted else 0.0


@dataclass(eq=False)
class Piece:
    """What one citation of a place covers, or a sentence that has none."""

    text: str
    span: Span
    # Its sentence, before any finding is laid over it. None in a heading, code, a comment, a tag or the frontmatter.
    trace: Trace | None = None
    # The claim whose citations cover it.
    claim: Claim | None = None
    findings: list[Finding] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.text = _INVISIBLE.sub("", self.text)

    @property
    def cited(self) -> str:
        return self.claim.cited_pn if self.claim else ""

    @cached_property
    def terms(self) -> set[str]:
        return content_terms(self.text)

    @cached_property
    def digest(self) -> str:
        """Outlives a change of markup, place or citation."""
        return digest(*sorted(self.terms))[:6]


class PagePieces:
    def __init__(self, page: Page, result: PageResult) -> None:
        self.page = page
        shown = sorted(_shown_in(page, replace(result, findings=[]).traces()), key=lambda piece: piece.span)
        # In the page's order.
        self.shown = [piece for piece in shown if piece.terms]
        self._ends = [piece.span[1] for piece in self.shown]
        self._rankings: dict[frozenset[str], list[Piece]] = {}
        for finding in result.findings:
            for piece in self.under(finding) if finding.rank or finding.doubt else ():
                piece.findings.append(finding)

    @cached_property
    def all(self) -> list[Piece]:
        hidden = (piece for piece in _hidden_in(self.page, self.shown) if piece.terms)
        return sorted([*self.shown, *hidden], key=lambda piece: piece.span)

    @cached_property
    def by_digest(self) -> dict[str, list[Piece]]:
        return _grouped((piece.digest, piece) for piece in self.all)

    @cached_property
    def _by_citation_line(self) -> dict[str, list[Piece]]:
        cited = ((each, piece) for piece in self.shown if piece.claim for each in piece.claim.citations)
        return _grouped((str(self.page.line_no(citation.span[0])), piece) for citation, piece in cited)

    def place_of(self, piece: Piece) -> int:
        """How many of the shown pieces end before it."""
        return bisect.bisect(self._ends, piece.span[0])

    def under(self, finding: Finding) -> list[Piece]:
        """The pieces that a finding faults. One about a citation faults the words that this covers."""
        if finding.span:
            first = last = bisect.bisect(self._ends, finding.span[0])
            while last < len(self.shown) and self.shown[last].span[0] < finding.span[1]:
                last += 1
            if first < last:
                return self.shown[first:last]
        on_its_line = self._by_citation_line.get(str(finding.line_no), [])
        return ([piece for piece in on_its_line if _is_named(piece, finding)] or on_its_line)[:1]

    def most_like(self, wanted: frozenset[str]) -> list[Piece]:
        """Those that resemble a sentence with these terms, the most first, and of equals the shortest that is shown."""
        if wanted not in self._rankings:
            least = ALIKE * len(wanted)
            sharing = [piece for piece in self.all if len(wanted & piece.terms) >= least]
            self._rankings[wanted] = sorted(
                sharing, key=lambda piece: (-len(wanted & piece.terms), not piece.trace, len(piece.terms), piece.span)
            )
        return self._rankings[wanted]


def _is_named(piece: Piece, finding: Finding) -> bool:
    written = (citation.written for citation in piece.claim.citations) if piece.claim else ()
    return finding.content in (piece.text, *written) or bool(finding.cited_pn and finding.cited_pn == piece.cited)


def _shown_in(page: Page, traces: Sequence[Trace]) -> Iterator[Piece]:
    claims = sorted((claim for claim in page.claims if claim.text), key=lambda claim: claim.span)
    placed, claim_ends = [claim for claim in claims if claim.names_places], [claim.span[1] for claim in claims]
    trace_ends = [trace.span[1] for trace in traces]
    for claim in placed:
        at = bisect.bisect(trace_ends, claim.span[0])
        is_in_prose = at < len(traces) and traces[at].span[0] < claim.span[1]
        trace = traces[at] if is_in_prose else Trace(claim.span, claim.text, "traced")
        yield Piece(claim.text, claim.span, trace, claim)
    taken = _merged((claim.span[0], max(claim.span[1], claim.citations[-1].span[1])) for claim in placed)
    for trace in traces:
        at = bisect.bisect(claim_ends, trace.span[0])
        is_covered = at < len(claims) and not claims[at].names_places and claims[at].covers[0] < trace.span[1]
        for span in _gaps(taken, *trace.span):
            text = trace.text if span == trace.span else page.text[slice(*span)]
            yield Piece(text, span, trace, claims[at] if is_covered else None)


def _hidden_in(page: Page, shown: Sequence[Piece]) -> Iterator[Piece]:
    taken = _merged(piece.span for piece in shown)
    inline = [markup.span() for span in taken for markup in _INLINE_MARKUP.finditer(page.text, *span)]
    for span in (*_gaps(taken, 0, len(page.text)), *inline):
        for line in _LINE.finditer(page.text, *span):
            for start, end in sentence_spans(line[0]):
                yield Piece(line[0][start:end], (line.start() + start, line.start() + end))


def _grouped(pairs: Iterable[tuple[str, Piece]]) -> dict[str, list[Piece]]:
    groups = defaultdict(list)
    for key, piece in pairs:
        groups[key].append(piece)
    return dict(groups)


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
