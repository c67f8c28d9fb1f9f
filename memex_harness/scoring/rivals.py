"""The other paragraphs that a claim may have been written from."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memex_harness.formats.claims import NEIGHBOURS, SourcedClaim
from memex_harness.index.passage import passage_of
from memex_harness.index.weighted_terms import TermTable
from memex_harness.scoring.overlap import Features, beyond_chance, in_order, subject_rarity

NEARBY = 15
# A writer who slips mostly slips to a paragraph close by, and among so few a likeness is seldom chance.
_NEARBY_GAIN = 1.4
# The best few may be suggested, and the last of the run shows what a paragraph on the same topic holds.
_RIVALS, _RUN = 3, 5
_OUTCLASSED = 0.25


class Rival(NamedTuple):
    position: int
    # The share of the claim that it holds beyond chance.
    fit: float


class Rivalry(NamedTuple):
    # Those that fit better than the cited paragraphs, the best first.
    rivals: list[Rival]
    # How much better the best one fits than the cited paragraphs, and than both they and the run of rivals.
    gain: float
    standing_out: float
    # For each of the claim's terms, whether a neighbour of the cited paragraphs holds it.
    in_neighbours: NDArray[np.bool_] | None


NO_RIVALS = Rivalry([], 0.0, 0.0, None)


def rivalry_of(sourced: SourcedClaim, sought: TermTable, cited_fit: float) -> Rivalry:
    corpus, own = sourced.corpus, [paragraph.position for paragraph in sourced.paragraphs]
    nearby = corpus.around(own[0], NEARBY) if own else range(0)
    positions, holds = corpus.holders(sought.lists, sought.weights, nearby)
    expected = np.maximum(sought.lists.counts - 1, 0)[:, None] * (corpus.sizes(positions) / corpus.size)
    fits = beyond_chance(sought.weights @ holds, sought.weights @ -np.expm1(-expected), sought.total)
    strengths = [
        (-fit * (_NEARBY_GAIN if at in nearby else 1), at, fit)
        for at, fit in zip(positions.tolist(), fits.tolist(), strict=True)
        if fit > 0 and at not in own
    ]
    best = sorted(strengths)[:_RUN]
    first, last = (-best[0][0] if best else 0.0), (-best[-1][0] if len(best) == _RUN else 0.0)
    rivals = [Rival(at, fit) for strength, at, fit in best if fit > cited_fit and -strength > first - _OUTCLASSED]
    around = corpus.around(own[0], NEIGHBOURS) if own else range(0)
    in_neighbours = holds @ ((around.start <= positions) & (positions < around.stop))
    return Rivalry(rivals[:_RIVALS], max(0.0, first - cited_fit), max(0.0, first - max(last, cited_fit)), in_neighbours)


def rival_features(sourced: SourcedClaim, rivals: list[Rival]) -> list[Features]:
    """For judging which rival, if any, is the paragraph that should have been cited."""
    weighted, corpus = sourced.weighted, sourced.corpus
    paragraphs = [corpus[rival.position] for rival in rivals]
    passages = [passage_of(paragraph.text) for paragraph in paragraphs]
    best = list(map(weighted.best_sentences, passages))
    strengths = [(rival.fit + in_sentences) / 2 for rival, (in_sentences, _) in zip(rivals, best, strict=True)]
    lead = sourced.lead_terms
    measured = []
    for at, (paragraph, passage) in enumerate(zip(paragraphs, passages, strict=True)):
        cited = (own for own in sourced.paragraphs if own.chapter == paragraph.chapter)
        distance = min((abs(own.position - paragraph.position) for own in cited), default=math.inf)
        measured.append(
            {
                "beyond_chance": rivals[at].fit,
                "in_sentences": best[at][0],
                "in_order": in_order(weighted, passage.sentences[best[at][1]]),
                "margin": strengths[at] - max([strengths[at] / 2, *strengths[:at], *strengths[at + 1 :]]),
                "lead": lead.share_in(passage.terms) if lead else 0.0,
                "claim_size": math.log1p(min(weighted.size, 15)),
                "nearby": float(distance <= NEARBY),
                "same_chapter": float(distance < math.inf),
                "subject_rarity": subject_rarity(weighted, passage, corpus),
            }
        )
    return measured
