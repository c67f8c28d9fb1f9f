"""A sentence that names no place is an issue only on proof. One that is merely not found is for a judge."""

from collections.abc import Iterator
from typing import Any

from memex_harness.findings import Doubt, Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at


class SentenceScanner:
    name = "sentences"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for sentence in evidence.sentences:
            claim, placed, likeness = sentence.sought, sentence.placed, sentence.likeness
            if not (corpus := evidence.corpus) or not claim or sentence.status not in ("uncertain", "unbacked"):
                continue
            details: dict[str, Any] = {"cited_pn": claim.cited_pn, "span": claim.span, "missing": likeness.missing}
            details |= {"coverage": round(placed.both, 3)}
            if proof := likeness.fault:
                message = proof.difference.message
                if proof.run:
                    details["correct_pn"] = corpus.place(proof.run, proof.position)
                elif proof.evidence:
                    place = corpus.place(range(proof.position, proof.position + 1), proof.position)
                    message = Message("sentences.AT", fault=message, where=place)
                details |= {"evidence": proof.evidence[:1000], "confidence": 0.9}
                yield finding_at(page, claim.offset, proof.difference.issue_type, claim.text, message, **details)
            else:
                places = (corpus.place(run, best) for best, run in placed.places)
                place = next(places, "")
                message = Message("sentences.NOT_TRACED", where=place) if place else Message("sentences.NOT_FOUND")
                # Its passage is left out, since a wiki may have tens of thousands of these.
                details |= {"doubt": Doubt("", page.title, ""), "confidence": 0.5}
                yield finding_at(page, claim.offset, IssueType.UNCERTAIN, claim.text, message, **details)
