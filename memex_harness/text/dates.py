"""Dates that cannot be, whatever the evidence says."""

import calendar
import re
from collections.abc import Iterator

from memex_harness.text.normalise import fold
from memex_harness.text.numerals import numerals
from memex_harness.text.quantities import MONTH, month_number
from memex_harness.text.sentences import Span

_NUMBER = r"[\d零一二三四五六七八九十]"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"(?:(?P<year>\d{{4}})年)?(?<!{_NUMBER})(?P<month>{_NUMBER}{{1,2}})月(?P<day>{_NUMBER}{{1,3}})[日号]",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<month>{MONTH})(?![a-z])(?:,? (?P<year>\d{{4}})\b)?",
        rf"\b(?P<month>{MONTH}) (?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?"
        r"(?:,? (?P<year>\d{4})\b|(?![\w%]|[,.]\d| [a-z]+s\b))",
        r"(?<![\w-])(?P<year>1[5-9]\d\d|20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)(?![\w-])",
    )
]
_MAY_HOLD_DATE = re.compile(r"[月\d](?:(?<=月)|(?:\w\w)? (?:of )?[A-Z]|(?<=[a-z.] \d)|\d{3}-\d\d-)")
_YEAR = re.compile(r"\d\d\d\d?")
_MAY_HOLD_LIFE = re.compile(r"[Bb生\d](?:(?<=[Bb])(?i:orn)|(?<=生)|(?<=\d)\d{3}年? ?[-—–~～－]+ ?\d{4})")
_LIVES = [
    re.compile(pattern)
    for pattern in (
        r"\bborn\b[^.;\d]{0,30}(?:\d\d?\w*,? [^.;\d]{0,15})?(?P<birth>\d{4})\b[^.;\d]{0,40}?"
        r"(?:\band|,) (?:he |she )?died\b"
        r"[^.;\d]{0,30}(?:\d\d?\w*,? [^.;\d]{0,15})?(?P<death>\d{4})\b",
        r"生于[^。；\d]{0,8}(?P<birth>\d{3,4})年[^。；]{0,24}?[,、]"
        r"(?:卒|死|逝世?|去世|病逝)于[^。；\d]{0,8}(?P<death>\d{3,4})年",
        r"(?P<birth>\d{3,4})年[^。；\d]{0,6}(?:出生|生于)[^。；\d]{0,16},"
        r"(?P<death>\d{3,4})年[^。；\d]{0,8}(?:去世|逝世|病逝|卒)",
        r"[(,] ?(?P<birth>1\d{3}|20\d\d)年? ?[-—–~]+ ?(?P<death>1\d{3}|20\d\d)年?\)",
    )
]
_BEFORE_OUR_ERA = re.compile(r"\bb\.?c\.?e?\b|元前|前\d|年前|距今|\bago\b")
_LEAP_YEAR = 2000


def impossible_dates(text: str) -> Iterator[Span]:
    """Days that their month does not have."""
    if not _MAY_HOLD_DATE.search(text):
        return
    folded = fold(text)
    for pattern in _DATES:
        for date in pattern.finditer(folded):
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
    if len(_YEAR.findall(text)) < 2 or not _MAY_HOLD_LIFE.search(text) or _BEFORE_OUR_ERA.search(folded := fold(text)):
        return
    for pattern in _LIVES:
        yield from (life.span() for life in pattern.finditer(folded) if int(life["death"]) < int(life["birth"]))


def _value(written: str) -> int:
    return int(next(numerals(written)).values[0])
