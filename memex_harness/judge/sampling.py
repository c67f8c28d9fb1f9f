"""Draws a random sample of the wiki's facts: quotes, cited prose and uncited prose in turn."""

import heapq
import itertools
import time
from collections import Counter

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.cache import digest
from memex_harness.errors import HarnessError, Problem
from memex_harness.judge.docket import Docket, is_bare_quote
from memex_harness.store.lock import wiki_lock
from memex_harness.store.records import timestamp
from memex_harness.store.sample import KINDS, VERBATIM, Drawn, Sample, save_sample
from memex_harness.traces import SentenceKind, Tally


def draw_sample(auditor: Auditor, size: int, seed: int) -> tuple[Sample, list[Problem]]:
    """Saves it, and also returns what kept any page out of the draw.

    A fact's turn is a digest of it and the seed, so a larger sample begins with the smaller one, and a new sample of an
    edited wiki keeps the facts that have not changed, whose verdicts are known.
    """
    docket = Docket(auditor)
    facts: dict[SentenceKind, list[tuple[str, Drawn]]] = {kind: [] for kind in KINDS}
    for claim in (claim for page in docket.pages() for claim in docket.claims_of(page)):
        # An inline quote is judged with the claim that holds it.
        if (
            claim.page
            and claim.text
            and claim.kind != "inline_quote"
            and not (claim.verdict and claim.verdict.outcome == "comment")
        ):
            drawn = _drawn(claim)
            facts[drawn.kind].append((digest(str(seed), claim.slug, claim.key), drawn))
    if not any(facts.values()):
        raise HarnessError(f"{auditor.layout.root}: there is no fact to draw")
    turns = itertools.zip_longest(*(heapq.nsmallest(size, of_kind) for of_kind in facts.values()))
    tally = Tally.sum(docket.rulings.judged(page).tally for page in docket.results)
    sample = Sample(
        ts=timestamp(time.time()),
        seed=seed,
        facts={kind: len(of_kind) for kind, of_kind in facts.items() if of_kind},
        left_out=dict(+Counter(tally.causes | {"comment": tally.counts["comment"]})),
        drawn=[each[1] for turn in turns for each in turn if each][:size],
    )
    with wiki_lock(auditor.layout):
        save_sample(auditor.layout, sample)
    return sample, [*auditor.catalog.problems, *(problem for page in docket.results for problem in page.problems)]


def _drawn(claim: CheckedClaim) -> Drawn:
    verdict = claim.verdict if claim.verdict and claim.verdict.is_final and not claim.verdict.is_carried else None
    if is_bare_quote(claim) and not verdict:
        return Drawn(claim.slug, VERBATIM, "quote")
    is_quote = claim.kind != "claim" or is_bare_quote(claim)
    key = verdict.key if verdict else claim.key if claim.passage or claim.grounds else ""
    return Drawn(claim.slug, key, "quote" if is_quote else "uncited" if claim.is_uncited else "cited")
