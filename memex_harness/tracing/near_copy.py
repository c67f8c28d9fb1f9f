"""A sentence against the words that it was copied from, word by word."""

from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from memex_harness.text.language import HAN_RUN
from memex_harness.text.normalise import fold, words_worth
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem
from memex_harness.text.word_diff import Wording, align
from memex_harness.tracing.lacking import UNTELLING

_LONGEST_REPLACED = 8


class Swap(NamedTuple):
    """Telling words of the sentence that stand where the source has others."""

    ours: Span
    theirs: Span
    # The source's words go on after it, and stood before it.
    is_inside: bool


class Copy(NamedTuple):
    # The share of the sentence that stands in the source in the same order, and how many words that is.
    share: float
    size: float
    swaps: list[Swap]
    # How many telling words it adds, beside the swaps.
    added: float
    # The source's characters that it follows.
    span: Span


NO_COPY = Copy(0.0, 0.0, [], 0.0, (0, 0))


def copy_of(text: str, passage: str, least: float) -> Copy:
    """`NO_COPY` if it plainly has less than the `least` share."""
    ours = _stemmed(text)
    # Chinese characters can be counted without cutting the passage into units.
    characters = "".join(HAN_RUN.findall(fold(text)))
    if characters and len(characters) - LCSseq.similarity(characters, fold(passage)) > (1 - least) * len(ours) + 1e-9:
        return NO_COPY
    theirs = _stemmed(passage)
    if LCSseq.similarity(ours.units, theirs.units) < least * len(ours):
        return NO_COPY
    if not (fit := align(ours, theirs)) or fit.first >= fit.end:
        return NO_COPY
    swaps, added = [], 0.0
    for change in fit.changes:
        said, given = _telling(ours, change.ours), _telling(theirs, change.theirs)
        if said and given and len(given) <= _LONGEST_REPLACED and "".join(said) != "".join(given):
            is_inside = change.ours[0] > 0 and change.ours[1] < len(ours)
            swaps.append(Swap(ours.span(*change.ours), theirs.span(*change.theirs), is_inside))
        else:
            added += words_worth(said)
    share = fit.matched / len(ours)
    return Copy(share, share * words_worth(ours.units), swaps, added, theirs.span(fit.first, fit.end))


def _telling(wording: Wording, span: Span) -> list[str]:
    return [unit for unit in wording.units[slice(*span)] if unit not in UNTELLING]


@lru_cache(maxsize=256)
def _stemmed(text: str) -> Wording:
    wording = Wording(text)
    wording.units = list(map(stem, wording.units))
    return wording
