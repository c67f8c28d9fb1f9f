"""One wiki in the daemon: when it ticks, and when its uncertain claims are reviewed."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from apscheduler.schedulers.base import BaseScheduler

from memex_harness.daemon import jobs
from memex_harness.daemon.exporter import Exporter
from memex_harness.daemon.isolation import Runner
from memex_harness.daemon.job_thread import JobThread
from memex_harness.daemon.watcher import Watcher
from memex_harness.errors import Problem
from memex_harness.formats.discovery import find_layout
from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.settings import Settings

# Before another try at a backlog that is due and that the last tick could not shrink.
_STUCK_SECONDS = 1.0
_PLACES_NAMED = 10


class WikiSchedule:
    def __init__(
        self, root: Path, settings: Settings, start_folder: Path, scheduler: BaseScheduler, exporter: Exporter
    ) -> None:
        self.root, self._settings, self._start_folder = root, settings, start_folder
        self._scheduler, self._exporter = scheduler, exporter
        self._ticks = JobThread("tick", root, self._tick, partial(exporter.job_failed, root, "tick"))
        self._reviews = JobThread("deep", root, self._review, partial(exporter.job_failed, root, "deep"))
        self.threads = [self._ticks, self._reviews] if settings.daemon.deep_seconds else [self._ticks]
        self._watcher = Watcher(self._ticks.wake)
        self._known: dict[str, set[Problem]] = {}

    def start(self) -> None:
        daemon = self._settings.daemon
        for thread, seconds in zip(self.threads, (daemon.poll_seconds, daemon.deep_seconds), strict=False):
            thread.start()
            # An interval job first fires after a whole interval.
            thread.wake()
            self._scheduler.add_job(thread.wake, "interval", seconds=seconds)

    def stop(self) -> None:
        for thread in self.threads:
            thread.stop()
        self._watcher.close()

    def _target(self) -> jobs.Target:
        """Found anew each time, so a wiki that was missing or has changed its layout needs no restart."""
        return jobs.Target(find_layout(self.root, self._settings), self._settings, self._start_folder)

    def _tick(self, runner: Runner) -> None:
        target, daemon = self._target(), self._settings.daemon
        self._watch(target.layout)
        ticked = runner.run(partial(jobs.tick_if_due, target), daemon.hung_seconds)
        if not ticked:
            return
        # The first tick makes the butler's folder if there is none.
        self._watch(target.layout)
        report = ticked.report
        if (due_in := jobs.seconds_until_due(report.backlog, daemon)) is not None:
            self._tick_in(due_in if due_in or report.pages_scanned else _STUCK_SECONDS)
        self._exporter.job_done(self.root, "tick", report.counts, ticked.status)
        self._warn("tick", report.problems)
        # Pages that stay held are scanned at every poll, which is no news.
        news = report.counts | {"pages_scanned": max(0, report.pages_scanned - report.backlog.held)}
        say = log.info if any(news.values()) else log.debug
        say(
            "tick_done", wiki=self.root, **report.counts, pending=report.backlog.pages, seconds=round(report.seconds, 3)
        )

    def _watch(self, layout: Layout) -> None:
        if self._settings.daemon.watch:
            self._watcher.follow(layout)

    def _tick_in(self, seconds: float) -> None:
        when = datetime.now(UTC) + timedelta(seconds=seconds)
        self._scheduler.add_job(self._ticks.wake, "date", run_date=when, id=f"due:{id(self)}", replace_existing=True)

    def _review(self, runner: Runner) -> None:
        counts, problems = runner.run(partial(jobs.review, self._target()), self._settings.daemon.hung_seconds)
        self._exporter.job_done(self.root, "deep", counts)
        self._warn("deep", problems)
        if any(counts.values()):
            log.info("deep_done", wiki=self.root, **counts)
            self._ticks.wake()

    def _warn(self, job: str, problems: list[Problem]) -> None:
        """Each problem once for as long as it lasts."""
        known, self._known[job] = self._known.get(job, set()), set(problems)
        places: dict[str, list[str]] = defaultdict(list)
        for problem in problems:
            if problem not in known:
                places[problem.cause].append(problem.place)
        # A scanner that fails on every page is one line, and `harness status` has the rest.
        for cause, where in places.items():
            log.warning(f"{job}_problem", wiki=self.root, cause=cause, count=len(where), places=where[:_PLACES_NAMED])
