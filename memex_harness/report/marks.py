"""Marks the words in which a claim and its evidence differ or agree."""

import itertools
import re
from collections.abc import Iterable, Mapping
from typing import Literal

from rapidfuzz.distance import Indel

from memex_harness.report.passages import telling_terms
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.normalise import fold, unit_spans, units
from memex_harness.text.sentences import Span
from memex_harness.text.terms import placed_terms, terms

# Words of the page that the source lacks, the source's words in their place, and words that both have.
Mark = Literal["", "del", "ins", "mark"]
Marked = list[tuple[str, Mark]]


def marked(text: str, spans: Mapping[Mark, Iterable[Span]]) -> Marked:
    """The text in runs. Where spans overlap, the later mark wins; a space between like marks joins them."""
    marks: list[Mark] = [""] * len(text)
    for mark, places in spans.items():
        done = -1
        for start, end in sorted(places):
            start = done if start == done + 1 and done > 0 and text[done] == " " else start
            marks[start:end] = [mark] * (end - start)
            done = max(done, end)
    runs, start = [], 0
    for mark, run in itertools.groupby(marks):
        end = start + len(list(run))
        runs.append((text[start:end], mark))
        start = end
    return runs


def differences(quote: str, wording: str) -> tuple[list[Span], list[Span]]:
    """Where each has words that the other lacks, taken in order."""
    ours, theirs = unit_spans(quote), unit_spans(wording)
    changes = [change for change in Indel.opcodes(units(quote), units(wording)) if change.tag != "equal"]
    return (
        [span for change in changes for span in ours[change.src_start : change.src_end]],
        [span for change in changes for span in theirs[change.dest_start : change.dest_end]],
    )


def shared(text: str, other: str) -> list[Span]:
    wanted = telling_terms(other)
    return [(start, end) for term, start, end in placed_terms(text) if term in wanted]


def lacking(text: str, other: str) -> list[Span]:
    """The words and Chinese characters of `text` that are nowhere in `other`."""
    known = terms(other) | FUNCTION_TERMS
    placed = placed_terms(text)
    return [(start, end) for term, start, end in placed if term not in known and (term.isascii() or len(term) == 1)]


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
