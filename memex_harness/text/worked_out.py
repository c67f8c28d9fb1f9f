"""Numbers that a writer may work out from those of a passage."""

import itertools
from collections.abc import Iterator

from memex_harness.text.quantities import Quantity, quantities

# Among more numbers than these, any other follows from some two by chance.
_MOST_OPERANDS, _MOST_FOR_A_SHARE = 12, 5
_YEARS = frozenset({"year", "年", "岁"})


def is_worked_out(quantity: Quantity, passage: str) -> bool:
    """As a sum, a difference, a total, a product or a percentage of the passage's amounts or years."""
    if quantity.kind not in {"amount", "year"}:
        return False
    operands = [given for given in quantities(passage) if given.kind in {"amount", "year"}]
    if len(operands) > _MOST_OPERANDS:
        return False
    value = quantity.values[0]
    for one, other in itertools.combinations(operands, 2):
        # A year follows from another and some years; an amount, from two of a kind.
        is_of_years = one.kind != other.kind and (one if one.kind == "amount" else other).unit in _YEARS
        is_sound = is_of_years if quantity.kind == "year" else one.kind == other.kind
        if is_sound and value in {one.values[0] + other.values[0], abs(one.values[0] - other.values[0])}:
            return True
    if quantity.kind == "year":
        return False
    amounts = [given for given in operands if given.kind == "amount" and not given.is_label]
    if quantity.unit == "%":
        return any(abs(share - value) < (3 if quantity.hedged else 1) for share in _percentages(amounts))
    values = [given.values[0] for given in amounts]
    if any(value == one * other for one, other in itertools.pairwise(values) if min(one, other) > 1):
        return True
    return any(value in itertools.accumulate(values[first:]) and value != values[first] for first in range(len(values)))


def _percentages(amounts: list[Quantity]) -> Iterator[float]:
    """What is left of a share, one amount as a share of the next, and the change from one to the next."""
    yield from (100 - share.values[0] for share in amounts if share.unit == "%")
    counts = [amount.values[0] for amount in amounts if amount.unit != "%" and amount.values[0]]
    for one, other in itertools.pairwise(counts) if len(counts) <= _MOST_FOR_A_SHARE else ():
        yield 100 * min(one, other) / max(one, other)
        yield from (100 * abs(one - other) / base for base in (one, other))
