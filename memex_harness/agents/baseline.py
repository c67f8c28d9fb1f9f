"""What a wiki's pages were when an agent's turn began, so that it hears only of the faults that it brought in."""

import contextlib
import os
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from memex_harness import cache
from memex_harness.agents.events import HookEvent
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import text_if_unchanged
from memex_harness.store.cached import Cache
from memex_harness.wiki import Wiki
from memex_harness.wiki.git import git, listed_files
from memex_harness.wiki.since import fault_of

_TURNS = "agent-turns"
_FORMAT = "1"
_SESSIONS_KEPT, _SECONDS_KEPT = 20, 7 * 24 * 3600


def faults_in(result: PageResult) -> Counter[str]:
    """Those of its findings, and the causes for which sentences go unchecked."""
    return Counter(map(fault_of, result.findings)) + Counter(result.tally.causes)


def _changed_at(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.stat().st_ctime_ns
    return 0


@dataclass
class _Turn:
    # Of each page at the start. Empty where the text of that time is not known.
    digests: dict[str, str] = field(default_factory=dict)
    # No stop has been checked since the start.
    is_open: bool = False
    # No hook saw the start.
    is_guessed: bool = False
    # By slug, the faults after the page's last edit; and, where its digest is empty, those of its last scan.
    edited: dict[str, dict[str, int]] = field(default_factory=dict)
    scanned: dict[str, dict[str, int]] = field(default_factory=dict)


class Baseline:
    """Of one session. It lies in the cache, with one copy of each page that all sessions share."""

    def __init__(self, wiki: Wiki, event: HookEvent) -> None:
        self._wiki, self._layout, self._articles = wiki, wiki.auditor.layout, wiki.auditor.catalog.articles
        self._store = self._turn_named(cache.digest(event.session))
        # By their digests, which stand where a cache has slugs.
        self._copies: Cache[str] = Cache(self._layout, "agent-pages", version=_FORMAT)
        self._turn = self._store.get() or (_Turn() if event.moment == "start" else self._guessed(event))

    def begin_turn(self) -> None:
        """A turn that the user broke off was never checked, so the next one carries it on."""
        if not self._turn.is_open:
            self._restart(is_open=True)

    def end_turn(self) -> None:
        self._restart(is_open=False)

    def changed_pages(self) -> list[str]:
        digests = self._turn.digests
        return [slug for slug, file in self._articles.items() if digests.get(slug) != file.digest]

    def faults_at_start(self, slug: str) -> Counter[str]:
        turn = self._turn
        if slug not in turn.digests:
            # It may be an old page under a new name.
            return self._faults_of_lost_pages.copy()
        text = self._copies.get(slug=turn.digests[slug]) if turn.digests[slug] else None
        if text is not None:
            return self.faults_of(slug, text)
        return Counter[str](turn.scanned.get(slug, {})) | self.faults_of(slug, self._committed(slug))

    def faults_before_edit(self, slug: str, text: str | None) -> Counter[str]:
        """`text` is the page before the edit, if that is known."""
        turn = self._turn
        if text is None:
            return Counter(turn.edited[slug]) if slug in turn.edited else self.faults_at_start(slug)
        return self.faults_of(slug, text)

    def note_edit(self, result: PageResult, text_before: str | None) -> None:
        turn, slug = self._turn, result.slug
        if text_before is not None and slug not in turn.edited and turn.is_guessed:
            turn.digests[slug] = cache.digest(text_before)
            self._copies.put(text_before, slug=turn.digests[slug])
            self._copies.save({*turn.digests.values(), *self._digests_in_use()})
        turn.edited[slug] = faults_in(result)
        self._store.put(turn)

    def faults_of(self, slug: str, text: str) -> Counter[str]:
        return faults_in(self._wiki.check_draft(slug, text)) if text else Counter()

    @cached_property
    def _faults_of_lost_pages(self) -> Counter[str]:
        lost = (slug for slug in self._turn.digests if slug not in self._articles)
        return Counter(fault for slug in lost for fault in self.faults_at_start(slug).elements())

    def _guessed(self, event: HookEvent) -> _Turn:
        """If no hook saw the turn begin, it is taken to have changed what is newer than the last scan and commit."""
        results = Cache(self._layout, "results", PageResult.from_json)
        scanned_at, uncommitted = results.saved_at(), self._uncommitted()
        turn = self._restart(is_open=True)
        turn.is_guessed = True
        written = {str(edit.path.resolve()) for edit in event.edits if not edit.replacements}
        for slug, file in self._articles.items():
            is_newer = (uncommitted is None or file.location in uncommitted) and _changed_at(file.path) >= scanned_at
            if file.location in written or (is_newer and (scanned_at or uncommitted)):
                last = results.last(slug)
                is_scanned_since = last is not None and last.digest == file.digest
                if last and not is_scanned_since:
                    turn.scanned[slug] = faults_in(last)
                if not is_scanned_since or (file.location in written and uncommitted is not None):
                    turn.digests[slug] = ""
        self._store.put(turn)
        return turn

    def _restart(self, is_open: bool) -> _Turn:
        digests = {slug: file.digest for slug, file in self._articles.items()}
        copied = self._digests_in_use()
        for file in self._articles.values():
            if file.digest not in copied and (text := text_if_unchanged(file.path, file.digest)) is not None:
                self._copies.put(text, slug=file.digest)
        self._copies.save(copied.union(digests.values()))
        self._turn = _Turn(digests, is_open)
        self._store.put(self._turn)
        return self._turn

    def _digests_in_use(self) -> set[str]:
        """By any session. Old sessions are forgotten here."""
        digests: set[str] = set()
        files = []
        for path in (self._layout.cache_dir / _TURNS).glob("*.json"):
            with contextlib.suppress(OSError):
                files.append((path.stat().st_mtime, path))
        for number, (modified, path) in enumerate(sorted(files, reverse=True)):
            if number >= _SESSIONS_KEPT or time.time() - modified > _SECONDS_KEPT:
                path.unlink(missing_ok=True)
            elif turn := self._turn_named(path.stem).get():
                digests.update(turn.digests.values())
        return digests

    def _turn_named(self, name: str) -> Cache[_Turn]:
        return Cache(self._layout, f"{_TURNS}/{name}", lambda stored: _Turn(**stored), version=_FORMAT)

    def _uncommitted(self) -> set[str] | None:
        """None if git does not know."""
        folder = self._layout.pages_dir
        with contextlib.suppress(HarnessError):
            changed = listed_files(folder, "diff", "--name-only", "--relative", "HEAD")
            return {
                str(folder / name) for name in changed | listed_files(folder, "ls-files", "-o", "--exclude-standard")
            }
        return None

    def _committed(self, slug: str) -> str:
        with contextlib.suppress(HarnessError, KeyError, UnicodeDecodeError):
            name = os.path.relpath(self._articles[slug].path, self._layout.root)
            return git(self._layout.root, "cat-file", "blob", f"HEAD:./{name}").decode()
        return ""
