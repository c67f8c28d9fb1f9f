"""What the judge's commands share."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memex_harness.cli.options import Invocation
from memex_harness.errors import HarnessError, Problem
from memex_harness.output.terminal import counted, progress, say_waiting, styled, warn

if TYPE_CHECKING:
    from memex_harness.audit.auditor import Auditor
    from memex_harness.audit.results import PageResult
    from memex_harness.judge.report import DeepReport

_REASONS_SHOWN = 3
_SECONDS_BETWEEN_LINES = 30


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


@contextlib.contextmanager
def judging_progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. Elsewhere a line now and then, since a first reading may take an hour."""
    said_at = time.monotonic()

    def say(done: int, total: int) -> None:
        nonlocal said_at
        if done < total and time.monotonic() - said_at >= _SECONDS_BETWEEN_LINES:
            said_at = time.monotonic()
            warn(f"judged {done:,} of {counted(total, 'claim')}; if stopped, it goes on from here")

    with progress("Judging") as advance:
        yield advance if sys.stderr.isatty() else say


def judged(auditor: "Auditor", results: Sequence["PageResult"]) -> tuple[list["PageResult"], list[Problem]]:
    """The same pages once the judge has read them. Nothing is written in the wiki."""
    from memex_harness.judge.review import review_in_cache
    from memex_harness.wiki import Wiki

    # The judge starts from the scan's own findings, which these may no longer be.
    saved = auditor.scan([result.slug for result in results if result.draft is None])
    scanned = [next(saved) if each.draft is None else auditor.scan_text(each.slug, each.draft) for each in results]
    with judging_progress() as advance:
        problems = review_in_cache(auditor, scanned, advance)
    ruled = list(map(Wiki(auditor, deep=True).ruled, scanned))
    auditor.save_ruled()
    return ruled, problems


def print_report(report: "DeepReport") -> None:
    cost = f", for about ${report.cost:.4f}" if report.cost else ""
    partial = f", {report.partial:,} partly backed" if report.partial else ""
    outcomes = f"{report.confirmed:,} confirmed, {report.cleared:,} cleared{partial}"
    if report.asked and not (
        report.confirmed or report.cleared or report.partial or report.doubted or report.withdrawn
    ):
        outcomes = "the scan's results stand"
    click.echo(f"{counted(report.asked, 'claim')} judged{cost}: {outcomes}.")
    if report.doubted:
        click.echo(f"Passed by the scan, and now in doubt: {report.doubted}")
    if report.withdrawn:
        click.echo(f"Flagged by the scan, and now withdrawn: {report.withdrawn}")
    if report.waiting:
        click.echo(f"Waiting for a person (harness review): {report.waiting}")
        for reason, count in report.reasons.most_common(_REASONS_SHOWN):
            click.echo(styled(f"{count:7}  {reason}"))
    if report.deferred:
        click.echo(f"Left for a later run, since the budget is spent (judge.budget): {report.deferred}")
    if report.failed:
        click.echo(f"Left for a later run, since an engine failed on them: {report.failed}")
    if report.undecided:
        click.echo(f"Not decided, so the scan's result stands: {report.undecided}")
    if report.dropped:
        click.echo(f"Dropped, since their text changed meanwhile: {report.dropped}")


def raise_if_only_failures(report: "DeepReport") -> None:
    if report.failed_engines and not report.asked:
        raise HarnessError(f"no claim was judged, and none is lost: {report.problems[-1]}")
    for problem in report.problems:
        warn(problem)
