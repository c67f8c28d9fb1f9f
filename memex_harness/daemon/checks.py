"""One line of `harness doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Check:
    subject: str
    # A note is worth knowing, but stops nothing.
    result: Literal["ok", "note", "fail"]
    found: str
    mend: str = ""
