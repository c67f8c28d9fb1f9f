"""Compares a claim with its passage sentence by sentence, by an embedding model. Likeness can only clear a claim."""

from collections.abc import Sequence

import numpy as np

from memex_harness.judge.local.lexical import lexical_signals
from memex_harness.judge.questions import Abstention, Answer, CitedClaim
from memex_harness.scoring.models.runners import Embedding, EmbeddingModel, unit
from memex_harness.scoring.models.windows import pieces, window_on

_EVIDENCE_TOKENS = 320


def answer_with(model: EmbeddingModel, claims: Sequence[CitedClaim]) -> list[Answer | Abstention]:
    """An answer holds only signals: it takes a calibration to make anything of them."""
    sides = [_sentences(model, claim) for claim in claims]
    embedded = model.embed(sentence for pair in sides if pair for side in pair for sentence in side)
    answers: list[Answer | Abstention] = []
    for claim, pair in zip(claims, sides, strict=True):
        if not pair:
            answers.append(Abstention("the claim is too long for its model"))
            continue
        signals = _compare(*([embedded[sentence] for sentence in side] for side in pair)) | lexical_signals(claim)
        name = f"local:{model.fingerprint}"
        answers.append(Answer.of(claim.query().question, [0.5, 0.5], name, signals=signals, may_confirm=False))
    return answers


def _sentences(model: EmbeddingModel, claim: CitedClaim) -> list[list[str]]:
    if model.length(claim.text) > _EVIDENCE_TOKENS:
        return []
    evidence = window_on(claim.text, claim.passage, model.length, _EVIDENCE_TOKENS)
    return [pieces(text, model.length, model.context - 2) or [""] for text in (claim.text, evidence)]


def _compare(said: list[Embedding], source: list[Embedding]) -> dict[str, float]:
    sentences = np.array([sentence.whole for sentence in source])
    with_pairs = np.vstack([sentences, unit(sentences[:-1] + sentences[1:])])
    words = np.vstack([sentence.words for sentence in source])
    return {
        # How like each of the claim's sentences is to its best sentence, or two in a row, of the passage.
        "likeness": round(float(np.mean([(with_pairs @ sentence.whole).max() for sentence in said])), 4),
        # The same of the claim's word that has the least likeness: an invented detail shows here.
        "weakest_word": round(min(float((sentence.words @ words.T).max(axis=1).min()) for sentence in said), 4),
    }
