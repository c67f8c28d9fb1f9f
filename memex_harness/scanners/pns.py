"""Citations must be well formed, and what they name must exist."""

from collections.abc import Iterator

from memex_harness.findings import Finding
from memex_harness.formats.page import Page
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at


class PnScanner:
    name = "pn"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for fault in page.citation_faults(evidence.claims):
            yield finding_at(page, fault.offset, fault.issue_type, fault.content, fault.message, **fault.details)
