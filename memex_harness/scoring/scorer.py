"""From measurements to probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

import orjson

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.text.encoding import decode

if TYPE_CHECKING:
    from memex_harness.scoring.features import Measurement
    from memex_harness.scoring.overlap import Features

Weights = dict[str, float]
_SHIPPED = Path(__file__).with_name("weights.json")
# The most that a claim scores if words cannot tell whether a part of it is a fair comment or an invention.
_UNPROVEN = 0.8
_EVEN, _DOUBTFUL, _UNRELATED = 0.5, 0.4, 0.2


class Scorer(Protocol):
    @property
    def version(self) -> str:
        """Changes with whatever would make it score differently, so that no cached result outlives it."""

    def support(self, claims: "Sequence[Measurement]") -> list[float]:
        """For each claim, the probability that its passage backs it."""

    def suggestion(self, rivals: "Sequence[Features]") -> list[float]:
        """For each rival paragraph, the probability that it is the one that should have been cited."""


@dataclass(frozen=True)
class LogisticScorer:
    """Two logistic regressions, as `harness fit` writes them."""

    support_weights: Weights
    suggestion_weights: Weights

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """By default, the weights that come with the program."""
        try:
            stored = orjson.loads(decode((path or _SHIPPED).expanduser().read_bytes()))
            parts = (stored["support"], stored["suggestion"])
            return cls(*({name: float(weight) for name, weight in part.items()} for part in parts))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise HarnessError(f"{path}: not a file of weights: {cause_of(error)}") from None

    def to_json(self) -> bytes:
        stored = {"support": self.support_weights, "suggestion": self.suggestion_weights}
        return orjson.dumps(stored, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

    @property
    def version(self) -> str:
        return digest(self.to_json())

    def support(self, claims: "Sequence[Measurement]") -> list[float]:
        return [round(_within_bounds(claim, self._support(claim)), 3) for claim in claims]

    def suggestion(self, rivals: "Sequence[Features]") -> list[float]:
        return [_probability(self.suggestion_weights, features) for features in rivals]

    def _support(self, claim: "Measurement") -> float:
        if claim.is_translation:
            return _EVEN
        # The weights are fitted on what writers cited, and would flatter a passage that was picked for its words.
        if claim.picked_share is not None:
            return min(1.0, claim.picked_share)
        probability = _probability(self.support_weights, claim.features)
        # The writer had the passage in view, and the words around the quote may well be a fair account of its scene.
        if probability < _EVEN and claim.is_quoted:
            return _EVEN
        if probability < _EVEN and claim.retells_a_small_source:
            return _EVEN
        # The labels have too few claims with nothing in common, and no rival either, for the fit to learn this.
        if claim.shares_nothing:
            return min(probability, _UNRELATED)
        if probability > _UNPROVEN and (claim.shares_one_phrase or claim.is_scattered or claim.untouched_clause):
            return _UNPROVEN
        return probability


def _within_bounds(claim: "Measurement", probability: float) -> float:
    """The weights are fitted on whole paragraphs of a book, and alone neither fault nor pass a few lines of a file."""
    if not claim.ranges:
        return probability
    if claim.ranges.is_wrong:
        return min(probability, _UNRELATED)
    return _UNPROVEN if probability > _UNPROVEN and claim.ranges.is_doubtful else max(probability, _DOUBTFUL)


def _probability(weights: Weights, features: "Features") -> float:
    odds = weights.get("bias", 0) + sum(weights.get(name, 0) * value for name, value in features.items())
    return (1 + math.tanh(odds / 2)) / 2
