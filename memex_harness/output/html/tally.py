"""What was found in a page, counted in citations."""

import bisect
import operator
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.base import WikiFormat
from memex_harness.output.scanned_page import ScannedPage

if TYPE_CHECKING:
    from memex_harness.formats.claims import Claim


@dataclass(frozen=True)
class Tally:
    total: int = 0
    failing: int = 0
    uncertain: int = 0
    # The issues that the failing citations have. One citation can have several.
    issues: int = 0
    # Pages whose timeline is not their evidence. Their facts pass untraced, so none is counted.
    loose_pages: int = 0

    @property
    def faultless(self) -> int:
        return self.total - self.failing - self.uncertain

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(operator.add, astuple(self), astuple(other)))


def tally(page: ScannedPage, wiki: WikiFormat) -> Tally:
    """A claim counts once, by its worst finding. A page that could not be checked in full is left out."""
    if page.result.problems:
        return Tally()
    if any(finding.issue_type == IssueType.LOOSELY_TRACED for finding in page.result.findings):
        return Tally(loose_pages=1)
    findings = list(filter(_bears_on_truth, page.result.findings))
    sourced = wiki.sourced_claims(wiki.page(page.result.slug, page.text, page.path)) if findings else []
    claims = sorted((each.claim for each in sourced), key=_end_of)
    ends = [_end_of(claim) for claim in claims]
    hits = [(claim, finding.rank) for finding in findings if (claim := _claim_of(finding, page, claims, ends))]
    failing = [claim for claim, rank in hits if rank]
    uncertain = {claim for claim, _ in hits}.difference(failing)
    return Tally(page.result.citations, len(set(failing)), len(uncertain), len(failing))


def _bears_on_truth(finding: Finding) -> bool:
    """A citation that is only badly written still backs its claim; a placeholder does not."""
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
