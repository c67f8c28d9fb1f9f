"""Plain keyword coverage: the share of a claim's tokens that its passage holds."""

import re

from memex_harness.text.language import HAN
from memex_harness.text.normalise import fold

_TOKEN = re.compile(f"[{HAN}]|[a-z]{{3,}}")


def coverage(claim: str, passage: str) -> float | None:
    """A token is a Chinese character or an English word of three letters or more. None if the claim has none."""
    tokens = set(_TOKEN.findall(fold(claim)))
    return round(len(tokens.intersection(_TOKEN.findall(fold(passage)))) / len(tokens), 3) if tokens else None
