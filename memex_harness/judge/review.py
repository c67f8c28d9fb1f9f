"""The deep review: puts claims to the judge and keeps its verdicts. The next tick acts on them."""

import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError, Problem
from memex_harness.judge.first_reading import FirstReading
from memex_harness.judge.report import DeepReport
from memex_harness.judge.review_run import DeepRun
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.scanned_claims import ScannedClaims, Scope
from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.settings import Settings
from memex_harness.settings.judge import EngineName
from memex_harness.store.lock import folder_lock, wiki_lock
from memex_harness.store.verdicts import Verdicts

Progress = Callable[[int, int], object]
_LOCK_FOLDER = "review-lock"


class ReviewRunning(HarnessError):
    pass


def run_deep(
    layout: Layout,
    settings: Settings,
    *,
    engine: EngineName | None = None,
    scope: Scope = "uncertain",
    progress: Progress | None = None,
    should_stop: Callable[[], bool] | None = None,
) -> DeepReport:
    """Reviews the wiki. It holds `wiki_lock` only to save; a tick afterwards opens the issues.

    `progress(done, total)` is called for every page and every request, so it also serves as a heartbeat.
    """
    router, pace = EngineRouter(settings.judge, private=layout.private, first=engine), _Pace(progress, should_stop)
    report = DeepReport()
    with one_review_at_a_time(layout, in_wiki=True), contextlib.suppress(_Stopped):
        scanned = ScannedClaims(Auditor(layout, settings), heartbeat=pace.beat)
        _review(scanned, router, scope, pace, report, contextlib.nullcontext())
        if any(report.counts().values()) or report.problems:
            with wiki_lock(layout):
                # Read afresh, since a person may have answered meanwhile.
                verdicts = Verdicts(layout)
                verdicts.compact(scanned.keys_on)
                verdicts.readings.compact(scanned.keys_on)
    return report


def review_in_cache(auditor: Auditor, results: Iterable[PageResult], progress: Progress | None = None) -> list[Problem]:
    """Reviews these pages, and writes nothing in the wiki. An engine's failure is one of the problems returned."""
    layout, pace = auditor.layout, _Pace(progress, None)
    router = EngineRouter(auditor.settings.judge, private=layout.private)
    layout.cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    scanned = ScannedClaims(auditor, results, in_cache=True)
    report = DeepReport()
    _review(scanned, router, "uncertain", pace, report, one_review_at_a_time(layout, in_wiki=False))
    if report.deferred:
        log.warning("deep_budget_spent", claims_left_uncertain=report.deferred)
    # Whoever applies the verdicts reports the damaged lines.
    return [problem for problem in report.problems if problem not in scanned.verdicts.problems]


@contextlib.contextmanager
def one_review_at_a_time(layout: Layout, *, in_wiki: bool) -> Iterator[None]:
    """Two would pay twice for the same claims, and each think that it had the whole budget.

    The lock in the wiki holds between users. A review that is not `in_wiki` may not make that one, so it also has one
    in the cache; and it waits its turn.
    """

    def on_wait() -> None:
        if in_wiki:
            raise ReviewRunning(f"{layout.root}: another deep review is running; try again when it ends")
        log.info("waiting_for_deep_review", wiki=layout.root)

    shared = layout.harness_dir / _LOCK_FOLDER
    layout.cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        folder_lock(shared, on_wait) if in_wiki or shared.is_dir() else contextlib.nullcontext(),
        folder_lock(layout.cache_dir / _LOCK_FOLDER, on_wait),
    ):
        yield


class _Stopped(Exception):
    pass


class _Pace:
    def __init__(self, progress: Progress | None, should_stop: Callable[[], bool] | None) -> None:
        self._progress, self._should_stop, self._last = progress, should_stop, (0, 0)

    def beat(self) -> None:
        """Between pages, when no answer is in hand."""
        if not self.may_go_on(*self._last):
            raise _Stopped

    def may_go_on(self, done: int, total: int) -> bool:
        self._last = done, total
        if self._progress:
            self._progress(done, total)
        return not (self._should_stop and self._should_stop())


def _review(
    scanned: ScannedClaims,
    router: EngineRouter,
    scope: Scope,
    pace: _Pace,
    report: DeepReport,
    spending: contextlib.AbstractContextManager[None],
) -> None:
    """`spending` is held while any engine but the local model is asked."""
    report.problems += scanned.verdicts.problems
    with _unwinding_on_sigterm():
        # The local model's word does not count in a sample.
        if scope != "sample":
            FirstReading(scanned, router).run(report, pace.may_go_on)
        with spending if router.judges else contextlib.nullcontext():
            scanned.reload_verdicts()
            if router.judges:
                run = DeepRun(scanned, router, report)
                run.run(run.cases_of(scanned.within(scope)), pace.may_go_on)
            elif not scanned.in_cache:
                _count_waiting(scanned, router, report)
    report.failed_engines = list(router.errors)
    report.problems += [Problem(f"engine {name}", str(error)) for name, error in router.errors.items()]


def _count_waiting(scanned: ScannedClaims, router: EngineRouter, report: DeepReport) -> None:
    for claim in scanned.uncertain():
        if claim.kind != "claim":
            cause = "local does not judge quotes"
        elif scanned.verdicts.readings.of(claim.slug, claim.key):
            cause = "local is not sure enough"
        else:
            continue
        report.waiting += 1
        report.reasons["; ".join([cause, *router.why_nobody_else()])] += 1


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """SIGTERM would end the process where it stands, with answers unsaved and an agent still running."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
