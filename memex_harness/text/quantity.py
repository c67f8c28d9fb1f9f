"""A number as a text states it."""

from dataclasses import dataclass
from typing import Literal

# `vague` is a number word that may state no quantity: "one of them", "hundreds of", "the third".
# A `code` is a version, or the digits of a name such as KX4410; its unit is the letters before them.
QuantityKind = Literal["amount", "year", "century", "day", "month", "code", "vague"]
Limit = Literal["above", "below", ""]

TIMES = frozenset({"year", "century", "day", "month"})


@dataclass(slots=True, unsafe_hash=True)
class Quantity:
    """It is changed only while its text is read."""

    start: int
    end: int
    written: str
    # Every value that the words can mean.
    values: tuple[float, ...]
    kind: QuantityKind
    # The term after it: its measure, or what it counts.
    unit: str = ""
    hedged: bool = False
    in_digits: bool = False
    # Its currency, era or side of zero, if the text gives one.
    sign: str = ""
    # As written, with its limit, sign and unit.
    phrase: str = ""
    # The year, month and day of the date that it is part of, with 0 for a part that is left out.
    # `start`, `end` and `written` are then those of the whole date.
    date: tuple[float, ...] = ()
    # It is a time that only bounds when something happened: "by 1911".
    is_bound: bool = False
    # It names or ranks, and so is never rounded: the 37th, step 4, Python 3.9, the 30 of 10:30.
    is_label: bool = False
    is_ordinal: bool = False
    # It is how long before or after something else: eleven years earlier.
    is_interval: bool = False
    # Which side of it the true number is on. "More than 200" is hedged as well; "at least 200" is not.
    limit: Limit = ""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def phrase_span(self) -> tuple[int, int]:
        start = self.start - max(0, self.phrase.find(self.written))
        return start, max(self.end, start + len(self.phrase))
