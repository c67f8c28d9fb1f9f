"""Finds where in the corpus a quote stands."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.index.places import find_places
from memex_harness.limits import RANGE_PARAGRAPHS
from memex_harness.scanners.quotes.changes import EFFECTS, FAULTS
from memex_harness.scanners.quotes.comparison import NO_MATCH, QuoteComparison, QuoteText
from memex_harness.scanners.quotes.print_marks import without_marks
from memex_harness.text.terms import terms
from memex_harness.text.word_diff import Wording

# How many paragraphs on each side a quote may run into, besides one for each of its lines; and if it is elided.
_RUN_ON, _RUN_ON_ELIDED = 3, 12
_CANDIDATES = 12
_CLOSEST = 3
_MOST_HOLDERS = 50
_WELL_PLACED = 0.9


@dataclass(frozen=True, slots=True)
class Placing:
    # The paragraphs that the quote covers.
    paragraphs: list[Paragraph]
    comparison: QuoteComparison
    # The text that it was compared with, without footnote marks. The comparison's offsets are into this.
    passage: str

    @property
    def wording(self) -> str:
        """The source's words that the quote covers."""
        return self.passage[slice(*self.comparison.span)]

    @property
    def quality(self) -> tuple[bool, float, int]:
        return self.comparison.is_verbatim, self.comparison.similarity, -EFFECTS.index(self.comparison.effect)


NOWHERE = Placing([], NO_MATCH, "")


def place_in(quote: QuoteText, paragraphs: list[Paragraph], corpus: Corpus) -> Placing:
    """The quote's best fit that touches one of these paragraphs."""
    if not paragraphs:
        return NOWHERE
    own = _fit(quote, paragraphs)
    if own.comparison.is_verbatim or not _may_run_on(quote, own):
        return own
    reach = (_RUN_ON_ELIDED if quote.is_elided else _RUN_ON) + min(quote.text.count("\n") + 1, RANGE_PARAGRAPHS)
    wider = _fit(quote, corpus.with_neighbours(paragraphs, reach))
    touches = any(paragraph in paragraphs for paragraph in wider.paragraphs)
    return wider if touches and _runs_on(wider.comparison, own.comparison) else own


def places_elsewhere(quote: QuoteText, corpus: Corpus) -> list[Placing]:
    """Each paragraph that holds the quote word for word or, if none does, the one closest to it."""
    hits = corpus.search(quote.words, _CANDIDATES)
    hits = [hit for hit in hits if hit.score >= max(0.25, hits[0].score - 0.25)]
    verbatim = []
    for hit in hits:
        text = without_marks(hit.paragraph.text)
        if (found := quote.find_verbatim(_wording_of(text))) and found.is_verbatim:
            verbatim.append(Placing([hit.paragraph], found, text))
    close = (place_in(quote, [hit.paragraph], corpus) for hit in hits[:_CLOSEST])
    return verbatim or [max(close, key=lambda placing: placing.quality, default=NOWHERE)]


def place_among(quote: QuoteText, runs: list[range], sources: tuple[str, ...] | None, corpus: Corpus) -> Placing:
    """The best fit of a quote that names no place: in one of these runs, or else anywhere in these sources."""

    def candidates() -> Iterator[range]:
        yield from runs
        files = list(map(corpus.positions_of, sources)) if sources else None
        yield from (run for _, run in find_places([quote.words], corpus, files, [None])[0].places)
        # A short quote of common words fits many places alike.
        holders = corpus.holding_all(wanted).tolist() if (wanted := terms(quote.words)) else []
        within = (range(at, at + 1) for at in holders if files is None or any(at in file for file in files))
        yield from itertools.islice(within, _MOST_HOLDERS)

    best, tried = NOWHERE, set()
    for run in candidates():
        if run not in tried:
            tried.add(run)
            best = max(best, place_in(quote, [corpus[at] for at in run], corpus), key=lambda placing: placing.quality)
        if best.comparison.is_verbatim:
            break
    return best


def _may_run_on(quote: QuoteText, own: Placing) -> bool:
    """It must leave the passage by its start or its end, or by an elision."""
    fit = own.comparison
    if not 0 < fit.similarity < 1:
        return False
    opens, closes = any(each.opens for each in fit.differences), any(each.closes for each in fit.differences)
    if quote.is_elided:
        return opens or closes or fit.effect in FAULTS
    # Where much is unmatched, the ends that match may do so by chance.
    is_rough = fit.similarity < _WELL_PLACED
    before, after = fit.span[0], len(own.passage) - fit.span[1]
    return ((opens or is_rough) and before < len(quote.text)) or ((closes or is_rough) and after < len(quote.text))


def _runs_on(wider: QuoteComparison, own: QuoteComparison) -> bool:
    is_cleared = wider.effect not in FAULTS and own.effect in FAULTS and wider.similarity > own.similarity
    return wider.is_verbatim or is_cleared or wider.similarity > max(own.similarity + 0.1, 0.75)


def _fit(quote: QuoteText, paragraphs: list[Paragraph]) -> Placing:
    texts = [without_marks(paragraph.text) for paragraph in paragraphs]
    passage = "\n".join(texts)
    comparison = compared(quote, passage)
    start, end = comparison.span
    limits = itertools.accumulate(len(text) + 1 for text in texts)
    covered = [
        paragraph
        for paragraph, text, limit in zip(paragraphs, texts, limits, strict=True)
        if start < limit - 1 and limit - 1 - len(text) < end
    ]
    return Placing(covered, comparison, passage)


def compared(quote: QuoteText, passage: str) -> QuoteComparison:
    return quote.find_copied(passage) or quote.compare(_wording_of(passage))


@functools.lru_cache(maxsize=128)
def _wording_of(text: str) -> Wording:
    return Wording(text)
