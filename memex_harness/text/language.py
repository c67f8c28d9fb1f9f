"""Which language a text is in."""

import functools

from memex_harness import languages
from memex_harness.languages import Language, others
from memex_harness.regex import regex

HAN = "\u3400-\u9fff"
# `re` skips ahead to the start of a match only if the pattern opens with one character or set, and not with `[…]+`.
HAN_RUN = regex(f"[{HAN}][{HAN}]*+")
_LATIN_WORD = regex("[A-Za-z]+")
# A Greek letter alone is a symbol, as in β-amylase.
_OTHER_SCRIPT = regex(rf"[{others.LETTERS}](?:[{others.LETTERS}]+|(?<![\u0370-\u03ff]))")
_OTHER_LETTER = regex(f"[{others.LATIN_LETTERS}]")
_OTHER_WORDS = frozenset(others.COMMON_WORDS.split())
# A gloss or a borrowed term is a smaller share of a text than this.
_FOREIGN_SHARE = 0.2


def has_han(text: str) -> bool:
    return not text.isascii() and HAN_RUN.search(text) is not None


def language_of(text: str) -> Language:
    """The language that most of the text is in. One that has no room is spoken to in English."""
    characters = sum(map(len, HAN_RUN.findall(text)))
    is_chinese = characters and characters >= len(_LATIN_WORD.findall(text))
    return "zh" if is_chinese and not _is_in_another_script(text) else "en"


@functools.lru_cache(maxsize=2048)
def is_foreign(text: str) -> bool:
    """Whether it is in neither English nor Chinese, so that we cannot see its negations, names and number words."""
    if not text.isascii() and _is_in_another_script(text):
        return True
    words = text.split()
    foreign = 0 if _OTHER_WORDS.isdisjoint(words) else sum(word in _OTHER_WORDS for word in words)
    if not text.isascii() and _OTHER_LETTER.search(text):
        foreign += sum(word.islower() and _OTHER_LETTER.search(word) is not None for word in words)
    if not foreign or has_han(text):
        return False
    english = languages.words("words.FUNCTION_WORDS")
    # Other languages have "in", "a" and "so" as well.
    return foreign > sum(word.lower() in english and len(word) > 2 for word in words)


def script_of(text: str) -> str:
    """`Latin`, `Han` or `other`. Technical writing is full of Latin names, so a tenth of the letters decides."""
    if text.isascii():
        return "Latin"
    han, other = (sum(map(len, letters.findall(text))) for letters in (HAN_RUN, _OTHER_SCRIPT))
    return "Latin" if 10 * max(han, other) <= sum(map(str.isalnum, text)) else "Han" if han >= other else "other"


def _is_in_another_script(text: str) -> bool:
    if not (letters := sum(map(len, _OTHER_SCRIPT.findall(text)))):
        return False
    known = sum(map(len, HAN_RUN.findall(text))) + 2 * len(_LATIN_WORD.findall(text))
    return letters >= _FOREIGN_SHARE * (letters + known)
