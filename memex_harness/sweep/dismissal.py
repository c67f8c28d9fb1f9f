"""A person says that a finding is a false alarm, or takes that back."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from memex_harness.errors import HarnessError
from memex_harness.findings import Finding
from memex_harness.formats.discovery import open_format
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.issue import DISMISSED, Ending, Issue
from memex_harness.store.ledger import Ledger
from memex_harness.store.lock import wiki_lock
from memex_harness.sweep.privacy import shut_out_other_readers
from memex_harness.sweep.tasks import ScanState, TaskChanges, reconcile_tasks

_SHORTEST_PREFIX = 4
Found = TypeVar("Found", Finding, Issue)


class Dismissed(NamedTuple):
    # As they were before.
    issues: list[Issue]
    tasks: TaskChanges
    # The ids that no finding has.
    unknown: list[str]


def dismiss(
    layout: Layout,
    settings: Settings,
    ids: Sequence[str],
    undo: bool = False,
    on_wait: Callable[[], object] | None = None,
    reason: str = "",
    scan: Callable[[], Sequence[Finding]] = tuple,
    all_or_none: bool = True,
) -> Dismissed:
    """With `all_or_none`, an unknown id raises before anything is changed.

    `scan` gives the wiki's findings. It is called only for an id that the ledger lacks, such as an uncertain claim's.
    """
    # Before the lock, which would make our folder even for a mistyped id, and keep ticks waiting for a scan.
    recorded = Ledger(layout).current()
    unrecorded = [prefix for prefix in ids if not _one_of(recorded, prefix)]
    findings = scan() if unrecorded and not undo else ()
    new = {prefix: finding for prefix in unrecorded if (finding := _one_of(findings, prefix))}
    if (unknown := [prefix for prefix in unrecorded if prefix not in new]) and all_or_none:
        raise HarnessError(
            f"{unknown[0]}: no open or dismissed finding has this id; `harness scan --show info` lists them"
        )
    with wiki_lock(layout, on_wait):
        ledger = Ledger(layout)
        if new and not undo:
            _record(layout, ledger, list(new.values()))
        current = ledger.current()
        issues = [issue for each in ids if (issue := _one_of(current, new[each].id if each in new else each))]
        for issue in issues:
            _rule(ledger, issue, undo, reason)
        ledger.save_all()
        if not undo:
            _drop_from_deep_queue(layout, issues)
        return Dismissed(issues, reconcile_tasks(layout, settings.sweep, ledger, ScanState()), unknown)


def _one_of(found: Sequence[Found], prefix: str) -> Found | None:
    if len(prefix) < _SHORTEST_PREFIX:
        raise HarnessError(f"{prefix!r}: give at least {_SHORTEST_PREFIX} characters of the id")
    matches = [each for each in found if each.id.startswith(prefix.lower())]
    if len(matches) > 1:
        raise HarnessError(f"{prefix}: {len(matches)} ids start so; give more of it")
    return matches[0] if matches else None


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
    elif undo and issue.is_dismissed:
        ledger.take_back(issue)


def _drop_from_deep_queue(layout: Layout, issues: list[Issue]) -> None:
    queue, ids = DeepPending(layout), {issue.id for issue in issues}
    waiting = queue.findings()
    if pages := {finding.page for finding in waiting if finding.id in ids}:
        queue.update({page: [each for each in waiting if each.page == page and each.id not in ids] for page in pages})
