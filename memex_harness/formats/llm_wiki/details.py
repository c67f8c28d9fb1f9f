"""Which numbers and negations of technical writing are claims about its source."""

import re

from memex_harness.languages import pattern, patterns
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.negation import negations
from memex_harness.text.quantity import Quantity
from memex_harness.text.reversal import reversed_clause
from memex_harness.text.sentences import sentences
from memex_harness.text.terms import terms

_ASIDE = re.compile(rf"(?:[(（][^()（）]*|{pattern('quantities.EXAMPLE')}(?:[^.。]|\.\S)*)\Z")
_LONGEST_ASIDE = 250
_CODE = re.compile(r" = |\w\(|[{}]| --\w|\w=\w")
_CONDITION = re.compile(pattern("negation.CONDITION"), re.IGNORECASE)
_TURNS = [re.compile(turn, re.IGNORECASE) for turn in patterns("negation.TURNS").values()]
# The share of their words that a claim and a sentence must have in common.
_COPIED = 0.5


def is_the_writers_own(quantity: Quantity, claim: str, given: str) -> bool:
    """Whether it is an example, a gloss, a row's number, or the start of a code that is given."""
    before, value = claim[: quantity.start], quantity.values[0]
    if before.count("`") % 2 or _ASIDE.search(before, max(0, len(before) - _LONGEST_ASIDE)):
        return True
    if len(_CODE.findall(claim)) > 1 + claim.count("`") or (value < 20 and claim.startswith(" |", quantity.end)):
        return True
    is_short = quantity.written.isdigit() and 9 < value < 100
    return is_short and re.search(rf"(?<![\w.,]){quantity.written}\w{{3}}\b", given) is not None


def plain_reversal(claim: str, sentence: str) -> tuple[str, str] | None:
    """Manuals state each rule again as its error, or as its other case. Only a sentence that is copied counts."""
    if not negations(f"{claim}\n{sentence}") or _CODE.search(sentence):
        return None
    given = terms(sentence) - FUNCTION_TERMS
    own, said = max(
        ((each, terms(each) - FUNCTION_TERMS) for each in sentences(claim) or [""]),
        key=lambda pair: len(pair[1] & given),
    )
    if len(said & given) < _COPIED * max(len(said), len(given)) or _CODE.search(own):
        return None
    if not (found := reversed_clause(own, sentence)) or any(map(_CONDITION.match, found)):
        return None
    return None if any(bool(turn.search(own)) != bool(turn.search(sentence)) for turn in _TURNS) else found
