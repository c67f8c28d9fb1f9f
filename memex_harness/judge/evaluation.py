"""Measures an engine on labelled claims, each language apart."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.index.weighted_terms import Statement
from memex_harness.judge.calibration import Calibration, Calibrations, Opinion
from memex_harness.judge.engines.base import Engine
from memex_harness.judge.fitting import LEAST_CLAIMS, Sample, cross_validated, fit, tally
from memex_harness.judge.questions import CitedClaim
from memex_harness.scoring.scorer import Support
from memex_harness.settings.judge import JudgeSettings


def with_support(labelled: Sequence[tuple[CitedClaim, bool]]) -> list[tuple[CitedClaim, bool]]:
    """A claim that comes without its lexical score gets one, with the file's passages as the corpus."""
    passages = {text: str(at) for at, text in enumerate(dict.fromkeys(claim.passage for claim, _ in labelled))}
    corpus = Corpus.of(Paragraph(name, text, chapter=name) for text, name in passages.items())

    def scored(claim: CitedClaim) -> CitedClaim:
        statement = Statement(claim.text, (claim.title,) if claim.title else (), claim.preceding)
        return replace(claim, support=Support(statement, [corpus[int(passages[claim.passage])]], corpus).probability)

    return [(scored(claim) if claim.support is None else claim, good) for claim, good in labelled]


def sample(
    engine: Engine, labelled: Sequence[tuple[CitedClaim, bool]], progress: Callable[[int, int], object]
) -> tuple[list[Sample], float]:
    """The engine's opinion of each claim, and the seconds that they took."""
    samples: list[Sample] = []
    start = time.perf_counter()
    while batch := labelled[len(samples) : len(samples) + engine.batch_size]:
        progress(len(samples), len(labelled))
        replies = engine.answer([claim.query() for claim, _ in batch])
        samples += [Sample(claim, Opinion.of(reply), good) for (claim, good), reply in zip(batch, replies, strict=True)]
    return samples, time.perf_counter() - start


def evaluate(samples: Sequence[Sample], settings: JudgeSettings) -> tuple[dict[str, Any], Calibration | None]:
    """The figures of one language, and a new calibration if there are enough claims of both kinds for one."""
    calibrations = Calibrations(settings)
    answered = [sample for sample in samples if sample.opinion.support is not None]
    labels = [sample.supported for sample in answered]
    leanings = [calibrations.lean(sample.opinion, sample.claim) for sample in answered]
    can_fit = len(answered) >= LEAST_CLAIMS and min(labels.count(True), labels.count(False)) >= LEAST_CLAIMS // 8
    threshold = settings.threshold
    figures = {
        "model": answered[0].opinion.model if answered else None,
        "claims": len(samples),
        "supported": sum(sample.supported for sample in samples),
        "abstained": len(samples) - len(answered),
        "now": tally(leanings, labels, threshold),
        "calibrated": tally(cross_validated(answered, threshold), labels, threshold) if can_fit else None,
    }
    return figures, fit(answered, threshold) if can_fit else None
