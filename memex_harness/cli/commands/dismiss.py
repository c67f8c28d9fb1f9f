import click

from memex_harness.cli.options import Invocation, common_options, one_line
from memex_harness.findings import Finding
from memex_harness.output.terminal import counted, progress, say_waiting, styled, warn


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option(
    "--reason", "-m", default="", type=one_line, metavar="TEXT", help="Why they are false alarms. The ledger keeps it."
)
@click.option("--undo", is_flag=True, help="Take dismissals back.")
@common_options
def command(invocation: Invocation, ids: tuple[str, ...], reason: str, undo: bool) -> None:
    """Mark findings as false alarms. Each stays quiet until its words, its citation or its source change.

    This is for people; the wiki's agent uses `dispute`.
    An ID is one that `scan`, `issues` or the report shows, or its first few characters.
    """
    from memex_harness.sweep.dismissal import dismiss
    from memex_harness.wiki import Wiki

    def scan() -> list[Finding]:
        """As `scan` shows them, with or without --deep."""
        with progress("Scanning") as advance:
            results = [
                page.result
                for deep in (True, False)
                for page in Wiki(invocation.layout, invocation.settings, deep=deep).survey(None, advance).pages
            ]
        return list({finding.id: finding for result in results for finding in result.findings}.values())

    if undo and reason:
        raise click.UsageError("--reason says why an issue is dismissed, so it does not go with --undo")
    issues, tasks, _ = dismiss(invocation.layout, invocation.settings, ids, undo, say_waiting, reason, scan)
    for issue in issues:
        was_dismissed = issue.is_dismissed
        if undo:
            outcome = "Opened again" if was_dismissed else "Was not dismissed"
        else:
            outcome = "Already dismissed" if was_dismissed and not reason else "Dismissed"
        finding = issue.finding
        click.echo(styled(f"{outcome}: {issue.id} {finding.issue_type} in {issue.page}, line {finding.line_no}"))
    if tasks.withdrawn:
        click.echo(f"Withdrew {counted(tasks.withdrawn, 'task')}.")
    for problem in tasks.problems:
        warn(problem)
