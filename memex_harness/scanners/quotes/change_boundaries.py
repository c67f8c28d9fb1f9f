"""Fits a quote to its source, so that each change covers the words that a reader would say were changed."""

from dataclasses import replace

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.scanners.quotes.print_marks import GREEK_NAMES
from memex_harness.text.word_diff import Alignment, Change, Wording, align

_QUOTES = languages.characters("punctuation.OPENING_QUOTES") + languages.characters("punctuation.CLOSING_QUOTES")
# A quotation mark parts a speech from its tag, as a comma parts two clauses.
CLAUSE_BREAK = regex(f"{languages.pattern('punctuation.CLAUSE_END')}|[{_QUOTES}]")
# In units: how far from the rest of a quote its first or last clause may stand, as before "said Hale to the crowd".
_DETACHED = 80
# A word may be split in this many pieces, as "to-mor-row" is.
_PIECES = 3


def fit(quote: Wording, source: Wording) -> Alignment | None:
    best = align(quote, source)
    if not best or not best.changes:
        return best
    best = _with_end(_with_start(best, quote, source), quote, source)
    limits = [0, *(edge for change in best.changes for edge in change.ours), len(quote)]
    changes = (
        _slid(change, limits[2 * at], limits[2 * at + 3], quote, source) for at, change in enumerate(best.changes)
    )
    return replace(best, changes=tuple(piece for change in changes for piece in _apart(change, quote, source)))


def breaks_before(wording: Wording, unit: int) -> bool:
    """Whether a clause ends before this unit."""
    return not 0 < unit < len(wording) or CLAUSE_BREAK.search(wording.marks_before(unit)) is not None


def _is_split(ours: list[str], theirs: list[str]) -> bool:
    """Whether they are the same letters with other spaces or hyphens, or with one misprinted if there are several."""
    written, printed = ("".join(side).replace(".", "").translate(GREEK_NAMES) for side in (ours, theirs))
    if len(written) != len(printed) or len(ours) == len(theirs):
        return False
    return sum(one != other for one, other in zip(written, printed, strict=True)) <= (len(written) > 1)


def _are_whole_clauses(wording: Wording, first: int, end: int) -> bool:
    return breaks_before(wording, first) and breaks_before(wording, end)


def _with_start(found: Alignment, quote: Wording, source: Wording) -> Alignment:
    """What the source has in place of the quote's first words, if they match nothing."""
    change, *others = found.changes
    if change.ours[0]:
        return found
    size, anchor = change.ours[1], change.theirs[1]
    words = quote.units[:size]
    for first in range(anchor - 1, max(0, anchor - _PIECES) - 1, -1):
        if _is_split(words, source.units[first:anchor]):
            return replace(found, first=first, changes=(replace(change, theirs=(first, anchor)), *others))
    for first in range(anchor - size - 1, max(0, anchor - _DETACHED) - 1, -1):
        if source.units[first : first + size] == words and _are_whole_clauses(source, first + size, anchor):
            left_out = Change((size, size), (first + size, anchor))
            return Alignment(first, found.end, found.matched + size, (left_out, *others))
    first = found.first
    if not any(breaks_before(quote, at) for at in range(1, size + 1)):
        first = next((at for at in range(anchor, first, -1) if breaks_before(source, at)), first)
    return replace(found, first=first, changes=(replace(change, theirs=(first, anchor)), *others))


def _with_end(found: Alignment, quote: Wording, source: Wording) -> Alignment:
    """What the source has in place of the quote's last words, if they match nothing."""
    *others, change = found.changes
    if change.ours[1] < len(quote):
        return found
    start, anchor = change.ours[0], change.theirs[0]
    words = quote.units[start:]
    for end in range(anchor + 1, min(len(source), anchor + _PIECES) + 1):
        if _is_split(words, source.units[anchor:end]):
            return replace(found, end=end, changes=(*others, replace(change, theirs=(anchor, end))))
    for first in range(anchor + 1, min(len(source), anchor + _DETACHED)):
        if source.units[first : first + len(words)] == words and _are_whole_clauses(source, anchor, first):
            left_out = Change((start, start), (anchor, first))
            return Alignment(found.first, first + len(words), found.matched + len(words), (*others, left_out))
    end = found.end
    if not any(breaks_before(quote, at) for at in range(start, len(quote))):
        end = next((at for at in range(anchor, end) if breaks_before(source, at)), end)
    return replace(found, end=end, changes=(*others, replace(change, theirs=(anchor, end))))


def _apart(change: Change, quote: Wording, source: Wording) -> list[Change]:
    """A changed word next to whole clauses that are left out is two changes."""
    (start, stop), (first, end) = change.ours, change.theirs
    if 0 < start < stop < len(quote) and stop - start < end - first - _PIECES:
        for size in range(max(1, stop - start), stop - start + _PIECES):
            if _are_whole_clauses(source, first + size, end):
                return [Change(change.ours, (first, first + size)), Change((stop, stop), (first + size, end))]
            if _are_whole_clauses(source, first, end - size):
                return [Change((start, start), (first, end - size)), Change(change.ours, (end - size, end))]
    return [change]


def _slid(change: Change, low: int, high: int, quote: Wording, source: Wording) -> Change:
    """Words left out may be taken to start at any of several places where words repeat. Punctuation tells which."""
    (at, stop), (first, end) = change.ours, change.theirs
    if at < stop:
        return change
    back = forth = 0
    while at + back - 1 > low and source.units[first + back - 1] == source.units[end + back - 1]:
        back -= 1
    while at + forth + 1 < high and source.units[first + forth] == source.units[end + forth]:
        forth += 1

    def marks_at(shift: int) -> tuple[int, int]:
        places = (source, first + shift), (source, end + shift), (quote, at + shift)
        return sum(bool(wording.marks_before(unit).strip()) for wording, unit in places), -abs(shift)

    shift = max(range(back, forth + 1), key=marks_at) if back < forth else 0
    return Change((at + shift, at + shift), (first + shift, end + shift))
