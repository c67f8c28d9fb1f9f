"""Wraps text by terminal cells, of which a Chinese character takes two."""

import bisect
import itertools
from collections.abc import Iterator
from unicodedata import category

from rich.cells import get_character_cell_size

# The Unicode categories of stops, commas and closing marks.
_NEVER_STARTS_A_ROW = ("Po", "Pe", "Pf")


def rows_of(text: str, width: int) -> Iterator[tuple[int, int]]:
    """Cuts text into rows of at most `width` terminal cells, between words where it can."""
    edges = [0, *itertools.accumulate(map(get_character_cell_size, text))]
    start = 0
    while (overflow := bisect.bisect(edges, edges[start] + width) - 1) < len(text):
        end = next((at for at in range(overflow, start, -1) if _can_break(text, at)), overflow)
        yield start, end
        start = end
    if text:
        yield start, len(text)


def _can_break(text: str, at: int) -> bool:
    size = get_character_cell_size(text[at])
    return size > 0 and (text[at - 1] == " " or (size > 1 and category(text[at]) not in _NEVER_STARTS_A_ROW))
