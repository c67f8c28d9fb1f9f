"""Searches the source paragraphs of a memex wiki."""

from memex_harness.evidence.corpus import Corpus, Hit
from memex_harness.search.results import Result, has_phrase

_SHORTLIST = 100


def search_sources(corpus: Corpus, query: str, limit: int) -> list[Result]:
    """A query that is a PN gives that paragraph."""
    if paragraph := corpus.get(query.strip(" ()（）[]")):
        hits = [Hit(paragraph, 1.0)]
    else:
        hits = corpus.search(query, max(limit, _SHORTLIST))
        hits.sort(key=lambda hit: not (hit.score > 0.999 and has_phrase(hit.paragraph.text, query)))
    return [
        Result(hit.paragraph.chapter, "source", round(hit.score, 4), hit.paragraph.text, pn=hit.paragraph.pn)
        for hit in hits[:limit]
    ]
