"""An OpenAI-compatible chat endpoint: llama.cpp, Ollama, vLLM or a hosted API."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

from memex_harness.judge.engines.answers import USUAL_CONFIDENCE, answers_in
from memex_harness.judge.engines.base import EngineError, QuestionError, Reply, SetupError
from memex_harness.judge.engines.server import Server, identity_of
from memex_harness.judge.engines.worksheet import LanguageModel, Worksheet, instructions
from memex_harness.judge.questions import Inquiry
from memex_harness.judge.spending import HOSTED_PRICES, Meter
from memex_harness.regex import regex
from memex_harness.settings.judge import ChatSettings

# Ollama's context is this small by default, and it cuts a longer request without saying so.
_LOCAL_CONTEXT, _HOSTED_CONTEXT = 4096, 32_000
# A service that counts less than this share of our estimate has cut the request down to its context.
_LEAST_READ, _LEAST_CONTEXT = 0.5, 500
_CONTEXT_AN_ITEM, _MOST_ITEMS = 800, 100
# The second is for a model whose thinking counts against the cap.
_REPLY_TOKENS, _THINKING_TOKENS, _TOKENS_AN_ANSWER = 1024, 8192, 75
_CAPS = ("max_tokens", "max_completion_tokens")
_SCHEMA = {"type": "json_schema"}
_ANSWER_FIELD = regex(r'(?<!\\)"answer"\s*:\s*"([^"]*)')


class ChatEngine(LanguageModel):
    name = "chat"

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
        self.meter = Meter.of(settings, HOSTED_PRICES if self.remote else (0, 0))
        self.context_tokens = settings.context_tokens or (_HOSTED_CONTEXT if self.remote else _LOCAL_CONTEXT)
        self.batch_size = settings.batch_size or min(_MOST_ITEMS, self.context_tokens // _CONTEXT_AN_ITEM)

    def describe(self) -> str:
        self._server.key()
        if not self._settings.model:
            raise SetupError("it has no model", "set judge.chat.model")
        return f"{self._settings.model} at {self._server.url}"

    def ask(self, inquiries: Sequence[Inquiry]) -> list[Reply]:
        self.describe()
        sheet = self.worksheet(inquiries)
        try:
            choice, options = self._complete(sheet, inquiries, self._options)
            if choice.get("finish_reason") == "length" and (roomier := _with_room_to_think(options)):
                choice, options = self._complete(sheet, inquiries, roomier)
            answers = _answers_of(choice)
            _cap_confidences(list(answers.values()), (choice.get("logprobs") or {}).get("content") or [])
        except (KeyError, IndexError, TypeError, AttributeError, OverflowError):
            raise EngineError(f"the reply from {self._server.url} is not a chat completion of the form asked") from None
        self._options = options
        self.deterministic &= "temperature" in options
        # A model that is held to no schema may leave out the id of its one answer.
        return sheet.read({"q1": answers[""]} if len(inquiries) == 1 and "" in answers else answers, self._model_name)

    def _complete(
        self, sheet: Worksheet, inquiries: Sequence[Inquiry], options: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        """The completion, and the options that the server took."""
        messages = [{"role": "system", "content": instructions()}, {"role": "user", "content": sheet.request()}]

        def body() -> dict[str, Any]:
            schema = _SCHEMA | {"json_schema": {"name": "answers", "strict": True, "schema": sheet.schema()}}
            spelt_out = {"response_format": schema} if options.get("response_format") == _SCHEMA else {}
            caps = {cap: options[cap] + _TOKENS_AN_ANSWER * (len(inquiries) - 1) for cap in options.keys() & _CAPS}
            return {"model": self._settings.model, "messages": messages} | options | spelt_out | caps

        def mend(said: str) -> dict[str, Any] | None:
            nonlocal options
            if (mended := _mended(options, said.casefold())) is None:
                return None
            options = mended
            return body()

        reply = self._server.post("/chat/completions", body(), mend)
        usage = reply.get("usage") or {}
        read, written, total = (usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total"))
        # Gemini counts its thinking only in the total.
        written = max(written or 0, total - read) if isinstance(total, int) and isinstance(read, int) else written
        self.meter.record(len(inquiries), read, written, usage.get("cost"))
        sent = self.tokens_for(inquiries)
        if isinstance(read, int) and sent > _LOCAL_CONTEXT and _LEAST_CONTEXT < read < _LEAST_READ * sent:
            cause = f"it read only {read:,} of about {sent:,} tokens"
            raise QuestionError(f"{cause}; raise its context, or lower judge.chat.context_tokens")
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


def _answers_of(choice: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """None of these failures is stored as the model's opinion, so the claims are asked again."""
    content = choice["message"].get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    is_still_thinking = "<think>" in content and "</think>" not in content
    if choice.get("finish_reason") == "length" and (is_still_thinking or not re.search(r'"answer"[^{}]*\}', content)):
        raise QuestionError("its reply ran past the limit of tokens; raise it in judge.chat.extra")
    if not content or is_still_thinking or choice.get("finish_reason") == "content_filter":
        raise QuestionError("the service declined to reply about this text")
    return answers_in(content)


def _cap_confidences(answers: list[dict[str, Any]], tokens: list[dict[str, Any]]) -> None:
    """A model may say 0.95 of an answer that it came near to not giving, as the probability of its tokens shows."""
    # The tokens of its thinking come first.
    fields = list(_ANSWER_FIELD.finditer("".join(token["token"] for token in tokens)))[-len(answers) :]
    if [field[1] for field in fields] != [answer.get("answer") for answer in answers]:
        return
    owners = {at: index for index, field in enumerate(fields) for at in range(*field.span(1))}
    totals, start = [0.0] * len(fields), 0
    for token in tokens:
        for index in {owners[at] for at in range(start, start + len(token["token"])) if at in owners}:
            totals[index] += token["logprob"]
        start += len(token["token"])
    for answer, likelihood in zip(answers, map(math.exp, totals), strict=True):
        stated = answer.get("confidence", USUAL_CONFIDENCE)
        if isinstance(stated, int | float) and likelihood < stated <= 1:
            answer["confidence"] = likelihood
