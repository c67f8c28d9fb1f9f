"""Makes the ledger and the deep queue match the pages, as far as each scan can be believed."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from memex_harness import cache
from memex_harness.audit.following.matching import former_page, hanging_on_repeated_pns, pages_that_are_gone
from memex_harness.audit.following.outcomes import Carried, Survivor
from memex_harness.audit.results import PageResult
from memex_harness.audit.rulings import Rulings
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.catalog import read_page_file
from memex_harness.formats.timeline.branches import without_other_branches
from memex_harness.scanners.conflicts import is_in_conflict
from memex_harness.store.disputes import update_disputes
from memex_harness.store.issue import FIXED, OPEN, Ending, Issue
from memex_harness.store.verdicts import Verdict
from memex_harness.sweep.absences import Absences
from memex_harness.sweep.issue_updates import IssueUpdates, PageChanges
from memex_harness.sweep.page_snapshots import PageSnapshot, is_cut_from
from memex_harness.sweep.privacy import shut_out_other_readers
from memex_harness.sweep.state import WikiState
from memex_harness.text.encoding import decode

# These say that the whole corpus lacks something.
_NEED_WHOLE_CORPUS = {IssueType.FABRICATED_QUOTE, IssueType.UNKNOWN_NAME, IssueType.BROKEN_LINK}
# After these, the words may turn up on another page.
_DEPARTURES = {Ending.REMOVED, Ending.REWORDED, Ending.PAGE_GONE}


class PageRecorder:
    def __init__(self, state: WikiState) -> None:
        self.state, self.updates = state, IssueUpdates(state)
        self.problems: list[Problem] = []
        # By slug, what `save` is to store of each page that was taken.
        self.recorded: dict[str, tuple[PageSnapshot, bytes]] = {}
        self.doubts: dict[str, list[Finding]] = {}
        self._timelines: dict[str, str] = {}
        # Each edited page's earlier text and present one.
        self._edits: dict[str, tuple[str, str]] = {}
        self._to_scan_again: set[str] = set()

    def record(self, results: Sequence[PageResult]) -> None:
        state = self.state
        too_private = shut_out_other_readers(state.layout, state.catalog)
        if any(not verdict.claim for result in results for verdict in self._verdicts_on(result)):
            from memex_harness.audit.migration import store_migrated_verdicts

            store_migrated_verdicts(state.auditor, results)
            state.wiki.rulings = Rulings(state.auditor, [])
        results = [state.wiki.rulings.judged(result) for result in results]
        state.auditor.save_ruled()
        if results:
            current = {issue.id for issue in state.ledger.current()}
            state.ledger.recall({each.id for result in results for each in result.findings if not each.doubt} - current)
        for result in results:
            if problem := too_private.get(result.slug):
                self.problems.append(problem)
                state.pending.hold(result.slug, "is less readable than our files", result.digest)
            else:
                self._take(result)
        Absences(self).take()
        self._follow_moves()
        self._save()

    def _verdicts_on(self, result: PageResult) -> Collection[Verdict]:
        verdicts = self.state.verdicts
        return verdicts.on_page(result.slug) if verdicts.digest_of(result.slug) else ()

    def settled(self, slug: str, snapshot: PageSnapshot, data: bytes, doubts: list[Finding]) -> None:
        self.recorded[slug], self.doubts[slug] = (snapshot, data), doubts
        self.state.pending.remove(slug)

    def _take(self, result: PageResult) -> None:
        state, slug = self.state, result.slug
        file = state.catalog.articles[slug]
        self.problems += result.problems
        try:
            data = read_page_file(file.path)
            is_fresh = abs(time.time() - file.path.stat().st_mtime) < state.settings.page_grace_seconds
        except (OSError, HarnessError) as error:
            self.problems += [] if result.problems else [Problem(file.location, cause_of(error))]
            state.pending.hold(slug, "unreadable")
            return
        if cache.digest(data) != result.digest:
            state.pending.hold(slug, "changed during its scan" if result.digest else "unreadable")
            return
        if is_in_conflict(result.problems):
            state.pending.hold(slug, "has a merge conflict", result.digest)
            return
        findings = without_other_branches(state.auditor.format, result.findings)
        issues, former = self._issues_of(result)
        changes = PageChanges(state, replace(result, findings=findings), decode(data), issues)
        before = state.snapshots.text_of(slug)
        if state.gaps.found and self._depends_on_a_gap(changes):
            state.pending.hold(slug, "needs a chapter that is absent", result.digest)
        elif hanging_on_repeated_pns(changes.issues, changes.result, state.catalog, lambda: changes.text):
            state.pending.hold(slug, "cites a PN that its chapter uses twice", result.digest)
        elif is_fresh and self._may_be_half_written(changes, before):
            state.pending.hold(slug, "may be half written", result.digest)
        else:
            if former:
                del self._gone[former]
            kept = {finding.id for finding in findings}
            state.seen.forget(slug, {finding.content for finding in result.findings if finding.id not in kept})
            self._apply(changes, data, before)

    def _issues_of(self, result: PageResult) -> tuple[list[Issue], str | None]:
        """The page's own; or, with its former slug, those of the page that it was before it was renamed."""
        ledger = self.state.ledger
        if not ledger.current_of(result.slug) and (former := former_page(result, self._gone)):
            return ledger.current_of(former), former
        unverified = [issue for issue in ledger.recalled_of(result.slug) if issue.is_unverified and issue.bearings]
        return [*ledger.current_of(result.slug), *unverified], None

    def _apply(self, changes: PageChanges, data: bytes, before: str | None) -> None:
        state, result, slug = self.state, changes.result, changes.result.slug
        self.updates.apply(changes)
        snapshot = PageSnapshot(result.digest, state.auditor.format.evidence_digest(slug), changes.tally)
        if result.problems:
            self.recorded[slug] = snapshot, data
            state.pending.hold(slug, "scan failed", result.digest)
            return
        self.settled(slug, snapshot, data, changes.doubts)
        if state.auditor.format.keeps_timeline(changes.text):
            self._timelines[slug] = changes.text
        is_new = bool(state.snapshots.pages) and slug not in state.snapshots.pages
        if is_new or (before is not None and before != changes.text):
            self._edits[slug] = before or "", changes.text

    def _follow_moves(self) -> None:
        state = self.state
        departed = [issue for issue, ending in self.updates.closed.values() if ending in _DEPARTURES]
        if not departed and not self._edits:
            return
        from memex_harness.sweep.moves import Moves

        moves = Moves(state.layout)
        for slug, (before, after) in self._edits.items():
            moves.note_edit(slug, before, after)
        for issue in departed:
            moves.note_departure(issue.page, issue.id, issue.words)
        # What an edit put in the place of a sentence has been weighed already.
        weighed = {(issue.id, issue.page) for issue in departed}
        arrivals: dict[str, dict[str, str]] = defaultdict(dict)
        for gone, slug in moves.likely():
            if (gone.issue_id, slug) not in weighed and slug in state.catalog.articles:
                arrivals[slug][gone.issue_id] = gone.page
        if arrivals:
            state.ledger.recall({issue_id for origins in arrivals.values() for issue_id in origins})
        for slug, origins in arrivals.items():
            with contextlib.suppress(OSError, UnicodeDecodeError, HarnessError):
                self._follow_to(slug, origins)
        moves.save(set(state.catalog.articles))

    def _follow_to(self, slug: str, origins: Mapping[str, str]) -> None:
        """`origins` has, by id, the page that each issue's words have left. This page is read once for all of them."""
        state = self.state
        text = decode(read_page_file(state.catalog.articles[slug].path))
        (result,) = state.auditor.scan([slug])
        if result.problems:
            return
        dismissed = [each for each in state.ledger.current_of(slug) if each.is_dismissed]
        changes = PageChanges(state, state.wiki.rulings.judged(result), text, dismissed)
        recalled = (
            each for issue_id, page in origins.items() for each in state.ledger.recalled_of(page) if each.id == issue_id
        )
        for issue in recalled:
            fate = changes.follower.arrival_of(issue) if issue.status == FIXED else None
            # Words that the scanners flag there have their own issue, which is this one only if they moved at once.
            is_the_same = isinstance(fate, Carried) and self.updates.are_both_news(issue, fate.finding)
            if fate and (is_the_same or isinstance(fate, Survivor)):
                self.updates.settle(issue, fate, changes)
                self._to_scan_again.add(slug)

    def _save(self) -> None:
        """A page leaves the pending queue last, so that after a crash it is scanned again."""
        state = self.state
        for slug in state.ledger.save():
            self.recorded.pop(slug, None)
            state.pending.hold(slug, "the ledger was being rewritten")
        state.deep.update(self.doubts)
        if disputes := state.ledger.disputes:
            # A dispute ends with its issue.
            known = {issue.id for issue in state.ledger.current() if issue.status == OPEN}
            settled = (each for each in disputes.values() if each.page not in state.pending.entries)
            update_disputes(state.layout, ended={each.id for each in settled} - known)
        state.seen.record(self._timelines, state.catalog)
        for slug, (snapshot, data) in self.recorded.items():
            is_final = slug not in state.pending.entries and slug not in self._to_scan_again
            state.snapshots.put(slug, snapshot._replace(context=state.context_of(slug) if is_final else ""), data)
        state.snapshots.save()
        state.pending.save()

    def _may_be_half_written(self, changes: PageChanges, before: str | None) -> bool:
        if before is not None:
            return is_cut_from(changes.text, before)
        if changes.text.endswith("\n") and not changes.result.empty:
            return False
        # With no earlier copy to compare, any page that lacks its last line end must wait before it loses something.
        ended = (fate for issue, fate in changes.fates if not issue.survives)
        new = (finding for finding in changes.result.findings if finding.id not in changes.matching.records)
        return any(isinstance(fate, Survivor) or fate in _DEPARTURES for fate in ended) or any(
            finding.issue_type == IssueType.TIMELINE_EDITED for finding in new
        )

    def _depends_on_a_gap(self, changes: PageChanges) -> bool:
        old = {issue.id: issue.finding for issue in changes.issues if issue.status == OPEN}
        new = {finding.id: finding for finding in changes.result.findings}
        if any(finding.issue_type in _NEED_WHOLE_CORPUS for key, finding in new.items() if key not in old):
            return True
        wiki, cut_short = self.state.auditor.format, self.state.gaps.pns
        if wiki.renumbers and self.state.gaps.chapters.intersection(changes.result.chapters):
            return True
        if any(pn not in (wiki.corpus or ()) or pn in cut_short for pn in changes.result.cited):
            return True
        faults = [finding for finding in (old | new).values() if finding.rank]
        named = {place for each in faults for place in (each.correct_pn, wiki.renumbers and each.cited_pn) if place}
        return any(not found or any(each.pn in cut_short for each in found) for found in map(wiki.paragraphs_at, named))

    @cached_property
    def _gone(self) -> dict[str, list[Issue]]:
        return pages_that_are_gone(self.state.ledger.current(), self.state.catalog)
