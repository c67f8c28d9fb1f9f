"""The folders in which we write: they stay inside the wiki, and out of its owner's way."""

import os
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.layout import STATE_FOLDER, Layout
from memex_harness.store.files import replace_file

_IGNORED = """\
# memex-harness keeps its working files out of git. Empty this file to commit them all.
*
!*/
!dismissals.jsonl
!verdicts.jsonl
!disputes.jsonl
!seen_entries.jsonl
"""


def refuse_links_out(layout: Layout) -> None:
    """Whoever writes in the wiki could aim a link at any folder that we may write. The operator may name any."""
    within = [path for path in layout.harness_dir.glob("*") if path.is_dir()]
    for folder in (layout.harness_dir, layout.butler_dir, *within):
        for part in (folder, *folder.parents):
            is_inside = layout.root in Path(os.path.normpath(part)).parents
            if is_inside and part.is_symlink() and not Path(os.path.realpath(part)).is_relative_to(layout.root):
                raise HarnessError(
                    f"{part}: is a link to a folder outside the wiki; put the folder itself here, "
                    "or name it with wiki.harness_dir and wiki.butler_dir"
                )


def is_out_of_git(layout: Layout) -> bool:
    """A memex engine has its own place for logs, and commits them."""
    return layout.butler_dir.is_relative_to(layout.root / STATE_FOLDER)


def keep_out_of_git(layout: Layout) -> None:
    if is_out_of_git(layout) and not os.path.lexists(path := layout.root / STATE_FOLDER / ".gitignore"):
        replace_file(path, _IGNORED.encode())
