"""Decides what has become of an open issue that the scanners no longer report."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.following.backing import SHORTEST_PART, Backing, is_quoted
from memex_harness.audit.following.matching import Matching, is_as_recorded
from memex_harness.audit.following.outcomes import Carried, Outcome, Survivor, survivor
from memex_harness.audit.following.pieces import ALIKE, MOVED, PagePieces, Piece, content_terms, share_of
from memex_harness.audit.following.retrial import NotTried
from memex_harness.audit.following.traces import cites_the_same, is_followed, without_lookalikes
from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.timeline.entries import parse_timeline_page
from memex_harness.store.issue import Ending, Issue, Survival
from memex_harness.store.verdicts import Verdicts
from memex_harness.text.normalise import size_in_words, units
from memex_harness.text.spans import overlap


class Follower:
    """For one text of one page. `result` has its findings with the verdicts applied."""

    def __init__(self, auditor: Auditor, verdicts: Verdicts, result: PageResult, text: str, matching: Matching) -> None:
        self._auditor, self._verdicts, self._result, self._text = auditor, verdicts, result, text
        self._findings = matching.standing
        self._all_unrecorded = [each for each in matching.standing if each.rank and each.id not in matching.records]
        self._unrecorded = list(self._all_unrecorded)
        # Two issues of one kind with the same words cannot both live on in one piece.
        self._taken: set[tuple[str, str, Piece]] = set()

    @cached_property
    def pieces(self) -> PagePieces:
        return PagePieces(self._auditor.format.page(self._result.slug, self._text))

    @cached_property
    def _backing(self) -> Backing:
        return Backing(self._auditor, self._verdicts, self.pieces, self._findings)

    def outcome_of(self, issue: Issue) -> Outcome | None:
        """None if that cannot be settled now."""
        if issue.record.get("scanner") in self._auditor.settings.scan.disabled:
            return Ending.SCANNER_OFF
        is_of_form = issue.issue_type == IssueType.FORMAT_ERROR
        if not is_followed(issue) or not content_terms(issue.words) or (is_of_form and "words" not in issue.trace):
            is_untouched = is_as_recorded(issue, self._result) or not issue.words
            is_old_note = not issue.rank and not issue.record.get("page_digest")
            is_untouched |= is_old_note or (is_of_form and issue.record["content"] in self._text)
            return Ending.RETRACTED if is_untouched else Ending.RESCAN
        candidates = self._candidates(issue)
        if not (run := self.run_of(issue, candidates)):
            return self._replaced(issue, candidates)
        return self._outcome_in(issue, run)

    def arrival_of(self, issue: Issue) -> Outcome | None:
        """For an issue whose words have left their page, and may have come to this one. None if they have not."""
        issue = replace(issue, record=issue.record | {"trace": issue.trace | {"lookalikes": ""}})
        # Each is weighed as if it were the only one.
        self._taken, self._unrecorded = set(), list(self._all_unrecorded)
        run = self.run_of(issue)
        held = set().union(*(piece.terms for piece in run))
        return self._outcome_in(issue, run) if share_of(content_terms(issue.words), held) >= MOVED else None

    def _outcome_in(self, issue: Issue, run: list[Piece]) -> Outcome | None:
        self._taken.update((issue.issue_type, issue.words, piece) for piece in run)
        if not all(map(self._backing.is_checked, run)):
            return None
        if carried := self._carried(issue, run):
            return carried
        if self._is_untouched(issue, run):
            return Ending.RETRACTED
        try:
            faults = [fault for piece in run if (fault := self._backing.fault_in(issue, piece, len(run) == 1))]
        except NotTried:
            return None
        if faults:
            fault = min(faults, key=lambda fault: fault.why == Survival.DOUBTED)
            return self.surviving(issue, fault.why, fault.piece, fault.doubt)
        return Ending.RECITED if _has_its_words(issue, run) and not _was_unquoted(issue, run) else Ending.REWORDED

    def run_of(self, issue: Issue, candidates: Sequence[Piece] | None = None) -> list[Piece]:
        """The pieces in which the issue's words live on."""
        if not is_followed(issue):
            return []
        finding, among = issue.finding, self._candidates(issue) if candidates is None else candidates
        unbacked = content_terms(" ".join(finding.missing))
        return self.pieces.holding(content_terms(issue.words), unbacked, among, finding.line_no)

    def surviving(self, issue: Issue, why: Survival, piece: Piece, doubt: Finding | None = None) -> Survivor:
        return survivor(issue, why, self.pieces.page, piece, doubt)

    def _candidates(self, issue: Issue) -> list[Piece]:
        # In a timeline the words are evidence, or a correction that quotes them.
        entries = self._entries if self._backing.is_held_to_timeline(issue) else []
        return [
            piece
            for piece in without_lookalikes(issue, self.pieces)
            if (issue.issue_type, issue.words, piece) not in self._taken
            and not any(overlap(piece.span, span) for span in entries)
        ]

    def _replaced(self, issue: Issue, candidates: Sequence[Piece]) -> Outcome:
        """The words are gone. Has a new sentence taken their place, and is that any better?"""
        finding, wanted = issue.finding, content_terms(issue.words)
        new = [
            piece
            for piece in candidates
            if (cites_the_same(piece, finding) and issue.trace)
            or (not piece.is_hidden and share_of(wanted, piece.terms) >= ALIKE)
        ]
        if issue.issue_type != IssueType.FORMAT_ERROR and (successor := self._successor(issue, new)):
            return Carried(successor)
        return Ending.REWORDED if new else Ending.REMOVED

    def _carried(self, issue: Issue, run: list[Piece]) -> Carried | None:
        if not (successor := self._successor(issue, run)):
            return None
        # Or padding would stay when the new fault is mended.
        added = size_in_words(successor.content) - size_in_words(issue.words)
        is_padded = added > SHORTEST_PART or ("words" in issue.trace and added > 0)
        return Carried(successor, issue.words if is_padded else "")

    def _successor(self, issue: Issue, run: Sequence[Piece]) -> Finding | None:
        """A new finding about the same words. A citation's form, a quote and the claim around it are faulted apart."""
        is_of_form = issue.issue_type == IssueType.FORMAT_ERROR
        for piece in run:
            is_in_a_quote = issue.quote_type and piece.claim and is_quoted(issue.words, piece.claim)
            for finding in self.pieces.findings_over(piece, self._unrecorded):
                is_apart = (finding.issue_type == IssueType.FORMAT_ERROR) != is_of_form
                is_apart |= bool(is_in_a_quote) and not finding.quote_type and finding.support is not None
                if is_followed(finding) and not is_apart:
                    self._unrecorded.remove(finding)
                    return finding
        return None

    def _is_untouched(self, issue: Issue, run: list[Piece]) -> bool:
        """Whether it is the checker or the source that has changed, and not the page."""
        if issue.record.get("survives"):
            return False
        if is_as_recorded(issue, self._result):
            return True
        # The first release kept no digest of the page.
        is_cited_so = all(cites_the_same(piece, issue.finding) for piece in run) or self._backing.is_held_to_timeline(
            issue
        )
        return not issue.trace and is_cited_so and _has_its_words(issue, run) and not _was_unquoted(issue, run)

    @cached_property
    def _entries(self) -> list[tuple[int, int]]:
        return [(entry.span.start, entry.span.end) for entry in parse_timeline_page(self._text).timeline_entries]


def _has_its_words(issue: Issue, run: Sequence[Piece]) -> bool:
    now = " ".join(units(" ".join(piece.text for piece in run)))
    then = " ".join(units(issue.words))
    return then in now if issue.finding.quote_type else then == now


def _was_unquoted(issue: Issue, run: Sequence[Piece]) -> bool:
    return bool(issue.finding.quote_type) and not any(piece.claim and piece.claim.quotes for piece in run)
