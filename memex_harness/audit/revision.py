"""Applies edits to a page as it is stored, keeping its BOM and each line's own ending."""

import bisect
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memex_harness.findings import Edit
from memex_harness.regex import regex
from memex_harness.text.encoding import decode

_LINE_END = regex(r"\r\n|\r|\n")
# The start and end of a run of a text's lines, and what takes its place.
LineChanges = list[tuple[int, int, str]]


def line_changes(old: str, new: str) -> LineChanges:
    from rapidfuzz.distance import Levenshtein

    lines = new.splitlines(keepends=True)
    steps = (step for step in Levenshtein.opcodes(old.splitlines(keepends=True), lines) if step.tag != "equal")
    return [(step.src_start, step.src_end, "".join(lines[step.dest_start : step.dest_end])) for step in steps]


def with_line_changes(old: str, changes: LineChanges) -> str:
    lines = old.splitlines(keepends=True)
    for start, end, new in reversed(changes):
        lines[start:end] = [new]
    return "".join(lines)


@dataclass(frozen=True)
class Revision:
    stored: str
    # For each line, the number that it had before any edit.
    origins: tuple[int, ...]

    @classmethod
    def of(cls, stored: str) -> "Revision":
        return cls(stored, tuple(range(1, len(_LINE_END.findall(stored)) + 2)))

    @cached_property
    def text(self) -> str:
        """What scanners read, and what an edit's offsets count in."""
        return decode(self.stored.encode())

    def line_no(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def origin_of(self, line_no: int) -> int:
        return self.origins[max(1, min(line_no, len(self.origins))) - 1]

    def edited(self, edits: Iterable[Edit]) -> "Revision":
        """The edits must be in order and apart."""
        pieces: list[str] = []
        origins: list[int] = []
        done = lines_done = 0
        for edit in edits:
            (first, start), (last, end) = self._place(edit.start), self._place(edit.end)
            ending = self._endings[min(first, len(self._endings) - 1)][0] if self._endings else "\n"
            pieces += self.stored[done:start], _LINE_END.sub(ending, edit.new)
            origins += self.origins[lines_done : first + 1]
            origins += origins[-1:] * len(_LINE_END.findall(edit.new))
            done, lines_done = end, last + 1
        return Revision("".join([*pieces, self.stored[done:]]), (*origins, *self.origins[lines_done:]))

    def _place(self, offset: int) -> tuple[int, int]:
        """The line, from 0, and the offset in `stored`."""
        line = self.line_no(offset) - 1
        stored_start = self._endings[line - 1].end() if line else int(self.stored.startswith("\ufeff"))
        return line, stored_start + offset - self._line_starts[line]

    @cached_property
    def _endings(self) -> list[re.Match[str]]:
        return list(_LINE_END.finditer(self.stored))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]
