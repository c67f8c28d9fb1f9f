"""Dates that cannot be, whatever the evidence says."""

import calendar
from collections.abc import Iterator

from memex_harness.languages import LANGUAGES, known, pattern
from memex_harness.regex import regex
from memex_harness.text.dates import month_number
from memex_harness.text.language import HAN
from memex_harness.text.normalise import fold
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span

_DAYS, _LIVES = (
    [regex(each) for language in LANGUAGES for each in known(language, f"dates.{name}")] for name in ("DAYS", "LIVES")
)
# Quick tests, which most texts fail.
_MAY_HOLD_DAY = regex(r"\d(?:(?:\w\w)? (?:of )?[A-Z]|(?<=[a-z.] \d)|\d{3}-\d\d-)")
_MAY_HOLD_CHINESE_DAY = regex(rf"{known('zh', 'dates.MONTH_AFTER')} ?[\d{HAN}]")
_YEAR = regex(rf"[0-9０-９]\d\d(?:\d|(?=\s?[{HAN}]))")
_BEFORE_OUR_ERA = regex(pattern("dates.BEFORE_OUR_ERA"))
_LEAP_YEAR = 2000


def impossible_dates(text: str) -> Iterator[Span]:
    """Days that their month does not have."""
    if not _MAY_HOLD_DAY.search(text) and not _MAY_HOLD_CHINESE_DAY.search(text):
        return
    folded = fold(text)
    for form in _DAYS:
        for date in form.finditer(folded):
            name, day = date["month"], _value(date["day"])
            month = month_number(name) if name.isascii() and not name.isdigit() else None
            # "may" and "march" are verbs too. Each month of the Chinese calendar may have 30 days.
            if month and not text[date.start("month")].isupper():
                continue
            month = month or _value(name)
            year = int(date["year"] or _LEAP_YEAR)
            # The Julian calendar has a leap day in every fourth year.
            days = calendar.monthrange(_LEAP_YEAR + year % 4, month)[1] if 1 <= month <= 12 else 0
            if not 1 <= day <= (max(days, 30) if days and not name.isascii() else days):
                yield date.span()


def reversed_lives(text: str) -> Iterator[Span]:
    """Years of birth and death, or of any span, that run backwards."""
    years = list(map(int, _YEAR.findall(text)))
    if years == sorted(years) or _BEFORE_OUR_ERA.search(folded := fold(text)):
        return
    for form in _LIVES:
        yield from (life.span() for life in form.finditer(folded) if int(life["death"]) < int(life["birth"]))


def _value(written: str) -> int:
    return int(next(numerals(written)).values[0])
