"""One writer at a time. Locking a folder leaves no file, holds between users and ends with the process."""

import contextlib
import fcntl
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.layout import Layout
from memex_harness.store.files import make_folder, open_folder

_POLL_SECONDS = 0.05


class GaveUpWaiting(HarnessError):
    pass


@contextlib.contextmanager
def folder_lock(
    folder: Path, on_wait: Callable[[], object] | None = None, give_up: Callable[[], bool] | None = None
) -> Iterator[None]:
    """Calls `on_wait` once if another holds it, and raises `GaveUpWaiting` once `give_up()`. It is not re-entrant."""
    make_folder(folder)
    with open_folder(folder) as descriptor:
        if not try_lock(descriptor):
            if on_wait:
                on_wait()
            while give_up and not try_lock(descriptor):
                if give_up():
                    raise GaveUpWaiting(f"{folder}: stopped while waiting for another process")
                time.sleep(_POLL_SECONDS)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # Closing would not be enough if a child that was forked meanwhile lives on.
            fcntl.flock(descriptor, fcntl.LOCK_UN)


def wiki_lock(
    layout: Layout, on_wait: Callable[[], object] | None = None, give_up: Callable[[], bool] | None = None
) -> contextlib.AbstractContextManager[None]:
    """Held by whoever writes our files in a wiki."""
    return folder_lock(layout.harness_dir, on_wait, give_up)


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
