"""Signals, taken in turn by the main loop. The handlers do nothing but note them."""

import queue
import signal


class Signals:
    def __init__(self) -> None:
        # The one queue that a handler may use while the interrupted code is using it too.
        self._received: queue.SimpleQueue[int] = queue.SimpleQueue()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda number, _frame: self._received.put(number))

    def next(self, seconds: float) -> signal.Signals | None:
        try:
            return signal.Signals(self._received.get(timeout=seconds))
        except queue.Empty:
            return None
