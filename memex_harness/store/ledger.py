"""Our records in `citation_issues.jsonl`, to which the engine appends with no lock.

So the file is never replaced: a record is padded when it is appended, and later overwritten where it lies. Most lines
of an old ledger are history, which is counted as it streams past and parsed only when it is asked for.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from types import NoneType
from typing import ClassVar

import orjson

from memex_harness import __version__
from memex_harness.cache import digest
from memex_harness.errors import HarnessError, Problem
from memex_harness.findings import SEVERITIES, Finding, IssueType
from memex_harness.layout import Layout
from memex_harness.store.disputes import read_disputes
from memex_harness.store.files import append_lines, lines_of, open_utf8, overwrite
from memex_harness.store.issue import DISMISSED, FIXED, OPEN, Ending, Issue, count_endings, ending_of
from memex_harness.store.own_folder import is_out_of_git
from memex_harness.store.records import (
    VERSION,
    Record,
    check_version,
    json_object,
    read_records,
    timestamp,
    write_records,
)

_OUR_START = b'{"harness":'
_THIS_VERSION = (b'{"harness":%d,' % VERSION, b'{"harness": %d,' % VERSION)
_PADDING = 64
# Last in the line, so that the usual overwrite is a short one.
_CHANGING = ("line_no", "page_digest", "status", "closed_ts", "resolution")
_HISTORY = re.compile(
    rb'"status": ?"(fixed|void|false_positive(?=.*"resolution": ?"retracted"))"'
    rb'(?:, ?"closed_ts":[^,]*, ?"resolution": ?"(\w+)")?'
)
_NOTE = re.compile(rb'"severity": ?"info"')
_ID = re.compile(rb'"id": ?"(\w+)"')
_TEXTS = ("id", "page", "issue_type", "content", "detail", "status")
_OPTIONAL: dict[str, type | tuple[type, ...]] = {
    "cited_pn": str,
    "evidence": str,
    "missing": list,
    "correct_pn": (str, NoneType),
    "replacement": (str, NoneType),
    "trace": dict,
}
# These hold for one `content`, and go when that is written anew.
_OF_THE_CONTENT = ("trace", "survives")
# Takes the place of a line of ours that is no longer wanted, since none can be removed.
_VOID = {"harness": VERSION, "page": "", "status": "void"}


class Ledger:
    """Reading needs no lock. Changes wait in memory for `save`, whose caller holds `wiki_lock`."""

    # By line. A tick reads the file more than once, and the daemon for every tick, while few lines change.
    _last_parsed: ClassVar[dict[bytes, Issue]] = {}

    def __init__(self, layout: Layout) -> None:
        self.path = layout.issues_file
        # Where git ignores the ledger, this file carries the dismissals to other clones.
        self._shared_path = layout.harness_dir / "dismissals.jsonl" if is_out_of_git(layout) else None
        self.disputes = read_disputes(layout)
        self._load()

    def current(self) -> list[Issue]:
        """All but history: the open records, the dismissed ones, and those with a status that was set by hand."""
        return [issue for slug in self._pages for issue in self.current_of(slug)]

    def current_of(self, slug: str) -> list[Issue]:
        current = [issue for issue in self._pages.get(slug, {}).values() if not _is_history(issue)]
        if not (disputes := self.disputes):
            return current
        return [replace(each, dispute=disputes[each.id].reason) if each.id in disputes else each for each in current]

    def issues(self) -> list[Issue]:
        """Ours, of every status. This reads all the history."""
        self._recall_all()
        return [issue for issues in self._pages.values() for issue in issues.values()]

    def of(self, slug: str) -> list[Issue]:
        """Of every status. This reads all the history."""
        self._recall_all()
        return self.recalled_of(slug)

    def recall(self, ids: Collection[str]) -> None:
        """Reads of the history only the issues with these ids, and those that someone else has marked fixed."""
        has_unverified = any(status == FIXED.encode() and not resolution for status, resolution, _ in self._history)

        def is_wanted(line: bytes, history: re.Match[bytes]) -> bool:
            return (not history[2] and b'"trace"' in line) or _id_in(line) in ids

        if ids or has_unverified:
            self._recall(is_wanted)

    def recalled_of(self, slug: str) -> list[Issue]:
        """The page's current records, and what has been read of its history."""
        return list(self._pages.get(slug, {}).values())

    def endings(self) -> Counter[str]:
        """As `count_endings` of every issue, without reading the history."""
        counts = count_endings(self.current())
        for (status, resolution, is_note), count in self._history.items():
            if not is_note and (ending := ending_of(status.decode(), resolution and resolution.decode())):
                counts[ending] += count
        return counts

    def dismissed_critical(self) -> list[Issue]:
        """Anyone can run `dismiss`, so these stay in sight."""
        return [issue for issue in self.current() if issue.is_dismissed and issue.severity == "critical"]

    def digest_of(self, slug: str) -> str:
        """Changes if anyone changes the page's current records, as a checkout does."""
        lines = [issue.line + issue.status.encode() for issue in self.current_of(slug)]
        return digest(*lines) if lines else ""

    def refresh(self) -> None:
        """Reads the file again if it has changed, dropping unsaved changes."""
        if self._changed or self._stamp() != self._loaded:
            self._load()

    def open(self, finding: Finding, fields: Record, carried: Issue | None = None) -> None:
        """Adds the issue, or opens its old record again. An issue that is `carried` on keeps its line and its age."""
        old = carried or self._pages[finding.page].get(finding.id)
        opened = old.record.get("ts") if old and (carried or not old.closed) else None
        stamps = {"harness": VERSION, "id": finding.id, "ts": opened or timestamp(time.time()), "release": __version__}
        status = {"status": OPEN, "closed_ts": None, "resolution": None}
        self.amend(old or Issue({}), stamps | finding.to_record() | fields | status)

    def close(self, issue: Issue, status: str, resolution: str, reason: str = "") -> None:
        closing = {"status": status, "closed_ts": timestamp(time.time()), "resolution": resolution}
        self.amend(issue, closing | ({"reason": reason} if reason else {}))

    def take_back(self, dismissed: Issue) -> None:
        """An uncertain claim has no place here, and the next tick queues it for the judge."""
        if dismissed.issue_type == IssueType.UNCERTAIN:
            self.amend(dismissed, {"status": DISMISSED, "resolution": Ending.RETRACTED.value, "reason": None})
        else:
            self.amend(dismissed, {"status": OPEN, "closed_ts": None, "resolution": None, "reason": None})

    def amend(self, issue: Issue, fields: Record) -> Issue:
        """The fields may give it another page or id. A record that had those gives way to it."""
        outdated = _OF_THE_CONTENT if "content" in fields else ()
        kept = {name: value for name, value in issue.record.items() if name not in outdated}
        amended = Issue(kept | fields, issue.offset, issue.line)
        if not amended.is_dismissed:
            amended.record.pop("shared", None)
        if issue.record and (issue.page, issue.id) != (amended.page, amended.id):
            self._pages[issue.page].pop(issue.id, None)
            self._changed.pop((issue.page, issue.id), None)
            if (twin := self._pages[amended.page].get(amended.id)) and twin.line:
                self._surplus[twin.offset] = twin.line
        self._pages[amended.page][amended.id] = self._changed[amended.page, amended.id] = amended
        return amended

    def save(self) -> set[str]:
        """Returns the pages of records that someone moved meanwhile, and that are therefore as they were."""
        self._share_dismissals()
        added, rewritten = [], [(offset, line, _void(len(line))) for offset, line in self._surplus.items()]
        for issue in self._changed.values():
            line = _encode(issue.record)
            if len(line) > len(issue.line):
                added.append(_padded(line, len(line) + _PADDING))
                rewritten += [(issue.offset, issue.line, _void(len(issue.line)))] * bool(issue.line)
            elif (padded := _padded(line, len(issue.line))) != issue.line:
                rewritten.append((issue.offset, issue.line, padded))
        # Adding comes first: a crash then leaves a record twice, which the next save mends, and never loses one.
        append_lines(self.path, added)
        moved = set(overwrite(self.path, rewritten) if rewritten else ())
        unsaved = {issue.page for issue in self._changed.values() if issue.line and issue.offset in moved}
        if added or rewritten:
            self._load()
        return unsaved

    def save_all(self) -> None:
        """For a change that no later tick would make again."""
        if self.save():
            raise HarnessError(f"{self.path}: being rewritten by another program; try again")

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return ()
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _load(self) -> None:
        self._loaded = self._stamp()
        self._pages: dict[str, dict[str, Issue]] = defaultdict(dict)
        self._changed: dict[tuple[str, str], Issue] = {}
        # By offset, the lines that are to become void.
        self._surplus: dict[int, bytes] = {}
        self._recalled: set[int] = set()
        # The lines of history by status, resolution and whether they are notes.
        self._history: Counter[tuple[bytes, bytes | None, bool]] = Counter()
        self._has_all = False
        self.problems: list[Problem] = []
        known, parsed = Ledger._last_parsed, {}
        for number, offset, line in self._lines():
            if issue := known.get(line):
                self._keep(issue if issue.offset == offset else Issue(issue.record, offset, line))
            elif self._is_current(line):
                issue = self._parse(number, offset, line)
            if issue:
                parsed[line] = issue
        Ledger._last_parsed = parsed
        self._take_shared_dismissals()

    def _take_shared_dismissals(self) -> None:
        """Those that were made in another clone, and those that were taken back there."""
        self._shared: dict[tuple[str, str], Record] | None = {}
        if not self._shared_path or not self._shared_path.exists():
            return
        records, problems = read_records(self._shared_path, _whole)
        if problems:
            # It may be in the middle of a merge. Nothing is taken from it or written over it.
            self.problems.append(Problem(problems[0].place, "damaged line; no dismissal is shared until it is mended"))
            self._shared = None
            return
        self._shared = {(record["page"], record["id"]): record for record in records}
        for issue in self.current():
            if issue.is_dismissed and issue.record.get("shared") and (issue.page, issue.id) not in self._shared:
                self.take_back(issue)
        for (page, issue_id), record in self._shared.items():
            if not (issue := self._pages[page].get(issue_id, Issue({}))).record or not issue.is_dismissed:
                self.amend(issue, record)

    def _share_dismissals(self) -> None:
        """Before the ledger is written, which the next load makes agree with this file."""
        if not self._shared_path or self._shared is None:
            return
        before, shared = self._shared, {}
        for issue in sorted(self.current(), key=lambda issue: (issue.page, issue.id)):
            if issue.is_dismissed:
                kept = issue if issue.record.get("shared") else self.amend(issue, {"shared": True})
                shared[issue.page, issue.id] = {key: kept.record[key] for key in sorted(kept.record.keys() - {"trace"})}
        is_news = any(key in self._changed and before.get(key) != record for key, record in shared.items())
        if is_news or before.keys() - shared.keys():
            write_records(self._shared_path, shared.values())

    def _is_current(self, line: bytes) -> bool:
        """Counts the line if it is history."""
        if not (history := _history_in(line)):
            return b'"harness"' in line or (line[:3] == _OUR_START[:3] and _OUR_START.startswith(line))
        if history[1] != b"void":
            self._history[history[1], history[2], bool(_NOTE.search(line))] += 1
        return False

    def _recall_all(self) -> None:
        self._recall(lambda _line, _history: True)
        self._has_all = True

    def _recall(self, is_wanted: Callable[[bytes, re.Match[bytes]], bool]) -> None:
        if self._history and not self._has_all:
            for number, offset, line in self._lines():
                if (history := _history_in(line)) and is_wanted(line, history) and offset not in self._recalled:
                    self._recalled.add(offset)
                    self._parse(number, offset, line)

    def _lines(self) -> Iterator[tuple[int, int, bytes]]:
        with open_utf8(self.path) as file:
            yield from ((number, offset, line) for number, (offset, line) in enumerate(lines_of(file), 1))

    def _parse(self, number: int, offset: int, line: bytes) -> Issue | None:
        record = json_object(line)
        if record and isinstance(record.get("harness"), int):
            check_version(record["harness"], self.path)
            if _is_whole(record):
                self._keep(issue := Issue(record, offset, line))
                return issue
            if record.get("status") != _VOID["status"]:
                self.problems.append(Problem(f"{self.path}:{number}", "a record of ours lacks a field; delete it"))
        elif record is None and line.startswith(_OUR_START[: len(line)]):
            if offset + len(line) == self.path.stat().st_size and _is_one_piece(line):
                # A crash tore our last append, and readers would trip over the piece.
                self._surplus[offset] = line
            else:
                self.problems.append(Problem(f"{self.path}:{number}", "a record of ours is not JSON; delete it"))
        return None

    def _keep(self, issue: Issue) -> None:
        """Of two lines for one issue, as after a merge, a dismissed one counts, or a current one, or the later."""
        issues = self._pages[issue.page]
        if twin := issues.get(issue.id):
            is_changed = (twin.page, twin.id) in self._changed
            if is_changed or _precedence(twin) > _precedence(issue):
                issue, twin = twin, issue
            self._surplus[twin.offset] = twin.line
        issues[issue.id] = issue


def _precedence(issue: Issue) -> tuple[bool, bool]:
    return issue.is_dismissed, not _is_history(issue)


def _is_history(issue: Issue) -> bool:
    status = issue.record["status"]
    return status != OPEN and (status == FIXED or issue.ending == Ending.RETRACTED)


def _history_in(line: bytes) -> re.Match[bytes] | None:
    """The status and resolution of a whole line of history. No text can pass for them: its marks are escaped."""
    if line.startswith(_THIS_VERSION) and line.endswith(b"}"):
        return _HISTORY.match(line, max(0, line.rfind(b'"status"')))
    return None


def _id_in(line: bytes) -> str:
    found = _ID.search(line)
    return found[1].decode() if found else ""


def _is_one_piece(line: bytes) -> bool:
    """Whether no other record has been appended to the torn one."""
    return line.count(b'{"') - line.count(b'"trace":{"') == 1


def _is_whole(record: Record) -> bool:
    has_texts = all(isinstance(record.get(name), str) for name in _TEXTS)
    has_texts &= all(isinstance(record[name], kind) for name, kind in _OPTIONAL.items() if name in record)
    return has_texts and record.get("severity") in SEVERITIES and isinstance(record.get("line_no"), int)


def _whole(record: Record) -> Record:
    if not _is_whole(record) or not Issue(record).is_dismissed:
        raise ValueError
    return {name: value for name, value in record.items() if name != "version"}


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
