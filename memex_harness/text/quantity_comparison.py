"""Whether evidence gives the numbers that a claim states."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.normalise import units
from memex_harness.text.numerals import may_hold_number
from memex_harness.text.quantities import MONTHS, TIMES, Quantity, quantities, shares_in_words, spans_in_words
from memex_harness.text.terms import stem, terms

# Each unit's kind, and its size in one unit of that kind.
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
        "time": {"minute": 1.0, "hour": 60, "day 天": 1440, "week 周": 10_080, "month": 43_830, "year 年": 525_960}
        | {"fortnight": 20_160, "decade": 5_259_600, "century": 52_596_000},
        "share": {"%": 1.0},
    }.items()
    for names, size in sizes.items()
    for unit in names.split()
}
_ONE_OF_A_UNIT = re.compile(r"\b(half )?an? ([a-z]+)")
_ROUNDING, _HEDGED_ROUNDING = 0.1, 0.2
# "5,000 years ago" is 3000 BC.
_PRESENT = 2000
_MOST_OPERANDS = 12
# Another number is "what the source says instead" only with this share of the same words around it.
_SAME_ROLE = 0.5
_AROUND_IN_CHINESE, _AROUND_IN_ENGLISH = 8, 36
_SENTENCE_END = re.compile(r"[。！？；\n]|[.!?;] ")
_MONTH_WORDS = frozenset(map(str.lower, MONTHS))
# Measure words that count the same thing; 个 counts anything.
_COUNTS = dict.fromkeys("名位口", "人") | {"个": ""}
_YEARS = frozenset({"year", "年", "岁"})
_CALENDAR = terms("公元前 年左右 大约 年前")


@dataclass(frozen=True, slots=True)
class Mismatch:
    stated: Quantity
    # The evidence's number in the same role; None if it has none.
    given: Quantity | None

    @property
    def wordings(self) -> tuple[str, str]:
        """The two as written, with their signs and units if only those tell them apart."""
        if self.given and self.given.values == self.stated.values:
            return self.stated.phrase, self.given.phrase
        ours, theirs = (
            "" if not each else each.phrase if each.unit == "%" else each.written for each in (self.stated, self.given)
        )
        return ours, theirs


def mismatches(
    claim: str, passage: str, excuses: Callable[[Quantity], bool] = lambda _quantity: False
) -> Iterator[Mismatch]:
    """The claim's numbers and dates that the passage does not give, less those that it is silent on and are excused."""
    words = units(claim)
    if not may_hold_number(words) and _MONTH_WORDS.isdisjoint(words):
        return
    stated = quantities(claim)
    reported = None
    for quantity in stated:
        # The parts of a date have one start.
        if quantity.kind == "vague" or quantity.start == reported:
            continue
        if is_given(quantity, passage):
            given = _counted_otherwise(quantity, claim, passage)
            is_wrong = given is not None
        else:
            given = _counterpart(quantity, claim, passage)
            is_wrong = bool(given) or not (_may_be_inferred(quantity, passage) or excuses(quantity))
        if is_wrong:
            reported = quantity.start
            yield Mismatch(quantity if given else _lacking_part(quantity, passage), given)


def is_given(quantity: Quantity, text: str) -> bool:
    if any(_agrees(quantity, given) for given in quantities(text)):
        return True
    if any(first <= quantity.values[0] <= last for first, last in spans_in_words(text, quantity.kind)):
        return True
    # A time of day, with either mark.
    if "." in quantity.written and quantity.written.replace(".", ":") in text:
        return True
    if quantity.unit == "%":
        return any(abs(share - quantity.values[0]) < 1 for share in shares_in_words(text))
    return quantity.unit in _UNITS and _is_one_of_another_unit(quantity, text)


def _is_one_of_another_unit(quantity: Quantity, text: str) -> bool:
    """As 14 days are "a fortnight", and 30 minutes "half an hour"."""
    kind, size = _UNITS[quantity.unit]
    for half, unit in _ONE_OF_A_UNIT.findall(text.lower()):
        other_kind, other_size = _UNITS.get(stem(unit), ("", 0))
        if kind == other_kind and math.isclose(quantity.values[0] * size, other_size / (2 if half else 1)):
            return True
    return False


def _lacking_part(quantity: Quantity, passage: str) -> Quantity:
    """Of a date whose other parts the passage gives, its year alone."""
    year = f"{quantity.date[0]:g}" if quantity.date and quantity.date[0] else ""
    has_the_rest = year and any(given.date[1:] == quantity.date[1:] for given in quantities(passage))
    if has_the_rest and year in quantity.written:
        return replace(quantity, kind="year", values=quantity.date[:1], written=year)
    return quantity


def _counterpart(quantity: Quantity, claim: str, passage: str) -> Quantity | None:
    """What the passage has in the place of a number that it does not give."""
    alike = (given for given in quantities(passage) if _is_like(quantity, given))
    spare = (given for given in alike if not any(_agrees(stated, given) for stated in quantities(claim)))
    likenesses = ((_likeness(quantity, claim, given, passage), given) for given in spare)
    likeness, closest = max(likenesses, key=lambda pair: pair[0], default=(0.0, None))
    return closest if likeness >= _SAME_ROLE else None


def _is_like(stated: Quantity, given: Quantity) -> bool:
    """A day may be written 12 or 12th, but the 12th ship is no count of ships."""
    if stated.kind == "code":
        return given.kind == "code" and stated.unit == given.unit
    return stated.kind == given.kind and (stated.kind != "amount" or stated.is_label == given.is_label)


def _counted_otherwise(quantity: Quantity, claim: str, passage: str) -> Quantity | None:
    """The passage's count of the same thing, where it gives this number only of something else."""
    if quantity.kind != "amount" or not (thing := _counts(quantity)):
        return None
    things = {_counts(given) for given in quantities(passage) if _agrees(quantity, given)}
    if not things or not things.isdisjoint({thing, ""}):
        return None
    counts = [given for given in quantities(passage) if _is_like(quantity, given) and _counts(given) == thing]
    for given in counts:
        twins = {_counts(stated) for stated in quantities(claim) if _agrees(stated, given)}
        is_swap = not twins.isdisjoint(things)
        if is_swap or (not twins and _likeness(quantity, claim, given, passage) >= _SAME_ROLE):
            return given
    return None


def _counts(quantity: Quantity) -> str:
    """Empty if the text does not say. Measures are compared by their size, not here."""
    thing = _COUNTS.get(quantity.unit, quantity.unit)
    return "" if thing in FUNCTION_TERMS or thing in _UNITS else thing


def _may_be_inferred(quantity: Quantity, passage: str) -> bool:
    """A small count in words is as often the writer's own tally. So is the century or month of a story."""
    if quantity.kind == "code" or (quantity.kind == "amount" and _is_background(quantity, passage)):
        return True
    is_tally = quantity.kind == "amount" and quantity.values[0] <= 10 and not quantity.in_digits
    is_named_month = quantity.kind == "month" and quantity.written.isascii() and not quantity.in_digits
    return is_tally or is_named_month or quantity.kind == "century" or _follows_from(quantity, passage)


def _is_background(quantity: Quantity, passage: str) -> bool:
    """A label is known from elsewhere and an interval is worked out, unless the passage has one of its own."""
    amounts = [given for given in quantities(passage) if given.kind == "amount"]
    if quantity.is_label:
        return not (_is_ordinal(quantity) and any(map(_is_ordinal, amounts)))
    return quantity.is_interval and not any(given.is_interval for given in amounts)


def _is_ordinal(quantity: Quantity) -> bool:
    return quantity.written.endswith(("st", "nd", "rd", "th"))


def _is_same_thing(stated: Quantity, given: Quantity) -> bool:
    """Of two equal numbers: not 12 miles and 12 km, nor 12 June and 12 March."""
    if stated.kind != given.kind:
        if stated.kind == "month":
            return not (stated.date or given.date)
        return not given.date or given.kind == "year" or (given.kind == "day" and _is_ordinal(stated))
    if stated.kind == "amount":
        return stated.unit not in _UNITS or given.unit not in _UNITS or _UNITS[stated.unit] == _UNITS[given.unit]
    larger_parts = {"month": 1, "day": 2}.get(stated.kind, 0)
    pairs = zip(stated.date[:larger_parts], given.date, strict=False)
    return all(ours == theirs or not (ours and theirs) for ours, theirs in pairs)


def _agrees(stated: Quantity, given: Quantity) -> bool:
    if stated.sign and given.sign and stated.sign != given.sign:
        return False
    for value, other in itertools.product(stated.values, given.values):
        if value == other:
            if _is_same_thing(stated, given):
                return True
            continue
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
    (kind, size), (other_kind, other_size) = (_UNITS.get(unit, ("", 0.0)) for unit in (stated.unit, given.unit))
    if kind and other_kind and stated.kind == given.kind == "amount" and (kind, size) != (other_kind, other_size):
        converted = other * other_size / size
        return kind == other_kind and (math.isclose(converted, value, rel_tol=0.01) or _rounds(converted, value, True))
    if _rounds(other, value, stated.hedged) and (
        stated.hedged or "year" not in {stated.kind, given.kind} or value > 2100
    ):
        return True
    if stated.kind != given.kind:
        ago, year = (value, other) if given.kind == "year" else (other, value)
        return ago >= 3000 and value % 100 == 0 and abs(ago - _PRESENT - year) <= 0.03 * ago
    return False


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
    same_parts = [ours == theirs for ours, theirs in zip(stated.date, given.date, strict=False) if ours and theirs]
    # Two parts of three, or the same month of another year.
    if sum(same_parts) > 1 or (same_parts == [False, True] and stated.kind == "year"):
        return 1.0
    measures = {_UNITS.get(unit, (unit,))[0] for unit in (stated.unit, given.unit)}
    if len(measures) > 1 and stated.kind == "amount" and FUNCTION_TERMS.isdisjoint(measures):
        return 0.0
    if stated.kind in TIMES and stated.is_bound and not given.is_bound:
        return 0.0
    ours, theirs = _words_around(stated, claim, 1), _words_around(given, passage, 2)
    return len(ours & theirs) / (len(ours) + 1)


def _words_around(quantity: Quantity, text: str, scale: int) -> set[str]:
    before, after = text[max(0, quantity.start - 80) : quantity.start], text[quantity.end : quantity.end + 80]
    reach = scale * (_AROUND_IN_CHINESE if has_han(before + after) else _AROUND_IN_ENGLISH)
    if quantity.date and before[-1:] in "\n":
        # A date that opens a line, as in a diary, dates all of it.
        before, after, reach = "", _SENTENCE_END.sub(" ", text[quantity.end :].partition("\n")[0]), len(text)
    found = terms(f"{_SENTENCE_END.split(before[-reach:])[-1]} {_SENTENCE_END.split(after[:reach])[0]}")
    return {term for term in found - FUNCTION_TERMS if not term[0].isdigit() and term not in _CALENDAR}


def _follows_from(quantity: Quantity, passage: str) -> bool:
    """As the sum or the difference of two of the passage's amounts or years."""
    if quantity.kind not in {"amount", "year"}:
        return False
    operands = [given for given in quantities(passage) if given.kind in {"amount", "year"}]
    for one, other in itertools.combinations(operands, 2) if len(operands) <= _MOST_OPERANDS else ():
        # A year follows from another and some years; an amount, from two of a kind.
        is_of_years = one.kind != other.kind and (one if one.kind == "amount" else other).unit in _YEARS
        is_sound = is_of_years if quantity.kind == "year" else one.kind == other.kind
        if is_sound and quantity.values[0] in {one.values[0] + other.values[0], abs(one.values[0] - other.values[0])}:
            return True
    return False
