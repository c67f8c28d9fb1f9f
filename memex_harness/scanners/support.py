"""The cited paragraphs must back what is said."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.index.passage import coverage
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import claim_finding, uncertain
from memex_harness.scanners.quotes.kinds import is_asserted
from memex_harness.scoring.assessment import Assessment, Suggestion
from memex_harness.text.framing import only_points
from memex_harness.text.normalise import shorten
from memex_harness.text.terms import terms

# Fewer words than this, once the framing is gone, assert nothing.
_SHORTEST_ASSERTION = 2


class SupportScanner:
    name = "support"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        bands = evidence.settings.scan
        for assessed in evidence.cited_claims():
            claim = assessed.claim
            if (
                _cites_a_quote(claim, assessed)
                or not assessed.sourced.weighted.total
                or assessed.sourced.weighted.size < _SHORTEST_ASSERTION
            ):
                continue
            if only_points(claim.text):
                continue
            if assessed.sourced.paragraphs and assessed.probability >= bands.support_fine_from:
                continue
            is_certain = not assessed.sourced.paragraphs or assessed.probability < bands.support_certain_below
            suggestion = assessed.suggestion() if is_certain else None
            if suggestion and suggestion.probability >= bands.suggest_from:
                yield _wrong_pn(page, claim, assessed, suggestion)
            # A PN that does not exist is the PN scanner's to report.
            elif assessed.sourced.paragraphs:
                yield _unbacked(page, claim, assessed, is_certain)


def _cites_a_quote(claim: Claim, assessed: Assessment) -> bool:
    """The quote scanner is then the surer judge of the citation, and the words around the quote only bring it in."""
    asserted = [quote.text for quote in claim.quotes if is_asserted(quote)]
    is_mostly_quote = 2 * sum(map(len, asserted)) > len(claim.text)
    return bool(asserted) and (
        is_mostly_quote or any(terms(quote) <= assessed.measurement.passage.terms for quote in asserted)
    )


def _finding(page: Page, claim: Claim, assessed: Assessment, issue_type: str, *, en: str, zh: str) -> Finding:
    return replace(
        claim_finding(page, claim, assessed.measurement.passage.text, issue_type, en=en, zh=zh),
        evidence=shorten(assessed.sentence, 400),
        missing=assessed.missing,
        support=assessed.probability,
        confidence=round(1 - assessed.probability, 3),
    )


def _unbacked(page: Page, claim: Claim, assessed: Assessment, is_certain: bool) -> Finding:
    words = assessed.missing[:5]
    in_en, in_zh = (f" (it lacks: {', '.join(words)})", f"（缺：{'、'.join(words)}）") if words else ("", "")
    if is_certain:
        en = f"The cited paragraph does not back the claim{in_en}, nor clearly does another; "
        en += "find a source or rewrite it."
        zh = f"所引段落不支持该断言{in_zh}，也没有别的段落明确支持它；请查明出处，或改写断言。"
    elif assessed.probability > 0.5 and (clause := shorten(assessed.measurement.untouched_clause, 80)):
        en, zh = f"The cited paragraph may not back “{clause}”.", f"所引段落未必支持“{clause}”。"
    else:
        en, zh = f"The cited paragraph may not back the claim{in_en}.", f"所引段落未必支持该断言{in_zh}。"
    finding = _finding(page, claim, assessed, IssueType.NOT_IN_CORPUS, en=en, zh=zh)
    return finding if is_certain else uncertain(finding, page, claim, assessed.measurement.passage.text)


def _wrong_pn(page: Page, claim: Claim, assessed: Assessment, suggestion: Suggestion) -> Finding:
    pn = suggestion.paragraph.pn
    if not suggestion.is_likely and assessed.sourced.unknown:
        en = f"What is cited does not exist; cite {pn} if that backs the claim, or else leave the words for a person."
        zh = f"所引出处不存在；若 {pn} 支持该断言，请改引该段，否则请保留原话，留待人工处理。"
    elif not suggestion.is_likely:
        en = f"The cited paragraph does not back the claim; cite {pn} if that does, or else rewrite the claim."
        zh = f"所引段落不支持该断言；若 {pn} 支持它，请改引该段，否则请改写断言。"
    elif suggestion.keeps_cited:
        en = f"The cited paragraph backs only a part of the claim, and {pn} backs more; cite that too."
        zh = f"所引段落只支持该断言的一部分，更多内容出自 {pn}，请补引该段。"
    else:
        en = f"The claim is backed by {pn}, not by the paragraph cited; cite that."
        zh = f"支持该断言的是 {pn}，而不是所引段落，请改引该段。"
    edit = page.cite_instead(claim, pn, suggestion.is_certain, suggestion.keeps_cited) if suggestion.is_likely else None
    return replace(
        _finding(page, claim, assessed, IssueType.WRONG_PN, en=en, zh=zh),
        correct_pn=pn,
        evidence=shorten(suggestion.sentence, 400),
        confidence=suggestion.probability,
        edit=edit,
    )


class CoverageScanner:
    name = "coverage"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        bands = evidence.settings.scan
        for assessed in evidence.cited_claims():
            claim, passage = assessed.claim, assessed.sourced.given
            share = coverage(claim.text, passage)
            if not assessed.sourced.paragraphs or share is None or share >= bands.coverage_fine_from:
                continue
            finding = claim_finding(
                page,
                claim,
                passage,
                IssueType.NOT_IN_CORPUS,
                en=f"The cited paragraph has {share:.0%} of the claim's words; cite one that backs it, or rewrite it.",
                zh=f"所引段落只含断言用字的 {share:.0%}，请改引能支持它的段落，或改写断言。",
            )
            finding = replace(finding, evidence=shorten(passage, 300), confidence=1 - share)
            yield finding if share < bands.coverage_certain_below else uncertain(finding, page, claim, passage)
