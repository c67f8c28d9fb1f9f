"""Spreads long work over the machine's cores."""

import collections
import contextlib
import gc
import itertools
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from memex_harness.errors import HarnessError
from memex_harness.limits import OBJECTS_BETWEEN_RARE_COLLECTIONS

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 4
_FEWEST_ITEMS, _FEWEST_QUICK_ITEMS = 3, 48
# Results are given in order, so this is how far the other workers can go on while one is in a slow item.
_ITEMS_AHEAD_A_WORKER = 8
# Forked workers inherit this, so the function and all that it refers to need no pickling.
_work: list[Callable[[Any], Any]] = []
_WAITING_THREAD = "waiting for the parent to end"


def map_in_order(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, in forked processes where there are several items and forking is safe."""
    items = iter(items)
    opening = list(itertools.islice(items, _FEWEST_ITEMS))
    workers = _possible_workers() if len(opening) == _FEWEST_ITEMS else 1
    items = itertools.chain(opening, items)
    if workers == 1:
        return map(function, items)
    # Forked now: by the time that a result is asked for, the caller may have started a thread, as for a progress bar.
    results = _in_processes(function, items, workers)
    return itertools.chain([next(results)], results)


def map_in_chunks(function: Callable[[Item], Result], items: Sequence[Item], size: int = 16) -> Iterator[Result]:
    """As `map_in_order`, for items so quick that a worker should take several at a time."""
    if not _is_worth_forking(items):
        return map(function, items)
    return map_chunks(lambda chunk: list(map(function, chunk)), items, size)


def map_chunks(
    function: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], size: int, *, may_fork: bool = True
) -> Iterator[Result]:
    """As `map_in_chunks`, for a function that takes a whole chunk and gives a result for each of its items."""
    spread = map_in_order if may_fork and _is_worth_forking(items) else map
    return itertools.chain.from_iterable(spread(function, _chunks(items, size)))


@contextlib.contextmanager
def meanwhile(prepare: Callable[[], object]) -> Iterator[None]:
    """Runs `prepare` on another core, if one can be had, and waits for it at the end.

    It is for filling a cache, so its result and any failure are dropped: whoever needs the value then meets those.
    """
    import multiprocessing

    def quietly() -> None:
        _start_worker()
        with contextlib.suppress(Exception):
            prepare()

    if _possible_workers() == 1 or multiprocessing.current_process().daemon:
        yield
        return
    helper = multiprocessing.get_context("fork").Process(target=quietly)
    helper.start()
    try:
        yield
        helper.join()
    finally:
        helper.kill()
        helper.join()


def when_parent_ends(action: Callable[[], object]) -> None:
    """For a process that `multiprocessing` started. The thread that waits holds no lock, so forking stays safe."""
    import multiprocessing

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            action()

    threading.Thread(target=wait, name=_WAITING_THREAD, daemon=True).start()


def _is_worth_forking(quick_items: Sequence[object]) -> bool:
    return len(quick_items) >= _FEWEST_QUICK_ITEMS and _possible_workers() > 1


def _possible_workers() -> int:
    # A fork copies one thread, and any lock that another holds stays locked for ever.
    is_alone = sum(thread.name != _WAITING_THREAD for thread in threading.enumerate()) == 1
    if sys.platform != "linux" or not is_alone or _work:
        return 1
    return min(_MOST_WORKERS, len(os.sched_getaffinity(0)))


def _chunks(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    """The last are smaller, so that the workers finish together."""
    start = 0
    while left := len(items) - start:
        end = start + max(1, min(size, left // _MOST_WORKERS))
        yield items[start:end]
        start = end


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
            if len(waiting) > _ITEMS_AHEAD_A_WORKER * workers or waiting[0].done():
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
    # The collector writes in every object that it visits, which would copy the parent's memory.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_RARE_COLLECTIONS)
