"""Pairs a page's findings with its records, as far as that can be done without reading the page."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from memex_harness import __version__
from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.catalog import Catalog
from memex_harness.scanners.rules import rule_for
from memex_harness.store.issue import FIXED, OPEN, Issue
from memex_harness.text.normalise import units

_DIGEST_KEPT = 12


@dataclass
class Matching:
    # By each finding's id, its record. That has another id if the finding has changed its kind or its page.
    records: dict[str, Issue] = field(default_factory=dict)
    # The findings that nobody has dismissed.
    standing: list[Finding] = field(default_factory=list)
    # The open records that no finding answers to.
    unflagged: list[Issue] = field(default_factory=list)


def match(findings: Sequence[Finding], issues: Iterable[Issue]) -> Matching:
    """By id, and then by words and citation: a refitted score may give the same fault another kind."""
    left = {issue.id: issue for issue in issues}
    # A claim that a judge confirmed keeps the id of its doubt, and may become a doubt again.
    same = (each.id for each in findings if each.id in left and not (is_doubt(each) and _is_open(left[each.id])))
    records = {key: left.pop(key) for key in same}
    alike: dict[tuple[str, str], list[Issue]] = defaultdict(list)
    for issue in left.values():
        if _is_open(issue) or issue.is_dismissed:
            alike[_fault(issue)].append(issue)
    quotes = [issue for issue in left.values() if issue.is_dismissed and issue.quote_type]
    # An issue has the first call on a record, before a doubt or a note.
    for finding in sorted(findings, key=lambda finding: -finding.rank) if alike else ():
        near = (*alike[_fault(finding)], *(quote for quote in quotes if _is_claim_around(quote, finding)))
        fitting = (issue for issue in near if issue.id in left and _can_be(issue, finding))
        if finding.id not in records and (found := next(fitting, None)):
            records[finding.id] = left.pop(found.id)
    for finding in findings if records else ():
        if (old := records.get(finding.id)) and old.is_dismissed and _has_lapsed(old, finding):
            records[finding.id] = replace(
                old, record=old.record | {"status": FIXED, "resolution": None, "reason": None}
            )
    standing = [finding for finding in findings if finding.id not in records or not records[finding.id].is_dismissed]
    return Matching(records, standing, list(filter(_is_open, left.values())))


def up_to_date(issues: Sequence[Issue], result: PageResult, text: Callable[[], str | None]) -> Sequence[Issue]:
    """A page's records, with those of earlier releases migrated."""
    if all("release" in issue.record for issue in issues):
        return issues
    from memex_harness.audit.migration import migrated_records

    return migrated_records(issues, result, functools.cache(text))


def pages_that_are_gone(issues: Iterable[Issue], catalog: Catalog) -> dict[str, list[Issue]]:
    gone: dict[str, list[Issue]] = {}
    for issue in issues:
        if issue.page not in catalog.articles and issue.page not in catalog.withheld:
            gone.setdefault(issue.page, []).append(issue)
    return gone


def former_page(result: PageResult, gone: dict[str, list[Issue]]) -> str | None:
    """Of pages that are gone, the one that this page was before it was renamed: it had these bytes or these faults."""
    faults = set(map(_fault, result.findings)) if gone else set()
    for slug, issues in gone.items():
        is_unchanged = any(is_as_recorded(issue, result) for issue in issues)
        if is_unchanged or (faults and 2 * sum(_fault(issue) in faults for issue in issues) > len(issues)):
            return slug
    return None


def hanging_on_repeated_pns(
    issues: Iterable[Issue], result: PageResult, catalog: Catalog, text: Callable[[], str | None]
) -> list[Issue]:
    """Those that would end, with their words unchanged, only because their PN now has a second paragraph."""
    if not (repeated := catalog.repeated_pns.intersection(result.cited)):
        return []
    found = {finding.id for finding in result.findings}
    gone = (issue for issue in issues if issue.status == OPEN and issue.id not in found)
    citing = (issue for issue in gone if repeated.intersection(issue.finding.cited_pn.split(",")))
    return [issue for issue in citing if issue.finding.content in (text() or "")]


def page_digest(result: PageResult) -> str:
    """What a record keeps of the page as a tick last saw it."""
    return result.digest[:_DIGEST_KEPT]


def is_as_recorded(issue: Issue, result: PageResult) -> bool:
    return issue.record.get("page_digest") == page_digest(result)


def is_doubt(finding: Finding) -> bool:
    return finding.doubt is not None or finding.issue_type == IssueType.UNCERTAIN


def _has_lapsed(dismissed: Issue, finding: Finding) -> bool:
    """Whether the source now says something else, and the fault with it. Another release may just word them anew."""
    then = dismissed.record
    is_comparable = finding.rank and finding.evidence and then.get("release") == __version__
    if not is_comparable or then["detail"] == finding.detail:
        return False
    old, new = units(then.get("evidence", "")), units(finding.evidence)
    is_edited = 2 * len(set(old) & set(new)) > len(set(new))
    return old != new and (is_edited or rule_for(finding.issue_type).basis == "comparison")


def _is_open(issue: Issue) -> bool:
    return issue.status == OPEN or issue.is_unverified


def _can_be(issue: Issue, finding: Finding) -> bool:
    if issue.is_dismissed and (issue.rank or issue.issue_type == IssueType.UNCERTAIN):
        return True
    return bool(issue.rank) == bool(finding.rank) and not is_doubt(finding)


def _is_claim_around(quote: Issue, finding: Finding) -> bool:
    """A quote and its claim get one finding between them, and which of the two is faulted may change."""
    (quoted, cited), (words, cited_now) = _fault(quote), _fault(finding)
    return (
        finding.issue_type == IssueType.WRONG_PN and not finding.quote_type and cited == cited_now and quoted in words
    )


def _fault(found: Finding | Issue) -> tuple[str, str]:
    """The words and the citation."""
    if isinstance(found, Issue):
        content, cited = found.record["content"], found.record.get("cited_pn", "")
    else:
        content, cited = found.content, found.cited_pn
    return content if found.issue_type == IssueType.FORMAT_ERROR else _plain_words(content), cited


@functools.lru_cache(maxsize=4096)
def _plain_words(content: str) -> str:
    return " ".join(units(content))
