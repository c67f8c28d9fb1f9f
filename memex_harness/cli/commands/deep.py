from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from memex_harness.cli import judging
from memex_harness.cli.options import Invocation, common_options, format_option, pages_argument
from memex_harness.output.terminal import counted, dollars, print_json_lines, roughly, warn

if TYPE_CHECKING:
    from memex_harness.judge.docket import Scope
    from memex_harness.judge.estimate import Estimate
    from memex_harness.settings.judge import EngineName

_DEPTHS = {"uncertain": "The uncertain claims", "issues": "With the flagged (--issues)", "all": "Every claim (--all)"}


@click.command()
@pages_argument
@judging.issues_option
@judging.all_option
@click.option("--dry-run", is_flag=True, help="Show the tokens and the price. Ask and write nothing.")
@judging.engine_option("Ask this engine first, whatever the routes say.")
@format_option("json")
@common_options
def command(
    invocation: Invocation,
    pages: tuple[str, ...],
    issues: bool,
    everything: bool,
    dry_run: bool,
    engine: "EngineName | None",
    output_format: str,
) -> None:
    """Have the judge read claims for their meaning, and queue the repair of those it finds unbacked.

    The local model reads first. Any other engine then takes the uncertain claims, a page at a time.
    """
    from memex_harness.judge.estimate import estimate
    from memex_harness.judge.review import run_deep
    from memex_harness.judge.router import EngineRouter

    scope, slugs = judging.scope_of(issues, everything), judging.slugs_named(invocation, pages)
    if dry_run:
        _show_estimate(estimate(invocation.auditor, engine, scope, slugs), scope, output_format)
        return
    layout, settings = invocation.layout, invocation.settings
    if scope != "uncertain" and not EngineRouter(settings.judge, private=layout.private, first=engine).judges:
        warn(f"--{scope} adds nothing to what the local model reads; --engine names a stronger one")
    # A wiki's first tasks wait for the review, which may withdraw some.
    before = judging.tick_now(invocation, quiet=True) if layout.harness_dir.is_dir() else {}
    with judging.judging_progress() as advance:
        report = run_deep(layout, settings, engine=engine, scope=scope, slugs=slugs, progress=advance)
    ticked = judging.tick_now(invocation)
    judging.raise_if_only_failures(report)
    if output_format == "json":
        print_json_lines([report.to_record() | ticked])
        return
    judging.print_report(report)
    if any(totals := [before.get(name, 0) + ticked[name] for name in ("issues_opened", "tasks_written")]):
        click.echo("Issues opened: {:,}. Tasks written: {:,}.".format(*totals))


def _show_estimate(plan: "Estimate", scope: "Scope", output_format: str) -> None:
    if output_format == "json":
        chosen = {name: value for name, value in asdict(plan.depths[scope]).items() if name != "claims"}
        print_json_lines([{"uncertain": plan.depths["uncertain"].claims} | chosen | asdict(plan)])
        return
    for name, abilities in plan.engines.items():
        click.echo(f"{name} {abilities}.")
    click.echo()
    if "local" in plan.engines:
        click.echo(f"The local model has {counted(plan.to_read, 'claim')} to read.")
    if plan.assumed_prices:
        prices = "${:g} for a million tokens in and ${:g} out".format(*plan.assumed_prices)
        click.echo(f"No other engine is named, so nothing is spent. For a hosted model at {prices}:")
    for depth, cost in plan.depths.items():
        firsts = ", ".join(f"{count:,} to {name}" for name, count in cost.first_engines.items()) or "none"
        least, most = dollars(cost.least_cost), dollars(cost.most_cost)
        price = most if least == most else f"{least} to {most}"
        tokens = f"about {roughly(cost.tokens_in)} tokens in and {roughly(cost.tokens_out)} out"
        click.echo(
            f"{_DEPTHS[depth]}: {cost.claims:,} undecided. It would send {firsts}, in {tokens}, and cost {price}."
        )
    click.echo(f"The budget leaves this run {counted(plan.budget_claims, 'claim')} and {dollars(plan.budget_cost)}.")
    if plan.assumed_prices:
        click.echo("Your own agent can be the judge, with no key: `harness skill install`.")
