"""Reads labelled citations, from JSON Lines, CSV or TSV."""

import contextlib
import csv
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from memex_harness.errors import HarnessError
from memex_harness.regex import regex
from memex_harness.store.files import read_text
from memex_harness.store.records import json_lines

_MOST_BYTES = 64 * 2**20
_GOOD = {"supported", "cleared", "true", "yes", "1"}
_BAD = {"unsupported", "confirmed", "contradicted", "neighbour", "elsewhere", "claim-moved", "false", "no", "0"}
# The labels of half-backed claims, and of faults that the support score is not about.
_UNSCORED = ("partial", "quote-", "claim-number", "format")
# A spreadsheet may have a title above it.
_HEADER = regex(r'(?im)^(?:.*[,\t;])? *"?label"? *(?:[,\t;].*)?$')


@dataclass(frozen=True, slots=True)
class Label:
    # The file and line.
    place: str
    is_supported: bool
    # By the column's name in lower case, with _ for a space. An empty one is left out.
    fields: dict[str, str]

    def __getitem__(self, name: str) -> str:
        if name not in self.fields:
            raise HarnessError(f"{self.place}: no {name}")
        return self.fields[name]

    def number(self, name: str) -> float:
        with contextlib.suppress(ValueError):
            if math.isfinite(number := float(self[name])):
                return number
        raise HarnessError(f"{self.place}: {name} is {self[name]!r}, which is not a number such as 1200 or 0.5")


def read_labels(path: Path) -> list[Label]:
    labels = []
    for number, row in _rows(path, read_text(path, _MOST_BYTES)):
        fields = {"_".join(str(name).lower().split()): text for name, value in row.items() if (text := _as_text(value))}
        word = Label(f"{path}:{number}", False, fields)["label"].lower()
        if word in _GOOD | _BAD:
            labels.append(Label(f"{path}:{number}", word in _GOOD, fields))
        elif not word.startswith(_UNSCORED):
            raise HarnessError(f"{path}:{number}: the label {word!r} is not supported, unsupported or partial")
    if not labels:
        raise HarnessError(f"{path}: no labelled claims")
    return labels


def _as_text(value: object) -> str:
    return value.strip() if isinstance(value, str) else "" if value is None else orjson.dumps(value).decode()


def _rows(path: Path, text: str) -> Iterator[tuple[int, dict[Any, Any]]]:
    if text.lstrip().startswith("{"):
        for line in json_lines(text.encode()):
            if line.record is None:
                raise HarnessError(f"{path}:{line.number}: not a JSON object")
            yield line.number, line.record
        return
    if not (header := _HEADER.search(text)):
        raise HarnessError(f"{path}: no line names the columns, of which one must be label")
    skipped = text.count("\n", 0, header.start())
    table = csv.DictReader(io.StringIO(text[header.start() :]), delimiter=max(",\t;", key=header[0].count))
    try:
        yield from ((table.line_num + skipped, row) for row in table if any(map(_as_text, row.values())))
    except csv.Error as error:
        raise HarnessError(f"{path}:{table.line_num + skipped}: {error}") from None
