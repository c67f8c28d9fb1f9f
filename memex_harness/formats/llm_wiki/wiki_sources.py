"""An LLM wiki's sources, their index, and what each page rests on, as they are at this moment."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, cast

from memex_harness import cache
from memex_harness.errors import Problem, cause_of
from memex_harness.formats.base import Grounds
from memex_harness.formats.catalog import Catalog, PageFile
from memex_harness.formats.llm_wiki.kept_trails import KeptTrails
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.formats.llm_wiki.source_files import EMPTY, UNKNOWN_TYPE, Source
from memex_harness.formats.memory import Memory
from memex_harness.limits import UNNAMED_SOURCES_BYTES

if TYPE_CHECKING:
    from memex_harness.formats.llm_wiki.source_names import SourceNames
    from memex_harness.formats.llm_wiki.source_text import LineCorpus
    from memex_harness.index.corpus import Paragraph

_NOT_INDEXED = f"no page names it, and the sources have more than {UNNAMED_SOURCES_BYTES >> 20} MB of text"


class WikiSources:
    def __init__(self, listing: Listing, pages: Mapping[str, PageFile], memory: Memory) -> None:
        self.listing, self._layout, self._memory = listing, listing.layout, memory
        self._kept = KeptTrails(listing, pages, memory)
        self.trails, found = self._kept.by_slug, self._kept.sources
        is_vast = sum(source.facts.size for source in found) > UNNAMED_SOURCES_BYTES
        named = {name for trail in self.trails.values() for name in trail.sources} if is_vast else ()
        # By their names.
        self.sources = {
            source.name: _not_indexed(source) if is_vast and source.text and source.name not in named else source
            for source in found
        }

    def report_unreadable(self, catalog: Catalog) -> None:
        """Each source that a page may rest on and that has no text: a problem if it can be mended, or else a note."""
        for folder, error in self.listing.unlisted.items():
            if any(map(folder.is_relative_to, self._layout.source_dirs)):
                catalog.problems.append(Problem(str(folder), cause_of(error)))
        unread = {source.name: source for source in self._kept.sources if source.cause}
        readable_types = [name for name, source in unread.items() if source.cause not in (UNKNOWN_TYPE, EMPTY)]
        needed_by: dict[str, set[str]] = defaultdict(set)
        for slug, trail in self.trails.items() if unread else ():
            for name in (*unread.keys() & trail.sources, *(readable_types if trail.is_open else ())):
                needed_by[name].add(slug)
        for name, source in unread.items():
            if slugs := needed_by.get(name):
                problem = Problem(str(self._layout.root / source.path), source.cause)
                (catalog.problems if source.facts.is_faulty else catalog.notes).append(problem)
                catalog.bears_on[problem] = slugs

    def is_unindexed(self, name: str) -> bool:
        source = self.sources.get(name)
        return source.cause == _NOT_INDEXED if source else name in self.listing.tree

    def grounds(self, slug: str, text: str) -> Grounds:
        trail, noted = self._kept.of(slug, text), tuple(self._noted(slug))
        if trail.is_open:
            lacks_its_own = bool(trail.unread) and not any(self.sources[name].text for name in trail.sources)
            unread = (*trail.unread, *self._unread_of_all)
            return Grounds(None, unread, lacks_its_own, not trail.sources, noted, named=tuple(trail.sources))
        left_out = (f"{name}: {_NOT_INDEXED}" for name in trail.sources if self.sources[name].cause == _NOT_INDEXED)
        sources = tuple(name for name in trail.sources if self.sources[name].text)
        return Grounds(sources, (*trail.unread, *left_out), noted=noted, is_summary=trail.is_summary)

    def _noted(self, slug: str) -> Iterator[tuple[str, range]]:
        for statement, file, lines in self._kept.claimed.get(slug, ()):
            if statement and (source := self.names.meaning(file, "").source) and source.text:
                yield statement, self.corpus.within(source.name, lines or (1, source.line_count))

    @cached_property
    def digest(self) -> str:
        """Of all that a page may be held to."""
        summaries = (
            f"{slug} {trail.sources} {trail.unread}" for slug, trail in self.trails.items() if trail.is_summary
        )
        return cache.digest(self._sources_digest, *summaries)

    def digest_of(self, slug: str) -> str:
        """A quote, or a citation of lines or of a file that cannot be read, may be found in any other source."""
        if not (trail := self.trails.get(slug)):
            return self.digest
        through = (f"{page} {self.trails[page]}" for page in trail.through)
        texts = (self.sources[name].facts.text_digest for name in trail.sources)
        whole = self._sources_digest if trail.is_open or trail.looks_further or trail.unread else self.listing.digest
        return cache.digest(whole, repr(trail), repr(self._kept.claimed.get(slug)), *through, *texts)

    @cached_property
    def corpus(self) -> "LineCorpus":
        from memex_harness.formats.llm_wiki.source_text import LineCorpus

        path = self._layout.cache_dir / "corpus"
        headings = [line for source in self.sources.values() for line in source.facts.header_words.splitlines()]
        load = partial(LineCorpus.cached, path, self._text_digest, self._paragraphs(), headings)
        corpus = cast("LineCorpus", self._memory.loaded(path, self._sources_digest, load))
        corpus.sources = self.sources
        return corpus

    @cached_property
    def names(self) -> "SourceNames":
        from memex_harness.formats.llm_wiki.source_names import PageSources, SourceNames

        return SourceNames(self.listing, list(self.sources.values()), PageSources(self.trails, self.trails))

    @cached_property
    def _unread_of_all(self) -> list[str]:
        """For a page that may rest on any source. No page was written from a picture or an empty file."""
        unread = [
            source for source in self.sources.values() if source.cause not in ("", EMPTY) and not source.is_picture
        ]
        if not unread and not any(source.text for source in self.sources.values()):
            return ["the wiki has no source with any text"]
        more = f" (and {len(unread) - 1:,} more)" * (len(unread) > 1)
        return [f"{source.path}{more}: {source.cause}" for source in unread[:1]]

    @cached_property
    def _sources_digest(self) -> str:
        names = (f"{each.path} {each.has_cited_lines} {each.cause}" for each in self.sources.values())
        return cache.digest(self._text_digest, self.listing.digest, *names)

    @cached_property
    def _text_digest(self) -> str:
        texts = (f"{name} {source.text.text_digest}" for name, source in self.sources.items() if source.text)
        return cache.digest(self.listing.tool or "", *texts)

    def _paragraphs(self) -> Iterator["Paragraph"]:
        from memex_harness.formats.llm_wiki.source_reading import forget_extracted, segments_in
        from memex_harness.formats.llm_wiki.source_text import locator
        from memex_harness.index.corpus import Paragraph

        forget_extracted(self._layout, but={source.facts.digest for source in self._kept.sources})
        for name, source in self.sources.items():
            is_paged = source.is_paged
            for first, last, words in segments_in(source.text, self._layout, self.listing.tool) if source.text else ():
                yield Paragraph(locator(first, last, is_paged), words, name)


def _not_indexed(source: Source) -> Source:
    return source._replace(text=None, facts=source.facts._replace(cause=_NOT_INDEXED))
