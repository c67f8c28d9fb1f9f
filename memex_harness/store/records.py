"""JSON Lines. In a file that is ours alone, each line carries the version of its format."""

import contextlib
import datetime
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

import orjson

from memex_harness.errors import HarnessError, Problem
from memex_harness.store.files import lines_of, read_file, read_utf8, replace_file

VERSION = 1
Record = dict[str, Any]
Item = TypeVar("Item")


class JsonLine(NamedTuple):
    number: int
    offset: int
    data: bytes
    # None if the line is not a JSON object.
    record: Record | None


def json_object(line: bytes) -> Record | None:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def json_lines(data: bytes | BinaryIO, wanted: Callable[[bytes], object] = bytes.strip) -> Iterator[JsonLine]:
    """Each line that is not empty. `wanted` saves parsing those that are of no interest."""
    for number, (offset, line) in enumerate(lines_of(data), 1):
        if wanted(line):
            yield JsonLine(number, offset, line, json_object(line))


def parsed(line: JsonLine, parse: Callable[[Record], Item], path: Path) -> Item | None:
    """What `parse` makes of the line. It rejects one by `KeyError`, `TypeError` or `ValueError`."""
    with contextlib.suppress(KeyError, TypeError, ValueError):
        record = typed(line.record, dict)
        check_version(record["version"], path)
        return parse(record)
    return None


def read_records(
    path: Path, parse: Callable[[Record], Item], known: dict[bytes, Item] | None = None
) -> tuple[list[Item], list[Problem]]:
    """The lines that can be read, and a problem that names those that cannot.

    A caller that reads a large file again and again keeps `known`, in which each reading leaves its lines' items.
    """
    items, damaged, earlier = [], [], dict(known or {})
    if known:
        known.clear()
    for number, (offset, line) in enumerate(lines_of(read_utf8(path)), 1):
        item = earlier.get(line) if earlier else None
        if item is None and line.strip():
            item = parsed(JsonLine(number, offset, line, json_object(line)), parse, path)
            damaged += [number] if item is None else []
        if item is not None:
            items.append(item)
            if known is not None:
                known[line] = item
    more = f" (and {len(damaged) - 1} more)" if len(damaged) > 1 else ""
    return items, [Problem(f"{path}:{number}", f"damaged line{more}; left out") for number in damaged[:1]]


def write_lines(path: Path, lines: Iterable[bytes]) -> None:
    """Replaces the file, unless it holds just these already."""
    data = b"".join(line + b"\n" for line in lines)
    if data != read_file(path) or not path.exists():
        replace_file(path, data)


def write_records(path: Path, records: Iterable[Record]) -> None:
    write_lines(path, map(encode, records))


def encode(record: Record) -> bytes:
    return orjson.dumps({"version": VERSION} | record)


def check_version(version: int, path: Path) -> None:
    if version > VERSION:
        raise HarnessError(f"{path}: written by a later release (format {version}); upgrade memex-harness")


def typed(value: object, kind: type[Item]) -> Item:
    if not isinstance(value, kind):
        raise TypeError(f"not {kind.__name__}")
    return value


def timestamp(seconds: float, precision: str = "seconds") -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).isoformat(timespec=precision).replace("+00:00", "Z")


def seconds_of(stamp: str) -> float:
    return datetime.datetime.fromisoformat(stamp).timestamp()
