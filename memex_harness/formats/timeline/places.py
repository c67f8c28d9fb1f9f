"""An entry's place in a trace: `FILE:FIRST-LAST`, where the file is the page itself."""

import contextlib
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import Catalog, read_page_file
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.entries import TimelineEntry, plain_line
from memex_harness.index.corpus import Paragraph
from memex_harness.regex import regex
from memex_harness.text.encoding import decode

_PLACE = regex(r"(?P<file>.+):(?P<first>[0-9]{1,9})-(?P<last>[0-9]{1,9})")
_MOST_LINES = 20


def place_of(page: Page, root: Path, entry: TimelineEntry) -> str:
    file = page.path.relative_to(root).as_posix() if page.path and page.path.is_relative_to(root) else f"{page.slug}.md"
    first = page.line_no(entry.span.start)
    return f"{file}:{first}-{min(page.line_no(entry.span.end - 1), first + _MOST_LINES - 1)}"


def entry_at(place: str, root: Path, catalog: Catalog) -> list[Paragraph]:
    """Only a page of the wiki is read, whatever the place names."""
    if not (named := _PLACE.fullmatch(place)):
        return []
    location = str(path := root / named["file"])
    if not any(file.location == location for file in catalog.articles.values()):
        return []
    with contextlib.suppress(OSError, UnicodeDecodeError, HarnessError):
        lines = decode(read_page_file(path)).split("\n")[int(named["first"]) - 1 : int(named["last"])]
        return [Paragraph(place, plain_line("\n".join(lines)).lstrip("-+# "), named["file"])] if lines else []
    return []
