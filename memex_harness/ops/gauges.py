"""Statuses as Prometheus gauges."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.core import GaugeMetricFamily

from memex_harness.ops.status import WikiStatus, causes_of

PREFIX = "memex_harness"


@dataclass(eq=False)
class Gauges:
    # None for a wiki whose state could not be read.
    statuses: Mapping[Path, WikiStatus | None]

    def collect(self) -> Iterator[GaugeMetricFamily]:
        families: dict[str, GaugeMetricFamily] = {}
        for root, status in dict(self.statuses).items():
            for name, meaning, value, labels in _samples(status):
                family = GaugeMetricFamily(f"{PREFIX}_{name}", meaning, labels=["wiki", *labels])
                families.setdefault(name, family).add_metric([str(root), *labels.values()], value)
        yield from families.values()


def _samples(status: WikiStatus | None) -> Iterator[tuple[str, str, float, dict[str, str]]]:
    yield "up", "1 if the wiki could be read and ticked", status is not None and not status.failure, {}
    if not status:
        return
    queues = status.queues
    yield "alerts", "Reasons for `harness status` to exit 1", len(status.alerts), {}
    if status.last_tick:
        sentences = status.last_tick.sentences
        for name, count in sentences.statuses.items():
            yield "sentences", "Sentences, list items and table rows, by status", count, {"status": name}
        for cause, count in causes_of(sentences).items():
            yield "unchecked_sentences", "Sentences that could not be checked, by cause", count, {"cause": cause}
        yield "last_tick_timestamp_seconds", "When the last tick finished", status.last_tick.finished, {}
        yield "last_tick_duration_seconds", "How long the last tick took", status.last_tick.seconds, {}
    yield "log_lag_actions", "Unread lines of the action log", queues.log_lag_actions, {}
    yield "log_lag_bytes", "Unread bytes of the action log", queues.log_lag_bytes, {}
    for queue, depth, age in (
        ("pending", queues.pending.pages, queues.pending.oldest_seconds),
        ("uncertain", queues.uncertain, queues.uncertain_oldest_seconds),
        ("repair", queues.pages_to_repair, queues.oldest_issue_seconds),
    ):
        yield "queue_depth", "Pages to scan, claims to review or pages to repair", depth, {"queue": queue}
        yield "queue_oldest_seconds", "The age of a queue's oldest entry", age, {"queue": queue}
    yield "pages_held", "Pages that a tick could not settle", queues.pending.held, {}
    for state, count in (("unclaimed", queues.tasks_unclaimed), ("claimed", queues.tasks_claimed)):
        yield "open_tasks", "Our open tasks in queue.md", count, {"state": state}
    for issue_type, count in queues.open_by_type.items():
        yield "open_issues", "Open issues", count, {"issue_type": issue_type}
    for ending, count in queues.endings.items():
        yield "closed_issues", "Closed issues, by how they ended", count, {"ending": ending}
    yield "disputed_issues", "Open issues whose task is paused until a judge or a person rules", queues.disputed, {}
    yield "dismissed_critical_issues", "Critical issues that were dismissed", len(queues.dismissed_critical), {}
    for why, count in queues.surviving.items():
        yield "surviving_issues", "Open issues whose words were edited and are still not backed", count, {"why": why}
    for kind, count in (("pages", len(queues.given_up_pages)), ("claims", status.claims_for_person)):
        yield "waiting_for_person", "What only a person can settle", count, {"kind": kind}
