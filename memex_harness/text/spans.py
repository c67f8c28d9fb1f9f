"""Stretches of a text, each given by its start and its end."""

from collections.abc import Iterable

from memex_harness.text.sentences import Span


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def blanked(text: str, spans: Iterable[Span], *, keep_lines: bool = False) -> str:
    """With spaces in these spans, so that every other character keeps its offset."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        start = max(start, done)
        lines = text[start:end].split("\n") if keep_lines else [text[start:end]]
        pieces += [text[done:start], "\n".join(" " * len(line) for line in lines)]
        done = max(start, end)
    return "".join(pieces) + text[done:]
