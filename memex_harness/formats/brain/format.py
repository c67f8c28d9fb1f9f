"""A folder of GBrain pages, each of which is its own evidence."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness.errors import Problem
from memex_harness.formats.base import Clue, Grounds, WikiFormat
from memex_harness.formats.brain.folder import looks_like_brain
from memex_harness.formats.timeline import page_names
from memex_harness.layout import STATE_FOLDER
from memex_harness.settings import Settings
from memex_harness.settings.tables import WikiSettings
from memex_harness.text.language import language_of

if TYPE_CHECKING:
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Paragraph
    from memex_harness.index.search import SearchResult


class BrainFormat(WikiFormat):
    kind = "brain"
    sign = "GBrain pages"

    @classmethod
    def recognises(cls, folder: Path, chosen: WikiSettings, by: Clue) -> bool:
        if by == "pages":
            return not chosen.pages_dir and looks_like_brain(folder)
        return by == "our own files" and (folder / STATE_FOLDER).is_dir()

    @classmethod
    def folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path]:
        return chosen.pages_dir or Path(), STATE_FOLDER / "logs"

    def is_page_folder(self, relative: str) -> bool:
        return page_names.is_page_folder(relative.rpartition("/")[2])

    def slug_at(self, relative: str) -> str | None:
        is_page = page_names.is_page(relative) and not self._is_in_submodule(relative.rpartition("/")[0])
        return page_names.slug_of(relative) if is_page else None

    def slug_named(self, name: str) -> str:
        return page_names.slug_of(name)

    def passed_over_slugs(self) -> set[str]:
        return page_names.passed_over_slugs(self.layout.pages_dir)

    @functools.cached_property
    def _is_in_submodule(self) -> Callable[[str], bool]:
        return functools.cache(functools.partial(page_names.is_in_submodule, self.layout.pages_dir))

    def keeps_timeline(self, text: str) -> bool:
        return True

    def page(self, slug: str, text: str, path: Path | None = None) -> "Page":
        from memex_harness.formats.brain.page import BrainPage

        return BrainPage(slug, text, self.language or language_of(text), None, path)

    def sourced_claims(self, page: "Page") -> "list[SourcedClaim]":
        from memex_harness.formats.timeline.claims import timeline_claims

        return list(timeline_claims(page, self.layout.root))

    def grounds(self, page: "Page") -> Grounds:
        from memex_harness.formats.timeline.claims import is_held_to_timeline

        return Grounds((), () if is_held_to_timeline(page) else ("the page has no timeline",))

    def paragraphs_at(self, citation: str) -> "list[Paragraph]":
        from memex_harness.formats.timeline.places import entry_at

        return entry_at(citation, self.layout.root, self.catalog)

    def search(self, query: str, limit: int, settings: Settings) -> "tuple[list[SearchResult], list[Problem]]":
        from memex_harness.formats.brain.search import BrainIndex

        index = BrainIndex.open(self.layout, self.catalog)
        return index.search(query, limit, settings.brain.truth_weight), index.problems

    def save_page(self, path: Path, old: str, new: str, settings: Settings) -> bool:
        from memex_harness.formats.timeline.writer import change_page

        wait = settings.brain.lock_wait_seconds
        return change_page(path, self.layout.pages_dir, lambda text: new if text == old else text, wait)

    def describe(self) -> dict[str, str]:
        return {"corpus": "each page's own timeline"}
