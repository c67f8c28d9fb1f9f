"""The words of a sentence that its places lack."""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from memex_harness.index.postings import term_id
from memex_harness.languages import pattern
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import HAN_RUN
from memex_harness.text.negation import NEGATIVE_UNITS
from memex_harness.text.normalise import CHARACTERS_IN_WORD, fold, spaced_words, words_in
from memex_harness.text.terms import stem

# Negations are compared by what they negate.
UNTELLING = FUNCTION_TERMS.union(NEGATIVE_UNITS, map(stem, NEGATIVE_UNITS))
_CODE = regex("`[^`]+`")
_IDENTIFIER = regex(r"[a-z]\w*+(?:[-_]\w++)++", re.ASCII)
# A stem of this length is also known inside a longer word, as "async" or the "token" of "nextToken".
_LONG_STEM, _LONGEST_WORD = 4, 30
_OPPOSING = regex(pattern("negation.PREFIX"))
_OPPOSING_BEFORE = regex(rf"\b{_OPPOSING.pattern}\Z")
_REST_OF_A_COMPOUND = regex("-[a-z]{3,}")
_TWO_CAPITALISED = regex(r"(?<=[\w,;(] )([A-Z][a-z]{2,}) (?=([A-Z][a-z]{2,})\b)")
_TO_NEXT_WORD = regex(r"[a-z]*\W+")
_ONLY_A_GAP = regex(r"[^\w,;，；、|]*")


class Lack(NamedTuple):
    start: int
    end: int
    # In words.
    size: float
    # None of the sources has it, anywhere.
    is_absent: bool
    # It names something, or the places have its counterpart, and so it cannot be a paraphrase.
    is_name: bool


def lacking_words(text: str, held: str, absent: Set[int]) -> list[Lack]:
    """`held` is folded. Numbers are left to the number reader."""
    folded = fold(text)
    code = [found.span() for found in _CODE.finditer(text)] if "`" in text else []
    is_chinese = not folded.isascii() and HAN_RUN.search(folded) is not None
    lacks = []
    for word in words_in(folded):
        term = stem(word[0])
        if term in UNTELLING or term[0].isdigit() or _is_held(term, held):
            continue
        start, end = word.span()
        # In a Chinese sentence, any Latin word is a name or a technical term.
        is_name = is_chinese or any(first < start < last for first, last in code) or _is_capitalised(text, start, end)
        if is_name and text[start:end].isupper() and _spells_out(folded[:start], word[0]):
            continue
        is_name = is_name or _has_a_counterpart(folded, word, held)
        lacks.append(Lack(start, end, 1, term_id(term) in absent, is_name and end - start > 1))
    for first, last in code:
        whole = (found for found in _IDENTIFIER.finditer(folded, first, last) if found[0] not in held)
        lacks += [Lack(*found.span(), 0, is_absent=False, is_name=True) for found in whole]
    for name in _TWO_CAPITALISED.finditer(text) if folded != text else ():
        if not _is_pair_held(fold(name[1]), fold(name[2]), held):
            lacks.append(Lack(*name.span(2), 0, is_absent=False, is_name=True))
    return sorted([*lacks, *_lacking_characters(folded, held, absent)] if is_chinese else lacks)


def phrases(text: str, lacks: list[Lack]) -> list[Lack]:
    """Neighbouring lacks as one."""
    joined: list[Lack] = []
    for lack in lacks:
        if joined and _ONLY_A_GAP.fullmatch(text, min(joined[-1].end, lack.start), lack.start):
            last = joined.pop()
            lack = Lack(last.start, max(last.end, lack.end), last.size + lack.size, *map(max, last[3:], lack[3:]))
        joined.append(lack)
    return joined


def _is_held(term: str, held: str) -> bool:
    # A stem may end in an "i" that stands for "y", or in an "e" that was dropped.
    if len(term) >= _LONG_STEM and term.removesuffix("i") in held and not _is_opposed(term, held):
        return True
    start, at = term.rstrip("ie") or term, -1
    while (at := held.find(start, at + 1)) >= 0:
        is_inside = "a" <= held[at - 1 : at] <= "z"
        if not is_inside and (word := next(words_in(held[at : at + _LONGEST_WORD]), None)) and stem(word[0]) == term:
            return True
    return False


def _is_pair_held(one: str, other: str, held: str) -> bool:
    """Two words of a name must stand together there, as they do in no other name."""
    if one in UNTELLING or other in UNTELLING or f"{one} {other}" in held:
        return True
    parts = held.split(stem(one)[:-1])[1:]
    return any(_TO_NEXT_WORD.sub("", part[:_LONGEST_WORD], count=1).startswith(stem(other)[:-1]) for part in parts)


def _is_opposed(term: str, held: str) -> bool:
    """Whether it first stands there after a prefix that makes its opposite. The "side" of "inside" is too short."""
    at = held.find(term) if len(term) > _LONG_STEM else -1
    return at > 0 and "a" <= held[at - 1] <= "z" and _OPPOSING_BEFORE.search(held, max(0, at - 6), at) is not None


def _spells_out(before: str, initials: str) -> bool:
    """Whether they stand in brackets after the words that they shorten."""
    words = spaced_words(before) if before.endswith("(") else []
    return "".join(word[0] for word in words if word not in FUNCTION_TERMS).endswith(initials)


def _has_a_counterpart(folded: str, word: re.Match[str], held: str) -> bool:
    """Whether the places have its opposite, or its compound with another part: that is no paraphrase."""
    term = stem(word[0])
    if (prefix := _OPPOSING.match(term)) and len(term) - prefix.end() > _LONG_STEM and term[prefix.end() :] in held:
        return True
    rest = _REST_OF_A_COMPOUND.match(folded, word.end())
    return (rest is not None and rest[0] in held) or _is_opposed(term, held)


def _is_capitalised(text: str, start: int, end: int) -> bool:
    """Other than by opening a sentence, a label or a cell."""
    if text[start + 1 : end] != text[start + 1 : end].lower():
        return True
    before = text[max(0, start - 4) : start].rstrip(" \"“'(*")[-1:]
    return text[start].isupper() and (before.isalnum() or before in (",", "/", "+", "&"))


def _lacking_characters(folded: str, held: str, absent: Set[int]) -> Iterator[Lack]:
    """A character is held if it is in a pair that is."""
    for run in HAN_RUN.finditer(folded):
        if (characters := run[0]) in held:
            continue
        pairs = [characters[at : at + 2] for at in range(len(characters) - 1)]
        is_held = [False, *(pair in held for pair in pairs), False]
        for at, character in enumerate(characters):
            if not (is_held[at] or is_held[at + 1] or character in UNTELLING):
                is_absent = all(term_id(pair) in absent for pair in pairs[max(0, at - 1) : at + 1])
                yield Lack(run.start() + at, run.start() + at + 1, 1 / CHARACTERS_IN_WORD, is_absent, is_name=False)
