"""Which pages a wiki has at this moment. Only files that changed since the last look are read."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from memex_harness import cache, languages
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.file_facts import FileFacts, is_file_within, real_path
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.walk import files_under
from memex_harness.languages import Language
from memex_harness.layout import Layout
from memex_harness.limits import ARTICLE_BYTES, CHAPTER_BYTES
from memex_harness.regex import regex
from memex_harness.store.cached import Cache
from memex_harness.text.encoding import decode, readable
from memex_harness.text.language import language_of

if TYPE_CHECKING:
    from memex_harness.formats.base import WikiFormat

# A `numbered` page has paragraph numbers of its own, and does not say that it is source text.
Role = Literal["article", "source", "numbered", "other"]
NUMBERED = "its paragraphs open with their own PNs, as a chapter's do, so it is neither checked nor repaired"
# What programs leave beside a file, or in its place, with the file's own ending.
_LEFTOVER = regex(
    r"^~\$"  # Office's lock
    r"|[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+\.\w+$"  # git mergetool
    r"|\.(?i:bak|backup|orig|old)\.\w+$"
    rf"| - {languages.pattern('files.COPY')}(?: \(\d+\))?\.\w+$"  # Windows
    r"|[._](?:sync-)?conflict-\d{8}-\d{6}"  # Syncthing, ownCloud
    rf"|{languages.pattern('files.CONFLICTED_COPY')}"  # Dropbox, Nextcloud, Obsidian, Seafile
)
# How macOS, iCloud, Google Drive and OneDrive name a second version. A real page may have such a name too.
_NUMBERED_COPY = regex(
    rf"(?: \d\d?| ?[(（]\d\d?[)）]| (?i:{languages.pattern('files.COPY')})(?: \d\d?)?"
    r"|-(?:DESKTOP|LAPTOP|MacBook|iMac)[\w-]*)(\.\w+)$"
)
_TITLE = regex(r"^(?:title:|label:|# ).*", re.MULTILINE)
# Of 100.
_NEAR_COPY = 75
_NOT_ASCII = bytes([0, *range(128, 256)])
_SAMPLE_FILES, _SAMPLE_BYTES = 12, 8_000


class Identity(NamedTuple):
    """What a format reads from a file's text. The other fields are those of `PageFile`."""

    role: Role
    text_digest: str = ""
    first_pn: str = ""
    last_pn: str = ""
    repeated_pns: str = ""


class PageFile(NamedTuple):
    slug: str
    location: str
    digest: str
    # Of a chapter's paragraphs and headings without their markup, so adding a link to it changes no evidence.
    text_digest: str = ""
    # The least and the greatest of its own PNs, compared as text.
    first_pn: str = ""
    last_pn: str = ""
    # Those that it gives to two paragraphs, with spaces between.
    repeated_pns: str = ""

    @property
    def path(self) -> Path:
        return Path(self.location)

    def chapter_text(self) -> str:
        return decode(self.contents(CHAPTER_BYTES))

    def contents(self, limit: int) -> bytes:
        """As they were when it was listed."""
        try:
            data = read_page_file(self.path, limit)
        except OSError as error:
            raise HarnessError(f"{self.location}: {cause_of(error)}") from None
        if cache.digest(data) != self.digest:
            raise HarnessError(f"{self.location}: changed while the corpus was being read; try again")
        return data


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
    # What the user should know of the sources, though it fails no command: a scanned PDF, a PN that is used twice.
    notes: list[Problem] = field(default_factory=list)
    # For each problem or note about one source file, the pages that may rest on it.
    bears_on: dict[Problem, set[str]] = field(default_factory=dict)
    # Those of `others` whose paragraphs open with their own PNs.
    numbered: list[PageFile] = field(default_factory=list)
    # Backups, conflicted copies and lock files. They are no pages.
    leftovers: list[str] = field(default_factory=list)
    # False if a chapter, or a folder, could not be read.
    sources_complete: bool = True
    # Those, and the files of which nobody can say whether they are chapters.
    unread: list[str] = field(default_factory=list)

    @cached_property
    def repeated_pns(self) -> frozenset[str]:
        return frozenset(pn for file in self.sources.values() for pn in file.repeated_pns.split())

    def lose_source(self, location: str) -> None:
        self.sources_complete = False
        self.unread.append(location)

    def language(self) -> Language:
        """That of a sample of the source text, or else of the articles."""
        files = list((self.sources or self.articles).values())
        openings = map(_opening_of, files[:: max(1, len(files) // _SAMPLE_FILES)])
        return language_of(" ".join(text[split_frontmatter(text)[1] :] for text in openings))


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


def read_catalog(wiki: "WikiFormat") -> Catalog:
    catalog, layout = Catalog(), wiki.layout
    entries = list(_page_entries(wiki, catalog))
    facts = FileFacts(
        layout, "catalog", layout.kind, str(layout.pages_dir), layout.pn_pattern or "", memory=wiki.memory
    )
    found: dict[str, list[tuple[str, PageFile]]] = defaultdict(list)
    for relative, slug, entry in entries:
        try:
            digest, role, *rest = facts.of(relative, entry, lambda path: _identify(path, wiki.identify))
            found[slug].append((role, PageFile(slug, entry.path, digest, *rest)))
        except (OSError, HarnessError) as error:
            catalog.problems.append(Problem(entry.path, cause_of(error)))
            catalog.withheld.add(slug)
            if (last := facts.last_known(relative)) and last[1].startswith("source"):
                catalog.lose_source(entry.path)
            elif not last and is_file_within(entry, layout.root):
                catalog.unread.append(entry.path)
    facts.save()
    for slug in _near_copies(layout, found):
        catalog.leftovers += [file.location for _, file in found.pop(slug)]
    for slug in sorted(found):
        if len(files := found[slug]) == 1 and files[0][0] == "article" and slug not in catalog.withheld:
            catalog.articles[slug] = files[0][1]
        else:
            _file_away(catalog, slug, files)
    return catalog


def _near_copies(layout: Layout, found: dict[str, list[tuple[str, PageFile]]]) -> list[str]:
    """The slugs of the files that are named like a copy of one beside them, and have much its text."""
    files = {file.location: file for alike in found.values() for _, file in alike}
    # Most names are plain lower case, and a search of each would be felt.
    marked = (path for path in files if not (path[-4].islower() and path[-12:].islower()) or " " in path[-8:])
    named = ((files[path], _NUMBERED_COPY.search(path)) for path in marked)
    originals = ((file, files.get(file.location[: mark.start()] + mark[1])) for file, mark in named if mark)
    if not (pairs := [(copy, original) for copy, original in originals if original and len(found[copy.slug]) == 1]):
        return []
    key = cache.digest(*(f"{file.location} {file.digest}" for pair in pairs for file in pair))
    copies: Cache[list[str]] = Cache(layout, "copies")
    return copies.get_or_make(key, lambda: [copy.slug for copy, original in pairs if _are_alike(copy, original)])


def _are_alike(copy: PageFile, original: PageFile) -> bool:
    """Two pages from one template, such as `Dune` and `Dune 2`, differ in their titles."""
    from rapidfuzz import fuzz

    texts = [_opening_of(file) for file in (copy, original)]
    titles = {title[0] if (title := _TITLE.search(text)) else "" for text in texts}
    bodies = (text[split_frontmatter(text)[1] :] for text in texts)
    return len(titles) == 1 and all(texts) and fuzz.ratio(*bodies) >= _NEAR_COPY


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


def _identify(path: Path, identify: Callable[[str], Identity]) -> list[str]:
    """The file's digest; then its `Identity`, or else `ROLE:why it is unfit`."""
    data = read_page_file(path, CHAPTER_BYTES)
    digest = cache.digest(data)
    try:
        text = decode_whole(data)
    except UnicodeDecodeError as error:
        # Enough of a chapter shows through any encoding to tell whether the corpus has lost one.
        role = identify(decode(data.translate(None, _NOT_ASCII))).role
        return [digest, f"{role}:{cause_of(error)}"]
    identity = identify(text)
    if identity.role not in ("source", "numbered") and len(data) > ARTICLE_BYTES:
        return [digest, f"article:larger than the limit of {ARTICLE_BYTES >> 20} MB"]
    return [digest, *identity]


def decode_whole(data: bytes) -> str:
    """As `decode`, but it refuses UTF-16 with no BOM, whose English is valid UTF-8 with a NUL beside each letter."""
    if b"\0" in data and 4 * data.count(0) > len(data):
        raise UnicodeDecodeError("utf-8", data, data.index(0), data.index(0) + 1, "NUL")
    return decode(data)


def _page_entries(wiki: "WikiFormat", catalog: Catalog) -> Iterator[tuple[str, str, os.DirEntry[str]]]:
    """Each page's path below the pages' folder, its slug, and its file."""
    top = wiki.layout.pages_dir

    def lose(folder: Path, error: OSError) -> None:
        catalog.problems.append(Problem(str(folder), cause_of(error)))
        catalog.lose_source(str(folder))

    def is_listed(relative: str, name: str) -> bool:
        if name.startswith("."):
            return False
        if not name.isascii() and name != readable(name):
            catalog.problems.append(Problem(readable(str(top / relative)), "its name is not UTF-8; rename it"))
            return False
        if is_leftover := is_named_like_a_leftover(name):
            catalog.leftovers.append(str(top / relative))
        return not is_leftover

    def enters(folder: str) -> bool:
        return is_listed(folder, folder.rpartition("/")[2]) and wiki.is_page_folder(folder)

    for relative, entry in files_under(top, enters, lose):
        if not is_listed(relative, entry.name):
            continue
        if entry.is_symlink() and os.path.isdir(entry.path):  # noqa: PTH112
            if not real_path(entry.path).is_relative_to(real_path(top)) and wiki.is_page_folder(relative):
                catalog.problems.append(Problem(entry.path, "is a link to a folder outside the pages; not followed"))
        elif (slug := wiki.slug_at(relative)) is not None:
            yield relative, slug, entry


@lru_cache(maxsize=2**16)
def is_named_like_a_leftover(name: str) -> bool:
    return _LEFTOVER.search(name) is not None


def _opening_of(file: PageFile) -> str:
    try:
        with file.path.open(encoding="utf-8-sig") as opened:
            return opened.read(_SAMPLE_BYTES)
    except (OSError, UnicodeDecodeError):
        # It has changed since it was listed; scanning it will say how.
        return ""
