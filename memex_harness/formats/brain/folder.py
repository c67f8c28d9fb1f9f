"""Tells a folder of GBrain pages from any other."""

import itertools
import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from memex_harness.formats.timeline.page_names import is_page, is_page_folder
from memex_harness.formats.timeline.zones import has_timeline
from memex_harness.text.encoding import readable

# Recognising a brain must stay quick even when it is asked of a home folder.
_MOST_FOLDERS = 200
_MOST_NAMES_IN_A_FOLDER = 2000
_MOST_PAGES_IN_A_FOLDER = 50
_MOST_PAGES = 500
_MOST_BYTES = 256 * 1024
_DEEPEST = 3
# One page with a timeline among many without is an example in somebody's notes, not a brain.
_LEAST_SHARE = 0.1


def looks_like_brain(root: Path) -> bool:
    """Whether a fair share of the pages nearest to `root` have a timeline."""
    read = found = 0
    for path in itertools.islice(_nearest_pages(root), _MOST_PAGES):
        try:
            with path.open("rb") as file:
                text = readable(file.read(_MOST_BYTES)).replace("\r\n", "\n").replace("\r", "\n")
        except OSError:
            continue
        read += 1
        found += has_timeline(text)
        if found >= 5:
            return True
    return found > 0 and found >= _LEAST_SHARE * read


def _nearest_pages(root: Path) -> Iterator[Path]:
    folders = deque([(root, 0)])
    for _ in range(_MOST_FOLDERS):
        if not folders:
            return
        folder, depth = folders.popleft()
        try:
            with os.scandir(folder) as listing:
                items = sorted(itertools.islice(listing, _MOST_NAMES_IN_A_FOLDER), key=lambda item: item.name)
            pages = [Path(item) for item in items if is_page(item.name) and item.is_file()]
            inner = [Path(item) for item in items if is_page_folder(item.name) and item.is_dir(follow_symlinks=False)]
        except OSError:
            continue
        yield from pages[:_MOST_PAGES_IN_A_FOLDER]
        if depth < _DEEPEST:
            folders.extend((path, depth + 1) for path in inner)
