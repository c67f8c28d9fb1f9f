"""Findings about a cited claim."""

from dataclasses import replace

from memex_harness.findings import Doubt, Edit, Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.memex.citations import bracketed
from memex_harness.formats.page import Page
from memex_harness.index.passage import coverage
from memex_harness.text.language import say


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


def cite_instead(page: Page, claim: Claim, pn: str, certain: bool, keep_cited: bool = False) -> Edit:
    """Puts `pn` in place of the claim's only PN. Beside several, or one that backs something else, it is added."""
    last = claim.citations[-1]
    if keep_cited or len(claim.pns) > 1 or len(claim.citations) > 1:
        gap = "" if page.language == "zh" else " "
        return Edit(last.span[1], last.span[1], gap + bracketed(pn, page.language), certain)
    written = page.text[slice(*last.span)]
    # A link's target is the old paragraph's chapter, so the link goes too.
    keeps_form = last.pns and last.pns[0] in written and "[[" not in written and "](" not in written
    return Edit(*last.span, written.replace(last.pns[0], pn) if keeps_form else bracketed(pn, page.language), certain)
