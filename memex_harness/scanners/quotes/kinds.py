"""Tells the words that a page gives as the source's own from terms and scare quotes."""

from memex_harness import languages
from memex_harness.formats.claims import Quote
from memex_harness.regex import regex
from memex_harness.text.language import has_han
from memex_harness.text.normalise import size_in_words

_SAYS = regex(
    rf"(?:{languages.pattern('speech.SAYS')}|{languages.pattern('quoting.BRINGS_IN')})"
    rf"[\s,，:：]*(?:{languages.pattern('quoting.AFTER_SAYS')}\s*)?$"
)
_NAMES_A_TERM = regex(rf"{languages.pattern('quoting.BEFORE_A_TERM')}[\s,，:：]*$")
_STATEMENT_ENDS = languages.characters("punctuation.STATEMENT_ENDS")
# Marked words shorter than this, and not given as speech, are a term or a scare quote.
_SHORTEST_QUOTE = 4
_SHORTEST_SPEECH = 2.5
# From this length, marked words are a quotation however they are brought in, and no two places share them by chance.
_DISTINCT = 9


def is_asserted(quote: Quote) -> bool:
    """Whether the page gives these as the source's own words."""
    if quote.kind == "blockquote":
        return True
    if _NAMES_A_TERM.search(quote.before[-20:]):
        return False
    size, is_sentence = size_in_words(quote.text), quote.text[-1] in "。！？!?"
    if _SAYS.search(quote.before[-20:]):
        return is_sentence or size >= (_SHORTEST_SPEECH if has_han(quote.text) else _SHORTEST_QUOTE)
    # After a colon, or filling a table's cell.
    is_set_apart = quote.before.endswith((":", "：", "|"))
    return (
        size >= _DISTINCT
        or (is_sentence and is_set_apart)
        or ((is_sentence or is_set_apart) and size >= _SHORTEST_QUOTE)
    )


def stands_alone(quote: Quote) -> bool:
    """Whether the quote is set apart from the page's own sentence, which then does not depend on its wording."""
    is_brought_in = quote.before.endswith((":", "：", "|")) or _SAYS.search(quote.before[-20:]) is not None
    return quote.kind == "blockquote" or is_brought_in


def is_a_statement(quote: Quote) -> bool:
    """Whether it is a whole utterance. A fragment in the page's own sentence is as often a gloss or an example."""
    if quote.kind == "blockquote" or not quote.before:
        return True
    is_set_apart = has_han(quote.text) and quote.before.endswith((":", "："))
    is_ended = quote.text[-1] in _STATEMENT_ENDS or quote.after[:1] == "."
    return is_set_apart or (is_ended and not quote.text[0].islower())


def is_worth_checking(quote: Quote) -> bool:
    return quote.kind == "blockquote" or size_in_words(quote.text) >= _SHORTEST_QUOTE or is_asserted(quote)


def is_distinct(quote: Quote) -> bool:
    return size_in_words(quote.text) >= _DISTINCT
