"""Asks an instruction model, and reads its answer from the odds of its first word."""

import string
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from memex_harness.judge.local.lexical import lexical_signals
from memex_harness.judge.questions import Abstention, Answer, CitedClaim, Inquiry, as_text
from memex_harness.scoring.models.runners import InstructionModel
from memex_harness.scoring.models.windows import window_on, windows

_MOST_OPTIONS = 20
_MOST_WINDOWS = 256
_LEAST_ROOM = 48
# A small model is no better for reading more of a passage, only slower.
_EVIDENCE_TOKENS = 96
_CONTEXT_LENGTH = 200
_YES_NO = ("yes", "no")


def answer_with(model: InstructionModel, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
    prompts = [_claim_prompts(model, query.claim) if query.claim else _prompts(model, query) for query in queries]
    batches: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for query, asked in zip(queries, prompts, strict=True):
        batches[_replies(query)] += [] if isinstance(asked, Abstention) else asked
    odds = {
        prompt: np.exp(row)
        for replies, batch in batches.items()
        if batch
        for prompt, row in zip(batch, model.choose(batch, replies), strict=True)
    }
    answers: list[Answer | Abstention] = []
    for query, asked in zip(queries, prompts, strict=True):
        if isinstance(asked, Abstention):
            answers.append(asked)
            continue
        # One window that says yes is enough; otherwise the window that the model is surest of decides.
        best = max(
            (odds[prompt] for prompt in asked),
            key=lambda row: row[0 if query.question.type == "noul" else row.argmax()],
        )
        signals = lexical_signals(query.claim) if query.claim else {}
        answers.append(Answer.of(query.question, best, f"local:{model.fingerprint}", signals=signals))
    return answers


def _replies(query: Inquiry) -> tuple[str, ...]:
    return _YES_NO if query.question.type == "noul" else tuple(string.ascii_uppercase[: len(query.question.options)])


def _claim_prompts(model: InstructionModel, claim: CitedClaim) -> list[str] | Abstention:
    if model.length(claim.text) > model.context // 3:
        return Abstention("the claim is too long for its model")
    room = model.context // 2 if model.chats else _EVIDENCE_TOKENS
    evidence = window_on(claim.text, claim.passage, model.length, room)
    prompt = f"Premise: {evidence}\n\nHypothesis: {claim.text}\n\nDoes the premise entail the hypothesis? Yes or no?"
    if not model.chats:
        return [prompt]
    context = f"{claim.title[:_CONTEXT_LENGTH]}: {claim.preceding[-_CONTEXT_LENGTH:]}"
    return [f"The hypothesis comes next on this page, which is not evidence.\n{context}\n\n{prompt}"]


def _prompts(model: InstructionModel, query: Inquiry) -> list[str] | Abstention:
    question = query.question
    if len(question.options) > _MOST_OPTIONS:
        return Abstention(f"it takes at most {_MOST_OPTIONS} options")
    lines = [as_text(question.instructions) or "Which of these fits the text above?"]
    for reply, (name, meaning) in zip(_replies(query), question.options.items(), strict=True):
        if question.type == "choice":
            lines.append(f"({reply}) {name}: {meaning}" if meaning else f"({reply}) {name}")
        elif meaning:
            lines.append(f"({reply}) {meaning}")
    if question.type != "noul":
        lines.append("Answer with one letter.")
    elif model.chats or question.criteria:
        lines.append("Answer yes or no.")
    asking = "\n".join(lines)
    room = model.context - model.length(asking) - 8
    if room < _LEAST_ROOM:
        return Abstention("the question is too long for its model")
    state = as_text(query.state)
    if model.length(state) > room * _MOST_WINDOWS:
        return Abstention("the state is too long for its model")
    return [f"{window}\n\n{asking}" for window in windows(state, model.length, room)]
