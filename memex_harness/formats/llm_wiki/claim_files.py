"""OpenWiki keeps each page's statements, with the lines that they rest on, in a file apart from the page."""

import contextlib
from pathlib import Path
from typing import NamedTuple

import orjson

from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import read_page_file
from memex_harness.formats.file_facts import is_file_within
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.regex import regex

_CLAIM_FILE = regex(r"openwiki/\.claims/(.+?)(?:\.md)?\.json")
_RESOURCE = regex(r"(repo://[^#]+)(?:#L(\d{1,9})(?:-L?(\d{1,9}))?)?")


class Claimed(NamedTuple):
    statement: str
    file: str
    # None for the whole file.
    lines: tuple[int, int] | None


def claimed_by_page(listing: Listing) -> dict[str, list[Claimed]]:
    """A file that is not as OpenWiki writes it is passed over, and its page rests on what it names itself."""
    claimed = {}
    for path, entry in listing.tree.items() if listing.tool == "OpenWiki" else ():
        if (page := _CLAIM_FILE.fullmatch(path)) and is_file_within(entry, listing.layout.root):
            with contextlib.suppress(OSError, HarnessError, ValueError, TypeError, KeyError, AttributeError):
                claimed[f"openwiki/{page[1]}"] = [
                    Claimed(
                        str(claim.get("statement", "")), at[1], (int(at[2]), int(at[3] or at[2])) if at[2] else None
                    )
                    for claim in orjson.loads(read_page_file(Path(entry)))["claims"]
                    for evidence in claim.get("evidence", ())
                    if (at := _RESOURCE.match(evidence.get("resource", "")))
                ]
    return claimed
