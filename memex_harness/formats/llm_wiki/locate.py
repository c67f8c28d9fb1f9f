"""Finds the lines of a file that hold a claim."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from memex_harness.formats.llm_wiki.source_text import LineCorpus

# In paragraphs, which are mostly single lines.
_WIDEST_RUN = 7
# The share of a claim that one more paragraph must add, to a run or to those picked from all over a file.
_WORTH_A_LINE, _WORTH_PICKING = 0.04, 0.05
_MOST_STARTS = 12


@dataclass(frozen=True, slots=True)
class Run:
    positions: range
    share: float

    @property
    def worth(self) -> float:
        return self.share - _WORTH_A_LINE * len(self.positions)


class Holdings:
    """Which of a claim's terms each paragraph of some files holds."""

    def __init__(self, weights: Mapping[str, float], corpus: LineCorpus, files: list[range]) -> None:
        self._files, self._terms = files, list(weights)
        edges = np.array([edge for file in files for edge in (file.start, file.stop)], np.uint32)
        found, rows = [np.empty(0, np.uint32)], [0]
        for row, term in enumerate(weights):
            holders = corpus.holding(term)
            places = holders.searchsorted(edges).tolist()
            for at in range(0, len(places), 2):
                found.append(holders[places[at] : places[at + 1]])
                rows.append(row)
        # Only the paragraphs that hold something have a column.
        self._positions, columns = np.unique(np.concatenate(found), return_inverse=True)
        self._held = np.zeros((len(weights), len(self._positions)), np.bool_)
        self._held[np.repeat(rows, list(map(len, found))), columns] = True
        self._weights = np.fromiter(weights.values(), np.float64, len(weights)) / (sum(weights.values()) or 1)

    @property
    def share_anywhere(self) -> float:
        return float(self._weights @ self._held.any(axis=1))

    def share_in(self, positions: range) -> float:
        first, end = self._positions.searchsorted([positions.start, positions.stop])
        return round(float(self._weights @ self._held[:, first:end].any(axis=1)), 9)

    def pick(self, most: int) -> list[int]:
        """The few paragraphs that together hold most of the claim, the best first."""
        wanted = self._weights
        picked: list[int] = []
        while len(picked) < most and len(self._positions):
            gains = (wanted @ self._held).round(9)
            best = int(gains.argmax())
            if gains[best] <= (_WORTH_PICKING if picked else 0):
                break
            picked.append(int(self._positions[best]))
            wanted = wanted * ~self._held[:, best]
        return picked

    def best_with(self, term: str) -> int | None:
        """Of the paragraphs that hold this term, the one that holds most of the others."""
        shares = (self._weights @ self._held).round(9) * self._held[self._terms.index(term)]
        return int(self._positions[shares.argmax()]) if shares.any() else None

    def runs(self) -> list[Run]:
        """The runs of paragraphs that hold most for their length, the best first. No two overlap."""
        starts = np.argsort(-(self._weights @ self._held).round(9), kind="stable")[:_MOST_STARTS]
        grown = sorted(map(self._grown, self._positions[starts].tolist()), key=lambda run: -run.worth)
        kept: list[Run] = []
        for run in grown:
            if not any(overlap(run.positions, other.positions) for other in kept):
                kept.append(run)
        return kept

    def _grown(self, position: int) -> Run:
        file = next(file for file in self._files if position in file)
        run = Run(range(position, position + 1), self.share_in(range(position, position + 1)))
        while True:
            start, stop = run.positions.start, run.positions.stop
            wider = [each for step in (1, 2, 3) for each in (range(start, stop + step), range(start - step, stop))]
            fitting = (each for each in wider if len(each) <= _WIDEST_RUN and each.start in file and each[-1] in file)
            best = max([run, *(Run(each, self.share_in(each)) for each in fitting)], key=lambda run: run.worth)
            if best is run:
                return run
            run = best


def overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
