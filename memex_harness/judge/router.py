"""The engines that may be used, the order in which a question goes to them, and which of them are down."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memex_harness.errors import HarnessError
from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import Engine, EngineError, QuestionError, Reply, SetupError
from memex_harness.judge.questions import Inquiry
from memex_harness.logs import log
from memex_harness.settings.judge import EngineName, JudgeSettings, Route

# A dead server must not be waited for a thousand times.
_FAILURES_IN_A_ROW = 3
# A refusal is about one request, unless an engine has answered none: a wrong model name gets the same status.
_REFUSALS_BEFORE_ANY_ANSWER = 25


@dataclass(frozen=True, slots=True)
class EngineState:
    name: str
    usable: bool
    state: str
    mend: str = ""


def engine_states(settings: JudgeSettings, *, private: bool = False) -> list[EngineState]:
    """Each named engine's state and how to mend it. Nothing is sent, fetched or loaded."""
    states = []
    for name in settings.named_engines:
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
        self._first, self._private = first, private
        names = dict.fromkeys([*([first] if first else []), *settings.named_engines])
        named = [make_engine(name, settings) for name in names]
        self.engines = [each for each in named if not each.remote or (not private and first in (None, each.name))]
        if not self.engines or (first and self.engines[0].name != first):
            raise HarnessError(f"this wiki is private, and the engine {named[0].name} is remote")
        # The local model reads claims before the others do, and by rules of its own.
        self.judges = [engine for engine in self.engines if engine.name != "local"]
        local = (engine for engine in self.engines if engine.name == "local" and first in (None, "local"))
        self.first_reader = next(local, None)
        self._failures: Counter[str] = Counter()
        self._refusals: Counter[str] = Counter()
        self._have_answered: set[str] = set()
        # The last failure of each engine.
        self.errors: dict[str, EngineError] = {}

    def chain(self, inquiry: Inquiry) -> list[Engine]:
        """The engine that the first matching route names, then the others."""
        route = next((route.engine for route in self._routes if _matches(route, inquiry)), None)
        if route == "remote":
            return sorted(self.engines, key=lambda engine: (not engine.remote, engine.name == "local"))
        return sorted(self.engines, key=lambda engine: (engine.name != route, route == "local" and engine.remote))

    @property
    def routing(self) -> str:
        """Changes with any question's chain."""
        return repr((self._routes, [(engine.name, engine.remote) for engine in self.engines]))

    def why_nobody_else(self) -> list[str]:
        if self._first or any(engine.remote for engine in self.engines):
            return []
        return ["this wiki is private, so no remote engine is used" if self._private else "no remote engine is named"]

    def is_down(self, engine: Engine) -> bool:
        refusals = 0 if engine.name in self._have_answered else self._refusals[engine.name]
        return self._failures[engine.name] >= _FAILURES_IN_A_ROW or refusals >= _REFUSALS_BEFORE_ANY_ANSWER

    def ask(self, engine: Engine, inquiries: Sequence[Inquiry]) -> tuple[Sequence[Reply], float]:
        """The replies, and the milliseconds that they took."""
        if self.is_down(engine):
            return [self.errors[engine.name]] * len(inquiries), 0
        start = time.perf_counter()
        replies: Sequence[Reply]
        try:
            replies = engine.answer(inquiries)
            self._failures[engine.name] = 0
        except QuestionError as error:
            replies = [error] * len(inquiries)
        except EngineError as error:
            self._failures[engine.name] += _FAILURES_IN_A_ROW if isinstance(error, SetupError) else 1
            replies = [error] * len(inquiries)
        errors = [reply for reply in replies if isinstance(reply, EngineError)]
        if len(errors) < len(replies):
            self._have_answered.add(engine.name)
        if errors:
            if self._first == engine.name and isinstance(errors[0], SetupError):
                raise SetupError(f"the engine {engine.name}: {errors[0].fault}", errors[0].mend)
            if str(errors[0]) != str(self.errors.get(engine.name)):
                log.warning("engine_failed", engine=engine.name, cause=str(errors[0]))
            self._refusals[engine.name] += isinstance(errors[0], QuestionError)
            self.errors[engine.name] = errors[0]
        return replies, (time.perf_counter() - start) * 1000


def _matches(route: Route, inquiry: Inquiry) -> bool:
    return (
        (route.types is None or inquiry.question.type in route.types)
        and route.language in (None, inquiry.language)
        and (route.options_above is None or len(inquiry.question.options) > route.options_above)
    )
