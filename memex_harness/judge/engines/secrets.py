"""API keys, and keeping them and the wiki's text out of what is shown or stored."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from memex_harness.errors import cause_of
from memex_harness.judge.engines.base import SetupError
from memex_harness.regex import regex
from memex_harness.text.encoding import decode
from memex_harness.text.normalise import runs_of, shorten, unit_spans, units

_MASK = regex(r"\*{3}|•{3}|…|\.{3}")


def read_key(variable: str, file: Path | None) -> str:
    """From the file if one is named, else from the environment. Empty if there is none."""
    origin, key = variable, os.environ.get(variable, "")
    if file:
        origin, key = str(file), _key_in(file.expanduser(), variable)
    key = key.strip().strip("\"'")
    if mask := _MASK.search(key):
        raise SetupError(f"the key in {origin} is a masked one, pasted with its {mask[0]}", "paste the real key")
    if not re.fullmatch("[!-~]*", key):
        raise SetupError(f"the key in {origin} holds a space or a character that no key has", "paste it again")
    return key


def _key_in(file: Path, variable: str) -> str:
    """The file holds the bare key, or `NAME=value` lines."""
    try:
        lines = [line.strip() for line in decode(file.read_bytes()).splitlines()]
    except (OSError, ValueError) as error:
        raise SetupError(f"{file}: {cause_of(error)}", "mend key_file") from None
    lines = [line for line in lines if line and not line.startswith("#")]
    assignments = (re.fullmatch(r"(?:export\s+)?([A-Z][A-Z0-9_]*)\s*=\s*([^=].*)", line) for line in lines)
    values = {assignment[1]: assignment[2] for assignment in assignments if assignment}
    if variable in values:
        return values[variable]
    if values or len(lines) != 1:
        raise SetupError(f"{file} holds neither one bare key nor a line {variable}=KEY", "mend it, or key_env")
    return lines[0]


def without_keys(text: str, keys: Iterable[str]) -> str:
    for key in filter(None, keys):
        text = text.replace(key, "[key]")
    return text


_MOST_READ, _MOST_SHOWN = 4000, 200
# So many words or Chinese characters in a row are an echo of the request.
_ECHO = 3


def safe_error_text(said: str, sent: object, keys: Iterable[str]) -> str:
    """Its words, without the keys or any piece of what was sent."""
    text = without_keys("; ".join(_texts_in(said)), keys)[:_MOST_READ]
    spans, words = unit_spans(text), units(text)
    asked = {run for part in _texts_in(sent) for run in runs_of(units(part), _ECHO)}
    pieces, shown_from = [], 0
    for at, run in enumerate(runs_of(words, _ECHO)):
        if run in asked:
            if spans[at][0] >= shown_from:
                pieces += [text[shown_from : spans[at][0]], "[…]"]
            shown_from = spans[at + _ECHO - 1][1]
    return shorten("".join([*pieces, text[shown_from:]]), _MOST_SHOWN)


def _texts_in(value: object) -> Iterator[str]:
    """The strings of a value, with JSON in them unpacked, since its escapes would hide a key or an echo."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str) and item.lstrip().startswith(("{", "[", '"')):
            with contextlib.suppress(ValueError):
                item = orjson.loads(item)
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list | tuple):
            waiting += reversed(list(item.values() if isinstance(item, dict) else item))
