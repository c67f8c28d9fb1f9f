from typing import Any

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines, say_waiting, styled, warn


@click.command()
@click.option("--last", type=click.IntRange(min=1), metavar="N", help="List the last N records instead.")
@click.option("--delete", "doomed", multiple=True, metavar="ID", help="Delete a record. Nothing else ever does.")
@format_option("json")
@common_options
def command(invocation: Invocation, last: int | None, doomed: tuple[str, ...], output_format: str) -> None:
    """Show each engine's share, latency, confidence and agreement with human review."""
    from collections import deque

    from memex_harness.judge.track_record import track_record
    from memex_harness.store.journal import Journal
    from memex_harness.store.lock import wiki_lock
    from memex_harness.text.normalise import shorten

    journal = Journal(invocation.layout)
    if doomed:
        with wiki_lock(invocation.layout, say_waiting):
            if unknown := sorted(set(doomed) - {entry.id for entry in journal.entries()}):
                raise HarnessError(f"{journal.path}: no record has the id {unknown[0]}; see harness journal --last 20")
            journal.delete(doomed)
        click.echo(f"Deleted {', '.join(doomed)}.")
    elif last and output_format == "json":
        print_json_lines([list(deque(journal.entries(), last))])
    elif last:
        for entry in deque(journal.entries(), last):
            engines = "+".join(dict.fromkeys(call.engine for call in entry.calls))
            by = {"review": "person", "dispute": "the wiki's agent"}.get(entry.type, engines)
            said = f"{entry.outcome or 'answered'} ({by}){f' ×{entry.repeats}' if entry.repeats > 1 else ''}"
            click.echo(styled(f"{entry.id}  {entry.ts}  {said}  {shorten(entry.scene, 60)}"))
    elif output_format == "json":
        print_json_lines([track_record(journal.entries(), invocation.settings.judge.journal)])
    else:
        _print_track_record(track_record(journal.entries(), invocation.settings.judge.journal), invocation)
    for problem in journal.problems:
        warn(problem)


def _print_track_record(record: dict[str, Any], invocation: Invocation) -> None:
    if not record["engines"] and not record["reviewed"]:
        click.echo("The journal has no decisions yet; harness deep makes them.")
        return
    rows = [("engine", "questions", "share", "acted", "fallbacks", "latency", "confidence", "agreed", "leanings")]
    rows += [
        (
            name,
            str(engine["questions"]),
            _shown(engine["share"], "{:.0%}"),
            str(engine["acted"]),
            str(engine["fallbacks"]),
            _shown(engine["median_latency_ms"], "{:.0f} ms"),
            _shown(engine["mean_confidence"], "{:.2f}"),
            _shown(engine["agreement"], f"{{:.0%}} of {engine['reviewed']}"),
            _shown(engine["leanings_agreement"], f"{{:.0%}} of {engine['leanings_reviewed']}"),
        )
        for name, engine in record["engines"].items()
    ]
    for name, *figures in rows:
        click.echo(styled(f"{name:<7}" + "".join(f"{figure:>12}" for figure in figures)))
    bar = invocation.settings.judge.journal
    agreement = _shown(record["agreement"], ", with {:.0%} agreement").lstrip("-")
    click.echo(f"\n{record['decisions']} decisions. {record['reviewed']} that were acted on are reviewed{agreement}.")
    click.echo(
        "Precedents are in use."
        if record["precedents_in_use"]
        else f"Precedents start at {bar.precedents_from_reviews} reviewed with {bar.precedents_from_agreement:.0%} "
        "agreement (harness review --show settled)."
    )


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else form.format(value)
