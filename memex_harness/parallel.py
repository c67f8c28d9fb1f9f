"""Spreads long work over the machine's cores."""

import collections
import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from memex_harness.errors import HarnessError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 4
# Forked workers inherit this, so the function and all that it refers to need no pickling.
_work: list[Callable[[Any], Any]] = []
_WAITING_THREAD = "waiting for the parent to end"


def map_in_order(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in forked processes where there are several items and forking is safe."""
    items = iter(items)
    opening = list(itertools.islice(items, 3))
    # A fork copies one thread, and any lock that another holds stays locked for ever.
    is_alone = sum(thread.name != _WAITING_THREAD for thread in threading.enumerate()) == 1
    can_fork = sys.platform == "linux" and is_alone and not _work and len(opening) == 3
    workers = min(_MOST_WORKERS, len(os.sched_getaffinity(0))) if can_fork else 1
    items = itertools.chain(opening, items)
    return _in_processes(function, items, workers) if workers > 1 else map(function, items)


def map_in_chunks(function: Callable[[Item], Result], items: Sequence[Item], size: int = 16) -> Iterator[Result]:
    """As `map_in_order`, for items so quick that a worker should take several at a time."""
    chunks = (items[at : at + size] for at in range(0, len(items), size))
    return itertools.chain.from_iterable(map_in_order(lambda chunk: list(map(function, chunk)), chunks))


def when_parent_ends(action: Callable[[], object]) -> None:
    """For a process that `multiprocessing` started. The thread that waits holds no lock, so forking stays safe."""
    import multiprocessing

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    threading.Thread(target=wait, name=_WAITING_THREAD, daemon=True).start()


def _in_processes(function: Callable[[Item], Result], items: Iterator[Item], workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import Future
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    if multiprocessing.current_process().daemon:
        yield from map(function, items)
        return
    _work.append(function)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    waiting: collections.deque[Future[Result]] = collections.deque()
    try:
        for item in items:
            waiting.append(pool.submit(_run, item))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise HarnessError("a worker process was killed, perhaps for want of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)
        _work.clear()


def _run(item: object) -> Any:
    return _work[0](item)


def _start_worker() -> None:
    """The parent decides when to stop, and a worker must not outlive it holding its locks."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pool ends its workers with this signal when one of them has died, so the parent's handler must not stay.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    when_parent_ends(lambda: os._exit(1))
