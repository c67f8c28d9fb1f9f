import click

from memex_harness.cli.options import Invocation, common_options, format_option, pages_argument
from memex_harness.findings import SEVERITIES, IssueType
from memex_harness.output.terminal import counted, print_json_lines, warn

_STATUSES = ("open", "fixed", "dismissed", "false_positive", "all")


@click.command()
@pages_argument
@click.option("--status", type=click.Choice(_STATUSES, case_sensitive=False), default="open", show_default=True)
@click.option("--type", "kinds", multiple=True, metavar="TYPE", help="Only this issue type. May be repeated.")
@click.option(
    "--show",
    type=click.Choice(SEVERITIES, case_sensitive=False),
    help="The least severity to print.  [default: warning; info for json and jsonl, and with --type]",
)
@click.option(
    "--waiting", is_flag=True, help="Only the pages that the butler failed to repair, which wait for a person."
)
@format_option("json", "jsonl")
@common_options
def command(
    invocation: Invocation,
    pages: tuple[str, ...],
    status: str,
    kinds: tuple[str, ...],
    show: str | None,
    waiting: bool,
    output_format: str,
) -> None:
    """List the issues that ticks have recorded, the worst page first.

    A PAGE is a slug, a page's file, or the page field of a task.
    """
    from memex_harness.audit.ranking import repairs_by_page
    from memex_harness.cli.listing import issue_lines, issue_records, listed_issues, slugs_named
    from memex_harness.ops.status import given_up_pages
    from memex_harness.store.issue import OPEN
    from memex_harness.store.ledger import Ledger
    from memex_harness.store.pending import has_been_ticked

    layout = invocation.layout
    ledger = Ledger(layout)
    stuck = set(given_up_pages(layout, invocation.settings, repairs_by_page(ledger)))
    slugs = slugs_named(pages, layout, ledger) if pages else None
    wanted_kinds = {kind.upper() for kind in kinds}
    recorded = ledger.current() if status in (OPEN, "dismissed") else ledger.issues()
    unknown = wanted_kinds - set(IssueType)
    for kind in sorted(unknown and unknown - {issue.issue_type.upper() for issue in ledger.issues()}):
        warn(f"--type {kind}: neither a built-in type nor one in the ledger")
    issues = [
        issue
        for issue in listed_issues(recorded, slugs)
        if status in ("all", issue.status, issue.ending)
        and (not kinds or issue.issue_type.upper() in wanted_kinds)
        and (not waiting or issue.page in stuck)
    ]
    least = SEVERITIES.index(show or ("warning" if output_format == "text" and not kinds else "info"))
    shown = [issue for issue in issues if issue.rank >= least]
    for problem in ledger.problems:
        warn(problem)
    if output_format != "text":
        records = list(issue_records(invocation, shown, in_full=bool(pages)))
        print_json_lines(records if output_format == "jsonl" else [records])
    elif not issues and not has_been_ticked(layout):
        click.echo("No tick has run on this wiki yet; run `harness tick`.")
    else:
        for line in issue_lines(invocation, shown, stuck, in_full=bool(pages)):
            click.echo(line)
        hidden = len(issues) - len(shown)
        notes = sum(not issue.rank for issue in shown)
        found = counted(len(shown) - notes, "issue" if status == "all" else f"{status} issue")
        found += f" and {counted(notes, 'note')}" * bool(notes)
        more = f" Not shown: {hidden:,} less severe; add `--show info`." * bool(hidden)
        click.echo(f"{found} in {counted(len({issue.page for issue in shown}), 'page')}.{more}")
