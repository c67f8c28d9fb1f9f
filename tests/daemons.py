"""A real `harness run`, and what it logs. Name this in `pytest_plugins` for `start`. PYTEST_DONT_REWRITE"""

import inspect
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from benchmarks.usage import children_of
from tests.wikis import HARNESS

FABRICATED = "> The ferry was the pride of a mighty empire of gold. (AB-001-001)"
SOUND = "> The villagers afterwards raised money for a stone bridge with five arches. (AB-001-005)"
# Far longer than any test, so that what happens was not brought about by this clock.
NEVER = 86400


def patience():
    """Seconds to wait for what takes one or two; more on a machine that has more to run than it has cores."""
    return 20 * max(1, os.getloadavg()[0] / len(os.sched_getaffinity(0)))


def eventually(condition, describe=None):
    """The condition's first true value. A failure gives `describe()`, or else the condition's source."""
    deadline = time.monotonic() + patience()
    while not (found := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"waited in vain for {describe() if describe else inspect.getsource(condition).strip()}")
        time.sleep(0.02)
    return found


def has_ended(pid):
    """A zombie's other threads may live a moment longer, and hold its pipes open."""
    try:
        status = Path(f"/proc/{pid}/status").read_text()
        return "\nState:\tZ" in status and "\nThreads:\t1\n" in status
    except (FileNotFoundError, ProcessLookupError):
        return True


def open_tasks(wiki):
    queue = wiki.root / "logs/butler/queue.md"
    lines = queue.read_text(encoding="utf-8").split("\n") if queue.exists() else []
    return sorted(line.split(" | ")[1] for line in lines if line.startswith("- [ ]"))


class Daemon:
    def __init__(self, log_file, arguments, settings, environment=(), cwd=None):
        assignments = [word for key, value in settings.items() for word in ("--set", f"daemon.{key}={value}")]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("NOTIFY_", "WATCHDOG_"))}
        self.log_file = log_file
        with log_file.open("wb") as stderr:
            command = [HARNESS[0], "-P", *HARNESS[1:], "run", *map(str, arguments), *assignments]
            self.process = subprocess.Popen(command, stderr=stderr, env=inherited | dict(environment), cwd=cwd)

    def events(self, key):
        lines = self.log_file.read_text(encoding="utf-8").split("\n")[:-1]
        return [line for line in map(json.loads, lines) if line["event"] == key]

    def wait_for(self, key, **fields):
        def found():
            assert self.process.poll() is None, self.log_file.read_text(encoding="utf-8")
            return [event for event in self.events(key) if fields.items() <= event.items()]

        return eventually(found, lambda: f"{key} with {fields} in:\n{self.log_file.read_text(encoding='utf-8')}")[-1]

    def workers(self):
        """They are children of its fork server."""
        return [worker for child in children_of(self.process.pid) for worker in children_of(child)]

    def reload(self):
        self.process.send_signal(signal.SIGHUP)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(patience())


@pytest.fixture
def start(tmp_path):
    daemons = []
    # For what a killed daemon leaves. A socket's path must be shorter than most under `tmp_path`.
    temp = tempfile.TemporaryDirectory()

    def start(*arguments, environment=(), cwd=None, **settings):
        settings = {"batch_pages": 1, "poll_seconds": NEVER, "log_level": "debug"} | settings
        environment = {"TMPDIR": temp.name} | dict(environment)
        daemons.append(Daemon(tmp_path / f"daemon{len(daemons)}.log", arguments, settings, environment, cwd))
        return daemons[-1]

    yield start
    (tmp_path / "open").touch()
    for daemon in daemons:
        daemon.stop()
    temp.cleanup()
