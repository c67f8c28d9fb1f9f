"""Makes a page's records match its findings, and counts what that opened and closed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.audit.following.matching import Matching, is_doubt, match, page_digest
from memex_harness.audit.following.outcomes import Carried, Outcome, Survivor
from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding
from memex_harness.store.issue import FIXED, OPEN, REPAIRS, Ending, Issue, status_after
from memex_harness.store.records import Record
from memex_harness.sweep.state import WikiState

if TYPE_CHECKING:
    from memex_harness.audit.following.follower import Follower

# A record is rewritten when one of these changes, and not for a score that drifts.
_KEPT_UP_TO_DATE = ("id", "line_no", "severity", "content", "detail", "correct_pn", "replacement", "evidence")


@dataclass
class PageChanges:
    """What one text of a page means for its records. Nothing is changed until it is given to `IssueUpdates`."""

    state: WikiState
    # With the verdicts applied.
    result: PageResult
    text: str
    issues: Sequence[Issue]

    @cached_property
    def matching(self) -> Matching:
        return match(self.result.findings, self.issues)

    @cached_property
    def follower(self) -> "Follower":
        from memex_harness.audit.following.follower import Follower

        return Follower(self.state.auditor, self.state.verdicts, self.result, self.text, self.matching)

    @cached_property
    def outcomes(self) -> list[tuple[Issue, Outcome]]:
        """None at all if findings may be missing."""
        unflagged = [] if self.result.problems else self.matching.unflagged
        return [(issue, outcome) for issue in unflagged if (outcome := self.follower.outcome_of(issue))]

    @property
    def survivors(self) -> list[Survivor]:
        return [outcome for _, outcome in self.outcomes if isinstance(outcome, Survivor)]

    @property
    def doubts(self) -> list[Finding]:
        return [*filter(is_doubt, self.matching.standing), *(each.doubt for each in self.survivors if each.doubt)]

    def trace_of(self, finding: Finding, words: str = "") -> Record:
        from memex_harness.audit.following.traces import is_followed, trace_of

        return {"trace": trace_of(finding, self.follower.pieces, words)} if is_followed(finding) else {}


@dataclass
class IssueUpdates:
    state: WikiState
    _opened: set[str] = field(default_factory=set)
    # By id, the issues that this tick has closed, as they were when open.
    closed: dict[str, tuple[Issue, Ending]] = field(default_factory=dict)

    @property
    def opened(self) -> int:
        return len(self._opened)

    @property
    def fixed(self) -> int:
        return sum(ending in REPAIRS for _, ending in self.closed.values())

    @property
    def retired(self) -> int:
        return len(self.closed) - self.fixed

    def are_both_news(self, closed: Issue, opened: Finding) -> bool:
        return closed.id in self.closed and opened.id in self._opened

    def apply(self, changes: PageChanges) -> None:
        taken = {outcome.finding.id for _, outcome in changes.outcomes if isinstance(outcome, Carried)}
        for finding in changes.result.findings:
            if issue := changes.matching.records.get(finding.id):
                self._keep_up(issue, finding, changes)
            elif not is_doubt(finding) and finding.id not in taken:
                self._open(finding, changes.trace_of(finding), changes)
        for issue, outcome in changes.outcomes:
            self.settle(issue, outcome, changes)
        for issue in changes.issues:
            # A renamed page takes along the rulings that answer to no finding just now.
            if issue.page != changes.result.slug and issue in self.state.ledger.current_of(issue.page):
                self.state.ledger.amend(issue, {"page": changes.result.slug})

    def settle(self, issue: Issue, outcome: Outcome, changes: PageChanges, is_arrival: bool = False) -> None:
        if isinstance(outcome, Carried):
            self._opened.discard(outcome.finding.id)
            self._open(outcome.finding, changes.trace_of(outcome.finding, outcome.words), changes, issue)
        elif isinstance(outcome, Survivor):
            finding = outcome.finding
            trace = issue.trace | {"lookalikes": ""} if is_arrival else issue.trace
            if finding.page != issue.page:
                # An id names one page's issue, and the words may come back to the old page.
                finding = replace(finding, id=cache.digest(issue.id, finding.page)[: len(issue.id)])
            self._open(finding, {"trace": trace, "survives": outcome.why.value}, changes, issue)
        else:
            self.close(issue, outcome)

    def close(self, issue: Issue, ending: Ending) -> None:
        self.state.ledger.close(issue, status_after(ending), ending.value)
        if issue.rank:
            self.closed[issue.id] = issue, ending

    def _keep_up(self, issue: Issue, finding: Finding, changes: PageChanges) -> None:
        ledger = self.state.ledger
        trace = {"trace": issue.trace} if issue.trace else {}
        if issue.status not in (OPEN, FIXED):
            # A person's ruling stays as they left it, but moves with its page.
            if issue.page != finding.page:
                ledger.amend(issue, {"page": finding.page, "id": finding.id})
        elif (
            issue.status == FIXED
            or any(issue.record.get(key) != getattr(finding, key) for key in _KEPT_UP_TO_DATE)
            or issue.record.get("survives")
            or "page_digest" not in issue.record
        ):
            self._open(finding, trace or changes.trace_of(finding), changes, issue)
        elif issue.record["page_digest"] != page_digest(changes.result):
            ledger.amend(issue, {"page_digest": page_digest(changes.result)})

    def _open(self, finding: Finding, fields: Record, changes: PageChanges, carried: Issue | None = None) -> None:
        self.state.ledger.open(finding, fields | {"page_digest": page_digest(changes.result)}, carried)
        # One that was closed earlier in this tick has only moved.
        was_open = carried and carried.rank and (carried.status == OPEN or self.closed.pop(carried.id, None))
        if finding.rank and not was_open:
            self._opened.add(finding.id)
