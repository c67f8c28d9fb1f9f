"""Text as the units that a quote must match, and the alignment of two such texts."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Indel

from memex_harness.languages import pattern, table
from memex_harness.regex import regex
from memex_harness.text.normalise import unit_spans, units
from memex_harness.text.sentences import Span

_IN_FULL, _CLIPPED = table("words.CONTRACTED_ENDINGS"), table("words.CONTRACTED_STEMS")
_CONTRACTION = regex(rf"(.+?)({'|'.join(_IN_FULL)}|(?<=^can)not)")
_SENTENCE_END = regex(pattern("punctuation.SENTENCE_END"))
# A run of this many units is part of the quote however far it lies from the rest.
_SURE_MATCH = 5
_LONG_QUOTE = 400
# A long quote is looked for around its runs of this many units.
_ANCHOR = 8


def _in_full(unit: str) -> tuple[str, ...]:
    if ("'" in unit or unit == "cannot") and (parts := _CONTRACTION.fullmatch(unit)):
        return _CLIPPED.get(parts[1]) or parts[1], _IN_FULL.get(parts[2]) or parts[2]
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
        while (found := self._line.find(other._line, at)) >= 0:
            index += self._line.count(" ", at, found)
            places.append(index)
            at, index = found + 1, index + 1
        return places

    def marks_before(self, unit: int) -> str:
        """The punctuation and space between this unit and the one before."""
        return self.text[slice(*self.gap(unit, unit))]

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


class _SharedRun(NamedTuple):
    """A run of units that stands at `ours` in the quote and at `theirs` in the source."""

    ours: int
    theirs: int
    size: int


def align(quote: Wording, source: Wording, start: int = 0) -> Alignment | None:
    """Where the quote's units best fit in the source's, from `start` on."""
    blocks = _matches(quote, source, start)
    if not blocks:
        return None
    longest = max(range(len(blocks)), key=lambda at: blocks[at].size)
    for at in range(longest - 1, -1, -1):
        blocks[at] = _slid_towards(blocks[at], blocks[at + 1], source)
    blocks = [*_connected(blocks[longest::-1])[::-1], *_connected(blocks[longest:])[1:]]
    first = _reach(source, blocks[0].theirs, -blocks[0].ours)
    end = _reach(source, blocks[-1].theirs + blocks[-1].size, len(quote) - blocks[-1].ours - blocks[-1].size)
    changes, ours, theirs, matched = [], 0, first, 0
    for block in [*blocks, _SharedRun(len(quote), end, 0)]:
        if (block.ours, block.theirs) != (ours, theirs):
            changes.append(Change((ours, block.ours), (theirs, block.theirs)))
        is_chance = block.size == 1 and max(block.ours - ours, block.theirs - theirs) > 2
        matched += 0 if is_chance else block.size
        ours, theirs = block.ours + block.size, block.theirs + block.size
    return Alignment(first, end, matched, tuple(changes))


def changes_between(quote: Wording, source: Wording) -> list[Change]:
    """As `align` finds them, with what the source has before and after the quote."""
    if not (fit := align(quote, source)):
        return [Change((0, len(quote)), (0, len(source)))]
    return [Change((0, 0), (0, fit.first)), *fit.changes, Change((len(quote), len(quote)), (fit.end, len(source)))]


def _matches(quote: Wording, source: Wording, start: int) -> list[_SharedRun]:
    # With a character for each unit, the search for a run is one for a substring.
    letters = {unit: chr(code) for code, unit in enumerate(dict.fromkeys(quote.units), 1)}
    ours = "".join(map(letters.__getitem__, quote.units))
    theirs = "".join(map(letters.get, source.units, itertools.repeat("\0")))
    return _longest_first(ours, theirs, start) if len(ours) <= _LONG_QUOTE else _most_in_order(ours, theirs, start)


def _longest_first(ours: str, theirs: str, start: int) -> list[_SharedRun]:
    """The longest run, and then the same on each side of it. That suits a short quote, and is slow for a long one."""
    matches = []
    pending = [(0, len(ours), start, len(theirs))]
    while pending:
        our_start, our_end, their_start, their_end = pending.pop()
        stretch, at, best, size = theirs[their_start:their_end], our_start, 0, 0
        while at + size < our_end:
            if ours[at : at + size + 1] in stretch:
                best, size = at, size + 1
            else:
                at += 1
        if size:
            found = their_start + stretch.index(ours[best : best + size])
            matches.append(_SharedRun(best, found, size))
            pending += (our_start, best, their_start, found), (best + size, our_end, found + size, their_end)
    return sorted(matches)


def _most_in_order(ours: str, theirs: str, start: int) -> list[_SharedRun]:
    """The longest common subsequence. In a far longer source it would scatter, so only the likely stretch is read."""
    samples = range(0, len(ours) - _ANCHOR, len(ours) // 50)
    starts = sorted(found - at for at in samples if (found := theirs.find(ours[at : at + _ANCHOR], start)) >= 0)
    middle = starts[len(starts) // 2] if starts else start
    start = max(start, middle - len(ours))
    stretch = theirs[start : middle + 2 * len(ours)]
    runs = Indel.opcodes(ours, stretch).as_matching_blocks()
    return [_SharedRun(run.a, start + run.b, run.size) for run in runs if run.size]


def _slid_towards(block: _SharedRun, following: _SharedRun, source: Wording) -> _SharedRun:
    """The matcher takes the first of equal matches; the one meant is the closest to the rest of the quote."""
    wanted = source.units[block.theirs : block.theirs + block.size]
    starts = range(following.theirs - block.size, block.theirs - 1, -1)
    return block._replace(theirs=next(at for at in starts if source.units[at : at + block.size] == wanted))


def _connected(blocks: list[_SharedRun]) -> list[_SharedRun]:
    """The first match, and those beyond it that are too long or too close to be chance."""
    kept = blocks[:1]
    for block in blocks[1:]:
        drift = abs(block.theirs - kept[-1].theirs) - abs(block.ours - kept[-1].ours)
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
