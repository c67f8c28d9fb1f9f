"""When a number that a sentence's place does not give is proven to be the place's own number, changed.

Most such numbers are another row's, a sum, or from elsewhere. So the source must have its other number either among the
very same words, or in a clause that says what ours does. And nowhere may the sources have ours in a like setting.
"""

import itertools
import re
from collections.abc import Callable, Iterable

from memex_harness.findings import IssueType
from memex_harness.formats.markdown import CELL_BREAK
from memex_harness.languages import Message
from memex_harness.regex import regex
from memex_harness.text.agreement import agrees
from memex_harness.text.formulas import has_formula
from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold, size_in_words, words_worth
from memex_harness.text.number_context import clause_of, words_of_clause
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import TIMES, Quantity
from memex_harness.text.quantity_comparison import Mismatch, is_given, keeps_the_limit
from memex_harness.text.sentences import Span, sentence_spans
from memex_harness.text.terms import terms
from memex_harness.tracing.figures import (
    REACH,
    Figure,
    Fit,
    changed_span,
    fit_of,
    near_units,
    setting_of,
    telling_units,
)
from memex_harness.tracing.lacking import lacking_words
from memex_harness.tracing.likeness import Difference

# The worth of a fit that is a copy, and of one that may be a retelling; and its lead over any other fit.
_COPIED, _RETOLD, _LEAD = 8, 3, 2.5
# A retelling has this share of the source's clause and the source this share of its own, or the next of its sentence.
_SAME_CLAUSE, _SAME_SENTENCE, _ON_ONE_SUBJECT = 0.6, 0.8, 0.45
# In characters. A line as short as this may have its subject in the line above.
_SHORT_LINE = 60
# A count in words, up to this, is as often the writer's own tally.
_TALLY = 12
_DISTINCTIVE_DIGITS, _MOST_TIMES = 3, 20
# In words: a whole sentence, and a run beside the number.
_ENOUGH_WORDS, _WITH_ITS_SUBJECT = 5, 6
_IDENTIFIER = regex(r"(?<![a-z\d])[a-z\d]++(?:[-_/:]++[a-z\d]++){2,}", re.IGNORECASE)
_FILE_NAME = regex(r"(?<![\w-])[\w-]++\.[a-z]{2,4}\b", re.ASCII)
_NUMBER_BEFORE, _NUMBER_AFTER = regex(r"(?<![\w.])\d+ \Z"), regex(r" \d+(?: |\Z)")
_OPENS_WITH_A_PREFIX = regex(r"0?[a-zA-Z]")

# Gives each paragraph of the sources that has some words, and where.
Occurrences = Callable[[str], Iterable[tuple[str, Span]]]


def wrong_figure(
    figures: list[Figure], text: str, passage: str, context: str, occurrences: Occurrences
) -> Difference | None:
    """A sentence in which several numbers differ is another record of the same form, and no slip."""
    changed = [each for each in figures if each.fit.worth >= _RETOLD]
    return _changed_figure(changed[0], text, passage, context, occurrences) if len(changed) == 1 else None


def _changed_figure(
    figure: Figure, text: str, passage: str, context: str, occurrences: Occurrences
) -> Difference | None:
    stated, given, fit = figure.stated, figure.given, figure.fit
    if not given or fit.worth < figure.next_best + _LEAD or _may_be_the_same(stated, given):
        return None
    if _is_a_fragment(figure, text) or _is_in_an_identifier(stated, text) or _is_cut_short(stated, given, text):
        return None
    line = _line_of(given, passage)
    if _is_unlabelled(stated, text) or line.strip() == given.written or _heads_a_comparison(given, passage):
        return None
    statement = _statement_of(given, passage, CELL_BREAK in text)
    if has_formula(f"{text}\n{statement}") or is_given(stated, statement) or _is_worked_out(stated, given, text):
        return None
    is_copy = _is_copied(changed_span(stated, given), fit, text)
    if not is_copy and not _is_retold(figure, text, passage, statement, context):
        return None
    held = f"{line}\n{statement}\n{context}"
    # Another figure that both have says whose they are, as a name would.
    shared = (each for each in quantities(text) if each.kind == "amount" and is_given(each, statement))
    has_its_subject = fit.before >= _WITH_ITS_SUBJECT or any(map(_is_distinctive, shared))
    if not has_its_subject and _names_another_thing(stated, text, held):
        return None
    if _stands_with_another(stated, text, line):
        return None
    least = 0 if _is_distinctive(stated) and not is_copy else fit.worth - _LEAD
    # What our number has beside it and theirs has not, and so may be what tells the two apart.
    beside = itertools.chain(*setting_of(text, stated.span))
    own_words = {unit for unit in beside if not unit[0].isdigit()}.difference(telling_units(statement))
    for found in occurrences(stated.written):
        is_elsewhere = found[0] not in passage or not least
        if is_elsewhere and fit_of(text, stated.span, *found).worth >= least:
            return None
        if words_worth([*own_words & near_units(*found)]) >= 1 or _stands_with_another(stated, text, found[0]):
            return None
    our_words, their_words = Mismatch(stated, given).wordings
    kind = IssueType.WRONG_DATE if stated.kind in TIMES else IssueType.WRONG_NUMBER
    return Difference(kind, Message("claims.OTHER_NUMBER", ours=our_words, theirs=their_words), our_words, given.start)


def _stands_with_another(stated: Quantity, text: str, paragraph: str) -> bool:
    """A paragraph that gives the number and another of the sentence's is likelier its source than a look-alike is."""
    others = (each for each in quantities(text) if each.kind == "amount" and each.start != stated.start)
    telling = (each for each in others if each.in_digits and each.values[0] not in range(_TALLY + 1))
    return any(is_given(each, paragraph) for each in telling) and is_given(stated, paragraph)


def _heads_a_comparison(given: Quantity, passage: str) -> bool:
    """As in "£57bn (2024: £55bn)", where the year is the other figure's."""
    return (
        given.kind in TIMES
        and passage.endswith(("(", "（"), 0, given.start)
        and passage.startswith((":", "："), given.end)
    )


def _is_distinctive(quantity: Quantity) -> bool:
    return len(re.sub(r"\D", "", quantity.written).strip("0")) >= _DISTINCTIVE_DIGITS and quantity.kind != "year"


def _may_be_the_same(stated: Quantity, given: Quantity) -> bool:
    """As a limit, with a prefix or without its points; or run together with the next cell of a table."""
    ours, theirs = (re.sub(r"\D", "", each.written) for each in (stated, given))
    is_same = ours.lstrip("0") == theirs.lstrip("0") != "" and _OPENS_WITH_A_PREFIX.match(stated.written) is not None
    is_run_together = len(theirs) >= len(ours) + 3 and ours in theirs and ours != "" and not given.date
    # A year may have lost its century there, or gained a footnote's number.
    is_same |= stated.kind == "year" and not stated.date and len(ours) == 4 and ours in (theirs[:4], ours[:2] + theirs)
    # A number in words with a capital is part of a name or a title.
    is_name = stated.start > 0 and not stated.in_digits and stated.written[0].isupper() and stated.kind == "amount"
    # The source may have rounded an exact number, but a writer who rounds has only the source's to go by.
    is_rounded_there = agrees(given, stated) and not (stated.hedged and given.hedged)
    return is_same or is_run_together or is_name or keeps_the_limit(stated, given) or is_rounded_there


def _is_a_fragment(figure: Figure, text: str) -> bool:
    """A few words that do not say whose the number is, a numbered title, or a row of a label and a number."""
    is_placed = not figure.stated.is_label and figure.fit.before and (figure.fit.after or CELL_BREAK not in text)
    return not is_placed and size_in_words(text) < _ENOUGH_WORDS


def _is_in_an_identifier(stated: Quantity, text: str) -> bool:
    """Or in a file's name, or in the name that the sentence opens with and is about."""
    names = [*_FILE_NAME.finditer(text), *(() if stated.date else _IDENTIFIER.finditer(text))]
    is_subject = stated.kind == "code" and "." not in stated.written and not text[: stated.start].strip("`")
    return is_subject or any(found.start() <= stated.start < found.end() for found in names)


def _is_cut_short(stated: Quantity, given: Quantity, text: str) -> bool:
    return text.startswith(("...", "…"), stated.end) and given.written.startswith(stated.written)


def _is_unlabelled(stated: Quantity, text: str) -> bool:
    """In a run of bare numbers, such as a web page's counters, nothing says what each one counts."""
    return bool(_NUMBER_BEFORE.search(text, 0, stated.start) or _NUMBER_AFTER.match(text, stated.end))


def _is_copied(number: Span, fit: Fit, text: str) -> bool:
    """The same words run on from the number on each side: many, or all that the sentence has."""
    sides = [(ours, run) for ours, run in zip(setting_of(text, number), fit, strict=False) if ours]
    # Between other numbers, as in a table, a figure is told from its like by nothing but its column.
    if all(ours[0][0].isdigit() for ours, _ in sides) or not all(run for _, run in sides):
        return False
    is_whole = all(run >= words_worth(ours) for ours, run in sides)
    return fit.worth >= _COPIED or (is_whole and fit.before + fit.after >= _RETOLD)


def _is_retold(figure: Figure, text: str, passage: str, statement: str, context: str) -> bool:
    stated, given = figure.stated, figure.given
    assert given
    if has_han(text) != has_han(statement) or not _are_alike(stated, given):
        return False
    # Much the same words are said of many events.
    if stated.kind in TIMES and max(figure.fit.before, figure.fit.after) < _WITH_ITS_SUBJECT:
        return False
    others = [other for other in quantities(text) if other.kind != "vague" and other.start != stated.start]
    if any(agrees(other, given) for other in others):
        return False
    if CELL_BREAK in statement and sum(each.kind == given.kind for each in quantities(statement)) > len(others) + 1:
        return False
    size = words_worth([unit for unit in telling_units(text) if not unit[0].isdigit()])
    lacked = sum(lack.size for lack in lacking_words(text, fold(f"{statement}\n{context}"), frozenset()))
    shared = [other for other in others if is_given(other, statement)]
    if size - lacked >= _SAME_SENTENCE * (size + 1) and shared == others:
        return True
    ours, theirs = words_of_clause(stated, text), words_of_clause(given, passage)
    is_one_clause = len(ours & terms(statement)) >= _SAME_CLAUSE * (len(ours) + 0.5)
    is_one_clause &= len(theirs & terms(f"{text} {context}")) >= _SAME_CLAUSE * (len(theirs) + 0.5)
    is_one_clause &= all(other in shared for other in others if other.written in clause_of(stated, text))
    is_tally = not stated.in_digits and stated.kind == "amount" and stated.values[0] <= _TALLY
    return is_one_clause and not is_tally and size - lacked + 2 * len(shared) > _ON_ONE_SUBJECT * size


def _are_alike(stated: Quantity, given: Quantity) -> bool:
    """A name with digits that is like another, as of two models or steps, is mostly another thing's."""
    low, high = sorted((stated.values[0], given.values[0]))
    is_name = stated.is_label and "." not in stated.written
    is_put_alike = (stated.in_digits, stated.limit) == (given.in_digits, given.limit)
    return is_put_alike and high <= _MOST_TIMES * max(low, 1) and not is_name


def _is_worked_out(stated: Quantity, given: Quantity, text: str) -> bool:
    """From two other figures of the sentence, or from one of them and the source's."""
    others = [given, *(other for other in quantities(text)[:12] if other.start != stated.start)]
    values = [each.values[0] for each in others if each.kind == "amount" and each.in_digits and each.values[0] > 1]
    pairs = itertools.combinations(values, 2)
    return any(stated.values[0] in (one + two, abs(one - two), one * two) for one, two in pairs)


def _line_of(given: Quantity, passage: str) -> str:
    return passage[passage.rfind("\n", 0, given.start) + 1 :].partition("\n")[0]


def _statement_of(given: Quantity, passage: str, is_row: bool) -> str:
    """A row is told from its like by its own label, so for a row no line above will do."""
    start, line = passage.rfind("\n", 0, given.start) + 1, _line_of(given, passage)
    sentence = next((line[first:last] for first, last in sentence_spans(line) if given.start - start < last), line)
    above = passage[: max(0, start - 1)].rpartition("\n")[2][-2 * _SHORT_LINE :]
    return f"{above}\n{line}" if len(line) < _SHORT_LINE and not is_row else sentence


def _names_another_thing(stated: Quantity, text: str, held: str) -> bool:
    """Whether a name shortly before the number, or in its clause, is one that the source does not have there."""
    names = (lack for lack in lacking_words(text, fold(held), frozenset()) if lack.is_name)
    lead = f"{text[max(0, stated.start - REACH) : stated.start]} {clause_of(stated, text)}"
    return any(text[name.start : name.end] in lead for name in names)
