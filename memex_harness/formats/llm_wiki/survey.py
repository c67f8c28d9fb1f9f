"""Finds an LLM wiki's pages and its sources: by its tool's layout, or else by following its citations."""

import itertools
import posixpath
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import real_path
from memex_harness.formats.frontmatter import read_fields, split_frontmatter
from memex_harness.formats.llm_wiki import references
from memex_harness.formats.llm_wiki.folders import (
    USUAL_SOURCES,
    Folders,
    Tool,
    has_usual_folders,
    is_page,
    is_within,
    listing_of,
    opening_of,
    tool_of,
)
from memex_harness.formats.llm_wiki.links import links_in
from memex_harness.formats.timeline.page_names import is_page_folder
from memex_harness.settings.tables import WikiSettings

_NAMES_SOURCES = re.compile(r"raw|source|reference|clipping|资料|来源|原文|原始|素材", re.IGNORECASE)
# A survey must stay quick even when it is asked of a home folder.
_MOST_FOLDERS, _MOST_NAMES_IN_A_FOLDER, _DEEPEST = 200, 2000, 4
_MOST_PAGES, _MOST_PAGES_IN_A_FOLDER, _MOST_CITATIONS = 200, 20, 20


def find_folders(root: Path, chosen: WikiSettings) -> Folders | None:
    """What the settings leave open is taken from the tool's layout, or else from the citations."""
    pages, sources = (_from_top(root, folder) for folder in (chosen.pages_dir, chosen.sources_dir))
    if pages is not None and sources is not None:
        return Folders(pages, (sources,))
    found = _of_tool(root) or _Survey(root, pages).folders()
    if has_usual_folders(root) and not tool_of(root):
        usual = [name for name in USUAL_SOURCES if (root / name).is_dir()]
        # Pages that sum up a source may be cited in their turn, but they are still pages.
        cited = [folder for folder in (found.sources if found else ()) if not is_within(folder, "wiki")]
        found = Folders("wiki", tuple(sorted({*usual, *cited})))
    if not found and sources is None:
        return None
    found = found or Folders("wiki" if (root / "wiki").is_dir() else "", ())
    return Folders(found.pages if pages is None else pages, found.sources if sources is None else (sources,))


def _from_top(root: Path, folder: Path | None) -> str | None:
    if folder is None:
        return None
    if not (path := real_path(root / folder)).is_relative_to(root):
        raise HarnessError(f"{folder}: is outside the wiki, where nothing is read (wiki.pages_dir, wiki.sources_dir)")
    if not path.is_dir():
        raise HarnessError(f"{path}: no such folder (wiki.pages_dir, wiki.sources_dir)")
    return "/".join(path.relative_to(root).parts)


def _of_tool(root: Path) -> Folders | None:
    layouts: dict[Tool | None, Folders] = {
        "llm-wiki-compiler": Folders("wiki", ("sources",)),
        "an llm-wiki-compiler export": Folders("", ("references",)),
        "Synthadoc": Folders("wiki", ("raw_sources",)),
        "llmwiki": Folders("wiki", ("",)),
        "llm_wiki": Folders("wiki", ("raw/sources",)),
    }
    return layouts.get(tool_of(root))


class _Survey:
    """Reads a sample of the pages, and follows their citations."""

    def __init__(self, root: Path, pages: str | None) -> None:
        self._root, self._pages = root, pages
        self._files: dict[str, list[str]] = defaultdict(list)
        self._sample: list[str] = []
        for folder, names in self._walk():
            for name in names:
                for key in dict.fromkeys((name.lower(), name.lower().rpartition(".")[0])):
                    self._files[key].append(posixpath.join(folder, name))
            if is_within(folder, pages or ""):
                listed = [posixpath.join(folder, name) for name in names if is_page(name) and name != "README.md"]
                self._sample += listed[:: max(1, len(listed) // _MOST_PAGES_IN_A_FOLDER)]
        self._sample = self._sample[:: 1 + len(self._sample) // _MOST_PAGES]

    def folders(self) -> Folders | None:
        cited: dict[str, set[str]] = {}
        linked: dict[str, set[str]] = {}
        for page in self._sample:
            text = opening_of(self._root / page)
            cited[page] = self._folders_of(page, _cited_names(text))
            links = (link.target for link in links_in(text))
            linked[page] = self._folders_of(page, (link for link in links if not _is_code(link)))
        if not any(cited.values()):
            cited = {page: {to for to in linked[page] if self._is_only_cited(to, linked)} for page in linked}
        votes = Counter(folder for folders in cited.values() for folder in folders)
        sources = {folder for folder in votes if not self._cites_in_turn(folder, cited)}
        pages = [
            page for page in cited if cited[page] & sources and not any(to and is_within(page, to) for to in sources)
        ]
        if not pages or (self._pages is not None and all(is_within(folder, self._pages) for folder in sources)):
            return None
        below_top = [posixpath.dirname(page) for page in pages if "/" in page]
        # One note at the top, about the wiki, does not make the top its pages folder.
        shared = posixpath.commonpath(below_top) if 2 * len(below_top) > len(pages) else ""
        return Folders(min((_apart_from(shared, folder) for folder in sources), key=len), tuple(sorted(sources)))

    def _cites_in_turn(self, folder: str, cited: dict[str, set[str]]) -> bool:
        own = [bool(cited[page] - {folder}) for page in cited if folder and is_within(page, folder)]
        return 2 * sum(own) > len(own)

    def _is_only_cited(self, folder: str, linked: dict[str, set[str]]) -> bool:
        """Any notes link to each other. Links are citations if most pages have them and none leads back."""
        others = [folder in linked[page] for page in linked if not is_within(page, folder)]
        leads_back = any(linked[page] for page in linked if is_within(page, folder))
        is_named_so = _NAMES_SOURCES.search(posixpath.basename(folder)) is not None
        return bool(folder) and not leads_back and (is_named_so or 2 * sum(others) > len(others))

    def _folders_of(self, page: str, names: Iterator[str]) -> set[str]:
        """For each file that is named, its outermost folder that does not hold the page."""
        home = posixpath.dirname(page)
        files = (self._file(home, name) for name in itertools.islice(names, _MOST_CITATIONS))
        folders = (posixpath.dirname(file) for file in files if file)
        return {_apart_from(folder, home) for folder in folders if not is_within(home, folder) or (home and not folder)}

    def _file(self, home: str, name: str) -> str | None:
        name = re.sub(r"#.*|:\d.*", "", unquote(name)).replace("\\", "/")
        alike = self._files.get(posixpath.basename(name).lower(), [])
        if "/" in name:
            paths = [posixpath.normpath(posixpath.join(start, name.lstrip("/"))) for start in ("", home)]
            alike = [file for file in alike if file.startswith(tuple(paths)) or file.endswith(f"/{name}")]
        elif not references.looks_like_a_file(name) and len(alike) > 1:
            return None
        return max(alike, key=lambda file: (bool(_NAMES_SOURCES.search(file)), not is_within(file, home)), default=None)

    def _walk(self) -> Iterator[tuple[str, list[str]]]:
        folders = deque([""])
        for _ in range(_MOST_FOLDERS):
            if not folders:
                return
            folder = folders.popleft()
            entries = sorted(listing_of(self._root / folder, _MOST_NAMES_IN_A_FOLDER), key=lambda entry: entry.name)
            yield folder, [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
            if folder.count("/") < _DEEPEST:
                inner = (entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
                folders += (posixpath.join(folder, name) for name in inner if is_page_folder(name))


def _is_code(link: str) -> bool:
    """Or a picture. A program's manual links to those, and is no wiki for it."""
    name = link.partition("#")[0]
    return references.looks_like_a_file(name) and not name.lower().endswith((".md", ".txt", ".pdf", ".html", ".docx"))


def _apart_from(folder: str, other: str) -> str:
    """The folder, cut off after its first name that the other does not share."""
    shared = posixpath.commonpath([folder, other])
    return "/".join(folder.split("/")[: len(shared.split("/")) + bool(shared)])


def _cited_names(text: str) -> Iterator[str]:
    header = split_frontmatter(text)[0]
    if "source" in header.lower() or "来源" in header:
        yield from references.listed_sources(read_fields(header))
    for pattern, group in ((references.MARK, "inner"), (references.FOOTNOTE, "note"), (references.REMARK, "named")):
        for found in pattern.finditer(text):
            link = references.LINK.match(written := found[group] or "")
            named = references.references_in(written.replace("`", ""), lambda _name: False)
            yield from [references.target_of(link)] if link else (reference.name for reference in named)
