"""Pages that we have records of, and that are not there to be scanned."""

import contextlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.audit.following.matching import is_as_recorded, match
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import PageFile, read_page_file
from memex_harness.formats.timeline.branches import without_other_branches
from memex_harness.store.issue import DISMISSED, OPEN, Ending, Survival
from memex_harness.sweep.issue_updates import PageChanges
from memex_harness.sweep.page_snapshots import PageSnapshot
from memex_harness.text.encoding import decode

if TYPE_CHECKING:
    from memex_harness.sweep.recording import PageRecorder


@dataclass
class Absences:
    recorder: "PageRecorder"

    def __post_init__(self) -> None:
        self._state, self._updates = self.recorder.state, self.recorder.updates

    def take(self) -> None:
        state, catalog = self._state, self._state.catalog
        remembered = {issue.page for issue in state.ledger.current() if issue.status == OPEN} | state.deep.slugs()
        recorded = self.recorder.recorded
        arrived = {snapshot.digest for slug, (snapshot, _) in recorded.items() if slug not in state.snapshots.pages}
        self._forget_passed_over()
        with_entries = state.seen.slugs() - catalog.others.keys()
        known = {*remembered, *state.pending.entries, *state.snapshots.pages, *catalog.withheld, *with_entries}
        for slug in sorted(known - catalog.articles.keys()):
            was_renamed = slug in state.snapshots.pages and state.snapshots.pages[slug].digest in arrived
            if slug in catalog.withheld:
                state.pending.hold(slug, "unreadable")
            elif slug in with_entries:
                self._take_deleted_timeline(slug, may_have_moved=bool(arrived or state.pending.due()))
            elif file := catalog.others.get(slug) or catalog.sources.get(slug):
                self._take_retyped(file)
            elif slug not in remembered or was_renamed or self._has_stayed_away(slug):
                self._take_gone(slug)

    def _forget_passed_over(self) -> None:
        """A file that no longer counts as a page is still there, so it has lost no entry."""
        seen, catalog = self._state.seen, self._state.catalog
        if gone := seen.slugs() - catalog.articles.keys() - catalog.withheld:
            for slug in gone & self._state.auditor.format.passed_over_slugs():
                seen.forget(slug, {entry.text for entry in seen.of(slug)})

    def _has_stayed_away(self, slug: str) -> bool:
        state = self._state
        absent_for = state.pending.hold(slug, "absent")
        # With a folder unread, the page may well be there.
        return absent_for >= state.settings.page_grace_seconds and state.catalog.sources_complete

    def _take_gone(self, slug: str) -> None:
        state = self._state
        for issue in state.ledger.current_of(slug):
            if issue.status == OPEN:
                self._updates.close(issue, Ending.PAGE_GONE)
        self._hand_down_dismissals(slug)
        self.recorder.doubts[slug] = []
        state.pending.remove(slug)
        state.snapshots.forget(slug)

    def _hand_down_dismissals(self, slug: str) -> None:
        """To a copy of the page that was recorded while both were there: a rename in two steps."""
        ledger, snapshots = self._state.ledger, self._state.snapshots.pages
        dismissed = [issue for issue in ledger.current_of(slug) if issue.is_dismissed]
        if not dismissed or slug not in snapshots:
            return
        for copy in (
            other for other in snapshots if other != slug and snapshots[other].digest == snapshots[slug].digest
        ):
            still_open = {issue.id: issue for issue in ledger.current_of(copy) if issue.status == OPEN}
            for key, old in match([issue.finding for issue in still_open.values()], dismissed).records.items():
                ledger.amend(old, {"page": copy, "id": key, "status": DISMISSED})
            return

    def _take_retyped(self, file: PageFile) -> None:
        """A redirect or the like. Its issues end only if their words have gone with its old body."""
        state, slug = self._state, file.slug
        if self._is_settled(slug, file.digest):
            return
        issues = [issue for issue in state.ledger.current_of(slug) if issue.status == OPEN]
        try:
            data = read_page_file(file.path) if issues else b""
            changes = PageChanges(state, PageResult(slug, cache.digest(data), [], []), decode(data), issues)
            runs = [changes.follower.run_of(issue) for issue in changes.issues]
        except (OSError, UnicodeDecodeError, HarnessError):
            state.pending.hold(slug, "unreadable")
            return
        if not any(runs):
            self._take_gone(slug)
            return
        for issue, run in zip(changes.issues, runs, strict=True):
            if is_as_recorded(issue, changes.result) and not issue.survives:
                # Nobody has retyped the file: it was misread.
                self._updates.close(issue, Ending.RETRACTED)
            elif run:
                self._updates.settle(issue, changes.follower.survivor(issue, Survival.RETYPED, run), changes)
            else:
                self._updates.close(issue, Ending.PAGE_GONE)
        self.recorder.settled(slug, PageSnapshot(changes.result.digest), data, [])

    def _take_deleted_timeline(self, slug: str, may_have_moved: bool) -> None:
        """Deleting a page removes the entries that no other has. A renamed page takes them along in `save`."""
        state = self._state
        if self._is_settled(slug, ""):
            return
        if not self._has_stayed_away(slug) or may_have_moved:
            return
        result = state.auditor.scan_text(slug, "")
        self.recorder.problems += result.problems
        lost = without_other_branches(state.auditor.format, result.findings)
        elsewhere = self._standing_elsewhere(slug)
        lost = [finding for finding in lost if finding.content not in elsewhere]
        state.seen.forget(slug, {finding.content for finding in result.findings if finding not in lost})
        state.ledger.recall({finding.id for finding in lost})
        changes = PageChanges(state, replace(result, findings=lost), "", state.ledger.current_of(slug))
        if not result.problems:
            for issue in changes.matching.unflagged:
                self._updates.close(issue, Ending.PAGE_GONE)
            changes.matching.unflagged.clear()
        self._updates.apply(changes)
        self.recorder.settled(slug, PageSnapshot(""), b"", [])

    def _standing_elsewhere(self, slug: str) -> set[str]:
        """The page's entries that another page has now."""
        state, standing = self._state, set()
        for other in state.seen.sharing_with(slug) & state.catalog.articles.keys():
            with contextlib.suppress(OSError, UnicodeDecodeError, HarnessError):
                standing |= state.seen.found_in(slug, decode(read_page_file(state.catalog.articles[other].path)))
        return standing

    def _is_settled(self, slug: str, digest: str) -> bool:
        snapshot = self._state.snapshots.pages.get(slug)
        return snapshot is not None and snapshot.digest == digest and snapshot.context == self._state.context_of(slug)
