"""Problems, in few enough lines to be read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from memex_harness.errors import Problem

_MOST_ALIKE = 10


def grouped(problems: Iterable[Problem]) -> Iterator[Problem]:
    """One broken scanner fails on every page; of many with one cause, the first few are named and the rest counted."""
    places: dict[str, list[str]] = defaultdict(list)
    for problem in problems:
        places[problem.cause].append(problem.place)
    for cause, alike in places.items():
        yield from (Problem(place, cause) for place in alike[:_MOST_ALIKE])
        if len(alike) > _MOST_ALIKE:
            yield Problem(f"and {len(alike) - _MOST_ALIKE:,} more", cause)
