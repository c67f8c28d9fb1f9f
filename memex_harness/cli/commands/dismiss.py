import click

from memex_harness.cli.options import Invocation, common_options
from memex_harness.output.terminal import counted, say_waiting, styled, warn


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--undo", is_flag=True, help="Open dismissed issues again.")
@common_options
def command(invocation: Invocation, ids: tuple[str, ...], undo: bool) -> None:
    """Mark issues as false positives. Each stays quiet until its text changes.

    An ID is one that `harness issues` shows, or its first few characters.
    """
    from memex_harness.store.ledger import DISMISSED
    from memex_harness.sweep.dismissal import dismiss

    issues, tasks = dismiss(invocation.layout, invocation.settings, ids, undo, say_waiting)
    for issue in issues:
        was_dismissed = issue.status == DISMISSED
        if undo:
            outcome = "Opened again" if was_dismissed else "Was not dismissed"
        else:
            outcome = "Already dismissed" if was_dismissed else "Dismissed"
        finding = issue.finding
        click.echo(styled(f"{outcome}: {issue.id} {finding.issue_type} in {issue.page}, line {finding.line_no}"))
    if tasks.withdrawn:
        click.echo(f"Withdrew {counted(tasks.withdrawn, 'task')}.")
    for problem in tasks.problems:
        warn(problem)
