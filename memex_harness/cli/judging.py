"""What the judge's commands share."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memex_harness.cli.options import Invocation
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import counted, dollars, progress, say_waiting, styled, warn

if TYPE_CHECKING:
    from memex_harness.judge.docket import Scope
    from memex_harness.judge.recording import ReviewReport

_REASONS_SHOWN = 3
_SECONDS_BETWEEN_LINES = 30
_MANY_PAGES = 200
_ASIDES = {
    "rewritten": "With a repair from the judge (harness fix --judged)",
    "doubted": "Passed by the scan, and now in doubt",
    "withdrawn": "Flagged by the scan, and now withdrawn",
    "deferred": "Left for a later run, since the budget is spent (judge.budget)",
    "failed": "Left for a later run, since an engine failed on them",
    "undecided": "Not decided, so the scan's result stands",
    "dropped": "Dropped, since their text changed meanwhile",
    "waiting": "Waiting for a person (harness review)",
}


def engine_option(description: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    names = click.Choice(["local", "jev", "laya", "skill", "chat"], case_sensitive=False)
    return click.option("--engine", type=names, help=description)


issues_option = click.option("--issues", is_flag=True, help="Also the claims that the scan has flagged, to mend them.")
all_option = click.option("--all", "everything", is_flag=True, help="Also those, and the claims that passed.")


def scope_of(issues: bool, everything: bool) -> "Scope":
    return "all" if everything else "issues" if issues else "uncertain"


def slugs_named(invocation: Invocation, pages: Sequence[str]) -> list[str] | None:
    """None for every page."""
    from memex_harness.wiki.selection import Selection

    if not pages:
        return None
    if (selection := Selection(invocation.auditor, pages)).drafts:
        raise HarnessError("a draft is no page of the wiki; `harness scan --deep` judges drafts")
    return selection.slugs


def is_private(invocation: Invocation, files: Sequence[Path]) -> bool:
    """For a command that needs no wiki: whether it is run in a private one, or on its files."""
    places = [Path.cwd(), invocation.wiki or Path.cwd(), *files]
    return any(invocation.settings.for_wiki(place).private for place in places)


def tick_now(invocation: Invocation, *, quiet: bool = False) -> dict[str, int]:
    """Brings the queues up to date with the pages and the verdicts."""
    from memex_harness.sweep.tick import tick

    if not invocation.layout.issues_file.exists() and len(invocation.auditor.catalog.articles) > _MANY_PAGES:
        warn("recording the whole wiki's issues for the first time, which may take a minute")
    with progress("Scanning") as advance:
        report = tick(invocation.opened, progress=advance, on_wait=say_waiting)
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


def print_report(report: "ReviewReport") -> None:
    spent = [f"{report.tokens:,} tokens"] * bool(report.tokens) + [dollars(report.cost)] * bool(report.cost)
    finer = {"partly backed": report.partial, "unsourced": report.unsourced, "comment": report.comment}
    outcomes = [f"{report.confirmed:,} confirmed", f"{report.cleared:,} cleared"]
    outcomes += [f"{count:,} {name}" for name, count in finer.items() if count]
    if report.asked and sum(report.counts().values()) == report.asked:
        outcomes = ["the scan's results stand"]
    price = f", for {' and '.join(spent)}" if spent else ""
    click.echo(f"{counted(report.asked, 'claim')} judged{price}: {', '.join(outcomes)}.")
    for name, label in _ASIDES.items():
        if count := getattr(report, name):
            click.echo(f"{label}: {count:,}")
    for reason, count in report.reasons.most_common(_REASONS_SHOWN):
        click.echo(styled(f"{count:7}  {reason}"))


def raise_if_only_failures(report: "ReviewReport") -> None:
    if report.failed_engines and not report.asked:
        raise HarnessError(f"no claim was judged, and none is lost: {report.problems[-1]}")
    for problem in report.problems:
        warn(problem)
