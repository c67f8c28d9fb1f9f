"""The files outside the source folders that pages name. Nothing else outside them is ever taken for a source."""

import functools
import posixpath
import re
from collections.abc import Collection, Iterator

from memex_harness.formats.llm_wiki.folders import ABOUT_THE_WIKI, is_hidden, is_within
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.formats.llm_wiki.mentions import Mentions, Way
from memex_harness.formats.llm_wiki.references import URL, references_in
from memex_harness.formats.llm_wiki.source_paths import Paths, plain_name
from memex_harness.formats.readers import CODE, ending_of, is_picture, reader_of


class LooseFiles:
    def __init__(self, listing: Listing, slugs: Collection[str]) -> None:
        """`slugs` are those of the pages."""
        self._listing, self._slugs, self._in_folders = listing, slugs, set(listing.in_source_folders)
        self._files, self._sources = Paths(listing.tree), Paths(self._in_folders)
        self._found = functools.cache(self._find)

    def named_by(self, slug: str, mentions: Mentions) -> list[str]:
        folder = posixpath.dirname(slug)
        return [path for way, written in mentions.names for path in self._named(way, written, folder) if path]

    def _named(self, way: Way, written: str, folder: str) -> Iterator[str | None]:
        yield (whole := self._found(way, written, folder))
        if not whole and way != "linked" and "." in written and re.search(r"[^\w./-]", written):
            parts = references_in(written, lambda name: self._found(way, name, folder) is not None)
            yield from (self._found(way, part.name, folder) for part in parts)

    def _find(self, way: Way, written: str, folder: str) -> str | None:
        is_sure = way in ("listed", "cited")
        if not (is_sure or "/" in written or "." in written) or URL.match(written):
            return None
        name = plain_name(written)
        if name in self._in_folders or ("/" not in name and self._sources.named(name)):
            return None
        if not (path := self._files.at(name, folder)) and is_sure and ending_of(name):
            alike = [each for each in self._files.named(name) if not is_hidden(each)]
            path = alike[0] if len(alike) == 1 else None
        return path if path and self._is_source(path, way) else None

    def _is_source(self, path: str, way: Way) -> bool:
        pages, sources = self._listing.folders.pages, self._listing.folders.sources
        if path in self._in_folders or path[:-3] in self._slugs or is_picture(path):
            return False
        is_among_pages = is_within(path, pages) and path.lower().endswith(".md") and not is_hidden(path)
        if is_among_pages and not any(folder and is_within(path, folder) for folder in sources):
            return way == "cited" and path.lower() in ABOUT_THE_WIKI
        if way in ("listed", "cited"):
            return True
        # Beside a folder of sources, data that is only mentioned is some tool's output, often made from the pages.
        if sources and ending_of(path) == "json":
            return False
        # What is hidden, or ignored by git, may be a secret. Beside a folder of sources, a link to prose is a pointer.
        is_private = is_hidden(path) or self._listing.is_ignored(path)
        is_pointer = is_private or (bool(sources) and reader_of(path) is not CODE)
        return not is_pointer or (way == "hinted" and "/" in path)
