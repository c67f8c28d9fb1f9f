"""The state of a wiki's queues, for `status` and metrics. Nothing here writes or waits for a lock."""

import time
from collections import Counter
from dataclasses import dataclass

from memex_harness.errors import Problem
from memex_harness.queues.actions import ActionLog
from memex_harness.queues.attempts import Attempts
from memex_harness.queues.deep_pending import DeepPending
from memex_harness.queues.ledger import OPEN, Issue, Ledger
from memex_harness.queues.pending import Backlog, Entry, Pending
from memex_harness.queues.task_file import TaskFile
from memex_harness.settings import Settings
from memex_harness.sweep.ranking import repairs_by_page
from memex_harness.sweep.report import TickReport, last_tick
from memex_harness.wiki.layout import Layout


@dataclass(frozen=True, kw_only=True)
class QueueView:
    last_tick: TickReport | None
    # Complete lines of the log that lie past the watermark.
    log_lag_actions: int
    log_lag_bytes: int
    pending: Backlog
    # The pages that the last tick could not settle, each with the cause and since when.
    held_pages: dict[str, Entry]
    uncertain: int
    uncertain_oldest_seconds: float
    issues_by_status: dict[str, int]
    open_by_type: dict[str, int]
    open_by_severity: dict[str, int]
    oldest_issue_seconds: float
    tasks_unclaimed: int
    tasks_claimed: int
    pages_to_repair: int
    # The pages whose task was ticked `sweep.max_attempts` times in vain.
    waiting_for_person: list[str]
    problems: list[Problem]


def view_queues(layout: Layout, settings: Settings) -> QueueView:
    now, tail = time.time(), ActionLog(layout).tail()
    pending, deep, ledger = Pending(layout), DeepPending(layout), Ledger(layout)
    claims, issues, repairs = deep.claims(), ledger.issues(), repairs_by_page(ledger)
    still_open = [issue for issue in issues if issue.status == OPEN]
    tasks = [task for task in TaskFile(layout.queue_file).tasks if task.issue_id]
    return QueueView(
        last_tick=last_tick(layout),
        log_lag_actions=tail.actions,
        log_lag_bytes=tail.unread_bytes,
        pending=pending.backlog(),
        held_pages={slug: entry for slug, entry in pending.entries.items() if entry.held},
        uncertain=len(claims),
        uncertain_oldest_seconds=max(0.0, now - claims[0].since) if claims else 0.0,
        issues_by_status=dict(Counter(issue.status for issue in issues).most_common()),
        open_by_type=dict(Counter(issue.record["issue_type"] for issue in still_open).most_common()),
        open_by_severity=dict(Counter(issue.record["severity"] for issue in still_open).most_common()),
        oldest_issue_seconds=max([0.0, *(now - (issue.opened or now) for issue in still_open)]),
        tasks_unclaimed=sum(task.is_unclaimed for task in tasks),
        tasks_claimed=sum(task.is_claimed for task in tasks),
        pages_to_repair=len(repairs),
        waiting_for_person=waiting_for_person(layout, settings, repairs),
        problems=[*tail.problems, *pending.problems, *deep.problems, *ledger.problems],
    )


def waiting_for_person(layout: Layout, settings: Settings, repairs: dict[str, list[Issue]]) -> list[str]:
    return [
        slug
        for slug, attempt in Attempts(layout).pages.items()
        if slug in repairs and attempt.is_spent([issue.id for issue in repairs[slug]], settings.sweep.max_attempts)
    ]
