"""An OpenAI-compatible chat endpoint: llama.cpp, Ollama, vLLM or a hosted API."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

from memex_harness.judge.engines.base import EngineError, QuestionError, SetupError
from memex_harness.judge.engines.server import Server, identity_of
from memex_harness.judge.engines.worksheet import Worksheet, answers_in, instructions, json_in
from memex_harness.judge.questions import Abstention, Answer, Inquiry
from memex_harness.settings.judge import ChatSettings

_HOSTED_COST = 0.001
# The second is for a model whose thinking counts against the cap.
_REPLY_TOKENS, _THINKING_TOKENS = 1024, 8192
_CAPS = ("max_tokens", "max_completion_tokens")
_SCHEMA = {"type": "json_schema"}
_ID = "q1"
_ANSWER_FIELD = re.compile(r'(?<!\\)"answer"\s*:\s*"([^"]*)')


class ChatEngine:
    name = "chat"
    batch_size = 1

    def __init__(self, settings: ChatSettings) -> None:
        self._settings = settings
        self._server = Server("chat", settings.url or os.environ.get("OPENAI_BASE_URL", ""), "OPENAI_API_KEY", settings)
        # What this service is known to take. A change is kept only once it has got a question answered.
        self._options: dict[str, Any] = {
            "temperature": settings.temperature,
            "logprobs": True,
            "response_format": _SCHEMA,
        }
        if not settings.extra.keys() & _CAPS:
            self._options["max_tokens"] = _REPLY_TOKENS
        self._model_name = f"chat:{settings.model}"
        self.identity = identity_of(self._model_name, settings)
        self.remote = self._server.remote
        self.deterministic = settings.extra.get("temperature", settings.temperature) == 0
        usual_cost = _HOSTED_COST if self.remote else 0.0
        self.cost_per_question = usual_cost if settings.cost_per_question is None else settings.cost_per_question

    def describe(self) -> str:
        self._server.key()
        if not self._settings.model:
            raise SetupError("it has no model", "set judge.chat.model")
        return f"{self._settings.model} at {self._server.url}"

    def answer(self, queries: Sequence[Inquiry]) -> list[Answer | Abstention]:
        self.describe()
        return [self._ask(Worksheet({_ID: query})) for query in queries]

    def _ask(self, sheet: Worksheet) -> Answer | Abstention:
        try:
            choice, options = self._complete(sheet, self._options)
            if choice.get("finish_reason") == "length" and (roomier := _with_room_to_think(options)):
                choice, options = self._complete(sheet, roomier)
            answers = list(answers_in(_reply_in(choice)).values())
            likelihood = _likelihood_of_answer((choice.get("logprobs") or {}).get("content") or [])
            # A model may say 0.95 of an answer that it came near to not giving.
            for answer in answers:
                stated = answer.get("confidence")
                if isinstance(stated, int | float) and 0 <= likelihood < stated <= 1:
                    answer["confidence"] = likelihood
        except (KeyError, IndexError, TypeError, AttributeError, OverflowError):
            raise EngineError(f"the reply from {self._server.url} is not a chat completion of the form asked") from None
        self._options = options
        self.deterministic &= "temperature" in options
        return sheet.read({"answers": answers}, self._model_name)[0]

    def _complete(self, sheet: Worksheet, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The completion, and the options that the server took."""
        messages = [{"role": "system", "content": instructions()}, {"role": "user", "content": sheet.request()}]

        def body() -> dict[str, Any]:
            schema = _SCHEMA | {"json_schema": {"name": "answers", "strict": True, "schema": sheet.schema()}}
            spelt_out = {"response_format": schema} if options.get("response_format") == _SCHEMA else {}
            return {"model": self._settings.model, "messages": messages} | options | spelt_out

        def mend(said: str) -> dict[str, Any] | None:
            nonlocal options
            if (mended := _mended(options, said.casefold())) is None:
                return None
            options = mended
            return body()

        reply = self._server.post("/chat/completions", body(), mend)
        return reply["choices"][0], options


def _mended(options: dict[str, Any], said: str) -> dict[str, Any] | None:
    """Not every model takes every option, and a server names the one that it refuses. None if it names none."""

    def without(name: str) -> dict[str, Any]:
        return {other: value for other, value in options.items() if other != name}

    if "enable_thinking" in said and "enable_thinking" not in options:
        return options | {"enable_thinking": False}
    if "max_completion_tokens" in said and "max_tokens" in options:
        return without("max_tokens") | {"max_completion_tokens": options["max_tokens"]}
    if options.get("response_format") == _SCHEMA and re.search("response.format|json.schema", said):
        return options | {"response_format": {"type": "json_object"}}
    named = (name for name in options if name != "enable_thinking" and re.search(name.replace("_", "."), said))
    return next(map(without, named), None)


def _with_room_to_think(options: dict[str, Any]) -> dict[str, Any] | None:
    return next((options | {cap: _THINKING_TOKENS} for cap in _CAPS if options.get(cap) == _REPLY_TOKENS), None)


def _reply_in(choice: dict[str, Any]) -> Any:
    """None of these failures is stored as the model's opinion, so the claim is asked again."""
    if choice.get("finish_reason") == "length":
        raise QuestionError("its reply ran past the limit of tokens; raise it in judge.chat.extra")
    content = choice["message"].get("content")
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    if not content or choice.get("finish_reason") == "content_filter":
        raise QuestionError("the service declined to reply about this text")
    reply = json_in(content)
    # A model that is held to no schema may leave out the wrapping of its one answer.
    return {"answers": [{"id": _ID} | reply]} if isinstance(reply, dict) and "answer" in reply else reply


def _likelihood_of_answer(tokens: list[dict[str, Any]]) -> float:
    """The probability of the tokens that spell the answer; 1 where the server gives none."""
    if not (found := list(_ANSWER_FIELD.finditer("".join(token["token"] for token in tokens)))):
        return 1.0
    # The tokens of its thinking come first.
    answer = found[-1]
    total, start = 0.0, 0
    for token in tokens:
        end = start + len(token["token"])
        if start < answer.end(1) and end > answer.start(1):
            total += token["logprob"]
        start = end
    return math.exp(total)
