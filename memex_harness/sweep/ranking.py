"""Which repairs come first."""

from collections import defaultdict

from memex_harness.findings import IssueType
from memex_harness.scanners.rules import Rank, rank_of
from memex_harness.store.ledger import Issue, Ledger


def repairs_by_page(ledger: Ledger) -> dict[str, list[Issue]]:
    """The issues that call for a task, the worst page first and each page's worst issue first."""
    pages: dict[str, list[Issue]] = defaultdict(list)
    needed = (issue for issue in ledger.issues() if issue.needs_repair)
    for issue in sorted(needed, key=lambda issue: (grade(issue), not _is_misquote(issue), issue.record["line_no"])):
        pages[issue.page].append(issue)
    return {slug: pages[slug] for slug in sorted(pages, key=lambda slug: (_urgency(pages[slug]), slug))}


def grade(issue: Issue) -> Rank:
    return rank_of(issue.record["issue_type"], issue.record["severity"])


def _urgency(issues: list[Issue]) -> tuple[int, ...]:
    """Of pages that are equally bad, those with most to mend for sure go first: a warning names its repair."""
    grades = [*map(grade, issues)]
    counts = (
        grades.count(Rank.PROVEN),
        sum(map(_is_misquote, issues)),
        *map(grades.count, (Rank.WARNING, Rank.CRITICAL, Rank.FORM)),
    )
    return grades[0], *(-count for count in counts)


def _is_misquote(issue: Issue) -> bool:
    return bool(issue.record.get("quote_type")) and issue.record["issue_type"] != IssueType.FORMAT_ERROR
