"""The one normaliser: what counts as the same character and the same word."""

import functools
import re
import unicodedata
from typing import TYPE_CHECKING

from memex_harness.text.language import HAN, HAN_RUN, has_han

if TYPE_CHECKING:
    from opencc import OpenCC

# Letters of the scripts that space their words, with their accents, and kana, hangul and the rarest Han.
_LETTER = "[a-zß-öø-\u1fff\u3040-\u30ff\uac00-\ud7ff\U00020000-\U0003ffff]"
_FIRST_LETTER = _LETTER.replace("-\u1fff", "-\u02ff\u0370-\u1fff")
# A number keeps its decimal point, since 6.5 is not 65.
WORD = re.compile(rf"{_FIRST_LETTER}{_LETTER}*+(?:'{_LETTER}++)*+|[0-9]++(?:,[0-9]{{3}}(?![0-9]))*+(?:\.[0-9]++)?+")
_UNIT = re.compile(rf"{WORD.pattern}|[{HAN}]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_WITHIN_WORD = re.compile("[,\u0300-\u036f]")
_MAY_BE_WITHIN_WORD = re.compile(",[0-9]|[\u0300-\u036f]")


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
    return text.lower() if text.isascii() else _fold_foreign(text)


@functools.lru_cache(maxsize=1024)
def _fold_foreign(text: str) -> str:
    if has_han(text[:40]):
        return text.translate(_FOLDING).lower()
    return _NOT_ASCII.sub(lambda run: run[0].translate(_FOLDING), text).lower()


def plain_word(word: str) -> str:
    return word if word.isalnum() else _WITHIN_WORD.sub("", word)


def units(text: str) -> list[str]:
    """The Chinese characters, words and numbers of the text, folded, without markup or punctuation."""
    found: list[str] = _UNIT.findall(folded := fold(text))
    return list(map(plain_word, found)) if _MAY_BE_WITHIN_WORD.search(folded) else found


def unit_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `units(text)` stands."""
    return [unit.span() for unit in _UNIT.finditer(fold(text))]


def size_in_words(text: str) -> float:
    return words_worth(_UNIT.findall(fold(text)))


def words_worth(found: list[str]) -> float:
    """A length that means the same in both languages: a Chinese word has about 1.6 characters."""
    joined = "".join(found)
    characters = 0 if joined.isascii() else sum(map(len, HAN_RUN.findall(joined)))
    return len(found) - characters + characters / 1.6


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def runs_of(words: list[str], length: int) -> list[tuple[str, ...]]:
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]
