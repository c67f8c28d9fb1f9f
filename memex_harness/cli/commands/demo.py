import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation, common_options
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import SEVERITY_COLOURS, styled

if TYPE_CHECKING:
    from memex_harness.layout import Layout


@click.command(short_help="Run the whole loop on three small bundled wikis.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Leave the copies in this folder.")
@click.option("--no-repair", is_flag=True, help="Stop once the repairs are queued, so that the faults stay.")
@click.option(
    "--only", "--language", type=click.Choice(["zh", "en", "llm-wiki"], case_sensitive=False), help="Only this wiki."
)
@common_options
def command(_invocation: Invocation, keep: Path | None, no_repair: bool, only: str | None) -> None:
    """Find, queue, repair and verify the faults of three bundled wikis, in temporary copies.

    They are a Chinese and an English memex wiki, and an LLM wiki.
    It needs no model and no key, and uses neither your wiki nor your settings.
    """
    from memex_harness.demo.copies import TITLES, demo_wikis

    with demo_wikis([only] if only else list(TITLES), keep) as wikis:
        for name, layout in wikis.items():
            click.echo(styled(f"══ {TITLES[name]} ({name}) ══", bold=True))
            _find_and_queue(layout)
            if not no_repair:
                _repair_and_verify(layout)
            click.echo()
    if keep:
        click.echo("The copies are kept. Try:")
        for other in ("scan", "issues", "status", "doctor"):
            click.echo(styled(f"  harness {other} --wiki {shlex.quote(str(layout.root))}"))
    else:
        click.echo("To try other commands on these wikis: harness demo --keep DIR --no-repair")


def _find_and_queue(layout: "Layout") -> None:
    from memex_harness.settings import Settings
    from memex_harness.store.ledger import Ledger
    from memex_harness.store.task_file import TaskFile
    from memex_harness.sweep.tick import tick
    from memex_harness.wiki import Wiki

    report = tick(Wiki(layout, Settings()))
    _step(f"1. Found: a tick scanned {report.pages_scanned} articles and opened {report.issues_opened} issues")
    findings = [issue.finding for issue in Ledger(layout).issues()]
    for finding in sorted(findings, key=lambda finding: (finding.page, finding.line_no)):
        kind = styled(finding.issue_type, fg=SEVERITY_COLOURS[finding.severity])
        click.echo(f"  {kind} {finding.page}:{finding.line_no}  {finding.content}")
        click.echo(styled(f"      {finding.detail}", dim=True))
    _step(f"2. Queued: {report.tasks_written} tasks in queue.md, one for each page")
    for number, task in enumerate(TaskFile(layout.queue_file).tasks):
        # One note in full is enough to show what the butler is told.
        click.echo(f"  - [ ] P2 {task.verb} | {task.name} | …" if number else f"  {task.line.decode()}")


def _repair_and_verify(layout: "Layout") -> None:
    from memex_harness.demo.butler import StandInButler
    from memex_harness.ops.status import view_queues
    from memex_harness.settings import Settings
    from memex_harness.sweep.tick import tick
    from memex_harness.wiki import Wiki

    _step("3. Repaired: a stand-in for the butler followed the tasks")
    for repair in StandInButler(layout).work_off_queue():
        click.echo(f"  {repair.page}:{repair.line_no}")
        click.echo(styled(f"    - {repair.before}", fg="red"))
        if repair.after:
            click.echo(styled(f"    + {repair.after}", fg="green"))
    report = tick(Wiki(layout, Settings()))
    left = sum(view_queues(layout, Settings()).open_by_type.values())
    _step(
        f"4. Verified: a tick rescanned {report.pages_scanned} pages; {report.issues_fixed} issues fixed, {left} open"
    )
    if left:
        raise HarnessError("the demo's repairs were not all verified; this is a bug")


def _step(title: str) -> None:
    click.echo(f"\n{styled(title, bold=True)}")
