"""Marks the words in which a claim and its evidence differ or agree."""

import itertools
import re
from collections.abc import Iterable
from typing import Literal

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.excerpts import telling_terms
from memex_harness.text.language import has_han
from memex_harness.text.names import han_words
from memex_harness.text.normalise import fold, unit_spans, units
from memex_harness.text.sentences import Span
from memex_harness.text.terms import placed_terms, terms
from memex_harness.text.word_diff import Wording, changes_between

# Words of the page that the source lacks, the source's words in their place, and words that both have.
Mark = Literal["", "del", "ins", "mark"]
Marked = list[tuple[str, Mark]]


def marked(text: str, mark: Mark, spans: Iterable[Span]) -> Marked:
    """The text in runs. Spans that overlap, or have only a space between them, make one run."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and text[joined[-1][1] : start] in ("", " "):
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    runs = itertools.pairwise([0, *itertools.chain(*joined), len(text)])
    return [(text[start:end], mark if number % 2 else "") for number, (start, end) in enumerate(runs) if start < end]


def part_of(runs: Marked, start: int, end: int) -> Marked:
    """The runs between these offsets of their text."""
    edges = itertools.accumulate((len(run) for run, _ in runs), initial=0)
    cut = ((run[max(0, start - at) : max(0, end - at)], mark) for (run, mark), at in zip(runs, edges, strict=False))
    return [(run, mark) for run, mark in cut if run]


def differences(quote: str, wording: str) -> tuple[list[Span], list[Span]]:
    """Where each has words that the other lacks, taken in order."""
    ours, theirs = Wording(quote), Wording(wording)
    changes = changes_between(ours, theirs)
    return (
        [span for change in changes for span in ours.spans[slice(*change.ours)]],
        [span for change in changes for span in theirs.spans[slice(*change.theirs)]],
    )


def shared(text: str, other: str) -> list[Span]:
    wanted = telling_terms(other)
    return [(start, end) for term, start, end in placed_terms(text) if term in wanted]


def lacking(text: str, other: str) -> list[Span]:
    """The words of `text` that are nowhere in `other`."""
    known = terms(other) | FUNCTION_TERMS
    spaced = [(start, end) for term, start, end in placed_terms(text) if term not in known and not has_han(term)]
    words = ((fold(text[start:end]), (start, end)) for start, end in han_words(text))
    return spaced + [span for word, span in words if word not in known and word not in fold(other)]


def out_of_phrase(text: str, other: str) -> list[Span]:
    """The words and Chinese characters of `text` that have neither of their neighbours beside them in `other`."""
    pairs = set(itertools.pairwise(units(other)))
    held = {at + side for at, pair in enumerate(itertools.pairwise(units(text))) if pair in pairs for side in (0, 1)}
    return [span for at, span in enumerate(unit_spans(text)) if at not in held]


def places_of(words: Iterable[str], text: str) -> list[Span]:
    """Where each stands, but not inside a longer English word or number."""
    folded = fold(text)
    patterns = (re.escape(fold(word)) for word in words if word)
    patterns = (rf"(?<![a-z\d]){pattern}(?![a-z\d])" if pattern.isascii() else pattern for pattern in patterns)
    return [found.span() for pattern in patterns for found in re.finditer(pattern, folded)]
