"""Whether a sentence and its place differ in what they negate."""

import re
from functools import lru_cache

from memex_harness.languages import characters
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.negation import negations
from memex_harness.text.normalise import units
from memex_harness.text.terms import stem, terms

_CLAUSE_END = re.compile(f"[{re.escape(characters('punctuation.STOPS') + characters('punctuation.PAUSES'))}\n|(（)）—]")
_LONGEST_CLAUSE = 80
# The share of the shorter of two clauses that they have in common, if they speak of the same thing.
_SAME_MATTER = 0.7


def negates_otherwise(text: str, first: str, passage: str) -> bool:
    """`first` is the best place, and `passage` all that the sentence follows."""
    ours, theirs = _negated(text), _negated(first)
    if not ours and not theirs:
        return False
    if not theirs and not negations(passage):
        return True
    we_deny, they_deny = (set[str]().union(*(words for words, _ in side)) for side in (ours, theirs))
    if any(words.isdisjoint(they_deny) and words <= terms(first) for words, _ in ours):
        return True
    said = terms(text) - FUNCTION_TERMS
    clauses = (terms(clause) - FUNCTION_TERMS for words, clause in theirs if words <= said and not words & we_deny)
    return any(len(clause & said) >= _SAME_MATTER * min(len(clause), len(said)) for clause in clauses)


def clause_before(text: str, at: int) -> str:
    return _CLAUSE_END.split(text[max(0, at - _LONGEST_CLAUSE) : at])[-1]


@lru_cache(maxsize=256)
def _negated(text: str) -> list[tuple[set[str], str]]:
    """For each negation, the terms of the first telling word after it, and its clause."""
    found = []
    for start, end in negations(text):
        after = _CLAUSE_END.split(text[end : end + _LONGEST_CLAUSE], maxsplit=1)[0]
        if telling := [term for term in map(stem, units(after)) if term not in FUNCTION_TERMS]:
            found.append((set(telling[: 1 + has_han(telling[0])]), f"{clause_before(text, start)} {after}"))
    return found
