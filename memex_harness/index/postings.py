"""An inverted index from terms to the paragraphs that hold them."""

import bisect
import itertools
import pickle
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memex_harness.parallel import map_in_order
from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold, spaced_words
from memex_harness.text.terms import stem

Ids = NDArray[np.uint32]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_FIRST_HAN, _LAST_HAN = 0x3400, 0x9FFF
_WORD_IDS = 0xC000_0000
# Text is indexed in batches of this many characters, which bounds the working memory.
_BATCH = 1_000_000
_BATCH_PARAGRAPHS = 2**16 - 1
_MERGED_AT_ONCE = 16
# Bytes. Beyond this, finished batches wait in an unnamed file.
_BATCHES_IN_MEMORY = 2**26
# Candidates come from the rarest terms, up to this many postings, so a search costs the same in any corpus.
_POSTINGS_BUDGET = 8_000
_CANDIDATES = 50
# From this many, which are mostly Chinese, ids are quicker to make as an array.
_MANY_TERMS = 24
_REMEMBERED_WORDS = 200_000


def term_id(term: str) -> int:
    """A Chinese character or pair is its own code points; any other term is a hash above them all."""
    if not _FIRST_HAN <= ord(term[0]) <= _LAST_HAN:
        return _WORD_IDS | zlib.crc32(term.encode())
    return ord(term) if len(term) == 1 else ord(term[0]) << 16 | ord(term[1])


def term_ids(wanted: Sequence[str]) -> Ids:
    if len(wanted) < _MANY_TERMS:
        return np.array(list(map(term_id, wanted)), np.uint32)
    codes = np.array(wanted, "U2").view(np.uint32)
    first, second = codes[::2], codes[1::2]
    ids = np.where(second, first << 16 | second, first)
    for at in (first - np.uint32(_FIRST_HAN) > _LAST_HAN - _FIRST_HAN).nonzero()[0].tolist():
        ids[at] = term_id(wanted[at])
    return ids


class _WordIds(dict[str, int]):
    def __missing__(self, word: str) -> int:
        if len(self) > _REMEMBERED_WORDS:
            self.clear()
        found = self[word] = term_id(stem(word))
        return found


_word_ids = _WordIds()


class PostingLists(NamedTuple):
    """Of some terms: each one's id, where its postings start, and how many paragraphs hold it."""

    ids: Ids
    starts: NDArray[np.int64]
    counts: NDArray[np.int64]


def are_chinese(ids: Ids) -> NDArray[np.bool_]:
    return ids < _WORD_IDS


def are_pairs(ids: Ids) -> NDArray[np.bool_]:
    return are_chinese(ids) & (ids > _LAST_HAN)


class _Batch(NamedTuple):
    """The index of some consecutive paragraphs, numbered from `first`."""

    first: int
    ids: Ids
    counts: NDArray[np.uint16]
    holders: NDArray[np.uint16]
    # How many terms each paragraph has, and their places in `ids`.
    sizes: NDArray[np.intp]
    contents: Ids


@dataclass(frozen=True)
class Index:
    # `postings[starts[i] : starts[i + 1]]` are the paragraphs that hold `vocabulary[i]`. All three are sorted.
    vocabulary: Ids
    starts: NDArray[np.int64]
    postings: Ids
    # The other way round: `contents[content_starts[p] : content_starts[p + 1]]` are the `i` of paragraph `p`'s terms.
    content_starts: NDArray[np.int64]
    contents: Ids

    @classmethod
    def build(cls, texts: Iterable[str]) -> "Index":
        with tempfile.SpooledTemporaryFile(_BATCHES_IN_MEMORY) as spool:
            count, ids = 0, [np.empty(0, np.uint32)]
            for batch in map_in_order(_index_batch, _batches(texts)):
                pickle.dump(batch, spool)
                count, ids = count + 1, [*ids, batch.ids]
                if len(ids) > _MERGED_AT_ONCE:
                    ids = [distinct(np.concatenate(ids))]

            def batches() -> Iterator[_Batch]:
                spool.seek(0)
                return (pickle.load(spool) for _ in range(count))

            return cls._merge(distinct(np.concatenate(ids)), batches)

    @classmethod
    def _merge(cls, vocabulary: Ids, batches: Callable[[], Iterator[_Batch]]) -> "Index":
        starts = np.zeros(len(vocabulary) + 1, np.int64)
        for batch in batches():
            starts[vocabulary.searchsorted(batch.ids) + 1] += batch.counts
        starts.cumsum(out=starts)
        postings, filled = np.empty(starts[-1], np.uint32), starts[:-1].copy()
        contents, sizes, done = np.empty_like(postings), [np.zeros(1, np.intp)], 0
        for batch in batches():
            slots, counts = vocabulary.searchsorted(batch.ids), batch.counts.astype(np.int64)
            places = spread(filled[slots], counts)
            postings[places] = batch.holders + np.uint32(batch.first)
            filled[slots] += counts
            contents[done : (done := done + len(places))] = slots[batch.contents]
            sizes.append(batch.sizes)
        return cls(vocabulary, starts, postings, np.concatenate(sizes).cumsum(), contents)

    def list_of(self, term: str) -> Ids:
        at = bisect.bisect_left(self.vocabulary.data, wanted := term_id(term))
        is_known = at < len(self.vocabulary) and self.vocabulary[at] == wanted
        return self.postings[self.starts[at] : self.starts[at + bool(is_known)]]

    def lists_of(self, wanted: Sequence[str]) -> PostingLists:
        """A term that no paragraph holds has an empty one."""
        ids = term_ids(wanted)
        starts = self.starts[slots := self.vocabulary.searchsorted(ids)]
        return PostingLists(ids, starts, self.starts[slots + self.has_at(slots, ids)] - starts)

    def has_at(self, slots: Ints, ids: Ids) -> NDArray[np.bool_]:
        """Which of the terms stand at these places of the vocabulary."""
        return self.vocabulary.take(slots, mode="clip") == ids if len(self.vocabulary) else slots > 0

    def holders(
        self, lists: PostingLists, weights: Floats, scratch: Floats, also: range
    ) -> tuple[Ids, NDArray[np.bool_]]:
        """The paragraphs that hold most of the rarer terms' weight, and those in `also`, in order.

        With them comes a table, a row for each list and a column for each paragraph, of which is in which.
        `scratch` has a zero for each paragraph, and is left so.
        """
        order = lists.counts.argsort(kind="stable")[len(weights) - np.count_nonzero(lists.counts) :]
        found = np.arange(also.start, also.stop, dtype=np.uint32)
        if not len(order):
            return found, np.zeros((len(weights), len(found)), np.bool_)
        counts = lists.counts[order]
        places = zip(lists.starts[order].tolist(), counts.tolist(), strict=True)
        postings = [self.postings[start : start + count] for start, count in places]
        rare = max(1, int(counts.cumsum().searchsorted(_POSTINGS_BUDGET, "right")))
        met, rows = np.concatenate(postings[:rare], dtype=np.intp), order[:rare].repeat(counts[:rare])
        np.add.at(scratch, met, weights.take(rows))
        found = distinct(np.concatenate([found, _heaviest(met, scratch, rare).astype(np.uint32)]))
        scratch[met] = 0
        # Each paragraph's column, counted from 1, takes the place of its sum.
        scratch[found] = np.arange(1, len(found) + 1)
        columns = scratch.take(met)
        scratch[found] = 0
        table, kept = np.zeros((len(weights), len(found)), np.bool_), (columns > 0).nonzero()[0]
        table[rows[kept], columns[kept].astype(np.intp) - 1] = True
        for row, common in zip(order[rare:].tolist(), postings[rare:], strict=True):
            table[row] = contains(common, found)
        return found, table


def _heaviest(met: NDArray[np.intp], sums: Floats, most_repeats: int) -> NDArray[np.intp]:
    """The paragraphs with the largest sums; of equals, the earlier ones, whatever the processor's way to partition."""

    def narrowed(among: NDArray[np.intp], kept: int) -> NDArray[np.intp]:
        of_each = sums.take(among)
        return among[of_each >= np.partition(of_each, -kept)[-kept]] if len(among) > kept else among.copy()

    best = (sums > 0).nonzero()[0] if len(sums) <= len(met) else distinct(narrowed(met, _CANDIDATES * most_repeats))
    best = narrowed(best, _CANDIDATES)
    return best[np.argsort(-sums[best], kind="stable")[:_CANDIDATES]]


def contains(postings: Ids | Ints, paragraphs: Ids | Ints) -> NDArray[np.bool_]:
    """Which of the paragraphs are in a posting list that is not empty."""
    found: NDArray[np.bool_] = postings.take(postings.searchsorted(paragraphs), mode="clip") == paragraphs
    return found


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    values.sort()
    return values.take(_edges(values)[:-1])


def _batches(texts: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Each with the position of its first text."""
    batch: list[str] = []
    first = size = 0
    for text in texts:
        batch.append(text)
        size += len(text)
        if size >= _BATCH or len(batch) == _BATCH_PARAGRAPHS:
            yield first, batch
            first, batch, size = first + len(batch), [], 0
    yield first, batch


def terms_of_each(texts: Sequence[str]) -> tuple[Ids, Ids]:
    """The ids of `terms(text)` for many texts at once, in order, and for each the number of the text that has it."""
    texts = list(map(fold, texts))
    numbers = np.arange(len(texts), dtype=np.uint64)
    words = list(map(spaced_words, texts))
    ids = np.fromiter(map(_word_ids.__getitem__, itertools.chain.from_iterable(words)), np.uint64)
    keys = [ids << 32 | np.repeat(numbers, np.fromiter(map(len, words), np.int64))]
    if has_han(joined := "\n".join(texts) + "\n"):
        codes = np.frombuffer(joined.encode("utf-32-le"), np.uint32).astype(np.uint64)
        owners = np.repeat(numbers, [len(text) + 1 for text in texts])
        han = (codes >= _FIRST_HAN) & (codes <= _LAST_HAN)
        keys += [(codes << 32 | owners)[han], (codes[:-1] << 48 | codes[1:] << 32 | owners[1:])[han[:-1] & han[1:]]]
    pairs = distinct(np.concatenate(keys))
    return (pairs >> 32).astype(np.uint32), pairs.astype(np.uint32)


def spread(starts: Ints, counts: Ints) -> Ints:
    """`range(start, start + count)` of each, one after another."""
    ends = counts.cumsum()
    spread: Ints = (starts - ends + counts).repeat(counts)
    spread += np.arange(len(spread))
    return spread


def runs(ordered: NDArray[Any]) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, and its length."""
    edges = _edges(ordered)
    return edges[:-1], edges[1:] - edges[:-1]


def _edges(ordered: NDArray[Any]) -> Ints:
    """Where each run of equal values starts, and where the last one ends."""
    is_edge = np.empty(len(ordered) + 1, np.bool_)
    is_edge[0] = is_edge[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_edge[1:-1])
    return is_edge.nonzero()[0]


def _index_batch(batch: tuple[int, list[str]]) -> _Batch:
    first, texts = batch
    ids, owners = terms_of_each(texts)
    (starts, counts), holders = runs(ids), owners.astype(np.uint16)
    contents = np.arange(len(starts), dtype=np.uint32).repeat(counts)[holders.argsort(kind="stable")]
    sizes = np.bincount(holders, minlength=len(texts))
    return _Batch(first, ids[starts], counts.astype(np.uint16), holders, sizes, contents)
