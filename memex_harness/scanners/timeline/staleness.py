"""How old compiled truth is, as far as the page itself shows."""

import re

from memex_harness.brain.dates import FULL_DATE, PARTIAL_DATE, first_day, to_iso
from memex_harness.brain.entries import BrainPage, Entry
from memex_harness.brain.plain import plain_text
from memex_harness.text.terms import terms
from memex_harness.wiki.page import Page

_DATE = re.compile(rf"(?<![0-9A-Za-z/-])(?:{FULL_DATE}|{PARTIAL_DATE})")
_STAMP = re.compile(rf"(?:(?i:last updated|last revised)|最后更新于?|更新于|更新日期)[*_:： ]*({FULL_DATE})")
_STAMP_FIELDS = ("updated", "updated_at", "last_updated")
# An entry is taken in if the compiled truth has this share of its words.
_REFLECTED = 0.6


def unreflected_entries(page: Page, brain: BrainPage) -> list[Entry]:
    """The entries later than the compiled truth, newest first."""
    truth = brain.zones.compiled_truth
    dated = (entry for entry in brain.timeline_entries if first_day(entry.date) and not entry.is_backlink)
    entries = sorted(dated, key=lambda entry: entry.date, reverse=True)
    if not entries or not truth or not brain.zones.timeline_span:
        return []
    stamps = [*_STAMP.findall(truth), *(str(page.fields.get(field, "")) for field in _STAMP_FIELDS)]
    if written := _latest(" ".join(stamps), "9999"):
        return [entry for entry in entries if entry.date[: len(written)] > written]
    # With no stamp, it is as new as the last date that it names and the last entry that it tells of.
    written, words = _latest(truth, entries[0].date[:4]), terms(truth)
    for number, entry in enumerate(entries):
        told = terms(plain_text(entry.summary))
        if (written and entry.date[: len(written)] <= written) or len(told & words) >= _REFLECTED * len(told):
            return [newer for newer in entries[:number] if newer.date > entry.date]
    return entries


def _latest(text: str, last_year: str) -> str:
    dates = (to_iso(date[0]) for date in _DATE.finditer(text))
    return max((date for date in dates if first_day(date) and date[:4] <= last_year), default="")
