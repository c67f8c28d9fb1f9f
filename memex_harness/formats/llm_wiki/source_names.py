"""Which sources a name means: a file, the files behind a summary page, or the file that has a web address."""

import fnmatch
import functools
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from memex_harness import languages
from memex_harness.formats.llm_wiki.folders import Folders, is_within
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.formats.llm_wiki.references import URL, looks_like_a_file
from memex_harness.formats.llm_wiki.source_files import Source, Trail, name_hash
from memex_harness.formats.llm_wiki.source_paths import REPOSITORY, Paths, grouped, paths_from, plain_name, slug_of
from memex_harness.formats.readers import CODE, reader_of
from memex_harness.regex import regex

ON_THE_WEB = "is on the web, and no source gives it as its own address"
A_FOLDER = "is a folder"
NAMES_NO_SOURCE = "is a page that names no source"
_SUMMARY_FOLDER = regex(rf"(?:^|/)[\W\d_]*{languages.pattern('files.SUMMARY')}(?:[-_ ]notes)?/")
_SEVERAL = "is the name of several sources"
_HOST = regex(r"[\w.-]+\.(?:com|org|net|edu|gov|io|ai|dev|cn)(?:/|$)")
_VERSION = regex(r"(?<=\d)v\d+$")
_DATE = regex(r"^\d{4}-?\d\d-?\d\d[-_ ]")
_OUTSIDE = regex(r"/|~|[A-Za-z]:/|\.\.(?:/|$)")
_PATTERN = regex(r"/\*[^/]*$|\*\.\w+$")
_NOT_OF_AN_ADDRESS = regex(r"^(?:https?://)?(?:www\.)?|#.*|[?&]utm_.*")
# Of 100. A name this close to one source's, and to no other's, is a slip of the pen.
_MISSPELT, _LEAD = 90, 3
_LONG_NAME, _SHORT_WORD, _MOST_IN_A_FOLDER = 30, 3, 100


@dataclass(frozen=True, slots=True)
class Meaning:
    """With nothing set, the file is missing."""

    sources: tuple[Source, ...] = ()
    # The name is not the source's as its tool would have it.
    is_misspelt: bool = False
    # Why it has no source, though it is or may well be there: on the web, outside the wiki, or in several places.
    out_of_reach: str = ""
    # The slug of the page that the name leads to. `sources` are then those which that page rests on.
    page: str = ""
    # The sources that all have this name.
    candidates: tuple[Source, ...] = ()
    # That page rests on more, which cannot be read.
    is_partly_read: bool = False

    @property
    def source(self) -> Source | None:
        return self.sources[0] if self.sources else None

    @property
    def is_out_of_reach(self) -> bool:
        return bool(self.out_of_reach)

    @property
    def is_summary(self) -> bool:
        """If so, cited lines are not those of the sources."""
        return bool(self.page)

    @property
    def cause(self) -> str:
        """Why what cites it cannot be wholly checked, if that is so. It follows the name in a sentence."""
        causes = (self.out_of_reach, *(each.cause or each.facts.flaw for each in self.sources))
        return next(filter(None, causes), "rests also on what cannot be read" * self.is_partly_read)


@dataclass(frozen=True)
class PageSources:
    """What is known of the pages as a way to the sources."""

    slugs: Collection[str] = ()
    trails: Mapping[str, Trail] = field(default_factory=dict)


class SourceNames:
    def __init__(self, listing: Listing, sources: list[Source], pages: PageSources) -> None:
        self.folders, self.tool, self.sources = listing.folders, listing.tool, sources
        self._listing, self._pages = listing, pages
        self._by_path = {source.path: source for source in sources}
        self._exact = self._by_path | {source.name: source for source in sources}
        # A source's extracted text may be named in its place.
        self._by_path |= {source.text.slug: source for source in sources if source.text}
        self._source_paths, self._page_paths = Paths(self._by_path), Paths({f"{slug}.md" for slug in pages.slugs})
        self.meaning = functools.lru_cache(maxsize=2**16)(self._meaning)
        self.linked = functools.lru_cache(maxsize=2**16)(self._linked)
        self.page_named = functools.lru_cache(maxsize=2**16)(self._page_named)

    def __getitem__(self, name: str) -> Source:
        return self._exact[name]

    def is_page(self, name: str, folder: str = "") -> bool:
        return bool(self.page_named(name, folder))

    def is_among_summaries(self, slug: str) -> bool:
        return _SUMMARY_FOLDER.search(slug.removeprefix(self.folders.pages)) is not None

    def with_stem(self, name: str) -> list[Source]:
        """Those whose file has this name, but for its ending, letter case and punctuation."""
        return self._by_slug.get(slug_of(name), [])

    def with_title(self, title: str) -> list[Source]:
        return self._by_title.get(slug_of(f"{title}.md"), [])

    def with_part(self, name: str) -> list[Source]:
        """A long title is cut at a comma in a header's list, and its file gains an author or loses a subtitle."""
        if len((stem := slug_of(name)).encode()) < _LONG_NAME:
            return []
        alike = (key for key in self._long_slugs if f"-{stem}-" in f"-{key}-" or f"-{key}-" in f"-{stem}-")
        return list(dict.fromkeys(source for key in alike for source in self._by_slug[key]))

    def _page_named(self, written: str, folder: str) -> str:
        """Of several pages with one name, the one in the same folder comes first, and then one that is a summary."""
        name = plain_name(written)
        alike = [path[:-3] for path in filter(None, [self._page_paths.at(name, folder)])]
        alike = alike or sorted(path[:-3] for path in self._page_paths.named(name.lstrip("./")))
        return next(filter(self.is_among_summaries, alike), alike[0] if alike else "")

    def _linked(self, target: str, folder: str) -> Meaning | None:
        """What a link, a wikilink or a path in the text cites. Most cite nothing: they lead to other pages."""
        if URL.match(target):
            return Meaning(found) if (found := self._at_address(target)) else None
        name, page = plain_name(target), self.page_named(target, folder)
        path = self._source_paths.at(name, folder) if "/" in name or not page else None
        if page and not path:
            return self._through(page) if (trail := self._pages.trails.get(page)) and trail.is_summary else None
        alike = [path] if path else self._source_paths.named(name)
        if len(alike) != 1 or not is_cited_by_a_link(source := self._by_path[alike[0]], self.folders):
            return None
        return Meaning((source,))

    def _meaning(self, written: str, folder: str, listed: tuple[str, ...] = ()) -> Meaning:
        """`listed` are the page's own `sources:`, which settle a name that several files have."""
        if (found := self._at_address(written)) or URL.match(written):
            found = found or self._saved_from(written)
            return Meaning(found, out_of_reach="" if found else ON_THE_WEB)
        name = plain_name(written)
        # Synthadoc notes where a file was, and cites it by its name alone.
        name = posixpath.basename(name) if self.tool == "Synthadoc" and written in listed else name
        exact = self._exact.get(written) or self._exact.get(name)
        if exact := exact or self._by_path.get(self._source_paths.at(name, folder) or ""):
            return Meaning((exact,))
        page = self.page_named(name, folder)
        if page and "/" in name:
            return self._through(page)
        if inside := self._in_folder(name, folder):
            return Meaning(tuple(inside)) if len(inside) <= _MOST_IN_A_FOLDER else Meaning(out_of_reach=A_FOLDER)
        if _PATTERN.search(name):
            return Meaning(out_of_reach="is a pattern that picks out no folder's sources")
        from_top, from_page, *_ = paths_from(folder, name)
        is_from_top = written.startswith(REPOSITORY) or any(
            top and is_within(from_top, top) for top in self.folders.sources
        )
        if _OUTSIDE.match(name) and (_OUTSIDE.match(from_page) or not name.startswith(".")) and not is_from_top:
            return Meaning(out_of_reach="is outside the wiki, where nothing is read")
        own = {posixpath.basename(plain_name(each)): each for each in listed}
        for is_loose, alike in self._alike(name, bool(page)):
            if len(alike) > 1 and (whole := own.get(name)) and whole != written:
                return self.meaning(whole, folder)
            if len(alike) > 1:
                return self._through(page) if page else Meaning(out_of_reach=_SEVERAL, candidates=tuple(alike))
            if alike:
                return Meaning((alike[0],), is_loose and "compiler" in (self.tool or ""))
        if page:
            return self._through(page)
        if _HOST.match(name):
            return Meaning(out_of_reach=ON_THE_WEB)
        # Synthadoc's text is seldom committed, and its originals may be anywhere.
        if not self.sources or (posixpath.basename(name) in own and self.tool == "Synthadoc"):
            return Meaning(out_of_reach="is not in the wiki's folder")
        if cause := self._passed_over(name, folder):
            return Meaning(out_of_reach=cause)
        nearest = self._nearest(name) if looks_like_a_file(name) else None
        if nearest:
            return Meaning((nearest,), is_misspelt=True)
        return Meaning(out_of_reach=self._listing.why_uncommitted(name, folder) if looks_like_a_file(name) else "")

    def _in_folder(self, name: str, folder: str) -> list[Source]:
        """All of a folder's, or those that fit a pattern, as in `letters/*.txt`. Its path's end may name it."""
        if "/" not in name:
            return []
        above, _, pattern = name.rpartition("/") if _PATTERN.search(name) else (name, "", "*")
        paths = paths_from(folder, above)
        if above != name or name.endswith("/"):
            paths += [path for path in self._by_folder if path.endswith(f"/{above.rstrip('/')}")]
        inside = next(filter(None, map(self._by_folder.get, paths)), [])
        return [source for source in inside if fnmatch.fnmatchcase(posixpath.basename(source.path), pattern)]

    def _through(self, page: str) -> Meaning:
        if not (trail := self._pages.trails.get(page)) or not trail.sources:
            return Meaning(out_of_reach=NAMES_NO_SOURCE, page=page)
        return Meaning(tuple(self._exact[name] for name in trail.sources), page=page, is_partly_read=bool(trail.unread))

    def _at_address(self, address: str) -> tuple[Source, ...]:
        return tuple(self._by_address.get(_plain_address(address), ())) if "." in address else ()

    def _saved_from(self, address: str) -> tuple[Source, ...]:
        """A download is mostly saved under the last word of its address."""
        path = _plain_address(address).partition("?")[0].partition("/")[2]
        stem = _VERSION.sub("", slug_of(plain_name(path.rpartition("/")[2])))
        alike = self._by_slug.get(stem, [])
        # Many sites have an `index` or a `README`.
        return tuple(alike) if len(alike) == 1 and ("-" in stem or not alike[0].facts.addresses) else ()

    def _alike(self, name: str, is_page: bool) -> Iterable[tuple[bool, list[Source]]]:
        """From the strictest likeness to the loosest."""
        base = posixpath.basename(name)
        if self.tool == "an llm-wiki-compiler export":
            yield False, self._by_hash.get(name_hash(name), [])
        named = self._by_file_name.get(base.casefold(), [])
        yield False, [source for source in named if f"/{source.path}".casefold().endswith(f"/{name}".casefold())]
        yield False, named or self._by_file_name.get(f"{base}.md".casefold(), [])
        # An ending may be missing, be that of the original, or have been added to a name that had one.
        yield looks_like_a_file(name), self.with_stem(base) or self.with_stem(base.removesuffix(".md"))
        if not is_page:
            yield True, self._by_slug.get(_DATE.sub("", slug_of(base)), [])
        if not is_page and not looks_like_a_file(name):
            yield False, self.with_title(name)
        if not is_page and looks_like_a_file(name):
            yield True, self.with_part(base)

    def _passed_over(self, name: str, folder: str) -> str:
        """Why a file that is there, or may be, is no source."""
        for path in (path for path in paths_from(folder, name)[: 1 + ("/" in name)] if not _OUTSIDE.match(path)):
            at = self._listing.layout.root
            for part in path.split("/"):
                if os.path.islink(at := at / part):  # noqa: PTH114
                    return "lies behind a link, which is not followed"
            if os.path.lexists(at):
                return A_FOLDER if at.is_dir() else "is not among the sources"
        return ""

    def _nearest(self, name: str) -> Source | None:
        from rapidfuzz import fuzz, process

        base = posixpath.basename(name)
        near = process.extract(base, self._file_names, scorer=fuzz.ratio, score_cutoff=_MISSPELT - _LEAD, limit=2)
        is_clear = near and near[0][1] >= _MISSPELT and all(near[0][1] - other[1] >= _LEAD for other in near[1:])
        return self.sources[near[0][2]] if is_clear and _is_a_slip_for(base, near[0][0]) else None

    @cached_property
    def footnotes(self) -> set[str]:
        """The labels of the sources' own."""
        return {label for source in self.sources for label in source.facts.footnotes.split()}

    @cached_property
    def _file_names(self) -> list[str]:
        return [posixpath.basename(source.name) for source in self.sources]

    @cached_property
    def _by_hash(self) -> dict[str, list[Source]]:
        return grouped(self.sources, lambda source: [posixpath.splitext(source.path)[0][-8:]])

    @cached_property
    def _by_folder(self) -> dict[str, list[Source]]:
        """Each folder within one of sources, with all that is below it."""

        def folders_of(source: Source) -> list[str]:
            above = (source.path[: slash.start()] for slash in re.finditer("/", source.path))
            return [folder for folder in above if folder not in self.folders.sources]

        return grouped((source for source in self.sources if not (source.is_loose or source.is_picture)), folders_of)

    @cached_property
    def _by_file_name(self) -> dict[str, list[Source]]:
        return grouped(self.sources, lambda source: [posixpath.basename(source.name).casefold()])

    @cached_property
    def _by_slug(self) -> dict[str, list[Source]]:
        """A picture or a scan often lies beside its text, under the same name."""

        def slugs(source: Source) -> set[str]:
            return {slug := slug_of(posixpath.basename(source.name)), _DATE.sub("", slug), _VERSION.sub("", slug)}

        groups = grouped(self.sources, slugs)
        return {slug: [each for each in alike if each.text] or alike for slug, alike in groups.items()}

    @cached_property
    def _long_slugs(self) -> list[str]:
        return [slug for slug in self._by_slug if len(slug.encode()) >= _LONG_NAME]

    @cached_property
    def _by_title(self) -> dict[str, list[Source]]:
        return grouped(self.sources, lambda source: [slug_of(f"{source.facts.title}.md")])

    @cached_property
    def _by_address(self) -> dict[str, list[Source]]:
        return grouped(self.sources, lambda source: set(map(_plain_address, source.facts.addresses.split())))


def is_cited_by_a_link(source: Source, folders: Folders) -> bool:
    """Beside a folder of sources, other prose is about the wiki, and a model may have written it."""
    if source.is_loose and folders.sources:
        return reader_of(source.path) is CODE
    # Where all that is not a page is a source, a link to a file at the top is as often a pointer.
    return "/" in source.path or not folders.sources


def _is_a_slip_for(written: str, name: str) -> bool:
    """Files of one series look alike: they share a long ending, and differ in a number or an abbreviation."""
    from rapidfuzz.distance import Levenshtein

    words = zip(slug_of(written).split("-"), slug_of(name).split("-"), strict=False)
    return (
        re.findall(r"\d+", written) == re.findall(r"\d+", name)
        and not any(len(ours) == len(theirs) <= _SHORT_WORD and set(ours) != set(theirs) for ours, theirs in words)
        and Levenshtein.distance(written, name) <= max(2, len(name) // 12)
    )


@functools.lru_cache(maxsize=2**15)
def _plain_address(address: str) -> str:
    return _NOT_OF_AN_ADDRESS.sub("", address.casefold()).rstrip("/")
