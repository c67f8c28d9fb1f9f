"""Measures a real `harness run` on a copy of a memex wiki: python -m benchmarks.daemon WIKI (Linux only)."""

import contextlib
import json
import os
import queue
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from memex_harness.audit.auditor import Auditor
from memex_harness.formats.discovery import find_layout
from memex_harness.settings import Settings

_PARTS = ("idle", "latency", "backlog", "soak")
_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Usage:
    """Of the daemon and every process below it."""

    cpu_seconds: float
    # Resident sets, added up. A page that processes share counts once in `pss_mb`.
    rss_mb: float
    pss_mb: float
    open_files: int


class Daemon:
    def __init__(self, root: Path, assignments: list[str]) -> None:
        # With no limit on open tasks, every fault gets one at once.
        flags = [f"--set={each}" for each in ("daemon.log_level=debug", "sweep.max_open_tasks=1000000", *assignments)]
        command = [sys.executable, "-m", "memex_harness", "run", "--wiki", str(root), *flags]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE)
        self._ticks: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def tick_with(self, count: str) -> None:
        """Waits for a tick that did some of this, and for the backlog to be worked off."""
        while not (tick := self._next())[count]:
            pass
        while tick["pending"]:
            tick = self._next()

    def settle(self) -> None:
        """Waits until no tick has ended for a second."""
        with contextlib.suppress(queue.Empty):
            while True:
                self._ticks.get(timeout=1)

    def usage(self) -> Usage:
        clock_ticks, kilobytes, open_files = 0, {"Rss:": 0, "Pss:": 0}, 0
        for folder in _family(self.process.pid):
            with contextlib.suppress(OSError):
                # User and system time, its own and that of the children that have ended.
                clock_ticks += sum(map(int, (folder / "stat").read_text().rpartition(") ")[2].split()[11:15]))
                for name, size, *_ in map(str.split, (folder / "smaps_rollup").read_text().splitlines()):
                    if name in kilobytes:
                        kilobytes[name] += int(size)
                open_files += len(list((folder / "fd").iterdir()))
        rss, pss = (size / 1024 for size in kilobytes.values())
        return Usage(clock_ticks / os.sysconf("SC_CLK_TCK"), rss, pss, open_files)

    def _next(self) -> dict[str, Any]:
        return self._ticks.get(timeout=_PATIENCE_SECONDS)

    def _listen(self) -> None:
        for line in self.process.stderr or ():
            if b'"tick_done"' in line:
                self._ticks.put(json.loads(line))
            elif b'"level": "info"' not in line:
                sys.stderr.buffer.write(line)


def _family(pid: int) -> Iterator[Path]:
    yield (folder := Path(f"/proc/{pid}"))
    with contextlib.suppress(OSError):
        for children in list(folder.glob("task/*/children")):
            for child in children.read_text().split():
                yield from _family(int(child))


class Butler:
    """Adds an invented quotation to pages, and takes it out again."""

    def __init__(self, root: Path) -> None:
        self.layout = find_layout(root, Settings())
        auditor = Auditor(self.layout, Settings())
        if auditor.corpus is None:
            raise click.ClickException(f"{root}: not a memex wiki")
        pn = auditor.corpus[0].pn
        english = f"\n\n> Purple elephants audited the quarterly marmalade accounts on Neptune. ({pn})\n"
        chinese = f"\n\n> 紫色的大象在海王星上审计季度果酱账目。（{pn}）\n"
        self._fault = (chinese if auditor.language == "zh" else english).encode()
        self.pages = {slug: file.path for slug, file in auditor.catalog.articles.items()}

    def toggle(self, slugs: list[str]) -> None:
        for path in map(self.pages.__getitem__, slugs):
            text = path.read_bytes()
            path.write_bytes(text.removesuffix(self._fault) if text.endswith(self._fault) else text + self._fault)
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
        daemon.process.terminate()
        daemon.process.wait()


def idle(butler: Butler, seconds: int) -> None:
    with _serving(butler) as daemon:
        start, samples = time.monotonic(), [daemon.usage()]
        while time.monotonic() - start < seconds:
            time.sleep(0.05)
            samples.append(daemon.usage())
        share = (samples[-1].cpu_seconds - samples[0].cpu_seconds) / (time.monotonic() - start)
    rss, pss = [sample.rss_mb for sample in samples], [sample.pss_mb for sample in samples]
    print(f"idle for {seconds} s: {share:.2%} of a core; {statistics.median(rss):.0f} MB RSS")
    print(f"  PSS {statistics.median(pss):.0f} MB, and {max(pss):.0f} MB at the peak of a poll")


def latency(butler: Butler, rounds: int) -> None:
    slugs, size, times = list(butler.pages), Settings().daemon.batch_pages, []
    with _serving(butler) as daemon:
        for number in range(rounds):
            batch = [slugs[(number * len(slugs) // rounds + offset) % len(slugs)] for offset in range(size)]
            start = time.monotonic()
            butler.toggle(batch)
            daemon.tick_with("tasks_written")
            times.append(time.monotonic() - start)
            daemon.settle()
            butler.toggle(batch)
            daemon.tick_with("issues_fixed")
            daemon.settle()
    print(f"{size} edits to tasks, {rounds} times: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


def backlog(butler: Butler, lines: int) -> None:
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
                print(f"after {number:,} edits: {usage.rss_mb:.1f} MB RSS, {usage.open_files} open files", flush=True)


@click.command(help=__doc__)
@click.argument("wiki", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(_PARTS), multiple=True)
@click.option("--idle-seconds", default=120, show_default=True)
@click.option("--ticks", default=2000, show_default=True)
def main(wiki: Path, only: tuple[str, ...], idle_seconds: int, ticks: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CACHE_HOME": f"{scratch}/cache", "XDG_CONFIG_HOME": f"{scratch}/config"}
        butler = Butler(shutil.copytree(wiki, Path(scratch, "wiki"), ignore=shutil.ignore_patterns(".git")))
        for part, size in ((idle, idle_seconds), (latency, 10), (backlog, 100_000), (soak, ticks)):
            if part.__name__ in (only or _PARTS):
                part(butler, size)


if __name__ == "__main__":
    main()
