"""The slug that a typed name or a path stands for."""

import unicodedata
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from memex_harness.errors import HarnessError
from memex_harness.formats.base import WikiFormat
from memex_harness.formats.file_facts import real_path


class PageNames:
    def __init__(self, wiki: WikiFormat, slugs: Collection[str]) -> None:
        self._layout, self._format, self._slugs = wiki.layout, wiki, slugs

    def find(self, name: str) -> str | None:
        """A slug however it was typed, a link, or a task's page field. Letter case counts only where it has to."""
        for spelling in dict.fromkeys((name, unquote(name))):
            if (composed := unicodedata.normalize("NFC", spelling)) in self._slugs:
                return composed
            slugs = self.alike(spelling) or self.alike(self._bare(spelling))
            if len(slugs) > 1:
                raise HarnessError(f"{name}: could be {' or '.join(slugs)}")
            if slugs:
                return slugs[0]
        return None

    def alike(self, name: str) -> list[str]:
        """The slugs that differ from it at most in letter case and width."""
        return self._by_loose_name.get(_loose(name), [])

    def nearest(self, name: str) -> str | None:
        from rapidfuzz import fuzz, process

        from memex_harness.text.normalise import fold

        known = self._by_loose_name
        near = process.extractOne(self._bare(name), list(known), scorer=fuzz.WRatio, processor=fold, score_cutoff=60)
        return known[near[0]][0] if near else None

    def as_listed(self, path: Path) -> Path:
        """The path as the catalog would spell it, though the page or the pages folder may be a link."""
        pages, real = self._layout.pages_dir, real_path(path) if path.is_dir() else real_path(path.parent) / path.name
        return pages / real.relative_to(pages.resolve()) if real.is_relative_to(pages.resolve()) else real

    def slug_at(self, path: Path) -> str:
        pages = self._layout.pages_dir
        return (
            self._format.slug_at(path.relative_to(pages).as_posix() if path.is_relative_to(pages) else path.name) or ""
        )

    def _bare(self, name: str) -> str:
        bare = _loose(name).removeprefix("[[").removesuffix("]]").removesuffix(".md")
        return self._format.slug_at(f"{bare}.md") or bare

    @cached_property
    def _by_loose_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for slug in sorted(self._slugs):
            found.setdefault(_loose(slug), []).append(slug)
        return found


def _loose(slug: str) -> str:
    return unicodedata.normalize("NFKC", slug).casefold().strip()
