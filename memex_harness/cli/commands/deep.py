from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from memex_harness.cli.judging import (
    engine_option,
    judging_progress,
    print_report,
    raise_if_only_failures,
    tick_now,
)
from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.output.terminal import counted, print_json_lines, warn

if TYPE_CHECKING:
    from memex_harness.judge.scanned_claims import Scope
    from memex_harness.settings.judge import EngineName

_DEPTHS = {"uncertain": "The uncertain claims", "all": "Every claim (--all)"}


@click.command()
@click.option("--all", "everything", is_flag=True, help="Go on to the claims that passed and those already flagged.")
@click.option("--dry-run", is_flag=True, help="Show what would be asked and what it would cost. Ask and write nothing.")
@engine_option("Ask this engine first, whatever the routes say.")
@format_option("json")
@common_options
def command(
    invocation: Invocation, everything: bool, dry_run: bool, engine: "EngineName | None", output_format: str
) -> None:
    """Have the judge read claims for their meaning, and queue the repair of those it finds unbacked.

    The local model reads every claim. Any other engine then takes the uncertain ones, the most doubtful first.
    """
    from memex_harness.judge.review import run_deep
    from memex_harness.judge.router import EngineRouter

    scope: Scope = "all" if everything else "uncertain"
    if dry_run:
        _show_estimate(invocation, engine, scope, output_format)
        return
    layout, settings = invocation.layout, invocation.settings
    if everything and not EngineRouter(settings.judge, private=layout.private, first=engine).judges:
        warn("--all adds nothing, since the local model reads every claim anyway; --engine names a stronger one")
    # A wiki's first tasks wait for the review, which may withdraw some.
    before = tick_now(invocation, quiet=True) if layout.harness_dir.is_dir() else {}
    with judging_progress() as advance:
        report = run_deep(layout, settings, engine=engine, scope=scope, progress=advance)
    ticked = tick_now(invocation)
    raise_if_only_failures(report)
    if output_format == "json":
        print_json_lines([report.to_record() | ticked])
        return
    print_report(report)
    if any(totals := [before.get(name, 0) + ticked[name] for name in ("issues_opened", "tasks_written")]):
        click.echo("Issues opened: {:,}. Tasks written: {:,}.".format(*totals))


def _show_estimate(invocation: Invocation, engine: "EngineName | None", scope: "Scope", output_format: str) -> None:
    from memex_harness.judge.estimate import estimate

    plan = estimate(invocation.auditor, engine)
    if output_format == "json":
        chosen = {name: value for name, value in asdict(plan.depths[scope]).items() if name != "claims"}
        print_json_lines([{"uncertain": plan.depths["uncertain"].claims} | chosen | asdict(plan)])
        return
    for name, abilities in plan.engines.items():
        click.echo(f"{name} {abilities}.")
    click.echo()
    if "local" in plan.engines:
        click.echo(f"The local model has {counted(plan.to_read, 'claim')} to read.")
    if plan.engines.keys() == {"local"}:
        uncertain, everything = (cost.claims for cost in plan.depths.values())
        click.echo(f"Uncertain now: {uncertain:,} of {everything:,}. No other engine is named, so nothing is spent.")
        click.echo("`harness deep --dry-run --engine NAME` gives the cost of another engine.")
        return
    for depth, cost in plan.depths.items():
        firsts = ", ".join(f"{count:,} to {name}" for name, count in cost.first_engines.items()) or "none"
        price = f"from ${cost.least_cost:.4f} to ${cost.most_cost:.4f}"
        price = price if cost.least_cost < cost.most_cost else f"about ${cost.most_cost:.4f}"
        click.echo(f"{_DEPTHS[depth]}: {cost.claims:,} undecided. It would send {firsts}, and cost {price}.")
    click.echo(f"The budget leaves this run {counted(plan.budget_claims, 'claim')} and ${plan.budget_cost:.2f}.")
