"""What each page was like when a tick last recorded it. It lives in the cache: without it, every page is rescanned."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memex_harness import cache
from memex_harness.layout import Layout
from memex_harness.store import cached
from memex_harness.text.encoding import decode


class PageSnapshot(NamedTuple):
    digest: str
    size: int
    # The digest of the evidence: of these chapters, or with None of the whole corpus.
    evidence: str
    chapters: Sequence[str] | None
    # Of the rules, and of what the stored files held for the page.
    context: str


class PageSnapshots:
    def __init__(self, layout: Layout) -> None:
        self._path = layout.cache_dir / "page-snapshots"
        whole_corpus, pages = cached.load_json(self._path) or ("", {})
        # The digest of the last corpus that was found to lack nothing.
        self.whole_corpus: str = whole_corpus
        self.pages: dict[str, PageSnapshot] = {slug: PageSnapshot(*snapshot) for slug, snapshot in pages.items()}
        self._stored = self.whole_corpus, dict(self.pages)

    def can_be_kept(self) -> bool:
        return cached.store(self._path.with_name("writable"), [])

    def text_of(self, slug: str) -> str | None:
        """The page as it was at its snapshot, if the copy is still there and whole."""
        with contextlib.suppress(OSError, KeyError):
            if cache.digest(data := self._copy_of(slug).read_bytes()) == self.pages[slug].digest:
                return decode(data)
        return None

    def put(self, slug: str, snapshot: PageSnapshot, data: bytes) -> None:
        old, copy = self.pages.get(slug), self._copy_of(slug)
        self.pages[slug] = snapshot
        with contextlib.suppress(OSError):
            if not old or old.digest != snapshot.digest:
                for folder in (self._path.parent, copy.parent):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                copy.write_bytes(data)

    def forget(self, slug: str) -> None:
        if self.pages.pop(slug, None):
            with contextlib.suppress(OSError):
                self._copy_of(slug).unlink()

    def _copy_of(self, slug: str) -> Path:
        return self._path.with_name("page-copies") / cache.digest(slug)

    def save(self) -> None:
        if (self.whole_corpus, self.pages) != self._stored:
            pages = {slug: tuple(snapshot) for slug, snapshot in self.pages.items()}
            cached.store_json(self._path, [self.whole_corpus, pages])


_ENDS_A_SENTENCE = tuple('.!?)"|。！？）”」』…')


def stops_in_mid_sentence(text: str) -> bool:
    return not text or text[-1].isalnum() or text[-1] in " ,，、-(（[“「"


def looks_cut(text: str, has_body: bool, before: str | None) -> bool:
    """Of a page that has shrunk. `before` is its earlier text, if that is known."""
    if not text.strip() or (text.startswith("---\n") and "\n---" not in text):
        return True
    if before is None:
        return not has_body or stops_in_mid_sentence(text)
    if not has_body:
        return before.startswith(text)
    last = text.rpartition("\n")[2]
    if not last or last.rstrip().endswith(_ENDS_A_SENTENCE):
        return False
    lines = before.split("\n")
    # A page may be saved with no final newline: only a part of a line that it had is a sign of a cut.
    return last.rstrip() not in map(str.rstrip, lines) and any(line.startswith(last) for line in lines)
