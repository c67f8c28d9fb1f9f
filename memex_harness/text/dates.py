"""Puts the numbers and month names of a text together as dates."""

import re
from collections.abc import Iterator

from memex_harness.languages import known, pattern, patterns
from memex_harness.regex import regex
from memex_harness.text.measures import measures_of
from memex_harness.text.quantity import TIMES, Quantity, QuantityKind

MONTHS: list[str] = known("en", "dates.MONTHS").split()
_PARTS: tuple[QuantityKind, ...] = ("year", "month", "day")
_MONTH_NAME = regex(
    rf"(?:{'|'.join(f'{name[0]}(?<![A-Za-z].){name[1:3]}(?:{name[3:]}|t)?' for name in MONTHS)})(?![A-Za-z])"
)
_MONTH_BEFORE, _BOUND_BEFORE = (regex(rf"{pattern(f'dates.{name}_BEFORE')} ?\Z") for name in ("MONTH", "BOUND"))
_GAPS = {tuple(parts.split()): regex(gap) for parts, gap in patterns("dates.GAPS").items()}
_CLOSING = regex(pattern("dates.CLOSING"))
# 2031-04-03, 2031-04, 2031.4 or 3/4/2031.
_IN_DIGITS = regex(
    r"\d(?<![\w/.-]\d)(?:(?<=[12])\d{3}(?:([-/.])[01]?\d\1[0-3]?\d|[-/](?:0[1-9]|1[0-2])|(?<=20[1-4]\d)\.(?:0?[1-9]|1[0-2]))|\d?([-/.])[0-3]?\d\2[12]\d{3})"
    r"(?![\d/]|[-.]\d)",
    re.ASCII,
)

_Date = dict[QuantityKind, Quantity]


def month_number(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3].title()) + 1


def dates_in_digits(text: str, folded: str) -> Iterator[Quantity]:
    """The parts of each."""
    for found in _IN_DIGITS.finditer(folded):
        numbers = [float(number) for number in re.split("[-/.]", found[0])]
        values: list[tuple[float, ...]] = [(number,) for number in numbers]
        if found[2]:
            # Either of the first two may be the month.
            low, high = sorted(numbers[:2])
            values = [values[2], *([(low,), (high,)] if high > 12 or low == high else [(low, high)] * 2)]
        elif not found[1] and numbers[1] == numbers[0] % 100 + 1:
            # 2010-11 is two years.
            continue
        parts = {
            kind: Quantity(0, 0, "", each, kind, in_digits=True) for kind, each in zip(_PARTS, values, strict=False)
        }
        yield from _as_one_date(parts, text, *found.span())


def with_dates(text: str, folded: str, numbers: list[Quantity]) -> list[Quantity]:
    """In order, with the months that are named. Each part of a date is told what the others are."""
    months = [
        Quantity(*name.span(), name[0], (month_number(name[0]),), "month", phrase=name[0])
        for name in _MONTH_NAME.finditer(text)
    ]
    found = numbers + months
    if any(each.kind == "month" for each in found):
        found.sort(key=lambda each: each.start)
        found = [part for run in _runs(found, folded) for part in _read(run, text, folded)]
    for time in found:
        if time.kind in TIMES:
            time.is_bound = _BOUND_BEFORE.search(folded, max(0, time.start - 24), time.start) is not None
    return found


def _runs(numbers: list[Quantity], folded: str) -> list[_Date]:
    """The numbers that make one date, and each of the others by itself."""
    runs: list[_Date] = []
    for number in numbers:
        kind = "day" if _may_be_a_day(number) else number.kind
        if runs and kind not in runs[-1] and (kind == "month" or "month" in runs[-1]):
            last_kind, last = next(reversed(runs[-1].items()))
            if (gap := _GAPS.get((last_kind, kind))) and gap.fullmatch(folded, last.end, number.start):
                runs[-1][kind] = number
                continue
        runs.append({kind: number})
    return runs


def _may_be_a_day(number: Quantity) -> bool:
    is_apt = number.kind in ("amount", "vague") and number.values[0] in range(1, 32) and not measures_of(number.unit)
    return is_apt and (number.in_digits or number.is_ordinal or not number.written.isascii())


def _read(run: _Date, text: str, folded: str) -> list[Quantity]:
    parts = list(run.values())
    start, end = parts[0].start, parts[-1].end
    is_named = parts[0].kind == "month" and parts[0].written.isascii() and not parts[0].in_digits
    if len(parts) > 1 or (is_named and _MONTH_BEFORE.search(folded, max(0, start - 10), start)):
        closing = _CLOSING.match(folded, end)
        return _as_one_date(run, text, start, closing.end() if closing else end)
    return [] if is_named else parts


def _as_one_date(parts: _Date, text: str, start: int, end: int) -> list[Quantity]:
    date = tuple(part.values[0] if (part := parts.get(kind)) and len(part.values) == 1 else 0 for kind in _PARTS)
    for kind, part in parts.items():
        part.start, part.end, part.kind, part.date, part.is_label = start, end, kind, date, False
        part.written = part.phrase = text[start:end]
    return list(parts.values())
