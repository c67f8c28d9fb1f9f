"""The dates of entries, as people type them."""

import datetime
import re
import unicodedata

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.dates import month_number

FULL_DATE, PARTIAL_DATE = languages.pattern("dates.FULL_DATE"), languages.pattern("dates.PARTIAL_DATE")
TIME = r"[ T]\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?(?:Z| [A-Z]{2,4}(?=\*| ?[|｜])|[+-]\d\d:\d\d)?"

_ISO = regex(r"[0-9]{4}(?:-[0-9]{2}){0,2}")


def to_iso(typed: str) -> str:
    """YYYY-MM-DD, YYYY-MM or YYYY, real or not. A date like 03/04/2031, which may be either, stays as typed."""
    if _ISO.fullmatch(typed):
        return typed
    plain = unicodedata.normalize("NFKC", typed)
    parts = [int(digits) for digits in re.findall(r"\d+", plain)]
    if name := re.search("[A-Za-z]{3,}", plain):
        parts = [parts[-1], month_number(name[0]), *parts[:-1]]
    elif not plain[:4].isdigit():
        month, day = sorted(parts[:2])
        if month != day <= 12:
            return typed
        parts = [parts[2], month, day]
    return "-".join([f"{parts[0]:04}", *(f"{part:02}" for part in parts[1:])])


def typed_date(text: str) -> str:
    """As `to_iso` gives it, if the text is a date; else the text."""
    return to_iso(text.strip()) if re.fullmatch(f"{FULL_DATE}|{PARTIAL_DATE}", text.strip()) else text


def first_day(date: str) -> datetime.date | None:
    """The day on which a date from `to_iso` begins, or None if there is no such day."""
    try:
        return datetime.date.fromisoformat(f"{date}-01-01"[:10]) if _ISO.fullmatch(date) else None
    except ValueError:
        return None
