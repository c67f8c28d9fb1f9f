"""When a number that a sentence's place does not give is proven to be the place's own number, changed.

Most such numbers are another row's, a sum, or from elsewhere. So the source must have its other number either among the
very same words, or in a sentence that has all else that ours says. And nowhere may the sources have ours in its
setting.
"""

import itertools
import operator
import re
from collections.abc import Callable

from memex_harness.findings import IssueType
from memex_harness.formats.markdown import CELL_BREAK
from memex_harness.languages import Message
from memex_harness.text.agreement import agrees
from memex_harness.text.language import HAN, HAN_RUN, has_han
from memex_harness.text.normalise import fold, units, words_worth
from memex_harness.text.number_context import words_of_clause
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import TIMES, Quantity
from memex_harness.text.quantity_comparison import Mismatch, is_given, keeps_the_limit
from memex_harness.text.sentences import sentence_spans
from memex_harness.text.terms import stem
from memex_harness.tracing.figures import Figure
from memex_harness.tracing.lacking import UNTELLING, lacking_words
from memex_harness.tracing.likeness import Difference

# In telling words: how many beside the two numbers must be the same; more if the place has ours too.
_COPIED, _COPIED_IF_GIVEN = 4, 7
# A sentence that says as little as this, or lacks more than this share of its words there, may be about another thing.
_ENOUGH_WORDS, _MOST_LACKED = 4, 0.2
# Two clauses with this share of the shorter's words, and this many, are about the same thing.
_SAME_CLAUSE, _A_PHRASE = 0.8, 3
# In characters. A line as short as this may have its subject in the line above.
_REACH, _SHORT_LINE = 80, 60
_DISTINCTIVE_DIGITS, _MOST_TIMES = 3, 20
_OPENS_WITH_A_PREFIX = re.compile(r"0?[a-zA-Z]")
_NEXT_WORD, _LAST_WORD = re.compile(rf"\s*([{HAN}%]|\w{{1,3}})"), re.compile(rf"([{HAN}]|[a-zA-Z]{{1,3}})\W{{0,2}}$")


def wrong_figure(
    figure: Figure, text: str, passage: str, context: str, is_alone: bool, sources_have: Callable[[str], bool]
) -> Difference | None:
    """`is_alone` says that it is the sentence's only doubt. `sources_have` looks for a regular expression."""
    stated, given = figure.stated, figure.given
    # A number in words with a capital is part of a name or a title.
    if not given or (stated.start and not stated.in_digits and stated.written[0].isupper() and stated.kind == "amount"):
        return None
    if _is_respelt(stated, given) or _is_worked_out(stated, given, text) or keeps_the_limit(stated, given):
        return None
    is_copy = _copied_words(stated, text, given, passage) >= (_COPIED_IF_GIVEN if figure.is_given else _COPIED)
    may_retell = is_alone and not (figure.is_given or figure.is_tally) and _are_alike(stated, given)
    if not is_copy and (not may_retell or any(agrees(other, given) for other in quantities(text))):
        return None
    ours, theirs = words_of_clause(stated, text), words_of_clause(given, passage)
    is_same_clause = len(ours & theirs) >= _SAME_CLAUSE * min(len(ours), len(theirs)) and figure.fit.words >= _A_PHRASE
    statement = _statement_of(given, passage, CELL_BREAK in text)
    is_retold = may_retell and _is_retold(stated, text, statement, context)
    if not (is_copy or is_retold or (may_retell and is_same_clause and figure.fit.sides == 2)):
        return None
    if _names_another_thing(stated, text, f"{passage if is_copy else statement}\n{context}"):
        return None
    found = map(sources_have, _spellings(stated, text))
    if (all if is_copy or is_same_clause else any)(found):
        return None
    our_words, their_words = Mismatch(stated, given).wordings
    kind = IssueType.WRONG_DATE if stated.kind in TIMES else IssueType.WRONG_NUMBER
    return Difference(kind, Message("claims.OTHER_NUMBER", ours=our_words, theirs=their_words), our_words, given.start)


def _are_alike(stated: Quantity, given: Quantity) -> bool:
    """A name with digits that is like another, as of two models or file types, is mostly another thing's."""
    low, high = sorted((stated.values[0], given.values[0]))
    is_name = stated.kind == "code" and "." not in stated.written
    is_put_alike = (stated.in_digits, stated.limit) == (given.in_digits, given.limit)
    return is_put_alike and high <= _MOST_TIMES * low and not is_name


def _is_respelt(stated: Quantity, given: Quantity) -> bool:
    """With a prefix or without its points; or run together with the next cell, in a table that became text."""
    ours, theirs = (re.sub(r"\D", "", each.written) for each in (stated, given))
    is_same = ours.lstrip("0") == theirs.lstrip("0") != "" and _OPENS_WITH_A_PREFIX.match(stated.written) is not None
    return is_same or (len(theirs) >= len(ours) + 3 and ours in theirs and not given.date)


def _is_worked_out(stated: Quantity, given: Quantity, text: str) -> bool:
    """From two other numbers of the sentence, or from one of them and the source's."""
    others = [other.values[0] for other in quantities(text) if other.start != stated.start and other.values[0] > 1]
    others += [value for value in given.values[:1] if value > 1]
    return any(stated.values[0] in (one + two, one * two) for one, two in itertools.combinations(others[:12], 2))


def _copied_words(stated: Quantity, text: str, given: Quantity, passage: str) -> float:
    """Those that run on unchanged on both sides of the numbers, or on the one side that the sentence has."""
    both = (text, stated), (passage, given)
    before = (_telling(whole[max(0, at.start - _REACH) : at.start])[::-1] for whole, at in both)
    after = (_telling(whole[at.end : at.end + _REACH]) for whole, at in both)
    counts = [
        words_worth(ours[: sum(itertools.takewhile(bool, map(operator.eq, ours, theirs)))])
        for ours, theirs in (before, after)
        if ours
    ]
    return sum(counts) if all(counts) else 0


def _telling(text: str) -> list[str]:
    return [term for term in map(stem, units(text)) if term not in UNTELLING]


def _statement_of(given: Quantity, passage: str, is_row: bool) -> str:
    """A row is told from its like by its own label, so for a row no line above will do."""
    start = passage.rfind("\n", 0, given.start) + 1
    line = passage[start:].partition("\n")[0]
    sentence = next((line[first:last] for first, last in sentence_spans(line) if given.start - start < last), line)
    above = passage[: max(0, start - 1)].rpartition("\n")[2][-2 * _SHORT_LINE :]
    return f"{above}\n{line}" if len(line) < _SHORT_LINE and not is_row else sentence


def _names_another_thing(stated: Quantity, text: str, held: str) -> bool:
    """Whether a name near the number is one that the source does not have there."""
    lacks = lacking_words(text, fold(held), frozenset())
    near = (lack for lack in lacks if stated.start - _REACH < lack.start < stated.end + _REACH)
    return any(lack.is_name and not stated.start <= lack.start < stated.end for lack in near)


def _is_retold(stated: Quantity, text: str, statement: str, context: str) -> bool:
    others = (other for other in quantities(text) if other.kind != "vague" and other.start != stated.start)
    if not all(is_given(other, statement) for other in others):
        return False
    # Of a translation, only the names and technical terms can be compared.
    words = HAN_RUN.sub(" ", text) if not has_han(statement) else text
    size = words_worth([unit for unit in _telling(words) if not unit[0].isdigit()])
    lacks = lacking_words(words, fold(f"{statement}\n{context}"), frozenset())
    return size >= _ENOUGH_WORDS and sum(lack.size for lack in lacks) <= _MOST_LACKED * size


def _spellings(stated: Quantity, text: str) -> list[str]:
    """The number by itself if it is unlikely by chance; else with the word before it, and with the word after."""
    number = r"\W?".join(map(re.escape, re.findall(r"\d[\d.,]*\d|\w", stated.written)))
    digits = re.sub(r"\D", "", stated.written).strip("0")
    if len(digits) >= _DISTINCTIVE_DIGITS and stated.kind not in TIMES:
        return [number]
    before, after = _LAST_WORD.search(text[: stated.start][-8:]), _NEXT_WORD.match(text, stated.end)
    spellings = [rf"{before[1]}[ :=(|]{{0,3}}{number}(?!\d)"] if before else []
    return [*spellings, rf"(?<![\d.]){number}[ -]?{after[1]}"] if after else spellings or [number]
