"""The keys under which verdicts are stored. Users' files hold them, so nothing here may ever give another result."""

import re

from memex_harness.cache import digest

_PRONOUN = re.compile(r"\b(?:s?he|him|hers?|his|they|them|their)\b|^\W*(?:its?\b|其)|(?<!其)[他她它]", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?。！？…][\s\"'”’」』)）]*$")


def claim_key(text: str, passage: str, title: str, preceding: str) -> str:
    """Changes with the claim, its passage or who is meant, so a verdict on other text matches nothing.

    The text before a claim counts only where the claim leans on it, or mending one sentence would undo the verdicts on
    the next.
    """
    leans_on_it = _PRONOUN.search(text) or not _SENTENCE_END.search(preceding)
    return _key(text, passage, title, preceding if leans_on_it else "")


def first_release_key(text: str, passage: str) -> str:
    """It does not say who is meant, so its verdict applies only on the page where it was given."""
    return _key(text, passage)


def subject_key(title: str) -> str:
    return _key(title)[:8]


def _key(*texts: str) -> str:
    return digest(*(" ".join(text.split()) for text in texts))[:20]
