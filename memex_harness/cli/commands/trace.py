import os

import click

from memex_harness.cli.deep_survey import deep_option, judged
from memex_harness.cli.options import (
    Invocation,
    common_options,
    completeness,
    format_option,
    pages_argument,
    slug_option,
    warn_of,
)
from memex_harness.output.terminal import print_json_lines


@click.command()
@pages_argument
@slug_option
@deep_option
@format_option("jsonl")
@common_options
def command(invocation: Invocation, pages: tuple[str, ...], slug: str | None, deep: bool, output_format: str) -> int:
    """Show every sentence with its status and its best places in the sources.

    A PAGE is a slug, a file, a folder, or - for a draft on standard input; with none, every article is traced.
    Exits 2 if a file could not be read, or no sentence could be checked; otherwise 0.
    """
    found = invocation.survey(pages, slug, deep=deep)
    found = judged(invocation, found) if deep else found
    for page in found.pages:
        path = os.path.relpath(page.path, invocation.layout.root) if page.path else page.result.slug
        traces = page.result.traces()
        if output_format == "jsonl":
            print_json_lines({"path": path, **trace._asdict()} for trace in traces)
        else:
            from memex_harness.output.traced_page import traced_page

            click.echo("\n".join(traced_page(path, page, traces, invocation.auditor.format)))
    if output_format == "text":
        from memex_harness.output.overview import accounting

        click.echo("\n".join(accounting(found.pages)))
    warn_of(found)
    return completeness(found)
