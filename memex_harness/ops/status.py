"""How a wiki is doing, for people and monitors. Nothing here writes in the wiki or waits for a lock."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from memex_harness.audit.ranking import repairs_by_page
from memex_harness.cache import cache_home
from memex_harness.errors import HarnessError, Problem
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.store.action_log import ActionLog
from memex_harness.store.attempts import Attempts
from memex_harness.store.deep_pending import DeepPending, claims_left_for_a_person
from memex_harness.store.issue import OPEN, Issue, count_open, is_open_issue, status_after
from memex_harness.store.ledger import Ledger
from memex_harness.store.pending import Backlog, Pending, PendingPage, has_been_ticked
from memex_harness.store.records import timestamp
from memex_harness.store.sample import SampledShare, sampled_share
from memex_harness.store.task_file import TaskFile
from memex_harness.sweep.tick_report import Failure, TickReport, last_failure, last_tick
from memex_harness.traces import Tally


@dataclass(frozen=True, kw_only=True)
class QueueView:
    last_tick: TickReport | None
    # Complete lines of the log that lie past the watermark.
    log_lag_actions: int
    log_lag_bytes: int
    pending: Backlog
    # The pages that the last tick could not settle, each with the cause and since when.
    held_pages: dict[str, PendingPage]
    uncertain: int
    uncertain_oldest_seconds: float
    # No count of issues includes the notes.
    open_issues: int
    open_notes: int
    disputed: int
    dismissed_critical: list[Issue]
    # The open issues whose words were edited and are still not backed, by the reason.
    surviving: dict[str, int]
    endings: dict[str, int]
    issues_by_status: dict[str, int]
    open_by_type: dict[str, int]
    open_by_severity: dict[str, int]
    oldest_issue_seconds: float
    tasks_unclaimed: int
    tasks_claimed: int
    pages_to_repair: int
    # The pages whose task was marked done `sweep.max_attempts` times in vain.
    given_up_pages: list[str]
    problems: list[Problem]


def view_queues(layout: Layout, settings: Settings) -> QueueView:
    now, tail = time.time(), ActionLog(layout).tail()
    pending, deep, ledger = Pending(layout), DeepPending(layout), Ledger(layout)
    claims, issues, repairs = deep.claims(), ledger.current(), repairs_by_page(ledger)
    still_open, endings = list(filter(is_open_issue, issues)), ledger.endings()
    statuses = Counter({OPEN: len(still_open)})
    for ending, count in endings.items():
        statuses[status_after(ending)] += count
    reasons = (issue.survives for issue in still_open if issue.survives)
    tasks = [task for task in TaskFile(layout.queue_file).tasks if task.issue_id]
    return QueueView(
        last_tick=last_tick(layout),
        log_lag_actions=tail.actions,
        log_lag_bytes=tail.unread_bytes,
        pending=pending.backlog(),
        held_pages={slug: entry for slug, entry in pending.entries.items() if entry.held},
        uncertain=len(claims),
        uncertain_oldest_seconds=max(0.0, now - claims[0].since) if claims else 0.0,
        open_issues=count_open(issues),
        open_notes=sum(issue.status == OPEN and not issue.rank for issue in issues),
        dismissed_critical=ledger.dismissed_critical(),
        disputed=sum(bool(issue.dispute) for issue in still_open),
        surviving=dict(Counter(reasons).most_common()),
        endings=dict(endings.most_common()),
        issues_by_status=dict((+statuses).most_common()),
        open_by_type=dict(Counter(issue.issue_type for issue in still_open).most_common()),
        open_by_severity=dict(Counter(issue.severity for issue in still_open).most_common()),
        oldest_issue_seconds=max([0.0, *(now - (issue.opened or now) for issue in still_open)]),
        tasks_unclaimed=sum(task.is_unclaimed for task in tasks),
        tasks_claimed=sum(task.is_claimed for task in tasks),
        pages_to_repair=len(repairs),
        given_up_pages=given_up_pages(layout, settings, repairs),
        problems=[*tail.problems, *pending.problems, *deep.problems, *ledger.problems],
    )


def given_up_pages(layout: Layout, settings: Settings, repairs: dict[str, list[Issue]]) -> list[str]:
    return [
        slug
        for slug, attempt in Attempts(layout).pages.items()
        if slug in repairs and attempt.is_spent([issue.id for issue in repairs[slug]], settings.sweep.max_attempts)
    ]


_SYSTEM_CACHES = Path("/var/cache")
_MOST_CAUSES = 5


@dataclass(frozen=True)
class WikiStatus:
    root: Path
    queues: QueueView
    last_tick: TickReport | None
    # Uncertain claims that the engines have seen and could not settle.
    claims_for_person: int
    # Why an operator should look. Empty if all is well.
    alerts: list[str]
    # Of the last tick, if it failed.
    failure: Failure | None = None
    # What a judged random sample says of all the citations.
    sample: SampledShare | None = None

    def to_record(self) -> dict[str, Any]:
        queues, last = self.queues, self.last_tick
        return {
            "wiki": self.root,
            "ok": not self.alerts,
            "alerts": self.alerts,
            "sentences": last
            and last.sentences.statuses | {"unchecked_because": last.sentences.causes, "marked": last.sentences.marked},
            "last_tick": last and last.to_record() | {"age_seconds": round(time.time() - last.finished, 1)},
            "failure": self.failure and {"time": timestamp(self.failure.when), "cause": self.failure.cause},
            "held": {slug: entry.held for slug, entry in queues.held_pages.items()},
            "log_lag": {"actions": queues.log_lag_actions, "bytes": queues.log_lag_bytes},
            "pending": asdict(queues.pending) | {"oldest_seconds": round(queues.pending.oldest_seconds, 1)},
            "uncertain": {"claims": queues.uncertain, "oldest_seconds": round(queues.uncertain_oldest_seconds, 1)},
            "tasks": {
                "unclaimed": queues.tasks_unclaimed,
                "claimed": queues.tasks_claimed,
                "pages_to_repair": queues.pages_to_repair,
            },
            "issues": {
                "open": queues.open_issues,
                "dismissed_critical": [
                    {name: issue.record.get(name) for name in ("id", "page", "issue_type", "content", "reason")}
                    for issue in queues.dismissed_critical
                ],
                "disputed": queues.disputed,
                "notes": queues.open_notes,
                "surviving": queues.surviving,
                "endings": queues.endings,
                "by_status": queues.issues_by_status,
                "open_by_type": queues.open_by_type,
                "open_by_severity": queues.open_by_severity,
                "oldest_open_seconds": round(queues.oldest_issue_seconds, 1),
            },
            "sample": self.sample and asdict(self.sample),
            "waiting_for_person": {"pages": queues.given_up_pages, "claims": self.claims_for_person},
        }


class _InSystemService(Layout):
    """The same wiki, with the cache that a system unit has."""

    @property
    def cache_dir(self) -> Path:
        return _SYSTEM_CACHES / super().cache_dir.relative_to(cache_home().parent)


def read_status(layout: Layout, settings: Settings) -> WikiStatus:
    queues = view_queues(layout, settings)
    in_service = _InSystemService(*(getattr(layout, field.name) for field in fields(layout)))
    ticks = [report for report in (queues.last_tick, last_tick(in_service)) if report]
    latest = max(ticks, key=lambda report: report.finished, default=None)
    waiting = claims_left_for_a_person(layout)
    failure = _standing_failure(layout, in_service) or _standing_failure(in_service, layout)
    alerts = [f"the last tick failed: {failure.cause}"] if failure else []
    alerts += dict.fromkeys(_alerts(layout, settings, queues, latest))
    try:
        sample = sampled_share(layout)
    except HarnessError as damaged:
        sample, alerts = None, [*alerts, str(damaged)]
    return WikiStatus(layout.root, queues, latest, waiting, alerts, failure, sample)


def _standing_failure(layout: Layout, other: Layout) -> Failure | None:
    """The failure that one cache knows of, unless a tick with the other has finished since."""
    failure = last_failure(layout)
    later = last_tick(other) if failure else None
    return None if failure and later and later.finished > failure.when else failure


def causes_of(sentences: Tally) -> dict[str, int]:
    """The commonest, and the rest as one: a cause may name a file, and a wiki may have thousands."""
    causes = list(sentences.causes.items())
    rest = sum(count for _, count in causes[_MOST_CAUSES:])
    return dict(causes[:_MOST_CAUSES]) | ({"other causes": rest} if rest else {})


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def _alerts(layout: Layout, settings: Settings, queues: QueueView, latest: TickReport | None) -> Iterator[str]:
    daemon, now = settings.daemon, time.time()
    late = max(daemon.late_seconds, 2 * daemon.poll_seconds, 2 * daemon.batch_wait_seconds)
    if not latest and not has_been_ticked(layout):
        yield "no tick has run; start `harness run`, or run `harness tick`"
    elif not latest:
        yield "no tick is on record for this user; start `harness run`, or run `status` as the user who ticks"
    if latest and now - latest.finished > late:
        yield f"no tick has finished for {duration(now - latest.finished)}; see the daemon's or the timer's log"
    if latest and latest.finished - now > late:
        yield "the clock was set back, and no tick has finished since; see the daemon's or the timer's log"
    if queues.pending.oldest_seconds > late:
        yield f"a page has waited {duration(queues.pending.oldest_seconds)} for its scan"
    if queues.log_lag_actions and (unread := now - layout.actions_file.stat().st_mtime) > late:
        yield f"the action log has had unread lines for {duration(unread)}"
    if latest and latest.sentences.causes and not latest.sentences.checked:
        yield f"no sentence could be checked: {next(iter(latest.sentences.causes))}"
    problems = [*queues.problems, *(latest.problems if latest else ())]
    yield from map(str, problems)
    for slug, entry in queues.held_pages.items():
        if now - entry.since > late and not any(entry.held in str(problem) for problem in problems):
            yield f"{slug}: not checked for {duration(now - entry.since)}: {entry.held}"
    for slug in queues.given_up_pages:
        yield f"{slug}: the butler's repairs did not work; a person should mend the page, or rule on its issues"
