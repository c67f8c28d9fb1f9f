"""What a process and all those below it use together (Linux only)."""

import contextlib
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Each look walks the processes' page tables, which slows them a little.
_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    # Resident sets, added up. A page that processes share counts once in `pss_mb`.
    rss_mb: float
    pss_mb: float
    open_files: int
    processes: int


def usage_of(pid: int) -> Usage:
    clock_ticks, kilobytes, open_files, family = 0, {"Rss:": 0, "Pss:": 0}, 0, list(family_of(pid))
    for folder in (Path(f"/proc/{member}") for member in family):
        with contextlib.suppress(OSError):
            # User and system time, its own and that of the children that have ended.
            clock_ticks += sum(map(int, (folder / "stat").read_text().rpartition(") ")[2].split()[11:15]))
            for name, size, *_ in map(str.split, (folder / "smaps_rollup").read_text().splitlines()):
                if name in kilobytes:
                    kilobytes[name] += int(size)
            open_files += len(list((folder / "fd").iterdir()))
    rss, pss = (size / 1024 for size in kilobytes.values())
    return Usage(clock_ticks / os.sysconf("SC_CLK_TCK"), rss, pss, open_files, len(family))


def family_of(pid: int) -> Iterator[int]:
    yield pid
    for child in children_of(pid):
        yield from family_of(child)


def children_of(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError):
        for children in list(Path(f"/proc/{pid}").glob("task/*/children")):
            yield from map(int, children.read_text().split())


class PeakMemory:
    """While it is entered, it keeps the highest PSS summed over a process and its workers."""

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._pid, self._left = pid, threading.Event()
        self._thread = threading.Thread(target=self._watch)

    def __enter__(self) -> "PeakMemory":
        self._thread.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._left.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self._left.wait(_SECONDS_BETWEEN_LOOKS):
            self.megabytes = max(self.megabytes, usage_of(self._pid).pss_mb)
