"""How much of a claim a paragraph holds, be it the cited one or a rival."""

import math

from rapidfuzz.distance import LCSseq

from memex_harness.index.corpus import Corpus
from memex_harness.index.passage import Passage
from memex_harness.index.postings import Floats
from memex_harness.index.weighted_terms import TermTable, WeightedTerms
from memex_harness.text.normalise import units

Features = dict[str, float]


def sought_terms(weighted: WeightedTerms, passage: Passage, corpus: Corpus) -> TermTable:
    """A claim that says "it" or "she" is about its page's subject, so the name that the passage uses is sought too."""
    used = [name for name in weighted.names if name <= passage.terms]
    if not used or weighted.names_its_subject:
        return weighted.table
    return TermTable(weighted.terms | max(used, key=len), corpus)


def beyond_chance(held: Floats, by_chance: Floats, total: Floats | float) -> Floats:
    """The share of a total weight that is held, where 0 is what any text of that length would hold."""
    # Rounded, so that two paragraphs which hold the same are equal on any processor.
    return ((held - by_chance) / (total * (1 + 1e-6) - by_chance + 1e-12)).round(6)


def in_order(weighted: WeightedTerms, sentence: str) -> float:
    """The share of the claim that follows the sentence word by word."""
    return LCSseq.similarity(weighted.units, units(sentence)) / max(1, len(weighted.units))


def subject_rarity(weighted: WeightedTerms, passage: Passage, corpus: Corpus) -> float:
    """From 0 to 1, how few paragraphs name the page's subject, if this one does."""
    counts = (corpus.count_holding_all(name) for name in weighted.names if name <= passage.terms)
    return max((1 - math.log1p(count) / corpus.greatest_rarity for count in counts), default=0.0)
