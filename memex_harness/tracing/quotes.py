"""The words that a page gives as a quote without naming their place.

Quotation marks also set off terms, questions, examples and slogans, and a blockquote is often a note. So where no
citation says that the words are a source's, the page must: by a verb of speech, an attribution or a heading.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from memex_harness import languages
from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import Claim, Quote
from memex_harness.formats.markdown import Block
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.index.headings import Headings
from memex_harness.index.places import find_places
from memex_harness.regex import regex
from memex_harness.text.normalise import is_in_title_case, size_in_words
from memex_harness.text.sentences import quotation_spans, trimmed
from memex_harness.text.sentences import sentences as split
from memex_harness.tracing.claims import SoughtClaim
from memex_harness.tracing.sentences import Sentence

_VERB = f"(?:{'|'.join(map(languages.pattern, ('speech.SAYS', 'speech.WRITES', 'quoting.ATTRIBUTES')))})"
# In Chinese, a verb with no mark after it mostly brings in a paraphrase between scare quotes.
_BRINGS_IN = regex(
    rf"(?P<unsaid>{languages.pattern('quoting.UNSAID')})?"
    rf"(?:{_VERB}(?:\s*[:：,，]|(?<=[a-z])(?: {languages.pattern('quoting.AFTER_SAYS')})?)"
    rf"|{languages.pattern('quoting.TELLS')}[:：])\s*$"
)
_EXAMPLE = regex("|".join(map(languages.pattern, ("citing.EXAMPLE", "quoting.SUPPOSE"))))
_HEADING = regex(rf"[\W\d]*{languages.pattern('quoting.HEADING')}\W*(?:[(（].*)?")
_ATTRIBUTION = regex(r"(?:^|\n|(?<=[\"”」。.!?！？]))\s*(?:——?|―|--)\s*\w[^\n。]{0,80}\Z")
# As in "No direct quotes", under the heading that a template gives every page.
_ABOUT_QUOTES = regex(languages.pattern("quoting.NONE"))
# A review of the wiki quotes its pages.
_A_PAGE = regex(r"\.md\b")
_ITEM_NUMBER = regex(r"\d{1,2}[.、](?!\d)")
_STATEMENT_ENDS = languages.characters("punctuation.STATEMENT_ENDS")
_CALLOUT = regex(r"\[!(?!(?i:quote|cite)\])")
_LEAD = 60
# In words. Less may be a term or a slogan, whatever brings it in.
_SHORTEST = 5
# So may less than this, if it does not end as a sentence does.
_LONGEST_SLOGAN = 9
# A page with a smaller share of its sentences traced was not written from its sources alone.
_FOLLOWS_ITS_SOURCES = 0.1


def sought_quotes(page: Page, sentences: list[Sentence], corpus: Corpus | None) -> Iterator[SoughtClaim]:
    """Nothing is proven of a quote while one of its sources cannot be read."""
    if not corpus:
        return
    yield from _under_citations(page, corpus)
    above, statuses = "", Counter(sentence.status for sentence in sentences)
    is_free = statuses["traced"] < _FOLLOWS_ITS_SOURCES * (statuses["traced"] + statuses["uncertain"])
    for is_quoted, run in itertools.groupby(sentences, key=lambda sentence: sentence.block.quotation):
        together = list(run)
        for claim, own in _inline(together) if is_quoted is None else _blockquotes(page, together, above):
            grounds = own[0].grounds
            if is_free and grounds.sources and not grounds.is_summary:
                grounds = grounds._replace(is_guess=True)
            if grounds.sources != () and not grounds.unread and (claim := _without_titles(claim, grounds)).quotes:
                places = [place for sentence in own for place in sentence.placed.places[:2]]
                yield SoughtClaim(claim, page.names, corpus, grounds, places)
        above = together[-1].whole.text if is_quoted is None else ""


def _under_citations(page: Page, corpus: Corpus) -> Iterator[SoughtClaim]:
    """Those that cite whole sources, in the text or in a footnote. Each sentence of one may stand anywhere in them."""
    for claim in page.claims:
        grounds = claim.grounds
        if claim.names_places or not claim.quotes or not grounds or not grounds.sources or grounds.unread:
            continue
        # A link that is woven in before a quote ends may be about anything.
        if claim.is_mention and claim.citations[-1].span[0] < claim.quotes[0].span[1]:
            continue
        claim = _without_titles(claim, grounds)
        if not all(_is_a_topic(quote) or _is_unsaid(quote.before) for quote in claim.quotes):
            parts = [part for quote in claim.quotes for line in quote.text.split("\n") for part in split(line)]
            files = list(map(corpus.positions_of, grounds.sources))
            places = [place for each in find_places(parts, corpus, files, [None] * len(parts)) for place in each.places]
            yield SoughtClaim(claim, page.names, corpus, grounds, places or [(files[0].start, files[0][:1])])


def _inline(sentences: list[Sentence]) -> Iterator[tuple[Claim, list[Sentence]]]:
    for sentence in sentences:
        if (claim := sentence.sought) and claim.quotes and not claim.citations:
            is_listed = _HEADING.fullmatch(sentence.block.heading) is not None
            said = [quote for quote in claim.quotes if _brings_in(quote.before) and not _is_a_topic(quote)]
            given = (quote for quote in claim.quotes if quote in said or (is_listed and not quote.before))
            if quotes := tuple(quote for quote in given if _is_prose(quote)):
                yield replace(claim, quotes=quotes), [sentence]


def _without_titles(claim: Claim, grounds: Grounds) -> Claim:
    """A document's title is often only in its file's name."""
    names = Headings(list(grounds.sources or ()))
    return replace(claim, quotes=tuple(q for q in claim.quotes if not is_in_title_case(q.text) and q.text not in names))


def _is_unsaid(before: str) -> bool:
    return (found := _BRINGS_IN.search(before[-_LEAD:])) is not None and bool(found["unsaid"])


def _is_a_topic(quote: Quote) -> bool:
    """What people are said to ask mostly is."""
    return quote.text.rstrip('"”」').endswith(("?", "？"))


def _is_prose(quote: Quote) -> bool:
    """Not a term, and not a string inside code."""
    return size_in_words(quote.text) >= _SHORTEST and quote.before.count("`") % 2 == 0


def _blockquotes(page: Page, sentences: list[Sentence], above: str) -> Iterator[tuple[Claim, list[Sentence]]]:
    """Each paragraph of one blockquote that has no citation."""
    first, last = sentences[0].block, sentences[-1].block
    if any(each.held or not each.sought or each.sought.citations for each in sentences):
        return
    if _CALLOUT.search(page.text, first.quotation or 0, first.offset(0) + _LEAD):
        return
    is_given = _HEADING.fullmatch(first.heading) or _attribution_in(last.text)
    is_example = _EXAMPLE.search(f"{first.heading} {above}")
    for _, run in itertools.groupby(sentences, key=lambda sentence: id(sentence.block)):
        own = list(run)
        for quote in _quotes_in(own[0].block):
            is_said = _brings_in(above) or (_is_speech(own[0].block.text.strip()) and not is_example)
            if is_given or (is_said and not _is_a_topic(quote)):
                yield Claim(quote.text, quote.span, quotes=(quote,)), own


def _quotes_in(block: Block) -> Iterator[Quote]:
    """Where some of its words are in quotation marks, the others are the page's own."""
    attribution = _attribution_in(block.text)
    number = _ITEM_NUMBER.match(block.text)
    whole = trimmed(block.text, number.end() if number else 0, attribution.start() if attribution else len(block.text))
    marked = quotation_spans(block.text[: whole[1]])
    is_framed = any(start == whole[0] or size_in_words(block.text[start:end]) >= _SHORTEST for start, end in marked)
    for start, end in marked if is_framed else [whole]:
        text = block.text[start:end]
        if block.kind != "row" and size_in_words(text) >= _SHORTEST and (marked or not _ABOUT_QUOTES.search(text)):
            yield Quote(text, "blockquote", block.span(start, end), "", "")


def _attribution_in(text: str) -> re.Match[str] | None:
    """A dash after a term in quotation marks only goes on with the sentence."""
    found = _ATTRIBUTION.search(text)
    marked = ((end, size_in_words(text[start:end])) for start, end in quotation_spans(text))
    terms = (end for end, size in marked if size < (_SHORTEST if text[end - 2] in _STATEMENT_ENDS else _LONGEST_SLOGAN))
    return None if found and found.start() in terms else found


def _is_speech(text: str) -> bool:
    """A statement that is wholly in quotation marks. A question so set is mostly an example, such as a prompt."""
    return quotation_spans(text) == [(0, len(text))] and text[-2] in _STATEMENT_ENDS


def _brings_in(before: str) -> bool:
    found = _BRINGS_IN.search(before[-_LEAD:])
    is_said = found is not None and not found["unsaid"] and not _A_PAGE.search(before[-_LEAD:])
    return is_said and not _EXAMPLE.search(before[-2 * _LEAD :])
