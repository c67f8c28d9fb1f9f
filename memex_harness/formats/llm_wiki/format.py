"""A folder of source files, and pages that cite them. Every command imports this, so it imports little."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from memex_harness import cache
from memex_harness.errors import HarnessError, Problem
from memex_harness.formats.base import WikiFormat
from memex_harness.formats.brain.folder import looks_like_brain
from memex_harness.formats.catalog import Catalog, Identity, read_catalog
from memex_harness.formats.llm_wiki.folders import Folders, Tool, has_usual_folders, is_page, is_within, tool_of
from memex_harness.formats.memex.format import MemexFormat
from memex_harness.formats.timeline.page_names import is_page_folder
from memex_harness.layout import STATE_FOLDER
from memex_harness.settings import Settings
from memex_harness.settings.tables import WikiSettings
from memex_harness.text.language import language_of

if TYPE_CHECKING:
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.llm_wiki.page import LinePage
    from memex_harness.formats.llm_wiki.source_files import Source
    from memex_harness.formats.llm_wiki.source_names import SourceNames
    from memex_harness.formats.llm_wiki.source_text import LineCorpus
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Paragraph
    from memex_harness.index.search import SearchResult

# A page that sums up one source says so.
_SOURCE_LINE = r"(?m)^\*\*Source(?::\*\*|\*\*:) *(.+)"
_ABOUT_THE_WIKI = frozenset({"readme.md", "agents.md", "claude.md", "schema.md", "purpose.md", "config.md"})


class LlmWikiFormat(WikiFormat):
    kind = "llm_wiki"
    sign = "pages that cite source files"
    renumbers = True
    unit = ("lines", "行")

    @classmethod
    def is_marked(cls, folder: Path, chosen: WikiSettings) -> bool:
        # A memex wiki's `docs` has a `wiki` folder too.
        if has_usual_folders(folder) and not MemexFormat.is_marked(folder.parent, WikiSettings()):
            return True
        return tool_of(folder) is not None or bool(chosen.sources_dir and (folder / chosen.sources_dir).is_dir())

    @classmethod
    def recognises(cls, folder: Path, chosen: WikiSettings) -> bool:
        if MemexFormat.is_marked(folder, WikiSettings()):
            return False
        if chosen.sources_dir or tool_of(folder):
            return True
        # A brain has `sources/` too, and links to it.
        return not looks_like_brain(folder) and (has_usual_folders(folder) or _folders(folder, chosen) is not None)

    @classmethod
    def has_pages_at(cls, root: Path, folder: Path, chosen: WikiSettings) -> bool:
        """Whether the root is that of such a wiki, and the folder is in its own pages folder."""
        found = _folders(root, chosen) if cls.recognises(root, chosen) else None
        if not (found and found.pages and folder.is_relative_to(root / found.pages)):
            return False
        # Sources that are kept beside some other folder's pages make that one a wiki, and not its neighbours.
        return any(folder.is_relative_to((root / sources).parent) for sources in found.sources) or not all(
            is_within(sources, found.pages) for sources in found.sources
        )

    @classmethod
    def folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path]:
        return cls.all_folders(root, chosen)[:2]

    @classmethod
    def all_folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path, list[Path]]:
        if not (found := _folders(root, chosen)):
            raise HarnessError(
                f"{root}: no page cites a file in another folder; name the sources with wiki.sources_dir"
            )
        return Path(found.pages), STATE_FOLDER / "logs", list(map(Path, found.sources))

    def is_page_folder(self, name: str) -> bool:
        is_sources = self.layout.pages_dir / name in self.layout.source_dirs
        return is_page_folder(name) and not is_sources and (name, self._tool) != ("candidates", "Synthadoc")

    def slug_at(self, relative: str) -> str | None:
        path = unicodedata.normalize("NFC", posixpath.join(self._folders.pages, relative))
        if not is_page(posixpath.basename(path)) or path.lower() in _ABOUT_THE_WIKI:
            return None
        apart = (folder for folder in self._folders.sources if not is_within(self._folders.pages, folder))
        return None if any(is_within(path, folder) for folder in apart) else path[:-3]

    def identify(self, text: str) -> Identity:
        """Other pages cite through a page's source line, so that line is part of their evidence."""
        line = re.search(_SOURCE_LINE, text) if "**Source" in text else None
        return Identity("article", cache.digest(line[1]) if line else "")

    @cached_property
    def catalog(self) -> Catalog:
        catalog = read_catalog(self)
        catalog.sources = {source.name: source.text for source in self._sources if source.text}
        return catalog

    @cached_property
    def corpus_digest(self) -> str:
        sources = (f"{source.path} {source.has_cited_lines}" for source in self._sources)
        summaries = (f"{slug} {file.text_digest}" for slug, file in self.catalog.articles.items() if file.text_digest)
        return cache.digest(self._text_digest, self._tool or "", *self._folders.sources, *sources, *summaries)

    @cached_property
    def corpus(self) -> "LineCorpus":
        from memex_harness.formats.llm_wiki.source_text import LineCorpus

        path = self.layout.cache_dir / "corpus"
        return cast("LineCorpus", LineCorpus.cached(path, self._text_digest, self._paragraphs()))

    def page(self, slug: str, text: str, path: Path | None = None) -> "LinePage":
        from memex_harness.formats.llm_wiki.page import LinePage

        language = self.language or language_of(re.sub(r"\^\[[^\[\]]*\]|\]\([^()]*\)", "", text[-4000:]))
        return LinePage(slug, text, language, None, path, source_names=self._names, corpus=self.corpus)

    def sourced_claims(self, page: "Page") -> "list[SourcedClaim]":
        return list(cast("LinePage", page).sourced_claims)

    def paragraphs_at(self, citation: str) -> "list[Paragraph]":
        """A file that is cited whole names no passage."""
        from memex_harness.formats.llm_wiki.references import references_in, spelt

        def source_of(name: str) -> "Source | None":
            return self._names.meaning(name, self._folders.pages).source

        named = (
            (source_of(each.name), each.ranges) for each in references_in(citation, lambda name: bool(source_of(name)))
        )
        pns = (f"{source.name}:{spelt(lines)}" for source, ranges in named if source for lines in ranges)
        return [paragraph for pn in pns if (paragraph := self.corpus.get(pn))]

    def mix_ups_of(self, citation: str) -> "list[list[Paragraph]]":
        """The same lines of each other file."""
        from memex_harness.formats.llm_wiki.references import references_in, spelt

        def is_source(name: str) -> bool:
            return bool(self._names.meaning(name, self._folders.pages).source)

        ranges = [spelt(lines) for each in references_in(citation, is_source) for lines in each.ranges]
        corpus, own = self.corpus, {paragraph.chapter for paragraph in self.paragraphs_at(citation)}
        files = (name for name in corpus.chapters if name not in own)
        return [found for name in files if (found := list(filter(None, (corpus.get(f"{name}:{at}") for at in ranges))))]

    def search(self, query: str, limit: int, settings: Settings) -> "tuple[list[SearchResult], list[Problem]]":
        from memex_harness.formats.llm_wiki.references import references_in
        from memex_harness.index.search import search_sources

        found = search_sources(self.corpus, query, limit)
        return [
            replace(each, line_no=references_in(each.pn or "", each.page.__eq__)[0].ranges[0][0]) for each in found
        ], []

    def describe(self) -> dict[str, str]:
        folders = ", ".join(map(str, self.layout.source_dirs))
        unread = [source.path for source in self._sources if not source.text]
        lines = sum(source.line_count for source in self._sources)
        found = {
            "written by": self._tool or "no known tool; the folders were told apart by their names and the citations",
            "sources": f"{len(self._sources) - len(unread):,} files with {lines:,} lines in {folders}",
        }
        if unread:
            more = f" and {len(unread) - 3:,} more" * (len(unread) > 3)
            found["unchecked"] = f"{len(unread):,} sources with no text that can be read: {', '.join(unread[:3])}{more}"
        return found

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
    def _sources(self) -> "list[Source]":
        from memex_harness.formats.llm_wiki.source_files import list_sources

        return list_sources(self.layout, self._folders, self._tool)

    @cached_property
    def _text_digest(self) -> str:
        return cache.digest(*(f"{name} {file.text_digest}" for name, file in self.catalog.sources.items()))

    @cached_property
    def _names(self) -> "SourceNames":
        from memex_harness.formats.llm_wiki.source_names import SourceNames

        return SourceNames(self.layout.root, self._folders, self._tool, self._sources, self._source_of_page)

    @cached_property
    def _pages_by_name(self) -> dict[str, str]:
        return {posixpath.basename(slug).casefold(): slug for slug in self.catalog.articles}

    def _source_of_page(self, name: str) -> str | None:
        if not (slug := self._pages_by_name.get(posixpath.basename(name).casefold().removesuffix(".md"))):
            return None
        file = self.catalog.articles[slug]
        line = re.search(_SOURCE_LINE, file.chapter_text()) if file.text_digest else None
        return line[1] if line else ""

    def _paragraphs(self) -> Iterator["Paragraph"]:
        from memex_harness.formats.llm_wiki.source_text import paragraphs_of

        for name, file in self.catalog.sources.items():
            yield from paragraphs_of(name, file.chapter_text())


def _folders(root: Path, chosen: WikiSettings) -> Folders | None:
    from memex_harness.formats.llm_wiki.survey import find_folders

    return find_folders(root, chosen)
