"""The skill's request and reply: how a language model is asked, and how its answers are checked."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from memex_harness.judge.engines.base import EngineError
from memex_harness.judge.engines.secrets import safe_error_text
from memex_harness.judge.questions import Abstention, Answer, Inquiry, as_text
from memex_harness.text.normalise import shorten, units

SKILL_NAME = "hallucin-sweep"
_BY_HAND = "\n## Running by hand"
_CLAIM_ANSWERS = {"cleared": "true", "confirmed": "false"}
_UNSURE = "unsure"
_ELISION = re.compile(r"…+|\.{3,}")
_REMARK_LENGTH = 300


@functools.cache
def skill_text() -> str:
    package = Path(__file__).parents[2]
    # A wheel has the skill inside the package, and a checkout beside it.
    folder = package if (package / "skills").is_dir() else package.parent
    return (folder / "skills" / SKILL_NAME / "SKILL.md").read_text("utf-8")


def instructions() -> str:
    """The skill without its frontmatter, or the steps that only an agent with a shell can take."""
    return skill_text().split("---\n", 2)[2].partition(_BY_HAND)[0].strip()


class Worksheet:
    def __init__(self, queries: Mapping[str, Inquiry]) -> None:
        self._queries = queries

    def request(self) -> str:
        """JSON, so that no text in it can pass for an instruction or for another item."""
        items = [{"id": name} | _item(query) for name, query in self._queries.items()]
        return orjson.dumps({"items": items}, option=orjson.OPT_INDENT_2).decode()

    def schema(self) -> dict[str, Any]:
        allowed = dict.fromkeys(name for query in self._queries.values() for name in _allowed(query))
        answer = _object(
            id={"type": "string", "enum": list(self._queries)},
            evidence={"type": "string"},
            reason={"type": "string"},
            answer={"type": "string", "enum": [*allowed, *({_UNSURE} - set(allowed))]},
            confidence={"type": "number"},
        )
        count = len(self._queries)
        return _object(answers={"type": "array", "items": answer, "minItems": count, "maxItems": count})

    def read(self, reply: object, model: str) -> list[Answer | Abstention]:
        answers = answers_in(reply, self.request())
        if sorted(answers) != sorted(self._queries):
            raise EngineError("the reply does not answer the ids that were asked")
        return [_checked(answers[name], query, model) for name, query in self._queries.items()]


def answers_in(reply: Any, request: str = "") -> dict[str, dict[str, Any]]:
    """The answers by id, from the JSON itself, from text around it, or from the envelope of `claude -p`."""
    if isinstance(reply, dict) and "answers" not in reply:
        inner = reply.get("structured_output") or reply.get("result")
        if reply.get("is_error"):
            raise EngineError(f"the agent reports an error: {safe_error_text(as_text(inner), request, [])}")
        return answers_in(inner, request)
    try:
        if isinstance(reply, str):
            return answers_in(orjson.loads(reply[reply.index("{") : reply.rindex("}") + 1]), request)
        answers = {str(answer["id"]): answer for answer in reply["answers"]}
    except (KeyError, TypeError, ValueError):
        raise EngineError('the reply is not JSON of the form {"answers": [{"id": …}]}') from None
    if len(answers) != len(reply["answers"]):
        raise EngineError("the reply answers an id twice")
    return answers


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _item(query: Inquiry) -> dict[str, Any]:
    if query.claim and isinstance(query.state, dict):
        return query.state
    return {"state": query.state, "question": query.question.instructions, "options": query.question.options}


def _allowed(query: Inquiry) -> dict[str, str]:
    """The option that each word of a reply stands for."""
    return _CLAIM_ANSWERS if query.claim else {name: name for name in query.question.options}


def _checked(answer: dict[str, Any], query: Inquiry, model: str) -> Answer | Abstention:
    word, confidence = as_text(answer.get("answer")), answer.get("confidence")
    reason, evidence = shorten(as_text(answer.get("reason")), _REMARK_LENGTH), as_text(answer.get("evidence"))
    chosen = _allowed(query).get(word)
    if chosen is None and word == _UNSURE:
        return Abstention(f"unsure: {reason}")
    if chosen is None or isinstance(confidence, bool) or not isinstance(confidence, int | float):
        raise EngineError("the reply has an answer that is not one of the options, or no confidence")
    if not 0 <= confidence <= 1:
        raise EngineError("the reply has a confidence that is not between 0 and 1")
    if not _is_quoted(evidence, query.claim.passage if query.claim else as_text(query.state)):
        return Abstention("the evidence that it quoted is not in the passage")
    if word == "cleared" and query.claim and not units(evidence):
        return Abstention("it cleared the claim without quoting evidence")
    options = query.question.options
    # Doubt about one answer is no evidence for another.
    share = max(confidence, 1 / len(options) + 1e-3)
    shares = [share if name == chosen else (1 - share) / (len(options) - 1) for name in options]
    return Answer.of(query.question, shares, model, reason=reason, evidence=shorten(evidence, _REMARK_LENGTH))


def _is_quoted(evidence: str, passage: str) -> bool:
    """Word for word and in order, but for case, punctuation and elisions."""
    rest = f" {' '.join(units(passage))} "
    for words in filter(None, map(units, _ELISION.split(evidence))):
        _, found, after = rest.partition(f" {' '.join(words)} ")
        if not found:
            return False
        rest = f" {after}"
    return True
