"""Finds where in the corpus a quote stands."""

import functools
import itertools
from dataclasses import dataclass

from memex_harness.index.corpus import Corpus, Paragraph, text_of
from memex_harness.limits import RANGE_PARAGRAPHS
from memex_harness.scanners.quotes.changes import EFFECTS
from memex_harness.scanners.quotes.comparison import NO_MATCH, Comparison, QuoteText
from memex_harness.text.word_diff import Wording

# How many paragraphs on each side a quote may run into, besides one for each of its lines; and if it is elided.
_RUN_ON, _RUN_ON_ELIDED = 3, 12
_CANDIDATES = 12
_CLOSEST = 3


@dataclass(frozen=True, slots=True)
class Placing:
    # The paragraphs that the quote covers.
    paragraphs: list[Paragraph]
    comparison: Comparison
    # Their words that it covers.
    wording: str

    @property
    def quality(self) -> tuple[bool, float, int]:
        return self.comparison.is_verbatim, self.comparison.similarity, -EFFECTS.index(self.comparison.effect)


NOWHERE = Placing([], NO_MATCH, "")


def place_in(quote: QuoteText, paragraphs: list[Paragraph], corpus: Corpus) -> Placing:
    """The quote's best fit that touches one of these paragraphs."""
    if not paragraphs:
        return NOWHERE
    own = _fit(quote, paragraphs)
    if own.comparison.is_verbatim or not _may_run_on(quote, own.comparison, text_of(paragraphs)):
        return own
    reach = (_RUN_ON_ELIDED if quote.is_elided else _RUN_ON) + min(quote.text.count("\n") + 1, RANGE_PARAGRAPHS)
    wider = _fit(quote, corpus.with_neighbours(paragraphs, reach))
    touches = any(paragraph in paragraphs for paragraph in wider.paragraphs)
    runs_on = wider.comparison.is_verbatim or wider.comparison.similarity > max(own.comparison.similarity + 0.1, 0.75)
    return wider if touches and runs_on else own


def places_elsewhere(quote: QuoteText, corpus: Corpus) -> list[Placing]:
    """Each paragraph that holds the quote word for word or, if none does, the one closest to it."""
    hits = corpus.search(quote.words, _CANDIDATES)
    hits = [hit for hit in hits if hit.score >= max(0.25, hits[0].score - 0.25)]
    whole = ((hit.paragraph, quote.find_verbatim(_wording_of(hit.paragraph.text))) for hit in hits)
    verbatim = [_placing([paragraph], found) for paragraph, found in whole if found and found.is_verbatim]
    close = (place_in(quote, [hit.paragraph], corpus) for hit in hits[:_CLOSEST])
    return verbatim or [max(close, key=lambda placing: placing.quality, default=NOWHERE)]


def _may_run_on(quote: QuoteText, fit: Comparison, text: str) -> bool:
    """It must leave the passage by its start or its end, or by an elision."""
    return 0 < fit.similarity < 1 and (quote.is_elided or min(fit.span[0], len(text) - fit.span[1]) < len(quote.text))


def _fit(quote: QuoteText, paragraphs: list[Paragraph]) -> Placing:
    text = text_of(paragraphs)
    return _placing(paragraphs, quote.find_copied(text) or quote.compare(_wording_of(text)))


@functools.lru_cache(maxsize=128)
def _wording_of(text: str) -> Wording:
    return Wording(text)


def _placing(paragraphs: list[Paragraph], comparison: Comparison) -> Placing:
    start, end = comparison.span
    ends = itertools.accumulate(len(paragraph.text) + 1 for paragraph in paragraphs)
    covered = [
        paragraph
        for paragraph, limit in zip(paragraphs, ends, strict=True)
        if start < limit - 1 and limit - 1 - len(paragraph.text) < end
    ]
    return Placing(covered, comparison, text_of(paragraphs)[start:end])
