"""GBrain's own page lock, so that its writers and ours take turns."""

import contextlib
import datetime
import fcntl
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
_OUR_TOKEN = "harness-"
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
    token = f"{_OUR_TOKEN}{secrets.token_hex(16)}"
    deadline = time.monotonic() + wait_seconds
    with contextlib.ExitStack() as held:
        try:
            while not _create(path, token, held):
                if _remove_if_abandoned(path):
                    continue
                if time.monotonic() >= deadline:
                    raise HarnessError(
                        f"{slug}: another writer has held the page's lock for over {wait_seconds:g} s ({path}); "
                        "nothing was written"
                    )
                time.sleep(random.uniform(0, _LONGEST_POLL_SECONDS))
            yield
        finally:
            with contextlib.suppress(FileNotFoundError):
                if _token_in(path.read_bytes()) == token:
                    path.unlink()


def _create(path: Path, token: str, held: contextlib.ExitStack) -> bool:
    try:
        file = held.enter_context(path.open("xb", buffering=0))
    except FileExistsError:
        return False
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    try:
        # The kernel gives this up when we die, which is how another `harness` can tell.
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(f"{os.getpid()}\n{now}\n{token}\n".encode())
    except BaseException:
        path.unlink()
        raise
    return True


def _remove_if_abandoned(path: Path) -> bool:
    """GBrain goes by a lock's age alone, and never by its process id. So do we, for the locks that it made."""
    # Two waiters may both find the lock stale, and the slower must not remove the lock that the faster then took.
    with folder_lock(path.parent), contextlib.suppress(FileNotFoundError):
        if time.time() - path.lstat().st_mtime >= _STALE_SECONDS or _is_ours_and_dead(path):
            path.unlink()
            return True
    return False


def _is_ours_and_dead(path: Path) -> bool:
    with contextlib.suppress(BlockingIOError, PermissionError), path.open("rb") as file:
        if _token_in(file.read()).startswith(_OUR_TOKEN):
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            # Its holder may just have finished, and another writer have taken its place.
            return os.path.samestat(os.fstat(file.fileno()), path.stat())
    return False


def _token_in(lock: bytes) -> str:
    return b"".join(lock.split(b"\n")[2:3]).decode(errors="replace")
