"""Which pages a wiki has at this moment. Only files that changed since the last look are read."""

import os
import stat
import time
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memex_harness import cache
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.brain.folder import is_page, is_page_folder, slug_of
from memex_harness.formats.frontmatter import page_type, split_frontmatter
from memex_harness.formats.memex.chapters import headings_in, paragraphs_in
from memex_harness.layout import Layout
from memex_harness.limits import ARTICLE_BYTES, CHAPTER_BYTES
from memex_harness.store import cached
from memex_harness.text.encoding import decode, readable

_SOURCE_TYPES = {"chapter", "preface"}
_NOT_ARTICLES = {"redirect", "deleted", "skill"}
# A file can change again within the tick of a coarse clock and keep its times, so a fresh one is always read.
_SETTLED_NS = 2_100_000_000


@dataclass(frozen=True, slots=True)
class PageFile:
    slug: str
    location: str
    digest: str
    # Of a chapter's paragraphs and headings without their markup, so adding a link to it changes no evidence.
    text_digest: str = ""

    @property
    def path(self) -> Path:
        return Path(self.location)


@dataclass
class Catalog:
    articles: dict[str, PageFile] = field(default_factory=dict)
    # The chapters that have numbered paragraphs.
    sources: dict[str, PageFile] = field(default_factory=dict)
    # Redirects, chapters without paragraphs and the like: they can be linked to, but are not scanned.
    others: dict[str, PageFile] = field(default_factory=dict)
    # Pages that exist and cannot be scanned; `problems` says why.
    withheld: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)
    # False if a file that may be a chapter could not be read.
    sources_complete: bool = True


def read_page_file(path: Path, limit: int = ARTICLE_BYTES) -> bytes:
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise HarnessError(f"larger than the limit of {limit >> 20} MB")
        return file.read()


def read_catalog(layout: Layout) -> Catalog:
    catalog = Catalog()
    store = layout.cache_dir / "catalog"
    settings = [layout.kind, str(layout.pages_dir), layout.pn_pattern]
    stored = cached.load_json(store)
    before: dict[str, list[str]] = stored[1] if stored and stored[0] == settings else {}
    now: dict[str, list[str]] = {}
    settled = time.time_ns() - _SETTLED_NS
    found: dict[str, list[tuple[str, PageFile]]] = defaultdict(list)
    for relative, slug, entry in _page_entries(layout, catalog):
        known = before.get(relative)
        try:
            status = _status_within(entry, layout.root)
            # The change time moves with every write, and unlike the modification time it cannot be set back.
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
            if not known or known[0] != stamp:
                known = [stamp if status.st_ctime_ns < settled else "", *_identify(Path(entry.path), layout)]
        except (OSError, HarnessError) as error:
            catalog.problems.append(Problem(entry.path, cause_of(error)))
            catalog.withheld.add(slug)
            if known:
                now[relative] = ["", *known[1:]]
            catalog.sources_complete &= not (known and known[2] == "source")
            continue
        now[relative] = known
        found[slug].append((known[2], PageFile(slug, entry.path, known[1], *known[3:])))
    for slug, files in sorted(found.items()):
        _file_away(catalog, slug, files)
    if now != before:
        cached.store_json(store, [settings, now])
    return catalog


def _file_away(catalog: Catalog, slug: str, files: list[tuple[str, PageFile]]) -> None:
    articles = [file for role, file in files if role == "article"]
    for role, file in files:
        if role == "source":
            # Books in separate folders may well name their chapters alike.
            catalog.sources[file.location if slug in catalog.sources else slug] = file
        elif role == "other":
            catalog.others[slug] = file
        elif role != "article":
            catalog.problems.append(Problem(file.location, role.partition(":")[2]))
            catalog.withheld.add(slug)
            catalog.sources_complete &= not role.startswith("source:")
    if len(articles) > 1:
        others = ", ".join(file.location for file in articles[1:])
        catalog.problems.append(Problem(articles[0].location, f"has the same slug as {others}; rename or remove one"))
        catalog.withheld.add(slug)
    if articles and slug not in catalog.withheld:
        catalog.articles[slug] = articles[0]


def _identify(path: Path, layout: Layout) -> tuple[str, ...]:
    """The file's digest; its role: `article`, `source`, `other` or `ROLE:why it is unfit`; a source's text digest."""
    data = read_page_file(path, CHAPTER_BYTES)
    digest = cache.digest(data)
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        # Enough of the header shows through any encoding to tell whether the corpus has lost a chapter.
        header = decode(bytes(byte for byte in data[:4096] if 0 < byte < 128))
        is_source = page_type(split_frontmatter(header)[0]) in _SOURCE_TYPES
        return digest, f"{'source' if is_source else 'article'}:{cause_of(error)}"
    kind = page_type(split_frontmatter(text)[0]) if layout.kind == "memex" else ""
    if kind in _SOURCE_TYPES:
        evidence = [part for paragraph in paragraphs_in(text, layout.pn_pattern) for part in paragraph]
        return (
            (digest, "source", cache.digest("\0".join(evidence + headings_in(text)))) if evidence else (digest, "other")
        )
    if len(data) > ARTICLE_BYTES:
        return digest, f"article:larger than the limit of {ARTICLE_BYTES >> 20} MB"
    return digest, "other" if kind in _NOT_ARTICLES else "article"


def _status_within(entry: os.DirEntry[str], root: Path) -> os.stat_result:
    if entry.is_symlink() and not Path(entry.path).resolve().is_relative_to(root):
        raise HarnessError("is a link that leads out of the wiki")
    status = entry.stat()
    if not stat.S_ISREG(status.st_mode):
        raise HarnessError("is not a regular file")
    return status


def _page_entries(layout: Layout, catalog: Catalog) -> Iterator[tuple[str, str, os.DirEntry[str]]]:
    """Each page's path below the pages folder, its slug and its file."""
    is_brain = layout.kind == "brain"
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            entries = sorted(os.scandir(layout.pages_dir / folder), key=lambda entry: entry.name)
        except OSError as error:
            catalog.problems.append(Problem(str(layout.pages_dir / folder), cause_of(error)))
            catalog.sources_complete = False
            continue
        for entry in entries:
            name = entry.name
            if name.startswith("."):
                continue
            if not name.isascii() and name != readable(name):
                catalog.problems.append(Problem(readable(entry.path), "its name is not UTF-8; rename it"))
            elif entry.is_dir(follow_symlinks=False):
                folders += [f"{folder}{name}/"] if not is_brain or is_page_folder(name) else []
            elif entry.is_symlink() and Path(entry.path).is_dir():
                if not Path(entry.path).resolve().is_relative_to(layout.pages_dir.resolve()):
                    catalog.problems.append(
                        Problem(entry.path, "is a link to a folder outside the pages; not followed")
                    )
            elif is_brain and is_page(folder + name):
                yield folder + name, slug_of(folder + name), entry
            elif not is_brain and name.lower().endswith(".md"):
                yield folder + name, unicodedata.normalize("NFC", name[:-3]), entry
