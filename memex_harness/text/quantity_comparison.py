"""Whether evidence gives the numbers that a claim states."""

import functools
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.quantities import Quantity, quantities, shares_in_words, spans_in_words
from memex_harness.text.terms import stem, terms

TIMES = frozenset({"year", "century", "day", "month"})

# Each unit's size in the metric unit of its kind.
_UNITS = {
    stem(unit): (kind, size)
    for kind, sizes in {
        "length": {
            "mile 英里": 1609.3,
            "km kilometre kilometer 公里 千米": 1000,
            "foot feet 英尺": 0.3048,
            "yard": 0.9144,
        }
        | {"m metre meter 米": 1, "inch 英寸": 0.0254, "cm centimetre centimeter 厘米": 0.01},
        "weight": {"pound lb lbs 磅": 0.4536, "kg kilogram 公斤 千克": 1, "斤": 0.5, "ton tonne 吨": 1000},
        "area": {"acre 英亩": 0.4047, "hectare 公顷": 1, "平方英里": 259, "平方公里": 100},
    }.items()
    for names, size in sizes.items()
    for unit in names.split()
}
_ROUNDING, _HEDGED_ROUNDING = 0.1, 0.2
# "5,000 years ago" is 3000 BC.
_PRESENT = 2000
_MOST_OPERANDS = 12
# Another number is "what the source says instead" only with this share of the same words around it.
_SAME_ROLE = 0.5
_AROUND_IN_CHINESE, _AROUND_IN_ENGLISH = 8, 36
_SENTENCE_END = re.compile(r"[。！？；\n]|[.!?;] ")
_CALENDAR = terms("公元前 年左右 大约 年前")


@dataclass(frozen=True, slots=True)
class Mismatch:
    stated: Quantity
    # The evidence's number in the same role; None if it has none.
    given: Quantity | None


@functools.lru_cache(maxsize=256)
def _quantities(text: str) -> list[Quantity]:
    return quantities(text)


def mismatches(claim: str, passage: str, context: str = "") -> Iterator[Mismatch]:
    """The claim's numbers that the passage does not give. `context` excuses those it does not contradict."""
    stated = _quantities(claim)
    checked = [quantity for quantity in stated if quantity.kind != "vague"]
    unmet = [quantity for quantity in checked if not is_given(quantity, passage)]
    if not unmet:
        return
    spare = [given for given in _quantities(passage) if not any(_agrees(quantity, given) for quantity in stated)]
    for quantity in unmet:
        alike = [(_likeness(quantity, claim, given, passage), given) for given in spare if given.kind == quantity.kind]
        likeness, counterpart = max(alike, key=lambda pair: pair[0], default=(0.0, None))
        given = counterpart if likeness >= _SAME_ROLE else None
        # A small count in words is as often the writer's own tally as the source's.
        is_tally = quantity.kind == "amount" and quantity.values[0] <= 10 and not quantity.in_digits
        # So is the century in which a story is set.
        if given or not (
            is_tally or quantity.kind == "century" or is_given(quantity, context) or _follows_from(quantity, passage)
        ):
            yield Mismatch(quantity, given)


def is_given(quantity: Quantity, text: str) -> bool:
    if any(_agrees(quantity, given) for given in _quantities(text)):
        return True
    if any(first <= quantity.values[0] <= last for first, last in spans_in_words(text, quantity.kind)):
        return True
    # A time of day, with either mark.
    if "." in quantity.written and quantity.written.replace(".", ":") in text:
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
        return ago >= 3000 and value % 100 == 0 and abs(ago - _PRESENT - year) <= 0.03 * ago
    (kind, size), (other_kind, other_size) = (_UNITS.get(unit, ("", 0.0)) for unit in (stated.unit, given.unit))
    if not kind or kind != other_kind or size == other_size:
        return False
    converted = other * other_size / size
    return math.isclose(converted, value, rel_tol=0.01) or _rounds(converted, value, hedged=True)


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
    is_cut_short = value == math.floor(exact)
    within_step = error < step if hedged or is_cut_short else error <= step / 2 or math.isclose(error, step / 2)
    return within_step and error <= (_HEDGED_ROUNDING if hedged else _ROUNDING) * exact


def _likeness(stated: Quantity, claim: str, given: Quantity, passage: str) -> float:
    """From 0 to 1, how far two numbers count the same thing among the same words."""
    if stated.unit != given.unit and stated.kind == "amount" and FUNCTION_TERMS.isdisjoint({stated.unit, given.unit}):
        return 0.0
    ours, theirs = _words_around(stated, claim, 1), _words_around(given, passage, 2)
    return len(ours & theirs) / (len(ours) + 1)


def _words_around(quantity: Quantity, text: str, scale: int) -> set[str]:
    before, after = text[max(0, quantity.start - 80) : quantity.start], text[quantity.end : quantity.end + 80]
    reach = scale * (_AROUND_IN_CHINESE if has_han(before + after) else _AROUND_IN_ENGLISH)
    found = terms(f"{_SENTENCE_END.split(before[-reach:])[-1]} {_SENTENCE_END.split(after[:reach])[0]}")
    return {term for term in found - FUNCTION_TERMS if not term[0].isdigit() and term not in _CALENDAR}


def _follows_from(quantity: Quantity, passage: str) -> bool:
    """As the sum or the difference of two of the passage's numbers."""
    values = [given.values[0] for given in _quantities(passage) if given.kind != "vague"]
    pairs = itertools.combinations(values, 2) if len(values) <= _MOST_OPERANDS else ()
    return any(quantity.values[0] in {one + other, abs(one - other)} for one, other in pairs)
