import dataclasses
from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines, styled, warn
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from memex_harness.index.search import SearchResult


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=click.IntRange(min=1), default=10, show_default=True, help="The most results.")
@format_option("json", "jsonl")
@common_options
def command(invocation: Invocation, query: tuple[str, ...], limit: int, output_format: str) -> None:
    """Find source paragraphs with their PNs, lines of source files, or passages of a brain."""
    results = _search(invocation, readable(" ".join(query)), limit)
    records = [dataclasses.asdict(result) for result in results]
    if output_format != "text":
        print_json_lines([records] if output_format == "json" else records)
        return
    for result in results:
        place = result.pn or f"{result.page}:{result.line_no}"
        label = result.page if result.pn and not result.line_no else result.zone.replace("_", " ")
        click.echo(f"{styled(place, bold=True)}  {styled(f'{label}  {result.score:.2f}', dim=True)}")
        click.echo(f"  {styled(' '.join(result.text.split()))}\n")
    if not results:
        warn("nothing found")


def _search(invocation: Invocation, query: str, limit: int) -> list["SearchResult"]:
    from memex_harness.formats.discovery import open_format
    from memex_harness.text.terms import terms

    if not terms(query):
        raise HarnessError("the query has no words")
    wiki = open_format(invocation.layout)
    results, problems = wiki.search(query, limit, invocation.settings)
    for problem in [*wiki.catalog.problems, *problems]:
        warn(f"not searched: {problem}")
    return results
