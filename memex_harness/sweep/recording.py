"""Makes the ledger and the deep queue match the pages, as far as each scan can be believed."""

import time
from dataclasses import dataclass, field

from memex_harness import cache
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.catalog import read_page_file
from memex_harness.store.ledger import FIXED, OPEN
from memex_harness.sweep.page_snapshots import PageSnapshot, looks_cut
from memex_harness.sweep.state import WikiState
from memex_harness.text.encoding import decode

# A record is rewritten when one of these changes, and not for a score that drifts.
_KEPT_UP_TO_DATE = ("line_no", "severity", "content", "detail", "correct_pn", "replacement", "evidence")
# These say that the whole corpus lacks something.
_NEED_WHOLE_CORPUS = {IssueType.FABRICATED_QUOTE, IssueType.UNKNOWN_NAME, IssueType.BROKEN_LINK}


@dataclass
class Recorder:
    state: WikiState
    opened: int = 0
    fixed: int = 0
    # Closed with no repair: the page is gone, or the scanner was turned off.
    retired: int = 0
    problems: list[Problem] = field(default_factory=list)
    _doubts: dict[str, list[Finding]] = field(default_factory=dict)
    _timelines: dict[str, str] = field(default_factory=dict)
    _recorded: dict[str, tuple[PageSnapshot, bytes]] = field(default_factory=dict)

    def take(self, result: PageResult) -> None:
        state, slug = self.state, result.slug
        file = state.catalog.articles[slug]
        self.problems += result.problems
        try:
            data = read_page_file(file.path)
            age = abs(time.time() - file.path.stat().st_mtime)
        except (OSError, HarnessError) as error:
            self.problems += [] if result.problems else [Problem(file.location, cause_of(error))]
            state.pending.hold(slug, "unreadable")
            return
        if cache.digest(data) != result.digest:
            state.pending.hold(slug, "changed during its scan" if result.digest else "unreadable")
            return
        text, findings = decode(data), state.auditor.ruled(result, state.verdicts)
        if age < state.settings.page_grace_seconds and self._looks_half_written(result, text, len(data)):
            state.pending.hold(slug, "looks half written", result.digest)
        elif state.gaps.found and self._depends_on_a_gap(result, findings):
            state.pending.hold(slug, "needs a chapter that is absent", result.digest)
        else:
            self._record(slug, [finding for finding in findings if not _is_doubt(finding)], bool(result.problems))
            self._recorded[slug] = state.snapshot_of(result, len(data)), data
            if result.problems:
                state.pending.hold(slug, "scan failed", result.digest)
                return
            state.pending.remove(slug)
            self._doubts[slug] = list(filter(_is_doubt, findings))
            if state.auditor.format.keeps_timeline(text):
                self._timelines[slug] = text

    def take_absences(self) -> None:
        """Pages that we have records of, and that are not there to be scanned."""
        state, catalog = self.state, self.state.catalog
        remembered = {issue.page for issue in state.ledger.issues() if issue.status == OPEN} | state.deep.slugs()
        arrived = {
            snapshot.digest for slug, (snapshot, _) in self._recorded.items() if slug not in state.snapshots.pages
        }
        known = {*remembered, *state.pending.entries, *state.snapshots.pages, *catalog.withheld}
        with_entries = state.seen.slugs() - catalog.others.keys()
        known |= with_entries
        for slug in sorted(known - catalog.articles.keys()):
            if slug in catalog.withheld:
                state.pending.hold(slug, "unreadable")
                continue
            if slug in with_entries:
                self._take_deleted_timeline(slug, may_have_moved=bool(arrived or state.pending.due()))
                continue
            was_renamed = slug in state.snapshots.pages and state.snapshots.pages[slug].digest in arrived
            if slug in remembered and slug not in catalog.others and not was_renamed:
                absent_for = state.pending.hold(slug, "absent")
                # With a folder unread, the page may well be there.
                if absent_for < state.settings.page_grace_seconds or not catalog.sources_complete:
                    continue
            for issue in state.ledger.of(slug):
                if issue.status == OPEN:
                    state.ledger.close(issue, FIXED, "page_gone")
                    self.retired += 1
            self._doubts[slug] = []
            state.pending.remove(slug)
            state.snapshots.forget(slug)

    def save(self) -> None:
        """A page leaves the pending queue last, so that after a crash it is scanned again."""
        state = self.state
        for slug in state.ledger.save():
            self._recorded.pop(slug, None)
            state.pending.hold(slug, "the ledger was being rewritten")
        state.deep.update(self._doubts)
        state.seen.record(self._timelines, state.catalog)
        for slug, (snapshot, data) in self._recorded.items():
            failed = slug in state.pending.entries
            state.snapshots.put(slug, snapshot if failed else snapshot._replace(context=state.context_of(slug)), data)
        state.snapshots.save()
        state.pending.save()

    def _take_deleted_timeline(self, slug: str, may_have_moved: bool) -> None:
        """Deleting a page removes its entries. One that was renamed loses them to its new slug in `save`."""
        state, snapshot = self.state, self.state.snapshots.pages.get(slug)
        if snapshot and not snapshot.digest and snapshot.context == state.context_of(slug):
            return
        is_early = state.pending.hold(slug, "absent") < state.settings.page_grace_seconds
        if is_early or may_have_moved or not state.catalog.sources_complete:
            return
        result = state.auditor.scan_text(slug, "")
        self.problems += result.problems
        self._record(slug, result.findings, bool(result.problems))
        self._recorded[slug] = PageSnapshot("", 0, state.auditor.corpus_digest, None, ""), b""
        self._doubts[slug] = []
        state.pending.remove(slug)

    def _record(self, slug: str, findings: list[Finding], is_partial: bool) -> None:
        ledger = self.state.ledger
        known = {issue.id: issue for issue in ledger.of(slug)}
        for finding in findings:
            issue = known.pop(finding.id, None)
            if not issue or issue.status == FIXED:
                ledger.open(finding)
                self.opened += 1
            elif issue.status == OPEN and any(
                issue.record.get(key) != getattr(finding, key) for key in _KEPT_UP_TO_DATE
            ):
                ledger.amend(issue, finding.to_record())
        for issue in known.values():
            if issue.status == OPEN and not is_partial:
                is_unchecked = issue.record.get("scanner") in self.state.auditor.settings.scan.disabled
                ledger.close(issue, FIXED, "scanner_off" if is_unchecked else "rescan")
                self.retired += is_unchecked
                self.fixed += not is_unchecked

    def _looks_half_written(self, result: PageResult, text: str, size: int) -> bool:
        state, snapshot = self.state, self.state.snapshots.pages.get(result.slug)
        if snapshot:
            has_shrunk = size < snapshot.size
        else:
            has_shrunk = bool(state.ledger.of(result.slug) or state.deep.ids_of(result.slug))
            has_shrunk |= bool(state.seen.digest_of(result.slug))
        return has_shrunk and looks_cut(text, not result.empty, state.snapshots.text_of(result.slug))

    def _depends_on_a_gap(self, result: PageResult, findings: list[Finding]) -> bool:
        issues = self.state.ledger.of(result.slug)
        old = {issue.id: issue.finding for issue in issues if issue.status == OPEN}
        new = {finding.id: finding for finding in findings}
        if any(finding.issue_type in _NEED_WHOLE_CORPUS for key, finding in new.items() if key not in old):
            return True
        pns = set(result.cited)
        for finding in (old | new).values():
            pns.update(f"{finding.cited_pn},{finding.correct_pn or ''}".split(","))
        corpus = self.state.auditor.corpus or ()
        return any(pn not in corpus or pn in self.state.gaps.pns for pn in pns - {""})


def _is_doubt(finding: Finding) -> bool:
    return finding.doubt is not None or finding.issue_type == IssueType.UNCERTAIN
