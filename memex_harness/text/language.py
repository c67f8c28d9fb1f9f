"""The two languages."""

import re

from memex_harness.languages import Language as Language

HAN = "\u3400-\u9fff"
# `re` skips ahead to the start of a match only if the pattern opens with one character or set, and not with `[…]+`.
HAN_RUN = re.compile(f"[{HAN}][{HAN}]*+")
_LATIN_WORD = re.compile("[A-Za-z]+")


def has_han(text: str) -> bool:
    return not text.isascii() and HAN_RUN.search(text) is not None


def language_of(text: str) -> Language:
    """The language that most of the text is in."""
    characters = sum(map(len, HAN_RUN.findall(text)))
    return "zh" if characters and characters >= len(_LATIN_WORD.findall(text)) else "en"


def say(language: Language, *, en: str, zh: str) -> str:
    return zh if language == "zh" else en
