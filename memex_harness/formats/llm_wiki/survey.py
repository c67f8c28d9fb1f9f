"""Finds an LLM wiki's pages and its sources: by its tool's layout, by the folders' names, or by what the pages name."""

import os
from pathlib import Path
from typing import Any

import orjson

from memex_harness import cache
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import PageFile, read_page_file
from memex_harness.formats.file_facts import LEADS_OUT, FileFacts, real_path
from memex_harness.formats.llm_wiki.folders import (
    USUAL_SOURCES,
    Folders,
    Tool,
    has_usual_folders,
    is_hidden,
    is_within,
    tool_of,
    tree_of,
)
from memex_harness.layout import Layout
from memex_harness.settings.tables import WikiSettings
from memex_harness.store.cached import Cache

_LAYOUTS: dict[Tool | None, Folders] = {
    "llm-wiki-compiler": Folders("wiki", ("sources",)),
    "an llm-wiki-compiler export": Folders("", ("references",)),
    "Synthadoc": Folders("wiki", ("raw_sources",)),
    "llmwiki": Folders("wiki", ("",)),
    "llm_wiki": Folders("wiki", ("raw/sources",)),
    "OpenWiki": Folders("openwiki", ()),
}
# The nearest to the top. A survey must stay quick even when it is asked of a home folder.
_MOST_FILES = 5000


def find_folders(root: Path, chosen: WikiSettings) -> Folders | None:
    """What the settings leave open is taken from the layout, or else from the pages."""
    pages, sources = (_from_top(root, folder) for folder in (chosen.pages_dir, chosen.sources_dir))
    if pages is not None and sources is not None:
        return Folders(pages, (sources,))
    found = _LAYOUTS.get(tool_of(root))
    if not found and has_usual_folders(root):
        found = Folders("wiki", tuple(sorted(name for name in USUAL_SOURCES if (root / name).is_dir())))
    found = found or _surveyed(root, pages)
    if not found and sources is None:
        return None
    found = found or Folders("wiki" if (root / "wiki").is_dir() else "", ())
    chosen_sources = found.sources if sources is None else (sources,)
    return Folders(found.pages if pages is None else pages, tuple(_behind_links(root, each) for each in chosen_sources))


def _behind_links(root: Path, folder: str) -> str:
    """Links are not followed in a walk, so a folder that is one is known by its real path."""
    if not (path := real_path(root / folder)).is_relative_to(root):
        raise HarnessError(f"{root / folder}: {LEADS_OUT}, where nothing is read; move the sources into the wiki")
    return "/".join(path.relative_to(root).parts)


def _from_top(root: Path, folder: Path | None) -> str | None:
    if folder is None:
        return None
    if not (path := real_path(root / folder)).is_relative_to(root):
        raise HarnessError(f"{folder}: is outside the wiki, where nothing is read (wiki.pages_dir, wiki.sources_dir)")
    if not path.is_dir():
        raise HarnessError(f"{path}: no such folder (wiki.pages_dir, wiki.sources_dir)")
    return "/".join(path.relative_to(root).parts)


def _surveyed(root: Path, pages: str | None) -> Folders | None:
    # Only the cache's place is read from it.
    layout = Layout(root, "llm_wiki", root, root, root)
    tree, known = tree_of(root, at_a_glance=True), FileFacts(layout, "survey-files")
    files: dict[str, PageFile] = {}
    for path, entry in tree.items():
        may_be_page = path.lower().endswith(".md") and not is_hidden(path) and is_within(path, pages or "")
        may_be_page &= "/raw/" not in f"/{path}"
        if may_be_page and len(files) < _MOST_FILES and (digest := _digest_of(path, entry, known)):
            files[path] = PageFile(path, entry.path, digest)
    kept, by_names = (Cache(layout, name, _revived) for name in ("survey", "survey-by-names"))
    key = cache.digest(repr(pages), *tree, *(file.digest for file in files.values()))
    if not (found := kept.get(key)):
        from memex_harness.formats.llm_wiki.home_made import folders_by_mentions
        from memex_harness.formats.llm_wiki.mentions import PageMentions

        mentions = PageMentions(layout, "survey-mentions", files, at_a_glance=True)
        # Most edits change no name, and so move no folder.
        names = cache.digest(
            repr(pages), *tree, orjson.dumps({path: own.names for path, own in mentions.by_page.items()})
        )
        # Nothing is kept of a folder that is no wiki.
        if not (found := by_names.get(names) or folders_by_mentions(mentions.by_page, tree, pages)):
            return None
        mentions.save()
        by_names.put(found, names)
        kept.put(found, key)
    known.save()
    return found


def _revived(stored: dict[str, Any]) -> Folders:
    return Folders(stored["pages"], tuple(stored["sources"]))


def _digest_of(path: str, entry: os.DirEntry[str], known: FileFacts) -> str:
    try:
        return str(known.of(path, entry, lambda file: [cache.digest(read_page_file(file))])[0])
    except (OSError, HarnessError):
        return ""
