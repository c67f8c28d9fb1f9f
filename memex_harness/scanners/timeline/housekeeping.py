"""Untidiness, at most one finding of a kind for a page. None is a task, since mending an entry would be an edit."""

import re
from collections.abc import Callable, Iterator

from memex_harness import languages
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.dates import FULL_DATE, PARTIAL_DATE, first_day, to_iso
from memex_harness.formats.timeline.edits import wording
from memex_harness.formats.timeline.entries import STAMP, TimelineEntry, TimelinePage, parse_timeline_page, plain_line
from memex_harness.formats.timeline.lines import Stretch, body_lines
from memex_harness.formats.timeline.source_marks import CITATION, dated_sources
from memex_harness.formats.timeline.zones import is_sentinel
from memex_harness.languages import Message
from memex_harness.regex import regex
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at
from memex_harness.text.normalise import shorten
from memex_harness.text.terms import terms

_DATE = regex(rf"(?<![0-9A-Za-z/-])(?:{FULL_DATE}|{PARTIAL_DATE})")
_STAMP_FIELDS = ("updated", "updated_at", "last_updated")
# An entry is taken in if the compiled truth has this share of its words.
_REFLECTED = 0.6


def _unreflected_entries(page: Page, brain: TimelinePage) -> list[TimelineEntry]:
    """The entries later than the compiled truth, newest first."""
    truth = brain.zones.compiled_truth
    dated = (entry for entry in brain.timeline_entries if first_day(entry.date) and not entry.is_bookkeeping)
    entries = sorted(dated, key=lambda entry: entry.date, reverse=True)
    if not entries or not truth or not brain.zones.timeline_span:
        return []
    stamps = [*STAMP.findall(truth), *(str(page.fields.get(field, "")) for field in _STAMP_FIELDS)]
    if written := _latest(" ".join(stamps), "9999"):
        return [entry for entry in entries if entry.date[: len(written)] > written]
    # With no stamp, it is as new as the last date that it names and the last entry that it tells of.
    written, words = _latest(truth, entries[0].date[:4]), terms(truth)
    for number, entry in enumerate(entries):
        told = terms(plain_line(entry.summary))
        if (written and entry.date[: len(written)] <= written) or len(told & words) >= _REFLECTED * len(told):
            return [newer for newer in entries[:number] if newer.date > entry.date]
    return entries


def _latest(text: str, last_year: str) -> str:
    dates = (to_iso(date[0]) for date in _DATE.finditer(text))
    return max((date for date in dates if first_day(date) and date[:4] <= last_year), default="")


_ASSESSMENT, _UPDATED = languages.pattern("timeline.ASSESSMENT"), languages.pattern("timeline.UPDATE")
_HAS_ASSESSMENT = regex(rf"^(?:#{{1,6}} .{{0,20}}|[-*_ ]*)(?:{_ASSESSMENT})(?:[*_ ]*[:：]|[*_ ]*$| [(（&a/])", re.M)
_UPDATE = regex(
    rf"[-*+#>_( （【\[]*(?:{_UPDATED}[*_ ]*[(（\[:：,，—–-]?[*_ ]*"
    rf"(?:{FULL_DATE}|{PARTIAL_DATE})|{FULL_DATE}[*_)） \]】]*(?:[:：|｜—–]|- |{_UPDATED}))"
)
_MISSPELT_SENTINEL = regex(rf"^[^\w\n]*+{languages.pattern('timeline.HEADING')}[^\w\n]*$", re.MULTILINE)
_GBRAIN_ENTRY = regex(r"(?:-\s+\*\*|###\s+)\d{4}-\d\d-\d\d")


def _without_source(_: Page, brain: TimelinePage) -> list[Stretch]:
    return [entry.span for entry in brain.timeline_entries if not entry.has_source and not entry.is_bookkeeping]


def _impossible_dates(_: Page, brain: TimelinePage) -> list[Stretch]:
    return [entry.span for entry in brain.timeline_entries if not first_day(entry.date)]


def _duplicates(_: Page, brain: TimelinePage) -> list[Stretch]:
    first: dict[str, Stretch] = {}
    return [e.span for e in brain.timeline_entries if first.setdefault(wording(e.text), e.span) != e.span]


def _lost_sentinel(page: Page, brain: TimelinePage) -> list[Stretch]:
    if brain.zones.sentinel_span:
        return []
    entries = brain.timeline_entries
    misspelt = _MISSPELT_SENTINEL.search(page.text, page.body_start) if entries else None
    if misspelt:
        return [Stretch(misspelt.end() - len(misspelt[0].lstrip()), misspelt.end())]
    return [entry.span for entry in entries if brain.zones.timeline_span or _GBRAIN_ENTRY.match(entry.text)][:1]


def _doubled_sentinels(page: Page, brain: TimelinePage) -> list[Stretch]:
    lines = (line for line in body_lines(page.text) if is_sentinel(line))
    return [
        Stretch(line.start, line.end) for line in lines if brain.zones.in_timeline(line.start + line.text.index("-"))
    ]


def _missing_assessment(page: Page, brain: TimelinePage) -> list[Stretch]:
    is_person = page.type == "person" if page.type else bool({"people", "person"} & set(page.slug.split("/")[:-1]))
    is_missing = is_person and brain.zones.compiled_truth and not _HAS_ASSESSMENT.search(brain.zones.compiled_truth)
    return list(brain.zones.truth_spans[:1]) if is_missing else []


def _appended_updates(page: Page, brain: TimelinePage) -> list[Stretch]:
    if not brain.zones.timeline_span:
        return []
    updates = (line for line in body_lines(page.text) if not line.in_code and _UPDATE.match(line.text))
    last_letters = ((line, line.start + len(line.text.rstrip()) - 1) for line in updates)
    return [Stretch(line.start, line.end) for line, last in last_letters if not brain.zones.in_timeline(last)]


def _stale_truth(page: Page, brain: TimelinePage) -> list[Stretch]:
    return [entry.span for entry in _unreflected_entries(page, brain)]


def _citations_in_truth(page: Page, brain: TimelinePage) -> list[Stretch]:
    above = {e.span for e in brain.entries if e.form == "citation" and not brain.zones.in_timeline(e.span.start)}
    citations = (citation for span in sorted(above) for citation in CITATION.finditer(page.text, *span))
    return [Stretch(*citation.span()) for citation in citations if any(dated_sources(citation[0]))]


_CHECKS: dict[IssueType, Callable[[Page, TimelinePage], list[Stretch]]] = {
    IssueType.ENTRY_WITHOUT_SOURCE: _without_source,
    IssueType.IMPOSSIBLE_ENTRY_DATE: _impossible_dates,
    IssueType.DUPLICATE_ENTRY: _duplicates,
    IssueType.LOST_SENTINEL: _lost_sentinel,
    IssueType.DOUBLED_SENTINEL: _doubled_sentinels,
    IssueType.MISSING_ASSESSMENT: _missing_assessment,
    IssueType.APPENDED_UPDATE: _appended_updates,
    IssueType.STALE_TRUTH: _stale_truth,
    IssueType.CITATION_IN_TRUTH: _citations_in_truth,
}


class HousekeepingScanner:
    name = "timeline_housekeeping"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        brain = parse_timeline_page(page.text)
        for kind, find in _CHECKS.items():
            if spans := find(page, brain):
                first = shorten(spans[0].of(page.text).partition("\n")[0], 200)
                yield finding_at(page, spans[0].start, kind, first, Message(f"timeline.{kind}", count=len(spans)))
