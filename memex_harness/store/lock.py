"""One writer at a time.

filelock is given our own descriptors, and never a path: `FileLock` opens its file for writing, which a folder does not
allow, and some of its releases empty that file. A lock on a folder leaves nothing behind, holds between all who can
read the folder, and ends with its process.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.layout import Layout
from memex_harness.store.files import make_folder, open_folder
from memex_harness.store.own_folder import keep_out_of_git

_POLL_SECONDS = 0.01


class GaveUpWaiting(HarnessError):
    pass


@contextlib.contextmanager
def lock_if_free(descriptor: int) -> Iterator[bool]:
    """Whether the lock was had."""
    # Here, since commands that only read import this module too.
    import filelock

    is_ours = filelock.lock_descriptor(descriptor, blocking=False)
    try:
        yield is_ours
    finally:
        # Closing would not be enough if a child that was forked meanwhile lives on.
        filelock.unlock_descriptor(descriptor)


@contextlib.contextmanager
def folder_lock(
    folder: Path, on_wait: Callable[[], object] | None = None, give_up: Callable[[], bool] | None = None
) -> Iterator[None]:
    """Calls `on_wait` once if another holds it, and raises `GaveUpWaiting` once `give_up()`. It is not re-entrant."""
    make_folder(folder)
    with open_folder(folder) as descriptor:
        while True:
            with lock_if_free(descriptor) as is_ours:
                if is_ours:
                    yield
                    return
            if on_wait:
                on_wait()
                on_wait = None
            if give_up and give_up():
                raise GaveUpWaiting(f"{folder}: stopped while waiting for another process")
            time.sleep(_POLL_SECONDS)


@contextlib.contextmanager
def wiki_lock(
    layout: Layout, on_wait: Callable[[], object] | None = None, give_up: Callable[[], bool] | None = None
) -> Iterator[None]:
    """Held by whoever writes our files in a wiki."""
    with folder_lock(layout.harness_dir, on_wait, give_up):
        keep_out_of_git(layout)
        yield
