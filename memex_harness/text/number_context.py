"""The words around a number, which say whose it is."""

import functools
import re

from memex_harness.languages import known, pattern, words
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.english_words import english_count
from memex_harness.text.language import has_han
from memex_harness.text.names import han_names, latin_names
from memex_harness.text.negation import negations
from memex_harness.text.quantity import TIMES, Quantity
from memex_harness.text.terms import terms

# In characters.
_AROUND_IN_CHINESE, _AROUND_IN_ENGLISH, _LONGEST_CLAUSE = 8, 36, 100
# In terms: how many around a number make its sentence a copy.
_A_COPY = 8
_SENTENCE_END = regex(f"{pattern('punctuation.SENTENCE_END')}|[;；]")
_CLAUSE_END = regex(rf"{_SENTENCE_END.pattern}|[，、]|, | {known('en', 'punctuation.CLAUSE_OPENER')} ")
_END_OF_A_CHANGE = regex(rf"(?:(?P<from>{pattern('quantities.FROM')})|(?P<to>{pattern('quantities.TO')})) ?\W?\Z")
_IDLE_TERMS = FUNCTION_TERMS | terms(" ".join(words("dates.CALENDAR_WORDS")))


def likeness(stated: Quantity, claim: str, given: Quantity, passage: str) -> float:
    """From 0 to 1, how many of the words around the claim's number stand around the passage's."""
    same_parts = [ours == theirs for ours, theirs in zip(stated.date, given.date, strict=False) if ours and theirs]
    # Two parts of three, or the same month of another year.
    is_near = sum(same_parts) > 1 or (same_parts == [False, True] and stated.kind == "year")
    # "By 1911" is true of what happened earlier, unless the sentence is otherwise a copy.
    is_vaguer = stated.kind in TIMES and stated.is_bound and not given.is_bound
    if is_near and not is_vaguer and not words_around(stated, claim, 4).isdisjoint(words_around(given, passage, 4)):
        return 1.0
    ours = words_around(stated, claim, 1)
    shared = len(ours & words_around(given, passage, 2))
    return 0.0 if is_vaguer and shared < _A_COPY else shared / (len(ours) + 1)


def are_of_two_owners(stated: Quantity, claim: str, given: Quantity, passage: str) -> bool:
    """Whether each number follows a name that the other text does not have at all."""
    ours = _last_name(stated, claim)
    if not ours or any(part in passage for part in ours.split()):
        return False
    theirs = _last_name(given, passage)
    return bool(theirs) and not any(part in claim for part in theirs.split())


def is_negated(quantity: Quantity, text: str) -> bool:
    """Whether its clause has a negation besides any in its own words, such as "no more than"."""
    return len(negations(clause_of(quantity, text))) > len(negations(quantity.phrase))


def clause_of(quantity: Quantity, text: str) -> str:
    """Without the number itself."""
    return _within(_CLAUSE_END, quantity, text, _LONGEST_CLAUSE)


def _last_name(quantity: Quantity, text: str) -> str:
    lead = _SENTENCE_END.split(text[max(0, quantity.start - _LONGEST_CLAUSE) : quantity.start])[-1].lstrip()
    names = [span for span, tag in han_names(lead) if tag.startswith("nr")]
    # Any word has a capital at the start of a sentence.
    names += [(start, end) for start, end in latin_names(lead) if start or not english_count(lead[:end].lower())]
    return lead[slice(*max(names))] if names else ""


@functools.lru_cache(maxsize=512)
def words_around(quantity: Quantity, text: str, breadth: int) -> set[str]:
    """Those of its sentence that are near it: twice as many with a `breadth` of 2."""
    start, end = quantity.start, quantity.end
    is_chinese = has_han(text[max(0, start - 20) : end + 20])
    reach = breadth * (_AROUND_IN_CHINESE if is_chinese else _AROUND_IN_ENGLISH)
    if quantity.date and text[start - 1 : start] in "\n":
        # A date that opens a line, as in a diary, dates all of it.
        return _telling(text[end:].partition("\n")[0])
    return _telling(_within(_SENTENCE_END, quantity, text, reach))


def words_of_clause(quantity: Quantity, text: str) -> set[str]:
    """With `from` or `to` if it is one end of a change. In a table, those of its row and of its column's heading."""
    found = _telling(_labels_of_cell(quantity, text) or clause_of(quantity, text))
    if change := _END_OF_A_CHANGE.search(text, max(0, quantity.start - 8), quantity.start):
        found.add(str(change.lastgroup))
    return found


def _within(ends: re.Pattern[str], quantity: Quantity, text: str, reach: int) -> str:
    before, after = text[max(0, quantity.start - reach) : quantity.start], text[quantity.end : quantity.end + reach]
    return f"{ends.split(before)[-1]} {ends.split(after, 1)[0]}"


def _labels_of_cell(quantity: Quantity, text: str) -> str:
    start = text.rfind("\n", 0, quantity.start) + 1
    row = text[start:].partition("\n")[0]
    if "|" not in row or len(row) > 4 * _LONGEST_CLAUSE:
        return ""
    column, cells, heading = text.count("|", start, quantity.start), row.split("|"), ""
    for line in reversed(text[: max(0, start - 1)].split("\n")):
        if line.count("|") != len(cells) - 1:
            break
        heading = line.split("|")[column]
    labels = [cell for at, cell in enumerate(cells) if at < 2 or not re.search(r"\d", cell)]
    return " ".join([heading, cells[column], *labels[: column + 2]])


def _telling(text: str) -> set[str]:
    return {term for term in terms(text) - _IDLE_TERMS if not term[0].isdigit()}
