"""`hallucin_deep_pending.jsonl`: the uncertain claims that the pages hold now, each with its passage.

Only a tick changes it: a claim leaves when its page no longer has it, or when a verdict has settled it.
"""

import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from memex_harness.findings import Doubt, Finding
from memex_harness.layout import Layout
from memex_harness.store.disputes import read_disputes
from memex_harness.store.records import Record, read_records, seconds_of, timestamp, typed, write_records
from memex_harness.store.verdicts import Verdicts

# The daemon reads the file for every tick, while few lines change.
_last_read: dict[bytes, Record] = {}


@dataclass(frozen=True, slots=True)
class PendingClaim:
    finding: Finding
    # When it joined the queue, in seconds since the epoch.
    since: float


class DeepPending:
    """Reading needs no lock. Whoever calls `update` holds `wiki_lock`."""

    def __init__(self, layout: Layout) -> None:
        self.path = layout.harness_dir / "hallucin_deep_pending.jsonl"
        records, self.problems = read_records(self.path, _checked, _last_read)
        self._pages: dict[str, dict[str, Record]] = {}
        for record in records:
            self._pages.setdefault(record["page"], {})[record["id"]] = record

    def claims(self) -> list[PendingClaim]:
        """The oldest first. Every finding has its `doubt`."""
        claims = (PendingClaim(_to_finding(record), seconds_of(record["since"])) for record in self._records())
        return sorted(claims, key=lambda claim: claim.since)

    def findings(self) -> list[Finding]:
        return [claim.finding for claim in self.claims()]

    def slugs(self) -> set[str]:
        return set(self._pages)

    def ids_of(self, slug: str) -> list[str]:
        return list(self._pages.get(slug, ()))

    def update(self, pages: Mapping[str, Iterable[Finding]]) -> None:
        """Makes the entries of these pages match their findings. Those without a `doubt` are ignored."""
        now = timestamp(time.time())
        before = dict(self._pages)
        for slug, findings in pages.items():
            since = {key: record["since"] for key, record in self._pages.pop(slug, {}).items()}
            for finding in findings:
                if finding.doubt:
                    record = _to_record(finding, finding.doubt, since.get(finding.id, now))
                    self._pages.setdefault(slug, {})[finding.id] = record
        if self.problems or self._pages != before or not self.path.exists():
            write_records(self.path, self._records())

    def _records(self) -> list[Record]:
        return [record for slug in sorted(self._pages) for record in self._pages[slug].values()]


def _to_record(finding: Finding, doubt: Doubt, since: str) -> Record:
    return finding.to_record() | {
        "missing": list(finding.missing),
        "since": since,
        "passage": doubt.passage,
        "doubt": {name: value for name, value in asdict(doubt).items() if name != "passage"},
    }


def _to_finding(record: Record) -> Finding:
    return Finding.from_record(record | {"doubt": record["doubt"] | {"passage": record["passage"]}})


def _checked(record: Record) -> Record:
    for name in ("id", "page", "content", "passage"):
        typed(record[name], str)
    seconds_of(record["since"])
    _to_finding(record)
    del record["version"]
    return record


def claims_left_for_a_person(layout: Layout) -> int:
    """How many are disputed, or were seen by the engines and left unsettled. It scans nothing and takes no lock."""
    verdicts, queued = Verdicts(layout), DeepPending(layout).findings()
    unsettled = {(each.page, each.claim) for each in verdicts if not each.is_final}
    seen = (each for each in queued if (each.page, each.content) in unsettled or verdicts.readings.keys_on(each.page))
    return len({finding.id for finding in seen} | read_disputes(layout).keys())
