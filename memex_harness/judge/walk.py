"""Takes each question down its chain of engines, until one gives an answer that can be acted on."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memex_harness.cache import digest
from memex_harness.errors import HarnessError
from memex_harness.judge.calibration import Calibrations, Leaning
from memex_harness.judge.engines.base import Engine, EngineError, QuestionError
from memex_harness.judge.questions import Inquiry, Opinion, as_text
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.spending import Budget
from memex_harness.settings.judge import JudgeSettings
from memex_harness.store.journal import EngineCall, JournalRecord
from memex_harness.store.verdicts import Decision
from memex_harness.text.normalise import shorten

_SCENE_LENGTH = 200


@dataclass(frozen=True, slots=True)
class Vote:
    """An engine's opinion, and how far it is believed."""

    engine: str
    leaning: Leaning
    opinion: Opinion
    # As in `jev→skill`, if the engine stood in for one that failed.
    fallback: str = ""

    @property
    def outcome(self) -> Decision:
        finer, direction = self.opinion.outcome, self.leaning.direction
        return finer if finer and (finer == "comment") == (direction == "cleared") else direction


@dataclass(eq=False)
class Hearing:
    """One question on its way down its chain."""

    inquiry: Inquiry
    # By the engine's identity. Those from earlier runs are used again.
    opinions: dict[str, Opinion] = field(default_factory=dict)
    votes: list[Vote] = field(default_factory=list)
    # The vote to act on. Without one, the question waits for a person, and the notes say why.
    decided: Vote | None = None
    notes: list[str] = field(default_factory=list)
    # How long each engine that replied in this run took, and those that failed.
    milliseconds: dict[str, float] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    # How many earlier runs failed on it, and why a request about it failed in this one.
    failures: int = 0
    error: EngineError | None = None
    # Whether there was no budget or time to ask an engine, and whether the budget has counted it.
    is_deferred: bool = False
    is_counted: bool = False

    @property
    def outcome(self) -> Decision:
        return self.decided.outcome if self.decided else "waiting"

    @property
    def reason(self) -> str:
        return self.decided.opinion.reason if self.decided else "; ".join(dict.fromkeys(self.notes))

    @property
    def surest(self) -> Vote | None:
        return self.decided or max(self.votes, key=lambda vote: vote.leaning.confidence, default=None)


class Walk:
    def __init__(
        self,
        router: EngineRouter,
        settings: JudgeSettings,
        budget: Budget | None = None,
        is_wanted: Callable[[Hearing], bool] = lambda _: True,
        on_decided: Callable[[list[Hearing]], object] = len,
    ) -> None:
        """`is_wanted` is asked before each request. `on_decided` is told after each what it settled."""
        self._router, self._budget, self._is_wanted, self._on_decided = router, budget, is_wanted, on_decided
        self._calibrations, self._threshold = Calibrations(settings), settings.threshold

    def decide(self, hearings: Sequence[Hearing]) -> None:
        groups: dict[tuple[Engine, ...], list[Hearing]] = {}
        for hearing in hearings:
            chain = self._router.chain(hearing.inquiry)
            asked = tuple(each for each in chain if each in self._router.judges or not hearing.inquiry.claim)
            groups.setdefault(asked, []).append(hearing)
        for engines, undecided in groups.items():
            for engine in engines:
                self._put_to(engine, [hearing for hearing in undecided if not hearing.decided])
            for hearing in undecided:
                hearing.notes += self._router.why_nobody_else()

    def weigh(self, name: str, opinion: Opinion, hearing: Hearing) -> None:
        """Acts on the named engine's opinion, or notes why not. Only a claim's must reach the threshold."""
        if not opinion.probabilities:
            hearing.notes.append(f"{name} cannot answer: {opinion.reason}")
            return
        is_claim = hearing.inquiry.claim is not None
        leaning = self._calibrations.lean(opinion, hearing.inquiry) if is_claim else Leaning("cleared", 1)
        stands_in = hearing.failed and name not in hearing.failed and not any(each.fallback for each in hearing.votes)
        vote = Vote(name, leaning, opinion, f"{hearing.failed[-1]}→{name}" if stands_in else "")
        # An earlier vote that is this sure and was not acted on is a fallback's.
        sure = [other.leaning.direction for other in hearing.votes if other.leaning.confidence >= self._threshold]
        hearing.votes.append(vote)
        if leaning.confidence < self._threshold:
            hearing.notes.append(f"{name} is not sure enough")
        elif any(direction != leaning.direction for direction in sure):
            hearing.notes.append(f"{name} says {leaning.direction}, so the engines disagree")
        elif vote.fallback and is_claim:
            hearing.notes.append(f"{name} says {leaning.direction}, but only as a fallback")
        else:
            hearing.decided = vote

    def _put_to(self, engine: Engine, hearings: list[Hearing]) -> None:
        # A remembered answer may be a fallback's, so it waits for the engines ahead of it.
        held_up = {hearing for hearing in hearings if hearing.is_deferred}

        def weigh_all(heard: list[Hearing]) -> None:
            self.ask(engine, [hearing for hearing in heard if self._is_worth_asking_again(engine, hearing)])
            for hearing in heard:
                opinion = hearing.opinions.get(engine.identity)
                if opinion and (hearing not in held_up or engine.name in hearing.milliseconds):
                    self.weigh(engine.name, opinion, hearing)
            self._on_decided([hearing for hearing in heard if hearing.decided])

        unasked = [hearing for hearing in hearings if engine.identity not in hearing.opinions]
        weigh_all([hearing for hearing in hearings if engine.identity in hearing.opinions])
        self.ask(engine, [hearing for hearing in unasked if not hearing.failures], weigh_all)
        # A claim that failed before goes alone, or it would take its request down again.
        for hearing in filter(lambda each: each.failures, unasked):
            self.ask(engine, [hearing], weigh_all)

    def _is_worth_asking_again(self, engine: Engine, hearing: Hearing) -> bool:
        opinion = hearing.opinions.get(engine.identity)
        if engine.deterministic or not (opinion and opinion.probabilities and hearing.inquiry.claim):
            return False
        is_weak = self._calibrations.lean(opinion, hearing.inquiry).confidence < self._threshold
        return is_weak and opinion.asks == 1 and opinion.may_confirm

    def ask(self, engine: Engine, hearings: list[Hearing], then: Callable[[list[Hearing]], object] = len) -> None:
        """Leaves each with the engine's opinion, its failure, or deferred. `then` is given each request's hearings."""
        waiting = iter(hearings)
        for request in engine.requests([hearing.inquiry for hearing in hearings]):
            batch = list(itertools.islice(waiting, len(request)))
            admitted, price = (batch, 0.0) if self._router.is_down(engine) else self._admitted(engine, batch)
            for hearing in set(batch).difference(admitted):
                hearing.is_deferred = True
                hearing.notes.append(f"{engine.name} is left for a later run")
            if admitted and not self._hear(engine, admitted, price):
                # The service refused the request, perhaps for one claim in it.
                for half in (admitted[: len(admitted) // 2], admitted[len(admitted) // 2 :]):
                    self.ask(engine, half, then)
            elif admitted:
                then(admitted)

    def _admitted(self, engine: Engine, batch: list[Hearing]) -> tuple[list[Hearing], float]:
        """Those that are still wanted and within the budget, and their likely cost, which is then spent."""
        batch = list(filter(self._is_wanted, batch))
        if not (budget := self._budget):
            return batch, 0.0
        uncounted = [hearing for hearing in batch if not hearing.is_counted]
        batch = [hearing for hearing in batch if hearing not in uncounted[budget.claims_left :]]
        while batch:
            price = engine.meter.price(len(batch), engine.tokens_for([hearing.inquiry for hearing in batch]))
            if price <= budget.money_left + 1e-9:
                budget.spend(sum(not hearing.is_counted for hearing in batch), price)
                for hearing in batch:
                    hearing.is_counted = True
                return batch, price
            batch = batch[: min(len(batch) - 1, int(len(batch) * budget.money_left / price + 1e-6))]
        return [], 0.0

    def _hear(self, engine: Engine, hearings: list[Hearing], price: float) -> bool:
        """False if a request with several claims was refused as a whole."""
        meter, is_sent = engine.meter, not self._router.is_down(engine)
        cost, metered = meter.cost, meter.replies
        replies, milliseconds = self._router.ask(engine, [hearing.inquiry for hearing in hearings])
        is_refused = all(isinstance(reply, QuestionError) and reply is replies[0] for reply in replies)
        if self._budget and (meter.replies > metered or is_refused):
            self._budget.spend(0, meter.cost - cost - price)
        if is_refused and len(hearings) > 1 and hearings[0].inquiry.claim:
            return False
        for hearing, reply in zip(hearings, replies, strict=True):
            if isinstance(reply, EngineError):
                hearing.failed.append(engine.name)
                hearing.error = reply if is_sent else hearing.error
                hearing.notes.append(f"{engine.name} failed: {reply}")
                continue
            earlier = hearing.opinions.get(engine.identity)
            hearing.opinions[engine.identity] = earlier.averaged(reply) if earlier else reply
            share = milliseconds / len(hearings) if hearing.inquiry.claim else milliseconds
            hearing.milliseconds[engine.name] = hearing.milliseconds.get(engine.name, 0) + share
        return True


def answers_to(
    inquiries: Sequence[Inquiry], router: EngineRouter, settings: JudgeSettings
) -> dict[str, dict[str, Any]]:
    """For `harness judge`: each question's answer as the protocol spells it."""
    hearings = list(map(Hearing, inquiries))
    Walk(router, settings).decide(hearings)
    answers = {}
    for hearing in hearings:
        inquiry, vote = hearing.inquiry, hearing.decided
        if not vote and hearing.failed:
            raise HarnessError(f"no engine answered {inquiry.name}: {hearing.reason}")
        waiting = {"type": inquiry.question.type, "waiting": True, "reason": hearing.reason}
        engine, milliseconds = list(hearing.milliseconds.items())[-1]
        answers[inquiry.name] = (
            (vote.opinion.to_wire(inquiry.question) if vote else waiting)
            | {"_engine": engine, "_latency_ms": round(milliseconds)}
            | ({"_fallback": vote.fallback} if vote and vote.fallback else {})
        )
    return answers


def journal_record(inquiries: Sequence[Inquiry], answers: dict[str, dict[str, Any]]) -> JournalRecord:
    """Of what `answers_to` gave."""
    calls = tuple(
        EngineCall(
            question=name,
            engine=answer["_engine"],
            answer=answer.get(answer["type"]),
            confidence=answer.get("confidence"),
            latency_ms=answer["_latency_ms"],
            fallback=answer.get("_fallback", ""),
        )
        for name, answer in answers.items()
    )
    state = as_text(inquiries[0].state)
    key = digest(state, *(as_text([each.name, each.question.to_wire()]) for each in inquiries))[:20]
    return JournalRecord(key=key, scene=shorten(state, _SCENE_LENGTH), calls=calls)
