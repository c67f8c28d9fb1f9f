"""Finds the source paragraphs that answer a query."""

import re
from dataclasses import dataclass
from typing import Literal

from memex_harness.index.corpus import Corpus, Hit, Paragraph
from memex_harness.text.normalise import fold, unit_spans
from memex_harness.text.terms import terms

Zone = Literal["source", "compiled_truth", "timeline"]


@dataclass(frozen=True, slots=True)
class SearchResult:
    # The chapter's slug, for a source paragraph.
    page: str
    zone: Zone
    score: float
    text: str
    pn: str | None = None
    line_no: int | None = None


_MOST_READ_FOR_A_PHRASE = 2000


def search_sources(corpus: Corpus, query: str, limit: int) -> list[SearchResult]:
    """A query that is a PN gives that paragraph."""
    if paragraph := corpus.get(query.strip(" ()（）[]")):
        hits = [Hit(paragraph, 1.0)]
    else:
        complete = _with_every_word(corpus, query, limit)
        hits = [Hit(paragraph, 1.0) for paragraph in complete]
        hits += [hit for hit in corpus.search(query, limit) if hit.paragraph not in complete]
    return [
        SearchResult(hit.paragraph.chapter, "source", round(hit.score, 4), hit.paragraph.text, pn=hit.paragraph.pn)
        for hit in hits[:limit]
    ]


def _with_every_word(corpus: Corpus, query: str, limit: int) -> list[Paragraph]:
    """The shorter first, but before all those with the words in the query's order, which the index does not know."""
    positions = corpus.holding_all(terms(query))
    shortest = positions[corpus.sizes(positions).argsort(kind="stable")][: max(limit, _MOST_READ_FOR_A_PHRASE)]
    folded = fold(query)
    phrase = re.compile(r"\W*".join(re.escape(folded[start:end]) for start, end in unit_spans(query)))
    in_order: list[Paragraph] = []
    others: list[Paragraph] = []
    for position in shortest.tolist():
        paragraph = corpus[position]
        (in_order if phrase.search(fold(paragraph.text)) else others).append(paragraph)
        if len(in_order) == limit:
            break
    return (in_order + others)[:limit]
