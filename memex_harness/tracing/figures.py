"""A sentence's numbers and dates against those that its places have among the same words."""

import itertools
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from memex_harness.text.agreement import agrees
from memex_harness.text.language import has_han
from memex_harness.text.normalise import units, words_worth
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import Quantity
from memex_harness.text.quantity_comparison import is_copied, is_given, is_like
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem
from memex_harness.tracing.lacking import UNTELLING

# How far on each side of a number its setting reaches: in characters, in words that run on, and in units near it.
REACH, _REACH_IN_CHINESE, _LONGEST_RUN, _NEAR = 80, 24, 6, 5
# How much better another number must fit than the same one, to raise a doubt.
_BETTER = 2
# With a fit of this worth, no other is looked for.
_IN_ITS_SETTING = 8


class Fit(NamedTuple):
    """How like the settings of two numbers are, in telling words."""

    # Those that run on unchanged from the number, on each side.
    before: float
    after: float
    # Those near it, in any order.
    near: float

    @property
    def worth(self) -> float:
        return self.before + self.after + self.near / 2


class Figure(NamedTuple):
    """A number of the sentence that its places do not give, or give only in another setting."""

    stated: Quantity
    # Their other number in its setting, and how well that fits.
    given: Quantity | None
    fit: Fit
    # The worth of the next best fit: of the same number there, or of a third.
    next_best: float
    # Whether the places have it at all.
    is_given: bool


_NO_FIT = Fit(0, 0, 0)


def doubtful_figures(text: str, passage: str, around: Callable[[], str]) -> Iterator[Figure]:
    """`passage` is what the sentence follows, and `around` gives more text that may have its numbers."""
    done = -1
    for stated in quantities(text):
        # The parts of a date have one start.
        if stated.kind == "vague" or stated.start == done or is_copied(stated, text, passage):
            continue
        alike = [given for given in quantities(passage) if is_like(stated, given)]
        twins = [given for given in alike if agrees(stated, given)]
        own, rivals = max((fit_of(text, stated.span, passage, twin.span).worth for twin in twins), default=0.0), []
        if twins and (own >= _IN_ITS_SETTING or len(twins) == len(alike)):
            continue
        for given in (given for given in alike if given not in twins):
            fit = fit_of(text, changed_span(stated, given), passage, changed_span(given, stated))
            if (fit.before or fit.after) and not _is_stated_too(given, passage, text, fit):
                rivals.append((fit, given))
        fit, rival = max(rivals, key=lambda pair: pair[0].worth, default=(_NO_FIT, None))
        is_there = bool(twins) or is_given(stated, passage) or is_given(stated, around())
        if not is_there or fit.worth >= own + _BETTER:
            done = stated.start
            others = (each.worth for each, given in rivals if rival and given.values != rival.values)
            yield Figure(stated, rival, fit, max([own, *others]), is_there)


def changed_span(quantity: Quantity, other: Quantity) -> Span:
    """Two equal numbers that disagree do so in their units, signs or limits."""
    return quantity.phrase_span if quantity.values == other.values else quantity.span


def fit_of(text: str, ours: Span, passage: str, theirs: Span) -> Fit:
    (before, after), (their_before, their_after) = setting_of(text, ours), setting_of(passage, theirs)
    near = near_units(text, ours) & near_units(passage, theirs)
    return Fit(_run(before, their_before), _run(after, their_after), words_worth(list(near)))


def near_units(text: str, span: Span) -> set[str]:
    before, after = setting_of(text, span)
    return {*before[:_NEAR], *after[:_NEAR]}


@lru_cache(maxsize=256)
def setting_of(text: str, span: Span) -> tuple[list[str], list[str]]:
    """The telling units on each side, the nearest first."""
    start, end = span
    reach = _REACH_IN_CHINESE if has_han(text[max(0, start - 8) : end + 8]) else REACH
    return telling_units(text[max(0, start - reach) : start])[::-1], telling_units(text[end : end + reach])


def telling_units(text: str) -> list[str]:
    return [term for term in map(stem, units(text)) if term not in UNTELLING]


def _run(ours: list[str], theirs: list[str]) -> float:
    if ours[:1] != theirs[:1]:
        return 0
    return min(_LONGEST_RUN, words_worth(ours[: sum(itertools.takewhile(bool, map(operator.eq, ours, theirs)))]))


def _is_stated_too(given: Quantity, passage: str, text: str, fit: Fit) -> bool:
    """Whether the sentence has that number as well, in a setting that is about as like."""
    same = (stated for stated in quantities(text) if agrees(stated, given))
    return any(fit_of(text, stated.span, passage, given.span).worth > fit.worth - _BETTER for stated in same)
