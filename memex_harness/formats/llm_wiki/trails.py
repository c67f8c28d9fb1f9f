"""What each page rests on: the sources that it names, and those behind the pages that it names as its sources."""

import functools
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from memex_harness import cache, languages
from memex_harness.formats.llm_wiki.folders import is_within
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.formats.llm_wiki.mentions import Mentions, Way
from memex_harness.formats.llm_wiki.references import URL, looks_like_a_file, references_in
from memex_harness.formats.llm_wiki.source_files import Source, Trail
from memex_harness.formats.llm_wiki.source_names import (
    A_FOLDER,
    NAMES_NO_SOURCE,
    ON_THE_WEB,
    Meaning,
    PageSources,
    SourceNames,
)
from memex_harness.formats.llm_wiki.source_paths import paths_from, plain_name
from memex_harness.formats.readers import CODE, PROSE, ending_of, is_picture, reader_of
from memex_harness.regex import regex

_SUMMARY = languages.pattern("files.SUMMARY")
_SUMMARY_TYPE = regex(rf"(?<![^\W_]){_SUMMARY}(?![^\W_])")
_SUMMARY_PREFIX = regex(rf"^{_SUMMARY}[-_ ]+")
_MISSING, _NO_FILE = "is not among the sources", "is not the name of a file here"
_MOST_UNREAD = 20


@dataclass
class Steps:
    """Where a page's own words lead. The dictionaries without values are sets that keep their order."""

    says_it_sums_up: bool
    sources: dict[str, None] = field(default_factory=dict)
    # The pages that it names as its sources, and those that it only links to.
    named_pages: dict[str, None] = field(default_factory=dict)
    linked_pages: dict[str, None] = field(default_factory=dict)
    # Each name that leads nowhere, with the cause.
    unread: dict[str, str] = field(default_factory=dict)
    # Whether it says which files it is from, be they here or not. A title, an address or a link to some code does not.
    names_files: bool = False

    @property
    def is_summary(self) -> bool:
        return self.says_it_sums_up and bool(self.sources or self.unread)

    @property
    def digest(self) -> str:
        """Of all that the pages which reach their sources through it take from it."""
        return cache.digest(repr((self.sources, self.named_pages, self.unread, self.names_files)))[:16]


class Trails:
    """Follows the names in pages to the sources."""

    def __init__(
        self, listing: Listing, sources: list[Source], slugs: Collection[str], mentions_of: Callable[[str], Mentions]
    ) -> None:
        self._names, self._mentions_of = SourceNames(listing, sources, PageSources(slugs)), mentions_of
        # Whoever has kept some trails may put them here, which spares reading the pages that are only linked to.
        self.known: Mapping[str, Trail] = {}
        self.steps = functools.cache(lambda slug: self.steps_of(slug, mentions_of(slug)))
        self._meanings = functools.cache(self._meanings_of)

    def of(self, slug: str, draft: Mentions | None = None) -> Trail:
        own = self.steps_of(slug, draft) if draft else self.steps(slug)
        linked = [page for page in own.linked_pages if (self.known.get(page) or self.steps(page)).is_summary]
        sources, unread, names_files = dict(own.sources), dict(own.unread), own.names_files
        through = dict.fromkeys([*own.named_pages, *linked])
        # A list of sources may name a page on a topic, which names summaries, which name the files.
        further = [each for page in through for each in self.steps(page).named_pages]
        through |= dict.fromkeys([*further, *(each for page in further for each in self.steps(page).named_pages)])
        through.pop(slug, None)
        for page, steps in zip(through, map(self.steps, through), strict=True):
            sources |= steps.sources
            unread |= steps.unread if steps.sources or steps.named_pages or steps.unread else {page: NAMES_NO_SOURCE}
            names_files |= steps.names_files
        found = (self._names[name] for name in sources)
        unread |= {each.path: cause for each in found if (cause := each.cause or each.facts.flaw)}
        # What it names by an address, a title, a large folder or a name that no file has may be any of the sources.
        unplaced = {A_FOLDER, ON_THE_WEB, _NO_FILE, NAMES_NO_SOURCE, *(() if sources else [_MISSING])}
        is_open = not names_files or not unplaced.isdisjoint(unread.values())
        mentions = draft or self._mentions_of(slug)
        return Trail(
            list(sources),
            is_open,
            [f"{name}: {cause}" for name, cause in unread.items()][:_MOST_UNREAD],
            list(through),
            own.is_summary,
            mentions.may_cite_lines or mentions.may_quote,
            own.digest,
        )

    def draws_on_several(self, slug: str, mentions: Mentions) -> bool:
        """Whether a file that is no page draws on several of the sources, as only a model's notes on them do."""
        sources = self.steps_of(slug, mentions).sources
        return sum(not self._names[name].is_loose for name in sources) > 1

    def steps_of(self, slug: str, mentions: Mentions) -> Steps:
        folder, _, file_name = slug.rpartition("/")
        says_so = self._names.is_among_summaries(slug)
        steps = Steps(bool(says_so or _SUMMARY_TYPE.search(mentions.types) or _SUMMARY_PREFIX.match(file_name)))
        listed = tuple(name for way, name in mentions.names if way == "listed" and self._names.tool == "Synthadoc")
        is_named = False
        for way, written in mentions.names:
            for name, meaning in self._meanings(way, written, folder, listed):
                self._take(steps, way, name, meaning)
                is_named |= way != "linked" and bool(meaning.sources)
        for pages in (steps.named_pages, steps.linked_pages):
            pages.pop(slug, None)
        if steps.says_it_sums_up and not is_named:
            stems = (file_name, _SUMMARY_PREFIX.sub("", file_name), mentions.title)
            alike = next(filter(None, (self._names.with_stem(f"{stem}.md") for stem in stems)), None)
            alike = alike or self._names.with_title(mentions.title) or self._names.with_part(f"{mentions.title}.md")
            self._take(steps, "hinted", "", Meaning(tuple(alike)))
        if steps.says_it_sums_up and steps.sources:
            # A summary also gives the title, the address and the original of the text that it sums up.
            unread = ((name, cause) for name, cause in steps.unread.items() if cause not in (ON_THE_WEB, _NO_FILE))
            steps.unread = {name: cause for name, cause in unread if reader_of(name) in (PROSE, CODE)}
        return steps

    def _take(self, steps: Steps, way: Way, name: str, meaning: Meaning) -> None:
        if meaning.page:
            (steps.named_pages if way in ("listed", "cited") else steps.linked_pages)[meaning.page] = None
        elif found := [source for source in meaning.sources or meaning.candidates if not source.is_picture]:
            steps.sources |= dict.fromkeys(source.name for source in found)
            steps.names_files |= way != "linked" or not (found[0].is_loose and self._names.folders.sources)
        elif not meaning.sources:
            cause = meaning.out_of_reach or (_MISSING if looks_like_a_file(name) else _NO_FILE)
            is_own_address = steps.says_it_sums_up and cause == ON_THE_WEB
            if way == "listed" or is_own_address or (way != "hinted" and cause != _NO_FILE):
                steps.unread[name] = cause
                steps.names_files |= way != "linked" and cause not in (ON_THE_WEB, _NO_FILE)

    def _meanings_of(self, way: Way, written: str, folder: str, listed: tuple[str, ...]) -> list[tuple[str, Meaning]]:
        names = self._names
        if way == "linked" or (way == "hinted" and "." not in written and "/" not in written):
            page = "" if URL.match(written) else names.page_named(written, folder)
            meaning = names.linked(written, folder) or (Meaning(page=page) if page else None)
            is_among_sources = "/" in written and ending_of(written) and not (is_picture(written) or "*" in written)
            paths = paths_from(folder, plain_name(written)) if is_among_sources and not meaning else ()
            is_missing = any(top and is_within(path, top) for path in paths for top in names.folders.sources)
            if meaning or (way == "linked" and not is_missing):
                return [(written, meaning)] if meaning else []
        whole = names.meaning(written, folder, listed)
        if (whole.sources and not whole.is_misspelt) or whole.page or not re.search(r"[^\w./-]", written):
            return [(written, whole)]

        def is_known(name: str) -> bool:
            return bool((meaning := names.meaning(name, folder, listed)).sources or meaning.page)

        parts = references_in(written, is_known) if way != "hinted" or "." in written else []
        if not parts and way == "listed" and not URL.match(written) and len(alike := names.with_part(written)) == 1:
            return [(written, Meaning((alike[0],)))]
        return [(part.name, names.meaning(part.name, folder, listed)) for part in parts] or [(written, whole)]
