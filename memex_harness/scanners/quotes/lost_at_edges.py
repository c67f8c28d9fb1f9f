"""What a quote loses by where it starts, stops or resumes: a negation, or part of a number."""

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, size_in_words
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span

_CLAUSE_END = regex(languages.pattern("punctuation.CLAUSE_END"))
_STOPS_NEGATION = regex(
    "|".join(map(languages.pattern, ("punctuation.CLAUSE_END", "punctuation.CLAUSE_OPENER", "quoting.SUBORDINATES")))
)
_ALL_BUT_DENIES = regex(rf"{languages.pattern('quoting.ALL_BUT_DENIES')}\s*$")
_SENTENCE_END = regex(languages.pattern("punctuation.SENTENCE_END"))
# A negation further than this, in words, from where a quote resumes is taken to be about something else.
_NEGATION_REACH = 3
_LOOKED_AT = 40


def whole_numbers(text: str, start: int, end: int) -> Span:
    """The span, widened over a number that either end cuts, as "nine" cuts "twenty-nine"."""

    def number_across(at: int) -> Span:
        if at == len(text) or _starts_clause(text, at) or _CLAUSE_END.match(text, at):
            return at, at
        offset = max(0, at - _LOOKED_AT)
        found = numerals(fold(text[offset : at + _LOOKED_AT]))
        return next(((n.start + offset, n.end + offset) for n in found if n.start < at - offset < n.end), (at, at))

    return number_across(start)[0], number_across(end)[1]


def negation_before(text: str, start: int) -> int | None:
    """Where the negation starts that stands right before `start`, and so denies the words from there on."""
    return None if _starts_clause(text, start) else negation_in(text, max(0, start - _LOOKED_AT), start, reach=0)


def negation_in(text: str, start: int, end: int, reach: int = _NEGATION_REACH) -> int | None:
    """Where the negation in `text[start:end]` starts that denies the words after `end`."""
    start = max(start, end - 4 * _LOOKED_AT)
    # The words that follow tell a negation from a set phrase, such as "not only".
    found = [(start + left, start + right) for left, right in negations(text[start : end + 8]) if start + left < end]
    if all_but := _ALL_BUT_DENIES.search(text, max(start, end - _LOOKED_AT), end):
        found.append(all_but.span())
    if not found or _STOPS_NEGATION.search(between := text[found[-1][1] : end]) or size_in_words(between) > reach:
        return None
    # "Shall we not try?" proposes what it seems to deny.
    stop = _SENTENCE_END.search(text, end)
    return None if stop and fold(stop[0]) == "?" else found[-1][0]


def _starts_clause(text: str, at: int) -> bool:
    return not at or _CLAUSE_END.match(text, at - 1 - (at > 1 and text[at - 1] == " ")) is not None
