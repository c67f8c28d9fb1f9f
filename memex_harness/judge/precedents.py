"""Claims that a person has reviewed, shown to the engines once the engines have earned trust."""

import heapq
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from memex_harness.judge.redaction import REDACTED
from memex_harness.settings.judge import JournalSettings
from memex_harness.store.journal import JournalRecord
from memex_harness.store.records import seconds_of
from memex_harness.text.normalise import shorten
from memex_harness.text.terms import terms

_LEAST_WEIGHT = 0.1
_PASSAGE_LENGTH = 600
_DAY = 86_400


def agreements(reviews: Iterable[JournalRecord]) -> Iterator[bool]:
    """For each reviewed decision that an engine made, whether the person agreed."""
    return (call.answer == review.outcome for review in reviews for call in review.calls if call.acted)


def are_trusted(reviews: Iterable[JournalRecord], settings: JournalSettings) -> bool:
    agreed = list(agreements(reviews))
    enough = len(agreed) >= settings.precedents_from_reviews
    return enough and sum(agreed) / len(agreed) >= settings.precedents_from_agreement


class Precedents:
    def __init__(self, reviews: Sequence[JournalRecord], settings: JournalSettings) -> None:
        self._count = settings.precedents
        self._reviews = [
            (review, terms(review.scene), 0.5 ** (_age_in_days(review) / settings.half_life_days))
            for review in (reviews if are_trusted(reviews, settings) else [])
            if review.scene != REDACTED
        ]

    def like(self, claim: str) -> tuple[dict[str, Any], ...]:
        wanted = terms(claim) if self._reviews else set()
        weighed = (
            (recency * 2 * len(wanted & held) / (len(wanted) + len(held) or 1), review)
            for review, held, recency in self._reviews
        )
        return tuple(
            {
                "claim": review.scene,
                "passage": shorten(review.passage, _PASSAGE_LENGTH),
                "verdict": review.outcome,
                "weight": round(weight, 2),
            }
            for weight, review in heapq.nlargest(self._count, weighed, key=lambda pair: pair[0])
            if weight >= _LEAST_WEIGHT
        )


def _age_in_days(review: JournalRecord) -> float:
    return max(0, time.time() - seconds_of(review.ts)) / _DAY
