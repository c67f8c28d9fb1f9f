"""Which source a cited name means."""

import functools
import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from memex_harness.errors import HarnessError
from memex_harness.formats.frontmatter import read_fields, split_frontmatter
from memex_harness.formats.llm_wiki.folders import Folders, Tool, is_within
from memex_harness.formats.llm_wiki.references import LINK, URL, looks_like_a_file, references_in, target_of
from memex_harness.formats.llm_wiki.source_files import Source, name_hash

_DATE = re.compile(r"^\d{4}-?\d\d-?\d\d[-_ ]")
_OUTSIDE = re.compile(r"/|~|[A-Za-z]:/|\.\.(?:/|$)")
# Of 100. A name this close to one source's, and to no other's, is a slip of the pen.
_MISSPELT, _LEAD = 90, 3


@dataclass(frozen=True, slots=True)
class Meaning:
    """With no source, and nothing else set, the file is missing."""

    source: Source | None = None
    # The name is not the source's as its tool would have it.
    is_misspelt: bool = False
    # It is, or may well be, there: but on the web, outside the sources, or in several places.
    is_out_of_reach: bool = False


class SourceNames:
    def __init__(
        self,
        root: Path,
        folders: Folders,
        tool: Tool | None,
        sources: list[Source],
        source_of_page: Callable[[str], str | None],
    ) -> None:
        """`source_of_page` gives a page's `**Source:**` line: "" if it has none, and None if there is no such page."""
        self.folders = folders
        self.tool, self._root, self._sources, self._source_of_page = tool, root, sources, source_of_page
        self._exact = {source.name: source for source in sources} | {source.path: source for source in sources}
        self.meaning = functools.lru_cache(maxsize=4096)(self._meaning)

    def at_path(self, name: str, folder: str) -> Source | None:
        """What a link leads to from a page in this folder."""
        paths = (path + ending for path in _paths(_plain(name), folder) for ending in ("", ".md"))
        return next((source for path in paths if (source := self._exact.get(path)) and source.path == path), None)

    def linked(self, name: str) -> Source | None:
        """What a wikilink leads to. A page of that name comes first."""
        if "/" in name or self._source_of_page(name) is not None:
            return None
        file_name = _plain(name).casefold()
        alike = self._by_file_name.get(file_name) or self._by_file_name.get(f"{file_name}.md", [])
        return alike[0] if len(alike) == 1 else None

    def is_page(self, name: str) -> bool:
        return self._source_of_page(name) is not None

    def _meaning(self, written: str, folder: str, listed: tuple[str, ...] = ()) -> Meaning:
        """`listed` are the page's own `sources:`, which settle a name that several files have."""
        if URL.match(written):
            return Meaning(is_out_of_reach=True)
        # Synthadoc notes where a file was, and cites it by its name alone.
        name = (
            posixpath.basename(_plain(written)) if self.tool == "Synthadoc" and written in listed else _plain(written)
        )
        if source := self._exact.get(written) or self._exact.get(name) or self.at_path(name, folder):
            return Meaning(source)
        from_top, from_page = _paths(name, folder)
        is_from_top = any(top and is_within(from_top, top) for top in self.folders.sources)
        if _OUTSIDE.match(name) and (_OUTSIDE.match(from_page) or not name.startswith(".")) and not is_from_top:
            return Meaning(is_out_of_reach=True)
        if not looks_like_a_file(name) and (line := self._source_of_page(name)):
            link = LINK.search(line)
            named = references_in(target_of(link) if link else line.replace("`", ""), self._exact.__contains__)
            return self.meaning(named[0].name, folder) if named else Meaning(is_out_of_reach=True)
        own = {posixpath.basename(_plain(each)): each for each in listed}
        for is_loose, alike in self._alike(name):
            if len(alike) > 1 and (whole := own.get(name)) and whole != written:
                return self.meaning(whole, folder)
            if len(alike) > 1:
                return Meaning(is_out_of_reach=True)
            if alike:
                return Meaning(alike[0], is_loose and "compiler" in (self.tool or ""))
        # Synthadoc's text is seldom committed, and its originals may be anywhere.
        is_elsewhere = posixpath.basename(name) in own and self.tool == "Synthadoc"
        if is_elsewhere or not self._sources or self._exists(name, folder):
            return Meaning(is_out_of_reach=True)
        nearest = self._nearest(name) if looks_like_a_file(name) else None
        return Meaning(nearest, is_misspelt=nearest is not None)

    def _alike(self, name: str) -> Iterable[tuple[bool, list[Source]]]:
        """From the strictest likeness to the loosest."""
        base = posixpath.basename(name)
        if self.tool == "an llm-wiki-compiler export":
            yield False, self._by_hash.get(name_hash(name), [])
        named = self._by_file_name.get(base.casefold(), [])
        yield False, [source for source in named if f"/{source.path}".casefold().endswith(f"/{name}".casefold())]
        yield False, named
        yield looks_like_a_file(name), self._by_slug.get(_slug(base), [])
        yield True, self._by_slug.get(_DATE.sub("", _slug(base)), [])
        if not looks_like_a_file(name):
            yield False, self._by_title.get(_slug(name), [])

    def _exists(self, name: str, folder: str) -> bool:
        """Among the wiki's other files, or behind a link, which is not followed."""
        for path in (path for path in _paths(name, folder)[: 1 + ("/" in name)] if not _OUTSIDE.match(path)):
            at = self._root
            for part in path.split("/"):
                if os.path.islink(at := at / part):  # noqa: PTH114
                    return True
            if os.path.lexists(at):
                return True
        return False

    def _nearest(self, name: str) -> Source | None:
        from rapidfuzz import fuzz, process

        names = [posixpath.basename(source.name) for source in self._sources]
        near = process.extract(
            posixpath.basename(name), names, scorer=fuzz.ratio, score_cutoff=_MISSPELT - _LEAD, limit=2
        )
        is_clear = near and near[0][1] >= _MISSPELT and all(near[0][1] - other[1] >= _LEAD for other in near[1:])
        # Numbered files differ by one character, and are not each other's misspellings.
        is_clear = is_clear and re.findall(r"\d+", near[0][0]) == re.findall(r"\d+", posixpath.basename(name))
        return self._sources[near[0][2]] if is_clear else None

    @cached_property
    def _by_hash(self) -> dict[str, list[Source]]:
        return self._grouped(lambda source: [posixpath.splitext(source.path)[0][-8:]])

    @cached_property
    def _by_file_name(self) -> dict[str, list[Source]]:
        return self._grouped(lambda source: [posixpath.basename(source.name).casefold()])

    @cached_property
    def _by_slug(self) -> dict[str, list[Source]]:
        def slugs(source: Source) -> set[str]:
            return {slug := _slug(posixpath.basename(source.name)), _DATE.sub("", slug)}

        return self._grouped(slugs)

    @cached_property
    def _by_title(self) -> dict[str, list[Source]]:
        return self._grouped(_titles)

    def _grouped(self, keys_of: Callable[[Source], Iterable[str]]) -> dict[str, list[Source]]:
        groups = defaultdict(list)
        for source in self._sources:
            for key in filter(None, keys_of(source)):
                groups[key].append(source)
        return groups


def _titles(source: Source) -> list[str]:
    try:
        text = source.text.chapter_text() if source.text and source.path.lower().endswith(".md") else ""
    except HarnessError:
        return []
    title = read_fields(header).get("title") if (header := split_frontmatter(text)[0]) else None
    heading = re.search(r"^# +(.+)", text[:2000], re.MULTILINE)
    return [_slug(title if isinstance(title, str) else heading[1] if heading else "")]


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", unquote(name).replace("\\", "/").replace("\0", "").strip("<>`\"' "))


def _paths(name: str, folder: str) -> list[str]:
    """From the wiki's top, and from the page's folder."""
    return [posixpath.normpath(name.lstrip("/")), posixpath.normpath(posixpath.join(folder, name))]


def _slug(name: str) -> str:
    stem = posixpath.splitext(name)[0] if looks_like_a_file(name) else name
    return "-".join(re.findall(r"[^\W_]+", stem.casefold()))
