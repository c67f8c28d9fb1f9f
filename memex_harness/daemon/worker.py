"""A process that runs one wiki's jobs, one at a time, and stays loaded between them until it is released.

A job that hangs can be killed, one that crashes fails alone, and the memory of a large scan goes back to the system.
The processes are forks of a server that has the program imported, so they start in milliseconds.
"""

import contextlib
import gc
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
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from memex_harness.errors import HarnessError, cause_of, with_file
from memex_harness.parallel import when_parent_ends

Result = TypeVar("Result")
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["memex_harness.daemon.preload"])
_SECONDS_TO_EXIT = 2
_SECONDS_BETWEEN_BEATS = 0.1
# The fork server's socket lies up to 40 bytes below the temp folder, and a socket's path ends at 107.
_LONGEST_TEMP_FOLDER = 64
# Whatever a library or a plug-in piles up, it piles up for no longer than this.
MOST_JOBS_A_PROCESS = 500


class JobFailed(HarnessError):
    """A job ended without a result. `trace` is the traceback, if a bug was the cause."""

    def __init__(self, cause: str, trace: str | None = None) -> None:
        super().__init__(cause, trace)
        self.cause, self.trace = cause, trace

    def __str__(self) -> str:
        return self.cause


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


class Worker:
    """Its process starts with the first job. `stop` and `kill` are for other threads."""

    def __init__(self) -> None:
        self._running: tuple[BaseProcess, Connection] | None = None
        # Set once the process has its own process group and signal handlers.
        self._pid: int | None = None
        # By its present process.
        self.jobs_done = 0
        self.is_stopping = False
        if len(tempfile.gettempdirb()) > _LONGEST_TEMP_FOLDER:
            tempfile.tempdir = "/tmp"

    def run(
        self, job: Callable[[Supervisor], Result], hung_seconds: float, on_beat: Callable[[], object] = lambda: None
    ) -> Result:
        """`job` must be picklable. Raises `JobFailed`, and the next job then gets a new process."""
        # Between jobs a process sends nothing, so what can be read is the end of its pipe.
        if self._running and self._running[1].poll():
            self.release()
        process, pipe = self._running = self._running or _start()
        try:
            pipe.send(job)
            outcome = self._await_outcome(process, pipe, hung_seconds, on_beat)
        except (EOFError, ConnectionError):
            self.release()
            raise JobFailed(f"the job's process died (exit status {process.exitcode})") from None
        self.jobs_done += 1
        if isinstance(outcome, JobFailed) or self.jobs_done >= MOST_JOBS_A_PROCESS:
            self.release()
        if isinstance(outcome, JobFailed):
            raise outcome
        result: Result = outcome[0]
        return result

    def release(self) -> None:
        """Ends the process, which gives its memory back."""
        if self._running:
            process, pipe = self._running
            pipe.close()
            process.join(_SECONDS_TO_EXIT)
            if process.is_alive():
                self.kill()
        self._running, self._pid, self.jobs_done = None, None, 0

    def interrupt(self) -> None:
        """Asks the job in hand, and any other in this process, to end after its present step."""
        if pid := self._pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)

    def stop(self) -> None:
        """As `interrupt`, for good."""
        self.is_stopping = True
        self.interrupt()

    def kill(self) -> None:
        if pid := self._pid:
            _kill(pid)

    def _await_outcome(
        self, process: BaseProcess, pipe: Connection, hung_seconds: float, on_beat: Callable[[], object]
    ) -> Any:
        while pipe.poll(hung_seconds):
            if (message := pipe.recv()) is not None:
                return message
            self._pid = process.pid
            if self.is_stopping:
                self.interrupt()
            on_beat()
        self.kill()
        return JobFailed(f"killed after {hung_seconds:g} s without progress (daemon.hung_seconds)")


def _start() -> tuple[BaseProcess, Connection]:
    ours, theirs = _FORKS.Pipe()
    process = _FORKS.Process(target=_serve, args=(theirs,))
    with theirs:
        try:
            process.start()
        except FileNotFoundError:
            raise ForkServerLost from None
    return process, ours


def _serve(pipe: Connection) -> None:
    supervisor = Supervisor(pipe)
    # Out of reach of the terminal's Ctrl-C.
    os.setsid()
    signal.signal(signal.SIGINT, lambda *_: sys.exit(128 + signal.SIGINT))
    signal.signal(signal.SIGTERM, lambda *_: setattr(supervisor, "wants_stop", True))
    # A hung orphan would hold the wiki's lock against the next daemon.
    when_parent_ends(lambda: _kill(os.getpid()))
    with contextlib.suppress(EOFError, ConnectionError):
        supervisor.beat()
        while True:
            pipe.send(_outcome_of(pipe.recv(), supervisor))
            # The look at the wiki that has just been replaced is many megabytes.
            gc.collect()


def _outcome_of(job: Callable[[Supervisor], object], supervisor: Supervisor) -> tuple[object] | JobFailed:
    try:
        return (job(supervisor),)
    except HarnessError as error:
        return JobFailed(cause_of(error))
    except OSError as error:
        return JobFailed(with_file(error))
    except Exception as error:
        return JobFailed(cause_of(error), traceback.format_exc())


def _kill(pid: int) -> None:
    """An interrupt first lets the job end the commands that it started, and save answers that are paid for."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGINT)
        for _ in range(_SECONDS_TO_EXIT * 20):
            time.sleep(0.05)
            os.kill(pid, 0)
        os.killpg(pid, signal.SIGKILL)
