"""What each page was like when a tick last recorded it. It lives in the cache: without it, every page is rescanned."""

from typing import NamedTuple

from memex_harness import cache
from memex_harness.wiki.layout import Layout


class Mark(NamedTuple):
    digest: str
    size: int
    corpus: str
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

    def save(self) -> None:
        if (self.whole_corpus, self.pages) != self._stored:
            pages = {slug: tuple(mark) for slug, mark in self.pages.items()}
            cache.store_json(self._path, [self.whole_corpus, pages])
