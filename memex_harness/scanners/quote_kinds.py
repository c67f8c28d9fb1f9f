"""Tells the words that a page gives as the source's own from terms and scare quotes."""

import re
from dataclasses import replace

from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import quotation_spans
from memex_harness.wiki.claims import Quote

_SAYS = re.compile(
    r"(?:[:：]|(?<![小学传假游据来])说|(?<![知街渠轨通味])道|[曰云喊]"
    r"|\b(?:says?|said|writes?|wrote|repl(?:y|ies|ied)|crie[sd]|ask(?:s|ed)|answer(?:s|ed)|declare[sd]"
    r"|exclaim(?:s|ed)|reads?))[\s,，]*(?:that\s*)?$"
)
_NAMES_A_TERM = re.compile(
    r"(?:所谓的?|[称叫](?:之?[为作做])|题为|名为|第.{1,4}[章回节篇]"
    r"|\b(?:so-called|called|named|titled|entitled|known as|termed|chapter \w+))[\s,，:：]*$",
    re.IGNORECASE,
)
# Marked words shorter than this, and not given as speech, are a term or a scare quote.
_SHORTEST_QUOTE = 4
# From this length, marked words are a quotation however they are brought in, and no two places share them by chance.
_DISTINCT = 9


def is_asserted(quote: Quote) -> bool:
    """Whether the page gives these as the source's own words."""
    if quote.kind == "blockquote":
        return True
    if _NAMES_A_TERM.search(quote.before[-20:]):
        return False
    size = size_in_words(quote.text)
    is_sentence = quote.text[-1] in "。！？!?"
    is_speech = bool(_SAYS.search(quote.before[-20:])) and (is_sentence or size >= _SHORTEST_QUOTE)
    return is_speech or size >= _DISTINCT or (is_sentence and size >= _SHORTEST_QUOTE)


def is_worth_checking(quote: Quote) -> bool:
    return size_in_words(quote.text) >= _SHORTEST_QUOTE or is_asserted(quote)


def is_distinct(quote: Quote) -> bool:
    return size_in_words(quote.text) >= _DISTINCT


def inner_quotes(quote: Quote) -> list[Quote]:
    """The marked quotations of a blockquote, if they are most of it."""
    inner = [quote.text[start + 1 : end - 1] for start, end in quotation_spans(quote.text)]
    if 2 * sum(map(len, inner)) < len(quote.text):
        return []
    return [replace(quote, text=text) for text in inner if size_in_words(text)]
