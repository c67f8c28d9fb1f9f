"""One run of the gate over many claims: within the budget, and saving as it goes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from memex_harness.errors import Problem
from memex_harness.findings import Finding
from memex_harness.judge.budget import Budget
from memex_harness.judge.engines.base import Engine
from memex_harness.judge.gate import Case, Gate
from memex_harness.judge.precedents import Precedents
from memex_harness.judge.records import case_of, decision_of, verdict_of
from memex_harness.judge.router import EngineRouter
from memex_harness.layout import Layout
from memex_harness.settings.judge import EngineName, JudgeSettings
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.journal import Journal
from memex_harness.store.lock import wiki_lock
from memex_harness.store.verdicts import Verdicts, key_of

Progress = Callable[[int, int], object]
# Each case, and the findings that make its claim: one for each page.
FindingsByCase = dict[Case, list[Finding]]

_CLAIMS_BETWEEN_SAVES = 64


@dataclass
class DeepReport:
    # Claims that an engine answered in this run.
    asked: int = 0
    confirmed: int = 0
    cleared: int = 0
    # Seen by the engines, now or earlier, and left for a person.
    waiting: int = 0
    # Left for a later run by the budget or a stop.
    deferred: int = 0
    # Their text changed while they were judged.
    dropped: int = 0
    cost: float = 0.0
    # How many claims wait for each reason.
    reasons: Counter[str] = field(default_factory=Counter)
    failed_engines: list[str] = field(default_factory=list)
    # Stored lines that could not be read, then the last failure of each engine.
    problems: list[Problem] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        """What this run did: all zero if it did nothing."""
        return {"asked": self.asked, "confirmed": self.confirmed, "cleared": self.cleared}

    def to_record(self) -> dict[str, object]:
        return vars(self) | {"reasons": dict(self.reasons), "problems": list(map(str, self.problems))}


class DeepRun:
    def __init__(self, layout: Layout, settings: JudgeSettings, first: EngineName | None, *, in_wiki: bool) -> None:
        """Unless `in_wiki`, verdicts and spending are kept in the cache, and there is no journal."""
        self._layout, self._settings, self._in_wiki = layout, settings, in_wiki
        self._stores = [Verdicts(layout, layout.cache_dir), Verdicts(layout)]
        self.verdicts = self._stores[in_wiki]
        self.router = EngineRouter(settings, private=layout.private, first=first)
        self.budget = Budget(layout, settings.budget, self.verdicts.path.parent)
        self.gate = Gate(self.router, settings, self._afford)
        self.report = DeepReport(problems=list(self.verdicts.problems))
        self._counted: set[Case] = set()
        self._may_go_on: Callable[[], bool] = lambda: True

    def cases_of(self, findings: Iterable[Finding]) -> FindingsByCase:
        by_key = defaultdict(list)
        for finding in findings:
            by_key[key_of(finding)].append(finding)
        precedents = Precedents(Journal(self._layout).reviews() if by_key else [], self._settings.journal)
        by_case = {case_of(same[0], *(store.of(same[0]) for store in self._stores)): same for same in by_key.values()}
        for case in by_case:
            case.claim = precedents.added_to(case.claim)
        return by_case

    def run(
        self, by_case: FindingsByCase, progress: Progress | None, should_stop: Callable[[], bool] | None = None
    ) -> None:
        cases, done = list(by_case), 0

        def may_go_on() -> bool:
            if progress:
                progress(done, len(cases))
            return not (should_stop and should_stop())

        self._may_go_on = may_go_on
        while chunk := cases[done : done + _CLAIMS_BETWEEN_SAVES]:
            try:
                self.gate.decide(chunk)
            finally:
                # Also on Ctrl-C, since the answers so far are paid for.
                self.save({case: by_case[case] for case in chunk})
            done += len(chunk)
        may_go_on()
        self.report.cost = self.budget.cost
        self.report.failed_engines = list(self.router.errors)
        self.report.problems += [Problem(f"engine {name}", str(error)) for name, error in self.router.errors.items()]

    def save(self, by_case: FindingsByCase) -> None:
        seen = {case: findings for case, findings in by_case.items() if case.opinions or case.failed}
        verdicts = [verdict_of(case, finding) for case, findings in seen.items() for finding in findings]
        stale: list[Case] = []
        if not self._in_wiki:
            self.verdicts.record(verdicts)
        elif any(map(self.verdicts.is_news, verdicts)):
            with wiki_lock(self._layout):
                # While an engine thought, the text may have been changed, or redacted.
                queued = {key_of(finding) for finding in DeepPending(self._layout).findings()}
                stale = [case for case, findings in seen.items() if key_of(findings[0]) not in queued]
                decided = [case for case in seen if (case.answered or case.decided) and case not in stale]
                # The journal first: after a crash between the two, the repeat is merged.
                Journal(self._layout).add(
                    [decision_of(case, seen[case][0]) for case in decided], self._settings.journal
                )
                self.verdicts.record(verdict for verdict in verdicts if verdict.key in queued)
        self.report.asked += sum(case.answered for case in by_case)
        self.report.dropped += len(stale)
        for case in by_case:
            if case not in stale:
                self._count(case)

    def _count(self, case: Case) -> None:
        report = self.report
        if case.decided:
            report.confirmed += case.decided.leaning.direction == "confirmed"
            report.cleared += case.decided.leaning.direction == "cleared"
        elif case.deferred:
            report.deferred += 1
        else:
            report.waiting += 1
            report.reasons[case.reason] += 1

    def _afford(self, engine: Engine, cases: list[Case]) -> list[Case]:
        if not self._may_go_on():
            return []
        admitted: list[Case] = []
        new = 0
        for case in cases:
            has_room = case in self._counted or new < self.budget.claims_left
            if has_room and len(admitted) < self.budget.questions_left(engine.cost_per_question):
                admitted.append(case)
                new += case not in self._counted
        self.budget.spend(new, len(admitted) * engine.cost_per_question)
        self._counted.update(admitted)
        return admitted
