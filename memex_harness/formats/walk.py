"""The one walk through a wiki's folders."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path

# A file's path below the top of the walk, with slashes, and the file.
Listed = tuple[str, os.DirEntry[str]]
# Telling whether a folder is a wiki must stay quick, even when it is a home folder.
_FOLDERS_AT_A_GLANCE, _NAMES_AT_A_GLANCE, _DEPTH_AT_A_GLANCE = 200, 2000, 4


def files_under(
    top: Path,
    enters: Callable[[str], bool],
    on_error: Callable[[Path, OSError], None] | None = None,
    *,
    at_a_glance: bool = False,
) -> Iterator[Listed]:
    """All that is no folder, the nearest first and then by name. A link is given as it is, and never followed.

    `enters` is asked of each folder's path below the top. `on_error` is told of each folder that cannot be listed.
    """
    folders = deque([""])
    for _ in range(_FOLDERS_AT_A_GLANCE) if at_a_glance else itertools.count():
        if not folders:
            return
        folder = folders.popleft()
        try:
            with os.scandir(top / folder) as listing:
                entries = list(itertools.islice(listing, _NAMES_AT_A_GLANCE if at_a_glance else None))
        except OSError as error:
            if on_error:
                on_error(top / folder, error)
            continue
        is_last = at_a_glance and folder.count("/") >= _DEPTH_AT_A_GLANCE
        for entry in sorted(entries, key=attrgetter("name")):
            path = folder + entry.name
            if not entry.is_dir(follow_symlinks=False):
                yield path, entry
            elif not is_last and enters(path):
                folders.append(f"{path}/")
