"""A sentence's numbers and dates against those that its places have among the same words."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from memex_harness.text.agreement import agrees
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.normalise import units, words_worth
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import Quantity
from memex_harness.text.quantity_comparison import is_given, is_like
from memex_harness.text.terms import stem

# How far on each side of a number its setting reaches: in characters, and in telling units.
_REACH, _MOST_UNITS = 60, 6
# A count in words, up to this, is as often the writer's own tally.
_TALLY = 12


class Fit(NamedTuple):
    """How like the settings of two numbers are."""

    # On how many sides the very next word is the same.
    sides: int
    # How many words around them are.
    words: float

    @property
    def worth(self) -> float:
        return self.sides + self.words


class Figure(NamedTuple):
    """A number of the sentence that its places do not give, or give only in another setting."""

    stated: Quantity
    # Their other number in its setting.
    given: Quantity | None
    fit: Fit
    # Whether the places have it at all.
    is_given: bool

    @property
    def is_tally(self) -> bool:
        return not self.stated.in_digits and self.stated.kind == "amount" and self.stated.values[0] <= _TALLY


_NO_FIT = Fit(0, 0.0)


def doubtful_figures(text: str, passage: str, around: Callable[[], str]) -> Iterator[Figure]:
    """`passage` is what the sentence follows, and `around` gives more text that may have its numbers."""
    done = -1
    for stated in quantities(text):
        # The parts of a date have one start.
        if stated.kind == "vague" or stated.start == done or _stands_in(passage, stated, text):
            continue
        own, fit, rival = _NO_FIT, _NO_FIT, None
        for given in (given for given in quantities(passage) if is_like(stated, given)):
            setting = _fit(stated, text, given, passage)
            if agrees(stated, given):
                own = max(own, setting, key=lambda each: each.worth)
            elif setting.sides and setting.worth > fit.worth and not _is_stated_too(given, passage, text, setting):
                rival, fit = given, setting
        is_there = is_given(stated, passage) or is_given(stated, around())
        if not is_there or fit.worth > own.worth + bool(own.sides):
            done = stated.start
            yield Figure(stated, rival, fit, is_there)


def _stands_in(passage: str, stated: Quantity, text: str) -> bool:
    """With the very characters on both sides of it, which spares reading the passage's numbers."""
    return (
        stated.start > 1 and stated.end + 2 < len(text) and text[max(0, stated.start - 8) : stated.end + 8] in passage
    )


def _is_stated_too(given: Quantity, passage: str, text: str, fit: Fit) -> bool:
    """Whether the sentence has that number as well, in a setting that is as like."""
    same = (stated for stated in quantities(text) if stated.values == given.values)
    return any(_fit(stated, text, given, passage).worth >= fit.worth - 1 for stated in same)


def _fit(ours: Quantity, text: str, theirs: Quantity, passage: str) -> Fit:
    before, after = _setting(ours.start, ours.end, text)
    their_before, their_after = _setting(theirs.start, theirs.end, passage)
    sides = (bool(before) and before[-1:] == their_before[-1:]) + (bool(after) and after[:1] == their_after[:1])
    return Fit(sides, words_worth(list({*before, *after}.intersection([*their_before, *their_after]))))


@lru_cache(maxsize=256)
def _setting(start: int, end: int, text: str) -> tuple[list[str], list[str]]:
    """The telling units on each side."""
    sides = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    before, after = ([term for term in map(stem, units(side)) if term not in FUNCTION_TERMS] for side in sides)
    return before[-_MOST_UNITS:], (["%"] * sides[1].lstrip().startswith("%") + after)[:_MOST_UNITS]
