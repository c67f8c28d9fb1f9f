"""One record of ours in the ledger, and the ways in which an issue can end."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from memex_harness.findings import SEVERITIES, Finding
from memex_harness.store.records import Record, seconds_of

OPEN, FIXED, DISMISSED = "open", "fixed", "false_positive"


class Ending(StrEnum):
    """A closed record's `resolution`."""

    RECITED = "recited"
    REWORDED = "reworded"
    REMOVED = "removed"
    # Any other repair, such as a restored timeline entry.
    RESCAN = "rescan"
    DISMISSED = "dismissed"
    # Nothing was repaired, but an upgrade, a change of the source or a verdict means that it is no longer flagged.
    RETRACTED = "retracted"
    ACCEPTED = "accepted"
    PAGE_GONE = "page_gone"
    SCANNER_OFF = "scanner_off"


REPAIRS = frozenset({Ending.RECITED, Ending.REWORDED, Ending.REMOVED, Ending.RESCAN})


class Survival(StrEnum):
    """An open record's `survives`: why it stays open when the scanners no longer flag its words."""

    UNCITED = "uncited"
    HIDDEN = "hidden"
    PADDED = "padded"
    SPREAD = "spread"
    ECHOED = "echoed"
    DOUBTED = "doubted"
    RETYPED = "retyped"


@dataclass(frozen=True, slots=True)
class Issue:
    """Or a note: the ledger holds `info` findings too, and no count of issues includes those."""

    record: Record
    # Where the record lies in the file. One that is yet to be written has no line.
    offset: int = 0
    line: bytes = b""
    # Why the wiki's agent takes it for a false alarm, until a judge or a person has ruled.
    dispute: str = ""

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def page(self) -> str:
        return str(self.record["page"])

    @property
    def issue_type(self) -> str:
        return str(self.record["issue_type"])

    @property
    def severity(self) -> str:
        return str(self.record["severity"])

    @property
    def rank(self) -> int:
        return SEVERITIES.index(self.record["severity"])

    @property
    def line_no(self) -> int:
        return int(self.record["line_no"])

    @property
    def quote_type(self) -> str | None:
        return self.record.get("quote_type")

    @property
    def status(self) -> str:
        return plain_status(self.record["status"])

    @property
    def ending(self) -> str | None:
        return ending_of(self.status, self.record.get("resolution"))

    @property
    def is_dismissed(self) -> bool:
        return self.ending == Ending.DISMISSED

    @property
    def is_unverified(self) -> bool:
        """Whether someone else has marked it fixed, and no tick has looked yet."""
        return self.status == FIXED and not self.record.get("resolution")

    @property
    def needs_repair(self) -> bool:
        """One that waits for a judge may be no fault, so it gets no task."""
        return self.status == OPEN and bool(self.rank) and self.survives != Survival.DOUBTED and not self.dispute

    @property
    def words(self) -> str:
        """The page's words that it follows."""
        return str(self.bearings.get("words") or self.record["content"])

    @property
    def survives(self) -> str:
        """A `Survival`, if it has outlived an edit."""
        return str(self.record.get("survives") or "")

    @property
    def bearings(self) -> Record:
        """What a tick noted, to find the words again."""
        return self.record.get("trace") or {}

    @property
    def finding(self) -> Finding:
        return Finding.from_record(self.record)

    @property
    def opened(self) -> float | None:
        """In seconds since the epoch, as is `closed`. None if someone has edited the time away."""
        return _time_of(self.record.get("ts"))

    @property
    def closed(self) -> float | None:
        return _time_of(self.record.get("closed_ts"))


def is_open_issue(found: Finding | Issue) -> bool:
    """A finding, or an open record, that is above `info`."""
    return bool(found.rank) and (isinstance(found, Finding) or found.status == OPEN)


def count_open(found: Iterable[Finding | Issue]) -> int:
    """The one count of issues."""
    return sum(map(is_open_issue, found))


def count_endings(issues: Iterable[Issue]) -> Counter[str]:
    """How many of these issues ended in each way."""
    return Counter(issue.ending for issue in issues if issue.rank and issue.ending)


def plain_status(written: str) -> str:
    """As people type it: `Open`, `false positive`."""
    if written in (OPEN, FIXED):
        return written
    status = written.strip().lower().replace(" ", "_").replace("-", "_")
    return DISMISSED if status == Ending.DISMISSED else status


def ending_of(status: str, resolution: object) -> str | None:
    """An `Ending`, or a status that someone set by hand. None while the issue is open."""
    if status == DISMISSED:
        return Ending.RETRACTED.value if resolution == Ending.RETRACTED else Ending.DISMISSED.value
    if status == FIXED and resolution:
        return str(resolution)
    return None if status == OPEN else status


def status_after(ending: str) -> str:
    """The engine knows only three, and a retracted finding is a false positive of ours."""
    if ending in (Ending.DISMISSED, Ending.RETRACTED):
        return DISMISSED
    return FIXED if ending in tuple(Ending) else ending


def _time_of(stamp: object) -> float | None:
    with contextlib.suppress(ValueError):
        return seconds_of(stamp) if isinstance(stamp, str) else None
    return None
