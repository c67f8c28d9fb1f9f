"""A person says that an issue is a false alarm, or takes that back."""

from collections.abc import Callable, Sequence

from memex_harness.errors import HarnessError
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.store.issue import DISMISSED, OPEN, Ending, Issue
from memex_harness.store.ledger import Ledger
from memex_harness.store.lock import wiki_lock
from memex_harness.sweep.tasks import ScanState, TaskChanges, reconcile_tasks

_SHORTEST_PREFIX = 4


def dismiss(
    layout: Layout,
    settings: Settings,
    ids: Sequence[str],
    undo: bool,
    on_wait: Callable[[], object] | None = None,
    reason: str = "",
) -> tuple[list[Issue], TaskChanges]:
    """All of the issues or, if one is not known, none. Returns them as they were."""
    if not layout.harness_dir.is_dir():
        # The lock would make the folder, and with it the look of a wiki that has been ticked.
        _find(Ledger(layout), ids[0])
    with wiki_lock(layout, on_wait):
        ledger = Ledger(layout)
        issues = [_find(ledger, prefix) for prefix in ids]
        for issue in issues:
            if undo and issue.is_dismissed:
                ledger.amend(issue, {"status": OPEN, "closed_ts": None, "resolution": None, "reason": None})
            elif not undo and not issue.is_dismissed:
                ledger.close(issue, DISMISSED, Ending.DISMISSED.value, reason)
            elif not undo and reason:
                ledger.amend(issue, {"reason": reason})
        ledger.save_all()
        return issues, reconcile_tasks(layout, settings.sweep, ledger, ScanState())


def _find(ledger: Ledger, prefix: str) -> Issue:
    if len(prefix) < _SHORTEST_PREFIX:
        raise HarnessError(f"{prefix!r}: give at least {_SHORTEST_PREFIX} characters of the issue's id")
    matches = _starting_with(prefix, ledger.current()) or _starting_with(prefix, ledger.issues())
    if not matches:
        raise HarnessError(
            f"{prefix}: no such issue in {ledger.path}; `harness tick` records findings, `harness issues` lists them, "
            "and `harness review` settles uncertain claims"
        )
    if len(matches) > 1:
        raise HarnessError(f"{prefix}: {len(matches)} issues start so; give more of the id")
    return matches[0]


def _starting_with(prefix: str, issues: list[Issue]) -> list[Issue]:
    return [issue for issue in issues if issue.id.startswith(prefix.lower())]
