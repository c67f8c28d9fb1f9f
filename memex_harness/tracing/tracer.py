"""Searches for the sentences of a page, and says of each what became of it."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.index.places import find_places
from memex_harness.traces import Status
from memex_harness.tracing.claims import SoughtClaim
from memex_harness.tracing.comment import is_comment
from memex_harness.tracing.comparison import likeness_of
from memex_harness.tracing.sentences import Sentence, sentences_of

if TYPE_CHECKING:
    from memex_harness.tracing.meanings import Meanings

# One search weighs each of its sentences against each paragraph, so a long page takes several.
_SEARCHED_AT_ONCE = 200
_STANDS_IN_ANOTHER = 0.5


def trace_page(
    page: Page,
    held: Sequence[SourcedClaim],
    grounds: Grounds,
    corpus: Corpus | None,
    meanings: "Meanings | None" = None,
) -> list[Sentence]:
    """`held` are the claims that have their places already."""
    sentences = list(sentences_of(page, held, grounds))
    sought = [sentence for sentence in sentences if sentence.sought]
    if corpus is None:
        for sentence in sought:
            sentence.status = "unchecked" if grounds.unread and not is_comment(sentence) else "comment"
        return sentences
    cited = [paragraph.position for each in held if each.corpus is corpus for paragraph in each.paragraphs]
    tracer = _Tracer(corpus, "\n".join(page.names), cited, meanings)
    for start in range(0, len(sought), _SEARCHED_AT_ONCE):
        tracer.trace(sought[start : start + _SEARCHED_AT_ONCE], grounds)
    return sentences


def sought_claims(page: Page, sentences: list[Sentence], corpus: Corpus | None) -> list[SoughtClaim]:
    """Those that state something which can be checked."""
    return [
        SoughtClaim(each.sought, page.names, corpus, each.grounds, each.placed.places)
        for each in sentences
        if corpus and each.sought and each.status not in ("comment", "unchecked")
    ]


@dataclass(frozen=True)
class _Tracer:
    corpus: Corpus
    # What the page is about, and the positions of the paragraphs that it cites.
    subject: str
    cited: list[int]
    meanings: "Meanings | None"

    def trace(self, sentences: list[Sentence], grounds: Grounds) -> None:
        """Searches these grounds. A sentence that cites some sources prefers those."""
        own = [() if each.grounds is grounds else each.grounds.sources or () for each in sentences]
        files = self._files_of(itertools.chain(grounds.sources, *own)) if grounds.sources else None
        texts = [sentence.sought.text for sentence in sentences if sentence.sought]
        merits = self.meanings.merits(texts, self.corpus, files) if self.meanings else None
        found = find_places(texts, self.corpus, files, list(map(self._files_of, own)), self.cited, merits)
        for sentence, text, placed in zip(sentences, texts, found, strict=True):
            context, is_partial = f"{self.subject}\n{sentence.block.heading}", bool(sentence.grounds.unread)
            sentence.placed, sentence.likeness = placed, likeness_of(text, placed, self.corpus, context, is_partial)
            sentence.status = _status_of(sentence)

    def _files_of(self, sources: Iterable[str]) -> list[range]:
        return list(map(self.corpus.positions_of, dict.fromkeys(sources)))


def _status_of(sentence: Sentence) -> Status:
    if sentence.likeness.is_traced:
        return "traced"
    if sentence.likeness.fault:
        return "unbacked"
    if is_comment(sentence):
        return "comment"
    # None of its own sources can be read, though it may yet be seen to stand in another.
    is_out_of_reach = sentence.grounds.unread and not sentence.grounds.sources
    return "unchecked" if is_out_of_reach and sentence.placed.first < _STANDS_IN_ANOTHER else "uncertain"
