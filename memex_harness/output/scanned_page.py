"""A scanned page with its text, and where its findings stand in it."""

import bisect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding
from memex_harness.text.sentences import Span


@dataclass(frozen=True)
class ScannedPage:
    result: PageResult
    # None for standard input.
    path: Path | None
    # Gives the text that was scanned, or None if the file has changed since.
    read: Callable[[], str | None]

    @cached_property
    def text(self) -> str:
        return self.read() or ""

    def span_of(self, finding: Finding) -> Span | None:
        """The characters at fault, where the scanner or the finding's words tell."""
        if finding.span and finding.span[1] <= len(self.text):
            return finding.span
        if finding.edit and finding.edit.start < finding.edit.end <= len(self.text):
            return finding.edit.start, finding.edit.end
        at = self.text.find(finding.content, *self.line_span(finding.line_no)) if finding.content else -1
        return (at, at + len(finding.content)) if at >= 0 else None

    def line_span(self, line_no: int) -> Span:
        """Empty if there is no such line."""
        if not 0 < line_no < len(self._line_starts):
            return 0, 0
        return self._line_starts[line_no - 1], self._line_starts[line_no] - 1

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, each from 1."""
        line_no = bisect.bisect_right(self._line_starts, offset)
        return line_no, offset - self._line_starts[line_no - 1] + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text)), len(self.text) + 1]
