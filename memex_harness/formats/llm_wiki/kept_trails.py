"""Keeps where each page's names lead, so that a repeat resolves nothing and an edit only what it can have changed."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from memex_harness import cache
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import PageFile, read_page_file
from memex_harness.formats.file_facts import is_file_within
from memex_harness.formats.llm_wiki.folders import ABOUT_THE_WIKI
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.formats.llm_wiki.source_files import Source, Trail, list_sources
from memex_harness.store.cached import Cache
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from memex_harness.formats.llm_wiki.mentions import Mentions
    from memex_harness.formats.llm_wiki.trails import Trails

# If more come or go at once, it is quicker to resolve every page than to tell which.
_FEW_FILES = 50


class KeptTrails:
    def __init__(self, listing: Listing, pages: Mapping[str, PageFile]) -> None:
        self._listing, self._layout, self._pages = listing, listing.layout, pages
        self._claimed = _claimed_files(listing) if listing.tool == "OpenWiki" else {}
        settings = cache.digest(listing.digest, repr(self._claimed))
        key = cache.digest(settings, *listing.tree, *pages, *(page.digest for page in pages.values()))
        loose = Cache[list[str]](self._layout, "loose").get_or_make(key, lambda: self._loose_files(settings))
        self._found = list_sources(listing, set(loose))
        found = cache.digest(settings, *(f"{each.path} {each.facts.digest or each.cause}" for each in self._found))
        kept: Cache[dict[str, list[object]]] = Cache(self._layout, "trails")
        stored = kept.get_or_make(cache.digest(key, found), lambda: self._follow_every_page(found))
        # Of each page, and of each file outside the wiki's folders that proved to be a summary.
        self.by_slug = {slug: Trail._make(trail) for slug, trail in stored.items()}
        self.sources = _without(self._found, self.by_slug)

    def of(self, slug: str, text: str) -> Trail:
        """Of the page as it was saved, or of a draft."""
        if slug in self._pages and self._pages[slug].digest == cache.digest(text):
            return self.by_slug[slug]
        from memex_harness.formats.llm_wiki.mentions import mentions_in

        return self._trails.of(slug, self._with_claimed(slug, mentions_in(text)))

    def _loose_files(self, key: str) -> list[str]:
        from memex_harness.formats.llm_wiki.loose_files import LooseFiles

        by_page = self._for_each_page("loose-by-page", key, LooseFiles(self._listing, self._pages).named_by)
        return sorted({path for paths in by_page.values() for path in paths})

    def _follow_every_page(self, key: str) -> dict[str, list[object]]:
        from memex_harness.formats.llm_wiki.trails import Steps

        trails = self._trails
        steps = self._for_each_page("steps", key, lambda slug, mentions: vars(trails.steps_of(slug, mentions)))
        trails.steps |= {slug: Steps(**fields) for slug, fields in steps.items()}
        return {slug: list(trails.of(slug)) for slug in (*self._pages, *self._outside_summaries)}

    def _for_each_page(self, name: str, key: str, resolve: "Callable[[str, Mentions], Any]") -> dict[str, Any]:
        """What is resolved is kept, until the page changes or a file comes or goes that it may name."""
        kept: Cache[tuple[list[str], dict[str, tuple[str, Any]]]] = Cache(self._layout, name)
        # A page that cannot be read is among the files, and yet no page.
        paths = [*self._listing.tree, *self._pages]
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
    def _trails(self) -> "Trails":
        from memex_harness.formats.llm_wiki.trails import Trails

        summaries = self._outside_summaries
        return Trails(self._listing, _without(self._found, summaries), self._mentions | summaries)

    @cached_property
    def _outside_summaries(self) -> "dict[str, Mentions]":
        """By slug, the Markdown that pages name outside the wiki's folders, and that is only a way to the sources."""
        from memex_harness.formats.llm_wiki.mentions import PageMentions
        from memex_harness.formats.llm_wiki.trails import Trails

        loose = (each.text for each in self._found if each.is_loose and each.path.lower() not in ABOUT_THE_WIKI)
        if not (files := {file.slug[:-3]: file for file in loose if file and file.slug.endswith(".md")}):
            return {}
        found, trails = PageMentions(self._layout, "loose-mentions", files), Trails(self._listing, self._found, {})
        found.save()
        return {slug: mentions for slug, mentions in found.by_page.items() if trails.draws_on_several(slug, mentions)}

    @cached_property
    def _mentions(self) -> "dict[str, Mentions]":
        from memex_harness.formats.llm_wiki.mentions import PageMentions

        mentions = PageMentions(self._layout, "mentions", self._pages)
        mentions.save()
        claiming = self._claimed.keys() & self._pages.keys()
        return mentions.by_page | {slug: self._with_claimed(slug, mentions.by_page[slug]) for slug in claiming}

    def _with_claimed(self, slug: str, mentions: "Mentions") -> "Mentions":
        return mentions._replace(names=[*mentions.names, *(("listed", name) for name in self._claimed.get(slug, ()))])


def _without(sources: list[Source], summaries: Mapping[str, object]) -> list[Source]:
    return [source for source in sources if not (source.is_loose and source.path.removesuffix(".md") in summaries)]


def _claimed_files(listing: Listing) -> dict[str, list[str]]:
    """OpenWiki keeps the evidence for each page's claims apart from the page."""
    claimed, root = {}, listing.layout.root
    for path, entry in listing.tree.items():
        if (page := re.fullmatch(r"openwiki/\.claims/(.+?)(?:\.md)?\.json", path)) and is_file_within(entry, root):
            with contextlib.suppress(OSError, HarnessError):
                resources = re.findall(r'"resource": *"(repo://[^"#]+)', readable(read_page_file(Path(entry))))
                claimed[f"openwiki/{page[1]}"] = list(dict.fromkeys(resources))
    return claimed
