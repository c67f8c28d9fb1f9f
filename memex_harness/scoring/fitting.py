"""Fits the scorer's weights to labelled citations, and tests each wiki with weights fitted on the others."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from memex_harness.formats.claims import SourcedClaim
from memex_harness.scoring.features import Features, Measurement, measure, rival_features
from memex_harness.scoring.labels import Label
from memex_harness.scoring.regression import area_under_curve, fit_logistic
from memex_harness.scoring.scorer import LogisticScorer, Weights
from memex_harness.settings.tables import ScanSettings

# Enough to share weight among features that overlap.
_RIDGE = 3.0


@dataclass(frozen=True)
class Examples:
    """Of one wiki."""

    # Each claim, and whether its passage backs it.
    claims: list[tuple[Measurement, bool]]
    # Each rival paragraph, and whether it is the one that should have been cited.
    rivals: list[tuple[Features, bool]]


def examples_of(labelled: Sequence[tuple[SourcedClaim, Label]]) -> Examples:
    examples, chance = Examples([], []), random.Random(0)
    for sourced, label in labelled:
        examples.claims.append((measured := measure(sourced), label.is_supported))
        if right := label.fields.get("right_pn"):
            examples.rivals.extend(_rivals(sourced, measured, right))
        elif label.is_supported and len(sourced.paragraphs) == 1 and not measured.features["standalone"]:
            # A good citation, moved, is one more claim whose right paragraph is known.
            corpus, (own,) = sourced.corpus, sourced.paragraphs
            reach = chance.choice(
                [corpus.around(own.position, 2), corpus.around(own.position, 100), range(len(corpus))]
            )
            moved = replace(sourced, paragraphs=[corpus[chance.choice([at for at in reach if at != own.position])]])
            examples.rivals.extend(_rivals(moved, measure(moved), own.pn))
    return examples


def fit(wikis: Sequence[Examples], otherwise: LogisticScorer) -> LogisticScorer:
    """Where the labels have examples of only one kind, the weights of `otherwise` stay."""
    claims = [(measured.features, is_good) for wiki in wikis for measured, is_good in wiki.claims]
    rivals = [rival for wiki in wikis for rival in wiki.rivals]
    return LogisticScorer(_fit(claims) or otherwise.support_weights, _fit(rivals) or otherwise.suggestion_weights)


def held_out(
    wikis: Mapping[str, Examples], otherwise: LogisticScorer, bands: ScanSettings
) -> dict[str, dict[str, float]]:
    """Each wiki's counts under weights that were fitted without it."""
    return {
        name: _counts(wiki, fit([other for other in wikis.values() if other is not wiki], otherwise), bands)
        for name, wiki in wikis.items()
    }


def _rivals(sourced: SourcedClaim, measured: Measurement, right: str) -> Iterator[tuple[Features, bool]]:
    """Twice: the second time without the right paragraph, to show what it looks like when nothing backs a claim."""
    for rivals in (measured.rivals, [rival for rival in measured.rivals if rival.paragraph.pn != right]):
        features = rival_features(sourced.weighted, rivals, sourced.corpus)
        yield from zip(features, (rival.paragraph.pn == right for rival in rivals), strict=True)


def _fit(examples: Sequence[tuple[Features, bool]]) -> Weights | None:
    if len({positive for _, positive in examples}) < 2:
        return None
    names = list(examples[0][0])
    table = np.array([[1.0, *(features[name] for name in names)] for features, _ in examples])
    fitted = fit_logistic(table, np.array([positive for _, positive in examples]), _RIDGE)
    return dict(zip(["bias", *names], fitted.round(3).tolist(), strict=True))


def _counts(wiki: Examples, scorer: LogisticScorer, bands: ScanSettings) -> dict[str, float]:
    scores = np.array(scorer.support([measured for measured, _ in wiki.claims]))
    good = np.array([is_good for _, is_good in wiki.claims])
    flagged = scores < bands.support_certain_below
    uncertain = ~flagged & (scores < bands.support_fine_from)
    counts: dict[str, float] = {}
    for kind, among in (("bad", ~good), ("good", good)):
        counts[kind] = int(among.sum())
        counts |= {f"{kind}_flagged": int(flagged[among].sum()), f"{kind}_uncertain": int(uncertain[among].sum())}
    return counts | ({"auc": round(area_under_curve(scores, good), 3)} if 0 < good.mean() < 1 else {})
