"""The daemon's main loop: it starts the wikis' work, answers signals and keeps systemd informed."""

import os
import signal
from collections.abc import Sequence
from datetime import UTC
from functools import partial
from pathlib import Path

from apscheduler.schedulers.background import BackgroundScheduler

from memex_harness import __version__
from memex_harness.daemon import jobs
from memex_harness.daemon.exporter import Exporter
from memex_harness.daemon.job_thread import JobThread
from memex_harness.daemon.notify import Notifier
from memex_harness.daemon.signals import Signals
from memex_harness.daemon.upgrade import Upgrade
from memex_harness.daemon.wiki_schedule import WikiSchedule
from memex_harness.daemon.worker import JobFailed, Worker
from memex_harness.errors import HarnessError
from memex_harness.formats.discovery import find_layout, wiki_roots
from memex_harness.logs import configure_logging, log
from memex_harness.settings import Settings
from memex_harness.settings.sources import load_settings, with_reviews

_CHECK_SECONDS = 5.0
# While it waits for its jobs to end.
_SECONDS_BETWEEN_LOOKS, _EXTENSION_SECONDS = 0.1, 30


class Daemon:
    def __init__(self, wiki: Path | None, config: Path | None, assignments: Sequence[str], deep: bool) -> None:
        self._config, self._assignments, self._deep = config and config.absolute(), assignments, deep
        self._settings = self._load_settings()
        self._start_folder = Path.cwd()
        # The one wiki to serve; None while the settings list them.
        self._only = None if wiki is None and self._settings.wikis else find_layout(wiki, self._settings).root
        self._upgrade = Upgrade()
        self._notifier = Notifier()
        self._exporter = Exporter()
        # By default a run that is a second late is dropped.
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
        self._schedules: list[WikiSchedule] = []
        # Those of earlier settings, whose jobs may still be finishing a step.
        self._retired: list[JobThread] = []

    def serve(self, signals: Signals) -> None:
        # New interpreters import from their working folder, which may be a wiki, where an agent writes.
        os.chdir("/")
        self._adopt(self._settings)
        self._scheduler.start()
        log.info("daemon_started", version=__version__, pid=os.getpid(), wikis=self._roots)
        self._announce()
        try:
            while (received := signals.next(self._check_seconds)) in (None, signal.SIGHUP):
                if received:
                    self._reload()
                self._check_alive()
                if self._upgrade.is_installed():
                    self._restart(signals)
                    break
        finally:
            self._stop(signals)

    @property
    def _roots(self) -> list[str]:
        return [str(wiki.root) for wiki in self._schedules]

    @property
    def _check_seconds(self) -> float:
        return min(self._notifier.watchdog_seconds / 3 or _CHECK_SECONDS, _CHECK_SECONDS)

    def _load_settings(self) -> Settings:
        assignments = with_reviews(self._config, self._assignments) if self._deep else self._assignments
        return load_settings(self._config, assignments)

    def _adopt(self, settings: Settings) -> None:
        """Raises `HarnessError`, having changed nothing, if the settings cannot be used."""
        if not self._only and not settings.wikis:
            raise HarnessError("the settings list no [[wikis]]")
        roots = wiki_roots(self._only, settings)
        if self._only and not self._schedules:
            self._check_corpus(self._only, settings)
        self._exporter.configure(settings.daemon, roots)
        configure_logging(settings.daemon.log_level, settings.daemon.log_format)
        self._retire()
        self._settings = settings
        self._schedules = [
            WikiSchedule(root, settings, self._start_folder, self._scheduler, self._exporter) for root in roots
        ]
        for wiki in self._schedules:
            wiki.start()

    def _check_corpus(self, root: Path, settings: Settings) -> None:
        """A daemon for one folder that has no corpus was started by mistake. One of a list is retried instead."""
        job = partial(jobs.check_corpus, jobs.ServedWiki(find_layout(root, settings), settings, self._start_folder))
        worker = Worker()
        try:
            worker.run(job, settings.daemon.hung_seconds)
        except JobFailed as failure:
            raise HarnessError(failure.cause) from None
        worker.release()

    def _reload(self) -> None:
        self._notifier.send_reloading()
        try:
            self._adopt(self._load_settings())
        except (HarnessError, OSError) as error:
            log.error("reload_refused", cause=str(error))
        else:
            log.info("settings_reloaded", wikis=self._roots)
        self._announce()

    def _announce(self) -> None:
        self._notifier.send("READY=1", f"STATUS=Serving {', '.join(repr(wiki.root.name) for wiki in self._schedules)}")

    def _check_alive(self) -> None:
        self._retired = [thread for thread in self._retired if thread.is_alive]
        if not all(thread.is_alive for wiki in self._schedules for thread in wiki.threads):
            raise HarnessError("the daemon can start no more jobs; start it again")
        if self._notifier.watchdog_seconds:
            self._notifier.send("WATCHDOG=1")

    def _retire(self) -> None:
        self._scheduler.remove_all_jobs()
        for wiki in self._schedules:
            wiki.stop()
            self._retired += wiki.threads
        self._schedules = []

    def _await_jobs(self, signals: Signals) -> bool:
        """Asks them to end. False if a signal to stop cut the wait short."""
        self._retire()
        while True:
            self._notifier.send("WATCHDOG=1", f"EXTEND_TIMEOUT_USEC={_EXTENSION_SECONDS * 10**6}")
            if signals.next(_SECONDS_BETWEEN_LOOKS) in (signal.SIGTERM, signal.SIGINT):
                return False
            if not any(thread.is_worth_waiting_for for thread in self._retired):
                return True

    def _restart(self, signals: Signals) -> None:
        """It returns only if it was told to stop meanwhile."""
        log.info("daemon_restarting", cause="the program was changed on disk")
        self._notifier.send_reloading()
        if self._await_jobs(signals):
            self._kill_jobs()
            self._upgrade.start()

    def _kill_jobs(self) -> None:
        for thread in self._retired:
            thread.kill()

    def _stop(self, signals: Signals) -> None:
        self._notifier.send("STOPPING=1")
        log.info("daemon_stopping")
        self._await_jobs(signals)
        self._kill_jobs()
        self._scheduler.shutdown()
        log.info("daemon_stopped")
