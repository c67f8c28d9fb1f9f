"""What a search gives back."""

from dataclasses import dataclass
from typing import Literal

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
