"""What each page was like when a tick last recorded it. It lives in the cache: without it, every page is rescanned."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memex_harness import cache
from memex_harness.text.files import decode
from memex_harness.wiki.layout import Layout


class Mark(NamedTuple):
    digest: str
    size: int
    # The digest of the evidence: of these chapters, or with None of the whole corpus.
    evidence: str
    chapters: Sequence[str] | None
    # Of the rules, and of what the stored files held for the page.
    context: str


class Marks:
    def __init__(self, layout: Layout) -> None:
        self._path = layout.cache_dir / "marks"
        whole_corpus, pages = cache.load_json(self._path) or ("", {})
        # The digest of the last corpus that was found to lack nothing.
        self.whole_corpus: str = whole_corpus
        self.pages: dict[str, Mark] = {slug: Mark(*mark) for slug, mark in pages.items()}
        self._stored = self.whole_corpus, dict(self.pages)

    def can_be_kept(self) -> bool:
        return cache.store(self._path.with_name("writable"), [])

    def text_of(self, slug: str) -> str | None:
        """The page as it was at its mark, if the copy is still there and whole."""
        with contextlib.suppress(OSError, KeyError):
            if cache.digest(data := self._copy_of(slug).read_bytes()) == self.pages[slug].digest:
                return decode(data)
        return None

    def put(self, slug: str, mark: Mark, data: bytes) -> None:
        old, copy = self.pages.get(slug), self._copy_of(slug)
        self.pages[slug] = mark
        with contextlib.suppress(OSError):
            if not old or old.digest != mark.digest:
                for folder in (self._path.parent, copy.parent):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                copy.write_bytes(data)

    def forget(self, slug: str) -> None:
        if self.pages.pop(slug, None):
            with contextlib.suppress(OSError):
                self._copy_of(slug).unlink()

    def _copy_of(self, slug: str) -> Path:
        return self._path.with_name("marked") / cache.digest(slug)

    def save(self) -> None:
        if (self.whole_corpus, self.pages) != self._stored:
            pages = {slug: tuple(mark) for slug, mark in self.pages.items()}
            cache.store_json(self._path, [self.whole_corpus, pages])
