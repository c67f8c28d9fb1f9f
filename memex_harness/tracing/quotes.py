"""The words that a page gives as a quote without naming their place."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from memex_harness import languages
from memex_harness.formats.claims import Claim, Quote
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.index.places import find_places
from memex_harness.text.sentences import sentences as split
from memex_harness.tracing.claims import SoughtClaim
from memex_harness.tracing.sentences import Sentence

_BRINGS_IN = re.compile(rf"(?:{languages.pattern('speech.SAYS')}|{languages.pattern('speech.WRITES')})[\s,，:：]*$")
_LEAD = 40


def sought_quotes(page: Page, sentences: list[Sentence], corpus: Corpus | None) -> Iterator[SoughtClaim]:
    """Nothing is proven of a quote while one of its sources cannot be read."""
    yield from _under_citations(page, corpus) if corpus else ()
    above = ""
    for _, run in itertools.groupby(sentences, key=lambda sentence: sentence.block.quotation or -id(sentence)):
        together = list(run)
        first, is_doubted = together[0], any(sentence.status == "uncertain" for sentence in together)
        if corpus and is_doubted and not first.grounds.unread and (claim := _as_quoted(together, above)):
            places = [place for sentence in together for place in sentence.placed.places[:2]]
            yield SoughtClaim(claim, page.names, corpus, first.grounds, places)
        above = together[-1].whole.text


def _under_citations(page: Page, corpus: Corpus) -> Iterator[SoughtClaim]:
    """Those that cite whole sources, in the text or in a footnote. Each sentence of one may stand anywhere in them."""
    for claim in page.claims:
        grounds = claim.grounds
        if claim.quotes and not claim.names_places and grounds and grounds.sources and not grounds.unread:
            parts = [part for quote in claim.quotes for line in quote.text.split("\n") for part in split(line)]
            files = list(map(corpus.positions_of, grounds.sources))
            places = [place for each in find_places(parts, corpus, files, [None] * len(parts)) for place in each.places]
            yield SoughtClaim(claim, page.names, corpus, grounds, places or [(files[0].start, files[0][:1])])


def _as_quoted(together: list[Sentence], above: str) -> Claim | None:
    """The sentences of one blockquote, or one sentence of any other block."""
    if not (first := together[0].sought) or first.citations or any(sentence.held for sentence in together):
        return None
    if together[0].block.quotation is not None and _BRINGS_IN.search(above[-_LEAD:]):
        text = " ".join(sentence.whole.text for sentence in together)
        span = first.span[0], together[-1].whole.span[1]
        return Claim(text, span, (), (Quote(text, "blockquote", span, "", ""),))
    quotes = tuple(quote for quote in first.quotes if _BRINGS_IN.search(quote.before[-_LEAD:]))
    return replace(first, quotes=quotes) if quotes else None
