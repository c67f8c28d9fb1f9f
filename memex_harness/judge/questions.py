"""What an engine is asked and what it answers, in the terms of the System One protocol."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import orjson

from memex_harness import languages
from memex_harness.errors import HarnessError
from memex_harness.languages import Language
from memex_harness.settings.judge import QuestionType
from memex_harness.store.files import read_text
from memex_harness.store.verdicts import Decision
from memex_harness.text.language import has_han

if TYPE_CHECKING:
    from memex_harness.audit.checked_claims import CheckedClaim

# The protocol's limits on a choice and on a score.
_MOST_OPTIONS = {"choice": 255, "score": 10}
_CERTAIN = 1e-4
# The reason of an abstention starts so if the engine read the claim and was in doubt.
UNSURE = "unsure"


def as_text(value: object) -> str:
    """Instructions, criteria and states may all be any JSON."""
    if isinstance(value, dict):
        return "\n".join(f"{name}: {as_text(part)}" for name, part in value.items())
    return value if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()


def log_odds(probability: float) -> float:
    probability = min(max(probability, _CERTAIN), 1 - _CERTAIN)
    return math.log(probability / (1 - probability))


def from_log_odds(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


@dataclass(frozen=True, slots=True)
class Question:
    type: QuestionType
    instructions: Any
    criteria: Any = None

    @classmethod
    def parse(cls, value: object) -> Self:
        if not isinstance(value, dict) or value.get("type") not in ("noul", "choice", "score"):
            raise HarnessError('expected an object whose "type" is noul, choice or score')
        if unknown := sorted(set(value) - {"type", "instructions", "criteria"}):
            raise HarnessError(f'unknown field "{unknown[0]}"; a question has "type", "instructions" and "criteria"')
        kind, criteria = value["type"], value.get("criteria")
        if kind == "noul":
            if criteria is not None and not (isinstance(criteria, dict) and set(criteria) <= {"true", "false"}):
                raise HarnessError('the criteria of a noul are an object with "true" and "false"')
            if not value.get("instructions") and not criteria:
                raise HarnessError('a noul needs "instructions"')
        else:
            shape, wording = (
                (dict, "an object of name: description") if kind == "choice" else (list, "a list of levels")
            )
            if not isinstance(criteria, shape) or not 2 <= len(criteria) <= _MOST_OPTIONS[kind]:
                raise HarnessError(f"the criteria of a {kind} are {wording}, with 2 to {_MOST_OPTIONS[kind]} entries")
        return cls(kind, value.get("instructions"), criteria)

    @property
    def options(self) -> dict[str, str]:
        """The name of each possible answer, and what it means."""
        if self.type == "noul":
            return {name: as_text((self.criteria or {}).get(name)) for name in ("true", "false")}
        named = self.criteria.items() if self.type == "choice" else enumerate(self.criteria)
        return {str(name): as_text(meaning) for name, meaning in named}

    def to_wire(self) -> dict[str, Any]:
        parts = {"type": self.type, "instructions": self.instructions, "criteria": self.criteria}
        return {name: value for name, value in parts.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Inquiry:
    """One question about one state."""

    name: str
    state: str | dict[str, Any] | list[Any]
    question: Question
    language: Language
    # Set where the question is the harness's own: is this claim backed?
    claim: "CheckedClaim | None" = None
    # Similar claims that a person has reviewed.
    precedents: tuple[dict[str, Any], ...] = ()

    @classmethod
    def about(cls, claim: "CheckedClaim", precedents: tuple[dict[str, Any], ...] = (), dispute: str = "") -> Self:
        language: Language = "zh" if has_han(claim.text + claim.passage) else "en"
        context = {"title": claim.title, "preceding": claim.preceding, "precedents": precedents, "dispute": dispute}
        state = {"claim": claim.text, "passage": claim.passage} | {key: part for key, part in context.items() if part}
        wording = languages.known(language, "judging.IS_BACKED" if claim.kind == "claim" else "judging.IS_FAITHFUL")
        return cls("supported", state, Question("noul", **wording), language, claim, precedents)

    @classmethod
    def of(cls, name: str, state: str | dict[str, Any] | list[Any], question: Question) -> Self:
        return cls(name, state, question, "zh" if has_han(as_text([state, question.to_wire()])) else "en")


def read_inquiries(state_file: Path, questions_file: Path) -> list[Inquiry]:
    """The files of `harness judge`."""
    state, questions = map(_read_json, (state_file, questions_file))
    if not isinstance(state, str | dict | list) or not state:
        raise HarnessError(f"{state_file}: expected a JSON string, object or list that is not empty")
    if not isinstance(questions, dict) or not questions:
        raise HarnessError(f'{questions_file}: expected an object of questions by id: {{"id": {{"type": "noul", …}}}}')
    inquiries = []
    for name, question in questions.items():
        try:
            inquiries.append(Inquiry.of(name, state, Question.parse(question)))
        except HarnessError as error:
            raise HarnessError(f"{questions_file}: {name}: {error}") from None
    return inquiries


def _read_json(path: Path) -> Any:
    try:
        value = orjson.loads(read_text(path))
        # It can be read deeper than it can be written.
        orjson.dumps([[[[value]]]])
    except (ValueError, TypeError) as error:
        raise HarnessError(f"{path}: not usable JSON: {error}") from None
    return value


@dataclass(frozen=True, slots=True, kw_only=True)
class Opinion:
    """What one engine said to one question, before calibration. With no `probabilities`, it abstained."""

    # For each of the question's options.
    probabilities: dict[str, float] = field(default_factory=dict)
    # The model that answered, as calibrations name it.
    model: str = ""
    reason: str = ""
    evidence: str = ""
    # What the engine itself gives as its confidence, and as its choice or score, which rounding could change.
    confidence: float | None = None
    stated: str | float | None = None
    # Of a claim, where there is more to say than backed or not; and then as in a `Verdict`.
    outcome: Decision | None = None
    unbacked: str = ""
    place: str = ""
    correct_pn: str = ""
    rewrite: str | None = None
    # Measurements besides the answer, which a calibration may weigh.
    signals: dict[str, float] = field(default_factory=dict)
    # False if it could see that the claim is backed, but not that it is not.
    may_confirm: bool = True
    asks: int = 1

    @classmethod
    def of(cls, question: Question, probabilities: Sequence[float], model: str, **details: Any) -> Self:
        named = dict(zip(question.options, map(float, probabilities), strict=True))
        return cls(probabilities=named, model=model, **details)

    @classmethod
    def on_claim(cls, support: float | None = None, **details: Any) -> Self:
        return cls(probabilities={} if support is None else {"true": support, "false": 1 - support}, **details)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        return cls.on_claim(record.get("support"), **{name: record[name] for name in record.keys() & _STORED.keys()})

    def to_record(self) -> dict[str, Any]:
        said = {name: value for name, default in _STORED.items() if (value := getattr(self, name)) != default}
        return {"support": self.support} | said

    @property
    def support(self) -> float | None:
        """Of a claim, the probability that it is backed."""
        return self.probabilities.get("true")

    def averaged(self, again: "Opinion") -> "Opinion":
        """An abstention on the second asking counts as a coin toss."""
        first, second = (0.5 if opinion.support is None else opinion.support for opinion in (self, again))
        surer, support = self if abs(first - 0.5) >= abs(second - 0.5) else again, (first + second) / 2
        return replace(surer, probabilities={"true": support, "false": 1 - support}, asks=2)

    def to_wire(self, question: Question) -> dict[str, Any]:
        probabilities = {name: round(share, 4) for name, share in self.probabilities.items()}
        wire: dict[str, Any] = {"type": question.type}
        if question.type == "noul":
            wire["noul"] = probabilities["true"]
        elif question.type == "choice":
            wire |= {"choice": max(probabilities, key=probabilities.__getitem__), "probabilities": probabilities}
        else:
            score = sum(int(level) * share for level, share in self.probabilities.items())
            wire |= {"score": round(score, 4), "legend": question.options, "probabilities": probabilities}
        if self.stated is not None:
            wire[question.type] = self.stated
        wire["confidence"] = max(probabilities.values()) if self.confidence is None else round(self.confidence, 4)
        return wire | {name: text for name in ("reason", "evidence") if (text := getattr(self, name))}


_STORED = {item.name: getattr(Opinion(), item.name) for item in fields(Opinion) if item.name != "probabilities"}
