"""Tells systemd how the daemon is, as sd_notify(3) describes. Outside systemd it does nothing."""

import os
import socket
import time

from memex_harness.errors import cause_of
from memex_harness.logs import log
from memex_harness.text.encoding import readable


class Notifier:
    def __init__(self) -> None:
        # Taken out of the environment, so that no plug-in or judge command speaks for the daemon.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        microseconds = os.environ.pop("WATCHDOG_USEC", "")
        watches_us = os.environ.pop("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self.watchdog_seconds = int(microseconds) / 1e6 if watches_us and microseconds.isdecimal() else 0.0

    def send_reloading(self) -> None:
        self.send("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}")

    def send(self, *assignments: str) -> None:
        if not self._address:
            return
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.settimeout(5)
                channel.sendto(readable("\n".join(assignments)).encode(), self._address)
        except OSError as error:
            log.warning("notify_failed", socket=self._address, cause=cause_of(error))
