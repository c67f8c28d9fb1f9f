"""The plain coverage rule, for `scan.rule = "coverage"`."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.cited import cited_paragraphs, text_of
from memex_harness.formats.page import Page
from memex_harness.index.passage import coverage
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.claim_findings import claim_finding, uncertain
from memex_harness.text.normalise import shorten


class CoverageScanner:
    name = "coverage"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        bands = evidence.settings.scan
        for claim in page.claims:
            if not evidence.corpus or claim.is_blockquote or not (cited := cited_paragraphs(claim, evidence.corpus)):
                continue
            passage = text_of(cited)
            share = coverage(claim.text, passage)
            if share is None or share >= bands.coverage_fine_from:
                continue
            finding = claim_finding(
                page,
                claim,
                passage,
                IssueType.NOT_IN_CORPUS,
                en=f"The cited paragraph has {share:.0%} of the claim's words; cite one that backs it, or rewrite it.",
                zh=f"所引段落只含断言用字的 {share:.0%}，请改引能支持它的段落，或改写断言。",
            )
            finding = replace(finding, severity="critical", evidence=shorten(passage, 300), confidence=1 - share)
            yield finding if share < bands.coverage_certain_below else uncertain(finding, page, claim, passage)
