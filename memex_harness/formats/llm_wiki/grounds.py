"""What each page rests on: the sources that it names, and those behind the pages that it names as its sources."""

import functools
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from memex_harness import languages
from memex_harness.formats.llm_wiki.folders import ABOUT_THE_WIKI, Folders, Tree, is_hidden, is_within
from memex_harness.formats.llm_wiki.mentions import Mention, Way
from memex_harness.formats.llm_wiki.references import URL, looks_like_a_file, references_in
from memex_harness.formats.llm_wiki.source_files import Trail
from memex_harness.formats.llm_wiki.source_names import NAMES_NO_SOURCE, ON_THE_WEB, Meaning, SourceNames
from memex_harness.formats.llm_wiki.source_paths import REPOSITORY, Paths, plain_name
from memex_harness.formats.readers import CODE, ending_of, is_picture, reader_of

_SUMMARY = languages.pattern("files.SUMMARY")
_SUMMARY_FOLDER = re.compile(rf"(?:^|/)[\W\d_]*{_SUMMARY}(?:[-_ ]notes)?/")
_SUMMARY_TYPE = re.compile(rf"^{_SUMMARY}(?![^\W_])|(?<![^\W_]){_SUMMARY}$")
_SUMMARY_PREFIX = re.compile(rf"^{_SUMMARY}[-_ ]+")
_MISSING, _NO_FILE = "is not among the sources", "is not the name of a file here"
_STUB = "is only a stub of its document"


def loose_files(
    mentions: Mapping[str, list[Mention]], tree: Tree, in_folders: list[str], folders: Folders
) -> list[str]:
    """The files outside the source folders that pages name. Nothing else outside them is ever read."""
    files, sources, taken = Paths(tree), Paths(in_folders), set(in_folders)

    def is_loose(path: str, way: Way) -> bool:
        is_page = is_within(path, folders.pages) and path.lower().endswith(".md") and not is_hidden(path)
        if path in taken or path[:-3] in mentions or is_picture(path):
            return False
        if is_page and not any(folder and is_within(path, folder) for folder in folders.sources):
            return way == "cited" and path.lower() in ABOUT_THE_WIKI
        is_prose = reader_of(path) is not CODE
        return way in ("listed", "cited") or not (is_prose and folders.sources) or (way == "hinted" and "/" in path)

    @functools.cache
    def found(way: Way, written: str, folder: str) -> str | None:
        name = plain_name(written)
        if (URL.match(written) and not written.startswith(REPOSITORY)) or ("/" not in name and sources.named(name)):
            return None
        if not ("/" in name or ending_of(name) or way in ("listed", "cited")):
            return None
        if not (path := files.at(name, folder)) and way in ("listed", "cited") and ending_of(name):
            alike = [each for each in files.named(name) if not is_hidden(each)]
            path = alike[0] if len(alike) == 1 else None
        return path if path and is_loose(path, way) else None

    def named(way: Way, written: str, folder: str) -> Iterator[str | None]:
        yield (whole := found(way, written, folder))
        if not whole and way != "linked" and "." in written and re.search(r"[^\w./-]", written):
            parts = references_in(written, lambda name: found(way, name, folder) is not None)
            yield from (found(way, part.name, folder) for part in parts)

    asked = {(way, name, posixpath.dirname(slug)) for slug, own in mentions.items() for way, name in own}
    return sorted({path for way, *rest in asked if way not in ("type", "lines") for path in named(way, *rest) if path})


class _Steps(NamedTuple):
    """Where a page's own words lead."""

    sources: dict[str, None]
    # The pages that it names as its sources, and those that it only links to.
    named_pages: dict[str, None]
    linked_pages: dict[str, None]
    # Each name that leads nowhere, with the cause.
    unread: dict[str, str]
    # The sources that it names as such, and not by a mere link.
    listed: list[str]
    says_it_sums_up: bool


class Trails:
    """Follows the names in pages to the sources."""

    def __init__(self, names: SourceNames, mentions: Mapping[str, list[Mention]]) -> None:
        """`names` need not know what the pages rest on."""
        self._names, self._mentions = names, mentions
        self._steps = functools.cache(lambda slug: self._steps_of(slug, mentions[slug]))
        self._meanings = functools.cache(self._meanings_of)

    def of(self, slug: str, mentions: list[Mention] | None = None) -> Trail:
        """Of a page; or with `mentions`, of a draft of it."""
        own = self._steps(slug) if mentions is None else self._steps_of(slug, mentions)
        linked = [page for page in own.linked_pages if self._is_summary(self._steps(page))]
        if not (own.sources or own.named_pages or linked):
            linked = [page for page in own.linked_pages if self._has_name_of_its_source(page)]
        sources, unread, through = dict(own.sources), dict(own.unread), dict.fromkeys([*own.named_pages, *linked])
        waiting = list(through)
        while waiting:
            steps = self._steps(page := waiting.pop())
            sources |= steps.sources
            unread |= steps.unread if steps.sources or steps.named_pages or steps.unread else {page: NAMES_NO_SOURCE}
            waiting += [further for further in steps.named_pages if further not in through and further != slug]
            through |= steps.named_pages
        found = [self._names[name] for name in sources]
        unread |= {each.path: each.cause or _STUB for each in found if each.cause or each.facts.is_stub}
        # A title, an address or a passing link to some other file does not say which of the sources the page is from.
        names_files = not {NAMES_NO_SOURCE, ON_THE_WEB, _NO_FILE}.issuperset(unread.values())
        is_open = not (names_files or own.listed or any(not each.is_loose for each in found) or (through and found))
        return Trail(
            list(sources),
            is_open and bool(self._names.folders.sources or not found),
            [f"{name}: {cause}" for name, cause in unread.items()],
            [page for page in through if page != slug],
            self._is_summary(own),
            any(way == "lines" for way, _ in (self._mentions[slug] if mentions is None else mentions)),
        )

    def _is_summary(self, steps: _Steps) -> bool:
        return steps.says_it_sums_up and bool(steps.sources or steps.unread)

    def _has_name_of_its_source(self, slug: str) -> bool:
        alike = self._names.with_stem(f"{posixpath.basename(slug)}.md")
        return any(source.name in self._steps(slug).sources for source in alike)

    def _steps_of(self, slug: str, mentions: list[Mention]) -> _Steps:
        folder, _, file_name = slug.rpartition("/")
        says_so = bool(_SUMMARY_FOLDER.search(slug.removeprefix(self._names.folders.pages)))
        says_so |= any(way == "type" and bool(_SUMMARY_TYPE.search(name)) for way, name in mentions)
        steps = _Steps({}, {}, {}, {}, [], says_so or bool(_SUMMARY_PREFIX.match(file_name)))
        listed = tuple(name for way, name in mentions if way == "listed") if self._names.tool == "Synthadoc" else ()
        for way, written in (mention for mention in mentions if mention[0] not in ("type", "lines")):
            for name, meaning in self._meanings(way, written, folder, listed):
                if meaning.page:
                    (steps.named_pages if way in ("listed", "cited") else steps.linked_pages)[meaning.page] = None
                elif meaning.sources:
                    found = [source.name for source in meaning.sources if not source.is_picture]
                    steps.sources.update(dict.fromkeys(found))
                    steps.listed.extend(found if way != "linked" else ())
                elif way == "listed" or (way == "cited" and looks_like_a_file(name)):
                    steps.unread[name] = meaning.out_of_reach or (_MISSING if looks_like_a_file(name) else _NO_FILE)
        for pages in (steps.named_pages, steps.linked_pages):
            pages.pop(slug, None)
        if steps.says_it_sums_up and not steps.listed:
            stems = (file_name, _SUMMARY_PREFIX.sub("", file_name))
            alike = next(filter(None, (self._names.with_stem(f"{stem}.md") for stem in stems)), [])
            steps.sources.update(dict.fromkeys(source.name for source in alike))
        if steps.says_it_sums_up and steps.sources:
            # A summary also gives the title and the address of the file that it sums up.
            for name in [name for name, cause in steps.unread.items() if cause in (ON_THE_WEB, _NO_FILE)]:
                del steps.unread[name]
        return steps

    def _meanings_of(self, way: Way, written: str, folder: str, listed: tuple[str, ...]) -> list[tuple[str, Meaning]]:
        names = self._names
        if way == "linked" or (way == "hinted" and "." not in written and "/" not in written):
            page = "" if URL.match(written) else names.page_named(written, folder)
            meaning = names.linked(written, folder) or (Meaning(page=page) if page else None)
            if meaning or way == "linked":
                return [(written, meaning)] if meaning else []
        whole = names.meaning(written, folder, listed)
        if (whole.sources and not whole.is_misspelt) or whole.page or not re.search(r"[^\w./-]", written):
            return [(written, whole)]

        def is_known(name: str) -> bool:
            return bool((meaning := names.meaning(name, folder, listed)).sources or meaning.page)

        parts = references_in(written, is_known) if way != "hinted" or "." in written else []
        return [(part.name, names.meaning(part.name, folder, listed)) for part in parts] or [(written, whole)]
