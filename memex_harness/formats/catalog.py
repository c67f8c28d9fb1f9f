"""Which pages a wiki has at this moment. Only files that changed since the last look are read."""

import contextlib
import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from memex_harness import cache
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.layout import Layout
from memex_harness.limits import ARTICLE_BYTES, CHAPTER_BYTES
from memex_harness.store import cached
from memex_harness.text.encoding import decode, readable
from memex_harness.text.language import Language, language_of

if TYPE_CHECKING:
    from memex_harness.formats.base import WikiFormat

# A `numbered` page has paragraph numbers of its own, and does not say that it is source text.
Role = Literal["article", "source", "numbered", "other"]
# A file's path below the folder that is listed, its slug, and the file.
Entry = tuple[str, str, os.DirEntry[str]]
NUMBERED = "its paragraphs open with their own PNs, as a chapter's do, so it is neither checked nor repaired"
# What programs leave beside a file, or in its place, with the file's own ending.
LEFTOVER = re.compile(
    r"^~\$"  # Office's lock
    r"|[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+\.\w+$"  # git mergetool
    r"|\.(?i:bak|backup|orig|old)\.\w+$"
    r"| - (?:Copy|副本)(?: \(\d+\))?\.\w+$"  # Windows
    r"|[._](?:sync-)?conflict-\d{8}-\d{6}"  # Syncthing, ownCloud
    r"|[(（][^()（）]*(?i:conflicted copy|case conflict|SFConflict|冲突副本)"  # Dropbox, Nextcloud, Obsidian, Seafile
)
_NOT_ASCII = bytes([0, *range(128, 256)])
_SAMPLE_FILES, _SAMPLE_BYTES = 12, 8_000
# A file can change again within the tick of a coarse clock and keep its times, so a fresh one is always read.
_SETTLED_NS = 2_100_000_000


class Identity(NamedTuple):
    """What a format reads from a file's text. The other fields are those of `PageFile`."""

    role: Role
    text_digest: str = ""
    first_pn: str = ""
    last_pn: str = ""


class PageFile(NamedTuple):
    slug: str
    location: str
    digest: str
    # Of a chapter's paragraphs and headings without their markup, so adding a link to it changes no evidence.
    text_digest: str = ""
    # The least and the greatest of its own PNs, compared as text.
    first_pn: str = ""
    last_pn: str = ""

    @property
    def path(self) -> Path:
        return Path(self.location)

    def chapter_text(self) -> str:
        """As it was when it was listed."""
        try:
            data = read_page_file(self.path, CHAPTER_BYTES)
        except OSError as error:
            raise HarnessError(f"{self.location}: {cause_of(error)}") from None
        if cache.digest(data) != self.digest:
            raise HarnessError(f"{self.location}: changed while the corpus was being read; try again")
        return decode(data)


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
    # Those of `others` whose paragraphs open with their own PNs.
    numbered: list[PageFile] = field(default_factory=list)
    # Backups, conflicted copies and lock files. They are no pages.
    leftovers: list[str] = field(default_factory=list)
    # False if a chapter, or a folder, could not be read.
    sources_complete: bool = True
    # Those, and the files of which nobody can say whether they are chapters.
    unread: list[str] = field(default_factory=list)

    def lose_source(self, location: str) -> None:
        self.sources_complete = False
        self.unread.append(location)

    def language(self) -> Language:
        """That of a sample of the source text, or else of the articles."""
        files = list((self.sources or self.articles).values())
        return language_of(" ".join(map(_opening_of, files[:: max(1, len(files) // _SAMPLE_FILES)])))


def read_page_file(path: Path, limit: int = ARTICLE_BYTES) -> bytes:
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise HarnessError(f"larger than the limit of {limit >> 20} MB")
        return file.read()


def text_if_unchanged(path: Path, digest: str) -> str | None:
    """None if the page cannot be read, or no longer has this digest."""
    with contextlib.suppress(OSError, UnicodeDecodeError, HarnessError):
        if cache.digest(data := read_page_file(path)) == digest:
            return decode(data)
    return None


def stamp_of(status: os.stat_result) -> str:
    """The change time moves with every write, and unlike the modification time it cannot be set back."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def real_path(path: str | Path) -> Path:
    """Unlike `Path.resolve`, it does not raise at a link that loops."""
    return Path(os.path.realpath(path))


def read_catalog(wiki: "WikiFormat") -> Catalog:
    catalog = Catalog()
    return fill_catalog(catalog, wiki.layout, "catalog", _page_entries(wiki, catalog), wiki.identify)


def fill_catalog(
    catalog: Catalog, layout: Layout, name: str, entries: Iterable[Entry], identify: Callable[[str], Identity]
) -> Catalog:
    """What is learnt of the files is kept in the cache under `name`."""
    store = layout.cache_dir / name
    settings = [layout.kind, str(layout.pages_dir), layout.pn_pattern]
    stored = cached.load_json(store)
    before: dict[str, list[str]] = stored[1] if stored and stored[0] == settings else {}
    now: dict[str, list[str]] = {}
    settled = time.time_ns() - _SETTLED_NS
    found: dict[str, list[tuple[str, PageFile]]] = defaultdict(list)
    for relative, slug, entry in entries:
        known, status = before.get(relative), None
        try:
            status = _status_within(entry, layout.root)
            stamp = stamp_of(status)
            if not known or known[0] != stamp:
                known = [stamp if status.st_ctime_ns < settled else "", *_identify(Path(entry.path), identify)]
        except (OSError, HarnessError) as error:
            catalog.problems.append(Problem(entry.path, cause_of(error)))
            catalog.withheld.add(slug)
            if known:
                now[relative] = ["", *known[1:]]
            if known and known[2].startswith("source"):
                catalog.lose_source(entry.path)
            elif status and not known:
                catalog.unread.append(entry.path)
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
        elif role in ("other", "numbered"):
            catalog.others[slug] = file
            catalog.numbered += [file] if role == "numbered" else []
        elif role != "article":
            catalog.problems.append(Problem(file.location, role.partition(":")[2]))
            catalog.withheld.add(slug)
            if role.startswith(("source:", "numbered:")):
                catalog.lose_source(file.location)
    if len(articles) > 1:
        others = ", ".join(file.location for file in articles[1:])
        catalog.problems.append(Problem(articles[0].location, f"has the same slug as {others}; rename or remove one"))
        catalog.withheld.add(slug)
    if articles and slug not in catalog.withheld:
        catalog.articles[slug] = articles[0]


def _identify(path: Path, identify: Callable[[str], Identity]) -> tuple[str, ...]:
    """The file's digest; then its `Identity`, or else `ROLE:why it is unfit`."""
    data = read_page_file(path, CHAPTER_BYTES)
    digest = cache.digest(data)
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        # Enough of a chapter shows through any encoding to tell whether the corpus has lost one.
        role = identify(decode(data.translate(None, _NOT_ASCII))).role
        return digest, f"{role}:{cause_of(error)}"
    identity = identify(text)
    if identity.role not in ("source", "numbered") and len(data) > ARTICLE_BYTES:
        return digest, f"article:larger than the limit of {ARTICLE_BYTES >> 20} MB"
    return digest, *identity


def _status_within(entry: os.DirEntry[str], root: Path) -> os.stat_result:
    if entry.is_symlink() and not real_path(entry.path).is_relative_to(root):
        raise HarnessError("is a link that leads out of the wiki")
    status = entry.stat()
    if not stat.S_ISREG(status.st_mode):
        raise HarnessError("is not a regular file")
    return status


def _page_entries(wiki: "WikiFormat", catalog: Catalog) -> Iterator[Entry]:
    layout, folders = wiki.layout, [""]
    while folders:
        folder = folders.pop()
        try:
            entries = sorted(os.scandir(layout.pages_dir / folder), key=lambda entry: entry.name)
        except OSError as error:
            catalog.problems.append(Problem(str(layout.pages_dir / folder), cause_of(error)))
            catalog.lose_source(str(layout.pages_dir / folder))
            continue
        for entry in entries:
            name = entry.name
            if name.startswith("."):
                continue
            if not name.isascii() and name != readable(name):
                catalog.problems.append(Problem(readable(entry.path), "its name is not UTF-8; rename it"))
            elif LEFTOVER.search(name):
                catalog.leftovers.append(entry.path)
            elif entry.is_dir(follow_symlinks=False):
                folders += [f"{folder}{name}/"] if wiki.is_page_folder(name) else []
            elif entry.is_symlink() and os.path.isdir(entry.path):  # noqa: PTH112
                if not real_path(entry.path).is_relative_to(real_path(layout.pages_dir)):
                    catalog.problems.append(
                        Problem(entry.path, "is a link to a folder outside the pages; not followed")
                    )
            elif (slug := wiki.slug_at(folder + name)) is not None:
                yield folder + name, slug, entry


def _opening_of(file: PageFile) -> str:
    try:
        with file.path.open(encoding="utf-8-sig") as opened:
            text = opened.read(_SAMPLE_BYTES)
    except (OSError, UnicodeDecodeError):
        # It has changed since it was listed; scanning it will say how.
        return ""
    return text[split_frontmatter(text)[1] :]
