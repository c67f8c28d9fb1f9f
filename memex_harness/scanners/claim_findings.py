"""Findings about a cited claim."""

from dataclasses import replace

from memex_harness.evidence.coverage import coverage
from memex_harness.findings import Doubt, Finding, IssueType
from memex_harness.text.language import say
from memex_harness.wiki.claims import Claim
from memex_harness.wiki.page import Page


def claim_finding(page: Page, claim: Claim, passage: str, issue_type: str, *, en: str, zh: str) -> Finding:
    """A warning at the claim's citation."""
    return Finding(
        page=page.slug,
        issue_type=issue_type,
        severity="warning",
        line_no=page.line_no(claim.citations[0].span[0]),
        content=claim.text,
        detail=say(page.language, en=en, zh=zh),
        cited_pn=claim.cited_pn,
        coverage=coverage(claim.text, passage),
        span=claim.span,
    )


def uncertain(finding: Finding, page: Page, claim: Claim, passage: str) -> Finding:
    """The finding as a question for the judge."""
    return replace(
        finding,
        issue_type=IssueType.UNCERTAIN,
        severity="info",
        correct_pn=None,
        edit=None,
        doubt=Doubt(passage, page.title, claim.preceding, finding.issue_type, finding.severity),
    )
