"""The citations that a page could be given: those of sentences whose place is sure."""

import itertools
from collections.abc import Iterator, Sequence

from memex_harness import languages
from memex_harness.formats.claims import NewCitation
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.index.passage import passage_of
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.normalise import size_in_words
from memex_harness.text.terms import terms
from memex_harness.tracing.sentences import Sentence

# The share of a sentence that its best place must hold, and the words that it needs for that not to be chance.
_SURELY_HELD, _FEWEST_WORDS = 0.8, 6
# Many lines or sentences together have the words of any short sentence.
_MOST_PARAGRAPHS = 3
_LEADS_ON = regex(rf"[:：]$|{languages.pattern('citing.REFERS')}")
# What closes the emphasis or the link in which a sentence ends.
_CLOSING_MARKUP = regex(r"(?:\]\]|\]\([^()\n]*\)|[*_]+)*")


def new_citations(page: Page, sentences: Sequence[Sentence], corpus: Corpus) -> Iterator[NewCitation]:
    """For a sentence that cites nothing; and for all the sentences under one citation of whole sources."""
    ranges = [claim.covers for claim in page.claims if claim.names_places and claim.covered_from is not None]
    in_body = (each for each in sentences if each.whole.span[0] >= page.body_start)
    stating = (each for each in in_body if each.held or each.status != "comment")
    for _, of_block in itertools.groupby(stating, key=lambda sentence: id(sentence.block)):
        follows_untraced = False
        for citations, group in itertools.groupby(of_block, key=lambda each: each.sought and each.sought.citations):
            if citations:
                runs = [_sure_place(sentence, corpus) for sentence in group]
                yield from [NewCitation(citations[0].span[0], list(filter(None, runs)), citations)] * all(runs)
                follows_untraced = False
                continue
            for sentence in group:
                start, end = sentence.whole.span
                if sentence.held or any(first <= start < last for first, last in ranges):
                    follows_untraced = False
                    continue
                at, run = _after_markup(page.text, start, end), _sure_place(sentence, corpus)
                # In a blockquote, a citation would make the words a quote.
                if run and at and sentence.block.quotation is None and not follows_untraced:
                    yield NewCitation(at, [run])
                else:
                    follows_untraced = page.cites_paragraphs


def _sure_place(sentence: Sentence, corpus: Corpus) -> range | None:
    placed, text = sentence.placed, sentence.whole.text
    if sentence.status != "traced" or placed.first < _SURELY_HELD or size_in_words(text) < _FEWEST_WORDS:
        return None
    # Words that bring in a list or lead to another page state little, though a source may have them all.
    opens_with_link = any(at <= sentence.whole.span[0] for _, at in sentence.block.links[:1])
    if _LEADS_ON.search(text) or (opens_with_link and sentence.block.kind == "item"):
        return None
    run, said = placed.places[0][1], terms(text) - FUNCTION_TERMS
    if len(run) > _MOST_PARAGRAPHS or len(said) <= 2 * len(run) + 1:
        return None
    held = [said & each for at in run for each in passage_of(corpus[at].text).sentence_terms]
    together = max(len(set().union(*held[at : at + _MOST_PARAGRAPHS])) for at in range(len(held)))
    return run if together >= _SURELY_HELD * len(set().union(*held)) else None


def _after_markup(text: str, start: int, end: int) -> int | None:
    """None if the sentence ends within a link or within inline code."""
    closing = _CLOSING_MARKUP.match(text, end)
    end = closing.end() if closing else end
    line = text[text.rfind("\n", 0, start) + 1 : end]
    is_open = line.count("[") != line.count("]") or line.count("`") % 2 or line.count("**") % 2
    return None if is_open or text[end : end + 1] in ("]", "(", "<") else end
