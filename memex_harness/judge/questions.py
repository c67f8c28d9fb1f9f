"""What an engine is asked and what it answers, in the terms of the System One protocol."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

import orjson

from memex_harness.errors import HarnessError
from memex_harness.settings.judge import QuestionType
from memex_harness.text.language import Language, has_han

State = str | dict[str, Any] | list[Any]

# The protocol's limits on a choice and on a score.
_MOST_OPTIONS = {"choice": 255, "score": 10}
_CERTAIN = 1e-4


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
        fields = {"type": self.type, "instructions": self.instructions, "criteria": self.criteria}
        return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True, slots=True)
class OtherPassage:
    """A neighbour of the cited passage, or one that shares the claim's words."""

    # As a citation would name it.
    pn: str
    where: Literal["before", "after", "elsewhere"]
    chapter: str
    text: str


@dataclass(frozen=True, slots=True)
class CitedClaim:
    """A claim and the passage that it cites. `support` is the lexical probability that the passage backs it."""

    text: str
    passage: str
    title: str = ""
    preceding: str = ""
    support: float | None = None
    precedents: tuple[dict[str, Any], ...] = ()
    # What its page is about: the title and aliases.
    names: tuple[str, ...] = ()
    is_quote: bool = False
    cited_pn: str = ""
    chapter: str = ""
    # The citation names a whole file, and the passage is what we picked from it.
    is_excerpt: bool = False
    others: tuple[OtherPassage, ...] = ()

    @property
    def language(self) -> Language:
        return "zh" if has_han(self.text + self.passage) else "en"

    def query(self, name: str = "supported") -> "Inquiry":
        context = {"title": self.title, "preceding": self.preceding, "precedents": self.precedents}
        state = {"claim": self.text, "passage": self.passage} | {key: part for key, part in context.items() if part}
        return Inquiry(name, state, (_FAITHFUL if self.is_quote else _SUPPORTED)[self.language], self)

    def surroundings(self) -> dict[str, Any]:
        """For an engine that can be told what is evidence. One that only says yes or no would take it all to be."""
        fields: dict[str, Any] = {"is_quote": self.is_quote, "cited_pn": self.cited_pn, "chapter": self.chapter}
        fields |= {"is_excerpt": self.is_excerpt, "others": list(map(asdict, self.others))}
        return {name: value for name, value in fields.items() if value}


@dataclass(frozen=True, slots=True)
class Inquiry:
    """One question about one state."""

    name: str
    state: State
    question: Question
    # Set where the question is the harness's own: does this passage back this claim?
    claim: CitedClaim | None = None

    @property
    def language(self) -> Language:
        if self.claim:
            return self.claim.language
        return "zh" if has_han(as_text([self.state, self.question.to_wire()])) else "en"


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    # For each of the question's options.
    probabilities: dict[str, float]
    # What the engine says of itself, uncalibrated.
    confidence: float
    # The model that answered, as calibrations name it.
    model: str
    reason: str = ""
    evidence: str = ""
    # Of a claim that is partly backed, its words that are not.
    unbacked: str = ""
    # Another passage that backs the claim. The evidence is then from that one.
    correct_pn: str = ""
    # Measurements besides the answer, which a calibration may weigh.
    signals: dict[str, float] = field(default_factory=dict)
    # False for a model that can see likeness but not a fault.
    may_confirm: bool = True
    # The choice or score, where the engine names one: rounded probabilities may tie, or give another.
    stated: str | float | None = None

    @classmethod
    def of(cls, question: Question, probabilities: Sequence[float], model: str, **details: Any) -> Self:
        named = dict(zip(question.options, map(float, probabilities), strict=True))
        return cls(probabilities=named, confidence=max(named.values()), model=model, **details)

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
        remarks = {"reason": self.reason, "evidence": self.evidence}
        return wire | {"confidence": round(self.confidence, 4)} | {name: text for name, text in remarks.items() if text}


@dataclass(frozen=True, slots=True)
class Abstention:
    """The engine works, but has no answer to this question."""

    reason: str


# The reason of an abstention starts so if the engine read the claim and was in doubt.
UNSURE = "unsure"

_FAITHFUL: dict[Language, Question] = {
    "en": Question(
        "noul",
        "The claim is given as a quotation from the passage. Is it faithful?",
        {
            "true": "The passage has these words, but for misprints, omitted speech tags and cuts that keep the sense.",
            "false": "The passage does not have these words, or says something else with them.",
        },
    ),
    "zh": Question(
        "noul",
        "claim 是对 passage（原文）的直接引用。这处引文是否忠实？",
        {
            "true": "原文有这些话；错字、略去的“某某说”和不改变意思的删节都不算改动。",
            "false": "原文没有这些话，或意思被改变。",
        },
    ),
}
_SUPPORTED: dict[Language, Question] = {
    "en": Question(
        "noul",
        "Does the passage back the core of the claim? The title and the preceding text only show what the claim "
        "refers to. Precedents, if any, are similar claims that a person has reviewed.",
        {
            "true": "The passage states or plainly implies it; a summary or synonyms are fine.",
            "false": "The passage says otherwise, or only shares its topic.",
        },
    ),
    "zh": Question(
        "noul",
        "passage（原文）是否支持 claim（断言）的核心内容？title 和 preceding 只用来说明断言所指的对象；"
        "precedents（如有）是经人工复核的相似断言。",
        {"true": "原文说了或显然蕴含此意；合理概括、同义替换都算。", "false": "原文与之矛盾，或者只是话题相同。"},
    ),
}
