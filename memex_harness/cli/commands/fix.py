import click

from memex_harness.audit.causes import CAUSES, group_name
from memex_harness.cli.options import Invocation, common_options, pages_argument, slug_option
from memex_harness.findings import IssueType

_CAUSES = [cause.name for cause in CAUSES]


def _known_groups(_: click.Context, __: click.Parameter, typed: tuple[str, ...]) -> set[str]:
    groups = set(map(group_name, typed))
    if unknown := groups.difference(_CAUSES, map(group_name, IssueType)):
        raise click.BadParameter(f"{min(unknown)} is no kind of issue, such as WRONG_PN, nor {', '.join(_CAUSES)}")
    return groups


@click.command()
@pages_argument
@slug_option
@click.option(
    "--likely", is_flag=True, help="Add the likely repairs: a claim's better citation, a near quote's true wording."
)
@click.option(
    "--only",
    "groups",
    multiple=True,
    metavar="GROUP",
    callback=_known_groups,
    help=f"Repair only this kind of issue, such as WRONG_PN, or this cause: {', '.join(_CAUSES)}. May be repeated.",
)
@click.option("--add-lines", is_flag=True, help="In an LLM wiki, add lines to citations that name only a file.")
@click.option("--text", "whole_text", is_flag=True, help="Print one page's whole repaired text instead of a diff.")
@common_options
def command(
    invocation: Invocation,
    pages: tuple[str, ...],
    slug: str | None,
    likely: bool,
    groups: set[str],
    add_lines: bool,
    whole_text: bool,
) -> int:
    """Print the certain repairs as a diff. Never writes a page.

    A PAGE is a slug, a file, a folder, or - for a draft on standard input; with none, every article is repaired.
    Apply the diff from the wiki's top folder, with `git apply` or `patch -p1`.
    """
    from memex_harness.api import Wiki
    from memex_harness.cli.fixing import Fixer
    from memex_harness.cli.page_repairs import Wanted
    from memex_harness.cli.survey import warn_of
    from memex_harness.cli.targets import Targets

    targets = Targets(invocation.auditor, pages, slug)
    fixer = Fixer(Wiki(invocation.auditor), targets, Wanted(likely, frozenset(groups), add_lines))
    if whole_text:
        fixer.print_text()
    else:
        fixer.print_diff()
    warn_of(targets, fixer.problems)
    click.echo(fixer.summary(), err=True)
    return 2 if fixer.problems else 0
