"""What a search gives back."""

from dataclasses import dataclass
from typing import Literal

from memex_harness.text.normalise import units

Zone = Literal["source", "compiled_truth", "timeline"]


@dataclass(frozen=True, slots=True)
class Result:
    # The chapter's slug, for a source paragraph.
    page: str
    zone: Zone
    score: float
    text: str
    pn: str | None = None
    line_no: int | None = None


def has_phrase(text: str, query: str) -> bool:
    """Whether the text has the query's words in their order, which the index does not know."""
    return f" {' '.join(units(query))} " in f" {' '.join(units(text))} "
