"""Words that negate."""

import re

from memex_harness.languages import known, pattern, words
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span

# Single words and characters that negate, wherever they stand.
NEGATIVE_UNITS = words("negation.WORDS")
_NEGATION = re.compile(f"{pattern('negation.SET_PHRASE')}|(?P<negation>{pattern('negation.NEGATION')})")
_MAY_NEGATE_IN_CHINESE, _MAY_NEGATE_IN_ENGLISH = (
    re.compile(known(language, "negation.MAY_NEGATE")).search for language in ("zh", "en")
)


def negations(text: str) -> list[Span]:
    """Where the text negates something."""
    folded = fold(text)
    if not _MAY_NEGATE_IN_ENGLISH(folded) and (folded.isascii() or not _MAY_NEGATE_IN_CHINESE(folded)):
        return []
    return [match.span() for match in _NEGATION.finditer(folded) if match["negation"]]
