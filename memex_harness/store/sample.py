"""`sample.jsonl`: the latest random sample of the wiki's facts, and the share of them that hold."""

import math
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import NamedTuple, get_args

from memex_harness.errors import HarnessError
from memex_harness.layout import Layout
from memex_harness.store.records import Record, read_records, typed, write_records
from memex_harness.store.verdicts import Verdict, Verdicts
from memex_harness.traces import SentenceKind

KINDS: tuple[SentenceKind, ...] = get_args(SentenceKind)
# In place of a key, for a quote that the scan has found word for word.
VERBATIM = "verbatim"
_FILE = "sample.jsonl"
# For an interval of 95%.
_Z = 1.96
_LEAST_SIZE = 10
_MOST_SKIPPED = 0.1
_BY_THE_SCAN = {
    "": Verdict(key="", page="", outcome="confirmed", by="scan"),
    VERBATIM: Verdict(key="", page="", outcome="cleared", by="scan"),
}


class Drawn(NamedTuple):
    page: str
    # That of its verdict. Empty for one that cites nothing which exists.
    key: str
    kind: SentenceKind = "cited"


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    ts: str
    seed: int
    # How many of each kind it was drawn from.
    facts: dict[SentenceKind, int]
    # How many sentences could not be drawn, by cause.
    left_out: dict[str, int] = field(default_factory=dict)
    # In the order drawn.
    drawn: list[Drawn]


@dataclass(frozen=True, slots=True, kw_only=True)
class KindShare:
    """A fact that is only partly backed does not hold."""

    share: float
    # The interval of 95%.
    low: float
    high: float
    # How many were decided, and how.
    size: int
    holding: int
    partial: int
    # Left undecided or skipped: they widen the interval.
    unsure: int
    # How many it speaks for.
    facts: int


@dataclass(frozen=True, slots=True, kw_only=True)
class SampledShare(KindShare):
    """Of the wiki as it was at `ts`. Each kind weighs as much as the wiki has of it."""

    kinds: dict[SentenceKind, KindShare]
    left_out: dict[str, int]
    # Not reached yet.
    unread: int
    # The engines that decided, or "person".
    judges: list[str]
    seed: int
    ts: str


def read_sample(layout: Layout) -> Sample | None:
    samples, problems = read_records(layout.harness_dir / _FILE, _parsed)
    if problems:
        raise HarnessError(f"{problems[0].place}: damaged; `harness sample --size 100` draws a new sample")
    return samples[-1] if samples else None


def save_sample(layout: Layout, sample: Sample) -> None:
    """The caller holds `wiki_lock`."""
    extra = {"citations": sum(sample.facts.values()), "drawn": list(map(list, sample.drawn))}
    write_records(layout.harness_dir / _FILE, [asdict(sample) | extra])


def sampled_share(layout: Layout) -> SampledShare | None:
    """None until a judge or a person has decided some of a sample. It raises if the sample's file is damaged."""
    if not (sample := read_sample(layout)):
        return None
    verdicts = Verdicts(layout)
    found = [_BY_THE_SCAN.get(key) or verdicts.of(page, key) for page, key, _ in sample.drawn]
    reached = found[: _length_read(found)]
    kinds, left_out = {}, Counter(sample.left_out)
    for kind, facts in sample.facts.items():
        read = [verdict for verdict, drawn in zip(reached, sample.drawn, strict=False) if drawn.kind == kind]
        if share := _kind_share(read, facts):
            kinds[kind] = share
        else:
            left_out[f"{kind}, of which none has been judged"] = facts
    if len(reached) < min(_LEAST_SIZE, len(found)) or not kinds:
        return None
    shares, facts = kinds.values(), sum(each.facts for each in kinds.values())
    mean = sum(each.share * each.facts for each in shares) / facts
    return SampledShare(
        share=round(mean, 4),
        # The kinds were drawn apart, so their errors add in squares.
        low=abs(round(mean - math.hypot(*((each.share - each.low) * each.facts for each in shares)) / facts, 4)),
        high=round(mean + math.hypot(*((each.high - each.share) * each.facts for each in shares)) / facts, 4),
        **{name: sum(getattr(each, name) for each in shares) for name in ("size", "holding", "partial", "unsure")},
        facts=facts,
        kinds=kinds,
        left_out=dict(left_out),
        unread=len(found) - len(reached),
        judges=sorted({verdict.by for verdict in reached if verdict and verdict.is_final}),
        seed=sample.seed,
        ts=sample.ts,
    )


def _kind_share(read: list[Verdict | None], facts: int) -> KindShare | None:
    outcomes = Counter(verdict.outcome if verdict else "waiting" for verdict in read)
    unsure, holding = outcomes["waiting"], outcomes["cleared"]
    if not (size := len(read) - unsure - outcomes["comment"]):
        return None
    return KindShare(
        share=round(holding / size, 4),
        # The hard ones are no random few, so each end takes them to fall its own way.
        low=_wilson(holding, size + unsure, -_Z),
        high=_wilson(holding + unsure, size + unsure, _Z),
        size=size,
        holding=holding,
        partial=outcomes["partial"],
        unsure=unsure,
        # What the judge calls comment is no fact.
        facts=max(1, round(facts * (size + unsure) / len(read))),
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
    facts = typed(record.get("facts") or {"cited": record["citations"]}, dict)
    return Sample(
        ts=typed(record["ts"], str),
        seed=typed(record["seed"], int),
        facts={kind: typed(count, int) for kind, count in facts.items()},
        left_out={cause: typed(count, int) for cause, count in typed(record.get("left_out", {}), dict).items()},
        drawn=[Drawn(typed(page, str), typed(key, str), *kind) for page, key, *kind in record["drawn"]],
    )
