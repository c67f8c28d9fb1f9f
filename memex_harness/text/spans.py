"""Stretches of a text, each given by its start and its end."""

from collections.abc import Iterable

from memex_harness.text.sentences import Span


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def blanked(text: str, spans: Iterable[Span]) -> str:
    """With spaces in these spans, so that every other character keeps its offset."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)
