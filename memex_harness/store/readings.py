"""`readings.jsonl`: what the local model made of each claim.

A wiki has tens of thousands of claims and its logs are committed, so a line holds all of a page's: numbers, no text.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from memex_harness.errors import Problem
from memex_harness.store.files import append_lines
from memex_harness.store.records import Record, encode, read_records, typed, write_records

# No score reaches it.
NEVER = 2.0
_KEY_LENGTH = 12


@dataclass(frozen=True, slots=True)
class Bands:
    """What a score does. It is the probability that the passage backs the claim. A band that is left out is empty."""

    # These two settle a doubt.
    confirm_below: float = 0.0
    clear_from: float = NEVER
    # A claim that passed the scan becomes a doubt.
    raise_below: float = 0.0
    # It becomes an issue outright, if it is below `confirm_below` too.
    accuse_below: float = 0.0
    # A claim that the scan flagged for its score becomes a doubt, which `clear_from` may then clear.
    withdraw_from: float = NEVER

    def band_of(self, score: float | None) -> tuple[bool, ...]:
        """Scores in the same band do the same."""
        edges = self.confirm_below, self.clear_from, self.raise_below, self.accuse_below, self.withdraw_from
        return () if score is None else tuple(score < edge for edge in edges)


class LocalReader(NamedTuple):
    """What many readings have in common."""

    # The engine's name, and its identity.
    engine: str
    identity: str
    model: str = ""
    may_confirm: bool = True
    # The names of the model's signals.
    signals: tuple[str, ...] = ()
    bands: Bands = Bands()


class LocalReading(NamedTuple):
    page: str
    # A digest of the page's title.
    subject: str
    key: str
    reader: LocalReader
    # Calibrated. None if the reading is to have no effect.
    score: float | None
    # The model's own probability and then its signals, kept for the next calibration. Empty if it abstained.
    values: tuple[float, ...] = ()


class Readings:
    """Reading needs no lock. Whoever writes holds that of the file's folder."""

    def __init__(self, *paths: Path) -> None:
        """A later file's reading replaces an earlier one's. New ones go to the last."""
        self.path = paths[-1]
        self.problems: list[Problem] = []
        self._pages: dict[str, dict[str, LocalReading]] = defaultdict(dict)
        self._anywhere: dict[str, LocalReading] = {}
        for path in paths:
            lines, problems = read_records(path, _parsed)
            self.problems += problems
            for readings in lines:
                self._take(readings)

    def __iter__(self) -> Iterator[LocalReading]:
        return (reading for readings in self._pages.values() for reading in readings.values())

    def of(self, slug: str, key: str) -> LocalReading | None:
        """The page's own, or else that of the same claim on a page of the same title."""
        short = key[:_KEY_LENGTH]
        return self._pages.get(slug, {}).get(short) or self._anywhere.get(short)

    def keys_on(self, slug: str) -> Iterable[str]:
        return self._pages.get(slug, {}).keys()

    def record(self, readings: Iterable[LocalReading]) -> None:
        shortened = [reading._replace(key=reading.key[:_KEY_LENGTH]) for reading in readings]
        append_lines(self.path, map(encode, _lines_of(shortened)))
        self._take(shortened)

    def compact(self, keys_on: Callable[[str], Iterable[str] | None]) -> None:
        """Leaves a line for each page, with the claims that it still holds. `keys_on` gives None to keep them all."""
        kept: list[LocalReading] = []
        for slug, readings in sorted(self._pages.items()):
            keys = keys_on(slug)
            wanted = readings.keys() if keys is None else readings.keys() & {key[:_KEY_LENGTH] for key in keys}
            kept += [readings[key] for key in sorted(wanted)]
        # A damaged line goes too: its claims are simply read again.
        if kept or self.path.exists():
            write_records(self.path, _lines_of(kept))

    def _take(self, readings: list[LocalReading]) -> None:
        for reading in readings:
            self._pages[reading.page][reading.key] = self._anywhere[reading.key] = reading


def _lines_of(readings: Iterable[LocalReading]) -> Iterator[Record]:
    lines: dict[tuple[str, str, LocalReader], Record] = defaultdict(dict)
    for reading in readings:
        lines[reading.page, reading.subject, reading.reader][reading.key] = [reading.score, *reading.values]
    for (page, subject, reader), claims in lines.items():
        shared = reader._asdict() | {"bands": asdict(reader.bands)}
        yield {"page": page, "subject": subject} | shared | {"claims": claims}


def _parsed(record: Record) -> list[LocalReading]:
    page, subject, engine, identity, model = (
        typed(record[name], str) for name in ("page", "subject", "engine", "identity", "model")
    )
    bands = Bands(**{name: float(edge) for name, edge in typed(record["bands"], dict).items()})
    signals = tuple(typed(name, str) for name in record["signals"])
    reader = LocalReader(engine, identity, model, typed(record["may_confirm"], bool), signals, bands)
    readings = []
    for key, (score, *values) in typed(record["claims"], dict).items():
        if len(values) not in (0, 1 + len(signals)):
            raise ValueError
        score = None if score is None else float(score)
        readings.append(LocalReading(page, subject, key, reader, score, tuple(map(float, values))))
    return readings
