"""A claim's numbers and negations must be its evidence's."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import text_of
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import claim_finding
from memex_harness.scoring.assessment import Assessment
from memex_harness.text.normalise import shorten
from memex_harness.text.quantities import TIMES
from memex_harness.text.quantity_comparison import Mismatch


class FactScanner:
    name = "facts"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for assessed in evidence.plausible_claims():
            claim = assessed.claim
            if wrong := [found for found in assessed.mismatches if found.stated.kind not in TIMES]:
                yield number_finding(page, claim, assessed, wrong, IssueType.WRONG_NUMBER)
            elif reversal := assessed.reversal:
                yield _reversal_finding(page, claim, assessed, *reversal)


def number_finding(page: Page, claim: Claim, assessed: Assessment, wrong: list[Mismatch], issue_type: str) -> Finding:
    passage = text_of(assessed.sourced.paragraphs)
    stated = [found.stated.written for found in wrong]
    differing = next((found for found in wrong if found.given), None)
    if differing and differing.given:
        ours, theirs = differing.wordings
        en = f"The claim says {ours} where the cited paragraph says {theirs}; follow the source."
        zh = f"断言写的是 {ours}，所引段落写的是 {theirs}，请以原文为准。"
        sentences = assessed.measurement.passage.sentences
        sentence = next(sentence for sentence in [assessed.sentence, *sentences, passage] if theirs in sentence)
    else:
        en = f"The cited paragraph does not give {', '.join(stated)}; cite the one that does, or leave it out."
        zh = f"所引段落没有给出 {'、'.join(stated)}，请补引出处，或删去该数字。"
        sentence = assessed.sentence
    finding = claim_finding(page, claim, passage, issue_type, en=en, zh=zh)
    return replace(
        finding, evidence=shorten(sentence, 400), missing=tuple(stated), support=assessed.probability, confidence=0.9
    )


def _reversal_finding(page: Page, claim: Claim, assessed: Assessment, ours: str, theirs: str) -> Finding:
    ours, theirs = shorten(ours, 60), shorten(theirs, 60)
    finding = claim_finding(
        page,
        claim,
        text_of(assessed.sourced.paragraphs),
        IssueType.REVERSED_NEGATION,
        en=f"The claim says “{ours}” where the cited paragraph says “{theirs}”; follow the source.",
        zh=f"断言说“{ours}”，所引段落说的却是“{theirs}”，请以原文为准。",
    )
    return replace(finding, evidence=shorten(assessed.sentence, 400), support=assessed.probability, confidence=0.9)
