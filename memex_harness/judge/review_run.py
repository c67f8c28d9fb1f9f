"""One run of the gate over many claims: within the budget, and saving each answer as it comes."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.rulings import is_uncertain, verdict_on
from memex_harness.cache import digest
from memex_harness.judge.budget import Budget
from memex_harness.judge.engines.base import Engine, QuestionError
from memex_harness.judge.gate import Case, Gate
from memex_harness.judge.precedents import Precedents
from memex_harness.judge.questions import CitedClaim
from memex_harness.judge.records import case_of, claim_of, decision_of, verdict_of
from memex_harness.judge.report import DeepReport
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.scanned_claims import ScannedClaims
from memex_harness.judge.surroundings import with_surroundings
from memex_harness.store.journal import Journal
from memex_harness.store.lock import folder_lock
from memex_harness.store.verdicts import Verdict, Verdicts

# A claim that has been refused so often is tried once a day, or when the settings change.
_FAILURES_BEFORE_A_REST = 3


class DeepRun:
    def __init__(self, scanned: ScannedClaims, router: EngineRouter, report: DeepReport) -> None:
        """If the claims are judged `in_cache`, so are the verdicts and the spending, and there is no journal."""
        self._scanned, self._router, self._report = scanned, router, report
        self._layout, self._settings = scanned.auditor.layout, scanned.auditor.settings.judge
        self.budget = Budget(self._layout, self._settings.budget, scanned.verdicts.folder)
        self.gate = Gate(router, self._settings, self._afford)
        self._today = f"{datetime.date.today()} {digest(repr(self._settings))[:8]}"
        # The same claim may stand twice, or on two pages of one title.
        self._claims: dict[Case, list[CheckedClaim]] = {}
        self._paid_for: set[Case] = set()
        self._gone: set[Case] = set()
        self._may_go_on: Callable[[], bool] = lambda: True

    def cases_of(self, claims: Iterable[CheckedClaim]) -> list[Case]:
        """Each with the opinions of earlier runs, those of `scan --deep` included."""
        by_key = defaultdict(list)
        for claim in claims:
            by_key[claim.key].append(claim)
        own = self._scanned.verdicts
        stores = [own] if self._scanned.in_cache else [Verdicts(self._layout, in_cache=True), own]
        cases = {case_of(same[0], *(verdict_on(same[0], each) for each in stores)): same for same in by_key.values()}
        self._claims |= cases
        return list(cases)

    def key_of(self, case: Case) -> str:
        return self._claims[case][0].key

    def in_full(self, case: Case) -> CitedClaim:
        """With all that a judge is shown beside it, which takes a search."""
        claim = self._scanned.placed(self._claims[case][0])
        return self._precedents.added_to(with_surroundings(claim_of(claim), claim, self._scanned.auditor.format))

    def run(self, cases: Sequence[Case], may_go_on: Callable[[int, int], bool]) -> None:
        resting = {case for case in cases if self._is_resting(case)}
        self._report.failed += len(resting)
        cases, done = [case for case in cases if case not in resting], 0
        self._may_go_on = lambda: may_go_on(done, len(cases))
        size = max(engine.batch_size for engine in self._router.judges)
        while chunk := cases[done : done + size]:
            try:
                self.gate.decide(chunk)
            finally:
                # Also when a signal ends the run, since the answers so far are paid for.
                self.save(chunk)
            done += len(chunk)
        self._may_go_on()
        self._report.cost = self.budget.cost

    def save(self, cases: Sequence[Case]) -> None:
        scanned = self._scanned
        if news := [case for case in cases if self._is_news(case)]:
            with folder_lock(scanned.verdicts.folder):
                # While an engine thought, the text may have been changed, or redacted.
                current = {case: list(filter(scanned.is_current, self._claims[case])) for case in news}
                self._gone |= {case for case in news if not current[case]}
                decided = [case for case in news if current[case] and (case.answered or case.decided)]
                if decided and not scanned.in_cache:
                    # The journal first: after a crash between the two, the repeat is merged.
                    entries = [decision_of(case, current[case][0]) for case in decided]
                    Journal(self._layout).add(entries, self._settings.journal)
                scanned.verdicts.record(self._verdict_of(case, claim) for case in news for claim in current[case])
        for case in cases:
            self._count(case)

    def _stored(self, case: Case) -> Verdict | None:
        return verdict_on(self._claims[case][0], self._scanned.verdicts)

    def _is_news(self, case: Case) -> bool:
        return bool(case.answered or case.decided or case.error or (case.opinions and not self._stored(case)))

    def _is_resting(self, case: Case) -> bool:
        stored = self._stored(case)
        return stored is not None and stored.failures >= _FAILURES_BEFORE_A_REST and stored.refused_on == self._today

    def _verdict_of(self, case: Case, claim: CheckedClaim) -> Verdict:
        verdict = verdict_of(case, claim)
        if case.decided or not case.error:
            return verdict
        refused_on = self._today if isinstance(case.error, QuestionError) else ""
        return replace(verdict, failures=case.failures + 1, refused_on=refused_on)

    def _count(self, case: Case) -> None:
        report, claim = self._report, self._claims[case][0]
        report.asked += case.answered
        if case in self._gone:
            report.dropped += 1
        elif case.decided:
            report.confirmed += case.outcome == "confirmed"
            report.partial += case.outcome == "partial"
            report.cleared += case.outcome == "cleared"
            report.withdrawn += case.outcome == "cleared" and claim.standing in ("likely", "proven")
        elif case.deferred:
            report.deferred += 1
        elif case.failed and not case.rulings:
            report.failed += 1
        elif is_uncertain(claim, self._scanned.verdicts):
            report.doubted += case.answered and claim.standing == "passed"
            report.waiting += 1
            report.reasons[case.reason] += 1
        else:
            report.undecided += 1

    def _afford(self, engine: Engine, cases: list[Case]) -> list[Case]:
        if not self._may_go_on():
            return []
        admitted: list[Case] = []
        new = 0
        for case in cases:
            has_room = case in self._paid_for or new < self.budget.claims_left
            if not has_room or len(admitted) >= self.budget.questions_left(engine.cost_per_question):
                continue
            if not any(map(self._scanned.is_current, self._claims[case])):
                self._gone.add(case)
                continue
            admitted.append(case)
            if case not in self._paid_for:
                new += 1
                case.claim = self.in_full(case)
        self.budget.spend(new, len(admitted) * engine.cost_per_question)
        self._paid_for.update(admitted)
        return admitted

    @cached_property
    def _precedents(self) -> Precedents:
        return Precedents(Journal(self._layout).reviews(), self._settings.journal)
