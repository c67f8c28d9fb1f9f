"""Whether a sentence and its place differ in what they negate."""

import re
from functools import lru_cache
from typing import NamedTuple

from memex_harness.languages import characters
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, units
from memex_harness.text.terms import stem, terms

_CLAUSE_END = regex(f"[{re.escape(characters('punctuation.STOPS') + characters('punctuation.PAUSES'))}\n|(（)）—]")
_LONGEST_CLAUSE = 80
# The share of the shorter of two clauses that they have in common: if both deny one thing, and if they are one matter.
_SAME_DENIAL, _SAME_MATTER = 0.5, 0.7


class _Denial(NamedTuple):
    # The terms of the first telling word after the negation.
    denied: set[str]
    words: str

    @property
    def clause(self) -> set[str]:
        return terms(self.words) - FUNCTION_TERMS

    def is_like(self, other: "_Denial") -> bool:
        return not self.denied.isdisjoint(other.denied) or _share(self.clause, other.clause) > _SAME_DENIAL


def negates_otherwise(text: str, first: str, passage: str) -> bool:
    """`first` is the best place, and `passage` all that the sentence follows."""
    ours, theirs = _denials(text), _denials(first)
    for denial in ours:
        is_theirs_too = any(not denial.denied.isdisjoint(other.denied) for other in theirs)
        if not is_theirs_too and not any(map(denial.is_like, _denials(passage))):
            return True
    folded = fold(text)
    # In English, a clause with another verb is still the same matter.
    theirs = [each for each in theirs if each.words.isascii() or all(map(folded.__contains__, each.denied))]
    # One of ours that denies the very word of one of theirs does not answer for a second as well.
    reworded = [denial for denial in ours if all(denial.denied.isdisjoint(other.denied) for other in theirs)]
    we_deny = set[str]().union(*(denial.denied for denial in ours))
    unmatched = [each for each in theirs if each.denied.isdisjoint(we_deny) and not any(map(each.is_like, reworded))]
    if not unmatched:
        return False
    said = terms(text) - FUNCTION_TERMS
    kept = (denial for denial in unmatched if denial.denied <= said or len(denial.clause & said) > 2)
    return any(_share(denial.clause, said) >= _SAME_MATTER for denial in kept)


def _share(one: set[str], other: set[str]) -> float:
    return len(one & other) / (min(len(one), len(other)) or 1)


def clause_before(text: str, at: int) -> str:
    return _CLAUSE_END.split(text[max(0, at - _LONGEST_CLAUSE) : at])[-1]


@lru_cache(maxsize=256)
def _denials(text: str) -> list[_Denial]:
    found = []
    for start, end in negations(text):
        after = _CLAUSE_END.split(text[end : end + _LONGEST_CLAUSE], maxsplit=1)[0]
        telling = (term for term in map(stem, units(after)) if term not in FUNCTION_TERMS)
        if first := next(telling, ""):
            denied = {first, next(telling, first)} if has_han(first) else {first}
            found.append(_Denial(denied, f"{clause_before(text, start)} {after}"))
    return found
