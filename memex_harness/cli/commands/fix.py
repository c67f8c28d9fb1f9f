import os
import sys
from typing import TYPE_CHECKING

import click

from memex_harness.audit.causes import CAUSES, group_name
from memex_harness.cli.options import Invocation, common_options, pages_argument, slug_option, warn_of
from memex_harness.errors import HarnessError, Problem
from memex_harness.findings import IssueType
from memex_harness.output.terminal import counted, progress, styled, warn

if TYPE_CHECKING:
    from memex_harness.wiki.repairs import PageRepairs, RepairedFile, WantedRepairs

_CAUSES = [cause.name for cause in CAUSES]
_MOST_NAMED = 20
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
@click.option("--judged", is_flag=True, help="Add the judge's rewrites of the sentences that it found at fault.")
@click.option(
    "--only",
    "groups",
    multiple=True,
    metavar="GROUP",
    callback=_known_groups,
    help=f"Repair only this kind of issue, such as WRONG_PN, or this cause: {', '.join(_CAUSES)}. May be repeated.",
)
@click.option(
    "--id",
    "ids",
    multiple=True,
    metavar="ID",
    help="Repair only this finding, however sure its repair. May be repeated.",
)
@click.option(
    "--add-lines", is_flag=True, help="Also cite the place of each sentence that names none, where it is sure."
)
@click.option("--text", "whole_text", is_flag=True, help="Print one page's whole repaired text instead of a diff.")
@click.option("--write", is_flag=True, help="Make the repairs in the pages, instead of printing a diff.")
@click.option("--undo", is_flag=True, help="Take back the last --write. Run it again to go further back.")
@click.option(
    "--through",
    metavar="COMMAND",
    help="With --write or --undo, save each page by `COMMAND SLUG -`, such as a memex engine's edit_page.py.",
)
@common_options
def command(
    invocation: Invocation,
    pages: tuple[str, ...],
    slug: str | None,
    likely: bool,
    judged: bool,
    groups: set[str],
    ids: tuple[str, ...],
    add_lines: bool,
    whole_text: bool,
    write: bool,
    undo: bool,
    through: str | None,
) -> int:
    """Print the certain repairs as a diff, or make them with --write.

    A PAGE is a slug, a file, a folder, or - for a draft on standard input; with none, every article is repaired.
    A repair is offered only if a new scan finds its issue gone, and no other in its place.
    """
    from memex_harness.wiki.repairs import WantedRepairs, issues_with_ids, repaired_files

    if undo and any((pages, slug, likely, judged, groups, ids, add_lines, whole_text, write)):
        raise click.UsageError("--undo takes back a whole run, so it goes with no page and no choice of repairs")
    if through and not (write or undo):
        raise click.UsageError("--through needs --write or --undo")
    if write and whole_text:
        raise click.UsageError("give --write or --text, not both")
    if undo:
        return _undo(invocation, through)
    found = invocation.survey(pages, slug)
    if whole_text and len(found.pages) != 1:
        raise HarnessError(str(found.problems[0]) if found.problems else "--text needs exactly one page")
    if write and (drafts := found.selection.drafts):
        raise HarnessError(f"{drafts[0].path or 'standard input'}: not a page of the wiki; --text prints it repaired")
    wanted = WantedRepairs(likely, judged, frozenset(groups), issues_with_ids(found, ids), add_lines)
    with progress("Repairing") as advance:
        repairs = invocation.opened.repairs(found, wanted, advance)
    files = repaired_files(found, repairs, invocation.layout.root)
    if whole_text:
        # A page that cannot be repaired is printed as it is, since what reads this will save it.
        sys.stdout.buffer.write(("".join(file.new for file in files) or found.stored_text(found.pages[0])).encode())
    elif write:
        _write(invocation, through, files)
    else:
        _print_diff(files)
    found.problems.extend(Problem(file.name, file.repairs.failure) for file in files if file.repairs.failure)
    warn_of(found)
    if judged and not (groups or ids):
        _name_unmended(files)
    click.echo(_summary([file.repairs for file in files], wanted), err=True)
    if ids and not found.problems and not any(file.repairs.repairs for file in files):
        raise HarnessError("the repair was not made: it would leave the issue open, or open another")
    return 2 if found.problems else 0


def _write(invocation: Invocation, through: str | None, files: "list[RepairedFile]") -> None:
    from memex_harness.sweep.page_writer import PageWriter

    PageWriter(invocation.auditor, through).write(files)
    if written := [file for file in files if file.old != file.new]:
        click.echo("\n".join(styled(f"Repaired {file.name}") for file in written))
        options = ["--through", through] if through else []
        again = invocation.command_lines([], has_drafts=False).for_wiki("fix", "--undo", *options)
        click.echo(styled(f"To take it back: {again}"))


def _undo(invocation: Invocation, through: str | None) -> int:
    from memex_harness.sweep.page_writer import PageWriter

    restored, problems = PageWriter(invocation.auditor, through).undo()
    for problem in problems:
        warn(problem)
    click.echo(f"Restored {counted(restored, 'page')}.", err=True)
    return 2 if problems else 0


def _print_diff(files: "list[RepairedFile]") -> None:
    from memex_harness.output.diff import hunks, unified_diff

    lines = [line for file in files for line in unified_diff(file.name, list(hunks(file.old, file.new)))]
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(map(os.fsencode, lines))
        return
    for line in lines:
        click.echo(styled(line.rstrip("\r\n"), fg=_COLOURS.get(line[0])))


def _name_unmended(files: "list[RepairedFile]") -> None:
    left = [(file.name, *each) for file in files if not file.repairs.failure for each in file.repairs.unmended]
    for name, line, issue, fault in left[:_MOST_NAMED]:
        cause = f"its repair would give {fault}" if fault else "the judge gave no rewrite, or none that fits"
        warn(f"{name}:{line}: {issue} stays open, since {cause}")
    if len(left) > _MOST_NAMED:
        warn(f"and so do {len(left) - _MOST_NAMED:,} more that a judge found; `harness scan` lists them")


def _summary(pages: "list[PageRepairs]", wanted: "WantedRepairs") -> str:
    counts = [len(page.repairs) for page in pages if page.repairs]
    summary = f"{counted(sum(counts), 'repair')} in {counted(len(counts), 'page')}" if counts else "No repairs"
    if issues := sum(page.issues_left for page in pages):
        summary += f"; {counted(issues, 'issue')} left"
    if not wanted.likely and (likely := sum(page.likely_left for page in pages)):
        summary += f", {likely:,} with a likely repair (--likely)"
    if not wanted.judged and (judged := sum(page.judged_left for page in pages)):
        summary += f", {judged:,} with a judge's rewrite (--judged)"
    return f"{summary}."
