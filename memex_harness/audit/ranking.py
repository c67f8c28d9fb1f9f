"""Which repairs come first. Every command and the report rank pages in this one way."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from memex_harness.findings import Finding, IssueType
from memex_harness.scanners.rules import Rank, rank_of
from memex_harness.store.issue import Issue, is_open_issue
from memex_harness.store.ledger import Ledger

Found = TypeVar("Found", Finding, Issue)
_rank_of = functools.cache(rank_of)


def worst_pages(found: Iterable[Found]) -> dict[str, list[Found]]:
    """The open issues among findings or records: the worst page first, and each page's worst issue first."""
    pages: dict[str, list[Found]] = defaultdict(list)
    for each in sorted(
        filter(is_open_issue, found), key=lambda each: (grade(each), not _is_misquote(each), each.line_no)
    ):
        pages[each.page].append(each)
    return {slug: pages[slug] for slug in sorted(pages, key=lambda slug: (_urgency(pages[slug]), slug))}


def repairs_by_page(ledger: Ledger) -> dict[str, list[Issue]]:
    """The issues that call for a task."""
    return worst_pages(issue for issue in ledger.current() if issue.needs_repair)


def grade(found: Finding | Issue) -> Rank:
    return _rank_of(found.issue_type, found.severity)


def _urgency(issues: Sequence[Finding | Issue]) -> tuple[int, ...]:
    """Of pages that are equally bad, those with most to mend for sure go first: a warning names its repair."""
    grades = [*map(grade, issues)]
    counts = (
        grades.count(Rank.PROVEN),
        sum(map(_is_misquote, issues)),
        *map(grades.count, (Rank.WARNING, Rank.CRITICAL, Rank.FORM, Rank.PARTIAL)),
    )
    return grades[0], *(-count for count in counts)


def _is_misquote(found: Finding | Issue) -> bool:
    return bool(found.quote_type) and found.issue_type != IssueType.FORMAT_ERROR
