"""A page in the middle of a merge is neither of its versions, so nothing is concluded from it."""

import re
from collections.abc import Iterable, Sequence

from memex_harness.errors import Problem
from memex_harness.regex import regex

UNFINISHED_MERGE = "starts a merge conflict; the page waits until that is resolved"
_MARKER = regex(r"^(?:<{7} |={7}$|>{7} )", re.MULTILINE)


def conflict_at(text: str, code_blocks: Sequence[tuple[int, int]]) -> int | None:
    """Where git's three markers start. A conflict that lies wholly in a code block is an example, or harmless."""
    start, is_divided = None, False
    for marker in _MARKER.finditer(text):
        if marker[0].startswith("<"):
            start, is_divided = marker.start(), False
        elif marker[0].startswith("="):
            is_divided = True
        elif start is not None and is_divided:
            if not any(first < start and marker.end() < last for first, last in code_blocks):
                return start
            start = None
    return None


def is_in_conflict(problems: Iterable[Problem]) -> bool:
    """Of a page whose scan had these problems."""
    return any(problem.cause.endswith(UNFINISHED_MERGE) for problem in problems)
