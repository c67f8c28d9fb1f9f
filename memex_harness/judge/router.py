"""The engines that may be used, and the order in which a question goes to them."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memex_harness.errors import HarnessError
from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import Engine, EngineError, QuestionError, SetupError
from memex_harness.judge.questions import Abstention, Answer, Inquiry
from memex_harness.logs import log
from memex_harness.settings.judge import EngineName, JudgeSettings, Route

# A dead server must not be waited for a thousand times.
_FAILURES_IN_A_ROW = 3
# A refusal is about one claim, unless an engine has answered none: a wrong model name gets the same status.
_REFUSALS_BEFORE_ANY_ANSWER = 25

Reply = Answer | Abstention | EngineError


@dataclass(frozen=True, slots=True)
class EngineState:
    name: str
    usable: bool
    state: str
    mend: str = ""


def named_engines(settings: JudgeSettings) -> list[EngineName]:
    """A route that names an engine is consent to it too."""
    routed = [route.engine for route in settings.routes if route.engine not in ("local", "remote")]
    return list(dict.fromkeys([*settings.engines, *routed]))


def engine_states(settings: JudgeSettings, *, private: bool = False) -> list[EngineState]:
    """Each named engine's state and how to mend it. Nothing is sent, fetched or loaded."""
    states = []
    for name in named_engines(settings):
        engine = make_engine(name, settings)
        try:
            if private and engine.remote:
                states.append(EngineState(name, True, "remote, so not used for this private wiki"))
            else:
                place = "remote" if engine.remote else "on this host"
                states.append(EngineState(name, True, f"{place}: {engine.describe()}"))
        except SetupError as error:
            states.append(EngineState(name, False, error.fault, error.mend))
    return states


class EngineRouter:
    def __init__(self, settings: JudgeSettings, *, private: bool, first: EngineName | None = None) -> None:
        """`first` overrides the routes. Only engines on this host then stand behind it."""
        self._routes = [Route(engine=first)] if first else settings.routes
        self._first = first
        names = dict.fromkeys([*([first] if first else []), *named_engines(settings)])
        named = [make_engine(name, settings) for name in names]
        self.engines = [
            engine for engine in named if not engine.remote or (not private and first in (None, engine.name))
        ]
        if not self.engines or (first and self.engines[0].name != first):
            raise HarnessError(f"this wiki is private, and the engine {named[0].name} is remote")
        if first:
            self.engines[0].describe()
        self._private = private
        # The local model reads claims before the others do, and by rules of its own.
        self.judges = [engine for engine in self.engines if engine.name != "local"]
        local = (engine for engine in self.engines if engine.name == "local" and first in (None, "local"))
        self.first_reader = next(local, None)
        self._failures: Counter[tuple[str, str]] = Counter()
        self._refusals: Counter[str] = Counter()
        self._have_answered: set[str] = set()
        # The last failure of each engine.
        self.errors: dict[str, EngineError] = {}

    def chain(self, query: Inquiry) -> list[Engine]:
        """The engine that the first matching route names, then the others."""
        route = next((route.engine for route in self._routes if _matches(route, query)), None)
        if route == "remote":
            return sorted(self.engines, key=lambda engine: (not engine.remote, engine.name == "local"))
        return sorted(self.engines, key=lambda engine: (engine.name != route, route == "local" and engine.remote))

    def judges_of(self, query: Inquiry) -> list[Engine]:
        return [engine for engine in self.chain(query) if engine in self.judges]

    @property
    def routing(self) -> str:
        """Changes with any question's chain."""
        return repr((self._routes, [(engine.name, engine.remote) for engine in self.engines]))

    def why_nobody_else(self) -> list[str]:
        if self._first or any(engine.remote for engine in self.engines):
            return []
        return ["this wiki is private, so no remote engine is used" if self._private else "no remote engine is named"]

    def is_down(self, engine: Engine, language: str) -> bool:
        refusals = 0 if engine.name in self._have_answered else self._refusals[engine.name]
        return self._failures[engine.name, language] >= _FAILURES_IN_A_ROW or refusals >= _REFUSALS_BEFORE_ANY_ANSWER

    def ask(self, engine: Engine, queries: Sequence[Inquiry]) -> tuple[Sequence[Reply], float]:
        """The replies, and the milliseconds that they took."""
        engine_and_language = engine.name, queries[0].language
        if self.is_down(engine, queries[0].language):
            return [self.errors[engine.name]] * len(queries), 0
        start = time.perf_counter()
        replies: Sequence[Reply]
        try:
            replies = engine.answer(queries)
            self._failures[engine_and_language] = 0
            self._have_answered.add(engine.name)
        except EngineError as error:
            if self._first == engine.name and isinstance(error, SetupError):
                raise
            log.warning("engine_failed", engine=engine.name, cause=str(error))
            if isinstance(error, QuestionError):
                self._refusals[engine.name] += 1
            else:
                self._failures[engine_and_language] += _FAILURES_IN_A_ROW if isinstance(error, SetupError) else 1
            self.errors[engine.name] = error
            replies = [error] * len(queries)
        return replies, (time.perf_counter() - start) * 1000

    def judge(self, queries: Sequence[Inquiry]) -> dict[str, dict[str, Any]]:
        """Each question's answer as the protocol spells it, from the first engine of its chain that has one."""
        trails = [_Trail(query, self.chain(query)) for query in queries]
        while unanswered := [trail for trail in trails if trail.chain]:
            engine = unanswered[0].chain[0]
            group = [trail for trail in unanswered if trail.chain[0] is engine]
            replies, milliseconds = self.ask(engine, [trail.query for trail in group])
            for trail, reply in zip(group, replies, strict=True):
                trail.take(reply, round(milliseconds))
        for trail in trails:
            if trail.wire.get("waiting"):
                trail.wire["reason"] = "; ".join([*trail.notes, *self.why_nobody_else()])
                if trail.failed:
                    raise HarnessError(f"no engine answered {trail.query.name}: {trail.wire['reason']}")
        return {trail.query.name: trail.wire for trail in trails}


class _Trail:
    """One question on its way down its chain."""

    def __init__(self, query: Inquiry, chain: list[Engine]) -> None:
        self.query, self.chain = query, chain
        self.wire: dict[str, Any] = {}
        self.notes: list[str] = []
        self.failed = ""

    def take(self, reply: Reply, milliseconds: int) -> None:
        name = self.chain.pop(0).name
        if isinstance(reply, Answer):
            self.wire, self.chain = reply.to_wire(self.query.question), []
        else:
            self.wire = {"type": self.query.question.type, "waiting": True}
            self.notes.append(f"{name}: {reply.reason if isinstance(reply, Abstention) else reply}")
        self.wire |= {"_engine": name, "_latency_ms": milliseconds}
        if self.failed:
            self.wire["_fallback"] = f"{self.failed}→{name}"
        elif isinstance(reply, EngineError):
            self.failed = name


def _matches(route: Route, query: Inquiry) -> bool:
    return (
        (route.types is None or query.question.type in route.types)
        and route.language in (None, query.language)
        and (route.options_above is None or len(query.question.options) > route.options_above)
    )
