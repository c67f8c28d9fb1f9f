"""The deep review: puts claims to the engines and keeps their verdicts. The next tick acts on them."""

import contextlib
import itertools
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.results import PageResult, Progress
from memex_harness.errors import HarnessError, Problem
from memex_harness.judge.docket import Docket, Scope
from memex_harness.judge.engines.base import Engine
from memex_harness.judge.engines.worksheet import LanguageModel
from memex_harness.judge.first_reading import FirstReading
from memex_harness.judge.questions import Inquiry
from memex_harness.judge.recording import HearingRecorder, ReviewReport
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.spending import SPENDING_FILE, Budget
from memex_harness.judge.walk import Hearing, Walk
from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.settings import Settings
from memex_harness.settings.judge import EngineName
from memex_harness.store.files import read_file, replace_file
from memex_harness.store.lock import folder_lock, wiki_lock
from memex_harness.store.verdicts import READINGS_FILE, VERDICTS_FILE, Verdicts

_LOCK_FOLDER = "review-lock"


class ReviewRunning(HarnessError):
    pass


def run_deep(
    layout: Layout,
    settings: Settings,
    *,
    engine: EngineName | None = None,
    scope: Scope = "uncertain",
    slugs: Iterable[str] | None = None,
    progress: Progress | None = None,
    should_stop: Callable[[], bool] | None = None,
) -> ReviewReport:
    """Reviews these pages, or all. It holds `wiki_lock` only to save; a tick afterwards opens the issues.

    `progress(done, total)` is called for every page and every request, so it also serves as a heartbeat.
    """
    review = _Review(EngineRouter(settings.judge, private=layout.private, first=engine), progress, should_stop)
    if engine:
        review.router.engines[0].describe()
    with contextlib.suppress(OSError):
        _move_out_of_the_cache(layout)
    with _one_review_at_a_time(layout, in_wiki=True), contextlib.suppress(_Stopped):
        auditor = Auditor(layout, settings)
        docket = Docket(auditor, auditor.scan(slugs, lambda *_: review.beat()), heartbeat=review.beat)
        review.run(docket, scope, contextlib.nullcontext())
        if any(review.report.counts().values()) or review.report.problems:
            with wiki_lock(layout):
                # Read afresh, since a person may have answered meanwhile.
                verdicts = Verdicts(layout)
                verdicts.compact(docket.keys_on)
                verdicts.readings.compact(docket.keys_on)
    return review.report


def review_outside(auditor: Auditor, results: Iterable[PageResult], progress: Progress | None = None) -> list[Problem]:
    """Reviews these pages, and writes nothing in the wiki. An engine's failure is one of the problems returned."""
    layout = auditor.layout
    review = _Review(EngineRouter(auditor.settings.judge, private=layout.private), progress, None)
    layout.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    _move_out_of_the_cache(layout)
    docket = Docket(auditor, results, outside=True)
    review.run(docket, "uncertain", _one_review_at_a_time(layout, in_wiki=False))
    if review.report.deferred:
        log.warning("deep_budget_spent", claims_left_uncertain=review.report.deferred)
    # Whoever applies the verdicts reports the damaged lines.
    return [problem for problem in review.report.problems if problem not in docket.problems]


def fit_to_send(
    docket: Docket, pages: Iterable[list[CheckedClaim]], engines: Iterable[Engine]
) -> Iterator[list[CheckedClaim]]:
    """Leaves out a page whose claims cannot be set before these engines, since they would fail a whole request."""
    models = [engine for engine in engines if isinstance(engine, LanguageModel)]
    for claims in pages:
        for slug, of_page in itertools.groupby(claims, key=lambda claim: claim.slug):
            with docket.leaving_out_on_failure(slug):
                inquiries = list(map(Inquiry.about, of_page))
                for model in models:
                    model.worksheet(inquiries).request()
        yield from filter(None, [[claim for claim in claims if claim.slug not in docket.left_out]])


def in_bundles(pages: Iterable[list[CheckedClaim]], size: int) -> Iterator[list[CheckedClaim]]:
    """Whole pages, together as long as they have no more than `size` claims."""
    bundle: list[CheckedClaim] = []
    for claims in pages:
        if bundle and len(bundle) + len(claims) > size:
            yield bundle
            bundle = []
        bundle += claims
    yield from [bundle] if bundle else []


class _Stopped(Exception):
    pass


class _Review:
    def __init__(self, router: EngineRouter, progress: Progress | None, should_stop: Callable[[], bool] | None) -> None:
        self.router, self.report = router, ReviewReport()
        self._progress, self._should_stop, self._counts = progress, should_stop, (0, 0)

    def beat(self) -> None:
        """Between pages, when no answer is in hand."""
        if not self._may_go_on(*self._counts):
            raise _Stopped

    def run(self, docket: Docket, scope: Scope, spending: contextlib.AbstractContextManager[None]) -> None:
        """`spending` is held while any engine but the local model is asked."""
        router, report = self.router, self.report
        report.problems += docket.problems
        with _unwinding_on_sigterm():
            # The local model's word does not count in a sample.
            if scope != "sample":
                FirstReading(docket, router).run(report, self._may_go_on)
            docket.reload()
            if router.judges:
                with spending:
                    docket.reload()
                    self._put_to_judges(docket, scope)
            elif not docket.is_outside and (waiting := docket.open_pages("uncertain")[1]):
                report.waiting = waiting
                report.reasons["; ".join(["local cannot settle it", *router.why_nobody_else()])] = waiting
        report.problems += docket.left_out.values()
        report.failed_engines = list(router.errors)
        report.problems += [Problem(f"engine {name}", str(error)) for name, error in router.errors.items()]

    def _put_to_judges(self, docket: Docket, scope: Scope) -> None:
        settings, report, judges = docket.auditor.settings.judge, self.report, self.router.judges
        budget, recorder = (
            Budget(docket.auditor.layout, settings.budget, docket.verdicts.folder),
            HearingRecorder(docket, report),
        )
        (pages, total), done = docket.open_pages(scope), 0

        def is_wanted(hearing: Hearing) -> bool:
            return self._may_go_on(done, total) and recorder.is_current(hearing)

        walk = Walk(self.router, settings, budget, is_wanted, recorder.save)
        for claims in in_bundles(fit_to_send(docket, pages, judges), max(engine.batch_size for engine in judges)):
            awake = [claim for claim in claims if not recorder.is_resting(claim)]
            hearings, deferred = recorder.hearings_of(awake), report.deferred
            try:
                walk.decide(hearings)
            finally:
                # Also when a signal ends the run, since the answers so far are paid for.
                recorder.save(hearings)
            done += len(claims)
            report.failed += len(claims) - len(awake)
            is_spent = hearings and report.deferred - deferred == len(hearings)
            if all(map(self.router.is_down, judges)):
                report.failed += max(0, total - done)
                break
            if is_spent and not any(hearing.milliseconds for hearing in hearings):
                report.deferred += max(0, total - done)
                break
        self._may_go_on(total, total)
        report.cost, report.tokens = budget.cost, sum(engine.meter.tokens for engine in judges)

    def _may_go_on(self, done: int, total: int) -> bool:
        self._counts = done, total
        if self._progress:
            self._progress(done, total)
        return not (self._should_stop and self._should_stop())


def _move_out_of_the_cache(layout: Layout) -> None:
    """Earlier releases kept what `scan --deep` had paid for in the cache, which may be deleted."""
    for name in (VERDICTS_FILE, READINGS_FILE, SPENDING_FILE):
        if old := read_file(layout.cache_dir / name):
            layout.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(layout.state_dir / name, old.rstrip(b"\n"), b"\n", read_file(layout.state_dir / name))
            (layout.cache_dir / name).unlink()


@contextlib.contextmanager
def _one_review_at_a_time(layout: Layout, *, in_wiki: bool) -> Iterator[None]:
    """Two would pay twice for the same claims, and each think that it had the whole budget.

    The lock in the wiki holds between users. A review that is not `in_wiki` may not make that one, so it has one of
    its own; and it waits its turn.
    """

    def on_wait() -> None:
        if in_wiki:
            raise ReviewRunning(f"{layout.root}: another deep review is running; try again when it ends")
        log.info("waiting_for_deep_review", wiki=layout.root)

    with contextlib.ExitStack() as locks:
        for folder, is_ours in ((layout.harness_dir, in_wiki), (layout.state_dir, not in_wiki)):
            if is_ours or (folder / _LOCK_FOLDER).is_dir():
                locks.enter_context(folder_lock(folder / _LOCK_FOLDER, on_wait))
        yield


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
