"""A claim's numbers, negations and roles must be its evidence's."""

from collections.abc import Iterator

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import as_a_doubt, assessed_finding
from memex_harness.scoring.assessment import Assessment
from memex_harness.text.normalise import fold, has_words, shorten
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
            if wrong := [found for found in assessed.mismatches if found.stated.kind not in TIMES]:
                yield number_finding(page, assessed, wrong, IssueType.WRONG_NUMBER)
            elif reversal := assessed.reversal:
                yield _reversal_finding(page, assessed, *reversal)
            elif swapped := assessed.swapped_roles:
                # Only a reader can tell whether it matters: "Ann met Bob" is as true as "Bob met Ann".
                yield _doubt(page, assessed, Message("claims.SWAPPED_ROLES", one=swapped[0], other=swapped[1]))
            elif assessed.measurement.fit >= _MOSTLY_HELD and (changed := _changed_word(assessed)):
                yield _doubt(page, assessed, Message("claims.OTHER_WORD", ours=changed[0], theirs=changed[1]))


def _changed_word(assessed: Assessment) -> tuple[str, str] | None:
    """The one word that a copy of the source's sentence has changed. Only a reader can tell if it is a synonym."""
    text, sentence = assessed.claim.text, assessed.sentence
    copy = copy_of(text, sentence, _A_COPY) if not assessed.claim.quotes else NO_COPY
    if copy.share < _A_COPY or len(copy.swaps) != 1 or copy.added:
        return None
    (swap,) = copy.swaps
    # At an edge it is only where the copying began or stopped, unless both sentences end with it.
    if not swap.is_inside and has_words(text[swap.ours[1] :] + sentence[swap.theirs[1] :]):
        return None
    ours, theirs = text[slice(*swap.ours)], sentence[slice(*swap.theirs)]
    lacks = lacking_words(text, fold("\n".join([assessed.sourced.given, *assessed.sourced.subject])), frozenset())
    start, end = swap.ours
    # Names and numbers have their own checks.
    is_new = any(lack.start < end and start < lack.end and not lack.is_name for lack in lacks)
    return (ours, theirs) if is_new and not quantities(f"{ours}, {theirs}") else None


def number_finding(page: Page, assessed: Assessment, wrong: list[Mismatch], issue_type: str) -> Finding:
    passage = assessed.measurement.passage
    wrong = [found for found in wrong if found.is_sure] or wrong
    stated = list(dict.fromkeys(found.stated.written for found in wrong))
    differing = next((found for found in wrong if found.given), None)
    if differing and differing.given:
        ours, theirs = differing.wordings
        message = Message("claims.OTHER_NUMBER", ours=ours, theirs=theirs)
        sentence = next(each for each in [assessed.sentence, *passage.sentences, passage.text] if theirs in each)
    else:
        message = Message("claims.NUMBER_NOT_GIVEN", numbers=stated)
        sentence = assessed.sentence
    finding = assessed_finding(page, assessed, issue_type, message, sentence, missing=tuple(stated))
    return finding if wrong[0].is_sure else as_a_doubt(finding, page, assessed)


def _reversal_finding(page: Page, assessed: Assessment, ours: str, theirs: str) -> Finding:
    message = Message("claims.REVERSED", ours=shorten(ours, 60), theirs=shorten(theirs, 60))
    finding = assessed_finding(page, assessed, IssueType.REVERSED_NEGATION, message)
    # A clause that goes on to say much more may deny something else.
    is_sure = 2 * len(terms(ours) & terms(theirs)) > len(terms(ours))
    return finding if is_sure else as_a_doubt(finding, page, assessed)


def _doubt(page: Page, assessed: Assessment, message: Message) -> Finding:
    return as_a_doubt(assessed_finding(page, assessed, IssueType.NOT_IN_CORPUS, message), page, assessed)
