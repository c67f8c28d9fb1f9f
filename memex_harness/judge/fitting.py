"""Fits a calibration to labelled claims, and measures one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memex_harness.judge.calibration import DIRECTIONS, Calibration, Direction, Leaning, Opinion
from memex_harness.judge.questions import CitedClaim, log_odds
from memex_harness.scoring.regression import Floats, fit_logistic

LEAST_CLAIMS = 40
_FOLDS = 10
_RIDGE = 1.0
# A direction is trusted as far as held-out claims show it to be right this often.
_PRECISION = 0.9
_LEAST_DECISIONS = 10


@dataclass(frozen=True, slots=True)
class Sample:
    claim: CitedClaim
    opinion: Opinion
    supported: bool
    is_contradicted: bool = False


def can_fit(samples: Sequence[Sample]) -> bool:
    good = sum(sample.supported for sample in samples)
    return len(samples) >= LEAST_CLAIMS and min(good, len(samples) - good) >= LEAST_CLAIMS // 8


def table_of(samples: Sequence[Sample]) -> tuple[list[str], Floats]:
    """The names of the features, and a row of them for each sample."""
    rows = [sample.opinion.features(sample.claim) for sample in samples]
    names = sorted({name for row in rows for name in row})
    return names, np.array([[row.get(name, 0) for name in names] for row in rows])


def fit(samples: Sequence[Sample], threshold: float) -> Calibration:
    names, table = table_of(samples)
    supported = np.array([sample.supported for sample in samples])
    held_out = np.zeros(len(samples))
    for fold in _folds(len(samples)):
        held_out[fold] = table[fold] @ fit_logistic(table[~fold], supported[~fold], _RIDGE)
    discounts: dict[Direction, float] = {}
    for direction, margins, right in zip(DIRECTIONS, (held_out, -held_out), (supported, ~supported), strict=True):
        allowed = direction == "cleared" or samples[0].opinion.may_confirm
        if allowed and (discount := _discount(margins - log_odds(threshold), right)) is not None:
            discounts[direction] = round(discount, 3)
    weights = dict(zip(names, fit_logistic(table, supported, _RIDGE).round(3).tolist(), strict=True))
    return Calibration(
        {name: weight for name, weight in weights.items() if weight}, discounts, f"{len(samples)} claims"
    )


def cross_validated(samples: Sequence[Sample], threshold: float) -> list[Leaning]:
    """How each claim is judged by a calibration that was fitted without it."""
    leanings: dict[int, Leaning] = {}
    for fold in _folds(len(samples)):
        calibration = fit([sample for sample, held in zip(samples, fold, strict=True) if not held], threshold)
        leanings |= {at: calibration.lean(samples[at].opinion, samples[at].claim) for at in map(int, fold.nonzero()[0])}
    return [leanings[at] for at in range(len(samples))]


def tally(leanings: Sequence[Leaning | None], supported: Sequence[bool], threshold: float) -> dict[str, int]:
    """In each direction, how many claims pass the gate and how many of them rightly."""
    passed = [
        (leaning.direction, good)
        for leaning, good in zip(leanings, supported, strict=True)
        if leaning and leaning.confidence >= threshold
    ]
    counts: dict[str, int] = {}
    for direction in DIRECTIONS:
        counts[direction] = sum(said == direction for said, _ in passed)
        counts[f"{direction}_rightly"] = passed.count((direction, direction == "cleared"))
    return counts


def _folds(count: int) -> list[NDArray[np.bool_]]:
    places = np.random.default_rng(0).permutation(count) % _FOLDS
    return [places == fold for fold in range(_FOLDS)]


def _discount(margins: Floats, right: NDArray[np.bool_]) -> float | None:
    """The least that, taken off the margins, leaves only claims past the gate that are right often enough."""
    order = np.argsort(-margins, kind="stable")[: int((margins >= 0).sum())]
    taken = np.arange(1, len(order) + 1)
    # One more error than was seen, since a lucky run is no proof.
    enough = (np.cumsum(right[order]) / (taken + 1) >= _PRECISION) & (taken >= _LEAST_DECISIONS)
    if not enough.any():
        return None
    return 0.0 if enough[-1] else float(margins[order[enough.nonzero()[0][-1]]])
