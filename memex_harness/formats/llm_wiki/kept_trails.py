"""Keeps where each page's names lead, so that a repeat resolves nothing and an edit only what it can have changed."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from memex_harness import cache
from memex_harness.formats.catalog import PageFile, text_if_unchanged
from memex_harness.formats.llm_wiki.claim_files import claimed_by_page
from memex_harness.formats.llm_wiki.folders import ABOUT_THE_WIKI
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.formats.llm_wiki.source_files import Source, Trail, list_sources
from memex_harness.formats.memory import Memory
from memex_harness.store.cached import Cache

if TYPE_CHECKING:
    from memex_harness.formats.llm_wiki.mentions import Mentions
    from memex_harness.formats.llm_wiki.trails import Trails

# Up to this many files are handled one by one. For more, it is quicker to handle every page.
_FEW = 50


@dataclass(frozen=True)
class _Followed:
    """The trails at one moment, with what they were made from. Those of any moment are a start for the next."""

    settings: str = ""
    # Digests: of all that a name can tell about the sources, and of each page.
    sources: str = ""
    pages: dict[str, str] = field(default_factory=dict)
    # The paths of all files, one a line.
    tree: str = ""
    # By slug, the files outside the source folders, for the pages that name any.
    loose: dict[str, list[str]] = field(default_factory=dict)
    # Of each page, and of each file outside the wiki's folders that proved to be a summary.
    trails: dict[str, Trail] = field(default_factory=dict)


class KeptTrails:
    def __init__(self, listing: Listing, pages: Mapping[str, PageFile], memory: Memory) -> None:
        self._listing, self._layout, self._pages = listing, listing.layout, pages
        self.claimed = claimed_by_page(listing)
        self._settings = settings = cache.digest(listing.digest, repr(self.claimed))
        self._mentions: dict[str, Mentions] = {}
        kept = Cache(self._layout, "trails", _revived)
        earlier: _Followed | None = memory.get("trails")
        before = earlier if earlier and earlier.settings == settings else kept.get(settings) or _Followed()
        digests, tree = {slug: page.digest for slug, page in pages.items()}, "\n".join(listing.tree)
        stale = {slug for slug, digest in digests.items() if before.pages.get(slug) != digest}
        if tree != before.tree or digests.keys() != before.pages.keys():
            # A page that cannot be read is among the files, and yet no page.
            stale |= self._naming({*tree.split("\n"), *digests} ^ {*before.tree.split("\n"), *before.pages})
        loose = {slug: paths for slug, paths in before.loose.items() if slug in pages and slug not in stale}
        loose |= self._loose_files(stale) if stale else {}
        self._found = list_sources(listing, {path for paths in loose.values() for path in paths}, memory)
        now = _Followed(settings, cache.digest(*map(_as_names_see, self._found)), digests, tree, loose, before.trails)
        if stale or now != before:
            known = before.trails if now.sources == before.sources else {}
            now = replace(now, trails=self._follow(known, stale))
            kept.put(now, settings)
        memory["trails"], self.by_slug = now, now.trails
        self.sources = _without(self._found, self.by_slug)

    def of(self, slug: str, text: str) -> Trail:
        """Of the page as it was saved, or of a draft."""
        if slug in self._pages and self._pages[slug].digest == cache.digest(text):
            return self.by_slug[slug]
        self._trails.known = self.by_slug
        return self._trails.of(slug, self._mentions_in(slug, text))

    def _naming(self, paths: Collection[str]) -> set[str]:
        """The pages that may name one of these files or pages."""
        kept: Cache[dict[str, list[str]]] = Cache(self._layout, "names")
        names, pages = kept.get(self._settings) or {}, self._pages
        new = [slug for slug, page in pages.items() if slug not in names or names[slug][0] != page.digest]
        for slug in self._read(new):
            written = " ".join([name for _, name in self._mentions_of(slug).names])
            names[slug] = [pages[slug].digest, unicodedata.normalize("NFC", unquote(written)).casefold()]
        if len(new) > _FEW:
            kept.put({slug: names[slug] for slug in pages}, self._settings)
        stems = {path.rpartition("/")[2].casefold().removesuffix(".md") for path in paths}
        return set(pages) if len(stems) > _FEW else {slug for stem in stems for slug in pages if stem in names[slug][1]}

    def _loose_files(self, slugs: Collection[str]) -> dict[str, list[str]]:
        from memex_harness.formats.llm_wiki.loose_files import LooseFiles

        files = LooseFiles(self._listing, self._pages)
        return {slug: paths for slug in self._read(slugs) if (paths := files.named_by(slug, self._mentions_of(slug)))}

    def _follow(self, known: dict[str, Trail], stale: set[str]) -> dict[str, Trail]:
        """Anew for the stale pages, and for those whose way leads through one that now leads elsewhere."""
        trails, stale = self._trails, stale.union(self._outside_summaries)
        self._read(stale)
        # A link to a page is a way to the sources only while that page is a summary.
        if turned := [slug for slug in stale & known.keys() if trails.steps(slug).is_summary != known[slug].is_summary]:
            stale |= self._naming(turned)
        trails.known = {slug: trail for slug, trail in known.items() if slug not in stale}
        changed = {slug for slug in stale if slug not in known or trails.steps(slug).digest != known[slug].steps_digest}
        kept = {slug: trail for slug, trail in trails.known.items() if changed.isdisjoint(trail.through)}
        slugs = [*self._pages, *self._outside_summaries]
        kept |= {slug: trails.of(slug) for slug in self._read([slug for slug in slugs if slug not in kept])}
        return {slug: kept[slug] for slug in slugs}

    @cached_property
    def _trails(self) -> "Trails":
        from memex_harness.formats.llm_wiki.trails import Trails

        summaries = self._outside_summaries
        self._mentions |= summaries
        sources = _without(self._found, summaries)
        return Trails(self._listing, sources, [*self._pages, *summaries], self._mentions_of)

    @cached_property
    def _outside_summaries(self) -> "dict[str, Mentions]":
        """By slug, the Markdown that pages name outside the wiki's folders, and that is only a way to the sources."""
        from memex_harness.formats.llm_wiki.mentions import PageMentions
        from memex_harness.formats.llm_wiki.trails import Trails

        loose = (each.text for each in self._found if each.is_loose and each.path.lower() not in ABOUT_THE_WIKI)
        if not (files := {file.slug[:-3]: file for file in loose if file and file.slug.endswith(".md")}):
            return {}
        found = PageMentions(self._layout, "loose-mentions", files)
        found.save()
        trails = Trails(self._listing, self._found, (), found.by_page.__getitem__)
        return {slug: mentions for slug, mentions in found.by_page.items() if trails.draws_on_several(slug, mentions)}

    def _read(self, slugs: Collection[str]) -> Collection[str]:
        """Gives them back. If they are many, what all pages mention is taken from the cache at once."""
        if sum(slug not in self._mentions for slug in slugs) > _FEW:
            from memex_harness.formats.llm_wiki.mentions import PageMentions

            found = PageMentions(self._layout, "mentions", self._pages)
            found.save()
            self._mentions |= {slug: self._with_claimed(slug, mentions) for slug, mentions in found.by_page.items()}
        return slugs

    def _mentions_of(self, slug: str) -> "Mentions":
        if slug not in self._mentions:
            page = self._pages[slug]
            self._mentions[slug] = self._mentions_in(slug, text_if_unchanged(page.path, page.digest) or "")
        return self._mentions[slug]

    def _mentions_in(self, slug: str, text: str) -> "Mentions":
        from memex_harness.formats.llm_wiki.mentions import mentions_in

        return self._with_claimed(slug, mentions_in(text))

    def _with_claimed(self, slug: str, mentions: "Mentions") -> "Mentions":
        if not (claimed := self.claimed.get(slug)):
            return mentions
        return mentions._replace(names=[*mentions.names, *(("listed", each.file) for each in claimed)])


def _revived(stored: dict[str, Any]) -> _Followed:
    stored["trails"] = {slug: Trail._make(trail) for slug, trail in stored["trails"].items()}
    return _Followed(**stored)


def _as_names_see(source: Source) -> str:
    """No name leads elsewhere when a source's text is edited, unless it is a loose file, which may be a summary."""
    facts = source.facts if source.is_loose else source.facts._replace(digest="", text_digest="", size=0, line_count=0)
    return f"{source.name} {source.path} {source.text and source.text.slug} {tuple(facts)}"


def _without(sources: list[Source], summaries: Mapping[str, object]) -> list[Source]:
    return [source for source in sources if not (source.is_loose and source.path.removesuffix(".md") in summaries)]
