"""A folder of source files, and pages that cite them. Every command imports this, so it imports little."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from memex_harness import languages
from memex_harness.errors import HarnessError, Problem
from memex_harness.formats.base import Clue, Grounds, WikiFormat
from memex_harness.formats.catalog import Catalog, read_catalog
from memex_harness.formats.llm_wiki.folders import (
    ABOUT_THE_WIKI,
    GENERATED,
    Folders,
    Tool,
    has_usual_folders,
    is_hidden,
    is_ours_to_read,
    is_within,
    tool_of,
)
from memex_harness.layout import STATE_FOLDER
from memex_harness.settings import Settings
from memex_harness.settings.tables import WikiSettings
from memex_harness.text.language import language_of

if TYPE_CHECKING:
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.llm_wiki.page import LinePage
    from memex_harness.formats.llm_wiki.references import Reference
    from memex_harness.formats.llm_wiki.source_text import LineCorpus
    from memex_harness.formats.llm_wiki.wiki_sources import WikiSources
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Paragraph
    from memex_harness.index.search import SearchResult

_MOST_NAMED = 5

_NO_PAGE = "is no page, as its name does not end in .md"


class LlmWikiFormat(WikiFormat):
    kind = "llm_wiki"
    sign = "pages that name raw source files in it"
    renumbers = True

    @classmethod
    def recognises(cls, folder: Path, chosen: WikiSettings, by: Clue) -> bool:
        if by == "mark":
            # Its pages may have a "Timeline" or a "History" too, and a brain has `sources` but no `raw`.
            is_plain = all((folder / name).exists() for name in ("raw", "wiki/index.md"))
            return is_plain or bool(tool_of(folder) or (chosen.sources_dir and (folder / chosen.sources_dir).is_dir()))
        if by == "citations":
            return _folders(folder, chosen) is not None
        return by == "folder names" and has_usual_folders(folder)

    @classmethod
    def has_pages_at(cls, root: Path, folder: Path, chosen: WikiSettings) -> bool:
        found = _folders(root, chosen)
        if not (found and found.pages and folder.is_relative_to(root / found.pages)):
            return False
        # Sources that are kept beside some other folder's pages make that one a wiki, and not its neighbours.
        inner = [sources for sources in found.sources if is_within(sources, found.pages)]
        return all(folder.is_relative_to((root / sources).parent) for sources in inner)

    @classmethod
    def folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path]:
        return cls.all_folders(root, chosen)[:2]

    @classmethod
    def all_folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path, list[Path]]:
        if not (found := _folders(root, chosen)):
            raise HarnessError(
                f"{root}: no page cites a file in another folder; set wiki.pages_dir and wiki.sources_dir"
            )
        return Path(found.pages), STATE_FOLDER / "logs", list(map(Path, found.sources))

    def is_page_folder(self, relative: str) -> bool:
        path = posixpath.join(self._folders.pages, relative)
        is_drafts = (relative, self._tool) == ("candidates", "Synthadoc")
        is_templates = re.fullmatch(languages.pattern("files.TEMPLATES"), relative) is not None
        return is_ours_to_read(path) and path not in self._folders.sources and not is_drafts and not is_templates

    def slug_at(self, relative: str) -> str | None:
        path = unicodedata.normalize("NFC", f"{self._folders.pages}/{relative}".lstrip("/"))
        if not path.lower().endswith(".md") or GENERATED.fullmatch(relative) or path.lower() in ABOUT_THE_WIKI:
            return None
        return None if path.startswith(self._apart_from_pages) else path[:-3]

    @cached_property
    def catalog(self) -> Catalog:
        catalog, found = self._pages, self._sources
        catalog.sources = {name: source.text for name, source in found.sources.items() if source.text}
        found.report_unreadable(catalog)
        other_markdown = (path for path in found.listing.tree if path.endswith((".mdx", ".markdown")))
        unread = (Problem(path, self._why_unread(path)) for path in other_markdown)
        catalog.notes += (note for note in unread if note.cause == _NO_PAGE)
        return catalog

    @property
    def corpus_digest(self) -> str:
        return self._sources.digest

    def evidence_digest(self, slug: str) -> str:
        return self._sources.digest_of(slug)

    @property
    def corpus(self) -> "LineCorpus":
        return self._sources.corpus

    def page(self, slug: str, text: str, path: Path | None = None) -> "LinePage":
        from memex_harness.formats.llm_wiki.page import LinePage

        language = self.language or language_of(re.sub(r"\^\[[^\[\]]*\]|\]\([^()]*\)", "", text[-4000:]))
        return LinePage(slug, text, language, None, path, source_names=self._sources.names, corpus=self.corpus)

    def sourced_claims(self, page: "Page") -> "list[SourcedClaim]":
        return list(cast("LinePage", page).sourced_claims)

    def grounds(self, page: "Page") -> Grounds:
        return self._sources.grounds(page.slug, page.text)

    def paragraphs_at(self, citation: str) -> "list[Paragraph]":
        """A file that is cited whole names no passage."""
        if paragraph := self.corpus.get(citation):
            return [paragraph]
        named = ((name, lines) for name, each in self._references(citation) for lines in each.ranges)
        return [paragraph for name, (first, last) in named if (paragraph := self.corpus.get(f"{name}:{first}-{last}"))]

    def mix_ups_of(self, citation: str) -> "list[list[Paragraph]]":
        """The same lines of each other file."""
        ranges = [f"{first}-{last}" for _, each in self._references(citation) for first, last in each.ranges]
        corpus, own = self.corpus, {paragraph.chapter for paragraph in self.paragraphs_at(citation)}
        files = (name for name in corpus.chapters if name not in own)
        return [found for name in files if (found := list(filter(None, (corpus.get(f"{name}:{at}") for at in ranges))))]

    def search(self, query: str, limit: int, settings: Settings) -> "tuple[list[SearchResult], list[Problem]]":
        from memex_harness.formats.llm_wiki.source_text import lines_in
        from memex_harness.index.search import search_sources

        found = search_sources(self.corpus, query, limit)
        return [replace(each, line_no=lines_in(each.pn or "1")[0]) for each in found], []

    def is_unindexed(self, chapter: str) -> bool:
        return self._sources.is_unindexed(chapter)

    def ways_to_sources(self) -> Iterator[tuple[str, str, list[str]]]:
        for slug in self._pages.articles:
            trail = self._sources.trails[slug]
            files = _few([self._sources.sources[name].path for name in trail.sources])
            way = f"{files}, by way of {_few(trail.through)}" if trail.through else files
            if trail.is_open:
                way = f"every source, though it names {way}" if files else "every source, as it names none that is here"
            yield slug, way if files or trail.is_open else "no source that is here", trail.unread

    def files_left_out(self) -> Iterator[Problem]:
        catalog, found = self.catalog, self._sources
        named = {problem.place for problem in (*catalog.problems, *catalog.notes)}.union(catalog.leftovers)
        causes = {source.text.slug: "" for source in found.sources.values() if source.text}
        causes |= {source.path: source.cause for source in found.sources.values()}
        for path, entry in found.listing.tree.items():
            if entry.path not in named and path[:-3] not in catalog.articles and path[:-3] not in catalog.withheld:
                yield from [Problem(path, cause)] if (cause := causes.get(path, self._why_unread(path))) else []

    def _why_unread(self, path: str) -> str:
        """Of a file that is neither a page nor a source. Empty if it lies in the folder of neither."""
        relative = path.removeprefix(f"{self._folders.pages}/")
        if any(folder and is_within(path, folder) for folder in self._folders.sources):
            return "is hidden, or named like a backup, so it is a source only if a page names it"
        if not is_within(path, self._folders.pages) or is_hidden(relative):
            return ""
        if not path.lower().endswith(".md"):
            return _NO_PAGE if self._folders.pages else ""
        return "is an index, a log or a note about the wiki" if "/" not in relative else "is a template or a draft"

    def describe(self) -> dict[str, str]:
        sources = self._sources.sources.values()
        read = [source for source in sources if source.text]
        if not read:
            cause = f"; {unread.path}: {unread.cause}" if (unread := next(iter(sources), None)) else ""
            raise HarnessError(f"{self.layout.root}: no source has text that can be read{cause} (wiki.sources_dir)")
        places = [*map(str, self.layout.source_dirs)]
        if loose := sum(source.is_loose for source in sources):
            places.append(f"{loose:,} that pages name elsewhere in {self.layout.root}")
        lines, pages = (
            sum(each.line_count for each in read if each.is_paged == is_paged) for is_paged in (False, True)
        )
        size = " and ".join(f"{count:,} {unit}" for count, unit in ((lines, "lines"), (pages, "PDF pages")) if count)
        return {
            "written by": self._tool or "no known tool; the folders were told apart by their names and the citations",
            "sources": f"{len(read):,} files with {size} in {', '.join(places)}",
        }

    def _references(self, citation: str) -> "list[tuple[str, Reference]]":
        """Each with the name of its source."""
        from memex_harness.formats.llm_wiki.references import references_in

        def name_of(written: str) -> str:
            meaning = self._sources.names.meaning(written, self._folders.pages)
            return meaning.source.name if meaning.source and not meaning.is_summary else ""

        found = references_in(citation, lambda written: bool(name_of(written)))
        return [(name, each) for each in found if (name := name_of(each.name))]

    @cached_property
    def _tool(self) -> Tool | None:
        return tool_of(self.layout.root)

    @cached_property
    def _folders(self) -> Folders:
        root = self.layout.root
        pages, *sources = (
            "/".join(each.relative_to(root).parts) for each in (self.layout.pages_dir, *self.layout.source_dirs)
        )
        return Folders(pages, tuple(sources))

    @cached_property
    def _apart_from_pages(self) -> tuple[str, ...]:
        """How the paths of sources start, unless the pages are among them."""
        return tuple(f"{folder}/" for folder in self._folders.sources if not is_within(self._folders.pages, folder))

    @cached_property
    def _pages(self) -> Catalog:
        return read_catalog(self)

    @cached_property
    def _sources(self) -> "WikiSources":
        from memex_harness.formats.llm_wiki.listing import Listing
        from memex_harness.formats.llm_wiki.wiki_sources import WikiSources

        return WikiSources(Listing(self.layout, self._folders, self._tool), self._pages.articles, self.memory)


def _few(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)


def _folders(root: Path, chosen: WikiSettings) -> Folders | None:
    from memex_harness.formats.llm_wiki.survey import find_folders

    return find_folders(root, chosen)
