"""Makes a page's records match its findings, and counts what that opened and closed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from memex_harness import __version__, cache
from memex_harness.audit.following.matching import Matching, is_as_recorded, is_doubt, match, page_digest, up_to_date
from memex_harness.audit.following.outcomes import Carried, Fate, Survivor
from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding
from memex_harness.store.issue import FIXED, OPEN, REPAIRS, Ending, Issue, status_after
from memex_harness.store.records import Record
from memex_harness.sweep.state import WikiState
from memex_harness.traces import Tally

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

    def __post_init__(self) -> None:
        self.issues = up_to_date(self.issues, self.result, lambda: self.text)

    @cached_property
    def matching(self) -> Matching:
        return match(self.result.findings, self.issues)

    @cached_property
    def follower(self) -> "Follower":
        from memex_harness.audit.following.follower import Follower

        return Follower(self.state.auditor, self.state.verdicts, self.result, self.text, self.matching)

    @cached_property
    def fates(self) -> list[tuple[Issue, Fate]]:
        """None at all if findings may be missing."""
        unflagged = [] if self.result.problems else self.matching.unflagged
        return [(issue, self.follower.fate_of(issue)) for issue in unflagged]

    @property
    def tally(self) -> Tally:
        """As `scan` gives it."""
        survivors = [fate.finding for _, fate in self.fates if isinstance(fate, Survivor)]
        if not survivors and len(self.matching.standing) == len(self.result.findings):
            return self.result.tally
        return Tally.of(replace(self.result, findings=[*self.matching.standing, *survivors]).traces())

    @property
    def doubts(self) -> list[Finding]:
        """Those that go to the deep queue. The sentences that were merely not found are too many to keep in a wiki."""
        return [finding for finding in self.matching.standing if finding.doubt and finding.doubt.passage]

    def bearings_of(self, finding: Finding, words: str = "") -> Record:
        from memex_harness.audit.following.bearings import is_followed

        return {"trace": self.follower.bearings_of(finding, words)} if is_followed(finding) else {}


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
        ledger, slug = self.state.ledger, changes.result.slug
        taken = {fate.finding.id for _, fate in changes.fates if isinstance(fate, Carried)}
        for finding in changes.result.findings:
            if issue := changes.matching.records.get(finding.id):
                self._keep_up(issue, finding, changes)
            elif not is_doubt(finding) and finding.id not in taken:
                self._open(finding, changes.bearings_of(finding), changes)
        for issue, fate in changes.fates:
            self.settle(issue, fate, changes)
        # People's rulings that answer to no finding just now go along with a renamed page, and are migrated too.
        matched = {issue.id for issue in changes.matching.records.values()}
        for issue in changes.issues:
            is_outdated = issue.page != slug or "release" not in issue.record
            if is_outdated and issue.status not in (OPEN, FIXED) and issue.id not in matched:
                ledger.amend(issue, {"page": slug, "release": __version__})

    def settle(self, issue: Issue, fate: Fate, changes: PageChanges) -> None:
        if isinstance(fate, Carried):
            self._opened.discard(fate.finding.id)
            self._open(fate.finding, changes.bearings_of(fate.finding, fate.words), changes, issue)
        elif isinstance(fate, Survivor):
            finding = fate.finding
            if finding.page != issue.page:
                # An id names one page's issue, and the words may come back to the old page.
                finding = replace(finding, id=cache.digest(issue.id, finding.page)[: len(issue.id)])
            self._open(finding, {"trace": fate.bearings, "survives": fate.why.value}, changes, issue)
        else:
            self.close(issue, fate)

    def close(self, issue: Issue, ending: Ending) -> None:
        self.state.ledger.close(issue, status_after(ending), ending.value)
        if issue.rank:
            self.closed[issue.id] = issue, ending

    def _keep_up(self, issue: Issue, finding: Finding, changes: PageChanges) -> None:
        is_of_this_release = issue.record.get("release") == __version__
        if issue.status not in (OPEN, FIXED):
            # A person's ruling stays as they left it. It moves with its page, and takes on a new release's wording.
            if issue.page != finding.page or not issue.line or not is_of_this_release:
                said = {} if is_of_this_release else {"detail": finding.detail, "evidence": finding.evidence}
                self.state.ledger.amend(issue, {"page": finding.page, "id": finding.id, "release": __version__} | said)
        elif not is_doubt(finding) and (
            issue.status == FIXED
            or issue.survives
            or issue.record.get("judged_by") != finding.judged_by
            or not (is_of_this_release and is_as_recorded(issue, changes.result))
            or any(issue.record.get(key) != getattr(finding, key) for key in _KEPT_UP_TO_DATE)
        ):
            words = str(issue.bearings.get("words", ""))
            self._open(finding, changes.bearings_of(finding, "" if words == finding.content else words), changes, issue)

    def _open(self, finding: Finding, fields: Record, changes: PageChanges, carried: Issue | None = None) -> None:
        self.state.ledger.open(finding, fields | {"page_digest": page_digest(changes.result)}, carried)
        # One that was closed earlier in this tick has only moved.
        was_open = carried and carried.rank and (carried.status == OPEN or self.closed.pop(carried.id, None))
        if finding.rank and not was_open:
            self._opened.add(finding.id)
