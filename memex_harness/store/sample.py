"""`sample.jsonl`: the latest random sample of the wiki's citations, and the share of them that hold."""

import math
from dataclasses import asdict, dataclass

from memex_harness.errors import HarnessError
from memex_harness.layout import Layout
from memex_harness.store.records import Record, read_records, typed, write_records
from memex_harness.store.verdicts import Verdict, Verdicts

_FILE = "sample.jsonl"
# For an interval of 95%.
_Z = 1.96
_LEAST_SIZE = 10
_MOST_SKIPPED = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    ts: str
    seed: int
    # How many citations it was drawn from.
    citations: int
    # The page and key of each, in the order drawn. The key is empty for one that cites nothing which exists.
    drawn: list[tuple[str, str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class SampledShare:
    """Of the wiki as it was at `ts`, when the sample was drawn. A claim that is only partly backed does not hold."""

    share: float
    # The interval of 95%.
    low: float
    high: float
    # How many were decided, and how.
    size: int
    holding: int
    partial: int
    # Left undecided or skipped: they widen the interval. And not reached yet.
    unsure: int
    unread: int
    # The engines that decided, or "person".
    judges: list[str]
    citations: int
    seed: int
    ts: str


_WITHOUT_PASSAGE = Verdict(key="", page="", outcome="confirmed", by="scan")


def read_sample(layout: Layout) -> Sample | None:
    samples, problems = read_records(layout.harness_dir / _FILE, _parsed)
    if problems:
        raise HarnessError(f"{problems[0].place}: damaged; `harness sample --size 100` draws a new sample")
    return samples[-1] if samples else None


def save_sample(layout: Layout, sample: Sample) -> None:
    """The caller holds `wiki_lock`."""
    write_records(layout.harness_dir / _FILE, [asdict(sample)])


def sampled_share(layout: Layout) -> SampledShare | None:
    """None until a judge or a person has decided some of a sample. It raises if the sample's file is damaged."""
    if not (sample := read_sample(layout)):
        return None
    verdicts = Verdicts(layout)
    found = [verdicts.of(page, key) if key else _WITHOUT_PASSAGE for page, key in sample.drawn]
    reached = found[: _length_read(found)]
    decided = [verdict for verdict in reached if verdict and verdict.is_final]
    if len(reached) < min(_LEAST_SIZE, len(found)) or not decided:
        return None
    outcomes = [verdict.outcome for verdict in decided]
    size, holding, unsure = len(decided), outcomes.count("cleared"), len(reached) - len(decided)
    return SampledShare(
        share=round(holding / size, 4),
        # The hard ones are no random few, so each end takes them to fall its own way.
        low=_wilson(holding, size + unsure, -_Z),
        high=_wilson(holding + unsure, size + unsure, _Z),
        size=size,
        holding=holding,
        partial=outcomes.count("partial"),
        unsure=unsure,
        unread=len(found) - len(reached),
        judges=sorted({verdict.by for verdict in decided}),
        citations=sample.citations,
        seed=sample.seed,
        ts=sample.ts,
    )


def _length_read(found: list[Verdict | None]) -> int:
    """How far the sample has been read in the order drawn, with a few skipped.

    Verdicts further on do not count yet: they are there because the claim was doubtful, and would bias the share.
    """
    length = skipped = 0
    for count, verdict in enumerate(found, 1):
        if not verdict or not (verdict.is_final or verdict.opinions):
            skipped += 1
        elif skipped <= _MOST_SKIPPED * count:
            length = count
    return length


def _wilson(hits: int, size: int, z: float) -> float:
    """An end of Wilson's score interval, which stays sound near 0 and 1."""
    spread = z * math.sqrt(hits * (size - hits) / size + z * z / 4)
    return abs(round((hits + z * z / 2 + spread) / (size + z * z), 4))


def _parsed(record: Record) -> Sample:
    drawn = [(typed(page, str), typed(key, str)) for page, key in record["drawn"]]
    numbers = {name: typed(record[name], int) for name in ("seed", "citations")}
    return Sample(ts=typed(record["ts"], str), drawn=drawn, **numbers)
