"""Where whatever can be rebuilt is kept, and the digests that say what it was built from."""

import contextlib
import functools
import io
import mmap
import os
from collections.abc import Collection
from pathlib import Path

import xxhash


def digest(*parts: str | bytes) -> str:
    joined = b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)
    return xxhash.xxh3_128_hexdigest(joined)


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memex-harness"


def wiki_cache(root: Path) -> Path:
    return cache_home() / "wikis" / digest(os.fsencode(root))[:16]


def wiki_caches_holding(texts: Collection[str]) -> list[Path]:
    """The caches, of whatever wiki, in which a file has one of the texts."""
    sought = [text.encode() for text in texts]
    caches = sorted((cache_home() / "wikis").glob("*/"))
    return [folder for folder in caches if any(_holds(file, sought) for file in folder.rglob("*") if file.is_file())]


def _holds(path: Path, sought: list[bytes]) -> bool:
    # A file may be empty, or be replaced by a running tick.
    with (
        contextlib.suppress(ValueError, FileNotFoundError),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents,
    ):
        return any(contents.find(text) >= 0 for text in sought)
    return False


@functools.cache
def code_digest() -> str:
    """Changes with any file of the program, so that no cache outlives the rules that filled it."""
    found = (f"{folder}/{name}" for folder, _, names in os.walk(Path(__file__).parent) for name in names)
    return digest(*(_contents(file) for file in sorted(found) if file.endswith((".py", ".json"))))


def _contents(path: str) -> bytes:
    """In half the time of `Path.read_bytes`."""
    with io.FileIO(path) as file:
        return file.readall()
