"""What each page was like when a tick last recorded it. It lives in the cache: without it, every page is rescanned."""

import contextlib
from pathlib import Path
from typing import Any, NamedTuple

from memex_harness import cache
from memex_harness.audit.results import NO_SENTENCES
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.layout import Layout
from memex_harness.store import cached
from memex_harness.text.encoding import decode
from memex_harness.traces import Tally


class PageSnapshot(NamedTuple):
    digest: str
    # Of the sources that it can rest on.
    evidence: str = ""
    tally: Tally = NO_SENTENCES
    # Of the rules, and of what the stored files held for the page.
    context: str = ""


class PageSnapshots:
    def __init__(self, layout: Layout) -> None:
        self._folder = layout.cache_dir
        self._cache: cached.Cache[Any] = cached.Cache(layout, "page-snapshots")
        whole_corpus, pages = self._cache.get() or ("", {})
        # The digest of the last corpus that was found to lack nothing.
        self.whole_corpus: str = whole_corpus
        self.pages: dict[str, PageSnapshot] = {
            slug: PageSnapshot(digest, evidence, Tally(**tally), context)
            for slug, (digest, evidence, tally, context) in pages.items()
        }
        self._stored = self.whole_corpus, dict(self.pages)
        self._has_folder = False

    def can_be_kept(self) -> bool:
        return cached.store(self._folder / "writable", [])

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
                if not self._has_folder:
                    cached.make_private_folder(copy.parent)
                    self._has_folder = True
                copy.touch(0o600)
                copy.write_bytes(data)

    def forget(self, slug: str) -> None:
        if self.pages.pop(slug, None):
            with contextlib.suppress(OSError):
                self._copy_of(slug).unlink()

    def _copy_of(self, slug: str) -> Path:
        return self._folder / "page-copies" / cache.digest(slug)

    def save(self) -> None:
        if (self.whole_corpus, self.pages) != self._stored:
            pages = {slug: tuple(snapshot) for slug, snapshot in self.pages.items()}
            self._cache.put([self.whole_corpus, pages])


def is_cut_from(text: str, before: str) -> bool:
    """Whether a writer may have stopped on the way: the text has no body yet, or ends inside a line that it had."""
    if len(text) >= len(before):
        return False
    header, body_start = split_frontmatter(text)
    if not text.strip() or (not header and text.startswith("---\n")):
        return True
    if not text[body_start:].strip():
        return before.startswith(text)
    last, lines = text.rpartition("\n")[2], before.split("\n")
    return bool(last) and last.rstrip() not in map(str.rstrip, lines) and any(line.startswith(last) for line in lines)
