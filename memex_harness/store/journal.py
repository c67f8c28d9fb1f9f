"""`journal.jsonl` and its archives: every decision, and every review of one by a person.

Files are rewritten line by line, so that one which cannot be read is still kept.
"""

import secrets
import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

import orjson

from memex_harness.errors import Problem
from memex_harness.layout import Layout
from memex_harness.settings.judge import JournalSettings
from memex_harness.store.files import append_lines, read_file
from memex_harness.store.records import (
    JsonLine,
    Record,
    encode,
    json_lines,
    parsed,
    read_records,
    seconds_of,
    timestamp,
    typed,
    write_lines,
)

# What a line may hold in a field of each type.
_STORED_AS: dict[Any, Any] = {str: str, int: int, bool: bool, float | None: int | float | None}


@dataclass(frozen=True, slots=True, kw_only=True)
class EngineCall:
    """One engine's answer to one question."""

    question: str
    engine: str
    # None if it gave none.
    answer: Any = None
    confidence: float | None = None
    # None if the answer was remembered from an earlier run.
    latency_ms: float | None = None
    fallback: str = ""
    # Whether the harness acted on it.
    acted: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class JournalRecord:
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    ts: str = field(default_factory=lambda: timestamp(time.time()))
    type: Literal["decision", "review", "dispute"] = "decision"
    # The same for the same questions about the same text.
    key: str
    # The claim, or the start of the state.
    scene: str
    # Of a claim: that of its verdict, or `disputed`.
    outcome: str = ""
    # In a review, those of the decision that was reviewed.
    calls: tuple[EngineCall, ...] = ()
    page: str = ""
    # A digest of the page's title.
    subject: str = ""
    line_no: int = 0
    cited_pn: str = ""
    preceding: str = ""
    passage: str = ""
    reason: str = ""
    evidence: str = ""
    # How many times it was made, and when last if more than once.
    repeats: int = 1
    last_ts: str = ""


class Journal:
    """Reading needs no lock. Whoever writes holds `wiki_lock`."""

    def __init__(self, layout: Layout) -> None:
        self.path = layout.harness_dir / "journal.jsonl"
        self._archive = layout.harness_dir / "journal-archive"
        self.problems: list[Problem] = []

    def files(self) -> list[Path]:
        """The oldest first."""
        return [*sorted(self._archive.glob("*.jsonl")), self.path]

    def entries(self) -> Iterator[JournalRecord]:
        # A crash in the middle of a rotation leaves some in two files.
        seen = set()
        for path in self.files():
            entries, problems = read_records(path, _parsed)
            self.problems += problems
            yield from (entry for entry in entries if entry.id not in seen)
            seen |= {entry.id for entry in entries}

    def reviews(self) -> list[JournalRecord]:
        """The latest review of each claim."""
        lines = (line for path in self.files() for line in json_lines(read_file(path), _may_be_review))
        return list(
            {entry.key: entry for entry in map(self._entry_in, lines) if entry and entry.type == "review"}.values()
        )

    def add(self, entries: Iterable[JournalRecord], settings: JournalSettings) -> None:
        read = list(json_lines(read_file(self.path)))
        stored = [line.data for line in read]
        lines = list(stored)
        window = range(max(0, len(lines) - settings.merge_window), len(lines))
        recent = {_gist(entry): at for at in window if (entry := self._entry_in(read[at]))}
        for entry in entries:
            at = recent.get(_gist(entry))
            if entry.type == "decision" and at is not None and at >= len(lines) - settings.merge_window:
                record = orjson.loads(lines[at])
                lines[at] = orjson.dumps(record | {"repeats": record.get("repeats", 1) + 1, "last_ts": entry.ts})
            else:
                recent[_gist(entry)] = len(lines)
                lines.append(encode(asdict(entry)))
        if sum(map(len, lines)) + len(lines) > settings.max_bytes:
            write_lines(self.path, self._rotate(lines, settings.max_bytes // 2))
        elif lines[: len(stored)] == stored:
            append_lines(self.path, lines[len(stored) :])
        else:
            write_lines(self.path, lines)

    def delete(self, ids: Collection[str]) -> None:
        for path in self.files():
            lines = list(json_lines(read_file(path)))
            kept = [line.data for line in lines if not (entry := self._entry_in(line)) or entry.id not in ids]
            if len(kept) < len(lines):
                write_lines(path, kept)

    def _entry_in(self, line: JsonLine) -> JournalRecord | None:
        return parsed(line, _parsed, self.path)

    def _rotate(self, lines: list[bytes], room: int) -> list[bytes]:
        """Archives all but the newest lines that fit in the room, and returns those."""
        start = len(lines)
        while start and (room := room - len(lines[start - 1]) - 1) >= 0:
            start -= 1
        numbers = [int(path.stem) for path in self.files() if path.stem.isdecimal()]
        write_lines(self._archive / f"{max(numbers, default=0) + 1:06}.jsonl", lines[:start])
        return lines[start:]


def _may_be_review(line: bytes) -> bool:
    return b'"review"' in line


def _gist(entry: JournalRecord) -> bytes:
    answers = [(call.question, call.engine, call.answer, call.fallback) for call in entry.calls]
    return orjson.dumps([entry.type, entry.key, entry.outcome, answers])


def _parsed(record: Record) -> JournalRecord:
    seconds_of(record["ts"])
    typed(record["id"], str)
    calls = tuple(EngineCall(**_known(call, EngineCall)) for call in record["calls"])
    return replace(JournalRecord(**_known(record, JournalRecord)), calls=calls)


def _known(record: Record, kind: type[JournalRecord | EngineCall]) -> Record:
    known = [item for item in fields(kind) if item.name in record]
    for item in known:
        if item.type in _STORED_AS and not isinstance(record[item.name], _STORED_AS[item.type]):
            raise TypeError(item.name)
    return {item.name: record[item.name] for item in known}
