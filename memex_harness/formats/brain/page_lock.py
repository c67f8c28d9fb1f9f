"""GBrain's own page lock, so that its writers and ours take turns."""

import contextlib
import datetime
import hashlib
import os
import random
import secrets
import time
from collections.abc import Iterator
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.store.lock import folder_lock

_STALE_SECONDS = 300
_LONGEST_POLL_SECONDS = 0.1


def lock_path(slug: str) -> Path:
    home = Path(os.environ.get("GBRAIN_HOME", "").strip() or Path.home())
    if not home.is_absolute():
        raise HarnessError(f"GBRAIN_HOME={home}: GBrain needs a full path here")
    name = hashlib.sha256(os.fsencode(slug)).hexdigest()
    return home / ".gbrain" / "page-locks" / f"{name}.lock"


@contextlib.contextmanager
def page_lock(slug: str, wait_seconds: float) -> Iterator[None]:
    path = lock_path(slug)
    path.parent.mkdir(parents=True, exist_ok=True)
    token = secrets.token_hex(16)
    deadline = time.monotonic() + wait_seconds
    while not _create(path, token):
        if _remove_if_stale(path):
            continue
        if time.monotonic() >= deadline:
            raise HarnessError(
                f"{slug}: another writer has held the page's lock for over {wait_seconds:g} s ({path}); "
                "nothing was written"
            )
        time.sleep(random.uniform(0, _LONGEST_POLL_SECONDS))
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            if path.read_bytes().split(b"\n")[2:3] == [token.encode()]:
                path.unlink()


def _create(path: Path, token: str) -> bool:
    try:
        file = path.open("x", encoding="utf-8")
    except FileExistsError:
        return False
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    try:
        with file:
            file.write(f"{os.getpid()}\n{now}\n{token}\n")
    except OSError:
        path.unlink()
        raise
    return True


def _remove_if_stale(path: Path) -> bool:
    # Two waiters may both find the lock stale, and the slower must not remove the lock that the faster then took.
    with folder_lock(path.parent), contextlib.suppress(FileNotFoundError):
        if time.time() - path.lstat().st_mtime >= _STALE_SECONDS:
            path.unlink()
            return True
    return False
