"""Files in the cache. A damaged, missing or read-only one costs time and nothing else."""

import contextlib
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson
import xxhash

from memex_harness import cache
from memex_harness.store.files import replace_file, withdraw_access

_DIGEST_LENGTH = 32
_CHECKED_AT_ONCE = 2**25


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


def store_json(path: Path, value: object, version: str = "") -> None:
    store(path, [orjson.dumps([version or cache.code_digest(), value])])


def load_json(path: Path, version: str = "") -> Any | None:
    """What `store_json` wrote under this version, by default that of this very program; else None."""
    if not (stored := load(path)):
        return None
    written_by, value = orjson.loads(stored[:-_DIGEST_LENGTH])
    return value if written_by == (version or cache.code_digest()) else None
