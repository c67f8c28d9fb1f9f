"""Which repairs come first."""

from collections import defaultdict

from memex_harness.findings import IssueType
from memex_harness.store.ledger import Issue, Ledger

# The worst first. What a comparison of texts proves comes before what a score or a judge finds likely.
PROVEN, _CRITICAL, _WARNING, _FORMAT = range(4)


def repairs_by_page(ledger: Ledger) -> dict[str, list[Issue]]:
    """The issues that call for a task, the worst page first and each page's worst issue first."""
    pages: dict[str, list[Issue]] = defaultdict(list)
    needed = (issue for issue in ledger.issues() if issue.needs_repair)
    for issue in sorted(needed, key=lambda issue: (grade(issue), not _is_misquote(issue), issue.record["line_no"])):
        pages[issue.page].append(issue)
    return {slug: pages[slug] for slug in sorted(pages, key=lambda slug: (_urgency(pages[slug]), slug))}


def grade(issue: Issue) -> int:
    kind = issue.record["issue_type"]
    if issue.record["severity"] == "critical":
        return PROVEN if kind in {IssueType.FABRICATED_QUOTE, IssueType.TIMELINE_EDITED} else _CRITICAL
    return _FORMAT if kind == IssueType.FORMAT_ERROR else _WARNING


def _urgency(issues: list[Issue]) -> tuple[int, ...]:
    """Of pages that are equally bad, those with most to mend for sure go first: a warning names its repair."""
    grades = [*map(grade, issues)]
    counts = grades.count(PROVEN), sum(map(_is_misquote, issues)), *map(grades.count, (_WARNING, _CRITICAL, _FORMAT))
    return grades[0], *(-count for count in counts)


def _is_misquote(issue: Issue) -> bool:
    return bool(issue.record.get("quote_type")) and issue.record["issue_type"] != IssueType.FORMAT_ERROR
