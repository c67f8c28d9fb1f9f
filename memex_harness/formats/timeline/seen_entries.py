"""The timeline entries that ticks have seen: stored state, a line for each page."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from memex_harness import cache
from memex_harness.formats.catalog import Catalog
from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.store.files import read_utf8
from memex_harness.store.records import Record, encode, json_lines, parsed, typed, write_lines

if TYPE_CHECKING:
    from memex_harness.formats.timeline.edits import EntryChange, TimelineComparison


@dataclass(frozen=True, slots=True)
class SeenEntry:
    date: str
    text: str
    # It ran into the end of the file with no full stop or line break, so its writer may not have finished.
    unfinished: bool = False


class SeenEntries:
    """Whoever changes it holds `wiki_lock`."""

    def __init__(self, layout: Layout) -> None:
        self.path: Path = layout.harness_dir / "seen_entries.jsonl"
        # Renamed pages, which were scanned before their entries were known.
        self._unchecked: set[str] = set()
        # Lines that cannot be read stay in the file, for a person to mend.
        self._damaged: list[bytes] = []

    def slugs(self) -> set[str]:
        return set(self._pages)

    def of(self, slug: str) -> tuple[SeenEntry, ...]:
        entries = self._pages.get(slug, ())
        return tuple(SeenEntry(entry["date"], entry["text"], bool(entry.get("unfinished"))) for entry in entries)

    def digest_of(self, slug: str) -> str:
        """Of what the page's last scan has been held to."""
        is_known = slug in self._pages and slug not in self._unchecked
        return cache.digest(orjson.dumps(self._pages[slug])) if is_known else ""

    def record(self, pages: Mapping[str, str], catalog: Catalog) -> None:
        """Remembers the new entries of these pages, given by slug as text. It forgets none, even of a deleted page."""
        updates = {slug: _compared(self.of(slug), text).seen for slug, text in pages.items()}
        arrived = {slug: seen for slug, seen in updates.items() if seen and not self.of(slug)}
        for old, new in self._renames(arrived, catalog):
            inherited = _compared(self.of(old), pages[new])
            updates |= {old: [], new: inherited.seen}
            if inherited.changes:
                self._unchecked.add(new)
        self._update(updates)

    def accept(self, slug: str, text: str, changes: "Iterable[EntryChange]") -> None:
        """Forgets the old side of these changes, and remembers the page as it is."""
        forgotten = {change.old.text for change in changes}
        self._update({slug: _compared([old for old in self.of(slug) if old.text not in forgotten], text).seen})

    def forget(self, slug: str, texts: Collection[str]) -> None:
        """Entries that the page lacks, and that are not lost."""
        if texts:
            self._update({slug: [old for old in self.of(slug) if old.text not in texts]})

    def sharing_with(self, slug: str) -> set[str]:
        """The other pages on which one of this page's entries has been seen."""
        dates, own = {entry.date for entry in self.of(slug)}, {_wording(entry.text) for entry in self.of(slug)}
        return {
            other
            for other, entries in self._pages.items()
            if other != slug and any(entry["date"] in dates and _wording(entry["text"]) in own for entry in entries)
        }

    def found_in(self, slug: str, text: str) -> set[str]:
        """Those of the page's entries that stand in this text."""
        lacking = {change.old.text for change in _compared(self.of(slug), text).changes}
        return {entry.text for entry in self.of(slug)} - lacking

    def _renames(self, arrived: Mapping[str, list[SeenEntry]], catalog: Catalog) -> Iterator[tuple[str, str]]:
        """A page that is gone lives on in the new page that has most of its entries, if that is half or more."""
        if not arrived or not self._pages:
            return
        holders: dict[str, set[str]] = defaultdict(set)
        for slug, entries in arrived.items():
            for entry in entries:
                holders[_wording(entry.text)].add(slug)
        heirs: set[str] = set()
        for old in sorted(self._pages.keys() - catalog.articles.keys() - catalog.withheld):
            shared = Counter(slug for entry in self.of(old) for slug in sorted(holders[_wording(entry.text)] - heirs))
            for new, count in shared.most_common(1):
                if 2 * count >= len(self._pages[old]):
                    heirs.add(new)
                    yield old, new

    def _update(self, pages: Mapping[str, list[SeenEntry]]) -> None:
        changed = {slug: entries for slug, entries in pages.items() if tuple(entries) != self.of(slug)}
        if not changed:
            return
        stored = self._pages | {slug: list(map(_to_record, entries)) for slug, entries in changed.items()}
        stored = {slug: entries for slug, entries in sorted(stored.items()) if entries}
        lines = (encode({"page": slug, "entries": stored[slug]}) for slug in stored)
        write_lines(self.path, [*lines, *self._damaged])
        self._pages = stored

    @cached_property
    def _pages(self) -> dict[str, list[dict[str, Any]]]:
        pages: dict[str, list[dict[str, Any]]] = {}
        for line in json_lines(read_utf8(self.path)):
            if record := parsed(line, _checked, self.path):
                # A merge of two histories can leave a page two lines.
                known = pages.get(record["page"], [])
                pages[record["page"]] = known + [entry for entry in record["entries"] if entry not in known]
            else:
                log.warning("seen_entries_line_damaged", file=self.path, line=line.number)
                self._damaged.append(line.data)
        return pages


# A repeat scan needs only the digests, so the parser of timelines is imported when it is first used.
def _compared(seen: Sequence[SeenEntry], text: str) -> "TimelineComparison":
    from memex_harness.formats.timeline.edits import compare

    return compare(seen, text)


def _wording(text: str) -> str:
    from memex_harness.formats.timeline.edits import wording

    return wording(text)


def _to_record(entry: SeenEntry) -> dict[str, Any]:
    return {"date": entry.date, "text": entry.text} | ({"unfinished": True} if entry.unfinished else {})


def _checked(record: Record) -> Record:
    for text in (record["page"], *(entry[key] for entry in record["entries"] for key in ("date", "text"))):
        typed(text, str)
    return record
