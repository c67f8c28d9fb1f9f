"""What became of each sentence of a page."""

import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, get_args

from memex_harness.findings import Finding, IssueType

Status = Literal["traced", "uncertain", "unbacked", "unchecked", "comment"]
STATUSES: tuple[Status, ...] = get_args(Status)
SentenceKind = Literal["quote", "cited", "uncited"]
# These say nothing of whether a sentence is backed.
_OF_FORM = {IssueType.FORMAT_ERROR, IssueType.HIDDEN_TEXT}

# The cause of a comment that is a fact in no source, which its page marks as such.
MARKED = "marked as unsourced"


class Trace(NamedTuple):
    """A sentence, list item or table row."""

    # In the page's text, as `text.encoding.decode` gives it.
    span: tuple[int, int]
    # Without markup or citations.
    text: str
    status: Status
    # The best first, whatever the status: `FILE:FIRST-LAST`, `FILE#page=N` or a PN.
    evidence: tuple[str, ...] = ()
    kind: SentenceKind = "uncited"
    # Why it is unchecked; or MARKED.
    cause: str = ""


def with_findings(traces: list[Trace], findings: Iterable[Finding]) -> list[Trace]:
    """A sentence with an issue is unbacked, and one with a doubt uncertain. The traces are in the page's order."""
    traces, ends = list(traces), [trace.span[1] for trace in traces]
    for finding in findings:
        if not finding.span or not (finding.rank or finding.doubt) or finding.issue_type in _OF_FORM:
            continue
        at = bisect.bisect(ends, finding.span[0])
        while at < len(traces) and (trace := traces[at]).span[0] < finding.span[1]:
            if finding.rank or trace.status != "unbacked":
                traces[at] = Trace(*trace[:2], "unbacked" if finding.rank else "uncertain", *trace[3:5])
            at += 1
    return traces


@dataclass(frozen=True, slots=True)
class Tally:
    """How many sentences have each status, and why the unchecked ones are so."""

    statuses: dict[Status, int]
    causes: dict[str, int]
    # How many of the comments are MARKED.
    marked: int = 0

    @classmethod
    def of(cls, traces: Sequence[Trace]) -> Self:
        causes = Counter(trace.cause for trace in traces if trace.status == "unchecked")
        statuses = dict.fromkeys(STATUSES, 0) | Counter(trace.status for trace in traces)
        return cls(statuses, dict(causes), sum(trace.cause == MARKED for trace in traces))

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> Self:
        """With the commonest cause first."""
        statuses, causes = Counter(dict.fromkeys(STATUSES, 0)), Counter[str]()
        marked = 0
        for tally in tallies:
            statuses.update(tally.statuses)
            causes.update(tally.causes)
            marked += tally.marked
        return cls(dict(statuses), dict(causes.most_common()), marked)

    @property
    def counts(self) -> dict[str, int]:
        """For a reader, to whom a marked sentence is no comment. The counts add up to all of the sentences."""
        counts = {str(status): count for status, count in self.statuses.items()}
        return counts | {"comment": counts["comment"] - self.marked, MARKED: self.marked} if self.marked else counts

    @property
    def checked(self) -> int:
        return sum(self.statuses.get(status, 0) for status in ("traced", "uncertain", "unbacked"))
