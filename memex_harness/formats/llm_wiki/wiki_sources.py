"""An LLM wiki's sources and each page's way to them, as they are at this moment. A repeat reads only the cache."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import unquote

from memex_harness import cache
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.base import Grounds
from memex_harness.formats.catalog import PageFile, read_page_file
from memex_harness.formats.file_facts import is_file_within
from memex_harness.formats.llm_wiki.folders import ABOUT_THE_WIKI, Folders, Tool, Tree, tree_of
from memex_harness.formats.llm_wiki.source_files import UNKNOWN_TYPE, Source, Trail, in_source_folders, list_sources
from memex_harness.formats.llm_wiki.uncommitted import Uncommitted
from memex_harness.layout import Layout
from memex_harness.limits import UNNAMED_SOURCES_BYTES
from memex_harness.store.cached import Cache
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from memex_harness.formats.llm_wiki.grounds import Trails
    from memex_harness.formats.llm_wiki.mentions import Mentions
    from memex_harness.formats.llm_wiki.source_names import SourceNames
    from memex_harness.formats.llm_wiki.source_text import LineCorpus
    from memex_harness.index.corpus import Paragraph

_FEW_FILES = 50
_NOT_INDEXED = f"no page names it, and the sources have more than {UNNAMED_SOURCES_BYTES >> 20} MB of text"


class WikiSources:
    def __init__(self, layout: Layout, folders: Folders, tool: Tool | None, pages: Mapping[str, PageFile]) -> None:
        self._layout, self._folders, self._tool, self._pages = layout, folders, tool, pages
        self._unlisted: dict[Path, OSError] = {}
        self.tree = tree = tree_of(layout.root, self._unlisted)
        paths = in_source_folders(tree, layout, folders)
        self._claimed = _claimed_files(tree, layout.root) if tool == "OpenWiki" else {}

        self._settings = repr((folders, tool, self._claimed))
        key = cache.digest(self._settings, *tree, *pages, *(page.digest for page in pages.values()))
        loose = Cache[list[str]](layout, "loose").get_or_make(key, lambda: self._loose_files(paths))
        self._found = list_sources(tree, paths, set(loose), layout, folders, tool)
        self._uncommitted = Uncommitted(layout.root, folders, tree)
        facts = (f"{source.path} {source.facts.digest or source.cause}" for source in self._found)
        self._found_digest = cache.digest(self._settings, self._uncommitted.digest, *facts)
        trails: Cache[dict[str, list[object]]] = Cache(layout, "trails")
        stored = trails.get_or_make(cache.digest(key, self._found_digest), self._follow_every_page)
        self.trails = {slug: Trail._make(trail) for slug, trail in stored.items()}
        self._named = {name for trail in self.trails.values() for name in trail.sources}
        is_vast = sum(source.facts.size for source in self._found) > UNNAMED_SOURCES_BYTES
        # By their names. A file that proved to be a model's digest of other sources has a trail, and is none itself.
        self.sources = {
            source.name: _not_indexed(source) if is_vast and source.text and source.name not in self._named else source
            for source in self._found
            if not (source.is_loose and source.path[:-3] in self.trails)
        }

    def unreadable(self) -> Iterator[tuple[Problem, bool]]:
        """Each source that a page may rest on and that has no text, and whether that is a fault to mend."""
        for folder, error in self._unlisted.items():
            if any(map(folder.is_relative_to, self._layout.source_dirs)):
                yield Problem(str(folder), cause_of(error)), True
        is_any_open = any(trail.is_open for trail in self.trails.values())
        for source in (source for source in self._found if source.cause):
            if source.name in self._named or (is_any_open and source.cause != UNKNOWN_TYPE):
                yield Problem(str(self._layout.root / source.path), source.cause), source.facts.is_faulty

    def is_unindexed(self, name: str) -> bool:
        source = self.sources.get(name)
        return source.cause == _NOT_INDEXED if source else name in self.tree

    def grounds(self, slug: str, text: str) -> Grounds:
        trail = self._trail_of(slug, text)
        if trail.is_open:
            return Grounds(None, (*trail.unread, *self._unread_of_all))
        left_out = (f"{name}: {_NOT_INDEXED}" for name in trail.sources if self.sources[name].cause == _NOT_INDEXED)
        return Grounds(tuple(name for name in trail.sources if self.sources[name].text), (*trail.unread, *left_out))

    @cached_property
    def digest(self) -> str:
        """Of all that a page may be held to."""
        summaries = (f"{slug} {trail.sources}" for slug, trail in self.trails.items() if trail.is_summary)
        return cache.digest(self._sources_digest, *summaries)

    def digest_of(self, slug: str) -> str:
        """A citation of lines, or of a file that cannot be read, may be sent to any other source."""
        if not (trail := self.trails.get(slug)):
            return self.digest
        through = (f"{page} {self.trails[page].sources} {self.trails[page].is_summary}" for page in trail.through)
        texts = (self.sources[name].facts.text_digest for name in trail.sources)
        whole = self._sources_digest if trail.is_open or trail.cites_lines or trail.unread else self._tool or ""
        return cache.digest(whole, self._folders.pages, *self._folders.sources, repr(trail), *through, *texts)

    @cached_property
    def corpus(self) -> "LineCorpus":
        from memex_harness.formats.llm_wiki.source_text import LineCorpus

        path = self._layout.cache_dir / "corpus"
        corpus = cast("LineCorpus", LineCorpus.cached(path, self._text_digest, self._paragraphs()))
        corpus.sources = self.sources
        return corpus

    @cached_property
    def names(self) -> "SourceNames":
        from memex_harness.formats.llm_wiki.source_names import PageSources, SourceNames

        behind = {slug: trail.sources for slug, trail in self.trails.items()}
        pages = PageSources(self.trails, behind, {slug for slug, trail in self.trails.items() if trail.is_summary})
        return SourceNames(
            self._layout.root, self._folders, self._tool, self._uncommitted, list(self.sources.values()), pages
        )

    def _trail_of(self, slug: str, text: str) -> Trail:
        page = self._pages.get(slug)
        if page and page.digest == cache.digest(text):
            return self.trails[slug]
        from memex_harness.formats.llm_wiki.mentions import mentions_in

        return self._follower.of(slug, self._with_claimed(slug, mentions_in(text)))

    def _loose_files(self, in_folders: list[str]) -> list[str]:
        from memex_harness.formats.llm_wiki.loose_files import LooseFiles

        files = LooseFiles(self.tree, in_folders, self._folders, self._pages)
        by_page = self._for_each_page("loose-by-page", self._settings, files.named_by)
        return sorted({path for paths in by_page.values() for path in paths})

    def _follow_every_page(self) -> dict[str, list[object]]:
        from memex_harness.formats.llm_wiki.grounds import Steps

        follower = self._follower
        steps = self._for_each_page("steps", self._found_digest, lambda *page: vars(follower.steps_of(*page)))
        follower.steps |= {slug: Steps(**fields) for slug, fields in steps.items()}
        return {slug: list(follower.of(slug)) for slug in (*self._pages, *self._digests)}

    def _for_each_page(self, name: str, key: str, resolve: "Callable[[str, Mentions], Any]") -> dict[str, Any]:
        """What is resolved is kept, until the page changes or a file comes or goes that it may name."""
        kept: Cache[tuple[list[str], dict[str, tuple[str, Any]]]] = Cache(self._layout, name)
        # A page that cannot be read is among the files, and yet no page.
        paths = [*self.tree, *self._pages]
        known, before = kept.get(key) or ([], {})
        stems = {path.rpartition("/")[2].casefold().removesuffix(".md") for path in set(paths) ^ set(known)}

        def is_kept(slug: str) -> bool:
            if len(stems) > _FEW_FILES or slug not in before or before[slug][0] != self._pages[slug].digest:
                return False
            names = " ".join([name for _, name in self._mentions[slug].names]) if stems else ""
            plain = unicodedata.normalize("NFC", unquote(names)).casefold()
            return not any(stem in plain for stem in stems)

        now = {
            slug: before[slug] if is_kept(slug) else (page.digest, resolve(slug, self._mentions[slug]))
            for slug, page in self._pages.items()
        }
        kept.put((paths, now), key)
        return {slug: resolved for slug, (_, resolved) in now.items()}

    @cached_property
    def _follower(self) -> "Trails":
        sources = [source for source in self._found if not (source.is_loose and source.path[:-3] in self._digests)]
        return self._follower_of(sources, self._mentions | self._digests)

    def _follower_of(self, sources: list[Source], mentions: "dict[str, Mentions]") -> "Trails":
        from memex_harness.formats.llm_wiki.grounds import Trails
        from memex_harness.formats.llm_wiki.source_names import PageSources, SourceNames

        return Trails(
            SourceNames(
                self._layout.root, self._folders, self._tool, self._uncommitted, sources, PageSources(mentions)
            ),
            mentions,
        )

    @cached_property
    def _digests(self) -> "dict[str, Mentions]":
        """By slug, the Markdown that pages name outside the wiki's folders, and that is only a way to the sources."""
        from memex_harness.formats.llm_wiki.mentions import PageMentions

        loose = (each.text for each in self._found if each.is_loose and each.path.lower() not in ABOUT_THE_WIKI)
        if not (files := {file.slug: file for file in loose if file and file.slug.endswith(".md")}):
            return {}
        found, follower = PageMentions(self._layout, "loose-mentions", files), self._follower_of(self._found, {})
        found.save()
        return {path[:-3]: mentions for path, mentions in found.by_page.items() if follower.is_digest(path, mentions)}

    @cached_property
    def _mentions(self) -> "dict[str, Mentions]":
        from memex_harness.formats.llm_wiki.mentions import PageMentions

        mentions = PageMentions(self._layout, "mentions", self._pages)
        mentions.save()
        claiming = self._claimed.keys() & self._pages.keys()
        return mentions.by_page | {slug: self._with_claimed(slug, mentions.by_page[slug]) for slug in claiming}

    def _with_claimed(self, slug: str, mentions: "Mentions") -> "Mentions":
        return mentions._replace(names=[*mentions.names, *(("listed", name) for name in self._claimed.get(slug, ()))])

    @cached_property
    def _unread_of_all(self) -> list[str]:
        """For a page that may rest on any source. A picture is not what a page was written from."""
        unread = [source for source in self.sources.values() if source.cause and not source.is_picture]
        more = f" (and {len(unread) - 1:,} more)" * (len(unread) > 1)
        return [f"{source.path}{more}: {source.cause}" for source in unread[:1]]

    @cached_property
    def _sources_digest(self) -> str:
        names = (f"{each.path} {each.has_cited_lines} {each.cause}" for each in self.sources.values())
        return cache.digest(self._text_digest, repr(self._folders), self._uncommitted.digest, *names)

    @cached_property
    def _text_digest(self) -> str:
        texts = (f"{name} {source.text.text_digest}" for name, source in self.sources.items() if source.text)
        return cache.digest(self._tool or "", *texts)

    def _paragraphs(self) -> Iterator["Paragraph"]:
        from memex_harness.formats.llm_wiki.source_reading import excerpts_in, forget_extracted
        from memex_harness.formats.llm_wiki.source_text import locator
        from memex_harness.index.corpus import Paragraph

        forget_extracted(self._layout, but={source.facts.digest for source in self._found})
        for name, source in self.sources.items():
            is_paged = source.is_paged
            for first, last, words in excerpts_in(source.text, self._layout, self._tool) if source.text else ():
                yield Paragraph(locator(first, last, is_paged), words, name)


def _claimed_files(tree: Tree, root: Path) -> dict[str, list[str]]:
    """OpenWiki keeps the evidence for each page's claims apart from the page."""
    claimed = {}
    for path, entry in tree.items():
        if (page := re.fullmatch(r"openwiki/\.claims/(.+?)(?:\.md)?\.json", path)) and is_file_within(entry, root):
            with contextlib.suppress(OSError, HarnessError):
                resources = re.findall(r'"resource": *"(repo://[^"#]+)', readable(read_page_file(Path(entry))))
                claimed[f"openwiki/{page[1]}"] = list(dict.fromkeys(resources))
    return claimed


def _not_indexed(source: Source) -> Source:
    return source._replace(text=None, facts=source.facts._replace(cause=_NOT_INDEXED))
