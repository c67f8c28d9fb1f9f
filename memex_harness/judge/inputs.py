"""The files that `harness judge` and `harness eval` read."""

import csv
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from memex_harness.errors import HarnessError, cause_of
from memex_harness.judge.questions import CitedClaim, Inquiry, Question, as_text
from memex_harness.text.encoding import decode

_MAX_QUESTION_BYTES = 2 * 2**20
_MAX_LABELLED_BYTES = 64 * 2**20
_GOOD = ("supported", "cleared", "true", "yes", "1")
_BAD = ("unsupported", "confirmed", "contradicted", "neighbour", "false", "no", "0")
_UNSCORED = "partial"


def read_text(path: Path, limit: int = _MAX_QUESTION_BYTES) -> str:
    """`-` is standard input."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise HarnessError(f"it is over the limit of {limit >> 20} MiB")
        return decode(data)
    except (OSError, ValueError, HarnessError) as error:
        raise HarnessError(f"{path}: {cause_of(error)}") from None


def read_queries(state_file: Path, questions_file: Path) -> list[Inquiry]:
    state, questions = (_json(read_text(path), str(path)) for path in (state_file, questions_file))
    if not isinstance(state, str | dict | list) or not state:
        raise HarnessError(f"{state_file}: expected a JSON string, object or list that is not empty")
    if not isinstance(questions, dict) or not questions:
        raise HarnessError(f'{questions_file}: expected an object of questions by id: {{"id": {{"type": "noul", …}}}}')
    queries = []
    for name, question in questions.items():
        try:
            queries.append(Inquiry(name, state, Question.parse(question)))
        except HarnessError as error:
            raise HarnessError(f"{questions_file}: {name}: {error}") from None
    return queries


def read_labelled(path: Path) -> list[tuple[CitedClaim, bool]]:
    """Each claim and whether its passage backs it. Those labelled `partial` are not scored."""
    labelled = []
    for number, row in _rows(path, read_text(path, _MAX_LABELLED_BYTES)):
        texts = {str(name).strip().lower(): as_text(value).strip() for name, value in row.items()}
        if missing := [name for name in ("claim", "passage", "label") if not texts.get(name)]:
            raise HarnessError(f"{path}:{number}: no {missing[0]}")
        if (label := texts["label"].lower()) not in (*_GOOD, *_BAD, _UNSCORED):
            raise HarnessError(f"{path}:{number}: the label {label!r} is not supported, unsupported or partial")
        support = _json(texts["support"], f"{path}:{number}: support") if texts.get("support") else None
        if support is not None and not (isinstance(support, int | float) and 0 <= support <= 1):
            raise HarnessError(f"{path}:{number}: support is not a number from 0 to 1")
        if label != _UNSCORED:
            claim = CitedClaim(
                texts["claim"], texts["passage"], texts.get("title", ""), texts.get("preceding", ""), support
            )
            labelled.append((claim, label in _GOOD))
    if not labelled:
        raise HarnessError(f"{path}: no labelled claims")
    return labelled


def _rows(path: Path, text: str) -> Iterator[tuple[int, dict[Any, Any]]]:
    if text.lstrip().startswith("{"):
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                row = _json(line, f"{path}:{number}")
                yield number, row if isinstance(row, dict) else {}
        return
    header = text.lstrip("\n").partition("\n")[0]
    skipped = len(text) - len(text.lstrip("\n"))
    table = csv.DictReader(io.StringIO(text.lstrip("\n")), delimiter=max(",\t;", key=header.count))
    try:
        yield from ((table.line_num + skipped, row) for row in table if any(row.values()))
    except csv.Error as error:
        raise HarnessError(f"{path}:{table.line_num + skipped}: {error}") from None


def _json(text: str, place: str) -> Any:
    try:
        value = orjson.loads(text)
        # It can be read deeper than it can be written.
        orjson.dumps([[[[value]]]])
    except (ValueError, TypeError) as error:
        raise HarnessError(f"{place}: not usable JSON: {error}") from None
    return value
