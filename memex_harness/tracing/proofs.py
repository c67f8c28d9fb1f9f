"""When a changed word of a copy is a fault, and not a doubt. The butler acts on these, so each asks for much."""

import re

from memex_harness.findings import IssueType
from memex_harness.languages import Message
from memex_harness.scoring.names import is_respelt
from memex_harness.text.language import has_han
from memex_harness.text.names import han_names, latin_names, possible_han_names
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, shorten, size_in_words
from memex_harness.text.numerals import numerals
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity_comparison import is_given
from memex_harness.text.reversal import reversed_clause
from memex_harness.text.sentences import Span, sentence_spans
from memex_harness.tracing.likeness import Difference
from memex_harness.tracing.near_copy import Copy

# A copy that has this share of a sentence, and at least this many words, is that sentence.
SAME_SENTENCE, _LONG_ENOUGH = 0.75, 5


def wrong_word(text: str, passage: str, copy: Copy, known: str) -> Difference | None:
    """A copy in which just one name, or one number in words, is changed. A name that is `known` may be an alias."""
    if not _is_same_sentence(copy) or len(copy.swaps) != 1 or copy.added:
        return None
    swap = copy.swaps[0]
    ours, theirs = text[slice(*swap.ours)], passage[slice(*swap.theirs)]
    changed = [each for each in quantities(text) if each.start < swap.ours[1] and swap.ours[0] < each.end]
    is_restated = all(is_given(each, passage) for each in changed)
    if swap.is_inside and _is_numeral(ours) and _is_numeral(theirs) and not is_restated:
        message = Message("claims.OTHER_NUMBER", ours=ours, theirs=theirs)
        return Difference(IssueType.WRONG_NUMBER, message, ours, swap.theirs[0])
    name, other = _name_at(text, swap.ours), _name_at(passage, swap.theirs)
    if (
        not name
        or not other
        or any(word in known for word in fold(ours).split())
        or fold(other) in fold(text)
        or is_respelt(name, other)
    ):
        return None
    return Difference(IssueType.WRONG_NAME, Message("claims.OTHER_NAME", name=name, other=other), name, swap.theirs[0])


def wrong_sense(text: str, passage: str, copy: Copy) -> Difference | None:
    """A copy in which nothing but a negation is changed."""
    if not _is_same_sentence(copy) or copy.swaps or copy.added:
        return None
    first, last = copy.span
    around = [span for span in sentence_spans(passage) if span[0] < last and first < span[1]]
    source = passage[around[0][0] : around[-1][1]] if around else ""
    # The rest of a longer sentence may reject the part that was copied, or hold the negation in another place.
    is_all_of_it = copy.size >= SAME_SENTENCE * size_in_words(source) and len(negations(text)) != len(negations(source))
    if not is_all_of_it or not (clauses := reversed_clause(text, source)):
        return None
    ours, theirs = (shorten(clause, 60) for clause in clauses)
    return Difference(IssueType.REVERSED_NEGATION, Message("claims.REVERSED", ours=ours, theirs=theirs), ours, first)


def _is_same_sentence(copy: Copy) -> bool:
    return copy.share >= SAME_SENTENCE and copy.size >= _LONG_ENOUGH


def _is_numeral(words: str) -> bool:
    return any((found.start, found.end) == (0, len(words)) for found in numerals(fold(words))) and _values(words) != {1}


def _values(words: str) -> set[float]:
    return {value for found in numerals(fold(words)) for value in found.values}


def _name_at(text: str, span: Span) -> str:
    """The name that these words are, or are most of. A sentence's first word has a capital whatever it is."""
    start, end = span
    if has_han(text[start:end]) and not possible_han_names(text[max(0, start - 2) : end + 1]):
        return ""
    names = (found for found, _ in han_names(text)) if has_han(text[start:end]) else latin_names(text)
    for first, last in names:
        is_one_word = text[first].isascii() and first == start and " " not in text[start:end]
        is_opening = is_one_word and not re.search(r"\w,? $", text[:first][-3:])
        if first <= start and end <= last and not is_opening:
            return text[first:last]
    return ""
