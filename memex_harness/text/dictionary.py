"""jieba, and its Chinese dictionary, which is read in place.

jieba itself takes a second to load it into Python objects. Here one pass over the file's bytes finds where each line
starts, and a line is parsed only when a text asks for it, so there is nothing to build or to cache.
"""

import bisect
import functools
import math
import sys
import warnings
from typing import Any, NamedTuple

import numpy as np

# Lines are ordered by their first bytes: two Chinese characters, of three bytes each.
_CHARACTER_BYTES, _KEY_BYTES = 3, 6
# The sum of the dictionary's counts, which is the size of the text that they were taken from.
COUNTED_WORDS = 60_000_000


class DictionaryWord(NamedTuple):
    frequency: int
    # The part of speech, in jieba's codes.
    tag: str


@functools.cache
def jieba() -> Any:
    # jieba does without `pkg_resources`, which takes a tenth of a second to import and warns that it is deprecated.
    hidden = sys.modules.setdefault("pkg_resources", None) is None  # type: ignore[arg-type]
    try:
        with warnings.catch_warnings(action="ignore"):
            import jieba as package
    finally:
        if hidden:
            sys.modules.pop("pkg_resources", None)
    return package


class _WordFile:
    """Each line of the file is `word count tag`."""

    def __init__(self) -> None:
        with jieba().get_dict_file() as file:
            self._data: bytes = file.read() + bytes(16)
        # The eight bytes from each offset, as one number that sorts as they do.
        self._windows = np.ndarray(len(self._data) - 7, ">u8", self._data, strides=(1,))
        self._ends = np.flatnonzero(np.frombuffer(self._data, np.uint8) == ord("\n"))
        self._starts = np.concatenate([[0], self._ends[:-1] + 1])
        keys = self._bytes_at(self._starts, _KEY_BYTES)
        order = keys.argsort(kind="stable")
        self._keys, self._sorted_starts = keys[order].data, self._starts[order].data

    def starting_with(self, prefix: str) -> dict[str, DictionaryWord]:
        key = prefix.encode()[:_KEY_BYTES]
        first = bisect.bisect_left(self._keys, int.from_bytes(key.ljust(_KEY_BYTES, b"\0")))
        last_key = int.from_bytes(key.ljust(_KEY_BYTES, b"\xff"))
        entries = {}
        while first < len(self._keys) and self._keys[first] <= last_key:
            start = self._sorted_starts[first]
            word, count, tag = self._data[start : self._data.index(b"\n", start)].decode().split()
            entries[word] = DictionaryWord(int(count), tag)
            first += 1
        return entries

    def character_shares(self, tag: str, length: int, places: range) -> dict[str, float]:
        ending = f" {tag}".encode()
        starts = self._starts[self._bytes_at(self._ends - len(ending), len(ending)) == int.from_bytes(ending)]
        is_chinese = self._bytes_at(starts, 1) >= 0xE0
        starts = starts[is_chinese & (self._bytes_at(starts + length * _CHARACTER_BYTES, 1) == ord(" "))]
        found = [self._bytes_at(starts + place * _CHARACTER_BYTES, _CHARACTER_BYTES) for place in places]
        codes, counts = np.unique(np.concatenate(found), return_counts=True)
        characters = (code.to_bytes(_CHARACTER_BYTES).decode() for code in codes.tolist())
        return dict(zip(characters, (counts / counts.sum()).tolist(), strict=True))

    def pairs_with(self, character: str) -> set[int]:
        """The characters that make a word after this one and, negated, those that do before it."""
        code = int.from_bytes(character.encode()[:_CHARACTER_BYTES])
        firsts, seconds = self._pairs
        return {*(-firsts[seconds == code]).tolist(), *seconds[firsts == code].tolist()}

    @functools.cached_property
    def _pairs(self) -> tuple[np.ndarray, ...]:
        """The first and the second character of each word of two."""
        starts = self._starts[self._bytes_at(self._starts + _KEY_BYTES, 1) == ord(" ")]
        return tuple(self._bytes_at(starts + at, _CHARACTER_BYTES).astype(np.int32) for at in (0, _CHARACTER_BYTES))

    def _bytes_at(self, offsets: np.ndarray, count: int) -> np.ndarray:
        return np.asarray(self._windows[offsets], np.uint64) >> np.uint64(8 * (8 - count))


_lines = functools.cache(_WordFile)


@functools.lru_cache(maxsize=2**17)
def words_starting(opening: str) -> dict[str, DictionaryWord]:
    """The words that open with these two characters or, given one, the word that it is by itself."""
    return _lines().starting_with(opening.ljust(2))


def look_up(word: str) -> DictionaryWord | None:
    return words_starting(word[:2]).get(word)


def tag_of(word: str) -> str:
    """Empty if the dictionary lacks the word."""
    entry = look_up(word)
    return entry.tag if entry else ""


@functools.cache
def character_shares(tag: str, length: int, places: range) -> dict[str, float]:
    """How often each character stands at these places in the words of this tag and length, as a share of them all."""
    return _lines().character_shares(tag, length, places)


@functools.lru_cache(maxsize=1024)
def interchangeability(one: str, other: str) -> float:
    """From 0 to 1, how far two characters make words with the same others, as those for left and right do."""
    ours, theirs = _pairs_with(one), _pairs_with(other)
    return len(ours & theirs) / math.sqrt(len(ours) * len(theirs) + 1)


@functools.lru_cache(maxsize=256)
def _pairs_with(character: str) -> set[int]:
    return _lines().pairs_with(character)
