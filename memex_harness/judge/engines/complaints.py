"""What a failing engine said, made fit for a log: servers and agents echo what they were sent."""

import contextlib
from collections.abc import Iterable, Iterator

import orjson

from memex_harness.judge.engines.keys import without_keys
from memex_harness.judge.runs import runs_of
from memex_harness.text.normalise import shorten, unit_spans, units

_MOST_READ, _MOST_SHOWN = 4000, 200
# So many words or Chinese characters in a row are an echo of the request.
_ECHO = 3


def complaint(said: str, sent: object, keys: Iterable[str]) -> str:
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
