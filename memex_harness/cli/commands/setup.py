import contextlib
import os
import shlex
import sys
from pathlib import Path

import click

from memex_harness.cli.options import Invocation, common_options
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import styled, warn


@click.command()
@click.argument("agent", type=click.Choice(["claude", "codex", "gemini"], case_sensitive=False))
@click.option("--remove", is_flag=True, help="Take them out again.")
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="The folder that the agent is started in, if that is not the wiki's.",
)
@click.option(
    "--shared",
    is_flag=True,
    help="Run `memex-harness` from the PATH and not this installation, for files that you commit.",
)
@click.option("--force", is_flag=True, help="Replace, or remove, a skill that differs from this release's.")
@common_options
def command(
    invocation: Invocation, agent: str, remove: bool, dry_run: bool, project: Path | None, shared: bool, force: bool
) -> None:
    """Have Claude Code, Codex or Gemini CLI check each page as it writes it.

    It adds the hooks, the MCP server and the skills to the project's settings, keeps all that is there, and shows what
    it changes. Run it again after an upgrade.
    """
    from memex_harness.agents.setup import AGENTS, Setup
    from memex_harness.output.diff import hunks, unified_diff

    project = project or invocation.layout.root
    options = [] if remove else _options(invocation, project, shared)
    program = ["memex-harness"] if shared else [sys.executable, "-P", "-m", "memex_harness"]
    setup = Setup(AGENTS[agent], project, program, options)
    changes = setup.plan(remove, force)
    for change in changes:
        if change.is_skill:
            click.echo(styled(f"{'Remove' if remove else 'Replace' if change.old else 'Add'} {change.name}"))
        else:
            lines = unified_diff(change.name, list(hunks(change.old, change.new)))
            click.echo("\n".join(styled(line.rstrip("\r\n")) for line in lines))
        if not dry_run:
            setup.make(change)
    for name in setup.kept:
        warn(f"{name}: left as it is, since it differs from this release's; add --force if you have not edited it")
    if dry_run or not changes:
        click.echo("Nothing was changed." if changes else "Nothing to change.")
    else:
        click.echo("Removed." if remove else styled(AGENTS[agent].last_step.format(folder=shlex.quote(str(project)))))


def _options(invocation: Invocation, project: Path, shared: bool) -> list[str]:
    """So that the hook and the server read the wiki as this command does, whatever environment they are given."""
    from memex_harness.formats.discovery import find_layout

    layout, found = invocation.layout, None
    with contextlib.suppress(HarnessError), contextlib.chdir(project):
        found = find_layout(None, invocation.settings).root
    named = os.path.relpath(layout.root, project) if shared else layout.root
    assignments = [*invocation.assignments, *["wiki.private=true"] * layout.private]
    return [
        *[f"--wiki={named}"] * (found != layout.root),
        *([f"--config={invocation.config.resolve()}"] if invocation.config else []),
        *(f"--set={assignment}" for assignment in dict.fromkeys(assignments)),
    ]
