"""Whether evidence gives the numbers that a claim states."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.normalise import units
from memex_harness.text.number_roles import are_of_two_people, end_of_change, owner_of
from memex_harness.text.numerals import may_hold_number
from memex_harness.text.quantities import MONTHS, TIMES, Quantity, quantities, shares_in_words, spans_in_words
from memex_harness.text.terms import stem, terms
from memex_harness.text.worked_out import is_worked_out

# Each unit's kind, and its size in one unit of that kind.
_UNITS = {
    stem(unit): (kind, size)
    for kind, sizes in {
        "length": {
            "mile 英里": 1609.3,
            "km kilometre kilometer 公里 千米": 1000,
            "foot feet ft 英尺": 0.3048,
            "yard": 0.9144,
        }
        | {"m metre meter 米": 1, "里": 500, "inch 英寸": 0.0254, "cm centimetre centimeter 厘米": 0.01},
        "weight": {"pound lb lbs 磅": 0.4536, "kg kilogram 公斤 千克": 1, "斤": 0.5, "ton tonne 吨": 1000}
        | {"ounce oz 盎司": 0.02835},
        "area": {"acre 英亩": 0.4047, "hectare 公顷": 1, "平方英里": 259, "平方公里": 100},
        "time": {"minute 分钟": 1.0, "hour 小时 个小时": 60, "day 天": 1440, "week 周": 10_080, "month 个月": 43_830}
        | {"year 年": 525_960, "fortnight": 20_160, "decade": 5_259_600, "century 世纪": 52_596_000},
        "share": {"%": 1.0},
    }.items()
    for names, size in sizes.items()
    for unit in names.split()
}
_ONE_OF_A_UNIT = re.compile(r"\b(half |(?:three[ -])?quarters? of )?an? (?=([a-z]+)( and a half)?)")
_HALF_A_UNIT = re.compile("半(?:个(?=世纪))?(世纪|个?小时|个月|[年天])")
_PARTS_OF_ONE = {"": 1, "half": 0.5, "quar": 0.25, "thre": 0.75}
_MINUTES_IN_WORDS = {
    minutes: re.compile(words)
    for minutes, words in {"15": "quarter past|点一刻", "30": "half[ -]past|点半", "45": "quarter to|点三刻"}.items()
}
_ROUNDING, _HEDGED_ROUNDING = 0.1, 0.2
# "5,000 years ago" is 3000 BC.
_PRESENT = 2000
# "Over 1,000" is a fair way to put any number up to twice that.
_WITHIN_A_LIMIT = 2
# In percentage points: how far from its value a share such as "a third" may be.
_NEAR_A_FRACTION = 4
# Another number is "what the source says instead" only with this share of the same words around it.
_SAME_ROLE = 0.5
# With this share, a number of another kind or unit may be the same one converted.
_NEARLY_THE_ROLE = 0.3
_ROMAN_YEAR = re.compile(r"\bM[MDCLXVI]{2,}\b")
_AROUND_IN_CHINESE, _AROUND_IN_ENGLISH = 8, 36
_SENTENCE_END = re.compile(r"[。！？；\n]|[.!?;] ")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|，|(?<!\d), |, (?!\d)| and | but ")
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
    # False where only a reader can tell: the evidence has the number in another role, or may have it in another form.
    is_sure: bool = True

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
            is_wrong, is_sure = given is not None, True
            if not is_wrong and (other := _in_its_role(quantity, claim, passage)):
                yield Mismatch(quantity, other, is_sure=False)
        else:
            given = _counterpart(quantity, claim, passage)
            is_wrong = bool(given) or not (_may_be_inferred(quantity, passage) or excuses(quantity))
            is_sure = is_wrong and not _may_be_converted(quantity, claim, given, passage)
        if is_wrong:
            reported = quantity.start
            yield Mismatch(quantity if given else _lacking_part(quantity, passage), given, is_sure)


def respelt(claim: str, passage: str) -> str:
    """The claim with each number as the passage spells it, or blanked if the passage only implies it.

    A number that is right then counts as no missing word.
    """
    if not may_hold_number(units(claim)):
        return claim
    parts, end = [], 0
    for quantity in quantities(claim):
        if quantity.start < end or quantity.kind in {"vague", "code"}:
            continue
        if measure := _in_another_spelling_of_its_unit(quantity, claim, passage):
            parts += [claim[end : quantity.start], measure.phrase]
            end = quantity.start + len(quantity.phrase)
            continue
        if quantity.written in passage:
            continue
        given = next((given for given in quantities(passage) if _agrees(quantity, given)), None)
        if given and given.kind == quantity.kind and (not quantity.date or quantity.date == given.date):
            spelling = given.written if given.written.isascii() else f" {given.written} "
        elif quantity.kind == "amount" and (is_given(quantity, passage) or is_worked_out(quantity, passage)):
            spelling = " "
        else:
            continue
        parts += [claim[end : quantity.start], spelling]
        end = quantity.end
    return "".join([*parts, claim[end:]])


def _in_another_spelling_of_its_unit(quantity: Quantity, claim: str, passage: str) -> Quantity | None:
    """The passage's "3 lb" for the claim's "3 pounds"."""
    if not (unit := _UNITS.get(quantity.unit)) or not claim.startswith(quantity.phrase, quantity.start):
        return None
    same = (given for given in quantities(passage) if given.unit != quantity.unit and _UNITS.get(given.unit) == unit)
    return next((given for given in same if _agrees(quantity, given)), None)


def is_given(quantity: Quantity, text: str) -> bool:
    if any(_agrees(quantity, given) for given in quantities(text)):
        return True
    if any(first <= quantity.values[0] <= last for first, last in spans_in_words(text, quantity.kind)):
        return True
    # A time of day, with either mark.
    if "." in quantity.written and quantity.written.replace(".", ":") in text:
        return True
    if quantity.is_label and (minutes := _MINUTES_IN_WORDS.get(quantity.written)) and minutes.search(text):
        return True
    if quantity.unit == "%":
        return any(
            abs(share - quantity.values[0]) < (_NEAR_A_FRACTION if quantity.hedged else 1)
            for share in shares_in_words(text)
        )
    return quantity.unit in _UNITS and _is_one_of_another_unit(quantity, text)


def _is_one_of_another_unit(quantity: Quantity, text: str) -> bool:
    """As 14 days are "a fortnight", and 30 minutes "half an hour"."""
    kind, size = _UNITS[quantity.unit]
    halves = [("half", unit, "") for unit in _HALF_A_UNIT.findall(text)]
    for part, unit, and_a_half in [*_ONE_OF_A_UNIT.findall(text.lower()), *halves]:
        other_kind, other_size = _UNITS.get(stem(unit), ("", 0))
        count = 1.5 if and_a_half else _PARTS_OF_ONE[part[:4]]
        if kind == other_kind and math.isclose(quantity.values[0] * size, count * other_size):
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
    spare = (given for given in alike if not _is_stated(given, claim))
    likenesses = ((_likeness(quantity, claim, given, passage), given) for given in spare)
    likeness, closest = max(likenesses, key=lambda pair: pair[0], default=(0.0, None))
    if not closest or likeness < _SAME_ROLE:
        return None
    return None if are_of_two_people(quantity, claim, closest, passage) else closest


def _may_be_converted(quantity: Quantity, claim: str, counterpart: Quantity | None, passage: str) -> bool:
    """Whether it may be the passage's number in a unit, calendar or notation that we do not know, or worked out."""
    ours = _words_around(quantity, claim, 1)
    if counterpart:
        # What is left of a share is told in other words than the share.
        is_retold = quantity.unit == "%" and ours <= _words_around(counterpart, passage, 2)
        return not is_retold and is_worked_out(quantity, passage)
    if quantity.kind == "year" and _ROMAN_YEAR.search(passage):
        return True
    others = (given for given in quantities(passage) if given.values[0] != 1 and _is_convertible(quantity, given))
    # A gloss repeats the number that it explains: 贞观三年（629年）.
    spare = (given for given in others if claim[quantity.start - 1] in "(（" or not _is_stated(given, claim))
    return any(len(ours & _words_around(given, passage, 2)) >= _NEARLY_THE_ROLE * (len(ours) + 1) for given in spare)


def _is_convertible(stated: Quantity, given: Quantity) -> bool:
    """A year may come from that of a reign or from '89, an age from a year, and an amount from one in another unit."""
    if stated.kind in TIMES:
        is_yearly = given.unit in _YEARS or (not _counts(given) and given.unit not in _UNITS)
        return stated.kind == "year" and given.kind not in TIMES and is_yearly
    if given.kind in TIMES:
        return stated.unit in _YEARS or not stated.unit
    return not _is_like(stated, given) or stated.unit != given.unit or stated.unit == "年"


def _in_its_role(quantity: Quantity, claim: str, passage: str) -> Quantity | None:
    """The passage's number for the same person, or the same end of a change, where it gives this one for another."""
    if _may_be_a_year(quantity):
        return _swapped_year(quantity, claim, passage)
    if quantity.kind != "amount" or quantity.is_label:
        return None
    alike = [given for given in quantities(passage) if _is_like(quantity, given) and given.unit == quantity.unit]
    twins = [given for given in alike if _agrees(quantity, given)]
    for role_of in (end_of_change, owner_of) if 0 < len(twins) < len(alike) else ():
        role = role_of(quantity, claim)
        if role and all(role_of(twin, passage) not in {role, ""} for twin in twins):
            others = (given for given in alike if role_of(given, passage) == role)
            if role_of is end_of_change:
                return next(others, None)
            # What looks like an owner may be any name that happens to come before the number.
            fit = max(_likeness(quantity, claim, twin, passage) for twin in twins)
            better = (given for given in others if _likeness(quantity, claim, given, passage) >= fit)
            return next((given for given in better if not _is_stated(given, claim)), None)
    return None


def _may_be_a_year(quantity: Quantity) -> bool:
    """1871年的 is read as an amount, since it may be one."""
    return quantity.kind == "year" or (quantity.unit == "年" and 1000 < quantity.values[0] < 2100)


def _swapped_year(year: Quantity, claim: str, passage: str) -> Quantity | None:
    """The claim's other year, if each of the two has just the words that the passage has for the other."""
    if len(ours := _words_by_year(claim)) < 2:
        return None
    theirs = _words_by_year(passage)
    if not (own := ours.get(year.values)) or not (told := theirs.get(year.values)) or own & told:
        return None
    for other in quantities(passage):
        if _may_be_a_year(other) and own & theirs[other.values] and told & ours.get(other.values, set()):
            return None if ours[other.values] & theirs[other.values] else other
    return None


def _words_by_year(text: str) -> dict[tuple[float, ...], set[str]]:
    """The terms that only one year has in its clause."""
    words: dict[tuple[float, ...], set[str]] = {}
    for year in filter(_may_be_a_year, quantities(text)):
        before, after = text[max(0, year.start - 80) : year.start], text[year.end : year.end + 80]
        clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0].removeprefix('年')}"
        words.setdefault(year.values, set()).update(filter(str.isalpha, terms(clause) - FUNCTION_TERMS))
    counts = Counter(itertools.chain(*words.values()))
    return {year: {word for word in own if counts[word] == 1} for year, own in words.items()}


def _is_stated(given: Quantity, claim: str) -> bool:
    return any(_agrees(stated, given) for stated in quantities(claim))


def _is_like(stated: Quantity, given: Quantity) -> bool:
    """A day may be written 12 or 12th, but the 12th ship is no count of ships."""
    if stated.kind == "code":
        return given.kind == "code" and stated.unit == given.unit
    if stated.kind == given.kind == "amount":
        return stated.is_label == given.is_label and (stated.unit == "%") == (given.unit == "%")
    return stated.kind == given.kind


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
    # So is a share such as "two thirds", which may put a writer's "most" into figures.
    is_tally |= quantity.unit == "%" and quantity.hedged and not quantity.in_digits and "分之" not in quantity.written
    is_named_month = quantity.kind == "month" and quantity.written.isascii() and not quantity.in_digits
    return is_tally or is_named_month or quantity.kind == "century" or is_worked_out(quantity, passage)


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
            if {stated.limit, given.limit} == {"above", "below"}:
                return False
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
    if stated.unit == given.unit == "%" and any(each.hedged and not each.in_digits for each in (stated, given)):
        return abs(value - other) < _NEAR_A_FRACTION or _rounds(other, value, stated.hedged)
    if stated.limit and stated.kind == given.kind == "amount" and stated.unit == given.unit:
        low, high = (value, other) if stated.limit == "above" else (other, value)
        if not given.hedged:
            return low < high < _WITHIN_A_LIMIT * low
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
