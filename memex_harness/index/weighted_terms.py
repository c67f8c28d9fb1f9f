"""A claim as weighted terms."""

import itertools
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property, lru_cache

from memex_harness.index.corpus import Corpus
from memex_harness.index.passage import Passage
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.framing import without_framing
from memex_harness.text.language import has_han
from memex_harness.text.normalise import units, words_worth
from memex_harness.text.terms import placed_terms, terms

# The page's subject is often only implied by its evidence.
_SUBJECT = 0.5
# What the corpus never says is mostly the writer's paraphrase, or a chance pair of characters across two words.
_UNSEEN_WORD, _UNSEEN_PAIR = 0.6, 0.3
_PAIR_WITH_PARTICLE = 0.5
_MOST_MISSING = 8


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    # What its page is about: the title and aliases.
    subject: tuple[str, ...] = ()
    # The uncited sentences before it.
    lead: str = ""
    # What it gives in quotation marks.
    quotes: tuple[str, ...] = ()


class WeightedTerms:
    def __init__(self, statement: Statement, corpus: Corpus) -> None:
        self.statement, self._corpus = statement, corpus
        # The terms of each name of the page's subject.
        self.names = _terms_of_each(statement.subject)
        self._subject = set().union(*self.names)
        self.text = without_framing(statement.text, corpus.headings.works_in(statement.text))
        self.terms = terms(self.text)
        self.weights = self._weigh(self.terms)
        self.total = sum(self.weights.values())

    @cached_property
    def _lead_weights(self) -> dict[str, float]:
        return self._weigh(terms(without_framing(self.statement.lead))) if self.statement.lead else {}

    @cached_property
    def units(self) -> list[str]:
        return units(self.text)

    @cached_property
    def size(self) -> float:
        return words_worth(self.units)

    @cached_property
    def frequencies(self) -> dict[str, int]:
        return self._corpus.frequencies(self.weights)

    def share_in(self, held: Set[str]) -> float:
        return _weight_held(self.weights, held) / (self.total or 1)

    def lead_share_in(self, held: Set[str]) -> float:
        return _weight_held(self._lead_weights, held) / (sum(self._lead_weights.values()) or 1)

    def best_sentences(self, passage: Passage) -> tuple[float, int]:
        """The largest share that two adjacent sentences hold, and the better one of them."""
        held = [self.weights.keys() & found for found in passage.sentence_terms]
        pairs = [_weight_held(self.weights, one | other) for one, other in itertools.pairwise([*held, set()])]
        first = pairs.index(max(pairs))
        best = max(range(len(held))[first : first + 2], key=lambda at: _weight_held(self.weights, held[at]))
        return pairs[first] / (self.total or 1), best

    def missing_from(self, held: Set[str]) -> tuple[str, ...]:
        """The weightiest words that are not held, as written and in order."""
        placed = placed_terms(self.text)
        covered = {at for term, start, end in placed if term in held and end - start > 1 for at in range(start, end)}
        lacking = [
            (term, start, end)
            for term, start, end in placed
            if term in self.weights and term not in held and covered.isdisjoint(range(start, end))
            if not has_han(term) or (len(term) > 1 and FUNCTION_TERMS.isdisjoint(term))
        ]
        # A pair that the corpus never has, beside one that it does, mostly lies across two words.
        in_words = {at for term, start, end in lacking if self.frequencies[term] for at in range(start, end)}
        runs: list[tuple[int, int, float]] = []
        for term, start, end in lacking:
            if self.frequencies[term] or in_words.isdisjoint(range(start, end)):
                first, _, weight = runs.pop() if runs and start < runs[-1][1] else (start, end, 0.0)
                runs.append((first, end, weight + self.weights[term]))
        weightiest = sorted(sorted(runs, key=lambda run: -run[2])[:_MOST_MISSING])
        return tuple(dict.fromkeys(self.text[start:end] for start, end, _ in weightiest))

    def _weigh(self, found: set[str]) -> dict[str, float]:
        weights = {}
        for term, frequency in self._corpus.frequencies(sorted(found - FUNCTION_TERMS)).items():
            weight = self._corpus.rarity_at(frequency)
            is_pair = len(term) == 2 and term >= "\u3400"
            if is_pair and not FUNCTION_TERMS.isdisjoint(term):
                weight *= _PAIR_WITH_PARTICLE
            if not frequency:
                weight *= _UNSEEN_PAIR if is_pair else _UNSEEN_WORD
            weights[term] = weight * _SUBJECT if term in self._subject else weight
        return weights


@lru_cache(maxsize=16)
def _terms_of_each(names: tuple[str, ...]) -> list[set[str]]:
    return [found for name in names if (found := terms(name) - FUNCTION_TERMS)]


def _weight_held(weights: dict[str, float], held: Set[str]) -> float:
    # Rounded, since a set's order differs from run to run and a sum's last bits with it.
    return round(sum(map(weights.__getitem__, weights.keys() & held)), 9)
