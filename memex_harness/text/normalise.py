"""The one normaliser: what counts as the same character and the same word."""

import functools
import itertools
import re
import string
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from memex_harness.languages import table
from memex_harness.regex import regex
from memex_harness.text.language import HAN, HAN_RUN, has_han

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from opencc import OpenCC

# Letters of the scripts that space their words, with their accents, and kana, hangul and the rarest Han.
_LETTER = "[a-zß-öø-\u1fff\u3040-\u30ff\uac00-\ud7ff\U00020000-\U0003ffff]"
_STARTS_WORD = _LETTER.replace("-\u1fff", "-\u02ff\u0370-\u1fff0-9")
# A number keeps its decimal point, since 6.5 is not 65.
WORD = rf"{_STARTS_WORD}(?:(?<![0-9]){_LETTER}*+(?:'{_LETTER}++)*+|[0-9]*+(?:,[0-9]{{3}}(?![0-9]))*+(?:\.[0-9]++)?+)"
_WORD, _HAN_OR_WORD = regex(WORD), regex(rf"([{HAN}]++)|({WORD})")
_ASCII_WORD = regex(WORD.replace(_STARTS_WORD, "[a-z0-9]").replace(_LETTER, "[a-z]"))
_STARTS_UNIT = regex(f"[{HAN}{_STARTS_WORD[1:]}")
_NOT_ASCII = regex(r"[^\x00-\x7f][^\x00-\x7f]*+")
_MAY_BE_FOREIGN_LETTER = regex("[^\0-\xde\u2010-\u2027]")
# Plain letters need no pattern. Digits do, and become "0" to show it.
_LETTERS_AND_SPACES = bytes(
    code if chr(code) in string.ascii_lowercase + "'" else ord("0" if chr(code) in string.digits else " ")
    for code in range(256)
)
_LOOSE_APOSTROPHE = regex("'(?:(?![a-z])|(?<![a-z]'))")
_WITHIN_WORD = regex("[,\u0300-\u036f]")
_MAY_BE_WITHIN_WORD = regex("[,\u0300-\u036f](?:(?<!,)|[0-9])")
# From this many characters, Chinese text is quicker to fold as an array.
_LONG = 48
CHARACTERS_IN_WORD = 1.6
# Their spans are the same in every text, and are made once.
_FIRST_CHARACTERS = list(itertools.pairwise(range(2048)))


@functools.cache
def _simplifier() -> "OpenCC":
    from opencc import OpenCC

    return OpenCC("t2s")


class _Folding(dict[int, str]):
    """A translation table that works each character out when it is first met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        plain = "".join(part for part in unicodedata.normalize("NFKD", character) if not unicodedata.combining(part))
        if has_han(plain):
            plain = _simplifier().convert(plain)
        folded = plain if len(plain) == 1 else character
        # The small form of a sigma depends on its place in the word.
        self[code] = folded if folded == "Σ" else folded.lower()
        return self[code]


_FOLDING = _Folding(str.maketrans(table("words.SAME_CHARACTERS")))


def fold(text: str) -> str:
    """Without case, width, accents or traditional forms. Every character keeps its offset."""
    return text.lower() if text.isascii() else _fold_foreign(text)


@functools.lru_cache(maxsize=4096)
def _fold_foreign(text: str) -> str:
    if len(text) < _LONG:
        folded = text.translate(_FOLDING)
    elif has_han(text[::8]):
        folded = _translated_at_once(text)
    else:
        return _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), text).lower()
    return folded.lower() if "Σ" in folded else folded


def _translated_at_once(text: str) -> str:
    """As `text.translate(_FOLDING)`, which makes an object of every character."""
    import numpy as np

    array = _folding_array()
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    if np.count_nonzero(folded := array.take(codes)) < len(codes):
        for code in set(codes[folded == 0].tolist()):
            array[code] = ord(_FOLDING[code])
        folded = array.take(codes)
    return folded.tobytes().decode("utf-32-le", "surrogatepass")


@functools.cache
def _folding_array() -> "NDArray[np.uint32]":
    """By code point; 0 for a character not yet met."""
    import numpy as np

    return np.zeros(sys.maxunicode + 1, np.uint32)


def plain_word(word: str) -> str:
    return word if word.isalnum() else _WITHIN_WORD.sub("", word)


def units(text: str) -> list[str]:
    """The Chinese characters, words and numbers of the text, folded, without markup or punctuation."""
    if has_han(folded := fold(text)):
        found: list[str] = []
        for characters, word in _HAN_OR_WORD.findall(folded):
            found += characters or (word,)
    else:
        found = spaced_words(folded)
    return list(map(plain_word, found)) if _MAY_BE_WITHIN_WORD.search(folded) else found


def spaced_words(folded: str) -> list[str]:
    """The words and numbers of a folded text that are not Chinese, as `WORD` finds them."""
    if not folded.isascii() and _MAY_BE_FOREIGN_LETTER.search(folded):
        return _WORD.findall(folded)
    spaced = folded.encode("ascii", "replace").translate(_LETTERS_AND_SPACES).decode()
    if "0" in spaced:
        return _ASCII_WORD.findall(folded)
    return (_LOOSE_APOSTROPHE.sub(" ", spaced) if "'" in spaced else spaced).split()


def words_in(folded: str) -> Iterator[re.Match[str]]:
    """As `spaced_words`, with their places."""
    return (_WORD if _MAY_BE_FOREIGN_LETTER.search(folded) else _ASCII_WORD).finditer(folded)


def unit_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `units(text)` stands."""
    spans: list[tuple[int, int]] = []
    for found in _HAN_OR_WORD.finditer(fold(text)):
        start, end = span = found.span()
        spans += _spans_of_characters(start, end) if found[1] else (span,)
    return spans


def _spans_of_characters(start: int, end: int) -> Iterable[tuple[int, int]]:
    if end <= len(_FIRST_CHARACTERS):
        return _FIRST_CHARACTERS[start:end]
    return itertools.pairwise(range(start, end + 1))


def has_words(text: str) -> bool:
    return _STARTS_UNIT.search(text) is not None or _STARTS_UNIT.search(fold(text)) is not None


@functools.lru_cache(maxsize=2048)
def size_in_words(text: str) -> float:
    if (folded := fold(text)).isascii():
        return len(spaced_words(folded))
    return len(spaced_words(folded)) + sum(map(len, HAN_RUN.findall(folded))) / CHARACTERS_IN_WORD


def words_worth(found: list[str]) -> float:
    """A length that means the same in both languages, since a Chinese word has more than one character."""
    joined = "".join(found)
    characters = 0 if joined.isascii() else sum(map(len, HAN_RUN.findall(joined)))
    return len(found) - characters + characters / CHARACTERS_IN_WORD


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def runs_of(words: list[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]


def is_in_title_case(text: str) -> bool:
    long_words = re.findall(r"[^\W\d_]{4,}", text)
    return bool(long_words) and all(word[0].isupper() and not word.isupper() for word in long_words)
