"""Tells the pages of a home-made wiki from its sources, by which files name which."""

import functools
import posixpath
from collections.abc import Collection, Mapping

from memex_harness import languages
from memex_harness.formats.llm_wiki.folders import ABOUT_THE_WIKI, GENERATED, Folders, is_within
from memex_harness.formats.llm_wiki.mentions import Mentions, Way
from memex_harness.formats.llm_wiki.references import URL, references_in
from memex_harness.formats.llm_wiki.source_paths import Paths, grouped, plain_name, slug_of
from memex_harness.formats.readers import CODE, ending_of, is_picture, reader_of
from memex_harness.regex import regex

_NAMES_SOURCES = regex(languages.pattern("files.SOURCES_FOLDER"))
_RAW = regex(r"((?:[^/.][^/]*/)?(?i:\.?raw))/")
_TEMPLATES = regex(rf"(?:^|/){languages.pattern('files.TEMPLATES')}/")


def folders_by_mentions(mentions: Mapping[str, Mentions], tree: Collection[str], pages: str | None) -> Folders | None:
    """`mentions` are those of each Markdown file. `pages` is the pages' folder, if the settings name it."""
    has_index = any(posixpath.basename(path).lower() in ("index.md", "log.md") for path in mentions)
    mentions = {path: own for path, own in mentions.items() if _may_be_page(path)}
    survey = _NamedFiles(mentions, tree)
    named = survey.files_named(("listed", "cited", "hinted"))
    found = survey.folders(named, pages)
    found = found or survey.folders(survey.only_cited(survey.files_named(("linked",))), pages)
    return found or (_beside_raw(mentions, tree) if has_index else None)


def _beside_raw(pages: Collection[str], tree: Collection[str]) -> Folders | None:
    """Of a wiki whose pages name no file, but which has one folder of raw documents near its top."""
    documents = (path for path in tree if ending_of(path) in ("md", "pdf") and _may_be_page(path))
    if len(raw := {found[1] for path in documents if (found := _RAW.match(path))}) != 1:
        return None
    folder = raw.pop()
    top = posixpath.dirname(folder)
    homes = (posixpath.join(top, "wiki"), top)
    return next((Folders(home, (folder,)) for home in homes if any(is_within(page, home) for page in pages)), None)


def _may_be_page(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return not GENERATED.fullmatch(name) and name not in ABOUT_THE_WIKI and not _TEMPLATES.search(path)


class _NamedFiles:
    def __init__(self, mentions: Mapping[str, Mentions], tree: Collection[str]) -> None:
        self._mentions, self._paths = mentions, Paths(tree)
        self._by_slug = grouped(tree, lambda path: [slug_of(posixpath.basename(path))])
        self._files = functools.cache(self._files_of)

    def files_named(self, ways: tuple[Way, ...]) -> dict[str, set[str]]:
        """For each page, the files outside its own folder that it names in one of these ways."""
        return {
            page: {
                file
                for way, name in own.names
                if way in ways
                for file in self._files(way, name, posixpath.dirname(page))
            }
            for page, own in self._mentions.items()
        }

    def only_cited(self, linked: dict[str, set[str]]) -> dict[str, set[str]]:
        """Any notes link to each other. Links are citations if none leads back, and they give lines or are common."""
        folders = {page: {_folder_of(file, page) for file in files} for page, files in linked.items()}

        @functools.cache
        def is_only_cited(folder: str) -> bool:
            others = [folder in folders[page] for page in linked if not is_within(page, folder)]
            leads_back = any(linked[page] for page in linked if is_within(page, folder))
            is_named_so = _NAMES_SOURCES.search(posixpath.basename(folder)) is not None
            has_lines = any(self._mentions[page].may_cite_lines for page in linked if folder in folders[page])
            return bool(folder) and not leads_back and (is_named_so or has_lines or 2 * sum(others) > len(others))

        # A program's manual links to its code, and is no wiki for that.
        return {
            page: {file for file in files if reader_of(file) is not CODE and is_only_cited(_folder_of(file, page))}
            for page, files in linked.items()
        }

    def folders(self, named: dict[str, set[str]], pages: str | None) -> Folders | None:
        folders = {page: {_folder_of(file, page) for file in files} for page, files in named.items()}
        raw = {folder for folder in set().union(*folders.values()) if not self._holds_pages(folder, folders)}
        is_page = {page: not any(folder and is_within(page, folder) for folder in raw) for page in named}
        citing = {page for page in named if is_page[page] and folders[page] & raw}
        if not citing or (pages is not None and all(is_within(folder, pages) for folder in raw)):
            return None
        if pages is None and any(is_within(page, "wiki") for page in citing):
            citing = {page for page in citing if is_within(page, "wiki")}
            pages = "wiki"
        # Of code, and of the files at the top, only those that are named are sources.
        documents = {_folder_of(file, page) for page in citing for file in named[page] if reader_of(file) is not CODE}
        code = {_folder_of(file, page) for page in citing for file in named[page] if reader_of(file) is CODE}
        sources = [each for each in raw & documents if each and (each not in code or _NAMES_SOURCES.search(each))]
        if pages is None:
            # A page that only links to a summary is a page too.
            linked = self.files_named(("listed", "cited", "hinted", "linked"))
            shown = [page for page in named if is_page[page] and (page in citing or linked[page] & citing)]
            below_top = [posixpath.dirname(page) for page in shown if "/" in page]
            # One note at the top, about the wiki, does not make the top its pages folder.
            shared = posixpath.commonpath(below_top) if 2 * len(below_top) > len(shown) else ""
            pages = min((_apart_from(shared, folder) for folder in raw), key=len)
        outermost = (each for each in sources if not any(is_within(each, other) for other in set(sources) - {each}))
        return Folders(pages, tuple(sorted(outermost)))

    def _holds_pages(self, folder: str, folders: dict[str, set[str]]) -> bool:
        """Whether many of its files name sources in their turn, be those here or not, or link into other folders.

        A model wrote those, and its summary is no evidence.
        """

        def is_page(page: str) -> bool:
            names, home = self._mentions[page].names, posixpath.dirname(page)
            if folders[page] - {folder} or any(_is_a_listed_file(way, name) for way, name in names):
                return True
            linked = (file for way, name in names if way == "linked" for file in self._files(way, name, home))
            return any(file in self._mentions and not is_within(file, folder) for file in linked)

        own = [is_page(page) for page in folders if folder and is_within(page, folder)]
        return 5 * sum(own) > len(own)

    def _files_of(self, way: Way, written: str, home: str) -> set[str]:
        if URL.match(written) or (way == "hinted" and not ending_of(written)):
            return set()
        whole = self._file(written, home)
        parts = [] if whole or way == "linked" else references_in(written, lambda name: bool(self._file(name, home)))
        files = filter(None, [whole, *(self._file(part.name, home) for part in parts)])
        apart = (file for file in files if not is_within(home, posixpath.dirname(file)) or (home and "/" not in file))
        return {file for file in apart if not is_picture(file)}

    def _file(self, written: str, home: str) -> str | None:
        name = plain_name(written)
        if "/" in name:
            return self._paths.at(name, home) or next(iter(self._paths.named(name)), None)
        alike = self._paths.named(name) or (self._by_slug.get(slug_of(name), []) if not ending_of(name) else [])
        return max(alike, key=lambda file: (bool(_NAMES_SOURCES.search(file)), not is_within(file, home)), default=None)


def _is_a_listed_file(way: Way, name: str) -> bool:
    return way == "listed" and not URL.match(name) and _NAMES_SOURCES.search(posixpath.dirname(name)) is not None


def _folder_of(file: str, page: str) -> str:
    """The file's outermost folder that does not hold the page."""
    return _apart_from(posixpath.dirname(file), posixpath.dirname(page))


def _apart_from(folder: str, other: str) -> str:
    """The folder, cut off after its first name that the other does not share."""
    shared = posixpath.commonpath([folder, other])
    return "/".join(folder.split("/")[: len(shared.split("/")) + bool(shared)])
