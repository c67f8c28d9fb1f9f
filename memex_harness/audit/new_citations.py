"""The citations that a page could be given: those of sentences whose place is sure."""

import itertools
import re
from collections.abc import Iterator, Sequence

from memex_harness.formats.claims import NewCitation
from memex_harness.formats.page import Page
from memex_harness.text.normalise import size_in_words
from memex_harness.tracing.sentences import Sentence

# The share of a sentence that its best place must hold, and the words that it needs for that not to be chance.
_SURELY_HELD, _FEWEST_WORDS = 0.8, 6
# What closes the emphasis or the link in which a sentence ends.
_CLOSING_MARKUP = re.compile(r"(?:\]\]|\]\([^()\n]*\)|[*_]+)*")


def new_citations(page: Page, sentences: Sequence[Sentence]) -> Iterator[NewCitation]:
    """For a sentence that cites nothing; and for all the sentences under one citation of whole sources."""
    ranges = [claim.covers for claim in page.claims if claim.names_places and claim.covered_from is not None]
    stating = (each for each in sentences if each.held or each.status != "comment")
    for _, of_block in itertools.groupby(stating, key=lambda sentence: id(sentence.block)):
        follows_untraced = False
        for citations, group in itertools.groupby(of_block, key=lambda each: each.sought and each.sought.citations):
            if citations:
                runs = list(map(_sure_place, group))
                yield from [NewCitation(citations[0].span[0], list(filter(None, runs)), citations)] * all(runs)
                follows_untraced = False
                continue
            for sentence in group:
                start, end = sentence.whole.span
                if sentence.held or any(first <= start < last for first, last in ranges):
                    follows_untraced = False
                    continue
                at, run = _after_markup(page.text, start, end), _sure_place(sentence)
                # In a blockquote, a citation would make the words a quote.
                if run and at and sentence.block.quotation is None and not follows_untraced:
                    yield NewCitation(at, [run])
                else:
                    follows_untraced = page.cites_paragraphs


def _sure_place(sentence: Sentence) -> range | None:
    placed, text = sentence.placed, sentence.whole.text
    is_sure = sentence.status == "traced" and placed.first >= _SURELY_HELD and size_in_words(text) >= _FEWEST_WORDS
    return placed.places[0][1] if is_sure and not text.endswith((":", "：")) else None


def _after_markup(text: str, start: int, end: int) -> int | None:
    """None if the sentence ends within a link or within inline code."""
    closing = _CLOSING_MARKUP.match(text, end)
    end = closing.end() if closing else end
    line = text[text.rfind("\n", 0, start) + 1 : end]
    is_open = line.count("[") != line.count("]") or line.count("`") % 2 or line.count("**") % 2
    return None if is_open or text[end : end + 1] in ("]", "(", "<") else end
