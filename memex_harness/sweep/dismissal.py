"""A person says that a finding is a false alarm, or takes that back."""

from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

from memex_harness.errors import HarnessError
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.discovery import open_format
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.issue import DISMISSED, OPEN, Ending, Issue
from memex_harness.store.ledger import Ledger
from memex_harness.store.lock import wiki_lock
from memex_harness.sweep.privacy import shut_out_other_readers
from memex_harness.sweep.tasks import ScanState, TaskChanges, reconcile_tasks

_SHORTEST_PREFIX = 4
Found = TypeVar("Found", Finding, Issue)


def dismiss(
    layout: Layout,
    settings: Settings,
    ids: Sequence[str],
    undo: bool,
    on_wait: Callable[[], object] | None = None,
    reason: str = "",
    scan: Callable[[], Sequence[Finding]] = tuple,
) -> tuple[list[Issue], TaskChanges]:
    """All of them or, if one is not known, none. Returns them as they were.

    `scan` gives the wiki's findings. It is called only for an id that the ledger lacks, such as an uncertain claim's.
    """
    # Before the lock, which would make our folder even for a mistyped id, and keep ticks waiting for a scan.
    recorded = Ledger(layout).current()
    unrecorded = [prefix for prefix in ids if not _one_of(recorded, prefix)]
    findings = scan() if unrecorded else ()
    new = {prefix: _one_of(findings, prefix) or _refuse(prefix) for prefix in unrecorded}
    with wiki_lock(layout, on_wait):
        ledger = Ledger(layout)
        if new and not undo:
            _record(layout, ledger, list(new.values()))
        current = ledger.current()
        issues = [_one_of(current, new[each].id if each in new else each) or _refuse(each) for each in ids]
        for issue in issues:
            _rule(ledger, issue, undo, reason)
        ledger.save_all()
        if not undo:
            _drop_from_deep_queue(layout, issues)
        return issues, reconcile_tasks(layout, settings.sweep, ledger, ScanState())


def _one_of(found: Sequence[Found], prefix: str) -> Found | None:
    if len(prefix) < _SHORTEST_PREFIX:
        raise HarnessError(f"{prefix!r}: give at least {_SHORTEST_PREFIX} characters of the id")
    matches = [each for each in found if each.id.startswith(prefix.lower())]
    if len(matches) > 1:
        raise HarnessError(f"{prefix}: {len(matches)} ids start so; give more of it")
    return matches[0] if matches else None


def _refuse(prefix: str) -> NoReturn:
    raise HarnessError(f"{prefix}: no open or dismissed finding has this id; `harness scan --show info` lists them")


def _record(layout: Layout, ledger: Ledger, findings: list[Finding]) -> None:
    too_private = shut_out_other_readers(layout, open_format(layout).catalog)
    ledger.recall({finding.id for finding in findings})
    for finding in findings:
        if finding.page in too_private:
            raise HarnessError(str(too_private[finding.page]))
        ledger.open(finding, {})


def _rule(ledger: Ledger, issue: Issue, undo: bool, reason: str) -> None:
    if not undo and not issue.is_dismissed:
        ledger.close(issue, DISMISSED, Ending.DISMISSED.value, reason)
    elif not undo and reason:
        ledger.amend(issue, {"reason": reason})
    elif undo and issue.is_dismissed and issue.issue_type == IssueType.UNCERTAIN:
        # Its place is in the deep queue, where the next tick puts it.
        ledger.amend(issue, {"status": DISMISSED, "resolution": Ending.RETRACTED.value, "reason": None})
    elif undo and issue.is_dismissed:
        ledger.amend(issue, {"status": OPEN, "closed_ts": None, "resolution": None, "reason": None})


def _drop_from_deep_queue(layout: Layout, issues: list[Issue]) -> None:
    queue, ids = DeepPending(layout), {issue.id for issue in issues}
    waiting = queue.findings()
    if pages := {finding.page for finding in waiting if finding.id in ids}:
        queue.update({page: [each for each in waiting if each.page == page and each.id not in ids] for page in pages})
