"""Takes a redacted text out of everything that the judge has stored."""

from pathlib import Path

import orjson

from memex_harness.queues.files import lines_of, read_file, replace_file
from memex_harness.queues.journal import Journal
from memex_harness.queues.records import Record
from memex_harness.queues.verdicts import Verdicts
from memex_harness.text.normalise import units
from memex_harness.wiki.layout import Layout

REDACTED = "[redacted]"
_FREE_TEXT = ("scene", "preceding", "passage", "reason", "evidence")
# So many words or Chinese characters in a row are a copy, whatever stands around them.
_RUN = 8


def purge_text(layout: Layout, text: str) -> None:
    """From the journal, its archives and the verdicts. The caller holds `wiki_lock`. Outcomes and figures stay.

    A judge's reason may retell the text in other words, so a claim that touches it loses all of its text.
    """
    if not units(text):
        return
    redaction = _Redaction(text)
    files = [*Journal(layout).files(), Verdicts(layout).path]
    for path in files:
        redaction.note_keys(path)
    # The journal last, since a purge that is repeated after a crash finds the keys there.
    for path in reversed(files):
        redaction.rewrite(path)
        path.with_name(f".{path.name}.new").unlink(missing_ok=True)
    # Those of `scan --deep` have no journal to say which passage they were about.
    Verdicts(layout, layout.cache_dir).path.unlink(missing_ok=True)


class _Redaction:
    def __init__(self, text: str) -> None:
        words = units(text)
        self._whole = f" {' '.join(words)} "
        self._length = min(_RUN, len(words))
        self._runs = self._runs_of(words)
        self._keys: set[str] = set()

    def note_keys(self, path: Path) -> None:
        records = (_record_in(line) for _, line in lines_of(read_file(path)))
        self._keys |= {record["key"] for record in records if record and self._touches(record)}

    def rewrite(self, path: Path) -> None:
        lines = [line for _, line in lines_of(read_file(path)) if line]
        if (purged := list(map(self._purged, lines))) != lines:
            replace_file(path, b"".join(line + b"\n" for line in purged if line))

    def _purged(self, line: bytes) -> bytes:
        if not (record := _record_in(line)):
            return b"" if self._quotes(line.decode(errors="replace")) else line
        if record["key"] not in self._keys:
            return line
        for part in _parts(record):
            part |= {name: REDACTED for name in _FREE_TEXT if part.get(name)}
        return orjson.dumps(record)

    def _touches(self, record: Record) -> bool:
        return any(self._quotes(str(part.get(name, ""))) for part in _parts(record) for name in _FREE_TEXT)

    def _quotes(self, stored: str) -> bool:
        words = units(stored)
        is_a_piece = len(words) > 1 and f" {' '.join(words)} " in self._whole
        return is_a_piece or not self._runs.isdisjoint(self._runs_of(words))

    def _runs_of(self, words: list[str]) -> set[tuple[str, ...]]:
        return {tuple(words[at : at + self._length]) for at in range(len(words) - self._length + 1)}


def _record_in(line: bytes) -> Record | None:
    try:
        record = orjson.loads(line)
        return record if isinstance(record["key"], str) and _parts(record) else None
    except (KeyError, TypeError, ValueError, AttributeError):
        return None


def _parts(record: Record) -> list[Record]:
    return [record, *(said for said in record.get("opinions", {}).values() if isinstance(said, dict))]
