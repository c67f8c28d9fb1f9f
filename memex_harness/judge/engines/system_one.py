"""The System One protocol: Jev in the cloud, and Laya on a server of your own."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memex_harness.judge.engines.base import EngineError
from memex_harness.judge.engines.server import Server, identity_of
from memex_harness.judge.questions import Abstention, Answer, Inquiry, Question
from memex_harness.settings.judge import ServerSettings

_QUESTIONS_AT_ONCE = 64
_JEV_COST = 0.0002


class SystemOneEngine:
    batch_size = 1

    def __init__(self, name: str, settings: ServerSettings) -> None:
        if name == "jev":
            url = os.environ.get("TYPESAFE_BASE_URL") or "https://api.typesafe.ai"
            model, key_env, cost = (
                os.environ.get("TYPESAFE_DEFAULT_MODEL") or "jev-latest",
                "TYPESAFE_API_KEY",
                _JEV_COST,
            )
        else:
            # Laya takes a name that it does not know as leave to choose a checkpoint.
            url, model, key_env, cost = "http://127.0.0.1:8000", "auto", "LAYA_API_KEY", 0.0
        self._server = Server(name, settings.url or url, key_env, settings)
        self._model = settings.model or model
        self.name, self._model_name = name, f"{name}:{self._model}"
        self.identity = identity_of(self._model_name, settings)
        self.remote = self._server.remote
        self.deterministic = name == "laya"
        self.cost_per_question = cost if settings.cost_per_question is None else settings.cost_per_question

    def describe(self) -> str:
        self._server.key(required=self.name == "jev" and self.remote)
        return f"{self._model} at {self._server.url}"

    def answer(self, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
        self.describe()
        answers: list[Answer | Abstention] = []
        # Questions about one state share a request, as long as their names differ.
        for _, same_state in itertools.groupby(queries, key=lambda query: id(query.state)):
            group = list(same_state)
            for start in range(0, len(group), _QUESTIONS_AT_ONCE):
                answers += self._ask(group[start : start + _QUESTIONS_AT_ONCE])
        return answers

    def _ask(self, queries: list[Inquiry]) -> Sequence[Answer | Abstention]:
        questions = {query.name: _on_the_wire(query.question) for query in queries}
        body = {"model": self._model, "state": queries[0].state, "questions": questions}
        reply = self._server.post("/v1/systemone", body)
        try:
            # Laya answers about as much of the state as it reads, and says so only here.
            if (reply.get("usage") or {}).get("truncated"):
                cut = Abstention(f"it read only part of the text; raise judge.{self.name}.extra.max_len")
                return [cut] * len(queries)
            return [self._read(reply["answers"][query.name], query.question) for query in queries]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise EngineError(f"the reply from {self._server.url} does not answer the questions asked") from None

    def _read(self, answer: dict[str, Any], question: Question) -> Answer:
        if answer.get("type", question.type) != question.type:
            raise ValueError
        if question.type == "noul":
            yes = _probability(answer["noul"])
            return Answer.of(question, [yes, 1 - yes], self._model_name)
        given = answer["probabilities"]
        shares = [_probability(given.get(option, 0)) for option in question.options]
        stated = answer.get(question.type)
        fits = stated in given if question.type == "choice" else stated is None or 0 <= stated <= len(shares) - 1
        if not (fits and set(given) <= set(question.options) and 0.9 < sum(shares) < 1.1):
            raise ValueError
        read = Answer.of(question, shares, self._model_name, stated=stated)
        return replace(read, confidence=_probability(answer["confidence"]))


def _on_the_wire(question: Question) -> dict[str, Any]:
    # Without criteria, Laya can answer no to every noul.
    bare = question.type == "noul" and not question.criteria
    return question.to_wire() | ({"criteria": {"true": "yes", "false": "no"}} if bare else {})


def _probability(value: Any) -> float:
    if isinstance(value, bool) or not 0 <= value <= 1:
        raise ValueError
    return float(value)
