from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from memex_harness.cli.judging import engine_option, judging_progress, print_report, raise_if_only_failures, tick_now
from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import grouped
from memex_harness.output.terminal import counted, print_json_lines, say_waiting, warn

if TYPE_CHECKING:
    from memex_harness.settings.judge import EngineName
    from memex_harness.store.sample import Sample, SampledShare

_SIZE = 100


@click.command()
@click.option("--size", type=click.IntRange(min=1), metavar="N", help=f"Draw so many anew.  [at first: {_SIZE}]")
@click.option("--seed", type=click.IntRange(0, 2**32), metavar="N", help="Draw anew with this seed.  [at first: 0]")
@engine_option("Ask this engine first, whatever the routes say.")
@format_option("json")
@common_options
def command(
    invocation: Invocation, size: int | None, seed: int | None, engine: "EngineName | None", output_format: str
) -> None:
    """Measure the share of the wiki's citations that hold, on a random sample.

    It draws a sample if there is none, and has any engine but the local model judge what is left of it.
    """
    from memex_harness.judge.review import run_deep
    from memex_harness.judge.router import EngineRouter
    from memex_harness.store.sample import sampled_share

    if engine == "local":
        raise click.UsageError("the local model is too weak to judge a sample; name another engine")
    layout, settings = invocation.layout, invocation.settings
    has_judge = EngineRouter(settings.judge, private=layout.private, first=engine).judges
    sample, report = _sample(invocation, size, seed), None
    if has_judge:
        with judging_progress() as advance:
            report = run_deep(layout, settings, engine=engine, scope="sample", progress=advance)
        tick_now(invocation)
        raise_if_only_failures(report)
    share = sampled_share(layout)
    if output_format == "json":
        drawn = {"drawn": len(sample.drawn), "citations": sample.citations, "seed": sample.seed}
        print_json_lines([drawn | {"estimate": share and asdict(share), "deep": report and report.to_record()}])
        return
    click.echo(f"The sample has {len(sample.drawn):,} of {counted(sample.citations, 'citation')} (seed {sample.seed}).")
    if report:
        print_report(report)
    if share:
        click.echo(_in_words(share))
    if not share or share.unread or share.unsure:
        click.echo(
            "To judge what is left: `harness sample --engine NAME`, `harness skill claims --sample`, "
            "or `harness review --show sample`."
        )


def _sample(invocation: Invocation, size: int | None, seed: int | None) -> "Sample":
    from memex_harness.judge.sampling import draw_sample
    from memex_harness.store.lock import wiki_lock
    from memex_harness.store.sample import read_sample, save_sample

    if size is None and seed is None and (stored := read_sample(invocation.layout)):
        return stored
    sample, problems = draw_sample(invocation.auditor, size or _SIZE, seed or 0)
    for problem in grouped(problems):
        warn(problem)
    with wiki_lock(invocation.layout, say_waiting):
        save_sample(invocation.layout, sample)
    return sample


def _in_words(share: "SampledShare") -> str:
    partly = f" and {share.partial:,} in part" * bool(share.partial)
    return (
        f"About {share.share:.0%} of the citations hold (95% interval: {share.low:.0%} to {share.high:.0%}). "
        f"Of {share.size:,} decided by {', '.join(share.judges)}, {share.holding:,} hold{partly}."
    )
