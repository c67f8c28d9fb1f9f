"""`hallucin_pending.jsonl`: the pages that wait for a scan, each once."""

import time
from dataclasses import dataclass

from memex_harness.layout import Layout
from memex_harness.store.records import Record, read_records, seconds_of, timestamp, typed, write_records

_NAME = "hallucin_pending.jsonl"


@dataclass(frozen=True, slots=True)
class PendingPage:
    # In seconds since the epoch.
    since: float
    # Why a tick could not settle the page. Such a page is tried again, but makes no batch due.
    held: str = ""
    # Of the page when it was held, so that an edit makes it due again.
    digest: str = ""


@dataclass(frozen=True, slots=True)
class Backlog:
    pages: int = 0
    oldest_seconds: float = 0.0
    # Not among `pages`.
    held: int = 0


def has_been_ticked(layout: Layout) -> bool:
    """Every tick leaves this file. The folder is no sign, since a dismissal makes that too."""
    return (layout.harness_dir / _NAME).exists()


class Pending:
    """Reading needs no lock. Whoever calls `save` holds `wiki_lock`."""

    def __init__(self, layout: Layout) -> None:
        self.path = layout.harness_dir / _NAME
        entries, self.problems = read_records(self.path, _parse)
        self.entries: dict[str, PendingPage] = dict(entries)

    def add(self, slug: str, digest: str) -> None:
        entry = self.entries.get(slug)
        if not entry or (entry.held and entry.digest != digest):
            self.entries[slug] = PendingPage(time.time())

    def hold(self, slug: str, cause: str, digest: str = "") -> float:
        """Returns the seconds for which the page has been held just so."""
        entry = self.entries.get(slug)
        # After the clock was set back, the wait starts again.
        if not entry or (entry.held, entry.digest) != (cause, digest) or entry.since > time.time():
            entry = self.entries[slug] = PendingPage(time.time(), cause, digest)
        return max(0.0, time.time() - entry.since)

    def remove(self, slug: str) -> None:
        self.entries.pop(slug, None)

    def due(self) -> list[str]:
        """The oldest first."""
        slugs = (slug for slug, entry in self.entries.items() if not entry.held)
        return sorted(slugs, key=lambda slug: self.entries[slug].since)

    def backlog(self) -> Backlog:
        due = self.due()
        # After the clock was set back, a page must not wait for it to catch up.
        oldest = abs(time.time() - self.entries[due[0]].since) if due else 0.0
        return Backlog(len(due), oldest, len(self.entries) - len(due))

    def save(self) -> None:
        write_records(self.path, (_to_record(slug, entry) for slug, entry in self.entries.items()))


def _parse(record: Record) -> tuple[str, PendingPage]:
    held, digest = (typed(record.get(name, ""), str) for name in ("held", "digest"))
    return typed(record["page"], str), PendingPage(seconds_of(record["since"]), held, digest)


def _to_record(slug: str, entry: PendingPage) -> Record:
    held = {"held": entry.held, "digest": entry.digest} if entry.held else {}
    return {"page": slug, "since": timestamp(entry.since, "milliseconds")} | held
