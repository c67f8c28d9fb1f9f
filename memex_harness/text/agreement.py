"""Whether two numbers say the same, in any spelling or unit and after honest rounding."""

import itertools
import math
import re
from collections.abc import Iterator

from memex_harness.languages import pattern, table
from memex_harness.regex import regex
from memex_harness.text.dates import MONTHS
from memex_harness.text.measures import measures_of, ratios, unit_at
from memex_harness.text.normalise import fold
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import Quantity
from memex_harness.text.terms import terms

_ROUNDING, _HEDGED_ROUNDING = 0.1, 0.2
_LEAST_ROUNDED_COUNT = 100
# "5,000 years ago" is 3000 BC.
_PRESENT = 2000
# "Over 1,000" is a fair way to put any number up to twice that.
_WITHIN_A_LIMIT = 2
# In percentage points: how far from its value a share such as "a third" may be.
_NEAR_A_FRACTION = 4
_MONTH_TERMS = terms(" ".join(MONTHS))
_VERSION = regex(r"\d+(?:\.\d+)*")
_SHARES, _BEFORE_A_UNIT = (
    {regex(words): value for words, value in table(f"quantities.{name}").items()}
    for name in ("SHARES", "BEFORE_A_UNIT")
)
_AND_SOME, _MILLENNIUM, _HALF = (
    regex(pattern(f"quantities.{name}")) for name in ("AND_SOME", "MILLENNIUM", "HALF_AFTER_A_UNIT")
)


def agrees(stated: Quantity, given: Quantity) -> bool:
    if stated.sign and given.sign and stated.sign != given.sign:
        return False
    if stated.limit and given.limit not in ("", stated.limit) and stated.values == given.values:
        return False
    # A family's name is the start of a member's: H7, H743.
    if stated.kind == given.kind == "code" and stated.unit and given.written.startswith(stated.written):
        return True
    if stated.is_label and "." in stated.written + given.written and stated.in_digits and given.in_digits:
        return _is_same_version(stated.written, given.written)
    for value, other in itertools.product(stated.values, given.values):
        if (value == other and _is_same_thing(stated, given)) or _is_restated(stated, value, given, other):
            return True
    return False


def is_implied(stated: Quantity, text: str) -> bool:
    """By words that state no such number: "half", "a fortnight", "the fourth millennium"."""
    value, folded = stated.values[0], fold(text)
    # A time of day has either mark, and 2031.4 may be a version as well as a month.
    respelt = re.escape(stated.written.replace(".", ":")), re.escape(f"v{stated.written}")
    if "." in stated.written and re.search(rf"(?<![\d:])(?:{'|'.join(respelt)})(?!\d)", text):
        return True
    if stated.unit == "%":
        shares = (share for words, share in _SHARES.items() if words.search(folded))
        return any(abs(share - value) < (_NEAR_A_FRACTION if stated.hedged else 1) for share in shares)
    for given in quantities(text):
        last = given.values[0]
        if stated.kind == "year" and _MILLENNIUM.match(folded, given.end) and 0 <= last * 1000 - value <= 1000:
            return True
        if _AND_SOME.match(folded, given.end) and last < value < last + 10:
            return True
        # A program has 30000 for 30 seconds.
        if last == 1000 * value and not measures_of(given.unit) and 1 in ratios(stated.unit, "s"):
            return True
    amounts = _amounts_with_no_numeral(folded) if measures_of(stated.unit) else ()
    return any(math.isclose(value, count * ratio) for count, unit in amounts for ratio in ratios(stated.unit, unit))


def _amounts_with_no_numeral(folded: str) -> Iterator[tuple[float, str]]:
    for words, count in _BEFORE_A_UNIT.items():
        for found in words.finditer(folded):
            unit, end = unit_at(folded, found.end())
            yield count + 0.5 * bool(_HALF.match(folded, end)), unit


def _is_same_version(stated: str, given: str) -> bool:
    """3.10 is not 3.1, but 3.9 may stand for 3.9.2, and 2.0 for 2."""
    ours, theirs = (
        [int(part) for part in "".join(_VERSION.findall(each)[-1:]).split(".") if part] for each in (stated, given)
    )
    return ours == [*theirs, 0, 0, 0][: len(ours)]


def _is_same_thing(stated: Quantity, given: Quantity) -> bool:
    """Of two equal numbers: not 12 miles and 12 km, nor 12 June and 12 March."""
    if stated.kind != given.kind:
        if stated.kind == "month":
            return not (stated.date or given.date)
        return not given.date or given.kind == "year" or (given.kind == "day" and _may_be_a_day(stated))
    if stated.kind == "amount":
        if measures_of(stated.unit) and measures_of(given.unit):
            return 1 in ratios(stated.unit, given.unit)
        return {stated.unit, given.unit} != {"℃", "℉"}
    larger_parts = {"month": 1, "day": 2}.get(stated.kind, 0)
    pairs = zip(stated.date[:larger_parts], given.date, strict=False)
    return all(ours == theirs or not (ours and theirs) for ours, theirs in pairs)


def _may_be_a_day(stated: Quantity) -> bool:
    """As "the 12th" may, and the 12 of "12 to 14 March"."""
    return stated.is_ordinal or stated.unit in _MONTH_TERMS


def _is_restated(stated: Quantity, value: float, given: Quantity, other: float) -> bool:
    """By honest rounding, in other units, or as another kind of time."""
    kinds = stated.kind, given.kind
    if stated.kind == "century":
        return given.kind in ("year", "amount") and other >= 100 and value in (other // 100 + 1, (other - 1) // 100 + 1)
    if kinds == ("year", "century"):
        return value % 100 == 0 and value // 100 in (other, other - 1)
    if kinds == ("amount", "amount") or kinds == ("amount", "vague"):
        return not stated.is_label and _is_same_amount(stated, value, given, other)
    if not {"amount", "year"}.issuperset(kinds) or (
        stated.kind == "year" and 1000 < value < 2100 and not stated.hedged
    ):
        return False
    if value != other and (stated.hedged or value > 2100) and _rounds(other, value, stated.hedged):
        return True
    ago, year = (value, other) if given.kind == "year" else (other, value)
    return kinds[0] != kinds[1] and ago >= 3000 and value % 100 == 0 and abs(ago - _PRESENT - year) <= 0.03 * ago


def _is_same_amount(stated: Quantity, value: float, given: Quantity, other: float) -> bool:
    units = stated.unit, given.unit
    if measures_of(stated.unit) and measures_of(given.unit) and 1 not in ratios(*units):
        converted = (other * ratio for ratio in ratios(*units))
        return any(math.isclose(each, value, rel_tol=0.01) or _rounds(each, value, True) for each in converted)
    if set(units) == {"℃", "℉"}:
        signed = -other if given.sign == "-" else other
        return abs(abs((signed - 32) / 1.8 if stated.unit == "℃" else signed * 1.8 + 32) - value) < 1
    if units.count("%") == 1:
        # A table or a program has 0.95 for 95%.
        return math.isclose(*((value / 100, other) if stated.unit == "%" else (value, other / 100))) and 1 not in (
            value,
            other,
        )
    if stated.unit == "%" and any(each.hedged and not each.in_digits for each in (stated, given)):
        return abs(value - other) < _NEAR_A_FRACTION or _rounds(other, value, stated.hedged)
    if stated.limit and stated.hedged and not given.hedged and stated.unit == given.unit:
        low, high = (value, other) if stated.limit == "above" else (other, value)
        return low < high < _WITHIN_A_LIMIT * low
    return given.kind == "amount" and _rounds(other, value, stated.hedged)


def _rounds(exact: float, value: float, hedged: bool) -> bool:
    """Whether `value` is `exact` to as many figures as it shows."""
    if not value or (error := abs(value - exact)) > (_HEDGED_ROUNDING if hedged else _ROUNDING) * exact:
        return False
    # Nobody says 10 for a count of 11 without an "about".
    if not hedged and exact < _LEAST_ROUNDED_COUNT and exact % 1 == 0 and error:
        return False
    figures, _, power = f"{value:.11e}".partition("e")
    step = 10.0 ** (int(power) - len(figures.rstrip("0")) + 2)
    return error < step if hedged or value == math.floor(exact) else error <= step * 0.500001
