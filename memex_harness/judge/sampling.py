"""Draws a random sample of the wiki's citations."""

import heapq
import time

from memex_harness.audit.auditor import Auditor
from memex_harness.cache import digest
from memex_harness.errors import HarnessError, Problem
from memex_harness.judge.scanned_claims import ScannedClaims
from memex_harness.store.records import timestamp
from memex_harness.store.sample import Sample


def draw_sample(auditor: Auditor, size: int, seed: int) -> tuple[Sample, list[Problem]]:
    """Also returns what kept any page out of the draw.

    A citation's turn is a digest of it and the seed, so a larger sample begins with the smaller one, and a new sample
    of an edited wiki keeps the citations that have not changed, whose verdicts are known.
    """
    scanned = ScannedClaims(auditor)
    # An inline quote is judged with the claim that holds it.
    citations = [claim for claim in scanned.claims() if claim.place and claim.kind != "inline_quote"]
    if not citations:
        raise HarnessError(f"{auditor.layout.root}: there is no citation to draw")
    drawn = heapq.nsmallest(size, citations, key=lambda claim: digest(str(seed), claim.slug, claim.key))
    sample = Sample(
        ts=timestamp(time.time()),
        seed=seed,
        citations=len(citations),
        drawn=[(claim.slug, claim.key if claim.passage else "") for claim in drawn],
    )
    return sample, [*auditor.catalog.problems, *(problem for page in scanned.results for problem in page.problems)]
