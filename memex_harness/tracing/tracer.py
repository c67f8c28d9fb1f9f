"""Searches for the sentences of a page, and says of each what became of it."""

import functools
from collections.abc import Sequence

from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.index.places import find_places
from memex_harness.tracing.claims import SoughtClaim
from memex_harness.tracing.comment import is_comment
from memex_harness.tracing.comparison import Comparer
from memex_harness.tracing.sentences import Sentence, sentences_of

# One search weighs each of its sentences against each paragraph, so a long page takes several.
_SEARCHED_AT_ONCE = 200


def trace_page(page: Page, held: Sequence[SourcedClaim], grounds: Grounds, corpus: Corpus | None) -> list[Sentence]:
    """`held` are the claims that have their places already."""
    sentences = list(sentences_of(page, held, grounds))
    sought = [sentence for sentence in sentences if sentence.sought]
    if corpus is None:
        for sentence in sought:
            sentence.status = "comment" if held or is_comment(sentence) else "unchecked"
        return sentences
    cited = [paragraph.position for each in held if each.corpus is corpus for paragraph in each.paragraphs]
    comparer = Comparer(corpus, page.names)
    for start in range(0, len(sought), _SEARCHED_AT_ONCE):
        batch = sought[start : start + _SEARCHED_AT_ONCE]
        _search(batch, corpus, cited)
        for sentence in batch:
            _decide(sentence, comparer)
    return sentences


def sought_claims(page: Page, sentences: list[Sentence], corpus: Corpus | None) -> list[SoughtClaim]:
    """Those that state something which can be checked."""
    return [
        SoughtClaim(each.sought, page.names, corpus, each.grounds, each.placed.places)
        for each in sentences
        if corpus and each.sought and each.status not in ("comment", "unchecked")
    ]


def _search(sentences: list[Sentence], corpus: Corpus, cited: list[int]) -> None:
    @functools.cache
    def files_of(sources: tuple[str, ...] | None) -> list[range] | None:
        # A sentence whose own sources cannot be read may yet stand in another.
        return list(map(corpus.positions_of, sources)) if sources else None

    named = list(dict.fromkeys(sentence.grounds.sources or None for sentence in sentences))
    files = None if None in named else files_of(tuple({name: None for each in named for name in each or ()}))
    narrowed = [files_of(sentence.grounds.sources) if len(named) > 1 else None for sentence in sentences]
    texts = [sentence.sought.text for sentence in sentences if sentence.sought]
    for sentence, placed in zip(sentences, find_places(texts, corpus, files, narrowed, cited), strict=True):
        sentence.placed = placed


def _decide(sentence: Sentence, comparer: Comparer) -> None:
    assert sentence.sought
    has_no_source = sentence.grounds.sources == ()
    sentence.likeness = likeness = comparer.likeness(sentence.sought.text, sentence.placed)
    if likeness.is_traced:
        sentence.status = "traced"
    elif likeness.fault and not has_no_source:
        sentence.status = "unbacked"
    elif is_comment(sentence):
        sentence.status = "comment"
    else:
        sentence.status = "unchecked" if has_no_source else "uncertain"
