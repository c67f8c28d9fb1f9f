"""Spreads long work over the machine's cores."""

import collections
import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from memex_harness.errors import HarnessError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 4
# Forked workers inherit this, so the function and all that it refers to need no pickling.
_work: list[Callable[[Any], Any]] = []


def map_in_order(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in forked processes where there are several items and forking is safe."""
    items = iter(items)
    opening = list(itertools.islice(items, 3))
    # A fork copies one thread, and any lock that another holds stays locked for ever.
    can_fork = sys.platform == "linux" and threading.active_count() == 1 and not _work and len(opening) == 3
    workers = min(_MOST_WORKERS, len(os.sched_getaffinity(0))) if can_fork else 1
    items = itertools.chain(opening, items)
    return _in_processes(function, items, workers) if workers > 1 else map(function, items)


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
    import multiprocessing

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
