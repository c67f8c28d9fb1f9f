"""Our records in `citation_issues.jsonl`, to which the engine appends with no lock.

So the file is never replaced: a record is padded when it is appended, and later overwritten where it lies.
"""

import contextlib
import time
from collections import defaultdict
from dataclasses import dataclass
from types import NoneType

import orjson

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, Problem
from memex_harness.findings import SEVERITIES, Finding
from memex_harness.layout import Layout
from memex_harness.store.files import append_lines, overwrite, read_file
from memex_harness.store.records import VERSION, Record, check_version, json_lines, seconds_of, timestamp

OPEN, FIXED, DISMISSED = "open", "fixed", "false_positive"
_OUR_START = b'{"harness":'
_PADDING = 64
# Last in the line, so that the usual overwrite is a short one.
_CHANGING = ("line_no", "status", "closed_ts", "resolution")
_TEXTS = ("id", "page", "issue_type", "content", "detail", "status")
_OPTIONAL: dict[str, type | tuple[type, ...]] = {
    "cited_pn": str,
    "evidence": str,
    "missing": list,
    "correct_pn": (str, NoneType),
    "replacement": (str, NoneType),
}
# Takes the place of a line of ours that is no longer wanted, since none can be removed.
_VOID = {"harness": VERSION, "page": "", "status": "void"}


@dataclass(frozen=True, slots=True)
class Issue:
    record: Record
    # Where the record lies in the file. One that is yet to be written has no line.
    offset: int = 0
    line: bytes = b""

    @property
    def id(self) -> str:
        return str(self.record["id"])

    @property
    def page(self) -> str:
        return str(self.record["page"])

    @property
    def status(self) -> str:
        return str(self.record["status"])

    @property
    def needs_repair(self) -> bool:
        return self.status == OPEN and self.record["severity"] != "info"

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


class Ledger:
    """Reading needs no lock. Changes wait in memory for `save`, whose caller holds `wiki_lock`."""

    def __init__(self, layout: Layout) -> None:
        self.path = layout.issues_file
        self._load(read_file(self.path))

    def issues(self) -> list[Issue]:
        """Ours, of every status."""
        return [issue for issues in self._pages.values() for issue in issues.values()]

    def of(self, slug: str) -> list[Issue]:
        return list(self._pages.get(slug, {}).values())

    def dismissed_ids(self) -> set[str]:
        return {issue.id for issue in self.issues() if issue.status == DISMISSED}

    def digest_of(self, slug: str) -> str:
        """Changes if anyone changes the page's records, as a checkout does."""
        return digest(*(issue.line for issue in self._pages[slug].values())) if slug in self._pages else ""

    def refresh(self) -> None:
        """Reads the file again, dropping unsaved changes."""
        data = read_file(self.path)
        if self._changed or digest(data) != self._digest:
            self._load(data)

    def open(self, finding: Finding) -> None:
        """Adds the issue, or opens its old record again."""
        old = self._pages[finding.page].get(finding.id)
        opened = old.record.get("ts") if old and not old.closed else None
        stamps = {"harness": VERSION, "id": finding.id, "ts": opened or timestamp(time.time())}
        status = {"status": OPEN, "closed_ts": None, "resolution": None}
        self.amend(old or Issue({}), stamps | finding.to_record() | status)

    def close(self, issue: Issue, status: str, resolution: str) -> None:
        self.amend(issue, {"status": status, "closed_ts": timestamp(time.time()), "resolution": resolution})

    def amend(self, issue: Issue, fields: Record) -> None:
        amended = Issue(issue.record | fields, issue.offset, issue.line)
        self._pages[amended.page][amended.id] = self._changed[amended.id] = amended

    def save(self) -> set[str]:
        """Returns the pages of records that someone moved meanwhile, and that are therefore as they were."""
        added, rewritten = [], [(offset, line, _void(len(line))) for offset, line in self._surplus]
        for issue in self._changed.values():
            line = _encode(issue.record)
            if len(line) > len(issue.line):
                added.append(_padded(line, len(line) + _PADDING))
                rewritten += [(issue.offset, issue.line, _void(len(issue.line)))] * bool(issue.line)
            else:
                rewritten.append((issue.offset, issue.line, _padded(line, len(issue.line))))
        # Adding comes first: a crash then leaves a record twice, which the next save mends, and never loses one.
        append_lines(self.path, added)
        moved = set(overwrite(self.path, rewritten) if rewritten else ())
        unsaved = {issue.page for issue in self._changed.values() if issue.line and issue.offset in moved}
        if added or rewritten:
            self._load(read_file(self.path))
        return unsaved

    def save_all(self) -> None:
        """For a change that no later tick would make again."""
        if self.save():
            raise HarnessError(f"{self.path}: being rewritten by another program; try again")

    def _load(self, data: bytes) -> None:
        self._digest = digest(data)
        self._pages: dict[str, dict[str, Issue]] = defaultdict(dict)
        self._changed: dict[str, Issue] = {}
        self._surplus: list[tuple[int, bytes]] = []
        self.problems: list[Problem] = []
        for number, offset, line, record in json_lines(data, _may_be_ours):
            if record and isinstance(record.get("harness"), int):
                check_version(record["harness"], self.path)
                if _is_whole(record):
                    self._keep(Issue(record, offset, line))
                elif record.get("status") != _VOID["status"]:
                    self.problems.append(Problem(f"{self.path}:{number}", "a record of ours lacks a field; delete it"))
            elif record is None and line.startswith(_OUR_START[: len(line)]):
                if offset + len(line) == len(data) and line.count(b'{"') == 1:
                    # A crash tore our last append, and readers would trip over the piece.
                    self._surplus.append((offset, line))
                else:
                    self.problems.append(Problem(f"{self.path}:{number}", "a record of ours is not JSON; delete it"))

    def _keep(self, issue: Issue) -> None:
        """Of two lines for one issue, as after a merge, the later counts, unless only the earlier is dismissed."""
        issues = self._pages[issue.page]
        if twin := issues.get(issue.id):
            if twin.status == DISMISSED and issue.status != DISMISSED:
                issue, twin = twin, issue
            self._surplus.append((twin.offset, twin.line))
        issues[issue.id] = issue


def _may_be_ours(line: bytes) -> bool:
    return b'"harness"' in line or (line[:3] == _OUR_START[:3] and _OUR_START.startswith(line))


def _is_whole(record: Record) -> bool:
    has_texts = all(isinstance(record.get(name), str) for name in _TEXTS)
    has_texts &= all(isinstance(record[name], kind) for name, kind in _OPTIONAL.items() if name in record)
    return has_texts and record.get("severity") in SEVERITIES and isinstance(record.get("line_no"), int)


def _time_of(stamp: object) -> float | None:
    with contextlib.suppress(ValueError):
        return seconds_of(stamp) if isinstance(stamp, str) else None
    return None


def _encode(record: Record) -> bytes:
    rest = {name: value for name, value in record.items() if name not in _CHANGING}
    line = orjson.dumps({"harness": VERSION} | rest | {name: record.get(name) for name in _CHANGING})
    # Readers that use `str.splitlines` would break the line at these.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def _padded(line: bytes, length: int) -> bytes:
    """The spaces go inside the braces, where no editor trims them."""
    return line[:-1].ljust(length - 1) + b"}"


def _void(length: int) -> bytes:
    line = orjson.dumps(_VOID)
    return _padded(line if len(line) <= length else b"{}", length)
