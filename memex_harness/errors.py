"""Failures that are expected, and that the user can mend."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass


class HarnessError(Exception):
    """Its message is one line that names the file and the cause."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that could not be checked. It is reported and the rest goes on."""

    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def cause_of(error: Exception) -> str:
    """An error in one line, for a message that already names the file."""
    if isinstance(error, UnicodeDecodeError):
        return f"not UTF-8 text (byte {error.start}); save it as UTF-8"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    message = " ".join(str(error).split())
    return message if isinstance(error, HarnessError) else f"{type(error).__name__}: {message}"


def with_file(error: OSError) -> str:
    """The error in one line that names its file, if it has one."""
    return f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error)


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
