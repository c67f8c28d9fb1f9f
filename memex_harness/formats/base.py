"""The protocol behind which each kind of wiki stands."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple, Protocol

from memex_harness.errors import Problem
from memex_harness.formats.catalog import Catalog, Identity, read_catalog
from memex_harness.formats.memory import Memory
from memex_harness.languages import Language
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.settings.tables import WikiKind, WikiSettings
from memex_harness.store.files import replace_file

if TYPE_CHECKING:
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Corpus, Paragraph
    from memex_harness.index.search import SearchResult


# How a folder shows that it is a wiki, the surest first. Only `pages` and `citations` take the reading of files.
Clue = Literal["mark", "pages", "folder names", "citations", "our own files"]


class Grounds(NamedTuple):
    """What a page, or a citation, rests on."""

    # Chapters of the corpus. None if it names no source, and so may rest on any.
    sources: tuple[str, ...] | None = None
    # Why each of the other sources that it names cannot be read. What we cannot find may stand in one of those.
    unread: tuple[str, ...] = ()
    # It may rest on any only because none of those that it names can be read.
    lacks_its_own: bool = False
    # It may as well be written from the web or from memory, as when it names no source in an LLM wiki.
    is_guess: bool = False
    # What its writer noted apart from it: statements in other words, each with the paragraphs that it rests on.
    noted: tuple[tuple[str, range], ...] = ()
    # It is there to sum its sources up.
    is_summary: bool = False
    # Where it may rest on any source, those that it does name.
    named: tuple[str, ...] | None = None

    @property
    def is_out_of_reach(self) -> bool:
        return self.lacks_its_own or (self.sources == () and bool(self.unread))


class WikiFormat(Protocol):
    """One wiki as it is at this moment: its pages, what they claim, and the passages that each claim is held to.

    A scan that finds every result in the cache still makes one, so each part imports what it needs when it is used.
    """

    kind: ClassVar[WikiKind]
    # Completes "it has no …", for a folder that is no wiki.
    sign: ClassVar[str]
    # Whether its agent logs its edits in `actions.jsonl`.
    logs_actions: ClassVar[bool] = False
    # The program through which its pages are written, if there is one.
    written_by: ClassVar[str] = ""
    # Whether an edit to a source renumbers what follows it, as with lines. A paragraph keeps its PN.
    renumbers: ClassVar[bool] = False
    layout: Layout
    memory: Memory

    def __init__(self, layout: Layout, memory: Memory | None = None) -> None:
        """`memory` is that of an earlier look at the same layout."""
        self.layout, self.memory = layout, Memory() if memory is None else memory

    @classmethod
    def recognises(cls, folder: Path, chosen: WikiSettings, by: Clue) -> bool:
        """Whether this kind of clue shows the folder to be the top of such a wiki."""

    @classmethod
    def has_pages_at(cls, root: Path, folder: Path, chosen: WikiSettings) -> bool:
        """For a wiki that only its pages give away: whether the folder is among them, and so part of it."""
        return False

    @classmethod
    def folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path]:
        """The pages' folder, and the one that holds `butler/` and `harness/`, each from the root."""

    @classmethod
    def all_folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path, list[Path]]:
        """As `folders`, and those that hold source files, if the source text is not among the pages."""
        return *cls.folders(root, chosen), []

    def is_page_folder(self, relative: str) -> bool:
        """Whether to look for pages in the folder at this path below the pages' folder."""
        return True

    def slug_at(self, relative: str) -> str | None:
        """The slug of the file at this path below the pages' folder; None if it is no page."""

    def slug_named(self, name: str) -> str:
        """The slug that a person means by a slug, or by a path below the pages' folder. The page need not exist."""
        return self.slug_at(name) or name

    def passed_over_slugs(self) -> set[str]:
        """Of the files that are there, and that an earlier release took for pages."""
        return set()

    def identify(self, text: str) -> Identity:
        return Identity("article")

    def keeps_timeline(self, text: str) -> bool:
        """Whether the page's timeline is guarded against edits."""
        return False

    @cached_property
    def catalog(self) -> Catalog:
        return read_catalog(self)

    @property
    def corpus_digest(self) -> str:
        """Changes with the source text. It raises if the wiki should have one and has none."""
        return ""

    def evidence_digest(self, slug: str) -> str:
        """Changes with all the source text that this page's findings depend on, which may be less than the whole."""
        return self.corpus_digest

    @property
    def corpus(self) -> "Corpus | None":
        """The source text that all pages share."""
        return None

    @property
    def language(self) -> Language | None:
        """None if each page has its own."""
        return self.layout.language

    def page(self, slug: str, text: str, path: Path | None = None) -> "Page": ...

    def sourced_claims(self, page: "Page") -> "list[SourcedClaim]": ...

    def grounds(self, page: "Page") -> Grounds:
        """Of the whole page, and so of its sentences that cite nothing."""
        return Grounds()

    def paragraphs_at(self, citation: str) -> "list[Paragraph]":
        """The passages that a finding's `cited_pn` or `correct_pn` names, as far as they exist."""
        corpus = self.corpus
        return [found for pn in citation.split(",") if pn and (found := corpus.get(pn))] if corpus else []

    def mix_ups_of(self, citation: str) -> "list[list[Paragraph]]":
        """What it would name if its writer had confused one source with another: a list for each other source."""
        return []

    def search(self, query: str, limit: int, settings: Settings) -> "tuple[list[SearchResult], list[Problem]]": ...

    @property
    def history_dir(self) -> Path | None:
        """Where the program that it is `written_by` records each edit, if it does so in this copy of the wiki."""
        return None

    def save_page(self, path: Path, old: str, new: str, settings: Settings) -> bool:
        """All at once. False if the file no longer holds `old`."""
        return replace_file(path, new.encode(), only_if=lambda: path.read_bytes() == old.encode())

    def is_unindexed(self, chapter: str) -> bool:
        """Whether a chapter that the corpus once had is still there, and left out only because no page names it."""
        return False

    def ways_to_sources(self) -> Iterable[tuple[str, str, Sequence[str]]]:
        """Each page's slug, how it reaches its sources, and what it names that cannot be read."""
        return ()

    def files_left_out(self) -> Iterable[Problem]:
        """Those among the pages or the sources that are not read as either, and that `catalog` does not name."""
        return ()

    def describe(self) -> dict[str, str]:
        """What was discovered about the evidence, by subject, for `harness doctor`."""
