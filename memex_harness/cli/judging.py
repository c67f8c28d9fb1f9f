"""What the judge's commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memex_harness.cli.options import Invocation
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import counted, progress, say_waiting, styled, warn

if TYPE_CHECKING:
    from memex_harness.judge.review_run import DeepReport

_REASONS_SHOWN = 3


def engine_option(description: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    names = click.Choice(["local", "jev", "laya", "skill", "chat"], case_sensitive=False)
    return click.option("--engine", type=names, help=description)


def is_private(invocation: Invocation, files: Sequence[Path]) -> bool:
    """For a command that needs no wiki: whether it is run in a private one, or on its files."""
    places = [Path.cwd(), invocation.wiki or Path.cwd(), *files]
    return any(invocation.settings.for_wiki(place).private for place in places)


def tick_now(invocation: Invocation, *, quiet: bool = False) -> dict[str, int]:
    """Brings the queues up to date with the pages and the verdicts."""
    from memex_harness.sweep.tick import tick

    with progress("Scanning") as advance:
        report = tick(invocation.layout, invocation.settings, progress=advance, on_wait=say_waiting)
    if report.problems and not quiet:
        warn(f"{counted(len(report.problems), 'problem')} that harness tick lists; the first: {report.problems[0]}")
    return {"issues_opened": report.issues_opened, "tasks_written": report.tasks_written}


def print_report(report: "DeepReport") -> None:
    cost = f", for about ${report.cost:.4f}" if report.cost else ""
    click.echo(
        f"{counted(report.asked, 'claim')} judged{cost}: {report.confirmed} confirmed, {report.cleared} cleared."
    )
    if report.waiting:
        click.echo(f"Waiting for a person (harness review): {report.waiting}")
        for reason, count in report.reasons.most_common(_REASONS_SHOWN):
            click.echo(styled(f"{count:7}  {reason}"))
    if report.deferred:
        click.echo(f"Left for a later run, since the budget is spent (judge.budget): {report.deferred}")
    if report.dropped:
        click.echo(f"Dropped, since their text changed meanwhile: {report.dropped}")


def raise_if_only_failures(report: "DeepReport") -> None:
    if report.failed_engines and not report.asked:
        raise HarnessError(f"no claim was judged, and none is lost: {report.problems[-1]}")
    for problem in report.problems:
        warn(problem)
