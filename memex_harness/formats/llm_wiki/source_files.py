"""Lists an LLM wiki's source files, each under the name by which its tool cites it."""

import hashlib
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness import cache
from memex_harness.formats.catalog import LEFTOVER, Catalog, Identity, PageFile, fill_catalog, real_path
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.llm_wiki.folders import Folders, Tool, is_within
from memex_harness.formats.timeline.page_names import is_page_folder
from memex_harness.layout import Layout
from memex_harness.text.encoding import readable

_NOT_TEXT = re.compile(
    r"\.(?:pdf|docx?|pptx?|xlsx?|od[tsp]|rtf|epub|mobi|png|jpe?g|gif|webp|svg|heic|tiff?|bmp|mp[34]|m4[av]|wav|flac|ogg"
    r"|mov|mkv|webm|zip|gz|xz|tar|db|sqlite)$",
    re.IGNORECASE,
)
_EXPORTED = re.compile(r"(.+)-([0-9a-f]{8})(\.\w+)")
_EXTRACTED: dict[Tool | None, str] = {"Synthadoc": ".synthadoc/extracted", "llmwiki": ".llmwiki"}


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    # From the wiki's top.
    path: str
    # The file that holds its text, which may have been extracted from it. None if we cannot read it.
    text: PageFile | None = None
    # False if the lines that pages cite are those of a copy that is not here.
    has_cited_lines: bool = True

    @property
    def line_count(self) -> int:
        return int(self.text.last_pn) if self.text else 0


def list_sources(layout: Layout, found: Folders, tool: Tool | None) -> list[Source]:
    folders, pages = found.sources, found.pages
    files = {path: entry for folder in folders for path, entry in _files_in(layout, folder, pages)}
    kept_apart = dict(_files_in(layout, _EXTRACTED[tool], pages)) if tool in _EXTRACTED else {}
    texts = {path: entry for path, entry in (files | kept_apart).items() if not _NOT_TEXT.search(path)}
    entries = ((path, path, entry) for path, entry in texts.items())
    read = fill_catalog(Catalog(), layout, "sources", entries, _identify).sources
    by_name = {posixpath.basename(path): path for path in kept_apart if path in read}
    sources, used = [], set()
    for path in files:
        copies = (copy for copy in _extracted_from(path, by_name) if copy in read and copy != path)
        copy = next(copies, None) if path not in read or tool == "Synthadoc" else None
        used.add(copy)
        name = _cited_name(path, folders, tool)
        sources.append(Source(name, path, read.get(copy or path), tool != "Synthadoc" or copy is not None))
    if tool == "Synthadoc":
        # A source that was fetched from the web has no original.
        sources += [Source(name, path, read[path]) for name, path in by_name.items() if path.endswith(".txt")]
    kept = (source for source in sources if source.path not in used and "/.cache/" not in f"/{source.path}")
    return sorted(kept, key=lambda source: source.name)


def _identify(text: str) -> Identity:
    # A scanned PDF leaves an empty text.
    if "\0" in text or not text[split_frontmatter(text)[1] :].strip():
        return Identity("other")
    return Identity("source", cache.digest(text), "1", str(text.count("\n") + (not text.endswith("\n"))))


def _extracted_from(path: str, kept_apart: dict[str, str]) -> list[str]:
    """Where tools leave the text of a file."""
    folder, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0]
    names = [f"{name}.txt", f"{name}.md", f"{stem}.txt"]
    beside = [posixpath.join(folder, each) for each in (f".cache/{name}.txt", *names)]
    return [*(kept_apart[each] for each in (*names, f"{stem}.md") if each in kept_apart), *beside]


def _cited_name(path: str, folders: tuple[str, ...], tool: Tool | None) -> str:
    if not tool or not folders[0]:
        return path
    name = path.removeprefix(f"{folders[0]}/")
    if tool == "an llm-wiki-compiler export" and (stored := _EXPORTED.fullmatch(name)):
        plain = stored[1] + stored[3]
        spellings = (plain, plain.replace("__", "/"), plain.replace("__", "/").replace("_", " "))
        return next((each for each in spellings if name_hash(each) == stored[2]), name)
    return name


def name_hash(name: str) -> str:
    """What an export adds to the name of a source."""
    return hashlib.sha256(name.encode()).hexdigest()[:8]


def _files_in(layout: Layout, top: str, pages: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """A link to a folder is not followed. `fill_catalog` refuses a link to a file outside the wiki."""
    folders = [top] if real_path(layout.root / top).is_relative_to(layout.root) else []
    while folders:
        folder = folders.pop()
        try:
            entries = list(os.scandir(layout.root / folder))
        except OSError:
            continue
        for entry in entries:
            name = entry.name
            if name != readable(name) or LEFTOVER.search(name):
                continue
            path = unicodedata.normalize("NFC", posixpath.join(folder, name))
            if entry.is_dir(follow_symlinks=False):
                is_ours = layout.root / path in (layout.harness_dir, layout.butler_dir)
                if (
                    (is_page_folder(name) or name == ".cache")
                    and not is_ours
                    and (path != pages or is_within(top, pages))
                ):
                    folders.append(posixpath.join(folder, name))
            elif not name.startswith("."):
                yield path, entry
