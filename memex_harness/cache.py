"""Where whatever can be rebuilt is kept, and the digests that say what it was built from."""

import functools
import os
from pathlib import Path

import xxhash


def digest(*parts: str | bytes) -> str:
    joined = b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)
    return xxhash.xxh3_128_hexdigest(joined)


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memex-harness"


def wiki_cache(root: Path) -> Path:
    return cache_home() / "wikis" / digest(os.fsencode(root))[:16]


@functools.cache
def code_digest() -> str:
    """Changes with any file of the program, so that no cache outlives the rules that filled it."""
    package = Path(__file__).parent
    files = sorted(Path(folder, name) for folder, _, names in os.walk(package) for name in names)
    return digest(*(file.read_bytes() for file in files if file.suffix in {".py", ".json"}))
