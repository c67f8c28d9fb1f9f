"""Whether a claim has its evidence's words in other roles, as "the dog bit the man" has of "the man bit the dog"."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.normalise import fold, units, words_worth
from memex_harness.text.terms import stem

# Punctuation is kept, since only within one run of words does their order give their roles.
_TOKEN = regex(
    rf"{languages.pattern('words.ARTICLE')}|([a-z]+(?:'[a-z]+)*|\d+(?:[.,]\d+)*|\w"
    rf"|{languages.pattern('punctuation.CLAUSE_END')}|[、|])"
)
_EITHER_WAY = frozenset(map(stem, languages.words("words.EITHER_WAY")))
# In words and Chinese characters.
_LONGEST_NAME, _LONGEST_TEXT = 3, 200

_Party = tuple[str, ...]


def swapped_roles(claim: str, evidence: str) -> tuple[str, str] | None:
    """Two parties of the claim, as it writes them, each of which stands where the evidence has the other."""
    if _are_in_one_order(units(claim), units(evidence)):
        return None
    tokens = _tokens(claim)
    said, given = ([stem(token[1]) for token in each] for each in (tokens, _tokens(evidence)))
    replaced = list(_replacements(said, given))
    for (at, ours, theirs), (other_at, other_ours, other_theirs) in itertools.combinations(replaced, 2):
        if _is_one_party(ours, other_theirs) and _is_one_party(theirs, other_ours):
            one, other = sorted([(at, len(ours)), (other_at, len(other_ours))])
            first, second = (claim[tokens[at].start() : tokens[at + count - 1].end()] for at, count in (one, other))
            return first, second
    return None


def _are_in_one_order(said: list[str], given: list[str]) -> bool:
    """Whether no two words of both have changed places around a third. Most claims are soon passed by this."""
    places = {word: at for at, word in enumerate(given)}
    highest = between = -1
    for at in [places[word] for word in said if word in places and given.count(word) == 1]:
        if at < between:
            return False
        if at < highest:
            between = at
        highest = max(highest, at)
    return True


def _tokens(text: str) -> list[re.Match[str]]:
    """Without articles."""
    return [token for token in _TOKEN.finditer(fold(text)) if token[1]][:_LONGEST_TEXT]


def _replacements(said: list[str], given: list[str]) -> Iterator[tuple[int, _Party, _Party]]:
    """Beside words that both have: where the claim's party starts, that party, and the evidence's in its place."""
    # A word that either says twice may be beside two parties with no change of roles.
    once = [{word for word, count in Counter(words).items() if count == 1} for words in (said, given)]
    links = once[0].intersection(once[1]) - _EITHER_WAY
    for here, word in enumerate(said):
        if word in links and word[0].isalnum():
            for step in (-1, 1):
                beside = _beside(said, here, step), _beside(given, given.index(word), step)
                if beside[0][:1] == beside[1][:1]:
                    continue
                ours, theirs = _party(*beside)[::step], _party(*beside[::-1])[::step]
                if ours and theirs:
                    yield (here + 1 if step > 0 else here - len(ours)), ours, theirs


def _beside(words: list[str], at: int, step: int) -> list[str]:
    """The words right after this place or right before it, the nearest first."""
    return words[at + 1 : at + 1 + _LONGEST_NAME] if step > 0 else words[max(0, at - _LONGEST_NAME) : at][::-1]


def _party(words: list[str], others: list[str]) -> _Party:
    """The first words, as far as they name something that the others do not."""
    own = itertools.takewhile(lambda word: word not in others, words)
    return tuple(itertools.takewhile(lambda word: word[0].isalpha() and word not in FUNCTION_TERMS, own))


def _is_one_party(one: _Party, other: _Party) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return shorter in (longer[: len(shorter)], longer[-len(shorter) :]) and words_worth(list(shorter)) >= 1
