"""A passage cut into sentences and terms, once however many claims cite it."""

import functools
from dataclasses import dataclass

from memex_harness.text.normalise import units
from memex_harness.text.sentences import sentences
from memex_harness.text.terms import terms


@dataclass(frozen=True)
class Passage:
    text: str
    sentences: list[str]
    sentence_terms: list[set[str]]
    terms: set[str]

    @functools.cached_property
    def units(self) -> list[list[str]]:
        return [units(sentence) for sentence in self.sentences]


@functools.lru_cache(maxsize=1500)
def passage_of(text: str) -> Passage:
    pieces = [sentence for line in text.split("\n") for sentence in sentences(line)] or [""]
    found = [terms(piece) for piece in pieces]
    return Passage(text, pieces, found, set().union(*found))
