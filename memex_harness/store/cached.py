"""Files in the cache. A damaged, missing or read-only one costs time and nothing else."""

import contextlib
import mmap
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import orjson
import xxhash

from memex_harness import cache
from memex_harness.layout import Layout
from memex_harness.store.files import replace_file, withdraw_access

_DIGEST_LENGTH = 32
_CHECKED_AT_ONCE = 2**25
_FILES_A_CACHE = 64

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """Values that can be worked out again: one for each page, or just one.

    Each is kept with a key, a digest of all that it was made from, and is found only under that key and by the same
    version of this program. The pages are spread over several files, so that one page costs one small read.
    """

    def __init__(
        self, layout: Layout, name: str, revive: Callable[[Any], Value] = lambda stored: stored, *, version: str = ""
    ) -> None:
        """`revive` makes a value from its JSON form, which is what its `to_json` gives if it has one.

        With a `version` of their own, values outlive an upgrade.
        """
        self._path, self._revive, self._version = layout.cache_dir / name, revive, version
        self._stored: dict[str, dict[str, Any]] = {}
        self._unsaved: dict[str, tuple[str, Value]] = {}

    def get(self, key: str = "", slug: str = "") -> Value | None:
        if unsaved := self._unsaved.get(slug):
            return unsaved[1] if unsaved[0] == key else None
        stored_key, value = self._entries(_file_of(slug)).get(slug, (None, None))
        return self._revive(value) if stored_key == key else None

    def last(self, slug: str) -> Value | None:
        """The page's value as it was saved, under whatever key."""
        entry = self._entries(_file_of(slug)).get(slug)
        return self._revive(entry[1]) if entry else None

    def saved_at(self) -> int:
        """When a value was last saved, in nanoseconds since the epoch; 0 if none was."""
        return max((file.stat().st_mtime_ns for file in self._path.parent.glob(f"{self._path.name}.*")), default=0)

    def put(self, value: Value, key: str = "", slug: str = "") -> None:
        """The one value is written at once, a page's at `save`."""
        self._unsaved[slug] = key, value
        if not slug:
            self._write(_file_of(slug), self._unsaved)

    def get_or_make(self, key: str, make: Callable[[], Value]) -> Value:
        if (value := self.get(key)) is None:
            self.put(value := make(), key)
        return value

    def save(self, slugs: Container[str]) -> None:
        """Pages that are no longer among `slugs` are forgotten."""
        changed: dict[str, dict[str, Any]] = {}
        for slug, entry in self._unsaved.items():
            changed.setdefault(_file_of(slug), {})[slug] = entry
        for file, news in changed.items():
            kept = {slug: entry for slug, entry in (self._entries(file) | news).items() if slug in slugs}
            self._write(file, kept)
        self._unsaved.clear()

    def _write(self, file: str, entries: dict[str, Any]) -> None:
        plain = {
            slug: (key, value.to_json() if hasattr(value, "to_json") else value)
            for slug, (key, value) in entries.items()
        }
        # orjson knows no named tuples.
        store(Path(f"{self._path}{file}"), [orjson.dumps([self._version or cache.code_digest(), plain], tuple)])
        self._stored.pop(file, None)

    def _entries(self, file: str) -> dict[str, Any]:
        if file not in self._stored:
            stored = load(Path(f"{self._path}{file}"))
            version, entries = orjson.loads(stored[:-_DIGEST_LENGTH]) if stored else (None, {})
            self._stored[file] = entries if stored and version == (self._version or cache.code_digest()) else {}
        return self._stored[file]


def _file_of(slug: str) -> str:
    return f".{int(cache.digest(slug)[:2], 16) % _FILES_A_CACHE}" if slug else ".json"


def store(path: Path, chunks: Sequence[bytes | memoryview]) -> bool:
    """Replaces the file with the chunks and their checksum. False if it could not be written."""
    checksum = xxhash.xxh3_128()
    for chunk in chunks:
        checksum.update(chunk)
    with contextlib.suppress(OSError):
        make_private_folder(path.parent)
        return replace_file(path, *chunks, checksum.hexdigest().encode(), rebuildable=True)
    return False


def make_private_folder(folder: Path) -> None:
    """The cache holds the text of pages, whoever may read those, so each of its folders is its user's alone."""
    home = cache.cache_home()
    home.mkdir(parents=True, exist_ok=True)
    for part in [*(above for above in reversed(folder.parents) if home in above.parents), folder]:
        part.mkdir(mode=0o700, parents=True, exist_ok=True)
        withdraw_access(part, 0o077)


def load(path: Path) -> mmap.mmap | None:
    """The file, mapped, if it is as `store` wrote it. It ends with the checksum."""
    try:
        with path.open("rb") as file:
            stored = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return None
    checksum, contents = xxhash.xxh3_128(), memoryview(stored)[:-_DIGEST_LENGTH]
    for at in range(0, len(contents), _CHECKED_AT_ONCE):
        checksum.update(contents[at : at + _CHECKED_AT_ONCE])
        if len(contents) > _CHECKED_AT_ONCE:
            # Checking pages a large file in, and its reader needs little of it.
            stored.madvise(mmap.MADV_DONTNEED, at, _CHECKED_AT_ONCE)
    return stored if checksum.hexdigest().encode() == stored[-_DIGEST_LENGTH:] else None
