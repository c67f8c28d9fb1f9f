"""One kind of work on one wiki, on a thread of its own, so that it waits for no other."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from memex_harness.daemon.worker import ForkServerLost, JobFailed, Worker
from memex_harness.errors import HarnessError, cause_of
from memex_harness.logs import log

# A save or a checkout is a burst of events, and one run serves them all.
_SETTLE_SECONDS = 0.02


class JobThread:
    """Calls `work` after each `wake`, never twice at once. Wakes during a run make one more run."""

    def __init__(self, name: str, root: Path, work: Callable[[Worker], None], on_failure: Callable[[], None]) -> None:
        self._name, self._root, self._work, self._on_failure = name, root, work, on_failure
        self._last_failure: str | None = None
        self._worker = Worker()
        self._deadline = float("inf")
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._serve, name=f"{name}:{root}", daemon=True)

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    @property
    def is_worth_waiting_for(self) -> bool:
        return self.is_alive and time.monotonic() < self._deadline

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, patience_seconds: float) -> None:
        """Asks the job in hand to end after its present step."""
        self._deadline = time.monotonic() + patience_seconds
        self._stopped.set()
        self._woken.set()
        self._worker.stop()

    def kill(self) -> None:
        """The next daemon repeats what the job in hand left undone."""
        if self.is_alive:
            self._worker.kill()
            self._thread.join(1)

    def _serve(self) -> None:
        try:
            self._work_when_woken()
        finally:
            self._worker.release()

    def _work_when_woken(self) -> None:
        while self._woken.wait() and not self._stopped.wait(_SETTLE_SECONDS):
            self._woken.clear()
            try:
                self._work(self._worker)
            except ForkServerLost:
                self._failed("the daemon's socket in the temp folder was deleted")
                return
            except JobFailed as failure:
                self._failed(failure.cause, exception=failure.trace)
            except Exception as error:
                self._worker.release()
                self._failed(cause_of(error), exc_info=not isinstance(error, HarnessError | OSError))
            else:
                if self._last_failure:
                    log.info(f"{self._name}_recovered", wiki=self._root)
                self._last_failure = None
            # `stop` may have set the event just before it was cleared.
            if self._stopped.is_set():
                return

    def _failed(self, cause: str, **trace: object) -> None:
        # A wiki that stays broken is said once, not at every poll.
        if cause != self._last_failure:
            log.error(f"{self._name}_failed", wiki=self._root, cause=cause, **{k: v for k, v in trace.items() if v})
        self._on_failure()
        self._last_failure = cause
