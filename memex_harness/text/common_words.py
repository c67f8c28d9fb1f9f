"""Words that carry no claim of their own."""

from memex_harness.languages import words
from memex_harness.text.terms import stem

PARTICLES = words("words.PARTICLES")
PRONOUNS = words("words.PRONOUNS")
CONNECTIVES = words("words.CONNECTIVES")
FUNCTION_TERMS = frozenset(map(stem, words("words.FUNCTION_WORDS")))
