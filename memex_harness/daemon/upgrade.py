"""Starts the daemon again when the program changes on disk.

The old one would go on with half its modules new, and it and a manual tick would undo each other's findings.
"""

import contextlib
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

import memex_harness


class Upgrade:
    """Made before the daemon changes its folder or its environment."""

    def __init__(self) -> None:
        self._folder, self._environment = Path.cwd(), dict(os.environ)
        self._running = self._last_seen = _program_files()

    def is_installed(self) -> bool:
        """Whether the files are new, and the same as at the last call, so that the installer has finished."""
        before, self._last_seen = self._last_seen, _program_files()
        return before == self._last_seen != self._running

    def start(self) -> NoReturn:
        """In this process, so that whoever supervises it sees no exit."""
        # Until the new program has its own handler. It reads the settings anyway.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        with contextlib.suppress(OSError):
            os.chdir(self._folder)
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], self._environment)


def _program_files() -> dict[Path, int]:
    """Each with the time of its last change."""
    files = {}
    for folder, folders, names in os.walk(memex_harness.__path__[0]):
        folders[:] = set(folders) - {"__pycache__"}
        for path in (Path(folder, name) for name in names if name.endswith((".py", ".json"))):
            with contextlib.suppress(OSError):
                files[path] = path.stat().st_mtime_ns
    return files
