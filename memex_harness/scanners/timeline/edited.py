"""TIMELINE_EDITED: an entry that we have seen was changed or removed."""

from collections.abc import Iterator

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.edits import compare
from memex_harness.formats.timeline.entries import parse_timeline_page
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at


class TimelineEditScanner:
    name = "timeline_edits"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        if not evidence.seen_entries:
            return
        timeline = parse_timeline_page(page.text).zones.timeline_span
        start = timeline.start if timeline else len(page.text.rstrip())
        for change in compare(evidence.seen_entries, page.text).changes:
            old, offset = change.old.text, change.new.span.start if change.new else start
            message = Message("timeline.CHANGED" if change.new else "timeline.REMOVED", date=change.old.date)
            yield finding_at(page, offset, IssueType.TIMELINE_EDITED, old, message, evidence=old)
