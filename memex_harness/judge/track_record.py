"""What the journal says of each engine."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from memex_harness.judge.precedents import agreements, are_trusted
from memex_harness.settings.judge import JournalSettings
from memex_harness.store.journal import EngineCall, JournalRecord


def track_record(entries: Iterable[JournalRecord], settings: JournalSettings) -> dict[str, Any]:
    calls: dict[str, list[EngineCall]] = defaultdict(list)
    reviews: dict[str, JournalRecord] = {}
    decisions = 0
    for entry in entries:
        if entry.type == "review":
            reviews[entry.key] = entry
            continue
        decisions += entry.repeats if entry.type == "decision" else 0
        for call in entry.calls:
            calls[call.engine] += [call] * entry.repeats
    total = sum(map(len, calls.values()))
    agreed = list(agreements(reviews.values()))
    return {
        "decisions": decisions,
        "engines": {name: _of_engine(name, calls[name], total, list(reviews.values())) for name in sorted(calls)},
        "reviewed": len(agreed),
        "agreement": _mean(agreed),
        "precedents_in_use": are_trusted(reviews.values(), settings) and settings.precedents > 0,
    }


def _of_engine(name: str, calls: list[EngineCall], total: int, reviews: list[JournalRecord]) -> dict[str, Any]:
    latencies = [call.latency_ms for call in calls if call.latency_ms is not None]
    checked = [
        (call.acted, call.answer == review.outcome)
        for review in reviews
        for call in review.calls
        if call.engine == name and call.answer
    ]
    decided, leaned = ([agreed for acted, agreed in checked if acted == wanted] for wanted in (True, False))
    return {
        "questions": len(calls),
        "share": round(len(calls) / total, 4),
        "acted": sum(call.acted for call in calls),
        "fallbacks": sum(bool(call.fallback) for call in calls),
        "median_latency_ms": round(statistics.median(latencies), 1) if latencies else None,
        "mean_confidence": _mean([call.confidence for call in calls if call.confidence is not None]),
        "reviewed": len(decided),
        "agreement": _mean(decided),
        "leanings_reviewed": len(leaned),
        "leanings_agreement": _mean(leaned),
    }


def _mean(values: list[float] | list[bool]) -> float | None:
    return round(statistics.fmean(values), 4) if values else None
