"""Fits the scorer's weights to labelled citations, and tests each wiki with weights fitted on the others."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memex_harness.formats.claims import SourcedClaim
from memex_harness.index.corpus import Corpus
from memex_harness.index.postings import Floats
from memex_harness.scoring.features import Measurement, measure
from memex_harness.scoring.labels import Label
from memex_harness.scoring.overlap import Features
from memex_harness.scoring.regression import area_under_curve, fit_logistic
from memex_harness.scoring.rivals import rival_features
from memex_harness.scoring.scorer import LogisticScorer, Weights
from memex_harness.settings.tables import ScanSettings

# Enough to share weight among features that overlap.
_RIDGE = 3.0
# What a wiki's good claims count for together, and its bad ones, so that no wiki's own rate of faults sets the bias.
# A false alarm damages a page, so good ones count for more.
_ALL_GOOD, _ALL_BAD, _MOST_FOR_ONE = 205, 80, 1.5
# What an example counts for, beside a citation as its writer made it.
_MOVED, _IN_A_SMALL_CORPUS, _STANDALONE = 0.1, 0.25, 0.3
# A wrong suggestion is worse than none.
_WRONG_RIVAL = 1.5


class Example(NamedTuple):
    features: Features
    is_positive: bool
    weight: float = 1.0


@dataclass(frozen=True)
class Examples:
    """Of one wiki."""

    # Each labelled claim, and whether its passage backs it.
    claims: list[tuple[Measurement, bool]] = field(default_factory=list)
    # Those claims, and others made from them.
    support: list[Example] = field(default_factory=list)
    # Each rival paragraph, and whether it is the one that should have been cited.
    rivals: list[Example] = field(default_factory=list)


def examples_of(labelled: Sequence[tuple[SourcedClaim, Label]]) -> Examples:
    examples, chance = Examples(), random.Random(0)
    counts = Counter(label.is_supported for _, label in labelled)
    for sourced, label in labelled:
        measured, is_good = measure(sourced), label.is_supported
        examples.claims.append((measured, is_good))
        # Such a claim is mostly in its passage's own words, and would teach that shared words say nothing.
        if label["label"].lower() == "contradicted":
            continue
        weight = min(_MOST_FOR_ONE, (_ALL_GOOD if is_good else _ALL_BAD) / counts[is_good])
        weight *= _STANDALONE if measured.features["standalone"] else 1
        examples.support.append(Example(measured.features, is_good, weight))
        if right := label.fields.get("right_pn"):
            examples.rivals.extend(_rivals(measured, right))
        if len(sourced.paragraphs) != 1 or measured.features["standalone"]:
            continue
        small = measure(_in_a_small_corpus(sourced, chance))
        examples.support.append(Example(small.features, is_good, weight * _IN_A_SMALL_CORPUS))
        if is_good:
            # A good citation, moved, is a bad one whose right paragraph is known.
            moved = measure(_moved(sourced, chance))
            examples.support.append(Example(moved.features, False, _MOVED))
            examples.rivals.extend(_rivals(moved, sourced.paragraphs[0].pn))
    return examples


def fit(wikis: Sequence[Examples], otherwise: LogisticScorer) -> LogisticScorer:
    """Where the labels have examples of only one kind, the weights of `otherwise` stay."""
    support = [example for wiki in wikis for example in wiki.support]
    rivals = [example for wiki in wikis for example in wiki.rivals]
    return LogisticScorer(_fit(support) or otherwise.support_weights, _fit(rivals) or otherwise.suggestion_weights)


def held_out_scorers(wikis: Mapping[str, Examples], otherwise: LogisticScorer) -> dict[str, LogisticScorer]:
    """For each wiki, weights that were fitted without it."""
    return {name: fit([wikis[other] for other in wikis if other != name], otherwise) for name in wikis}


def held_out(
    wikis: Mapping[str, Examples], otherwise: LogisticScorer, bands: ScanSettings
) -> dict[str, dict[str, float]]:
    return {name: _counts(wikis[name], scorer, bands) for name, scorer in held_out_scorers(wikis, otherwise).items()}


def _moved(sourced: SourcedClaim, chance: random.Random) -> SourcedClaim:
    corpus, own = sourced.corpus, sourced.paragraphs[0].position
    reach = chance.choice([corpus.around(own, 2), corpus.around(own, 100), range(len(corpus))])
    # The last position stands in for its own.
    other = chance.choice(reach[:-1])
    return replace(sourced, paragraphs=[corpus[reach[-1] if other == own else other]])


def _in_a_small_corpus(sourced: SourcedClaim, chance: random.Random) -> SourcedClaim:
    """As in a wiki that has few sources yet, where no word is rare and most are unseen."""
    corpus, own = sourced.corpus, sourced.paragraphs[0].position
    kept = corpus.around(own, chance.choice([1, 4, 12, 40]))
    small = Corpus.of(map(corpus.__getitem__, kept))
    small.headings = corpus.headings
    return replace(sourced, paragraphs=[small[kept.index(own)]], corpus=small)


def _rivals(measured: Measurement, right: str) -> Iterator[Example]:
    """Twice: the second time without the right paragraph, to show what it looks like when nothing backs a claim."""
    corpus = measured.sourced.corpus
    wrong = [rival for rival in measured.rivals if corpus[rival.position].pn != right]
    for rivals in (measured.rivals, wrong):
        for rival, features in zip(rivals, rival_features(measured.sourced, rivals), strict=True):
            yield Example(features, False, _WRONG_RIVAL) if rival in wrong else Example(features, True)


def _fit(examples: Sequence[Example]) -> Weights | None:
    if len({example.is_positive for example in examples}) < 2:
        return None
    rows, positive, weights = zip(*examples, strict=True)
    names = list(rows[0])
    table = np.array([[1.0, *(row[name] for name in names)] for row in rows])
    fitted = fit_logistic(table, np.array(positive), _RIDGE, np.array(weights))
    return dict(zip(["bias", *names], fitted.round(3).tolist(), strict=True))


def _counts(wiki: Examples, scorer: LogisticScorer, bands: ScanSettings) -> dict[str, float]:
    scores = np.array(scorer.support([measured for measured, _ in wiki.claims]))
    good = np.array([is_good for _, is_good in wiki.claims])
    return band_counts(scores, good, bands.support_certain_below, bands.support_fine_from)


def band_counts(scores: Floats, good: NDArray[np.bool_], flagged_below: float, fine_from: float) -> dict[str, float]:
    flagged = scores < flagged_below
    uncertain = ~flagged & (scores < fine_from)
    counts: dict[str, float] = {}
    for kind, among in (("bad", ~good), ("good", good)):
        counts[kind] = int(among.sum())
        counts |= {f"{kind}_flagged": int(flagged[among].sum()), f"{kind}_uncertain": int(uncertain[among].sum())}
    return counts | ({"auc": round(area_under_curve(scores, good), 3)} if 0 < good.mean() < 1 else {})
