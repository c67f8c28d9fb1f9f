import contextlib
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation, common_options
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines

if TYPE_CHECKING:
    from memex_harness.agents.events import HookEvent


@click.command()
@click.option("--cautious", is_flag=True, help="Say nothing unless the folders' names show a wiki, as a plug-in needs.")
@common_options
def command(invocation: Invocation, cautious: bool) -> None:
    """Answer a coding agent's hook event with the faults that its edits brought in.

    It reads the event on standard input, and always exits 0. `harness setup` registers it.
    It does nothing if MEMEX_HARNESS_NO_HOOKS is set.
    """
    from memex_harness.agents.events import read_event
    from memex_harness.settings.sources import NO_HOOKS

    data = sys.stdin.buffer.read()
    if os.environ.get(NO_HOOKS):
        return
    event = read_event(data)
    if not event.moment or (event.moment == "edit" and not event.edits):
        return
    if not (found := _in_a_wiki(invocation, event, cautious)) or (event.edits and not _names_a_page(event, found)):
        return
    from memex_harness.agents.hook import reply_to

    if reply := reply_to(event, found.opened):
        print_json_lines([reply])


def _names_a_page(event: "HookEvent", invocation: Invocation) -> bool:
    """Told from the paths alone: after an edit to a source, opening the wiki would read that anew."""
    from memex_harness.formats.discovery import open_format
    from memex_harness.wiki.page_names import PageNames

    names = PageNames(open_format(invocation.layout), ())
    paths = (names.as_listed(edit.path) for edit in event.edits)
    return any(path.is_relative_to(invocation.layout.pages_dir) and names.slug_at(path) for path in paths)


def _in_a_wiki(invocation: Invocation, event: "HookEvent", is_cautious: bool) -> Invocation | None:
    """A plug-in's hooks run in every project, so a folder that is no wiki is no error."""
    from memex_harness.formats.discovery import find_layout, is_plainly_in_a_wiki

    settings, project = invocation.settings, os.environ.get("CLAUDE_PROJECT_DIR")
    if invocation.wiki:
        # The agent may have left the folder that it was started in.
        return replace(invocation, wiki=Path(project or ".", invocation.wiki))
    for folder in (
        event.folder,
        *(edit.path.parent for edit in event.edits[:1]),
        *([Path(project)] if project else []),
    ):
        with contextlib.suppress(HarnessError, OSError), contextlib.chdir(folder):
            if is_cautious and not is_plainly_in_a_wiki(folder, settings):
                continue
            layout = find_layout(None, settings)
            if not event.edits or any(edit.path.resolve().is_relative_to(layout.root) for edit in event.edits):
                return replace(invocation, wiki=layout.root, found=layout)
    return None
