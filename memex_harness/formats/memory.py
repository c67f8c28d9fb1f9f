"""What one look at a wiki leaves for the next look of the same process."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from memex_harness.formats.file_facts import stamp_of

Value = TypeVar("Value")


class Memory(dict[str, Any]):
    """By name. Each user checks that what it finds still holds, so an empty memory gives the same answers."""

    def loaded(self, path: Path, key: str, load: Callable[[], Value]) -> Value:
        """What `load` gave under this key, for as long as the file in the cache that it leaves is the same."""
        value: Value
        known, value = self.pop(path.name, (None, None))
        if known != (key, _stamp_of(path)):
            if known:
                del value
                # An index is few objects and many megabytes, so the collector would not come for it by itself.
                gc.collect()
            value = load()
        if stamp := _stamp_of(path):
            self[path.name] = (key, stamp), value
        return value


def _stamp_of(path: Path) -> list[int]:
    try:
        return stamp_of(path.stat())
    except OSError:
        return []
