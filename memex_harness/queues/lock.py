"""One writer at a time among the harness's own processes and threads."""

import contextlib
import fcntl
import time
from collections.abc import Callable, Iterator

from memex_harness.errors import HarnessError
from memex_harness.queues.files import make_folder, open_folder
from memex_harness.wiki.layout import Layout

_POLL_SECONDS = 0.05


class GaveUpWaiting(HarnessError):
    pass


@contextlib.contextmanager
def wiki_lock(
    layout: Layout, on_wait: Callable[[], object] | None = None, give_up: Callable[[], bool] | None = None
) -> Iterator[None]:
    """Calls `on_wait` once if another holds it, and raises `GaveUpWaiting` once `give_up()`. It is not re-entrant.

    The lock is on the harness's folder itself: it leaves no file to commit, holds between users, and dies with its
    process.
    """
    make_folder(layout.harness_dir)
    with open_folder(layout.harness_dir) as descriptor:
        if not _try_lock(descriptor):
            if on_wait:
                on_wait()
            while give_up and not _try_lock(descriptor):
                if give_up():
                    raise GaveUpWaiting(f"{layout.root}: stopped while waiting for another tick")
                time.sleep(_POLL_SECONDS)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        try:
            yield
        finally:
            # Closing would not be enough if a child that was forked meanwhile lives on.
            fcntl.flock(descriptor, fcntl.LOCK_UN)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
