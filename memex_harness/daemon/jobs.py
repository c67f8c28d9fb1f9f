"""What the daemon's child processes do."""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.daemon.worker import Supervisor
from memex_harness.errors import HarnessError, Problem
from memex_harness.layout import Layout
from memex_harness.logs import configure_logging, log
from memex_harness.ops.status import WikiStatus, read_status
from memex_harness.settings import Settings
from memex_harness.settings.tables import DaemonSettings
from memex_harness.store.lock import GaveUpWaiting
from memex_harness.store.pending import Backlog
from memex_harness.sweep.tick import tick
from memex_harness.sweep.tick_report import TickReport
from memex_harness.wiki import Wiki

# Bounds a tick's memory, and how long it keeps a manual one waiting.
_PAGES_A_TICK = 5000
_SECONDS_FOR_RETRIES = 5.0
_REVIEW_NICENESS = 10
_open: dict[Path, Wiki] = {}


@dataclass(frozen=True)
class ServedWiki:
    layout: Layout
    settings: Settings
    # Relative paths in the settings start here.
    start_folder: Path

    def enter(self) -> Wiki:
        """In the worker, which keeps the one `Wiki` from job to job."""
        configure_logging(self.settings.daemon.log_level, self.settings.daemon.log_format)
        with contextlib.suppress(OSError):
            os.chdir(self.start_folder)
        if not (wiki := _open.get(self.layout.root)) or wiki.settings != self.settings:
            wiki = _open[self.layout.root] = Wiki(self.layout, self.settings)
        wiki.refresh(self.layout)
        return wiki


@dataclass(frozen=True)
class Ticked:
    report: TickReport
    # Only if there are metrics to show it.
    status: WikiStatus | None
    # Changes with any page or chapter. Only if there are reviews to wake.
    pages_digest: str


@dataclass(frozen=True)
class Reviewed:
    counts: dict[str, int]
    # Claims left for a later review by the budget or a stop.
    deferred: int
    problems: list[Problem]


def seconds_until_due(backlog: Backlog, settings: DaemonSettings) -> float | None:
    """None if no page is pending."""
    if not backlog.pages:
        return None
    is_full = backlog.pages >= settings.batch_pages
    return 0.0 if is_full else max(0.0, settings.batch_wait_seconds - backlog.oldest_seconds)


def check_corpus(target: ServedWiki, _supervisor: Supervisor) -> None:
    target.enter().check_readable()


def warm_up(target: ServedWiki, supervisor: Supervisor) -> None:
    # Whatever is wrong with the wiki, a tick says.
    with contextlib.suppress(HarnessError, OSError):
        target.enter().warm_up(supervisor.beat)


def tick_if_due(target: ServedWiki, supervisor: Supervisor) -> Ticked | None:
    """None if it was stopped while another process held the wiki's lock."""
    wiki, layout, settings = target.enter(), target.layout, target.settings
    deadline = float("inf")

    def is_due(backlog: Backlog) -> bool:
        nonlocal deadline
        if not backlog.pages:
            # Only pages that failed before are left, and trying them again must not hold up the next edit.
            deadline = time.monotonic() + _SECONDS_FOR_RETRIES
        return seconds_until_due(backlog, settings.daemon) == 0

    def should_stop() -> bool:
        supervisor.beat()
        return supervisor.wants_stop or time.monotonic() > deadline

    def on_wait() -> None:
        log.info("tick_waiting_for_lock", wiki=layout.root)

    try:
        report = tick(wiki, is_due=is_due, max_pages=_PAGES_A_TICK, should_stop=should_stop, on_wait=on_wait)
    except GaveUpWaiting:
        return None
    status = read_status(layout, settings) if settings.daemon.has_metrics else None
    return Ticked(report, status, _pages_digest(wiki.auditor) if settings.daemon.deep_seconds else "")


def _pages_digest(auditor: Auditor) -> str:
    pages = auditor.catalog.articles.items()
    return cache.digest(auditor.corpus_digest, *(f"{slug} {file.digest}" for slug, file in pages))


def review(target: ServedWiki, supervisor: Supervisor) -> Reviewed | None:
    """None if another process is reviewing the wiki."""
    from memex_harness.judge.review import ReviewRunning, run_deep

    target.enter()
    # A local model takes every core, and scans come first.
    os.nice(_REVIEW_NICENESS)
    try:
        report = run_deep(
            target.layout, target.settings, progress=supervisor.beat, should_stop=lambda: supervisor.wants_stop
        )
    except ReviewRunning:
        return None
    return Reviewed(report.counts(), report.deferred, report.problems)
