"""`disputes.jsonl`: the issues that the wiki's agent takes for false alarms, until a judge or a person has ruled."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, fields

from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.store.records import Record, read_records, typed, write_records

DISPUTES_FILE = "disputes.jsonl"


@dataclass(frozen=True, slots=True)
class Dispute:
    # The issue's.
    id: str
    page: str
    reason: str
    ts: str


def read_disputes(layout: Layout) -> dict[str, Dispute]:
    """By the issue's id. It needs no lock."""
    disputes, problems = read_records(layout.harness_dir / DISPUTES_FILE, _parsed)
    for problem in problems:
        log.warning("dispute_unreadable", place=problem.place, cause=problem.cause)
    return {dispute.id: dispute for dispute in disputes}


def update_disputes(layout: Layout, *, opened: Iterable[Dispute] = (), ended: Collection[str] = ()) -> None:
    """The caller holds `wiki_lock`."""
    before = read_disputes(layout)
    after = {name: each for name, each in before.items() if name not in ended} | {each.id: each for each in opened}
    if after != before:
        write_records(layout.harness_dir / DISPUTES_FILE, map(asdict, after.values()))


def _parsed(record: Record) -> Dispute:
    return Dispute(*(typed(record[item.name], str) for item in fields(Dispute)))
