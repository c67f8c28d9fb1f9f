"""How a wiki is doing, for people and monitors. Nothing here writes in the wiki or waits for a lock."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from memex_harness.cache import cache_home
from memex_harness.queues.verdicts import waiting_for_a_person
from memex_harness.settings import Settings
from memex_harness.sweep.report import TickReport, last_tick
from memex_harness.sweep.views import QueueView, view_queues
from memex_harness.wiki.layout import Layout

_SYSTEM_CACHES = Path("/var/cache")


@dataclass(frozen=True)
class Status:
    root: Path
    queues: QueueView
    last_tick: TickReport | None
    # Uncertain claims that the engines have seen and could not settle.
    claims_for_person: int
    # Why an operator should look. Empty if all is well.
    alerts: list[str]

    def to_record(self) -> dict[str, Any]:
        queues, last = self.queues, self.last_tick
        return {
            "wiki": self.root,
            "ok": not self.alerts,
            "alerts": self.alerts,
            "last_tick": last and last.to_record() | {"age_seconds": round(time.time() - last.finished, 1)},
            "log_lag": {"actions": queues.log_lag_actions, "bytes": queues.log_lag_bytes},
            "pending": asdict(queues.pending) | {"oldest_seconds": round(queues.pending.oldest_seconds, 1)},
            "uncertain": {"claims": queues.uncertain, "oldest_seconds": round(queues.uncertain_oldest_seconds, 1)},
            "tasks": {
                "unclaimed": queues.tasks_unclaimed,
                "claimed": queues.tasks_claimed,
                "pages_to_repair": queues.pages_to_repair,
            },
            "issues": {
                "by_status": queues.issues_by_status,
                "open_by_type": queues.open_by_type,
                "open_by_severity": queues.open_by_severity,
                "oldest_open_seconds": round(queues.oldest_issue_seconds, 1),
            },
            "waiting_for_person": {"pages": queues.waiting_for_person, "claims": self.claims_for_person},
        }


class _InSystemService(Layout):
    """The same wiki, with the cache that a system unit has."""

    @property
    def cache_dir(self) -> Path:
        return _SYSTEM_CACHES / super().cache_dir.relative_to(cache_home().parent)


def read_status(layout: Layout, settings: Settings) -> Status:
    queues = view_queues(layout, settings)
    in_service = _InSystemService(*(getattr(layout, field.name) for field in fields(layout)))
    ticks = [report for report in (queues.last_tick, last_tick(in_service)) if report]
    latest = max(ticks, key=lambda report: report.finished, default=None)
    waiting = waiting_for_a_person(layout)
    alerts = list(dict.fromkeys(_alerts(layout, settings, queues, latest)))
    return Status(layout.root, queues, latest, waiting, alerts)


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def _alerts(layout: Layout, settings: Settings, queues: QueueView, latest: TickReport | None) -> Iterator[str]:
    daemon, now = settings.daemon, time.time()
    late = max(daemon.late_seconds, 2 * daemon.poll_seconds, 2 * daemon.batch_wait_seconds)
    if not latest and not layout.harness_dir.is_dir():
        yield "no tick has run; start `harness run`, or run `harness tick`"
    if latest and now - latest.finished > late:
        yield f"no tick has finished for {duration(now - latest.finished)}; see the daemon's or the timer's log"
    if queues.pending.oldest_seconds > late:
        yield f"a page has waited {duration(queues.pending.oldest_seconds)} for its scan"
    if queues.log_lag_actions and (unread := now - layout.actions_file.stat().st_mtime) > late:
        yield f"the action log has had unread lines for {duration(unread)}"
    problems = [*queues.problems, *(latest.problems if latest else ())]
    yield from map(str, problems)
    for slug, entry in queues.held_pages.items():
        if now - entry.since > late and not any(entry.held in str(problem) for problem in problems):
            yield f"{slug}: not checked for {duration(now - entry.since)}: {entry.held}"
    for slug in queues.waiting_for_person:
        yield f"{slug}: the butler's repairs did not work; mend the page, or dismiss its issues"
