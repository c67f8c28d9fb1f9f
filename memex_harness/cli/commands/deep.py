from typing import TYPE_CHECKING

import click

from memex_harness.cli.judging import engine_option, print_report, raise_if_only_failures, tick_now
from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.output.terminal import print_json_lines, progress

if TYPE_CHECKING:
    from memex_harness.settings.judge import EngineName


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would be asked and what it would cost. Ask and write nothing.")
@engine_option("Ask this engine first, whatever the routes say.")
@format_option("json")
@common_options
def command(invocation: Invocation, dry_run: bool, engine: "EngineName | None", output_format: str) -> None:
    """Have the judge settle the uncertain claims, and queue the repair of those it confirms."""
    from memex_harness.judge.review import run_deep

    if dry_run:
        _show_estimate(invocation, engine, output_format)
        return
    tick_now(invocation, quiet=True)
    with progress("Judging") as advance:
        report = run_deep(invocation.layout, invocation.settings, engine=engine, progress=advance)
    ticked = tick_now(invocation)
    raise_if_only_failures(report)
    if output_format == "json":
        print_json_lines([report.to_record() | ticked])
        return
    print_report(report)
    if report.confirmed:
        click.echo(f"Issues opened: {ticked['issues_opened']}. Tasks written: {ticked['tasks_written']}.")


def _show_estimate(invocation: Invocation, engine: "EngineName | None", output_format: str) -> None:
    from memex_harness.judge.review import estimate

    plan = estimate(invocation.layout, invocation.settings, engine)
    if output_format == "json":
        print_json_lines([plan])
        return
    click.echo(f"{plan.uncertain} uncertain claims, of which {plan.to_ask} have an engine yet to ask.")
    for name, count in plan.first_engines.items():
        click.echo(f"{count:7}  go first to {name}")
    click.echo(f"Cost: from ${plan.least_cost:.4f} to ${plan.most_cost:.4f}.")
    click.echo(f"The budget leaves this run {plan.budget_claims} claims and ${plan.budget_cost:.2f}.")
