"""Makes findings, each with its rule's severity and in its page's language."""

import functools
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from memex_harness.findings import Doubt, Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.index.passage import coverage
from memex_harness.languages import Language, Message, say
from memex_harness.scanners.rules import RULES
from memex_harness.text.normalise import shorten

if TYPE_CHECKING:
    from memex_harness.scoring.assessment import Assessment


def finding_at(page: Page, offset: int, issue_type: str, content: str, message: Message, **details: Any) -> Finding:
    return Finding(
        page=page.slug,
        issue_type=issue_type,
        severity=details.pop("severity", RULES[issue_type].severity),
        line_no=page.line_no(offset),
        content=content,
        detail=said_on(page, message, is_cited=bool(details.get("cited_pn"))),
        **details,
    )


def said_on(page: Page, message: Message, *, is_cited: bool) -> str:
    """In the page's language, and with its own word for what it cites."""
    return message.say(page.language, **_words_for(page.unit, page.language, is_cited))


@functools.cache
def _words_for(unit: str, language: Language, is_cited: bool) -> dict[str, str]:
    place = say(language, f"places.{unit.upper()}")
    return {"place": place, "cited": say(language, "places.CITED" if is_cited else "places.CLOSEST", place=place)}


def claim_finding(page: Page, claim: Claim, passage: str, issue_type: str, message: Message, **details: Any) -> Finding:
    details |= {"cited_pn": claim.cited_pn, "coverage": coverage(claim.text, passage), "span": claim.span}
    return finding_at(page, claim.offset, issue_type, claim.text, message, **details)


def assessed_finding(
    page: Page, assessed: "Assessment", issue_type: str, message: Message, sentence: str = "", **details: Any
) -> Finding:
    """Its evidence is this `sentence` of the source, or else the one that is most like the claim."""
    usual = {
        "evidence": shorten(sentence or assessed.sentence, 400),
        "support": assessed.probability,
        "confidence": 0.9,
    }
    return claim_finding(
        page, assessed.claim, assessed.measurement.passage.text, issue_type, message, **usual | details
    )


def as_a_doubt(finding: Finding, page: Page, assessed: "Assessment") -> Finding:
    """For what only a reader can tell, however well the words fit."""
    doubt = replace(finding, support=min(assessed.probability, 0.5), confidence=0.5)
    return uncertain(doubt, page, assessed.claim, assessed.measurement.passage.text)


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
