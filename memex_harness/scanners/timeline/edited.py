"""TIMELINE_EDITED: an entry that we have seen was changed or removed."""

from collections.abc import Iterator

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.edits import compare
from memex_harness.formats.timeline.entries import parse_timeline_page
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at


class TimelineEditScanner:
    name = "timeline_edits"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        if not evidence.seen_entries:
            return
        timeline = parse_timeline_page(page.text).zones.timeline_span
        for change in compare(evidence.seen_entries, page.text).changes:
            old, date = change.old.text, change.old.date
            if change.new:
                offset = change.new.span.start
                en = f"The entry of {date} was changed; restore its old text, and put any correction in a new entry."
                zh = f"{date} 的时间线条目被改动；请恢复原文，如需更正请另加一条。"
            else:
                offset = timeline.start if timeline else len(page.text.rstrip())
                en = f"The entry of {date} was removed from the timeline; put it back as it was."
                zh = f"{date} 的时间线条目被删除；请按原文放回。"
            yield finding_at(page, offset, IssueType.TIMELINE_EDITED, old, en=en, zh=zh, evidence=old)
