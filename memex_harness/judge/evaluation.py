"""Measures an engine on labelled claims, each language apart."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.labelled import labelled_claims
from memex_harness.errors import HarnessError
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.judge.calibration import Calibration, Calibrations, Opinion
from memex_harness.judge.engines.base import Engine
from memex_harness.judge.fitting import Sample, can_fit, cross_validated, fit, tally
from memex_harness.judge.questions import CitedClaim
from memex_harness.scoring.assessment import assess
from memex_harness.scoring.labels import Label
from memex_harness.scoring.scorer import Scorer
from memex_harness.settings.judge import JudgeSettings


def claims_to_judge(
    labels: Sequence[Label], auditor: Callable[[], Auditor], scorer: Scorer
) -> list[tuple[CitedClaim, bool]]:
    """Labels give either a claim and its passage, or a place in the wiki. Each claim gets its lexical score."""
    labelled = (
        list(labelled_claims(auditor(), labels))
        if "claim" not in labels[0].fields and "page" in labels[0].fields
        else _spelt_out(labels)
    )
    return scored_claims(labelled, scorer)


def scored_claims(labelled: Sequence[tuple[SourcedClaim, Label]], scorer: Scorer) -> list[tuple[CitedClaim, bool]]:
    claims = []
    for assessed, (sourced, label) in zip(assess([sourced for sourced, _ in labelled], scorer), labelled, strict=True):
        support = label.number("support") if "support" in label.fields else assessed.probability
        if not 0 <= support <= 1:
            raise HarnessError(f"{label.place}: support is not a number from 0 to 1")
        title = sourced.subject[0] if sourced.subject else ""
        claim = CitedClaim(sourced.claim.text, sourced.given, title, sourced.claim.preceding, support)
        claims.append((claim, label.is_supported))
    return claims


def _spelt_out(labels: Sequence[Label]) -> list[tuple[SourcedClaim, Label]]:
    """With the file's passages as the corpus."""
    passages = {text: at for at, text in enumerate(dict.fromkeys(label["passage"] for label in labels))}
    corpus = Corpus.of(Paragraph(str(at), text, chapter=str(at)) for text, at in passages.items())

    def sourced(label: Label) -> SourcedClaim:
        preceding, title = label.fields.get("preceding", ""), label.fields.get("title")
        claim = Claim(label["claim"], (0, 0), lead=preceding, preceding=preceding)
        return SourcedClaim(claim, (title,) if title else (), [corpus[passages[label["passage"]]]], corpus)

    return [(sourced(label), label) for label in labels]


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
    threshold = settings.threshold
    figures = {
        "model": answered[0].opinion.model if answered else None,
        "claims": len(samples),
        "supported": sum(sample.supported for sample in samples),
        "abstained": len(samples) - len(answered),
        "now": tally(leanings, labels, threshold),
        "calibrated": tally(cross_validated(answered, threshold), labels, threshold) if can_fit(answered) else None,
    }
    return figures, fit(answered, threshold) if can_fit(answered) else None
