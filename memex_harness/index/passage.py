"""A passage cut into sentences and terms, once however many claims cite it."""

import functools
from dataclasses import dataclass

from memex_harness.regex import regex
from memex_harness.text.language import HAN
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import sentences
from memex_harness.text.terms import terms


@dataclass(frozen=True)
class Passage:
    text: str
    sentences: list[str]
    sentence_terms: list[set[str]]
    terms: set[str]


@functools.lru_cache(maxsize=1500)
def passage_of(text: str) -> Passage:
    pieces = [sentence for line in text.split("\n") for sentence in sentences(line)] or [""]
    found = [terms(piece) for piece in pieces]
    return Passage(text, pieces, found, set().union(*found))


_LONG_WORD = regex("[a-z][a-z]{2,}")
_TOKEN = regex(f"[{HAN}]|{_LONG_WORD.pattern}")


def coverage(claim: str, passage: str) -> float | None:
    """A token is a Chinese character or an English word of three letters or more. None if the claim has none."""
    tokens, folded = set(_TOKEN.findall(fold(claim))), fold(passage)
    words = set(_LONG_WORD.findall(folded))
    held = [token for token in tokens if token in (folded if len(token) == 1 else words)]
    return round(len(held) / len(tokens), 3) if tokens else None
