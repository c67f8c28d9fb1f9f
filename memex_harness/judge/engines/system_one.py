"""The System One protocol: Jev in the cloud, and Laya on a server of your own."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memex_harness.judge.engines.base import Engine, EngineError
from memex_harness.judge.engines.server import Server, identity_of
from memex_harness.judge.questions import Inquiry, Opinion, Question, as_text
from memex_harness.judge.spending import Meter, tokens_in
from memex_harness.settings.judge import ServerSettings

_QUESTIONS_AT_ONCE = 64
_JEV_COST = 0.0002


class SystemOneEngine(Engine):
    batch_size = _QUESTIONS_AT_ONCE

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
        self.meter = Meter.of(settings, usual_each=cost)

    def describe(self) -> str:
        self._server.key(required=self.name == "jev" and self.remote)
        return f"{self._model} at {self._server.url}"

    def count_that_fit(self, inquiries: Sequence[Inquiry]) -> int:
        """Questions about one state share a request."""
        return next((at for at, each in enumerate(inquiries) if each.state is not inquiries[0].state), len(inquiries))

    def tokens_for(self, inquiries: Sequence[Inquiry]) -> int:
        return tokens_in(as_text([inquiries[0].state, *(each.question.to_wire() for each in inquiries)]))

    def answer(self, inquiries: Sequence[Inquiry]) -> list[Opinion]:
        self.describe()
        return [opinion for batch in self.requests(inquiries) for opinion in self._ask(batch)]

    def _ask(self, inquiries: Sequence[Inquiry]) -> list[Opinion]:
        questions = {each.name: _on_the_wire(each.question) for each in inquiries}
        body = {"model": self._model, "state": inquiries[0].state, "questions": questions}
        reply = self._server.post("/v1/systemone", body)
        try:
            usage = reply.get("usage") or {}
            self.meter.record(len(inquiries), usage.get("input_tokens"), usage.get("output_tokens"))
            # Laya answers about as much of the state as it reads, and says so only here.
            if usage.get("truncated"):
                cut = Opinion(reason=f"it read only part of the text; raise judge.{self.name}.extra.max_len")
                return [cut] * len(inquiries)
            opinions = [self._read(reply["answers"][each.name], each.question) for each in inquiries]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise EngineError(f"the reply from {self._server.url} does not answer the questions asked") from None
        # It is shown only excerpts of a sentence's sources, and its no does not say whether they contradict it.
        is_excerpt = bool(inquiries[0].claim and inquiries[0].claim.grounds)
        return [replace(opinion, may_confirm=not is_excerpt) for opinion in opinions]

    def _read(self, answer: dict[str, Any], question: Question) -> Opinion:
        if answer.get("type", question.type) != question.type:
            raise ValueError
        if question.type == "noul":
            yes = _probability(answer["noul"])
            return Opinion.of(question, [yes, 1 - yes], self._model_name)
        given = answer["probabilities"]
        shares = [_probability(given.get(option, 0)) for option in question.options]
        stated = answer.get(question.type)
        fits = stated in given if question.type == "choice" else stated is None or 0 <= stated <= len(shares) - 1
        if not (fits and set(given) <= set(question.options) and 0.9 < sum(shares) < 1.1):
            raise ValueError
        read = Opinion.of(question, shares, self._model_name, stated=stated)
        return replace(read, confidence=_probability(answer["confidence"]))


def _on_the_wire(question: Question) -> dict[str, Any]:
    # Without criteria, Laya can answer no to every noul.
    bare = question.type == "noul" and not question.criteria
    return question.to_wire() | ({"criteria": {"true": "yes", "false": "no"}} if bare else {})


def _probability(value: Any) -> float:
    if isinstance(value, bool) or not 0 <= value <= 1:
        raise ValueError
    return float(value)
