"""Whatever can be rebuilt. A damaged, missing or read-only cache costs time and nothing else."""

import contextlib
import functools
import mmap
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson
import xxhash

_DIGEST_LENGTH = 32
_CHECKED_AT_ONCE = 2**25


def digest(*parts: str | bytes) -> str:
    joined = b"\0".join(part.encode(errors="surrogateescape") if isinstance(part, str) else part for part in parts)
    return xxhash.xxh3_128_hexdigest(joined)


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memex-harness"


def wiki_cache(root: Path) -> Path:
    return cache_home() / "wikis" / digest(str(root))[:16]


@functools.cache
def code_digest() -> str:
    """Changes with any file of the program, so that no cache outlives the rules that filled it."""
    package = Path(__file__).parent
    files = sorted(Path(folder, name) for folder, _, names in os.walk(package) for name in names)
    return digest(*(file.read_bytes() for file in files if file.suffix in {".py", ".json"}))


def store(path: Path, chunks: Iterable[bytes | memoryview]) -> bool:
    """Replaces the file with the chunks and their checksum. False if it could not be written."""
    checksum = xxhash.xxh3_128()
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            with draft.open("wb") as file:
                for chunk in chunks:
                    checksum.update(chunk)
                    file.write(chunk)
                file.write(checksum.hexdigest().encode())
            draft.replace(path)
            return True
    return False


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
    store(path, [orjson.dumps([version or code_digest(), value])])


def load_json(path: Path, version: str = "") -> Any | None:
    """What `store_json` wrote under this version, by default that of this very program; else None."""
    if not (stored := load(path)):
        return None
    written_by, value = orjson.loads(stored[:-_DIGEST_LENGTH])
    return value if written_by == (version or code_digest()) else None
