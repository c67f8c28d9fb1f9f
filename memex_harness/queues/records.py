"""JSON Lines files that are ours alone. Each line carries the version of its format."""

import datetime
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import orjson

from memex_harness.errors import HarnessError, Problem
from memex_harness.queues.files import lines_of, read_file, replace_file

VERSION = 1
Record = dict[str, Any]
Item = TypeVar("Item")


def read_records(path: Path, parse: Callable[[Record], Item]) -> tuple[list[Item], list[Problem]]:
    """What `parse` makes of each line. It rejects one by `KeyError`, `TypeError` or `ValueError`."""
    items, damaged = [], []
    for number, (_, line) in enumerate(lines_of(read_file(path)), 1):
        if not line.strip():
            continue
        try:
            record = orjson.loads(line)
            check_version(record["version"], path)
            items.append(parse(record))
        except (KeyError, TypeError, ValueError):
            damaged.append(number)
    more = f" (and {len(damaged) - 1} more)" if len(damaged) > 1 else ""
    return items, [Problem(f"{path}:{number}", f"damaged line{more}; left out") for number in damaged[:1]]


def write_records(path: Path, records: Iterable[Record]) -> None:
    """Replaces the file, unless it holds just these already."""
    data = b"".join(encode(record) + b"\n" for record in records)
    if data != read_file(path) or not path.exists():
        replace_file(path, data)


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
