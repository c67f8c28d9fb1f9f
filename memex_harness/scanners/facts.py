"""A claim's numbers, negations and roles must be its evidence's."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import text_of
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import claim_finding, uncertain
from memex_harness.scoring.assessment import Assessment
from memex_harness.text.normalise import fold, shorten
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import TIMES
from memex_harness.text.quantity_comparison import Mismatch
from memex_harness.text.terms import terms
from memex_harness.tracing.lacking import lacking_words
from memex_harness.tracing.near_copy import NO_COPY, copy_of

# Shares of a claim.
_MOSTLY_HELD, _A_COPY = 0.5, 0.85


class FactScanner:
    name = "facts"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for assessed in evidence.plausible_claims():
            claim = assessed.claim
            if wrong := [found for found in assessed.mismatches if found.stated.kind not in TIMES]:
                yield number_finding(page, claim, assessed, wrong, IssueType.WRONG_NUMBER)
            elif reversal := assessed.reversal:
                yield _reversal_finding(page, assessed, *reversal)
            elif swapped := assessed.swapped_roles:
                yield _roles_doubt(page, assessed, *swapped)
            elif assessed.measurement.fit >= _MOSTLY_HELD and (changed := _changed_word(assessed)):
                message = Message("claims.OTHER_WORD", ours=changed[0], theirs=changed[1])
                yield _finding(page, assessed, IssueType.NOT_IN_CORPUS, False, message)


def _changed_word(assessed: Assessment) -> tuple[str, str] | None:
    """The one word that a copy of the source's sentence has changed. Only a reader can tell if it is a synonym."""
    text, sentence = assessed.claim.text, assessed.sentence
    copy = copy_of(text, sentence, _A_COPY) if not assessed.claim.quotes else NO_COPY
    if copy.share < _A_COPY or len(copy.swaps) != 1 or copy.added:
        return None
    ours, theirs = text[slice(*copy.swaps[0].ours)], sentence[slice(*copy.swaps[0].theirs)]
    lacks = lacking_words(text, fold("\n".join([assessed.sourced.given, *assessed.sourced.subject])), frozenset())
    start, end = copy.swaps[0].ours
    # Names and numbers have their own checks.
    is_new = any(lack.start < end and start < lack.end and not lack.is_name for lack in lacks)
    return (ours, theirs) if is_new and not quantities(f"{ours}, {theirs}") else None


def number_finding(page: Page, claim: Claim, assessed: Assessment, wrong: list[Mismatch], issue_type: str) -> Finding:
    passage = text_of(assessed.sourced.paragraphs)
    wrong = [found for found in wrong if found.is_sure] or wrong
    stated = list(dict.fromkeys(found.stated.written for found in wrong))
    differing = next((found for found in wrong if found.given), None)
    if differing and differing.given:
        ours, theirs = differing.wordings
        message = Message("claims.OTHER_NUMBER", ours=ours, theirs=theirs)
        sentences = assessed.measurement.passage.sentences
        sentence = next(sentence for sentence in [assessed.sentence, *sentences, passage] if theirs in sentence)
    else:
        message = Message("claims.NUMBER_NOT_GIVEN", numbers=stated)
        sentence = assessed.sentence
    finding = claim_finding(page, claim, passage, issue_type, message)
    return _unless_unsure(replace(finding, missing=tuple(stated)), page, assessed, sentence, wrong[0].is_sure)


def _reversal_finding(page: Page, assessed: Assessment, ours: str, theirs: str) -> Finding:
    # A clause that goes on to say much more may deny something else.
    is_sure = 2 * len(terms(ours) & terms(theirs)) > len(terms(ours))
    message = Message("claims.REVERSED", ours=shorten(ours, 60), theirs=shorten(theirs, 60))
    return _finding(page, assessed, IssueType.REVERSED_NEGATION, is_sure, message)


def _roles_doubt(page: Page, assessed: Assessment, one: str, other: str) -> Finding:
    """Only a reader can tell whether it matters: "Ann met Bob" is as true as "Bob met Ann"."""
    message = Message("claims.SWAPPED_ROLES", one=one, other=other)
    return _finding(page, assessed, IssueType.NOT_IN_CORPUS, False, message)


def _finding(page: Page, assessed: Assessment, issue_type: str, is_sure: bool, message: Message) -> Finding:
    claim, passage = assessed.claim, assessed.measurement.passage.text
    finding = claim_finding(page, claim, passage, issue_type, message)
    return _unless_unsure(finding, page, assessed, assessed.sentence, is_sure)


def _unless_unsure(finding: Finding, page: Page, assessed: Assessment, evidence: str, is_sure: bool) -> Finding:
    claim, passage = assessed.claim, assessed.measurement.passage.text
    finding = replace(finding, evidence=shorten(evidence, 400), support=assessed.probability, confidence=0.9)
    if is_sure:
        return finding
    return uncertain(replace(finding, support=min(assessed.probability, 0.5), confidence=0.5), page, claim, passage)
