"""Text as the units that a quote must match, and the alignment of two such texts."""

import difflib
import re
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import Indel

from memex_harness.text.normalise import unit_spans, units
from memex_harness.text.sentences import Span

_CONTRACTION = re.compile(r"(.+?)(n't|'s|'re|'m|'ve|'ll|'d|(?<=^can)not)")
_IN_FULL = {"n't": "not", "'s": "is", "'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
_CLIPPED = {"ca": "can", "wo": "will", "sha": "shall"}
_SENTENCE_END = re.compile(r"[.!?。！？\n]")
# A run of this many units is part of the quote however far it lies from the rest.
_SURE_MATCH = 5
_LONG_QUOTE, _MOST_PAIRS = 400, 200_000
_MOST_PLACES = 200


def _in_full(unit: str) -> tuple[str, ...]:
    if ("'" in unit or unit == "cannot") and (parts := _CONTRACTION.fullmatch(unit)):
        return _CLIPPED.get(parts[1], parts[1]), _IN_FULL.get(parts[2], parts[2])
    return (unit,)


class Wording:
    def __init__(self, text: str) -> None:
        self.text = text
        self._written = units(text)
        self.units, self._line = self._written, f" {' '.join(self._written)} "
        if "'" in self._line or "cannot" in self._line:
            self.units = [part for unit in self._written for part in _in_full(unit)]
            self._line = f" {' '.join(self.units)} "

    def __len__(self) -> int:
        return len(self.units)

    @cached_property
    def spans(self) -> list[Span]:
        if len(self.units) == len(self._written):
            return unit_spans(self.text)
        return [span for unit, span in zip(self._written, unit_spans(self.text), strict=True) for _ in _in_full(unit)]

    def places_of(self, other: "Wording") -> list[int]:
        """The units at which the other's stand, word for word."""
        places: list[int] = []
        at = index = 0
        while len(places) < _MOST_PLACES and (found := self._line.find(other._line, at)) >= 0:
            index += self._line.count(" ", at, found)
            places.append(index)
            at, index = found + 1, index + 1
        return places

    def span(self, first: int, end: int) -> Span:
        """The characters of `units[first:end]`, which is not empty."""
        return self.spans[first][0], self.spans[end - 1][1]

    def gap(self, first: int, end: int) -> Span:
        """The characters of `units[first:end]` with the punctuation on each side."""
        return self.spans[first - 1][1] if first else 0, self.spans[end][0] if end < len(self) else len(self.text)

    def words(self, first: int, end: int) -> str:
        return self.text[slice(*self.span(first, end))] if first < end else ""


@dataclass(frozen=True, slots=True)
class Change:
    """The quote's units `ours` stand where the source has `theirs`. Either may be empty."""

    ours: Span
    theirs: Span


@dataclass(frozen=True, slots=True)
class Alignment:
    first: int
    end: int
    # How many of the quote's units stand in the source, in order.
    matched: int
    changes: tuple[Change, ...] = ()


def align(quote: Wording, source: Wording) -> Alignment | None:
    """Where the quote's units best fit in the source."""
    blocks = _matches(quote, source)
    if not blocks:
        return None
    longest = max(range(len(blocks)), key=lambda at: blocks[at].size)
    for at in range(longest - 1, -1, -1):
        blocks[at] = _slid_towards(blocks[at], blocks[at + 1], source)
    blocks = [*_connected(blocks[longest::-1])[::-1], *_connected(blocks[longest:])[1:]]
    first = _reach(source, blocks[0].b, -blocks[0].a)
    end = _reach(source, blocks[-1].b + blocks[-1].size, len(quote) - blocks[-1].a - blocks[-1].size)
    changes, ours, theirs, matched = [], 0, first, 0
    for block in [*blocks, difflib.Match(len(quote), end, 0)]:
        if (block.a, block.b) != (ours, theirs):
            changes.append(Change((ours, block.a), (theirs, block.b)))
        is_chance = block.size == 1 and max(block.a - ours, block.b - theirs) > 2
        matched += 0 if is_chance else block.size
        ours, theirs = block.a + block.size, block.b + block.size
    return Alignment(first, end, matched, tuple(changes))


def changes_between(quote: Wording, source: Wording) -> list[Change]:
    """As `align` finds them, with what the source has before and after the quote."""
    if not (fit := align(quote, source)):
        return [Change((0, len(quote)), (0, len(source)))]
    return [Change((0, 0), (0, fit.first)), *fit.changes, Change((len(quote), len(quote)), (fit.end, len(source)))]


def _matches(quote: Wording, source: Wording) -> list[difflib.Match]:
    """difflib takes the longest runs first, which suits a short quote; its time grows too fast for a long one."""
    if len(quote) > _LONG_QUOTE:
        runs = Indel.opcodes(quote.units, source.units).as_matching_blocks()
        return [difflib.Match(run.a, run.b, run.size) for run in runs if run.size]
    is_large = len(quote) * len(source) > _MOST_PAIRS
    return difflib.SequenceMatcher(None, quote.units, source.units, autojunk=is_large).get_matching_blocks()[:-1]


def _slid_towards(block: difflib.Match, following: difflib.Match, source: Wording) -> difflib.Match:
    """The matcher takes the first of equal matches; the one meant is the closest to the rest of the quote."""
    wanted = source.units[block.b : block.b + block.size]
    starts = range(following.b - block.size, block.b - 1, -1)
    return block._replace(b=next(at for at in starts if source.units[at : at + block.size] == wanted))


def _connected(blocks: list[difflib.Match]) -> list[difflib.Match]:
    """The first match, and those beyond it that are too long or too close to be chance."""
    kept = blocks[:1]
    for block in blocks[1:]:
        drift = abs(block.b - kept[-1].b) - abs(block.a - kept[-1].a)
        if block.size >= _SURE_MATCH or drift <= 3 * block.size + 1:
            kept.append(block)
    return kept


def _reach(source: Wording, at: int, count: int) -> int:
    """`count` units on from `at`, or back, but within its sentence."""
    step = 1 if count > 0 else -1
    for _ in range(abs(count)):
        if not 0 < at < len(source) or _SENTENCE_END.search(source.text, *source.gap(at, at)):
            break
        at += step
    return at
