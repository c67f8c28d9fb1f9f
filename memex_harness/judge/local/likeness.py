"""Compares a claim with its passage sentence by sentence, by an embedding model. Likeness can only clear a claim."""

from collections.abc import Sequence

import numpy as np

from memex_harness.judge.local.models import EmbeddingModel
from memex_harness.judge.local.windows import pieces
from memex_harness.judge.questions import Answer, Claim


def answer_with(model: EmbeddingModel, claims: Sequence[Claim]) -> list[Answer]:
    split = [
        [pieces(text, model.length, model.context - 2) for text in (claim.text, claim.passage)] for claim in claims
    ]
    vectors = model.embed([piece for pair in split for side in pair for piece in side])
    answers = []
    for claim, pair in zip(claims, split, strict=True):
        said, source = (np.array([vectors[piece] for piece in side]) for side in pair)
        signals = {"likeness": float((said @ source.T).max(axis=1).mean())}
        name = f"local:{model.fingerprint}"
        answers.append(Answer.of(claim.query().question, [0.5, 0.5], name, signals=signals, may_confirm=False))
    return answers
