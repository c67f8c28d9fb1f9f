"""Tells a folder of GBrain pages from any other."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from memex_harness.formats.timeline.page_names import is_page, is_page_folder
from memex_harness.formats.timeline.zones import has_timeline
from memex_harness.formats.walk import files_under
from memex_harness.text.encoding import readable

_MOST_PAGES_IN_A_FOLDER = 50
_MOST_PAGES = 500
_MOST_BYTES = 256 * 1024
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
    files = files_under(root, lambda folder: is_page_folder(folder.rpartition("/")[2]), at_a_glance=True)
    for _, in_folder in itertools.groupby(files, key=lambda found: found[0].rpartition("/")[0]):
        pages = (Path(file) for _, file in in_folder if is_page(file.name) and file.is_file(follow_symlinks=False))
        yield from itertools.islice(pages, _MOST_PAGES_IN_A_FOLDER)
