"""Takes claims down their chain of engines until one is sure enough to be acted on."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from memex_harness.judge.calibration import Calibrations, Leaning, Opinion
from memex_harness.judge.engines.base import Engine, EngineError
from memex_harness.judge.questions import CitedClaim
from memex_harness.judge.router import EngineRouter
from memex_harness.settings.judge import JudgeSettings
from memex_harness.store.verdicts import Outcome


@dataclass(frozen=True, slots=True)
class Ruling:
    engine: str
    leaning: Leaning
    opinion: Opinion
    # As in `jev→skill`, if the engine stood in for one that failed.
    fallback: str = ""

    @property
    def outcome(self) -> Outcome:
        return "partial" if self.leaning.direction == "confirmed" and self.opinion.unbacked else self.leaning.direction


@dataclass(eq=False)
class Case:
    claim: CitedClaim
    # By the engine's identity. Those from earlier runs are used again.
    opinions: dict[str, Opinion] = field(default_factory=dict)
    rulings: list[Ruling] = field(default_factory=list)
    # The ruling to act on. Without one, the claim waits for a person, and the notes say why.
    decided: Ruling | None = None
    notes: list[str] = field(default_factory=list)
    # Whether an engine replied in this run, and how long each took.
    answered: bool = False
    milliseconds: dict[str, float] = field(default_factory=dict)
    # The engines that failed on it.
    failed: list[str] = field(default_factory=list)
    # How many earlier runs failed on it, and why a request about it failed in this one.
    failures: int = 0
    error: EngineError | None = None
    # Whether there was no budget or time to ask one.
    deferred: bool = False

    @property
    def outcome(self) -> Outcome:
        return self.decided.outcome if self.decided else "waiting"

    @property
    def reason(self) -> str:
        return self.decided.opinion.reason if self.decided else "; ".join(dict.fromkeys(self.notes))

    @property
    def surest(self) -> Ruling | None:
        return self.decided or max(self.rulings, key=lambda ruling: ruling.leaning.confidence, default=None)


class Gate:
    def __init__(
        self, router: EngineRouter, settings: JudgeSettings, afford: Callable[[Engine, list[Case]], list[Case]]
    ) -> None:
        """`afford` picks the cases that an engine may be asked about, and pays for them."""
        self._router, self._afford = router, afford
        self._calibrations, self._threshold = Calibrations(settings), settings.threshold

    def decide(self, cases: Sequence[Case]) -> None:
        for language in dict.fromkeys(case.claim.language for case in cases):
            undecided = [case for case in cases if case.claim.language == language]
            for engine in self._router.judges_of(undecided[0].claim.query()):
                held_up = {case for case in undecided if case.deferred}
                self._ask(engine, [case for case in undecided if engine.identity not in case.opinions])
                self._ask(engine, [case for case in undecided if self._worth_asking_again(engine, case)])
                for case in undecided:
                    # A remembered answer may be a fallback's, so it waits for the engines ahead of it.
                    if case not in held_up or engine.name in case.milliseconds:
                        self.weigh(engine, case)
                undecided = [case for case in undecided if not case.decided]
            for case in undecided:
                case.notes += self._router.why_nobody_else()

    def weigh(self, engine: Engine, case: Case) -> None:
        """Acts on the engine's opinion, or notes why not."""
        if not (opinion := case.opinions.get(engine.identity)):
            return
        if not (leaning := self._calibrations.lean(opinion, case.claim)):
            case.notes.append(f"{engine.name} cannot answer: {opinion.reason}")
            return
        stands_in = case.failed and engine.name not in case.failed and not any(r.fallback for r in case.rulings)
        ruling = Ruling(engine.name, leaning, opinion, f"{case.failed[-1]}→{engine.name}" if stands_in else "")
        # An earlier ruling that is this sure and was not acted on is a fallback's.
        sure = [other.leaning.direction for other in case.rulings if other.leaning.confidence >= self._threshold]
        case.rulings.append(ruling)
        if leaning.confidence < self._threshold:
            case.notes.append(f"{engine.name} is not sure enough")
        elif any(direction != leaning.direction for direction in sure):
            case.notes.append(f"{engine.name} says {leaning.direction}, so the engines disagree")
        elif ruling.fallback:
            case.notes.append(f"{engine.name} says {leaning.direction}, but only as a fallback")
        else:
            case.decided = ruling

    def _worth_asking_again(self, engine: Engine, case: Case) -> bool:
        opinion = case.opinions.get(engine.identity)
        if engine.deterministic or not opinion or opinion.asks > 1:
            return False
        leaning = self._calibrations.lean(opinion, case.claim)
        return leaning is not None and leaning.confidence < self._threshold

    def _ask(self, engine: Engine, cases: list[Case]) -> None:
        # A claim that failed before goes alone, or it would take its batch down again.
        fresh = iter([case for case in cases if not case.failures])
        batches = [*iter(lambda: list(itertools.islice(fresh, engine.batch_size)), [])]
        for batch in [*batches, *([case] for case in cases if case.failures)]:
            free = self._router.is_down(engine, batch[0].claim.language)
            admitted = batch if free else self._afford(engine, batch)
            for case in batch:
                if case not in admitted:
                    case.deferred = True
                    case.notes.append(f"{engine.name} is left for a later run")
            if admitted:
                self._hear(engine, admitted, is_sent=not free)

    def _hear(self, engine: Engine, cases: list[Case], *, is_sent: bool) -> None:
        replies, milliseconds = self._router.ask(engine, [case.claim.query() for case in cases])
        for case, reply in zip(cases, replies, strict=True):
            if isinstance(reply, EngineError):
                case.failed.append(engine.name)
                case.error = reply if is_sent else case.error
                case.notes.append(f"{engine.name} failed: {reply}")
                continue
            earlier, opinion = case.opinions.get(engine.identity), Opinion.of(reply)
            case.opinions[engine.identity] = earlier.averaged(opinion) if earlier else opinion
            case.answered = True
            case.milliseconds[engine.name] = case.milliseconds.get(engine.name, 0) + milliseconds / len(cases)
