"""Runs each job in a process of its own.

A job that hangs can then be killed, one that crashes fails alone, and the memory of a large scan goes back to the
system. The processes are forks of a server that has the program imported, so they start in milliseconds.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from memex_harness.errors import HarnessError, cause_of, with_file

Result = TypeVar("Result")
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["memex_harness.daemon.preload"])
_SECONDS_TO_EXIT = 2
_SECONDS_BETWEEN_BEATS = 0.1
# The fork server's socket lies up to 40 bytes below the temp folder, and a socket's path ends at 107.
_LONGEST_TEMP_FOLDER = 64


class JobFailed(Exception):
    """A job ended without a result. `trace` is the traceback, if a bug was the cause."""

    def __init__(self, cause: str, trace: str | None = None) -> None:
        super().__init__(cause, trace)
        self.cause, self.trace = cause, trace


class ForkServerLost(Exception):
    """Its socket was deleted from the temp folder. No job can start until the daemon is started again."""


class Supervisor:
    """A job's view of the daemon."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._sending = threading.Lock()
        self._last_beat = 0.0
        self.wants_stop = False

    def beat(self, *_progress: object) -> None:
        """Shows that the job is slow and not hung."""
        with self._sending:
            if time.monotonic() - self._last_beat > _SECONDS_BETWEEN_BEATS:
                self._last_beat = time.monotonic()
                self._pipe.send(None)


class Runner:
    """Runs one job at a time. `stop` and `kill` are for other threads."""

    def __init__(self) -> None:
        self._pid: int | None = None
        self._stopping = False
        if len(tempfile.gettempdirb()) > _LONGEST_TEMP_FOLDER:
            tempfile.tempdir = "/tmp"

    def run(self, job: Callable[[Supervisor], Result], hung_seconds: float) -> Result:
        """`job` must be picklable. Raises `JobFailed`."""
        ours, theirs = _FORKS.Pipe(duplex=False)
        process = _FORKS.Process(target=_work, args=(job, theirs))
        with ours:
            try:
                process.start()
            except FileNotFoundError:
                raise ForkServerLost from None
            finally:
                theirs.close()
            try:
                outcome = self._await_outcome(ours, process.pid, hung_seconds)
                process.join(_SECONDS_TO_EXIT)
            except EOFError:
                process.join(_SECONDS_TO_EXIT)
                raise JobFailed(f"the job's process died (exit status {process.exitcode})") from None
            finally:
                if process.is_alive():
                    self.kill()
                self._pid = None
        if isinstance(outcome, JobFailed):
            raise outcome
        result: Result = outcome[0]
        return result

    def stop(self) -> None:
        """Asks the job to end after the step in hand."""
        self._stopping = True
        if pid := self._pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

    def kill(self) -> None:
        if pid := self._pid:
            _kill(pid)

    def _await_outcome(self, pipe: Connection, pid: int | None, hung_seconds: float) -> Any:
        while pipe.poll(hung_seconds):
            if (message := pipe.recv()) is not None:
                return message
            # The first beat says that the job has its own process group and signal handlers.
            self._pid = pid
            if self._stopping:
                self.stop()
        raise JobFailed(f"killed after {hung_seconds:g} s without progress (daemon.hung_seconds)")


def _work(job: Callable[[Supervisor], object], pipe: Connection) -> None:
    supervisor = Supervisor(pipe)
    # Out of reach of the terminal's Ctrl-C.
    os.setsid()
    signal.signal(signal.SIGINT, lambda *_: sys.exit(128 + signal.SIGINT))
    signal.signal(signal.SIGTERM, lambda *_: setattr(supervisor, "wants_stop", True))
    threading.Thread(target=_die_with_daemon, daemon=True).start()
    supervisor.beat()
    try:
        pipe.send((job(supervisor),))
    except HarnessError as error:
        pipe.send(JobFailed(cause_of(error)))
    except OSError as error:
        pipe.send(JobFailed(with_file(error)))
    except Exception as error:
        pipe.send(JobFailed(cause_of(error), traceback.format_exc()))


def _die_with_daemon() -> None:
    """A hung orphan would hold the wiki's lock against the next daemon."""
    if daemon := multiprocessing.parent_process():
        daemon.join()
        _kill(os.getpid())


def _kill(pid: int) -> None:
    """An interrupt first lets the job end the commands that it started, and save answers that are paid for."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGINT)
        for _ in range(_SECONDS_TO_EXIT * 20):
            time.sleep(0.05)
            os.kill(pid, 0)
        os.killpg(pid, signal.SIGKILL)
