"""Answers a question of any type, by making a statement of each answer and asking which the state entails."""

import re
from statistics import fmean

import numpy as np

from memex_harness import languages
from memex_harness.judge.questions import Inquiry, Opinion, Question, as_text, from_log_odds
from memex_harness.regex import regex
from memex_harness.scoring.models.entailment import EntailmentModel, Pair
from memex_harness.scoring.models.windows import windows

_MOST_OPTIONS = 20
_MOST_PAIRS = 1024
# The model overlooks one sentence among many.
_STATE_TOKENS = 64
# Nobody has calibrated the model for the user's questions, and it is overconfident.
_TEMPERATURE = 2
# "Is the writer angry?" becomes "the writer angry." The model forgives the grammar, but not the question mark.
_ASKING = regex(languages.pattern("judging.ASKING"), re.IGNORECASE)
_ENDS_QUESTION = regex(languages.pattern("judging.QUESTION_END") + "+$")


def answer_question(model: EntailmentModel, inquiry: Inquiry) -> Opinion:
    question = inquiry.question
    if len(question.options) > _MOST_OPTIONS:
        return Opinion(reason=f"it takes at most {_MOST_OPTIONS} options")
    statements = _statements(question)
    if not statements:
        return Opinion(reason="the question is empty")
    if max(map(model.length, statements.values())) > model.context - _STATE_TOKENS:
        return Opinion(reason="the question is too long for its model")
    parts = windows(as_text(inquiry.state), model.length, _STATE_TOKENS)
    if len(parts) * len(statements) > _MOST_PAIRS:
        return Opinion(reason="the state is too long for its model")
    inferred = model.infer(Pair(part, statement) for part in parts for statement in statements.values())
    # One window that says so is enough.
    odds = {
        name: max(inferred[Pair(part, statement)].entailment for part in parts) / _TEMPERATURE
        for name, statement in statements.items()
    }
    return Opinion.of(question, _probabilities(question, odds), f"local:{model.fingerprint}")


def _statements(question: Question) -> dict[str, str]:
    """By option. A noul has one for its instructions, and one for each criterion that it gives."""
    asked = as_text(question.instructions).strip()
    if question.type == "score":
        return {level: f"{asked} {meaning}".strip() for level, meaning in question.options.items()}
    if question.type == "choice":
        topics = {name: f"{name}: {meaning}" if meaning else name for name, meaning in question.options.items()}
        return {name: f"This is about {topic}." for name, topic in topics.items()}
    stated = _ENDS_QUESTION.sub("", _ASKING.sub("", asked)) + "." if _ENDS_QUESTION.search(asked) else asked
    return {name: text for name, text in ({"instructions": stated} | question.options).items() if text}


def _probabilities(question: Question, odds: dict[str, float]) -> list[float]:
    if question.type != "noul":
        values = np.array(list(odds.values()))
        return list(np.exp(values - np.logaddexp.reduce(values)))
    views = [odds["instructions"]] if "instructions" in odds else []
    if odds.keys() & {"true", "false"}:
        views.append(odds.get("true", 0) - odds.get("false", 0))
    yes = from_log_odds(fmean(views))
    return [yes, 1 - yes]
