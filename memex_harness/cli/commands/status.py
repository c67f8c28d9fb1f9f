import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines, styled, warn

if TYPE_CHECKING:
    from memex_harness.ops.status import WikiStatus

_ALERTS_SHOWN = 10
_ENDINGS = {
    "rescan": "otherwise repaired",
    "page_gone": "page gone",
    "scanner_off": "scanner off",
    "fixed": "marked fixed",
}


@click.command(short_help="Show how many sentences are traced, the queues and the open issues.")
@format_option("json", "prometheus")
@common_options
def command(invocation: Invocation, output_format: str) -> int:
    """Show how the wiki, or each of [[wikis]], is doing.

    Exits 0 if all is well; 1 if ticks fail or are late, something cannot be checked or a repair needs a person; 2 if a
    wiki cannot be read.
    """
    from memex_harness.audit.auditor import Auditor
    from memex_harness.formats.discovery import find_layout, wiki_roots
    from memex_harness.ops.status import read_status

    settings = invocation.settings
    statuses: dict[Path, WikiStatus | None] = {}
    for root in wiki_roots(invocation.wiki, settings):
        try:
            layout = find_layout(root, settings)
            # Raises if the corpus is gone.
            Auditor(layout, settings)
            statuses[root] = read_status(layout, settings)
        except (HarnessError, OSError) as error:
            warn(error)
            statuses[root] = None
    read = [status for status in statuses.values() if status]
    if output_format == "prometheus":
        from prometheus_client import generate_latest

        from memex_harness.ops.gauges import Gauges

        click.echo(generate_latest(Gauges(statuses)), nl=False)
    elif output_format == "json":
        print_json_lines(status.to_record() for status in read)
    elif read:
        click.echo("\n\n".join("\n".join(_lines(status)) for status in read))
    return 2 if len(read) < len(statuses) else int(any(status.alerts for status in read))


def _lines(status: "WikiStatus") -> Iterator[str]:
    verdict = styled("needs attention", fg="red") if status.alerts else styled("ok", fg="green")
    yield f"{styled(str(status.root), bold=True)}: {verdict}"
    for alert in status.alerts[:_ALERTS_SHOWN]:
        yield styled(f"  ! {alert}", fg="red")
    if len(status.alerts) > _ALERTS_SHOWN:
        yield f"  ! and {len(status.alerts) - _ALERTS_SHOWN:,} more (--format json has all)"
    for label, text in _rows(status):
        yield styled(f"  {label:18}{text}")


def _rows(status: "WikiStatus") -> Iterator[tuple[str, str]]:
    from memex_harness.ops.status import causes_of, duration
    from memex_harness.text.normalise import shorten

    def depth(count: int, oldest: float) -> str:
        return f"{count:,} (the oldest {duration(oldest)})" if count else "0"

    queues = status.queues
    if last := status.last_tick:
        yield "Sentences", ", ".join(f"{count:,} {name}" for name, count in last.sentences.counts.items())
        for cause, count in causes_of(last.sentences).items():
            yield "", f"{count:>5,} unchecked: {shorten(cause, 100)}"
        did = _counted({name.replace("_", " "): count for name, count in last.counts.items()}, "nothing new")
        yield "Last tick", f"{duration(time.time() - last.finished)} ago, in {last.seconds:.2f} s: {did}"
    else:
        yield "Last tick", "none on record"
    yield "Unread actions", f"{queues.log_lag_actions:,} ({queues.log_lag_bytes:,} bytes)"
    yield "Pages to scan", depth(queues.pending.pages, queues.pending.oldest_seconds)
    if queues.held_pages:
        yield "Pages held", f"{len(queues.held_pages):,}"
        for slug, entry in list(queues.held_pages.items())[:_ALERTS_SHOWN]:
            yield "", f"{shorten(slug, 60)}: {entry.held}"
    yield (
        "Deep queue",
        f"{depth(queues.uncertain, queues.uncertain_oldest_seconds)}: the uncertain claims that cite a place",
    )
    yield "Pages to repair", f"{queues.pages_to_repair:,}"
    yield "Open tasks", _counted({"unclaimed": queues.tasks_unclaimed, "claimed": queues.tasks_claimed}, "0")
    yield "Open issues", depth(queues.open_issues, queues.oldest_issue_seconds)
    for issue_type, count in queues.open_by_type.items():
        yield "", f"{count:>5,} {issue_type}"
    if queues.surviving:
        yield "Open after edits", _counted(queues.surviving, "0")
    if queues.disputed:
        yield "Disputed", f"{queues.disputed:,}, with no task until a judge or a person rules (`harness review`)"
    if dismissed := queues.dismissed_critical:
        yield "Dismissed", f"{len(dismissed):,} critical (`harness issues --status dismissed`)"
        for issue in dismissed[:_ALERTS_SHOWN]:
            reason = shorten(str(issue.record.get("reason") or "no reason given"), 80)
            yield "", f"{issue.id} {issue.issue_type} in {shorten(issue.page, 60)}: {reason}"
    yield "Notes", f"{queues.open_notes:,}"
    yield "Closed issues", _counted({_ENDINGS.get(name, name): count for name, count in queues.endings.items()}, "0")
    if sample := status.sample:
        interval = f"95% interval: {sample.low:.0%} to {sample.high:.0%}"
        drawn = f"{sample.size:,} judged, drawn on {sample.ts[:10]}"
        yield "Judged sample", f"about {sample.share:.0%} of the facts hold ({interval}; {drawn})"
    else:
        yield "Judged sample", "none; `harness sample` estimates how many facts hold"
    waiting = {"pages": len(queues.given_up_pages), "claims (`harness review`)": status.claims_for_person}
    yield "For a person", _counted(waiting, "nothing")


def _counted(counts: Mapping[str, int], otherwise: str) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count) or otherwise
