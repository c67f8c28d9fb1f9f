"""An OpenAI-compatible chat endpoint: llama.cpp, Ollama, vLLM or a hosted API."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

from memex_harness.judge.engines.base import EngineError, SetupError
from memex_harness.judge.engines.server import RefusedRequestError, Server
from memex_harness.judge.engines.worksheet import Worksheet, answers_in, instructions
from memex_harness.judge.questions import Abstention, Answer, Inquiry
from memex_harness.settings.judge import ChatSettings

_HOSTED_COST = 0.001
_REPLY_TOKENS = 1024
_ANSWER_FIELD = re.compile(r'(?<!\\)"answer"\s*:\s*"([^"]*)')


class ChatEngine:
    name = "chat"
    batch_size = 1

    def __init__(self, settings: ChatSettings) -> None:
        self._settings = settings
        self._server = Server("chat", settings.url or os.environ.get("OPENAI_BASE_URL", ""), "OPENAI_API_KEY", settings)
        self._options: dict[str, Any] = {
            "temperature": settings.temperature,
            "max_tokens": _REPLY_TOKENS,
            "logprobs": True,
        }
        self.identity = f"chat:{settings.model}"
        self.remote = self._server.remote
        self.deterministic = settings.temperature == 0
        usual_cost = _HOSTED_COST if self.remote else 0.0
        self.cost_per_question = usual_cost if settings.cost_per_question is None else settings.cost_per_question

    def describe(self) -> str:
        self._server.key()
        if not self._settings.model:
            raise SetupError("it has no model", "set judge.chat.model")
        return f"{self._settings.model} at {self._server.url}"

    def answer(self, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
        self.describe()
        return [self._ask(Worksheet({"q1": query})) for query in queries]

    def _ask(self, sheet: Worksheet) -> Answer | Abstention:
        reply = self._complete(sheet)
        try:
            choice = reply["choices"][0]
            if choice.get("finish_reason") == "length":
                return Abstention("its reply ran past the limit of tokens")
            answers = list(answers_in(choice["message"]["content"]).values())
            likelihood = _likelihood_of_answer((choice.get("logprobs") or {}).get("content") or [])
            # A model may say 0.95 of an answer that it came near to not giving.
            for answer in answers:
                if 0 <= likelihood < answer["confidence"] <= 1:
                    answer["confidence"] = likelihood
        except (KeyError, IndexError, TypeError, AttributeError, OverflowError):
            raise EngineError(f"the reply from {self._server.url} is not a chat completion of the form asked") from None
        return sheet.read({"answers": answers}, self.identity)[0]

    def _complete(self, sheet: Worksheet) -> Any:
        body = {
            "model": self._settings.model,
            "messages": [{"role": "system", "content": instructions()}, {"role": "user", "content": sheet.request()}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answers", "strict": True, "schema": sheet.schema()},
            },
        }
        while True:
            try:
                return self._server.post("/chat/completions", body | self._options)
            except RefusedRequestError as refusal:
                # Not every model takes every option, and a server names the one that it refuses.
                if not (refused := next((name for name in self._options if name in str(refusal)), None)):
                    raise
                del self._options[refused]


def _likelihood_of_answer(tokens: list[dict[str, Any]]) -> float:
    """The probability of the tokens that spell the answer; 1 where the server gives none."""
    answer = _ANSWER_FIELD.search("".join(token["token"] for token in tokens))
    if not answer:
        return 1.0
    total, start = 0.0, 0
    for token in tokens:
        end = start + len(token["token"])
        if start < answer.end(1) and end > answer.start(1):
            total += token["logprob"]
        start = end
    return math.exp(total)
