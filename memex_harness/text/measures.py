"""The unit that follows a number, and its size."""

import functools
from typing import NamedTuple

from memex_harness.languages import LANGUAGES, known, pattern, table, words
from memex_harness.regex import regex
from memex_harness.text.terms import stem


class Measure(NamedTuple):
    # What is measured, such as `length`.
    dimension: str
    size: float


def _measures_by_name() -> dict[str, tuple[Measure, ...]]:
    found: dict[str, tuple[Measure, ...]] = {}
    for language in LANGUAGES:
        for dimension, sizes in known(language, "units.MEASURES").items():
            for names, size in sizes.items():
                for name in map(stem, names.split()):
                    found[name] = (*found.get(name, ()), Measure(dimension, size))
    return found


_MEASURES, _SYNONYMS = _measures_by_name(), table("units.SYNONYMS")
COUNTERS = frozenset(_SYNONYMS.get(word, word) for word in words("units.COUNTERS"))
_LONG_NAMES = sorted((name for name in {*_MEASURES, *COUNTERS} if len(name) > 1 and not name.isascii()), key=len)
_UNIT = regex(
    rf"{pattern('units.BEFORE_A_UNIT')}{{0,2}}(?P<square>{pattern('units.SQUARE')})?"
    rf"(?P<name>{'|'.join(reversed(_LONG_NAMES))}|per cent\b|[a-zμ]+|[%‰°℃℉]|[^\W\d_²])(?P<squared>²|(?<=m)2\b)?"
)


def unit_at(text: str, at: int) -> tuple[str, int]:
    """The unit or the counted thing, as a term, that stands at this place of a folded text; and where it ends."""
    if not (found := _UNIT.match(text, at)):
        return "", at
    square, written, squared = found.group("square", "name", "squared")
    name = _SYNONYMS.get(written) or (stem(written) if written.isalpha() else written)
    return f"{name}²" if square or squared else name, found.end()


@functools.lru_cache(maxsize=4096)
def measures_of(unit: str) -> tuple[Measure, ...]:
    """All that it may be: `m` is a metre, a minute or a megabyte. None for a thing that is counted."""
    if unit.endswith("²"):
        return tuple(Measure("area", size**2) for dimension, size in measures_of(unit[:-1]) if dimension == "length")
    return _MEASURES.get(unit, ())


@functools.lru_cache(maxsize=4096)
def ratios(unit: str, other: str) -> tuple[float, ...]:
    """How many of the first the other may be. None if they measure different things."""
    pairs = ((ours, theirs) for ours in measures_of(unit) for theirs in measures_of(other))
    return tuple(theirs.size / ours.size for ours, theirs in pairs if ours.dimension == theirs.dimension)
