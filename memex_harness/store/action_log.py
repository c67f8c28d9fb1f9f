"""Tails the engine's `actions.jsonl` from `hallucin_watermark.json`.

The watermark holds a digest of every byte read so far, so any rotation, replacement or truncation shows. The log is
then read from its start, which is harmless: a page that is named twice is scanned once.
"""

import codecs
import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import BinaryIO

import orjson
import xxhash

from memex_harness.errors import Problem, cause_of
from memex_harness.layout import Layout
from memex_harness.store.files import open_file, read_file
from memex_harness.store.records import check_version, json_object, typed, write_records
from memex_harness.text.encoding import readable

LINE_BYTES = 2**20
_BAD_LINES_NAMED = 10
_PAGE_FIELD = re.compile(rb'"page" *: *"([^"\\]{1,1000})"')


@dataclass(frozen=True, slots=True)
class Watermark:
    offset: int = 0
    lines: int = 0
    digest: str = xxhash.xxh3_128_hexdigest(b"")


@dataclass
class Tail:
    """What the log holds past the watermark."""

    watermark: Watermark
    actions: int = 0
    # The distinct `page` values, which are free text, in order.
    pages: dict[str, None] = field(default_factory=dict)
    unread_bytes: int = 0
    bad_lines: int = 0
    problems: list[Problem] = field(default_factory=list)


class ActionLog:
    def __init__(self, layout: Layout) -> None:
        self.path = layout.actions_file
        self.watermark_path = layout.harness_dir / "hallucin_watermark.json"

    def tail(self) -> Tail:
        """Changes nothing; `advance` does."""
        tail = Tail(Watermark())
        try:
            tail.watermark = self._stored_watermark()
        except (KeyError, TypeError, ValueError):
            tail.problems.append(Problem(str(self.watermark_path), "damaged; the log is read from its start"))
        try:
            if not _read(self.path, tail):
                self._finish_rotated(tail)
                tail.watermark = Watermark()
                _read(self.path, tail)
        except FileNotFoundError:
            # The watermark stays, since a checkout may be about to put the same log back.
            pass
        except OSError as error:
            tail.problems.append(Problem(str(self.path), cause_of(error)))
        if tail.bad_lines > _BAD_LINES_NAMED:
            tail.problems.append(Problem(str(self.path), f"{tail.bad_lines - _BAD_LINES_NAMED} more bad lines"))
        return tail

    def advance(self, tail: Tail) -> None:
        write_records(self.watermark_path, [asdict(tail.watermark)])

    def _stored_watermark(self) -> Watermark:
        if not self.watermark_path.exists():
            return Watermark()
        record = orjson.loads(read_file(self.watermark_path).removeprefix(codecs.BOM_UTF8))
        check_version(record["version"], self.watermark_path)
        if typed(record["offset"], int) < 0:
            raise ValueError("a negative offset")
        return Watermark(record["offset"], typed(record["lines"], int), typed(record["digest"], str))

    def _finish_rotated(self, tail: Tail) -> None:
        """Reads the rest of the old log if it lies beside the new one, and the logs rotated after it."""
        others = [path for path in self.path.parent.glob(f"{self.path.stem}*") if path != self.path]
        found = False
        with contextlib.suppress(OSError):
            for path in sorted(others, key=lambda path: path.stat().st_mtime_ns):
                if found:
                    tail.watermark = Watermark()
                if path.suffix not in {".gz", ".xz", ".bz2", ".zst"}:
                    found |= _read(path, tail)


def _read(path: Path, tail: Tail) -> bool:
    """False, with nothing read, unless the file starts with the bytes that the watermark has seen."""
    offset, number = tail.watermark.offset, tail.watermark.lines
    with open_file(path, os.O_RDONLY) as descriptor, os.fdopen(descriptor, "rb", closefd=False) as file:
        checksum = xxhash.xxh3_128()
        while chunk := file.read(min(LINE_BYTES, offset - file.tell())):
            checksum.update(chunk)
        if file.tell() != offset or checksum.hexdigest() != tail.watermark.digest:
            return False
        digest = tail.watermark.digest
        for line, length in _complete_lines(file, checksum):
            offset, number, digest = offset + length, number + 1, checksum.hexdigest()
            if fault := _take(line, length, tail):
                tail.bad_lines += 1
                tail.problems += [Problem(f"{path}:{number}", fault)] * (tail.bad_lines <= _BAD_LINES_NAMED)
    tail.unread_bytes += offset - tail.watermark.offset
    tail.watermark = Watermark(offset, number, digest)
    return True


def _complete_lines(file: BinaryIO, checksum: xxhash.xxh3_128) -> Iterator[tuple[bytes, int]]:
    """Each line, cut at the limit, and its whole length."""
    start, length = b"", 0
    while piece := file.readline(LINE_BYTES):
        checksum.update(piece)
        start, length = start or piece, length + len(piece)
        if piece.endswith(b"\n"):
            yield start, length
            start, length = b"", 0


def _take(line: bytes, length: int, tail: Tail) -> str | None:
    """Adds the line's action to the tail, or says what is wrong with it."""
    line = line.removeprefix(codecs.BOM_UTF8)
    if length > LINE_BYTES:
        fault = f"longer than the limit of {LINE_BYTES >> 20} MB"
    elif not line.strip():
        return None
    else:
        if (action := json_object(line)) is not None:
            tail.actions += 1
            named = action.get("page")
            for value in named if isinstance(named, list) else [named]:
                if isinstance(value, str | int):
                    tail.pages[str(value)] = None
            return None
        fault = "not a JSON object"
    # A torn line has the next action stuck to its end.
    tail.pages.update(dict.fromkeys(map(readable, _PAGE_FIELD.findall(line))))
    return f"{fault}; pages that it changed are scanned all the same"
