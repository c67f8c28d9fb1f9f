"""How much of a wiki holds, counted in claims."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memex_harness.audit.auditor import Auditor
from memex_harness.findings import Finding, IssueType
from memex_harness.output.scanned_page import ScannedPage

if TYPE_CHECKING:
    from memex_harness.formats.claims import Claim


@dataclass
class Tally:
    total: int = 0
    failing: int = 0
    uncertain: int = 0

    @property
    def holding(self) -> int:
        return self.total - self.failing - self.uncertain


def tally(pages: Iterable[ScannedPage], auditor: Auditor) -> Tally:
    """A claim counts once, by its worst finding. A page that could not be checked in full is left out."""
    counts = Tally()
    for page in pages:
        if page.result.problems:
            continue
        findings = list(filter(_bears_on_truth, page.result.findings))
        counts.total += page.result.citations
        sourced = auditor.format.sourced_claims(auditor.format.page(page.result.slug, page.text)) if findings else []
        claims = sorted((each.claim for each in sourced), key=_end_of)
        ends = [_end_of(claim) for claim in claims]
        faulted = [_claim_of(finding, page, claims, ends) for finding in findings]
        hits = [(id(unit), finding.rank) for unit, finding in zip(faulted, findings, strict=True) if unit]
        failing = {unit for unit, rank in hits if rank}
        counts.failing += len(failing)
        counts.uncertain += len({unit for unit, _ in hits} - failing)
    return counts


def _bears_on_truth(finding: Finding) -> bool:
    """A citation that is only badly written still holds; a placeholder does not."""
    if finding.issue_type == IssueType.FORMAT_ERROR:
        return not finding.replacement
    return bool(finding.rank) or finding.issue_type == IssueType.UNCERTAIN


def _end_of(claim: "Claim") -> int:
    return max([claim.span[1], *(citation.span[1] for citation in claim.citations)])


def _claim_of(finding: Finding, page: ScannedPage, claims: "list[Claim]", ends: list[int]) -> "Claim | None":
    start, end = page.span_of(finding) or page.line_span(finding.line_no)
    first = bisect.bisect_right(ends, start)
    there = [claim for claim in claims[first : bisect.bisect_left(ends, end) + 1] if claim.span[0] < end]
    return next((claim for claim in there if claim.cited_pn == finding.cited_pn), there[0] if there else None)
