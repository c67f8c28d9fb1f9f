"""Whether evidence gives the numbers that a claim states."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.quantities import Quantity, quantities, shares_in_words

TIMES = frozenset({"year", "century", "day", "month"})

# Kilometres to the mile, metres to the foot, kilograms to the pound, km² to the mile², hectares to the acre, cm to the inch.
_CONVERSIONS = (1.609, 0.3048, 0.4536, 2.59, 0.4047, 2.54)
_ROUNDING, _HEDGED_ROUNDING = 0.1, 0.2
# "5,000 years ago" is 3000 BC.
_PRESENT = 2000
_MOST_OPERANDS = 12


@dataclass(frozen=True, slots=True)
class Mismatch:
    stated: Quantity
    # The evidence's number in the same role; None if it has none.
    given: Quantity | None


@functools.lru_cache(maxsize=256)
def _given_in(text: str) -> list[Quantity]:
    return quantities(text)


def mismatches(claim: str, passage: str, context: str = "") -> Iterator[Mismatch]:
    """The claim's numbers that the passage does not give. `context` excuses those it does not contradict."""
    stated = quantities(claim)
    checked = [quantity for quantity in stated if quantity.kind != "vague"]
    unmet = [quantity for quantity in checked if not is_given(quantity, passage)]
    if not unmet:
        return
    spare = [given for given in _given_in(passage) if not any(_agrees(quantity, given) for quantity in stated)]
    for quantity in unmet:
        counterpart = max(spare, key=functools.partial(_likeness, quantity), default=None)
        given = counterpart if counterpart and _likeness(quantity, counterpart) >= 2 else None
        if is_given(quantity, context) and not (given and _likeness(quantity, given) > 2):
            continue
        # A small count in words is as often the writer's own tally as the source's.
        is_tally = quantity.kind == "amount" and quantity.values[0] < 10 and not quantity.in_digits
        if given or not (is_tally or _follows_from(quantity, passage)):
            yield Mismatch(quantity, given)


def is_given(quantity: Quantity, text: str) -> bool:
    if any(_agrees(quantity, given) for given in _given_in(text)):
        return True
    return quantity.unit == "%" and any(abs(share - quantity.values[0]) < 1 for share in shares_in_words(text))


def _agrees(stated: Quantity, given: Quantity) -> bool:
    for value, other in itertools.product(stated.values, given.values):
        if value == other:
            return True
        if stated.kind == "century":
            if (
                given.kind in {"year", "amount"}
                and other >= 100
                and value in {other // 100 + 1, (other - 1) // 100 + 1}
            ):
                return True
        elif stated.kind == "year" and given.kind == "century":
            if value % 100 == 0 and value // 100 in {other, other - 1}:
                return True
        elif (
            stated.kind in {"amount", "year"}
            and given.kind in {"amount", "year"}
            and _is_restated(stated, value, given, other)
        ):
            return True
    return False


def _is_restated(stated: Quantity, value: float, given: Quantity, other: float) -> bool:
    """By honest rounding, in other units, or from the present in place of the year 1."""
    if stated.kind == "year" and 1000 < value < 2100 and not stated.hedged:
        return False
    if _rounds(other, value, stated.hedged) and (
        stated.hedged or "year" not in {stated.kind, given.kind} or value > 2100
    ):
        return True
    if stated.kind != given.kind:
        ago, year = (value, other) if given.kind == "year" else (other, value)
        return ago >= 3000 and ago % 100 == 0 and abs(ago - _PRESENT - year) <= 0.03 * ago
    if stated.unit == given.unit or not (stated.unit and given.unit) or min(value, other) < 10:
        return False
    return any(abs(ratio / factor - 1) < 0.02 for factor in _CONVERSIONS for ratio in (value / other, other / value))


def _rounds(exact: float, value: float, hedged: bool) -> bool:
    """Whether `value` is `exact` to as many figures as it shows."""
    if not value or not exact:
        return False
    digits = f"{value:.9f}".rstrip("0")
    step = (
        10.0 ** -len(digits.partition(".")[2])
        if not digits.endswith(".")
        else 10.0 ** (len(digits) - 1 - len(digits[:-1].rstrip("0")))
    )
    error = abs(value - exact)
    within_step = error < step if hedged else error <= step / 2 or math.isclose(error, step / 2)
    return within_step and error <= (_HEDGED_ROUNDING if hedged else _ROUNDING) * exact


def _likeness(stated: Quantity, given: Quantity) -> int:
    """2 if they count the same thing, 3 if the word before them is the same too."""
    if stated.kind != given.kind:
        return 0
    same_unit = stated.unit == given.unit and bool(stated.unit) and stated.unit not in FUNCTION_TERMS
    same_lead = stated.before == given.before and bool(stated.before)
    if stated.kind in TIMES or same_unit:
        return 2 + same_lead
    return 2 * (same_lead and stated.unit == given.unit)


def _follows_from(quantity: Quantity, passage: str) -> bool:
    """As the sum or the difference of two of the passage's numbers."""
    values = [given.values[0] for given in _given_in(passage) if given.kind != "vague"]
    pairs = itertools.combinations(values, 2) if len(values) <= _MOST_OPERANDS else ()
    return any(quantity.values[0] in {one + other, abs(one - other)} for one, other in pairs)
