"""Which English words exist, and how common they are, by the list that pyspellchecker ships."""

import functools
import gzip
from importlib import resources

import orjson

from memex_harness.languages import table
from memex_harness.regex import regex

_SPELLINGS = [(regex(british), american) for british, american in table("words.SPELLINGS").items()]


def english_count(word: str) -> int:
    """How common a folded word is, in either spelling; 0 if it is no word."""
    return _counts().get(word) or _counts().get(american(word), 0)


def american(word: str) -> str:
    """The word without the differences between British and American spelling."""
    for british, replacement in _SPELLINGS if len(word) > 4 or word == "grey" else ():
        word = british.sub(replacement, word)
    return word


@functools.cache
def _counts() -> dict[str, int]:
    # The package's own class takes three times as long, to prepare corrections that we never ask for.
    packed = resources.files("spellchecker").joinpath("resources", "en.json.gz").read_bytes()
    counts: dict[str, int] = orjson.loads(gzip.decompress(packed))
    return counts
