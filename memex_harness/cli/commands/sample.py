from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from memex_harness.cli.judging import engine_option, judging_progress, print_report, raise_if_only_failures, tick_now
from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import grouped
from memex_harness.output.terminal import counted, print_json_lines, styled, warn

if TYPE_CHECKING:
    from memex_harness.settings.judge import EngineName
    from memex_harness.store.sample import KindShare, SampledShare

_SIZE = 100
_KINDS = {"quote": "Quotes", "cited": "Cited prose", "uncited": "Uncited prose"}
_CAUSES_SHOWN = 5


@click.command()
@click.option("--size", type=click.IntRange(min=1), metavar="N", help=f"Draw so many anew.  [at first: {_SIZE}]")
@click.option("--seed", type=click.IntRange(0, 2**32), metavar="N", help="Draw anew with this seed.  [at first: 0]")
@engine_option("Ask this engine first, whatever the routes say.")
@format_option("json")
@common_options
def command(
    invocation: Invocation, size: int | None, seed: int | None, engine: "EngineName | None", output_format: str
) -> None:
    """Measure the share of the wiki's facts that hold: quotes, cited prose and uncited prose, on a random sample.

    It draws a sample if there is none, and has any engine but the local model judge what is left of it.
    """
    from memex_harness.judge.review import run_deep
    from memex_harness.judge.router import EngineRouter
    from memex_harness.judge.sampling import draw_sample
    from memex_harness.store.sample import read_sample, sampled_share

    if engine == "local":
        raise click.UsageError("the local model is too weak to judge a sample; name another engine")
    layout, settings = invocation.layout, invocation.settings
    has_judge = EngineRouter(settings.judge, private=layout.private, first=engine).judges
    sample, report = read_sample(layout) if size is None and seed is None else None, None
    if not sample:
        sample, problems = draw_sample(invocation.auditor, size or _SIZE, seed or 0)
        for problem in grouped(problems):
            warn(problem)
    if has_judge:
        with judging_progress() as advance:
            report = run_deep(layout, settings, engine=engine, scope="sample", progress=advance)
        tick_now(invocation)
        raise_if_only_failures(report)
    share, facts = sampled_share(layout), sum(sample.facts.values())
    left_out = Counter(share.left_out if share else sample.left_out)
    if output_format == "json":
        drawn = {"drawn": len(sample.drawn), "citations": facts, "facts": sample.facts, "seed": sample.seed}
        drawn["left_out"] = left_out
        print_json_lines([drawn | {"estimate": share and asdict(share), "deep": report and report.to_record()}])
        return
    click.echo(f"The sample has {len(sample.drawn):,} of {counted(facts, 'fact')} (seed {sample.seed}).")
    if report:
        print_report(report)
    if share:
        _print_share(share)
    if left_out:
        click.echo(f"Left out, and so not measured: {counted(left_out.total(), 'sentence')}")
        for cause, count in left_out.most_common(_CAUSES_SHOWN):
            click.echo(styled(f"{count:7,}  {cause}"))
    if not share or share.unread or share.unsure:
        click.echo(
            "To judge what is left: `harness sample --engine NAME`, `harness skill claims --sample`, "
            "or `harness review --show sample`."
        )


def _print_share(share: "SampledShare") -> None:
    click.echo(f"About {share.share:.0%} of the facts hold {_details(share)}; judged by {', '.join(share.judges)}.")
    for kind, part in share.kinds.items() if len(share.kinds) > 1 else ():
        click.echo(f"  {_KINDS[kind]}, about {part.facts:,}: {part.share:.0%} {_details(part)}")


def _details(share: "KindShare") -> str:
    partly = f" and {share.partial:,} in part" * bool(share.partial)
    return f"(95% interval: {share.low:.0%} to {share.high:.0%}), from {share.holding:,} of {share.size:,}{partly}"
