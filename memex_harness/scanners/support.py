"""The cited paragraphs must back what is said."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.index.passage import coverage
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import assessed_finding, claim_finding, uncertain
from memex_harness.scanners.quotes.kinds import is_asserted
from memex_harness.scoring.assessment import Assessment, Suggestion
from memex_harness.text.framing import only_points
from memex_harness.text.language import is_foreign
from memex_harness.text.normalise import shorten, units
from memex_harness.text.terms import terms
from memex_harness.tracing.new_place import vetted


class SupportScanner:
    name = "support"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        bands = evidence.settings.scan
        for assessed in evidence.cited_claims():
            claim = assessed.claim
            if _cites_a_quote(claim, assessed) or not assessed.sourced.weighted.total or only_points(claim.text):
                continue
            paragraphs = assessed.sourced.paragraphs
            is_fine = paragraphs and assessed.probability >= bands.support_fine_from
            is_certain = not paragraphs or assessed.probability < bands.support_certain_below
            suggestion = assessed.suggestion() if is_certain else None
            if suggestion and suggestion.probability >= bands.suggest_from:
                yield _wrong_pn(page, claim, assessed, vetted(suggestion, assessed.sourced))
            elif paragraphs and (is_foreign(claim.text) or (is_fine and is_foreign(assessed.sentence))):
                yield from _unless_copied(page, claim, assessed)
            # A PN that does not exist is the PN scanner's to report.
            elif paragraphs and not is_fine:
                yield _unbacked(page, claim, assessed, is_certain)


def _unless_copied(page: Page, claim: Claim, assessed: Assessment) -> Iterator[Finding]:
    """In a language whose negations and word endings we do not know, shared words prove nothing either way."""
    passage = assessed.measurement.passage
    if units(claim.text) not in map(units, [passage.text, *passage.sentences]):
        finding = _finding(page, assessed, Message("claims.OTHER_LANGUAGE"))
        yield uncertain(replace(finding, support=0.5, confidence=0.5), page, claim, passage.text)


def _cites_a_quote(claim: Claim, assessed: Assessment) -> bool:
    """The quote scanner is then the surer judge of the citation, and the words around the quote only bring it in."""
    asserted = [quote.text for quote in claim.quotes if is_asserted(quote)]
    is_mostly_quote = 2 * sum(map(len, asserted)) > len(claim.text)
    return bool(asserted) and (
        is_mostly_quote or any(terms(quote) <= assessed.measurement.passage.terms for quote in asserted)
    )


def _finding(page: Page, assessed: Assessment, message: Message) -> Finding:
    missing, confidence = assessed.missing, round(1 - assessed.probability, 3)
    return assessed_finding(page, assessed, IssueType.NOT_IN_CORPUS, message, missing=missing, confidence=confidence)


def _unbacked(page: Page, claim: Claim, assessed: Assessment, is_certain: bool) -> Finding:
    lacks = Message("claims.LACKS", words=list(assessed.missing[:5])) if assessed.missing else ""
    if is_certain:
        message = Message("claims.NOT_BACKED", lacks=lacks)
    elif assessed.probability > 0.5 and (clause := shorten(assessed.measurement.untouched_clause, 80)):
        message = Message("claims.MAY_NOT_BACK_CLAUSE", clause=clause)
    else:
        message = Message("claims.MAY_NOT_BACK", lacks=lacks)
    finding = _finding(page, assessed, message)
    return finding if is_certain else uncertain(finding, page, claim, assessed.measurement.passage.text)


def _wrong_pn(page: Page, claim: Claim, assessed: Assessment, suggestion: Suggestion) -> Finding:
    pn = suggestion.paragraph.pn
    if suggestion.is_likely:
        message = "claims.BACKED_MORE_ELSEWHERE" if suggestion.keeps_cited else "claims.BACKED_ELSEWHERE"
    else:
        message = "claims.CITES_NOTHING_REAL" if assessed.sourced.unknown else "claims.MAY_BE_BACKED_ELSEWHERE"
    edit = page.cite_instead(claim, pn, suggestion.is_certain, suggestion.keeps_cited) if suggestion.is_likely else None
    details = {"missing": assessed.missing, "correct_pn": pn, "confidence": suggestion.probability, "edit": edit}
    return assessed_finding(page, assessed, IssueType.WRONG_PN, Message(message, pn=pn), suggestion.sentence, **details)


class CoverageScanner:
    name = "coverage"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        bands = evidence.settings.scan
        for assessed in evidence.cited_claims():
            claim, passage = assessed.claim, assessed.sourced.given
            share = coverage(claim.text, passage)
            if not assessed.sourced.paragraphs or share is None or share >= bands.coverage_fine_from:
                continue
            message = Message("claims.FEW_WORDS_SHARED", share=share)
            finding = claim_finding(page, claim, passage, IssueType.NOT_IN_CORPUS, message)
            finding = replace(finding, evidence=shorten(passage, 300), confidence=1 - share)
            yield finding if share < bands.coverage_certain_below else uncertain(finding, page, claim, passage)
