"""One wiki in the daemon: when it ticks, how long its worker stays loaded, and what is logged."""

import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from apscheduler.schedulers.base import BaseScheduler

from memex_harness.daemon import jobs
from memex_harness.daemon.exporter import Exporter
from memex_harness.daemon.job_thread import JobThread
from memex_harness.daemon.review_schedule import ReviewSchedule
from memex_harness.daemon.watcher import Watcher
from memex_harness.daemon.worker import Worker
from memex_harness.errors import Problem
from memex_harness.formats.discovery import find_layout
from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.settings import Settings
from memex_harness.sweep.tick_report import TickReport, remembering_failure

# Before another try at a backlog that is due and that the last tick could not shrink.
_STUCK_SECONDS = 1.0
_PLACES_NAMED = 10
# A wiki is idle, and its worker is let go, once nothing has happened for this many polls.
_POLLS_UNTIL_IDLE = 10
# Python keeps the memory of a scan this large, so a new worker takes over.
_PAGES_OF_A_LARGE_SCAN = 200


class WikiSchedule:
    def __init__(
        self, root: Path, settings: Settings, start_folder: Path, scheduler: BaseScheduler, exporter: Exporter
    ) -> None:
        self.root, self._settings, self._start_folder = root, settings, start_folder
        self._scheduler, self._exporter = scheduler, exporter
        self._ticks = JobThread("tick", root, self._tick, partial(exporter.job_failed, root, "tick"))
        self._reviews = JobThread("deep", root, self._review, partial(exporter.job_failed, root, "deep"))
        self.threads = [self._ticks, self._reviews] if settings.daemon.deep_seconds else [self._ticks]
        self._watcher = Watcher(self._ticks.wake, filter(None, [Path("/dev/stderr"), settings.daemon.metrics_file]))
        self._review_schedule = ReviewSchedule(self._reviews.wake, self._ticks.wake)
        self._known: dict[str, set[Problem]] = {}
        self._last_active: float | None = None

    def start(self) -> None:
        daemon = self._settings.daemon
        for thread in self.threads:
            thread.start()
        # An interval job first fires after a whole interval.
        self._ticks.wake()
        self._scheduler.add_job(self._ticks.wake, "interval", seconds=daemon.poll_seconds)
        if daemon.deep_seconds:
            self._scheduler.add_job(self._review_schedule.at_interval, "interval", seconds=daemon.deep_seconds)

    def stop(self) -> None:
        daemon = self._settings.daemon
        self._ticks.stop(daemon.stop_seconds)
        # An answer on its way is paid for, so it is awaited for as long as it would have been without the stop.
        is_free = self._settings.judge.engines == ["local"]
        self._reviews.stop(daemon.stop_seconds if is_free else max(daemon.stop_seconds, daemon.hung_seconds))
        self._watcher.close()

    def _target(self) -> jobs.ServedWiki:
        """Found anew each time, so a wiki that was missing or has changed its layout needs no restart."""
        return jobs.ServedWiki(find_layout(self.root, self._settings), self._settings, self._start_folder)

    def _tick(self, worker: Worker) -> None:
        target, daemon = self._target(), self._settings.daemon
        self._watch(target.layout)
        # A tick that was killed cannot itself tell `status`.
        with remembering_failure(target.layout):
            ticked = worker.run(partial(jobs.tick_if_due, target), daemon.hung_seconds)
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
        if daemon.deep_seconds and not report.backlog.pages:
            self._review_schedule.after_tick(ticked.pages_digest, bool(news["pages_scanned"]))
        say = log.info if any(news.values()) else log.debug
        say(
            "tick_done", wiki=self.root, **report.counts, pending=report.backlog.pages, seconds=round(report.seconds, 3)
        )
        if any(news.values()) or report.backlog.pages or self._last_active is None:
            self._last_active = time.monotonic()
        if time.monotonic() - self._last_active < _POLLS_UNTIL_IDLE * daemon.poll_seconds:
            self._keep_warm(worker, target, report)
        else:
            worker.release()

    def _keep_warm(self, worker: Worker, target: jobs.ServedWiki, report: TickReport) -> None:
        if report.pages_scanned >= _PAGES_OF_A_LARGE_SCAN:
            worker.release()
        is_cold = not worker.jobs_done or (worker.jobs_done == 1 and not report.pages_scanned)
        if is_cold and not worker.is_stopping and report.backlog.pages < self._settings.daemon.batch_pages:
            worker.run(partial(jobs.warm_up, target), self._settings.daemon.hung_seconds)

    def _watch(self, layout: Layout) -> None:
        if self._settings.daemon.watch:
            self._watcher.follow(layout)

    def _tick_in(self, seconds: float) -> None:
        when = datetime.now(UTC) + timedelta(seconds=seconds)
        self._scheduler.add_job(self._ticks.wake, "date", run_date=when, id=f"due:{id(self)}", replace_existing=True)

    def _review(self, worker: Worker) -> None:
        reviewed = self._review_schedule.run(worker, self._target, self._settings.daemon.hung_seconds)
        if not reviewed:
            return
        self._exporter.job_done(self.root, "deep", reviewed.counts)
        self._warn("deep", reviewed.problems)
        say = log.info if any(reviewed.counts.values()) else log.debug
        say("deep_done", wiki=self.root, **reviewed.counts, deferred=reviewed.deferred)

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
