"""When one wiki's claims are reviewed: after a tick that brought new ones, and again while some are left over."""

import time
from collections.abc import Callable
from functools import partial

from memex_harness.daemon import jobs
from memex_harness.daemon.worker import Worker
from memex_harness.logs import log

# While a review goes on, a tick turns its verdicts so far into tasks this often.
_SECONDS_BETWEEN_TICKS = 5.0
# A review that has run this long starts again if pages have changed, so that it takes their claims in.
_SECONDS_BEFORE_RESTART = 60.0


class ReviewSchedule:
    """`run` belongs to the review's thread, and the rest to others."""

    def __init__(self, wake_review: Callable[[], None], wake_tick: Callable[[], None]) -> None:
        self._wake_review, self._wake_tick = wake_review, wake_tick
        self._pages_digest = ""
        # Whether the last review failed or left claims unasked, and whether the budget was why.
        self._has_leftovers, self._is_budget_spent = True, False
        self._was_locked_out = False

    def after_tick(self, pages_digest: str, has_scanned: bool) -> None:
        """For a tick that left no backlog. Pages that it did not scan may have changed too: a manual tick took them."""
        has_changed, self._pages_digest = pages_digest != self._pages_digest, pages_digest
        if has_changed or has_scanned or self._was_locked_out:
            self._wake_review()

    def at_interval(self) -> None:
        self._is_budget_spent = False
        if self._has_leftovers:
            self._wake_review()

    def run(self, worker: Worker, target: Callable[[], jobs.ServedWiki], hung_seconds: float) -> jobs.Reviewed | None:
        """None if there was no review."""
        # Until the next interval, or each tick would renew the budget of a run.
        if self._is_budget_spent:
            return None
        started = last_tick = time.monotonic()
        pages_digest, was_interrupted = self._pages_digest, False

        def on_beat() -> None:
            nonlocal last_tick, was_interrupted
            now = time.monotonic()
            if now - last_tick > _SECONDS_BETWEEN_TICKS:
                last_tick = now
                self._wake_tick()
            if now - started > _SECONDS_BEFORE_RESTART and self._pages_digest != pages_digest and not was_interrupted:
                was_interrupted = True
                worker.interrupt()

        self._has_leftovers = True
        wiki = target()
        try:
            reviewed = worker.run(partial(jobs.review, wiki), hung_seconds, on_beat)
        finally:
            # A model is most of the daemon's memory, and it loads in a small part of a review's time.
            worker.release()
        if not reviewed and not self._was_locked_out:
            log.info("deep_waiting_for_lock", wiki=wiki.layout.root)
        self._was_locked_out = not reviewed
        if not reviewed:
            return None
        self._has_leftovers = bool(reviewed.deferred or reviewed.problems)
        self._is_budget_spent = bool(reviewed.deferred) and not (was_interrupted or reviewed.problems)
        if any(reviewed.counts.values()):
            self._wake_tick()
        return reviewed
