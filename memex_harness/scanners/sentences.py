"""A sentence that names no place is an issue only on proof. One that is merely not found is for a judge."""

from collections.abc import Iterator

from memex_harness.findings import Doubt, Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at
from memex_harness.text.normalise import shorten


class SentenceScanner:
    name = "sentences"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for sentence in evidence.sentences:
            claim, placed, likeness = sentence.sought, sentence.placed, sentence.likeness
            if not claim or sentence.status not in ("uncertain", "unbacked"):
                continue
            place = evidence.corpus.place(*placed.places[0][::-1]) if evidence.corpus and placed.places else ""
            details = {"cited_pn": claim.cited_pn, "span": claim.span, "coverage": round(placed.both, 3)}
            if proof := likeness.fault:
                message = Message("sentences.AT", fault=proof.message, where=place)
                details |= {"evidence": shorten(proof.evidence, 400), "missing": proof.missing, "confidence": 0.9}
                yield finding_at(page, claim.offset, proof.issue_type, claim.text, message, **details)
            else:
                message = Message("sentences.NOT_TRACED", where=place) if place else Message("sentences.NOT_FOUND")
                # Its passage is left out, since a wiki may have tens of thousands of these.
                details |= {"doubt": Doubt("", page.title, ""), "missing": likeness.missing, "confidence": 0.5}
                yield finding_at(page, claim.offset, IssueType.UNCERTAIN, claim.text, message, **details)
