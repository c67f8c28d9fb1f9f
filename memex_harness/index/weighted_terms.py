"""A claim as weighted terms."""

import math
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from memex_harness.index.corpus import Corpus
from memex_harness.index.passage import Passage
from memex_harness.index.postings import Floats, Ids, Ints, are_chinese, are_pairs
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.framing import without_framing
from memex_harness.text.language import has_han
from memex_harness.text.names import han_words
from memex_harness.text.normalise import fold, size_in_words, units, words_in
from memex_harness.text.terms import stem, terms

# What the corpus never says is mostly the writer's paraphrase, or a chance pair of characters across two words.
_UNSEEN_WORD, _UNSEEN_PAIR = 0.6, 0.3
_PAIR_WITH_PARTICLE = 0.5
# A Chinese word has about this many terms: its characters, and the pairs that they start.
_TERMS_IN_A_CHINESE_WORD = 3.2
_MOST_MISSING = 8
# By code point.
_IS_PARTICLE = np.zeros(2**16, np.bool_)
_IS_PARTICLE[[ord(term) for term in FUNCTION_TERMS if has_han(term)]] = True


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    # What its page is about: the title and aliases.
    subject: tuple[str, ...] = ()


def discounts(ids: Ids, counts: Ints) -> Floats:
    """How much less than its rarity each term weighs."""
    factors = np.where(counts, 1.0, _UNSEEN_WORD)
    if (is_pair := are_pairs(ids)).any():
        characters = _IS_PARTICLE.take(ids.view(np.uint16))
        factors[is_pair & (counts == 0)] = _UNSEEN_PAIR
        factors[is_pair & (characters[::2] | characters[1::2])] *= _PAIR_WITH_PARTICLE
    return factors


class TermTable:
    """Terms, but for function words, with their posting lists and weights in arrays of the same order."""

    def __init__(self, found: Set[str], corpus: Corpus) -> None:
        self.terms = sorted(found - FUNCTION_TERMS)
        self.lists = lists = corpus.lists_of(self.terms)
        self.rarities = corpus.rarities(lists)
        self.weights = self.rarities * discounts(lists.ids, lists.counts)
        # How much of a word each term is.
        self.words = np.where(are_chinese(lists.ids), 1 / _TERMS_IN_A_CHINESE_WORD, 1.0)
        self.total = float(self.weights.sum())

    def among(self, held: Set[str]) -> NDArray[np.bool_]:
        return np.fromiter(map(held.__contains__, self.terms), np.bool_, len(self.terms))

    def share_in(self, held: Set[str]) -> float:
        return round(float(self.weights @ self.among(held)) / (self.total or 1), 9)


class WeightedTerms:
    def __init__(self, statement: Statement, corpus: Corpus) -> None:
        self.statement = statement
        # The terms of each name of the page's subject.
        self.names = _terms_of_each(statement.subject)
        self.text = without_framing(statement.text, corpus.headings.works_in(statement.text))
        self.terms = terms(self.text)
        self.table = TermTable(self.terms, corpus)
        self.weights: dict[str, float] = dict(zip(self.table.terms, self.table.weights.tolist(), strict=True))
        self.total = self.table.total

    @property
    def subject_terms(self) -> frozenset[str]:
        return frozenset().union(*self.names)

    @property
    def names_its_subject(self) -> bool:
        return any(name <= self.terms for name in self.names)

    @cached_property
    def units(self) -> list[str]:
        return units(self.text)

    @cached_property
    def size(self) -> float:
        return size_in_words(self.text)

    def share_in(self, held: Set[str]) -> float:
        return self.table.share_in(held)

    def weight_of(self, own_terms: Iterable[str]) -> float:
        # Exact, since a set's order differs from run to run and a plain sum's last bits with it.
        return math.fsum(map(self.weights.__getitem__, own_terms))

    def best_sentences(self, passage: Passage) -> tuple[float, int]:
        """The largest share that two adjacent sentences hold, and the better one of them."""
        shared = passage.terms.intersection(self.table.terms)
        held = list(map(shared.intersection, passage.sentence_terms))
        pairs = list(map(self.weight_of, map(set.union, held, held[1:]))) or [self.weight_of(shared)]
        first = pairs.index(max(pairs))
        is_second = len(held) > 1 and self.weight_of(held[first + 1]) > self.weight_of(held[first])
        return pairs[first] / (self.total or 1), first + is_second

    def likeness_to(self, passage: Passage) -> float:
        """For ranking passages to show. A long one holds many words by chance, but not within two sentences."""
        return (self.share_in(passage.terms) + self.best_sentences(passage)[0]) / 2

    def missing_from(self, held: Set[str]) -> tuple[str, ...]:
        """The weightiest whole words that are not held, as written and in order."""
        lacking: dict[str, tuple[float, int, int]] = {}
        for start, end, found in self._words():
            weights = [self.weights[term] for term in found if term in self.weights]
            if weights and 2 * sum(term in held for term in found) <= len(found) - 1:
                lacking.setdefault(found[0], (max(weights), start, end))
        weightiest = sorted(lacking.values(), key=lambda word: -word[0])[:_MOST_MISSING]
        return tuple(self.text[start:end] for _, start, end in sorted(weightiest, key=lambda word: word[1]))

    def _words(self) -> Iterator[tuple[int, int, list[str]]]:
        """Where each word stands, and the terms by which it is known. One Chinese character alone says too little."""
        folded = fold(self.text)
        yield from ((*word.span(), [stem(word[0])]) for word in words_in(folded))
        for start, end in han_words(self.text) if has_han(folded) else ():
            yield start, end, [folded[at : at + 2] for at in range(start, end - 1)]


@lru_cache(maxsize=16)
def _terms_of_each(names: tuple[str, ...]) -> list[frozenset[str]]:
    return [found for name in names if (found := frozenset(terms(name) - FUNCTION_TERMS))]
