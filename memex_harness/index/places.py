"""Finds the best places for all the sentences of a page at once, on arrays.

Weights are whole numbers, so that their sums, and the choice among equals, are the same on any processor.
"""

import itertools
from collections.abc import Callable, Sequence, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memex_harness.index.corpus import Corpus
from memex_harness.index.postings import (
    Floats,
    Ints,
    are_chinese,
    are_pairs,
    contains,
    distinct,
    runs,
    spread,
    term_ids,
    terms_of_each,
)
from memex_harness.index.weighted_terms import discounts
from memex_harness.text.common_words import FUNCTION_TERMS

PLACES = 3
_FUNCTION_IDS = np.sort(term_ids(sorted(FUNCTION_TERMS)))
_WEIGHT_STEPS = 32
# Rarity is reckoned as if the sources had this many more paragraphs, so that it still means something in a short one.
_FEWEST_PARAGRAPHS = 20
# Among more paragraphs than this, only those that hold the rarest terms of some sentence are weighed.
_MOST_WEIGHED = 1200
_POSTINGS_BUDGET, _SHORTLISTED = 600, 6
# A window is a paragraph with those that lie within this many bytes: at least one on each side, and at most four.
_REACH, _MOST_BESIDE = 360, 4
# How much it counts that the sentences before and after fit a place, that all do, and that the page cites it.
_NEIGHBOURS, _POPULAR, _CITED = 0.25, 0.3, 0.15
# And that the sentence itself cites its file.
_NAMED = 0.3
# A term that more than this share of many paragraphs hold says little of where a sentence is from.
_COMMON, _FEW = 0.12, 12


class Placed(NamedTuple):
    # The best first: the position of the paragraph that holds most, and the run around it that holds more.
    places: list[tuple[int, range]]
    # The share of the sentence, weighted by rarity, that the first window holds, the first two, and the sources at all.
    first: float
    both: float
    anywhere: float
    # The ids of the terms that the sources lack, of all the sentences that were searched together.
    absent: Set[int] = frozenset()
    # The first window holds its terms one here and one there: no two of them meet in a paragraph.
    is_scattered: bool = False


NOWHERE = Placed([], 0.0, 0.0, 0.0)


def find_places(
    texts: Sequence[str],
    corpus: Corpus,
    files: Sequence[range] | None,
    narrowed: Sequence[Sequence[range] | None],
    cited: Sequence[int] = (),
    merits: Callable[[Ints], Floats] | None = None,
) -> list[Placed]:
    """Searches these `files`, or all; a text that is `narrowed` prefers some of them. Rarity is that among them.

    `merits` gives what else speaks for each of some paragraphs, for each text. With it, every paragraph is weighed.
    """
    ids, numbers = terms_of_each(texts)
    is_content = ~contains(_FUNCTION_IDS, ids)
    ids, owners = ids[is_content], numbers[is_content].astype(np.int64)
    starts, counts = runs(ids)
    table = _Table(corpus, ids[starts], [range(len(corpus))] if merits and files is None else files)
    # One entry for each term of each text: its row of the table, its text, and its weight.
    rows = np.arange(len(starts)).repeat(counts)
    if (len(table.positions) > _MOST_WEIGHED and not merits) or table.rows is None:
        table.keep(_shortlist(table, rows, owners), cited)
    if not len(table.positions) or not len(rows):
        return [NOWHERE] * len(texts)
    return _Search(table, rows, owners, narrowed, cited).placed(merits(table.positions) if merits else None)


class _Table:
    """Which of some terms (its rows) each of some paragraphs (its columns) holds."""

    def __init__(self, corpus: Corpus, ids: NDArray[np.uint32], files: Sequence[range] | None) -> None:
        self.corpus, index = corpus, corpus.index
        slots = index.vocabulary.searchsorted(ids)
        is_known = index.has_at(slots, ids)
        self._is_row = np.zeros(len(index.vocabulary), np.bool_)
        self._row_of = np.empty(len(index.vocabulary), np.int32)
        self._is_row[slots[is_known]], self._row_of[slots[is_known]] = True, is_known.nonzero()[0]
        self.rows: Ints | None = None
        if files is None and len(corpus) > _MOST_WEIGHED:
            self.positions, self.holders, size = np.empty(0, np.int64), index.postings, len(corpus)
            self.starts, self.counts = index.starts[slots], (index.starts[slots + is_known] - index.starts[slots])
        else:
            ordered = sorted(files or [range(len(corpus))] * (files is None), key=lambda file: file.start)
            self._read(spread(*np.array([(file.start, len(file)) for file in ordered], np.int64).reshape(-1, 2).T), ids)
            self.holders, size = self.positions[self.columns], len(self.positions)
        self.absent = frozenset(ids[self.counts == 0].tolist())
        self.frequencies, self.is_character = self.counts, are_chinese(ids) & ~are_pairs(ids)
        rarities = np.log((size + _FEWEST_PARAGRAPHS) / (self.counts + 0.5))
        self.weights: Floats = np.ceil(_WEIGHT_STEPS * (rarities * discounts(ids, self.counts)).round(6))

    def keep(self, shortlist: Ints, cited: Sequence[int]) -> None:
        """Only these paragraphs, and those beside them."""
        chosen = np.concatenate([shortlist, np.array(cited, np.int64)])
        beside = distinct(np.concatenate([chosen - 1, chosen, chosen + 1]))
        is_allowed = (beside >= 0) & (beside < len(self.corpus))
        self._read(beside[is_allowed if self.rows is None else contains(self.positions, beside)], self.frequencies)

    def _read(self, positions: Ints, of_rows: NDArray[np.generic]) -> None:
        index = self.corpus.index
        starts, ends = index.content_starts[positions], index.content_starts[positions + 1]
        # Consecutive paragraphs are one slice.
        firsts, lengths = runs(positions - np.arange(len(positions)))
        slices = map(slice, starts[firsts].tolist(), ends[firsts + lengths - 1].tolist())
        slots = np.concatenate([index.contents[:0], *map(index.contents.__getitem__, slices)], dtype=np.intp)
        held = self._is_row.take(slots).nonzero()[0]
        counts = np.diff(held.searchsorted((ends - starts).cumsum()), prepend=0)
        keys = self._row_of.take(slots.take(held)).astype(np.int64) << 32 | np.arange(len(positions)).repeat(counts)
        keys.sort()
        self.positions, self.keys, self.rows, self.columns = positions, keys, keys >> 32, keys & 0xFFFF_FFFF
        self.counts = np.bincount(self.rows, minlength=len(of_rows))
        self.starts = self.counts.cumsum() - self.counts


def _shortlist(table: _Table, rows: Ints, owners: Ints) -> Ints:
    """For each text, the few paragraphs that hold most of its rarest terms."""
    order = (owners << 32 | table.counts[rows]).argsort(kind="stable")
    rows, owners = rows[order], owners[order]
    counts, (firsts, lengths) = table.counts[rows], runs(owners)
    before = counts.cumsum() - counts
    is_rare = before - before[firsts].repeat(lengths) < _POSTINGS_BUDGET
    rows, owners, counts = rows[is_rare], owners[is_rare], np.minimum(counts[is_rare], 4 * _POSTINGS_BUDGET)
    # Each key is a text, a paragraph and a weight.
    keys: Ints = (owners << 44 | table.weights[rows].astype(np.int64)).repeat(counts)
    keys |= table.holders.take(spread(table.starts[rows], counts)).astype(np.int64) << 16
    if not len(keys):
        return keys
    keys.sort()
    firsts, lengths = runs(pairs := keys >> 16)
    sums = np.diff((keys & 0xFFFF).cumsum().take(firsts + lengths - 1), prepend=0)
    pairs, sums = pairs.take(firsts), np.minimum(sums, 0xFFFF)
    ranked = np.sort(pairs >> 28 << 44 | 0xFFFF - sums << 28 | pairs & 0xFFF_FFFF)
    firsts, lengths = runs(ranked >> 44)
    best: Ints = ranked[spread(firsts, np.minimum(lengths, _SHORTLISTED))]
    return best & 0xFFF_FFFF


class _Search:
    def __init__(
        self, table: _Table, rows: Ints, owners: Ints, narrowed: Sequence[Sequence[range] | None], cited: Sequence[int]
    ) -> None:
        self.table, self.rows, self.owners, self.weights = table, rows, owners, table.weights[rows]
        self.shape = len(narrowed), len(positions := table.positions)
        self.lows, self.highs = _windows(table.corpus, positions)
        self.bias: Floats = np.zeros(self.shape[1])
        if cited:
            ordered = np.sort(cited)
            at = ordered.searchsorted(positions)
            gaps = np.minimum(*(abs(ordered.take(side, mode="clip") - positions) for side in (at - 1, at)))
            self.bias = _CITED / (1 + gaps / 10)
        self.named = np.zeros(self.shape, np.bool_)
        for number, files in enumerate(narrowed):
            for file in files or ():
                self.named[number, slice(*positions.searchsorted([file.start, file.stop]))] = True

    def placed(self, other_merits: Floats | None) -> list[Placed]:
        totals = self._sums(self.weights) + 1e-9
        anywhere = self._sums(self.weights * (self.table.frequencies[self.rows] > 0))
        is_telling = self.table.counts[self.rows] <= max(_FEW, _COMMON * self.shape[1])
        # A sentence in another language than its source has few words to go by, and its neighbours may have more.
        scale = 1 / (anywhere + totals / 10)
        own, windows = self._scores(self.weights * is_telling, scale)
        merits = own + windows + self.bias
        if self.named.any():
            merits += _NAMED * self.named * (own > 0)
        if other_merits is not None:
            merits += other_merits
        merits += _POPULAR * windows.mean(axis=0)
        merits[1:] += _NEIGHBOURS * windows[:-1]
        merits[:-1] += _NEIGHBOURS * windows[1:]
        unmet, shares, texts = self.weights, [], np.arange(self.shape[0])
        places: list[list[tuple[int, range]]] = [[] for _ in texts]
        for rank in range(PLACES):
            for_the_rest = self._summer(unmet * is_telling)(self.table.columns) * scale[:, None] if rank == 1 else None
            centres = (merits if for_the_rest is None else merits + 2 * for_the_rest).argmax(axis=1)
            is_found = merits[texts, centres] > self.bias[centres]
            is_held, nearest = self._held_around(centres, is_found)
            firsts, lasts = centres.copy(), centres.copy()
            np.minimum.at(firsts, self.owners, nearest)
            np.maximum.at(lasts, self.owners, nearest)
            if not rank:
                holders = distinct((self.owners << 32 | nearest)[is_held]) >> 32
                is_one_each = self._counts(holders) == self._counts(self.owners[is_held])
                are_scattered = (is_one_each & (lasts > firsts)).tolist()
                # A window's middle may hold nothing itself.
                holds_some = self._counts(self.owners[is_held & (nearest == centres[self.owners])]) > 0
                centres = np.where(holds_some, centres, np.where(firsts < centres, firsts, lasts))
            unmet = unmet * ~is_held
            shares.append((1 - self._sums(unmet) / totals) * (anywhere > 0))
            columns = zip(is_found.tolist(), *self.table.positions[[centres, firsts, lasts]].tolist(), strict=True)
            for of_text, (is_any, best, first, last) in zip(places, columns, strict=True):
                if is_any:
                    of_text.append((best, range(first, last + 1)))
            merits[texts.repeat(lasts - firsts + 1), spread(firsts, lasts - firsts + 1)] = -np.inf
        held = shares[0].tolist(), shares[1].tolist(), (anywhere / totals).tolist()
        return list(map(Placed, places, *held, itertools.repeat(self.table.absent), are_scattered))

    def _counts(self, texts: Ints) -> Ints:
        return np.bincount(texts, minlength=self.shape[0])

    def _sums(self, weights: Floats) -> Floats:
        return np.bincount(self.owners, weights, self.shape[0]).astype(np.float64, copy=False)

    def _scores(self, weights: Floats, scale: Floats) -> tuple[Floats, Floats]:
        """For each text and column, the weight that the paragraph holds, and the weight that its window does."""
        table, summed = self.table, self._summer(weights)
        # A term counts once in a window, so each holder adds it only to those that the holder before did not reach.
        opens, closes = self.lows[table.columns], self.highs[table.columns] + 1
        opens[1:] = np.maximum(opens[1:], closes[:-1] * (np.diff(table.keys >> 32) == 0))
        windows = (summed(opens) - summed(closes)).cumsum(axis=1)
        return summed(table.columns) * scale[:, None], windows * scale[:, None]

    def _summer(self, weights: Floats) -> Callable[[Ints], Floats]:
        """Given a column for each of the table's entries, it gives each text's weight in each column."""
        table, (height, width), used = self.table, self.shape, weights.nonzero()[0]
        counts = table.counts[self.rows[used]]
        entries = spread(table.starts[self.rows[used]], counts)
        bases, weights = (self.owners[used] * (width + 1)).repeat(counts), weights[used].repeat(counts)

        def summed(columns: Ints) -> Floats:
            sums = np.bincount(bases + columns[entries], weights, height * (width + 1))
            return sums.astype(np.float64, copy=False).reshape(height, -1)[:, :-1]

        return summed

    def _held_around(self, centres: Ints, is_found: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], Ints]:
        """Which terms each text's window holds, and the column nearest its centre that holds each."""
        keys, centre = self.table.keys, centres[self.owners]
        if not len(keys):
            return np.zeros(len(centre), np.bool_), centre
        at = keys.searchsorted(wanted := self.rows << 32 | centre)
        after, before = keys.take(at, mode="clip") - wanted, keys.take(at - 1, mode="clip") - wanted
        is_after = (after >= 0) & (after <= self.highs[centre] - centre)
        is_before = (before < 0) & (before >= self.lows[centre] - centre)
        nearest = centre + np.where(is_after & ~(is_before & (-before < after)), after, before * is_before)
        # A lone Chinese character is in many a paragraph by chance.
        nearest = np.where(self.table.is_character[self.rows], centre, nearest)
        return (is_after | is_before) & is_found[self.owners], nearest


def _windows(corpus: Corpus, positions: Ints) -> tuple[Ints, Ints]:
    """For each of the paragraphs, the first and the last of them that are in its window."""
    sizes = corpus.sizes(positions).clip(_REACH // _MOST_BESIDE, _REACH)
    is_apart = (np.diff(positions) > 1) | (np.diff(corpus.chapter_numbers(positions)) > 0)
    middles = np.concatenate([[0], (sizes[:-1] + sizes[1:] + 4 * _REACH * is_apart).cumsum()])
    return middles.searchsorted(middles - 2 * _REACH), middles.searchsorted(middles + 2 * _REACH, "right") - 1
