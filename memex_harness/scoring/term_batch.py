"""The terms of many claims in one set of arrays, each against its own passage."""

import itertools
import math
from collections.abc import Iterable, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from memex_harness.formats.claims import SourcedClaim
from memex_harness.index.passage import Passage
from memex_harness.index.postings import Floats
from memex_harness.scoring.overlap import beyond_chance, sought_terms

# The chance that a writer takes any one word of a claim from its passage.
_BORROWED = 0.3
# A word that only a neighbour has, such as the name of whoever is speaking, is half missing.
_IN_A_NEIGHBOUR = 0.5
# What a missing word that no paragraph has counts for, in a corpus whose rarest word is at most this rare.
_UNSEEN, _IN_A_SMALL_CORPUS = 0.6, 3


class TermBatch:
    """Each method gives a number for each claim."""

    def __init__(self, claims: Sequence[SourcedClaim], passages: Sequence[Passage]) -> None:
        pairs = list(zip(claims, passages, strict=True))
        self._claims = claims
        self.sought = [sought_terms(sourced.weighted, passage, sourced.corpus) for sourced, passage in pairs]
        # For each term, the number of its claim.
        self._owners = np.arange(len(claims)).repeat([len(table.terms) for table in self.sought])
        self._counts = np.concatenate([table.lists.counts for table in self.sought])
        self._weights = np.concatenate([table.weights for table in self.sought])
        self._words = np.concatenate([table.words for table in self.sought])
        self._held = self._among(passage.terms for passage in passages)
        self._rarest = np.array([sourced.corpus.greatest_rarity for sourced in claims])
        extents = [max(1, len(passage.text.encode())) / sourced.corpus.size for sourced, passage in pairs]
        self._extents = np.array(extents)[self._owners]
        # How often any text of the passage's length would have each term, going by the rest of the corpus.
        self._expected = np.maximum(self._counts - self._held, 0) * self._extents

    def fits(self) -> list[float]:
        """The share of the claim that its passage holds beyond chance."""
        held, by_chance = self._weights * self._held, self._weights * -np.expm1(-self._expected)
        return list(beyond_chance(self._sums(held), self._sums(by_chance), self._sums(self._weights)).tolist())

    def borrowed(self) -> list[float]:
        """How much likelier the claim's words are if it was written from the passage than if it was not."""
        if_held = np.log(1 - _BORROWED - _BORROWED / np.expm1(-self._expected - self._extents / 2))
        odds = np.where(self._held, if_held, math.log(1 - _BORROWED) * (self._counts > 0))
        # Any paragraph that a page cites may name its subject, so that says nothing.
        of_subject = self._among(sourced.weighted.subject_terms for sourced in self._claims)
        return list(map(math.asinh, self._sums(odds * self._words * ~of_subject).tolist()))

    def missing(self, in_neighbours: Sequence[NDArray[np.bool_] | None]) -> list[float]:
        """How many rare words the passage lacks."""
        lacked, start = 1.0 - self._held, 0
        for table, is_near in zip(self.sought, in_neighbours, strict=True):
            if is_near is not None:
                lacked[start : start + len(is_near)][is_near] *= _IN_A_NEIGHBOUR
            start += len(table.terms)
        # The larger the corpus, the surer that a word which it never has is a paraphrase.
        unseen = _UNSEEN * np.minimum(1, _IN_A_SMALL_CORPUS / self._rarest) ** 2
        lacked *= np.where(self._counts, 1, unseen[self._owners]) * self._words
        rarities = np.concatenate([table.rarities for table in self.sought])
        return list(map(math.log1p, (self._sums(lacked * rarities) / self._rarest).tolist()))

    def substances(self) -> list[float]:
        """How many rare words the claim is worth."""
        return list((self._sums(self._words * self._weights) / self._rarest).tolist())

    def _among(self, sets: Iterable[Set[str]]) -> NDArray[np.bool_]:
        each = (map(held.__contains__, table.terms) for table, held in zip(self.sought, sets, strict=True))
        return np.fromiter(itertools.chain.from_iterable(each), np.bool_, len(self._owners))

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self._owners, values, len(self._claims)).astype(np.float64, copy=False)
