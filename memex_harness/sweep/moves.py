"""Follows a sentence from one page to another, whichever of the two is edited first.

The cache keeps, for a day, the sentences that were added to pages and the issues whose words left theirs.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memex_harness.audit.following.pieces import MOVED, content_terms, share_of
from memex_harness.layout import Layout
from memex_harness.store.cached import Cache
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import sentences

_SHORTEST_MOVE = 5
_SECONDS_KEPT = 86400
_CHARACTERS_KEPT = 100_000


@dataclass(frozen=True)
class MovedWords:
    seconds: float
    page: str
    text: str
    # Empty for words that arrived.
    issue_id: str = ""

    @cached_property
    def terms(self) -> set[str]:
        return content_terms(self.text)


class Moves:
    """The caller holds `wiki_lock`."""

    def __init__(self, layout: Layout) -> None:
        self._cache: Cache[list[list[Any]]] = Cache(layout, "moves")
        stored = [MovedWords(*fields) for fields in self._cache.get() or ()]
        self._earlier = [words for words in stored if abs(time.time() - words.seconds) < _SECONDS_KEPT]
        self._new: list[MovedWords] = []

    def note_edit(self, slug: str, before: str, after: str) -> None:
        old, new = before.split("\n"), after.split("\n")
        shared = set(old) & set(new)
        edited = content_terms(" ".join(line for line in old if line not in shared))
        written = (sentence for line in new if line not in shared for sentence in sentences(line))
        added = [each for each in written if not edited or share_of(content_terms(each), edited) < MOVED]
        if added:
            self._new.append(MovedWords(time.time(), slug, "\n".join(added)))

    def note_departure(self, slug: str, issue_id: str, words: str) -> None:
        if size_in_words(words) >= _SHORTEST_MOVE:
            self._new.append(MovedWords(time.time(), slug, words, issue_id))

    def likely(self) -> Iterator[tuple[MovedWords, str]]:
        """Each departure with a page that its words may have reached, where either is news."""
        for departures, arrivals in ((self._new, [*self._new, *self._earlier]), (self._earlier, self._new)):
            arrivals = [words for words in arrivals if not words.issue_id]
            for gone in (words for words in departures if words.issue_id and arrivals):
                yield from ((gone, each.page) for each in arrivals if share_of(gone.terms, each.terms) >= MOVED)

    def save(self, pages: set[str]) -> None:
        """Keeps the newest, and no addition to a page that is not among `pages`."""
        kept, room = [], _CHARACTERS_KEPT
        for words in reversed([*self._earlier, *self._new]):
            if (words.issue_id or words.page in pages) and len(words.text) <= room:
                kept.append([words.seconds, words.page, words.text, words.issue_id])
                room -= len(words.text)
        self._cache.put(kept[::-1])
