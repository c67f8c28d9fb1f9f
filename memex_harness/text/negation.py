"""Words that negate."""

from memex_harness.languages import known, pattern, words
from memex_harness.regex import regex
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span

# Single words and characters that negate, wherever they stand.
NEGATIVE_UNITS = words("negation.WORDS")
_NEGATION = regex(f"{pattern('negation.SET_PHRASE')}|(?P<negation>{pattern('negation.NEGATION')})")
_MAY_NEGATE_IN_CHINESE, _MAY_NEGATE_IN_ENGLISH = (
    regex(known(language, "negation.MAY_NEGATE")).finditer for language in ("zh", "en")
)
# In characters: how far before its negative word the first word of a set phrase may end.
_REACH = 3


def negations(text: str) -> list[Span]:
    """Where the text negates something."""
    folded = fold(text)
    # The whole pattern is slow, so it is tried only near the words that may negate.
    english = (word.span() for word in _MAY_NEGATE_IN_ENGLISH(folded))
    near = [(folded.rfind(" ", 0, max(0, start - _REACH)), end) for start, end in english]
    if not folded.isascii():
        near += [(word.start() - _REACH, word.end()) for word in _MAY_NEGATE_IN_CHINESE(folded)]
    found, done = list[Span](), 0
    for start, end in sorted(near):
        while done < end:
            if not (match := _NEGATION.search(folded, max(start, done))):
                return found
            done = match.end()
            if match["negation"]:
                found.append(match.span())
    return found
