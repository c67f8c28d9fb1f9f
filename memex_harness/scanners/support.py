"""H1 for claims: the cited paragraphs must back what is said."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.scanners.assessed import assessed_claims
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.claim_findings import cite_instead, claim_finding, uncertain
from memex_harness.scanners.quotes.kinds import is_asserted
from memex_harness.scoring.scorer import Suggestion, Support
from memex_harness.text.framing import only_points
from memex_harness.text.normalise import shorten
from memex_harness.text.terms import terms

# Fewer words than this, once the framing is gone, assert nothing.
_SHORTEST_ASSERTION = 2


class SupportScanner:
    name = "support"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        bands = evidence.settings.scan
        for claim, support in assessed_claims(page, evidence.corpus):
            if _cites_a_quote(claim, support) or not support.query.total or support.query.size < _SHORTEST_ASSERTION:
                continue
            if only_points(claim.text):
                continue
            if support.cited and support.probability >= bands.support_fine_from:
                continue
            is_certain = not support.cited or support.probability < bands.support_certain_below
            suggestion = support.suggestion() if is_certain else None
            if suggestion and suggestion.probability >= bands.suggest_from:
                yield _wrong_pn(page, claim, support, suggestion)
            # A PN that does not exist is the PN scanner's to report.
            elif support.cited:
                yield _unbacked(page, claim, support, is_certain)


def _cites_a_quote(claim: Claim, support: Support) -> bool:
    """The quote scanner is then the surer judge of the citation, and the words around the quote only bring it in."""
    asserted = [quote.text for quote in claim.quotes if is_asserted(quote)]
    is_mostly_quote = 2 * sum(map(len, asserted)) > len(claim.text)
    return bool(asserted) and (
        is_mostly_quote or any(terms(quote) <= support.measurement.passage.terms for quote in asserted)
    )


def _finding(page: Page, claim: Claim, support: Support, issue_type: str, *, en: str, zh: str) -> Finding:
    return replace(
        claim_finding(page, claim, support.measurement.passage.text, issue_type, en=en, zh=zh),
        evidence=shorten(support.sentence, 400),
        missing=support.missing,
        support=support.probability,
        confidence=round(1 - support.probability, 3),
    )


def _unbacked(page: Page, claim: Claim, support: Support, is_certain: bool) -> Finding:
    words = support.missing[:5]
    in_en, in_zh = (f" (it lacks: {', '.join(words)})", f"（缺：{'、'.join(words)}）") if words else ("", "")
    if is_certain:
        en = f"The cited paragraph does not back the claim{in_en}, nor clearly does another; "
        en += "find a source or rewrite it."
        zh = f"所引段落不支持该断言{in_zh}，也没有别的段落明确支持它；请查明出处，或改写断言。"
    else:
        en, zh = f"The cited paragraph may not back the claim{in_en}.", f"所引段落未必支持该断言{in_zh}。"
    finding = replace(_finding(page, claim, support, IssueType.NOT_IN_CORPUS, en=en, zh=zh), severity="critical")
    return finding if is_certain else uncertain(finding, page, claim, support.measurement.passage.text)


def _wrong_pn(page: Page, claim: Claim, support: Support, suggestion: Suggestion) -> Finding:
    pn = suggestion.paragraph.pn
    finding = _finding(
        page,
        claim,
        support,
        IssueType.WRONG_PN,
        en=f"The claim is backed by {pn}, not by the paragraph cited; cite that.",
        zh=f"支持该断言的是 {pn}，而不是所引段落，请改引该段。",
    )
    return replace(
        finding,
        correct_pn=pn,
        evidence=shorten(suggestion.sentence, 400),
        confidence=suggestion.probability,
        edit=cite_instead(page, claim, pn, certain=False),
    )
