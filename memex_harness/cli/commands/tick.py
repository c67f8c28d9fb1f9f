from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.output.terminal import counted, print_json_lines, progress, say_waiting, warn

if TYPE_CHECKING:
    from memex_harness.sweep.tick_report import TickReport

_PROBLEMS_SHOWN = 20


@click.command()
@click.option("--deep", is_flag=True, help="Also have the judge settle the uncertain claims, and act on its verdicts.")
@format_option("json")
@common_options
def command(invocation: Invocation, deep: bool, output_format: str) -> None:
    """Scan the pages that changed, record their issues, and queue the repairs.

    Whatever could not be checked is named on stderr and tried again by the next tick.
    """
    report, review = _tick(invocation), None
    if deep:
        from memex_harness.cli.judging import judging_progress, print_report, raise_if_only_failures
        from memex_harness.judge.review import run_deep

        with judging_progress() as advance:
            review = run_deep(invocation.layout, invocation.settings, progress=advance)
        report = _tick(invocation).after(report)
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        warn(problem)
    if len(report.problems) > _PROBLEMS_SHOWN:
        warn(f"and {counted(len(report.problems) - _PROBLEMS_SHOWN, 'more problem')}; --format json lists them all")
    if output_format == "json":
        print_json_lines([report.to_record() | ({"deep": review.to_record()} if review else {})])
    else:
        _print(report)
        if review:
            print_report(review)
    if review:
        raise_if_only_failures(review)


def _tick(invocation: Invocation) -> "TickReport":
    from memex_harness.sweep.tick import tick

    with progress("Scanning") as advance:
        return tick(invocation.opened, progress=advance, on_wait=say_waiting)


def _print(report: "TickReport") -> None:
    if any(report.counts.values()):
        retired = f", {report.issues_retired:,} closed with no repair" * bool(report.issues_retired)
        click.echo(f"Read {counted(report.actions_read, 'action')}; scanned {counted(report.pages_scanned, 'page')}.")
        click.echo(f"Issues: {report.issues_opened:,} opened, {report.issues_fixed:,} fixed{retired}.")
        click.echo(f"Tasks: {report.tasks_written:,} written, {report.tasks_withdrawn:,} withdrawn.")
    else:
        click.echo("Nothing new.")
    if report.backlog.held:
        click.echo(f"Kept for a later tick: {counted(report.backlog.held, 'page')}; `harness status` says why.")
    if report.issues_opened:
        click.echo("`harness issues` lists them.")
