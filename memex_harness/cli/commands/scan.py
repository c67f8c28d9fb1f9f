import sys
from typing import TYPE_CHECKING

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
from memex_harness.findings import SEVERITIES
from memex_harness.output.terminal import counted, print_json_lines, progress, warn
from memex_harness.traces import Tally

if TYPE_CHECKING:
    from memex_harness.wiki import Survey

_FEW = 5


@click.command()
@pages_argument
@slug_option
@deep_option
@click.option("--since", metavar="REF", help="Only the findings that this git commit's pages and sources do not give.")
@click.option(
    "--show",
    type=click.Choice(SEVERITIES, case_sensitive=False),
    help="The least severity to print.  [default: warning; info for jsonl]",
)
@click.option(
    "--fail-on",
    type=click.Choice([*SEVERITIES, "never"], case_sensitive=False),
    default="warning",
    show_default=True,
    help="The least severity that makes the exit status 1.",
)
@click.option(
    "--limit",
    type=click.IntRange(min=0),
    metavar="N",
    help=f"Print only the N worst findings as text; 0 prints all.  [default: {_FEW} for many pages on a terminal]",
)
@click.option("--articles-only", is_flag=True, help="Pass over files that are not the wiki's articles, as hooks need.")
@format_option("concise", "jsonl", "sarif", "github")
@common_options
def command(
    invocation: Invocation,
    pages: tuple[str, ...],
    slug: str | None,
    deep: bool,
    since: str | None,
    show: str | None,
    fail_on: str,
    limit: int | None,
    articles_only: bool,
    output_format: str,
) -> int:
    """Check pages and print the findings. Writes nothing in the wiki.

    A PAGE is a slug, a file, a folder, or - for a draft on standard input; with none, every article is checked.
    Exits 1 if there are issues; otherwise 2 if a file could not be read, or no sentence could be checked;
    otherwise 0.
    """
    found = invocation.survey(pages, slug, articles_only, deep)
    if since is not None:
        from memex_harness.wiki.since import new_since

        with progress(f"Scanning {since}") as advance:
            whole, found = found, new_since(invocation.opened, found, since, advance)
        if older := whole.issue_count - found.issue_count:
            warn(f"only what is new since {since} is given, and not {counted(older, 'older issue')}")
    found = judged(invocation, found, only_listed=since is not None) if deep else found
    tally = Tally.sum(page.result.tally for page in found.pages)
    least = show or ("info" if output_format == "jsonl" or fail_on == "info" else "warning")
    if output_format in ("jsonl", "sarif", "github"):
        _print_records(invocation, found, tally, SEVERITIES.index(least), output_format)
    else:
        from memex_harness.judge.spending import rough_price
        from memex_harness.output.overview import Overview
        from memex_harness.wiki.repairs import repairable_issues

        if limit is None:
            is_backlog = sys.stdout.isatty() and output_format == "text" and len(found.pages) > 1 and not show
            limit = _FEW if is_backlog else 0
        left_out = _print_text(found, SEVERITIES.index(least), limit, output_format == "concise")
        commands = invocation.command_lines(pages, has_drafts=bool(found.selection.drafts))
        results, settings = [page.result for page in found.pages], invocation.settings.judge
        price = None if invocation.layout.private else rough_price(results, settings)
        repairable = repairable_issues(invocation.opened, found)
        overview = Overview(found.pages, len(found.problems), commands, repairable, price, only_new=since is not None)
        click.echo(overview.text(left_out, info_is_shown=least == "info"))
    warn_of(found)
    failing = (*SEVERITIES, "never").index(fail_on)
    if any(finding.rank >= failing for page in found.pages for finding in page.result.findings):
        return 1
    # A commit that touches only a page of links to the web is not to be refused.
    return 0 if articles_only and not found.problems else completeness(found)


def _print_records(invocation: Invocation, found: "Survey", tally: Tally, least: int, output_format: str) -> None:
    shown = [(page, finding) for page in found.pages for finding in page.result.findings if finding.rank >= least]
    if output_format == "jsonl":
        print_json_lines(finding.to_record() for _, finding in shown)
    elif output_format == "github":
        from memex_harness.output.github import annotations
        from memex_harness.output.overview import worst_first

        for line in annotations(worst_first(shown), found.problems, invocation.layout.repository):
            click.echo(line)
    else:
        from memex_harness.output.sarif import MOST_RESULTS, sarif_log

        unread = invocation.auditor.catalog.notes if tally.causes else []
        print_json_lines([sarif_log(shown, [*found.problems, *unread], tally, invocation.layout.repository)])
        if len(shown) > MOST_RESULTS:
            warn(f"only the worst {MOST_RESULTS:,} of {len(shown):,} findings are given, as GitHub takes no more")


def _print_text(found: "Survey", least: int, limit: int, is_concise: bool) -> int:
    """Returns how many findings the limit left out."""
    from memex_harness.output.diagnostics import diagnostic, one_line
    from memex_harness.output.overview import worst_first

    wanted = [(page, finding) for page in found.pages for finding in page.result.findings if finding.rank >= least]
    shown = worst_first(wanted)[:limit] if 0 < limit < len(wanted) else wanted
    if shown:
        click.echo("\n".join((one_line if is_concise else diagnostic)(page, finding) for page, finding in shown))
    return len(wanted) - len(shown)
