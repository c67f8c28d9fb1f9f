"""Measures a real `harness run` on a copy of any wiki: python -m benchmarks.daemon WIKI (Linux only).

CPU time and memory are summed over the daemon and all its workers.
"""

import contextlib
import json
import os
import queue
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.usage import PeakMemory, Usage, usage_of
from memex_harness.audit.auditor import Auditor
from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings

_HARNESS = [sys.executable, "-m", "memex_harness"]
_PATIENCE_SECONDS = 1800
# The catalog reads a file again for as long as it is this fresh.
SECONDS_TO_SETTLE = 2.2
_ENTRY_WORDS = re.compile(r"^- \*\*\d{4}-\d\d-\d\d\*\* \| .*?— ".encode(), re.MULTILINE)


class Daemon:
    def __init__(self, root: Path, assignments: list[str]) -> None:
        # With no limit on open tasks, every fault gets one at once.
        flags = [f"--set={each}" for each in ("daemon.log_level=debug", "sweep.max_open_tasks=1000000", *assignments)]
        self.process = subprocess.Popen([*_HARNESS, "run", "--wiki", str(root), *flags], stderr=subprocess.PIPE)
        self._ticks: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def tick_with(self, count: str) -> None:
        """Waits for a tick that did some of this, and for the backlog to be worked off."""
        while not (tick := self._next())[count]:
            pass
        while tick["pending"]:
            tick = self._next()

    def settle(self) -> None:
        """Waits until the daemon has had nothing to do for half a second."""
        spent = -1.0
        while (now := self.usage().cpu_seconds) > spent + 0.02:
            spent = now
            time.sleep(0.5)
        while not self._ticks.empty():
            self._ticks.get()

    def usage(self) -> Usage:
        return usage_of(self.process.pid)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def _next(self) -> dict[str, Any]:
        return self._ticks.get(timeout=_PATIENCE_SECONDS)

    def _listen(self) -> None:
        for line in self.process.stderr or ():
            if b'"tick_done"' in line:
                self._ticks.put(json.loads(line))
            elif b'"level": "info"' not in line:
                sys.stderr.buffer.write(line)


class Butler:
    """Puts a fault in pages, and takes it out again: an invented quotation, or else a rewritten timeline entry."""

    def __init__(self, root: Path) -> None:
        self.layout = find_layout(root, Settings())
        auditor = Auditor(self.layout, Settings())
        self.keeps_log = auditor.format.logs_actions
        self.pages = {slug: file.path for slug, file in auditor.catalog.articles.items()}
        self._sound: dict[str, bytes] = {}
        self._quotation = b""
        if auditor.corpus is not None:
            pn = auditor.corpus[0].pn
            citation = f"^[{pn}]" if self.layout.source_dirs else f"({pn})"
            english = f"\n\n> Purple elephants audited the quarterly marmalade accounts on Neptune. {citation}\n"
            chinese = f"\n\n> 紫色的大象在海王星上审计季度果酱账目。{citation}\n"
            self._quotation = (chinese if auditor.language == "zh" else english).encode()
        else:
            self.pages = {slug: path for slug, path in self.pages.items() if _ENTRY_WORDS.search(path.read_bytes())}
        if not self.pages:
            raise click.ClickException(f"{root}: it has neither a source text nor a timeline to be false to")

    def toggle(self, slugs: list[str]) -> None:
        for slug in slugs:
            path = self.pages[slug]
            if (text := self._sound.pop(slug, None)) is None:
                sound = self._sound[slug] = path.read_bytes()
                text = sound + self._quotation if self._quotation else _ENTRY_WORDS.sub(rb"\g<0>Not so: ", sound, 1)
            path.write_bytes(text)
        if self.keeps_log:
            self.log(slugs)

    def log(self, slugs: list[str]) -> None:
        lines = (json.dumps({"type": "enrich-page", "page": slug, "result": "accept"}) + "\n" for slug in slugs)
        with self.layout.actions_file.open("a", encoding="utf-8") as file:
            file.write("".join(lines))


@contextlib.contextmanager
def _serving(butler: Butler, *assignments: str) -> Iterator[Daemon]:
    """A daemon that has caught up with the wiki."""
    daemon = Daemon(butler.layout.root, list(assignments))
    try:
        daemon.tick_with("seconds")
        daemon.settle()
        yield daemon
    finally:
        daemon.stop()


def first(butler: Butler) -> None:
    """Both start with no cache. The daemon's time runs from its start to the end of its backlog."""
    root = butler.layout.root
    shutil.rmtree(butler.layout.cache_dir)
    start = time.monotonic()
    scan = subprocess.Popen([*_HARNESS, "scan", "--wiki", str(root), "--format", "jsonl"], stdout=subprocess.DEVNULL)
    with scan, PeakMemory(scan.pid) as peak:
        spent = os.wait4(scan.pid, 0)[2]
        seconds = time.monotonic() - start
    print(f"scan: {seconds:.2f} s, {spent.ru_utime + spent.ru_stime:.2f} s of CPU, {peak.megabytes:.0f} MB")
    shutil.rmtree(butler.layout.cache_dir)
    start, daemon = time.monotonic(), Daemon(root, ["daemon.batch_pages=1"])
    try:
        with PeakMemory(daemon.process.pid) as peak:
            daemon.tick_with("pages_scanned")
            seconds, cpu_seconds = time.monotonic() - start, daemon.usage().cpu_seconds
    finally:
        daemon.stop()
    print(f"first tick: {seconds:.2f} s, {cpu_seconds:.2f} s of CPU, {peak.megabytes:.0f} MB")


def idle(butler: Butler, seconds: int) -> None:
    """With polls more frequent than the default, so that the worker is let go soon."""
    poll_seconds, usual = 5, Settings().daemon.poll_seconds
    with _serving(butler, f"daemon.poll_seconds={poll_seconds}") as daemon:
        print(f"active, between ticks: {daemon.usage().pss_mb:.0f} MB")
        time.sleep(12 * poll_seconds)
        start, samples = time.monotonic(), [daemon.usage()]
        while time.monotonic() - start < seconds:
            time.sleep(0.05)
            samples.append(daemon.usage())
        a_poll = (samples[-1].cpu_seconds - samples[0].cpu_seconds) / (time.monotonic() - start) * poll_seconds
    pss = [sample.pss_mb for sample in samples]
    print(f"idle: {min(pss):.0f} MB, and {max(pss):.0f} MB at the peak of a poll")
    print(f"  a poll takes {a_poll:.2f} s of CPU, which is {a_poll / usual:.2%} of a core at one in {usual:g} s")


def latency(butler: Butler, rounds: int) -> None:
    slugs, size, times, cpu_times = list(butler.pages), Settings().daemon.batch_pages, [], []
    with _serving(butler) as daemon:
        for number in range(rounds):
            batch = [slugs[(number * len(slugs) // rounds + offset) % len(slugs)] for offset in range(size)]
            spent, start = daemon.usage().cpu_seconds, time.monotonic()
            butler.toggle(batch)
            daemon.tick_with("issues_opened")
            times.append(time.monotonic() - start)
            cpu_times.append(daemon.usage().cpu_seconds - spent)
            daemon.settle()
            butler.toggle(batch)
            daemon.tick_with("pages_scanned")
            daemon.settle()
        memory = daemon.usage().pss_mb
    print(
        f"{size} edits to tasks, {rounds} times: best {min(times):.2f} s, median {statistics.median(times):.2f} s, "
        f"worst {max(times):.2f} s, the first {times[0]:.2f} s; median CPU {statistics.median(cpu_times):.2f} s; "
        f"{memory:.0f} MB"
    )


def backlog(butler: Butler, lines: int) -> None:
    if not butler.keeps_log:
        return
    slugs = list(butler.pages)
    with _serving(butler) as daemon:
        start = time.monotonic()
        butler.log([slugs[number % len(slugs)] for number in range(lines)])
        daemon.tick_with("actions_read")
        print(f"{lines:,} log lines that name all {len(slugs):,} articles: {time.monotonic() - start:.2f} s")


def soak(butler: Butler, ticks: int) -> None:
    slugs = list(butler.pages)
    with _serving(butler, "daemon.batch_pages=1") as daemon:
        for number in range(1, ticks + 1):
            butler.toggle([slugs[number % len(slugs)]])
            daemon.tick_with("pages_scanned")
            if number % max(1, ticks // 4) == 0 or number == ticks // 20:
                daemon.settle()
                usage = daemon.usage()
                print(f"after {number:,} edits: {usage.pss_mb:.1f} MB, {usage.open_files} open files", flush=True)


@click.command(help=__doc__)
@click.argument("wiki", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["first", "idle", "latency", "backlog", "soak"]), multiple=True)
@click.option("--idle-seconds", default=30, show_default=True)
@click.option("--rounds", default=10, show_default=True, help="Of five edits.")
@click.option("--ticks", default=2000, show_default=True, help="Of the long run.")
def main(wiki: Path, only: tuple[str, ...], idle_seconds: int, rounds: int, ticks: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": f"{scratch}/cache", "XDG_CONFIG_HOME": f"{scratch}/config"}
        copy = shutil.copytree(wiki, Path(scratch, "wiki"), ignore=shutil.ignore_patterns(".git"))
        time.sleep(SECONDS_TO_SETTLE)
        butler = Butler(copy)
        for part, *size in ((first,), (idle, idle_seconds), (latency, rounds), (backlog, 100_000), (soak, ticks)):
            if part.__name__ in only or not only:
                part(butler, *size)


if __name__ == "__main__":
    main()
