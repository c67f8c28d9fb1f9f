"""Searches for the sentences of a page, and says of each what became of it."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memex_harness.findings import IssueType
from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.index.passage import coverage
from memex_harness.index.places import find_places
from memex_harness.languages import Message
from memex_harness.regex import regex
from memex_harness.text.language import is_foreign, language_of
from memex_harness.text.normalise import size_in_words
from memex_harness.traces import Status
from memex_harness.tracing.claims import SoughtClaim, may_rest_on_more
from memex_harness.tracing.comment import is_comment, is_pointer
from memex_harness.tracing.comparison import Sought, Sources, likeness_of
from memex_harness.tracing.likeness import Difference, Likeness, Proof
from memex_harness.tracing.near_copy import copy_of
from memex_harness.tracing.proofs import SAME_SENTENCE
from memex_harness.tracing.sentences import Sentence, sentences_of

if TYPE_CHECKING:
    from memex_harness.tracing.meanings import Meanings

# One search weighs each of its sentences against each paragraph, so a long page takes several.
_SEARCHED_AT_ONCE = 200
# Shares of a sentence.
_STANDS_IN_ANOTHER, _LITTLE, _NEXT_TO_NOTHING = 0.35, 0.3, 0.12
_RESTATED = 0.5
# In words.
_MORE_THAN_A_LABEL, _LONG_COPY = 7, 9
_ADDRESS = regex(r"\b[a-z]{3,8}://[!-~]*[\w/]", re.ASCII)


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
    if not corpus:
        lacks_sources = bool(grounds.unread) or corpus is not None
        for sentence in sought:
            sentence.status = "unchecked" if lacks_sources and not is_comment(sentence) else "comment"
        return sentences
    cited = [paragraph.position for each in held if each.corpus is corpus for paragraph in each.paragraphs]
    tracer = _Tracer(corpus, page.text, "\n".join(page.names), cited, meanings)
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
    page_text: str
    # What the page is about, and the positions of the paragraphs that it cites.
    subject: str
    cited: list[int]
    meanings: "Meanings | None"

    def trace(self, sentences: list[Sentence], grounds: Grounds) -> None:
        """Searches these grounds. A sentence that cites some sources prefers those."""
        own = [() if each.grounds is grounds else each.grounds.sources or () for each in sentences]
        files = self._files_of(itertools.chain(grounds.sources, *own)) if grounds.sources else None
        claims = [sentence.sought for sentence in sentences if sentence.sought]
        # An address says nothing, and its digits are no numbers.
        texts = [_ADDRESS.sub(" ", claim.text) if "/" in claim.text else claim.text for claim in claims]
        merits = self.meanings.merits(texts, self.corpus, files) if self.meanings else None
        preferred = [self._files_of(cited) or _noted_for(text, grounds) for cited, text in zip(own, texts, strict=True)]
        found = find_places(texts, self.corpus, files, preferred, self.cited, merits)
        sources = Sources(self.corpus, files)
        for sentence, claim, text, placed in zip(sentences, claims, texts, found, strict=True):
            sought = Sought(text, claim.quotes, f"{self.subject}\n{sentence.block.heading}", sentence.block.header)
            is_whole = not sentence.grounds.unread
            sentence.placed, sentence.likeness = placed, likeness_of(sought, placed, sources, is_whole)
            if (fault := sentence.likeness.fault) and self._is_of_another_document(text, fault, sentence.grounds):
                sentence.likeness = sentence.likeness._replace(fault=None)
            sentence.status = _status_of(sentence)
            if sentence.cover and sentence.grounds.sources and is_whole and sentence.status != "comment":
                self._hold_to_citation(sentence, grounds is sentence.grounds)

    def _is_of_another_document(self, text: str, fault: Proof, grounds: Grounds) -> bool:
        """A like sentence in a source that the page does not name disproves nothing, unless ours was copied from it."""
        if grounds.is_out_of_reach:
            return True
        if grounds.named is None or self.corpus.chapter_at(fault.position) in grounds.named:
            return False
        copy = copy_of(text, fault.evidence, SAME_SENTENCE)
        return copy.share < SAME_SENTENCE or copy.size < _LONG_COPY

    def _hold_to_citation(self, sentence: Sentence, is_narrowed: bool) -> None:
        """What another source holds, the cited ones must hold too."""
        assert sentence.sought and sentence.cover
        text, found, was_traced = sentence.sought.text, sentence.placed, sentence.likeness.is_traced
        files = self._files_of(sentence.grounds.sources or ())
        if not is_narrowed and found.places and not any(found.places[0][0] in file for file in files):
            self.trace([sentence], sentence.grounds)
        # A citation after several sentences may be meant for any of them.
        (start, end), (first, last) = sentence.whole.span, sentence.cover.covers
        if sentence.status != "uncertain" or first < start or last > end or size_in_words(text) < _MORE_THAN_A_LABEL:
            return
        # A translation shares no words with its source.
        if not self._is_in_script_of(text, files) or may_rest_on_more(self.page_text, sentence.grounds, self.corpus):
            return
        if was_traced and sentence.placed.both < _LITTLE:
            best, run = found.places[0]
            message = Message("claims.BACKED_ELSEWHERE", pn=self.corpus.place(run, best))
            fault = Proof(Difference(IssueType.WRONG_PN, message, "", 0), self.corpus[best].text, best, run)
        elif not is_narrowed and sentence.placed.anywhere < _NEXT_TO_NOTHING:
            fault = Proof(Difference(IssueType.NOT_IN_CORPUS, Message("claims.NOT_BACKED", lacks=""), "", 0), "", -1)
        else:
            return
        sentence.likeness, sentence.status = Likeness(fault=fault), "unbacked"

    def _is_in_script_of(self, text: str, files: list[range]) -> bool:
        samples = [self.corpus.sample(file) for file in files]
        return not any(map(is_foreign, [text, *samples])) and set(map(language_of, samples)) == {language_of(text)}

    def _files_of(self, sources: Iterable[str]) -> list[range]:
        return list(map(self.corpus.positions_of, dict.fromkeys(sources)))


def _noted_for(text: str, grounds: Grounds) -> list[range]:
    return [run for statement, run in grounds.noted if run and (coverage(text, statement) or 0) >= _RESTATED]


def _status_of(sentence: Sentence) -> Status:
    if sentence.likeness.is_traced:
        return "comment" if is_pointer(sentence) else "traced"
    if sentence.likeness.fault:
        return "unbacked"
    if is_comment(sentence):
        return "comment"
    # None of its own sources can be read, though it may yet be seen to stand in another.
    is_unchecked = sentence.grounds.is_out_of_reach and sentence.placed.first < _STANDS_IN_ANOTHER
    return "unchecked" if is_unchecked else "uncertain"
