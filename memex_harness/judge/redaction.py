"""Takes a redacted text out of everything that the judge has stored."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import orjson

from memex_harness.layout import Layout
from memex_harness.store.disputes import read_disputes, update_disputes
from memex_harness.store.files import read_file
from memex_harness.store.journal import Journal
from memex_harness.store.records import JsonLine, Record, json_lines, write_lines
from memex_harness.store.verdicts import VERDICTS_FILE, Verdicts
from memex_harness.text.encoding import readable
from memex_harness.text.normalise import runs_of, units

REDACTED = "[redacted]"
_FREE_TEXT = ("scene", "preceding", "passage", "reason", "evidence", "unbacked", "claim", "rewrite")
# So many words or Chinese characters in a row are a copy, whatever stands around them.
_RUN = 8


def purge_text(layout: Layout, text: str, pages: Collection[str] = ()) -> None:
    """From the journal, its archives and the verdicts. The caller holds `wiki_lock`. Outcomes and figures stay.

    A judge's reason may retell the text in other words, so a claim that touches it loses all of its text. So does
    a verdict on one of `pages` whose passage the journal does not have.
    """
    if not units(text):
        return
    redaction = _Redaction(text)
    journal, verdicts = Journal(layout).files(), Verdicts(layout).path
    files = [*journal, verdicts]
    journalled: set[str] = set()
    for path in journal:
        records = _records_in(path)
        journalled |= {record["key"] for record in records}
        redaction.keys |= {record["key"] for record in records if redaction.touches(record)}
    for record in _records_in(verdicts):
        if redaction.touches(record) or (record.get("page") in tuple(pages) and record["key"] not in journalled):
            redaction.keys.add(record["key"])
    # The journal last, since a purge that is repeated after a crash finds the keys there.
    for path in reversed(files):
        redaction.rewrite(path)
        path.with_name(f".{path.name}.new").unlink(missing_ok=True)
    # Those of `scan --deep` have no journal to say which passage they were about.
    for folder in (layout.state_dir, layout.cache_dir):
        (folder / VERDICTS_FILE).unlink(missing_ok=True)
    quoting = [each for each in read_disputes(layout).values() if each.page in pages or redaction.quotes(each.reason)]
    update_disputes(layout, opened=[replace(each, reason=REDACTED) for each in quoting])


class _Redaction:
    def __init__(self, text: str) -> None:
        words = units(text)
        self._whole = f" {' '.join(words)} "
        self._length = min(_RUN, len(words))
        self._runs = set(runs_of(words, self._length))
        self.keys: set[str] = set()

    def rewrite(self, path: Path) -> None:
        lines = list(json_lines(read_file(path)))
        if (purged := list(map(self._purged, lines))) != [line.data for line in lines]:
            write_lines(path, filter(None, purged))

    def _purged(self, line: JsonLine) -> bytes:
        if not (record := _record_in(line)):
            return b"" if self.quotes(readable(line.data)) else line.data
        if record["key"] not in self.keys:
            return line.data
        for part in _parts(record):
            part |= {name: REDACTED for name in _FREE_TEXT if part.get(name)}
            # It must not be put in a page.
            part.pop("rewrite", None)
        return orjson.dumps(record)

    def touches(self, record: Record) -> bool:
        return any(self.quotes(str(part.get(name, ""))) for part in _parts(record) for name in _FREE_TEXT)

    def quotes(self, stored: str) -> bool:
        words = units(stored)
        is_a_piece = len(words) > 1 and f" {' '.join(words)} " in self._whole
        return is_a_piece or not self._runs.isdisjoint(runs_of(words, self._length))


def _records_in(path: Path) -> list[Record]:
    return list(filter(None, map(_record_in, json_lines(read_file(path)))))


def _record_in(line: JsonLine) -> Record | None:
    record = line.record or {}
    return record if isinstance(record.get("key"), str) and isinstance(record.get("opinions", {}), dict) else None


def _parts(record: Record) -> list[Record]:
    return [record, *(said for said in record.get("opinions", {}).values() if isinstance(said, dict))]
