"""The numbers and dates of a text, each with its sign, its unit and what it counts."""

import functools
import re
import string

from memex_harness.languages import pattern, patterns, table, words
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.dates import dates_in_digits, with_dates
from memex_harness.text.measures import COUNTERS, measures_of, unit_at
from memex_harness.text.normalise import fold
from memex_harness.text.numerals import SUPERSCRIPTS, Numeral, numerals, with_figures_mended
from memex_harness.text.quantity import Limit, Quantity, QuantityKind
from memex_harness.text.spans import blanked
from memex_harness.text.terms import stem

_LIMITS: dict[str, Limit] = {"LEAST": "above", "MOST": "below", "OVER": "above", "UNDER": "below", "HEDGE": ""}
# In characters: how far before a number its words are looked for.
_REACH, _REACH_IN_CHINESE = 22, 9


def _before(name: str) -> re.Pattern[str]:
    return regex(rf"{pattern(name)} ?\Z")


def _after(name: str) -> re.Pattern[str]:
    return regex(rf" ??{pattern(name)}")


def _named(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{name}>{each})" for name, each in patterns.items())


_SIGNS_BEFORE, _SIGNS_AFTER = patterns("quantities.SIGNS_BEFORE"), patterns("quantities.SIGNS_AFTER")
_SIGN_BEFORE = regex(rf"(?:{'|'.join(_SIGNS_BEFORE.values())}) ?\Z")
_SIGN_AFTER = regex(rf" ?(?:{'|'.join(f'({each})' for each in _SIGNS_AFTER.values())})")
_LEADS = {name: pattern(f"quantities.{name}_BEFORE") for name in (*_LIMITS, "LABEL", "VAGUE")}
# All that stands before a number, in its order: "at least -$".
_LEAD_WORDS = (
    rf"(?:(?:{_named(_LEADS)}) ?{pattern('quantities.FILLER')}? ?)?"
    rf"(?:(?P<minus>{pattern('quantities.MINUS_BEFORE')}) ?|(?P<plus>(?<![\w%+])\+))?"
    rf"(?:(?P<sign>{'|'.join(_SIGNS_BEFORE.values())}) ?)?\Z"
)
# They are tried only where one may start: not inside an English word, nor at a character that none of them has.
_IN_A_LEAD = "".join(sorted(each for each in set(_LEAD_WORDS) if not each.isascii()))
_LEAD = regex(rf"(?![^!-~{_IN_A_LEAD}])(?!(?<=[a-z])[a-z]){_LEAD_WORDS}")
_TAIL = regex(f" ??(?:{_named({name: pattern(f'quantities.{name}_AFTER') for name in _LIMITS})})")
_MINUS_AFTER, _LABEL_AFTER, _VAGUE_AFTER, _INTERVAL_AFTER, _FRACTION_AFTER = (
    _after(f"quantities.{name}_AFTER") for name in ("MINUS", "LABEL", "VAGUE", "INTERVAL", "FRACTION")
)
_YEAR_AFTER, _COUNTED_AFTER = _after("dates.YEAR_AFTER"), _after("dates.COUNTED_AFTER")
_TIME_AFTER = regex(
    f" ??(?:{_named({kind: pattern(f'dates.{kind.upper()}_AFTER') for kind in ('century', 'month', 'day')})})"
)
_YEAR_BEFORE, _DURATION_BEFORE = _before("dates.YEAR_BEFORE"), _before("dates.DURATION_BEFORE")
_INTERVAL_BEFORE = _before("quantities.INTERVAL_BEFORE")
_TEMPERATURE = regex(
    f" ?(?:{_named({name: pattern(f'units.{name}') for name in ('CELSIUS', 'FAHRENHEIT', 'DEGREES')})})"
)
_IDIOM, _PARTS_OF, _HALF = (regex(pattern(f"quantities.{name}")) for name in ("IDIOM", "PARTS_OF", "HALF_AFTER_A_UNIT"))
_FRACTIONS, _SCALES, _YEARS = table("quantities.FRACTIONS"), table("numerals.SCALES"), words("dates.YEARS")
_RANGE = regex(rf"\s*{pattern('quantities.RANGE')}\s*(?:{'|'.join(_SIGNS_BEFORE.values())})?")
# The letters of H100 and of gpt-4, but not the x of 2x2.
_LETTERS_BEFORE = regex(r"(?<![a-z\d])(?!(?:\d+x)+\Z)(?:[a-z\d]*\d)?([a-z]+)[-_]?\Z")
_IN_A_CODE = f"{string.ascii_lowercase}-_"
_NAME_BEFORE = regex(r"[A-Za-z][A-Za-z.+]* \Z")
# The digits of a web address, a DOI or a document's path state nothing.
_ADDRESS = regex(r"(?<![!-~])(?=[!-~]*?(?:://|\b10\.\d{4,5}/|\.(?:pdf|md)\b))[!-~]+")
_MAY_HOLD_ADDRESS = regex(r"://|10\.\d{4,5}/|\.(?:pdf|md)\b")
_LIST_MARK = regex(r"\d\d?(?:[.)](?!\d)|、)")
# Folding would make one number of 10 and a power, or of two numbers with a Chinese comma between them.
_KEPT_UNFOLDED = regex(rf"[{SUPERSCRIPTS}，](?:(?<!，)|(?=\d\d?(?!\d)))")


@functools.lru_cache(maxsize=4096)
def quantities(text: str) -> list[Quantity]:
    folded = fold(with_figures_mended(text))
    if not text.isascii() and _KEPT_UNFOLDED.search(text):
        characters = list(folded)
        for kept in _KEPT_UNFOLDED.finditer(text):
            characters[kept.start()] = kept[0]
        folded = "".join(characters)
    read: list[Quantity] = []
    dates = list(dates_in_digits(text, folded))
    for numeral in numerals(blanked(folded, ((part.start, part.end) for part in dates)) if dates else folded):
        if read and numeral.start < read[-1].end:
            continue
        quantity = _quantity(text, folded, numeral)
        if read and _PARTS_OF.fullmatch(folded, read[-1].end, numeral.start) and (whole := read[-1].values[0]):
            quantity = _share(text, read.pop().start, numeral.end, numeral.values, whole)
        elif read and numeral.start - read[-1].end < _REACH:
            _join_range(read[-1], quantity, numeral.scale, folded)
        read.append(quantity)
    found = with_dates(text, folded, read + dates)
    for address in _ADDRESS.finditer(folded) if _MAY_HOLD_ADDRESS.search(folded) else ():
        for quantity in (each for each in found if address.start() <= each.start < address.end()):
            quantity.kind, quantity.unit = "vague", ""
    return found


def _quantity(text: str, folded: str, numeral: Numeral) -> Quantity:
    start, end, values, is_ordinal, scale = numeral
    written, in_digits, reach = text[start:end], not folded[start].isalpha(), max(0, start - _REACH)
    if in_digits and (code := _code(text, folded, numeral)):
        return code
    if not folded[max(0, start - 3) : start].isascii():
        reach = max(0, start - _REACH_IN_CHINESE)
    # The letter of 12m may be its unit.
    has_letter = scale > 1 and len(values) > 1 and folded[end - 2].isdigit() and folded[end - 1].isascii()
    unit, unit_end = unit_at(folded, end - has_letter)
    quantity = Quantity(start, end, written, values, "vague", unit)
    quantity.in_digits, quantity.phrase, quantity.is_ordinal = in_digits, written, is_ordinal
    if values[0] == 1 and not in_digits and not measures_of(unit) and not _may_lead_on(folded, end):
        return quantity
    lead = _LEAD.search(folded, reach, start)
    assert lead
    if not in_digits and (share := _fraction(text, folded, numeral)):
        return share
    tail = _TAIL.match(folded, end) or _TAIL.match(folded, unit_end)
    said = (lead[0] and next((name for name in _LIMITS if lead[name]), None)) or (tail and tail.lastgroup)
    quantity.limit = _LIMITS[said] if said else ""
    quantity.hedged = said in ("OVER", "UNDER", "HEDGE") or (len(values) > 1 and not in_digits)
    unit_end = _read_sign(quantity, folded, lead) or unit_end
    is_counted = unit in COUNTERS or bool(measures_of(unit)) or unit not in FUNCTION_TERMS
    first = lead.start() if said or lead["sign"] or lead["minus"] else start
    quantity.phrase = text[first : max(unit_end if is_counted else end, tail.end() if tail and quantity.limit else 0)]
    quantity.kind = _kind(quantity, folded, scale, is_vague=bool(lead["VAGUE"]))
    # A year yet to come is more likely one before our era, with a character lost.
    if quantity.sign == "AD" and values[0] > 2100:
        quantity.sign = ""
    if quantity.kind == "amount":
        quantity.is_label = is_ordinal or "0x" in written or bool(lead["LABEL"] or _LABEL_AFTER.match(folded, end))
        quantity.is_label |= in_digits and scale == 1 and _follows_a_name(quantity, text, folded)
        quantity.is_interval = bool(
            _INTERVAL_AFTER.match(folded, end) or _INTERVAL_BEFORE.search(folded, max(0, start - 4), start)
        )
    if measures_of(unit) and _HALF.match(folded, unit_end):
        quantity.values = (*values, values[0] + 0.5)
    return quantity


def _may_lead_on(folded: str, end: int) -> bool:
    """Whether a word for one is part of a fraction or a date. Mostly it is only an article."""
    return bool(_FRACTION_AFTER.match(folded, end) or _TIME_AFTER.match(folded, end))


def _code(text: str, folded: str, numeral: Numeral) -> Quantity | None:
    start, end = numeral.start, numeral.end
    letters = _LETTERS_BEFORE.search(folded, max(0, start - _REACH), start) if folded[start - 1] in _IN_A_CODE else None
    if letters:
        start = letters.start(1)
    elif folded.count(".", start, end) < 2 or numeral.values[0] >= 10**6:
        return None
    if _SIGN_BEFORE.search(folded, max(0, numeral.start - _REACH_IN_CHINESE), numeral.start):
        return None
    name = letters[1] if letters else ""
    # A version is the same with its "v" and without.
    unit, written = "" if name == "v" else name, text[start:end]
    return Quantity(start, end, written, numeral.values, "code", unit, in_digits=True, phrase=written, is_label=True)


def _fraction(text: str, folded: str, numeral: Numeral) -> Quantity | None:
    """As "two thirds"."""
    if numeral.ordinal or not (part := _FRACTION_AFTER.match(folded, numeral.end)):
        return None
    whole = next(size for word, size in _FRACTIONS.items() if word in part[0])
    return _share(text, numeral.start, part.end(), numeral.values, whole) if numeral.values[0] < whole else None


def _share(text: str, start: int, end: int, parts: tuple[float, ...], whole: float) -> Quantity:
    values = tuple(100 * part / whole for part in parts)
    return Quantity(start, end, text[start:end], values, "amount", "%", hedged=whole < 100, phrase=text[start:end])


def _read_sign(quantity: Quantity, folded: str, lead: re.Match[str]) -> int:
    """Gives where the degrees of a temperature end, and else 0."""
    if degrees := _TEMPERATURE.match(folded, quantity.end):
        quantity.sign = "-" if lead["minus"] or _MINUS_AFTER.match(folded, degrees.end()) else "+"
        quantity.unit = {"CELSIUS": "℃", "FAHRENHEIT": "℉"}.get(degrees.lastgroup or "", "°")
        return degrees.end()
    if lead["sign"]:
        quantity.sign = next(sign for sign, each in _SIGNS_BEFORE.items() if re.fullmatch(each, lead["sign"]))
    elif after := _SIGN_AFTER.match(folded, quantity.end):
        quantity.sign = list(_SIGNS_AFTER)[(after.lastindex or 1) - 1]
    else:
        # No sign is not a plus, since a minus is as often put in words: "fell by 5%".
        quantity.sign = "-" if lead["minus"] else "+" if lead["plus"] else ""
    return 0


def _follows_a_name(quantity: Quantity, text: str, folded: str) -> bool:
    """As in RFC 6455 and iPhone 12."""
    if text[quantity.start - 1] != " " or quantity.sign or measures_of(quantity.unit) or quantity.unit in COUNTERS:
        return False
    name = _NAME_BEFORE.search(text, max(0, quantity.start - _REACH), quantity.start)
    if not name or name[0].islower() or stem(name[0].lower().strip()) in FUNCTION_TERMS:
        return False
    # "Covers 13 areas" and "Hired 13 staff" only open a sentence.
    is_count = name[0].endswith("ed ") or _COUNTED_AFTER.match(folded, quantity.end)
    return not (name[0].istitle() and quantity.written.isdigit() and is_count)


def _kind(quantity: Quantity, folded: str, scale: int, is_vague: bool) -> QuantityKind:
    start, end, value = quantity.start, quantity.end, quantity.values[0]
    written, reach = folded[start:end], max(0, start - 10)
    if value < 100 and (time := _TIME_AFTER.match(folded, end)):
        if time["century"] and (quantity.is_ordinal or not time[0].isascii()) and value > 1:
            return "century"
        if time["month"] or (time["day"] and quantity.in_digits):
            return "month" if time["month"] else "day"
    if quantity.sign in ("BC", "AD") or _YEAR_BEFORE.search(folded, reach, start):
        return "year"
    if is_vague or _VAGUE_AFTER.match(folded, end):
        return "vague"
    is_measured = bool(measures_of(quantity.unit)) or quantity.unit in COUNTERS
    is_like_a_year = 1000 <= value <= 2100 and len(written) == 4 and scale == 1 and not quantity.sign
    if is_like_a_year and (_YEAR_AFTER.match(folded, end) or not (is_measured or _COUNTED_AFTER.match(folded, end))):
        return "amount" if _DURATION_BEFORE.search(folded, reach, start) else "year"
    if quantity.in_digits:
        opens_line = not folded[reach:start].rpartition("\n")[2].strip(" (")
        return "vague" if opens_line and _LIST_MARK.match(folded, start) else "amount"
    if written.isascii():
        is_small = value == 1 or (quantity.is_ordinal and value < 10)
        return "vague" if is_small or written.endswith("s") or folded.startswith("-", end) else "amount"
    # Chinese numerals stand in many words and names, so one counts only with a measure word or when spelt at length.
    if value <= 1 or quantity.is_ordinal or _SCALES.get(written[0], 0) >= 100 or _IDIOM.match(folded, start):
        return "vague"
    return "amount" if is_measured or (len(written) > 2 and value > 10) or scale >= 100 else "vague"


def _join_range(first: Quantity, second: Quantity, scale: int, folded: str) -> None:
    """The two ends of a range share what only one of them says: $5-10 million, 1914-18."""
    is_dated = first.kind == "year" and first.unit in _YEARS
    if not _RANGE.fullmatch(folded, unit_at(folded, first.end)[1] if is_dated else first.end, second.start):
        return
    if "code" in (first.kind, second.kind):
        return
    if first.kind == "year" and not first.sign and (len(first.written), len(second.written)) == (4, 2):
        century, year = divmod(first.values[0], 100)
        if year < second.values[0] and second.start == first.end + 1:
            second.values, second.kind = (century * 100 + second.values[0],), "year"
    if first.kind == "year" and second.unit in _YEARS:
        second.kind = "year"
    if first.kind == "year" and second.kind != "year" and second.values[0] < first.values[0] and not first.sign:
        return
    # The two halves of a name such as 800-205 are no range.
    if first.is_label and second.start == first.end + 1 and second.values[0] < first.values[0]:
        second.is_label = True
    if scale > 1 and first.values[0] * scale <= second.values[0] * 10:
        first.values += tuple(round(value * scale, 9) for value in first.values)
    if "vague" not in (first.kind, second.kind) or (first.kind == "vague" and first.values[0] > 1):
        first.kind = first.kind if second.kind == "vague" else second.kind
    first.unit = second.unit
    if "-" not in (first.sign, second.sign):
        first.sign, second.sign = first.sign or second.sign, second.sign or first.sign
