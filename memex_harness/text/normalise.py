"""The one normaliser: what counts as the same character and the same word."""

import functools
import re
import unicodedata
from typing import TYPE_CHECKING

from memex_harness.text.language import HAN, HAN_RUN, has_han

if TYPE_CHECKING:
    from opencc import OpenCC

_LETTER = rf"(?:[^\W\d_{HAN}]|[\u0300-\u036f])"
_LETTERS = rf"(?:[a-z]+|{_LETTER})++"
# A number keeps its decimal point, since 6.5 is not 65.
WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})*+|\d++(?:,\d{{3}}(?!\d))*+(?:\.\d++)?+")
_UNIT = re.compile(rf"[{HAN}]|{WORD.pattern}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_WITHIN_WORD = re.compile("[,\u0300-\u036f]")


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
        self[code] = plain if len(plain) == 1 else character
        return self[code]


_FOLDING = _Folding({ord("’"): "'", ord("‘"): "'", ord("−"): "-", ord("‑"): "-", ord("‐"): "-", ord("〇"): "零"})


def fold(text: str) -> str:
    """Without case, width, accents or traditional forms. Every character keeps its offset."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), text)
    return text.lower()


def plain_word(word: str) -> str:
    return word if word.isalnum() else _WITHIN_WORD.sub("", word)


def units(text: str) -> list[str]:
    """The Chinese characters, words and numbers of the text, folded, without markup or punctuation."""
    return [plain_word(unit) for unit in _UNIT.findall(fold(text))]


def unit_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `units(text)` stands."""
    return [unit.span() for unit in _UNIT.finditer(fold(text))]


def size_in_words(text: str) -> float:
    return words_worth(_UNIT.findall(fold(text)))


def words_worth(found: list[str]) -> float:
    """A length that means the same in both languages: a Chinese word has about 1.6 characters."""
    characters = sum(map(len, HAN_RUN.findall("".join(found))))
    return len(found) - characters + characters / 1.6


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"
