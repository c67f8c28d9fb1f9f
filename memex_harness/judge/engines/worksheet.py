"""The skill's request and reply: how a language model is asked, and how its answers are checked."""

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from memex_harness.judge.engines.base import QuestionError
from memex_harness.judge.engines.secrets import safe_error_text
from memex_harness.judge.questions import UNSURE, Abstention, Answer, CitedClaim, Inquiry, as_text
from memex_harness.text.normalise import shorten, units

SKILL_NAME = "hallucin-sweep"
_BY_HAND = "\n## Running by hand"
_CLAIM_ANSWERS = {"cleared": "true", "confirmed": "false", "partial": "false"}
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


class MisquotedError(QuestionError):
    """An answer of the right form, whose words are not in the text that it names."""


class Worksheet:
    def __init__(self, queries: Mapping[str, Inquiry]) -> None:
        self._queries = queries

    def request(self, **counts: int) -> str:
        """JSON, so that no text in it can pass for an instruction or for another item."""
        items = [{"id": name} | _item(query) for name, query in self._queries.items()]
        return orjson.dumps({"items": items} | counts, option=orjson.OPT_INDENT_2).decode()

    def schema(self) -> dict[str, Any]:
        allowed = dict.fromkeys(name for query in self._queries.values() for name in _allowed(query))
        has_claims = any(query.claim for query in self._queries.values())
        answer = _object(
            id={"type": "string", "enum": list(self._queries)},
            evidence={"type": "string"},
            reason={"type": "string"},
            answer={"type": "string", "enum": [*allowed, *({UNSURE} - set(allowed))]},
            **({"unbacked": {"type": "string"}, "correct_pn": {"type": "string"}} if has_claims else {}),
            confidence={"type": "number"},
        )
        count = len(self._queries)
        return _object(answers={"type": "array", "items": answer, "minItems": count, "maxItems": count})

    def read(self, reply: object, model: str) -> list[Answer | Abstention]:
        answers = answers_in(reply, self.request())
        if sorted(answers) != sorted(self._queries):
            raise QuestionError("the reply does not answer the ids that were asked")
        replies: list[Answer | Abstention] = []
        for name, query in self._queries.items():
            try:
                replies.append(checked_answer(answers[name], query, model))
            except MisquotedError as error:
                replies.append(Abstention(str(error)))
        return replies


def json_in(text: str) -> Any:
    """The value, bare or among other text; None if there is none. A model's thinking may hold braces."""
    for part in (text, spoken := text.rpartition("</think>")[2], spoken[spoken.find("{") : spoken.rfind("}") + 1]):
        with contextlib.suppress(ValueError):
            return orjson.loads(part)
    return None


def agent_error(output: object) -> str:
    """What the envelope of `claude -p` reports as an error; empty if nothing."""
    envelope = _envelope_in(json_in(output) if isinstance(output, str) else output)
    if not isinstance(envelope, dict) or not (envelope.get("is_error") or envelope.get("errors")):
        return ""
    return as_text(envelope.get("errors") or envelope.get("result") or envelope.get("subtype")) or "no cause given"


def answers_in(reply: Any, request: str = "") -> dict[str, dict[str, Any]]:
    """The answers by id, from the JSON itself, from text around it, or from the envelope of `claude -p`."""
    reply = _envelope_in(json_in(reply) if isinstance(reply, str) else reply)
    if isinstance(reply, dict) and "answers" not in reply:
        if error := agent_error(reply):
            raise QuestionError(f"the agent reports an error: {safe_error_text(error, request, [])}")
        return answers_in(reply.get("structured_output") or reply.get("result"), request)
    try:
        ids = [str(answer["id"]) for answer in reply["answers"]]
    except (KeyError, TypeError):
        raise QuestionError('the reply is not JSON of the form {"answers": [{"id": …}]}') from None
    if twice := [name for name, count in Counter(ids).items() if count > 1]:
        raise QuestionError(f"the reply answers an id twice: {shorten(twice[0], 40)}")
    return dict(zip(ids, reply["answers"], strict=True))


def _envelope_in(reply: Any) -> Any:
    """With `verbose` in the user's settings, `claude -p` prints all of its messages, and the result last."""
    return reply[-1] if isinstance(reply, list) and reply else reply


def _object(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _item(query: Inquiry) -> dict[str, Any]:
    if query.claim and isinstance(query.state, dict):
        return query.state | query.claim.surroundings()
    return {"state": query.state, "question": query.question.instructions, "options": query.question.options}


def _allowed(query: Inquiry) -> dict[str, str]:
    """The option that each word of a reply stands for."""
    return _CLAIM_ANSWERS if query.claim else {name: name for name in query.question.options}


def checked_answer(answer: dict[str, Any], query: Inquiry, model: str) -> Answer | Abstention:
    """Raises `QuestionError`, which says what to mend."""
    word, confidence = as_text(answer.get("answer")), answer.get("confidence")
    reason, evidence = shorten(as_text(answer.get("reason")), _REMARK_LENGTH), as_text(answer.get("evidence"))
    chosen = _allowed(query).get(word)
    if chosen is None and word == UNSURE:
        return Abstention(f"{UNSURE}: {reason}")
    if chosen is None:
        raise QuestionError(f"the answer is not one of the options: {', '.join([*_allowed(query), UNSURE])}")
    if isinstance(confidence, bool) or not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
        raise QuestionError("the confidence is not a number between 0 and 1")
    details = {"reason": reason, "evidence": shorten(evidence, _REMARK_LENGTH)}
    if query.claim:
        details["correct_pn"] = _correct_pn(answer, word, evidence, query.claim)
        details["unbacked"] = _unbacked(answer.get("unbacked"), query.claim) if word == "partial" else ""
    elif not is_quoted(evidence, as_text(query.state)):
        raise MisquotedError("the evidence is not in the state")
    options = query.question.options
    # Doubt about one answer is no evidence for another.
    share = max(confidence, 1 / len(options) + 1e-3)
    shares = [share if name == chosen else (1 - share) / (len(options) - 1) for name in options]
    return Answer.of(query.question, shares, model, **details)


def _correct_pn(answer: dict[str, Any], word: str, evidence: str, claim: CitedClaim) -> str:
    """Checks the evidence against the passage that it should be from."""
    named = as_text(answer.get("correct_pn")).strip()
    if named in ("", claim.cited_pn, *claim.cited_pn.split(",")):
        if not is_quoted(evidence, claim.passage):
            raise MisquotedError("the evidence is not in the passage")
        if word == "cleared" and not units(evidence):
            raise MisquotedError("the claim is cleared without evidence")
        return ""
    if word == "cleared":
        raise MisquotedError("the claim is cleared, yet correct_pn says that another passage is needed")
    if not (other := next((other for other in claim.others if other.pn == named), None)):
        raise MisquotedError("correct_pn is not the pn of one of the item's others")
    if not units(evidence) or not is_quoted(evidence, other.text):
        raise MisquotedError(f"the evidence is not in {other.pn}, which correct_pn names")
    return other.pn


def _unbacked(given: object, claim: CitedClaim) -> str:
    pieces = list(map(as_text, given if isinstance(given, list) else [given]))
    if not any(map(units, pieces)):
        raise MisquotedError("a partial answer needs the claim's unbacked words")
    if not all(piece in claim.text or is_quoted(piece, claim.text) for piece in pieces):
        raise MisquotedError("the unbacked words are not in the claim")
    return shorten(" … ".join(pieces), _REMARK_LENGTH)


def is_quoted(evidence: str, passage: str) -> bool:
    """Word for word and in order, but for case, punctuation and elisions."""
    rest = f" {' '.join(units(passage))} "
    for words in filter(None, map(units, _ELISION.split(evidence))):
        _, found, after = rest.partition(f" {' '.join(words)} ")
        if not found:
            return False
        rest = f" {after}"
    return True
