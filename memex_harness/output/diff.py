"""Unified diffs that `git apply` and `patch -p1` take."""

import difflib
from collections.abc import Iterator
from typing import Any

from rapidfuzz.distance import Levenshtein

from memex_harness.regex import regex

# Only LF ends a line for these tools; `str.splitlines` knows many more.
_LINE = regex(r"[^\n]*\n|[^\n]+")
_NEEDS_ESCAPE = regex(r'["\\\x00-\x1f\x7f]')


def unified_diff(path: str, changes: list[str]) -> list[str]:
    """Its lines. With no `diff --git` line, git reads the path from the current folder, as `patch` does."""
    return [f"--- {_named(f'a/{path}')}\n", f"+++ {_named(f'b/{path}')}\n", *changes] if changes else []


def hunks(old: str, new: str) -> Iterator[str]:
    """The lines of a diff that follow the file's name."""
    before, after = _LINE.findall(old), _LINE.findall(new)
    if before == after:
        return
    for hunk in _Matcher(before, after).get_grouped_opcodes():
        yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@\n"
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from _marked(" " if tag == "equal" else "-", before[old_start:old_end])
            yield from _marked("+", [] if tag == "equal" else after[new_start:new_end])


class _Matcher(difflib.SequenceMatcher[str]):
    """difflib's hunks over a quicker alignment: its own takes quadratic time when many lines change."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__()
        numbers: dict[str, int] = {}
        self._sides = [[numbers.setdefault(line, len(numbers)) for line in side] for side in (before, after)]

    def get_opcodes(self) -> list[Any]:
        return Levenshtein.opcodes(*self._sides).as_list()


def _named(path: str) -> str:
    if _NEEDS_ESCAPE.search(path):
        escaped = _NEEDS_ESCAPE.sub(lambda found: f"\\{ord(found[0]):03o}", path)
        return f'"{escaped}"'
    # The tab tells both tools where a name with spaces ends.
    return f"{path}\t" if " " in path else path


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"
