import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memex_harness.audit.causes import CAUSES, group_name
from memex_harness.cli.options import Invocation, common_options, pages_argument, slug_option, warn_of
from memex_harness.errors import HarnessError, Problem
from memex_harness.findings import IssueType
from memex_harness.output.terminal import counted, progress, styled

if TYPE_CHECKING:
    from memex_harness.output.scanned_page import ScannedPage
    from memex_harness.wiki.repairs import PageRepairs

_CAUSES = [cause.name for cause in CAUSES]
_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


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
    from memex_harness.wiki.repairs import WantedRepairs

    found = invocation.survey(pages, slug)
    if whole_text and len(found.pages) != 1:
        raise HarnessError(str(found.problems[0]) if found.problems else "--text needs exactly one page")
    with progress("Repairing") as advance:
        repairs = invocation.opened.repairs(found, WantedRepairs(likely, frozenset(groups), add_lines), advance)
    # Two slugs that are links to one file must not patch it twice.
    files = {_name_of(page, invocation.layout.root): (page, of) for page, of in zip(found.pages, repairs, strict=True)}
    for name, (page, repaired) in files.items():
        if repaired.failure:
            found.problems.append(Problem(str(page.path or page.result.slug), repaired.failure))
        if whole_text:
            # A page that cannot be repaired is printed as it is, since what reads this will save it.
            sys.stdout.buffer.write((repaired.text or found.stored_text(page)).encode())
        elif repaired.text:
            _print_diff(name, found.stored_text(page), repaired.text)
    warn_of(found)
    click.echo(_summary([repaired for _, repaired in files.values()], likely), err=True)
    return 2 if found.problems else 0


def _name_of(page: "ScannedPage", root: Path) -> str:
    if page.path is None:
        return f"{page.result.slug}.md"
    real = page.path.resolve()
    return os.path.relpath(real, root if real.is_relative_to(root) else Path.cwd())


def _print_diff(name: str, old: str, new: str) -> None:
    from memex_harness.output.diff import hunks, unified_diff

    lines = unified_diff(name, list(hunks(old, new)))
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(map(os.fsencode, lines))
        return
    for line in lines:
        click.echo(styled(line.rstrip("\r\n"), fg=_COLOURS.get(line[0])))


def _summary(pages: "list[PageRepairs]", likely_are_made: bool) -> str:
    counts = [len(page.repairs) for page in pages if page.repairs]
    done = f"{counted(sum(counts), 'repair')} in {counted(len(counts), 'page')}" if counts else "No repairs"
    issues = sum(page.issues_left for page in pages)
    likely = 0 if likely_are_made else sum(page.likely_left for page in pages)
    left = f"; {counted(issues, 'issue')} left" * bool(issues)
    return f"{done}{left}{f', {likely:,} with a likely repair (--likely)' * bool(likely)}."
