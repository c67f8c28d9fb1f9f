"""Lists an LLM wiki's source files, each under the name by which its tool cites it."""

import os
import posixpath
from collections.abc import Collection
from typing import NamedTuple

from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.catalog import PageFile
from memex_harness.formats.file_facts import LEADS_OUT, FileFacts, real_path
from memex_harness.formats.llm_wiki.folders import Tool, is_within
from memex_harness.formats.llm_wiki.listing import Listing
from memex_harness.formats.memory import Memory
from memex_harness.formats.readers import CODE, PDF, PROSE, is_picture, reader_of
from memex_harness.layout import Layout
from memex_harness.regex import regex

UNKNOWN_TYPE = "is of a type that cannot be read"
EMPTY = "is empty"
_PDFS_AT_ONCE = 4
_EXPORTED = regex(r"(.+)-([0-9a-f]{8})(\.\w+)")
_EXTRACTED: dict[Tool | None, str] = {"Synthadoc": ".synthadoc/extracted", "llmwiki": ".llmwiki"}


class SourceFacts(NamedTuple):
    """What reading a file tells."""

    digest: str = ""
    # Why it has no text for us, and whether that is a fault which the user can mend.
    cause: str = ""
    is_faulty: bool = False
    text_digest: str = ""
    size: int = 0
    line_count: int = 0
    # Why its text, though it is read, proves nothing false: it only stands for a document that is not here.
    flaw: str = ""
    title: str = ""
    # The web addresses that it gives as its own, with spaces between.
    addresses: str = ""
    # Its title and description, a line each, where only its header has them. A page may quote these.
    header_words: str = ""
    # The labels of its footnotes, with spaces between.
    footnotes: str = ""


class Source(NamedTuple):
    name: str
    # From the wiki's top.
    path: str
    facts: SourceFacts
    # The file that holds its text, which may have been extracted from it. Its slug is its path. None if it has none.
    text: PageFile | None = None
    # False if pages cannot cite its lines, or cite those of a copy that is not here.
    has_cited_lines: bool = True
    # It lies in no folder of sources, and is one only because a page names it.
    is_loose: bool = False

    @property
    def cause(self) -> str:
        return self.facts.cause

    @property
    def line_count(self) -> int:
        """Of a PDF, its pages."""
        return self.facts.line_count

    @property
    def is_picture(self) -> bool:
        return not self.text and is_picture(self.path)

    @property
    def is_paged(self) -> bool:
        return self.text is not None and reader_of(self.text.slug) is PDF


class Trail(NamedTuple):
    """A page's way to its sources."""

    # By their names, whether or not they can be read.
    sources: list[str]
    # It does not say which of the sources it is from, so it may rest on any.
    is_open: bool
    # Each name that leads to no text, or to too little, with the cause.
    unread: list[str]
    # The pages by way of which it reaches sources.
    through: list[str]
    is_summary: bool
    # What it cites by lines, or quotes, is also looked for in every other source.
    looks_further: bool
    # Changes when its own names lead elsewhere.
    steps_digest: str


def list_sources(listing: Listing, loose: Collection[str], memory: Memory) -> list[Source]:
    """The files of the source folders, and the `loose` ones that pages name."""
    layout, tree, tool, paths = listing.layout, listing.tree, listing.tool, listing.in_source_folders
    known = FileFacts(layout, "sources", tool or "", memory=memory)
    extracted = (path for path in tree if is_within(path, _EXTRACTED[tool])) if tool in _EXTRACTED else ()
    kept_apart = {posixpath.basename(path): path for path in extracted if reader_of(path) is PROSE}

    def source_at(path: str, name: str) -> Source:
        facts = _facts_of(path, tree[path], known, layout, tool)
        text = None if facts.cause else PageFile(path, tree[path].path, facts.digest, facts.text_digest)
        return Source(name, path, facts, text, reader_of(path) is not PDF and tool != "Synthadoc", path in loose)

    def has_copy(path: str) -> bool:
        return any(each in tree for each in _extracted_from(path, kept_apart))

    if len(new := [path for path in paths if known.is_new(path) and reader_of(path) is PDF and not has_copy(path)]) > 1:
        from concurrent.futures import ThreadPoolExecutor

        # Each is read by a process of its own.
        with ThreadPoolExecutor(min(_PDFS_AT_ONCE, os.cpu_count() or 1)) as pool:
            list(pool.map(source_at, new, new))
    sources, copies = [], set()
    for path in (*paths, *loose):
        name = path if path in loose else _cited_name(path, listing.folders.sources, tool)
        may_have_copy = tool == "Synthadoc" or reader_of(path) not in (PROSE, CODE)
        beside = (each for each in _extracted_from(path, kept_apart) if each in tree) if may_have_copy else ()
        if copy := next((each for at in beside if at != path and (each := source_at(at, name)).text), None):
            copies.add(copy.path)
        sources.append(copy._replace(path=path, has_cited_lines=True) if copy else source_at(path, name))
    if tool == "Synthadoc":
        # A source that was fetched from the web has no original.
        fetched = (source_at(path, name) for name, path in kept_apart.items() if path.endswith(".txt"))
        sources += [source._replace(has_cited_lines=True) for source in fetched if source.text]
    known.save()
    return sorted(source for source in sources if source.path not in copies)


def _facts_of(path: str, entry: os.DirEntry[str], known: FileFacts, layout: Layout, tool: Tool | None) -> SourceFacts:
    def learn(_file: object) -> list[object]:
        from memex_harness.formats.llm_wiki.source_reading import examine

        return list(examine(path, entry.path, layout, tool))

    if entry.is_symlink() and real_path(entry.path).is_dir():
        is_within_wiki = real_path(entry.path).is_relative_to(layout.root)
        return SourceFacts(cause="is a link to a folder; not followed" if is_within_wiki else LEADS_OUT)
    if not reader_of(path):
        return SourceFacts(cause=UNKNOWN_TYPE)
    try:
        return SourceFacts(*known.of(path, entry, learn))
    except (OSError, HarnessError) as error:
        return SourceFacts(cause=cause_of(error), is_faulty=str(error) != LEADS_OUT)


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
    import hashlib

    return hashlib.sha256(name.encode()).hexdigest()[:8]
