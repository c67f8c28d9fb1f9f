"""Finds the lines of a file that hold a claim."""

from dataclasses import dataclass

import numpy as np

from memex_harness.formats.llm_wiki.source_text import LineCorpus
from memex_harness.index.weighted_terms import TermTable

# In paragraphs, which are mostly single lines.
_WIDEST_RUN = 7
# The share of a claim that one more paragraph must add, to a run or to those picked from all over a file.
_WORTH_A_LINE, _WORTH_PICKING = 0.04, 0.05
_MOST_STARTS = 8
_SHORT_FILE, _FEW_PARAGRAPHS, _NEAR = 200, 20, 3
_WORDS_BY_CHANCE = 2.5


@dataclass(frozen=True, slots=True)
class Run:
    positions: range
    share: float
    # How many of the claim's terms it holds.
    terms: int
    # The share of the paragraph that it was grown from.
    core: float

    @property
    def worth(self) -> float:
        return self.share - _WORTH_A_LINE * len(self.positions)


class Holdings:
    """Which of a claim's terms each paragraph of some files holds."""

    def __init__(self, table: TermTable, corpus: LineCorpus, files: list[range]) -> None:
        self._files, self._terms, self._words = files, table.terms, table.words
        rows, holders = corpus.holders_in(table.lists, files)
        # Of long files, only the paragraphs that hold something have a column.
        is_short = len(files) == 1 and len(files[0]) <= _SHORT_FILE
        self._positions = np.arange(files[0].start, files[0].stop, dtype=np.uint32) if is_short else np.unique(holders)
        self._held = np.zeros((len(table.terms), len(self._positions)))
        self._held[rows, self._positions.searchsorted(holders)] = 1
        self._rows: dict[int, frozenset[int]] = {}
        self._weights = table.weights / (table.total or 1)

    def best(self, count: int) -> list[int]:
        """The paragraphs that hold most, each by itself."""
        shares = (self._weights @ self._held).round(9)
        order = np.argsort(-shares, kind="stable")[: min(count, int(np.count_nonzero(shares)))]
        return list(self._positions[order].tolist())

    def runs(self) -> list[Run]:
        """The runs of paragraphs that hold most for their length, the best first. No two overlap."""
        grown = sorted(map(self._grown, self.best(_MOST_STARTS)), key=lambda run: -run.worth)
        kept: list[Run] = []
        for run in grown:
            if not any(overlap(run.positions, other.positions) for other in kept):
                kept.append(run)
        return kept

    def _grown(self, position: int) -> Run:
        file = next(file for file in self._files if position in file)
        start, stop, held = position, position + 1, self._terms_at(position)
        while True:
            # A step may pass over a line or two that add nothing, such as a rule or a heading.
            steps: list[tuple[float, int, int, frozenset[int]]] = []
            for side in (range(stop, min(stop + 3, file.stop)), range(start - 1, max(start - 4, file.start - 1), -1)):
                added: frozenset[int] = frozenset()
                for count, at in enumerate(side[: _WIDEST_RUN - (stop - start)], 1):
                    if more := self._terms_at(at) - held - added:
                        added |= more
                        gain = self._share_of(added) - count * _WORTH_A_LINE
                        steps.append((gain, min(start, at), max(stop, at + 1), added))
            gain, first, end, added = max(steps, key=lambda step: step[0], default=(0.0, start, stop, held))
            if gain <= 0:
                return Run(
                    range(start, stop), self._share_of(held), len(held), self._share_of(self._terms_at(position))
                )
            start, stop, held = first, end, held | added

    def _terms_at(self, position: int) -> frozenset[int]:
        if position not in self._rows:
            column = int(self._positions.searchsorted(position))
            is_there = column < len(self._positions) and self._positions[column] == position
            self._rows[position] = frozenset(self._held[:, column].nonzero()[0].tolist() if is_there else ())
        return self._rows[position]

    def _share_of(self, rows: frozenset[int]) -> float:
        return round(float(sum(map(self._weights.item, rows))), 9)


def overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
