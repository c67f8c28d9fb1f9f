"""Logistic regression."""

import numpy as np
from numpy.typing import NDArray

from memex_harness.index.postings import Floats


def fit_logistic(table: Floats, positive: NDArray[np.bool_], ridge: float, weights: Floats | None = None) -> Floats:
    """By Newton's method, with each column penalised on the scale of its own spread. A constant one is the bias."""
    counts = np.ones(len(table)) if weights is None else weights
    spread = table.std(axis=0)
    # A yes-or-no signal that is seldom yes would otherwise go almost free.
    spread[np.isin(table, (0, 1)).all(axis=0) & (spread > 0)] = 0.5
    penalty = np.diag(np.where(spread > 1e-9, ridge * spread**2, 1e-2))
    fitted = np.zeros(table.shape[1])
    for _ in range(25):
        likely = (1 + np.tanh(table @ fitted / 2)) / 2
        curvature = (table.T * (counts * likely * (1 - likely))) @ table + penalty
        fitted += np.linalg.solve(curvature, table.T @ (counts * (positive - likely)) - penalty @ fitted)
    return fitted


def area_under_curve(scores: Floats, positive: NDArray[np.bool_]) -> float:
    """The chance that a positive example scores above a negative one."""
    return float((np.sign(scores[positive][:, None] - scores[~positive]).mean() + 1) / 2)
