"""Names must be the source's, and a quote must go to the one who said it."""

from collections.abc import Iterator

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import as_a_doubt, assessed_finding
from memex_harness.scanners.quotes.speakers import wrong_speakers
from memex_harness.scanners.quotes.speech_tags import may_be_one_person
from memex_harness.scoring.assessment import Assessment
from memex_harness.scoring.names import is_respelt, name_in_place_of, names_beyond
from memex_harness.scoring.overlap import in_order
from memex_harness.text.language import is_foreign
from memex_harness.text.normalise import fold

# The share of a claim that follows its evidence word by word.
_OTHERWISE_COPIED = 0.7


class EntityScanner:
    name = "entities"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for sourced in evidence.claims:
            yield from wrong_speakers(page, sourced)
        for assessed in evidence.plausible_claims():
            claim = assessed.claim
            # German gives every noun a capital, and Japanese writes words with the characters of Chinese names.
            if is_foreign(claim.text) or is_foreign(assessed.sentence):
                continue
            if finding := _unknown_name(page, claim, assessed) or _swapped_name(page, claim, assessed):
                yield finding


def _unknown_name(page: Page, claim: Claim, assessed: Assessment) -> Finding | None:
    # The subject may go by a modern name, which its page then declares.
    names = tuple(name for name in assessed.unknown_names if not _is_declared(name, page))
    if not names:
        return None
    for name in names:
        if other := name_in_place_of(name, claim.text, assessed.sentence):
            message = Message("claims.UNKNOWN_NAME_FOR_ANOTHER", name=name, other=other)
            finding = assessed_finding(page, assessed, IssueType.UNKNOWN_NAME, message, missing=names)
            return as_a_doubt(finding, page, assessed) if is_respelt(name, other) else finding
    message = Message("claims.UNKNOWN_NAMES", names=[Message("claims.NAME", name=name) for name in names])
    # A name from outside the book that ousts none of the source's is usually an author's, or a gloss.
    remark = {"severity": "info", "confidence": 0.3, "missing": names}
    return assessed_finding(page, assessed, IssueType.UNKNOWN_NAME, message, "", **remark)


def _is_declared(name: str, page: Page) -> bool:
    declared = [*page.names, *(str(value) for value in page.fields.values() if len(str(value)) < 60)]
    return fold(name) in fold("\n".join(declared))


def _swapped_name(page: Page, claim: Claim, assessed: Assessment) -> Finding | None:
    """One of the source's names, in a sentence that is otherwise the evidence's, where that has another."""
    passage = assessed.measurement.passage
    if in_order(assessed.sourced.weighted, assessed.sentence) < _OTHERWISE_COPIED:
        return None
    for name in names_beyond(assessed.sourced.weighted.text, passage, assessed.sentence, assessed.sourced.corpus):
        other = name_in_place_of(name, claim.text, assessed.sentence) if name in claim.own_words else ""
        if (
            other
            and not may_be_one_person(name, other, assessed.sourced.corpus)
            and {name, other}.isdisjoint(page.names)
        ):
            message = Message("claims.OTHER_NAME", name=name, other=other)
            finding = assessed_finding(page, assessed, IssueType.WRONG_NAME, message, missing=(name,))
            return as_a_doubt(finding, page, assessed)
    return None
