"""Numbered paragraphs and their index, held in flat arrays so that they can be mapped from a file."""

import bisect
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from memex_harness import cache
from memex_harness.index.headings import Headings
from memex_harness.index.postings import Floats, Ids, Index, Ints, PostingLists, contains
from memex_harness.store import cached
from memex_harness.text.language import script_of
from memex_harness.text.terms import terms

_ALIGNMENT = 8
_REMEMBERED_TERMS = 2**16


@dataclass(frozen=True, slots=True)
class Paragraph:
    pn: str
    text: str
    # The slug of its page. Only paragraphs of one chapter are neighbours.
    chapter: str = ""
    # Its place in the corpus, which the corpus assigns.
    position: int = -1


@dataclass(frozen=True, slots=True)
class Hit:
    paragraph: Paragraph
    # The share of the query, weighted by rarity, that the paragraph holds.
    score: float


class Corpus:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], notes: dict[str, list[str]]) -> None:
        self._arrays, self._notes = arrays, notes
        self._pns, self._sorted_pns, self._by_pn = arrays["pns"], arrays["sorted_pns"], arrays["by_pn"]
        self._index = self.index = Index(*(arrays[field.name] for field in fields(Index)))
        # Views of the memory spare numpy's cost for each item.
        self._text, self._ends = arrays["text"].data, arrays["ends"].data.cast("B").cast("q")
        # The positions of the paragraphs that hold a term.
        self.holding = lru_cache(maxsize=_REMEMBERED_TERMS)(self._index.list_of)
        # That of a sample of a chapter.
        self.script = lru_cache(maxsize=None)(self._script)
        self.count_holding_all = lru_cache(maxsize=256)(self._count_holding_all)
        self._positions = lru_cache(maxsize=256)(self._find_positions)
        self._chapter_starts: list[int] = arrays["chapter_starts"].tolist()

    @classmethod
    def of(cls, paragraphs: Iterable[Paragraph], headings: Sequence[str] = ()) -> "Corpus":
        """`headings` is read once the paragraphs have been."""
        pns: list[str] = []
        chapters: list[str] = []
        text, ends, chapter_starts = bytearray(), [0], []

        def texts() -> Iterator[str]:
            for paragraph in paragraphs:
                if not chapters or chapters[-1] != paragraph.chapter:
                    chapters.append(paragraph.chapter)
                    chapter_starts.append(len(pns))
                pns.append(paragraph.pn)
                text.extend(paragraph.text.encode())
                ends.append(len(text))
                yield paragraph.text

        index = Index.build(texts())
        names = np.array([pn.encode() for pn in pns], np.bytes_)
        by_pn = names.argsort(kind="stable")
        arrays: dict[str, NDArray[Any]] = {
            **vars(index),
            "pns": names,
            "sorted_pns": names[by_pn],
            "by_pn": by_pn,
            "text": np.frombuffer(text, np.uint8),
            "ends": np.array(ends, np.int64),
            "chapter_starts": np.array([*chapter_starts, len(pns)], np.int64),
        }
        return cls(arrays, {"chapters": chapters, "headings": list(headings), "kinds": _one_of_each_kind(pns)})

    @classmethod
    def cached(cls, path: Path, key: str, paragraphs: Iterable[Paragraph], headings: Sequence[str] = ()) -> "Corpus":
        """The one stored under this key, or else one of these paragraphs, which is then stored."""
        if stored := cls.load(path, key):
            return stored
        corpus = cls.of(paragraphs, headings)
        corpus.save(path, key)
        # The mapped file costs only the pages that are read.
        return cls.load(path, key) or corpus

    def save(self, path: Path, key: str) -> None:
        contents = {name: (array.dtype.str, len(array)) for name, array in self._arrays.items()}
        header = orjson.dumps([cache.code_digest(), key, contents, self._notes])
        pieces = [memoryview(header + b"\n"), *(array.view(np.uint8).data for array in self._arrays.values())]
        cached.store(path, [chunk for piece in pieces for chunk in (piece, bytes(-len(piece) % _ALIGNMENT))])

    @classmethod
    def load(cls, path: Path, key: str) -> "Corpus | None":
        """What `save` wrote under this key, if it is still there and whole."""
        if not (stored := cached.load(path)):
            return None
        written_by, written_for, contents, notes = orjson.loads(stored.readline())
        if (written_by, written_for) != (cache.code_digest(), key):
            return None
        arrays, at = {}, stored.tell()
        for name, (dtype, count) in contents.items():
            at += -at % _ALIGNMENT
            arrays[name] = np.frombuffer(stored, dtype, count, at)
            at += arrays[name].nbytes
        return cls(arrays, notes)

    def __len__(self) -> int:
        return len(self._pns)

    def __contains__(self, pn: str) -> bool:
        return bool(self._positions(pn))

    def __getitem__(self, position: int) -> Paragraph:
        return Paragraph(self._pns[position].decode(), self.text_at(position), self.chapter_at(position), position)

    def text_at(self, position: int) -> str:
        return str(self._text[self._ends[position] : self._ends[position + 1]], "utf-8")

    def chapter_at(self, position: int) -> str:
        return self.chapters[self._chapter_number(position)]

    @property
    def chapters(self) -> list[str]:
        return self._notes["chapters"]

    @cached_property
    def headings(self) -> Headings:
        return Headings(self._notes["headings"])

    @cached_property
    def size(self) -> int:
        """Of its text, in bytes, and at least 1."""
        return max(1, len(self._arrays["text"]))

    @cached_property
    def greatest_rarity(self) -> float:
        """About that of a term which one paragraph holds."""
        return math.log(len(self) + 2)

    @property
    def sample_pns(self) -> list[str]:
        """One PN for each prefix and length, from which their shapes can be learnt."""
        return self._notes["kinds"]

    def get(self, pn: str) -> Paragraph | None:
        """A PN that the source uses twice has the text of both places."""
        places = [self[position] for position in self._positions(pn)]
        if len(places) > 1:
            return Paragraph(pn, "\n".join(place.text for place in places), places[0].chapter, places[0].position)
        return places[0] if places else None

    def around(self, position: int, reach: int) -> range:
        """The positions within `reach` of this one, in its chapter."""
        number = self._chapter_number(position)
        first, end = self._chapter_starts[number : number + 2]
        return range(max(first, position - reach), min(end, position + reach + 1))

    def positions_of(self, chapter: str) -> range:
        return self._chapters.get(chapter, range(0))

    def _script(self, chapter: str) -> str:
        return script_of(self.sample(self.positions_of(chapter)))

    def place(self, run: range, best: int) -> str:
        """How a trace names these consecutive paragraphs, or as many of them around the `best` as one place can be."""
        return str(self._pns[best].decode())

    def sample(self, positions: range) -> str:
        """Enough of these paragraphs to tell their language."""
        return " ".join(self.text_at(at)[:200] for at in positions[:: 1 + len(positions) // 50])

    def with_neighbours(self, paragraphs: list[Paragraph], reach: int) -> list[Paragraph]:
        own = {paragraph.position: paragraph for paragraph in paragraphs}
        positions = {at for position in own for at in self.around(position, reach)}
        return [own.get(at) or self[at] for at in sorted(positions)]

    def lists_of(self, wanted: Sequence[str]) -> PostingLists:
        return self._index.lists_of(wanted)

    def frequency(self, term: str) -> int:
        """How many paragraphs hold the term."""
        return len(self.holding(term))

    def is_held_within(self, term: str, positions: range) -> bool:
        holders = self.holding(term).data
        return bisect.bisect_left(holders, positions.start) < bisect.bisect_left(holders, positions.stop)

    def _count_holding_all(self, wanted: frozenset[str]) -> int:
        return len(self.holding_all(wanted))

    def holding_all(self, wanted: Iterable[str]) -> Ids:
        positions, *others = sorted(map(self.holding, wanted), key=len)
        for postings in others:
            if not len(positions):
                break
            positions = positions[contains(postings, positions)]
        return positions

    def rarity(self, term: str) -> float:
        """Inverse document frequency."""
        return math.log((len(self) + 1) / (self.frequency(term) + 0.5))

    def rarities(self, lists: PostingLists) -> Floats:
        return np.log((len(self) + 1) / (lists.counts + 0.5))

    def holders(self, lists: PostingLists, weights: Floats, also: range = range(0)) -> tuple[Ids, NDArray[np.bool_]]:
        """The positions likely to hold most of the weight, with those in `also`; and which of them hold each term."""
        return self._index.holders(lists, weights, self._scratch, also)

    def match(self, weights: Mapping[str, float], also: range = range(0)) -> tuple[Ids, Floats]:
        """The positions likely to hold most of the weighted terms, and those in `also`, each with its share."""
        return self._match(self.lists_of(list(weights)), np.fromiter(weights.values(), float, len(weights)), also)

    def sizes(self, positions: Ids | Ints) -> NDArray[np.int64]:
        """The paragraphs' lengths in bytes."""
        ends: NDArray[np.int64] = self._arrays["ends"]
        return ends[positions + 1] - ends[positions]

    def chapter_numbers(self, positions: Ints) -> Ints:
        return self._arrays["chapter_starts"].searchsorted(positions, "right") - 1

    def search(self, text: str, limit: int = 10) -> list[Hit]:
        """The paragraphs that hold most of the text; of equals, the shorter first."""
        lists = self.lists_of(sorted(terms(text)))
        positions, shares = self._match(lists, self.rarities(lists))
        order = np.lexsort((self.sizes(positions), -shares))[:limit]
        return [Hit(self[int(positions[at])], float(shares[at])) for at in order]

    @cached_property
    def _chapters(self) -> dict[str, range]:
        return dict(zip(self.chapters, map(range, self._chapter_starts, self._chapter_starts[1:]), strict=True))

    @cached_property
    def _scratch(self) -> Floats:
        return np.zeros(len(self))

    def _match(self, lists: PostingLists, weights: Floats, also: range = range(0)) -> tuple[Ids, Floats]:
        positions, holds = self.holders(lists, weights, also)
        return positions, (weights @ holds / (weights.sum() or 1.0)).round(9)

    def _find_positions(self, pn: str) -> list[int]:
        name = pn.encode()
        if len(name) > self._sorted_pns.itemsize:
            return []
        first, end = self._sorted_pns.searchsorted(name), self._sorted_pns.searchsorted(name, "right")
        return list(self._by_pn[first:end].tolist())

    def _chapter_number(self, position: int) -> int:
        return bisect.bisect(self._chapter_starts, position) - 1


def text_of(paragraphs: list[Paragraph]) -> str:
    return "\n".join(paragraph.text for paragraph in paragraphs)


def _one_of_each_kind(pns: list[str]) -> list[str]:
    return list({(pn.rpartition("-")[0], len(pn)): pn for pn in pns}.values())
