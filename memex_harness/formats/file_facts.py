"""What has been learnt of each file, kept so that only a file that changed is read again."""

import os
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from memex_harness import cache
from memex_harness.errors import HarnessError
from memex_harness.layout import Layout
from memex_harness.store.cached import Cache

LEADS_OUT = "is a link that leads out of the wiki"
# A file can change again within the tick of a coarse clock and keep its times, so a fresh one is always read.
_SETTLED_NS = 2_100_000_000


class FileFacts:
    def __init__(self, layout: Layout, name: str, *settings: str, memory: dict[str, Any] | None = None) -> None:
        """What was learnt under other `settings` is forgotten."""
        self._cache: Cache[dict[str, list[Any]]] = Cache(layout, name)
        self._root, self._key, self._settled = layout.root, cache.digest(*settings), time.time_ns() - _SETTLED_NS
        self._memory, self._name = {} if memory is None else memory, f"{name} {self._key}"
        # Each file's stamp, and its facts.
        self._before: dict[str, list[Any]] = self._memory.get(self._name) or self._cache.get(self._key) or {}
        self._now: dict[str, list[Any]] = {}

    def of(self, name: str, entry: os.DirEntry[str], learn: Callable[[Path], list[Any]]) -> list[Any]:
        """It raises if the file cannot be read, or must not be."""
        if entry.is_symlink() and not real_path(entry.path).is_relative_to(self._root):
            raise HarnessError(LEADS_OUT)
        if not stat.S_ISREG((status := entry.stat()).st_mode):
            raise HarnessError("is not a regular file")
        known, stamp = self._now.get(name) or self._before.get(name), stamp_of(status)
        if not known or known[0] != stamp:
            known = [stamp if status.st_ctime_ns < self._settled else "", learn(Path(entry.path))]
        self._now[name] = known
        facts: list[Any] = known[1]
        return facts

    def is_new(self, name: str) -> bool:
        return name not in self._before

    def last_known(self, name: str) -> list[Any] | None:
        """Of a file that cannot be read now. They are kept for the next look."""
        if known := self._before.get(name):
            self._now[name] = ["", known[1]]
        return known[1] if known else None

    def save(self) -> None:
        """Files that were not asked about are forgotten."""
        self._memory[self._name] = self._now
        if self._now != self._before:
            self._cache.put(self._now, self._key)


def is_file_within(entry: os.DirEntry[str], root: Path) -> bool:
    return os.path.isfile(entry) and real_path(entry.path).is_relative_to(root)  # noqa: PTH113


def stamp_of(status: os.stat_result) -> list[int]:
    """The change time moves with every write, and unlike the modification time it cannot be set back."""
    # The cache holds no number of more than 64 bits.
    return [status.st_size, status.st_mtime_ns % 2**63, status.st_ctime_ns, status.st_ino % 2**63]


def real_path(path: str | Path) -> Path:
    """Unlike `Path.resolve`, it does not raise at a link that loops."""
    return Path(os.path.realpath(path))
