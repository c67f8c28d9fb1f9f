"""Applies the ledger to a scan: dismissed findings go, and an open issue whose words survive an edit stays."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.following.matching import (
    Matching,
    former_page,
    hanging_on_repeated_pns,
    is_as_recorded,
    match,
    pages_that_are_gone,
    up_to_date,
)
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.findings import Finding
from memex_harness.formats.catalog import text_if_unchanged
from memex_harness.formats.timeline.branches import without_other_branches
from memex_harness.scanners.conflicts import is_in_conflict
from memex_harness.store.cached import Cache
from memex_harness.store.issue import OPEN, Issue, Survival
from memex_harness.store.ledger import Ledger

if TYPE_CHECKING:
    from memex_harness.store.verdicts import Verdicts


class Dismissals:
    def __init__(self, auditor: Auditor, problems: list[Problem]) -> None:
        """What cannot be read of the ledger is added to `problems`."""
        self.auditor, self.problems = auditor, problems
        self._survivors = Cache(auditor.layout, "survivors", PageResult.from_json)
        self._unscanned = set(auditor.catalog.articles)

    def standing(self, result: PageResult) -> list[Finding]:
        """The page's findings as a tick would record them."""
        self._note_scanned(result.slug)
        issues = self._issues_of(result)
        if is_in_conflict(result.problems):
            return [issue.finding for issue in issues if issue.status == OPEN]
        if held := hanging_on_repeated_pns(issues, result, self.auditor.catalog, lambda: self._text_of(result)):
            cause = f"cites {held[0].finding.cited_pn}, which its chapter uses twice, so its issues stay as they were"
            self.problems.append(Problem(result.slug, cause))
            return [issue.finding for issue in issues if issue.status == OPEN]
        recorded = {issue.id for issue in issues if is_as_recorded(issue, result)}
        matching = match(without_other_branches(self.auditor.format, result.findings, recorded), issues)
        unflagged = [issue for issue in matching.unflagged if issue.rank and _may_survive(issue, result)]
        if not unflagged:
            return matching.standing
        survivors = self._survivors_in(result, replace(matching, unflagged=unflagged))
        return sorted([*matching.standing, *survivors], key=lambda finding: finding.line_no)

    def dismissed(self, result: PageResult) -> list[tuple[Finding, str]]:
        """Those of the page's findings that `standing` leaves out, each with the reason that was given."""
        records = match(result.findings, self._issues_of(result)).records
        found = ((finding, records[finding.id]) for finding in result.findings if finding.id in records)
        return [(finding, str(issue.record.get("reason") or "")) for finding, issue in found if issue.is_dismissed]

    def _issues_of(self, result: PageResult) -> Sequence[Issue]:
        issues = self._records.get(result.slug) or self._gone.get(former_page(result, self._gone) or "", [])
        return up_to_date(issues, result, lambda: self._text_of(result))

    def _survivors_in(self, result: PageResult, matching: Matching) -> list[Finding]:
        as_recorded = [issue.finding for issue in matching.unflagged if issue.survives]
        if result.problems:
            return as_recorded
        auditor, slug = self.auditor, result.slug
        lines = cache.digest(*(issue.line for issue in matching.unflagged))
        stored = (lines, self._verdicts.digest_of(slug), *matching.records)
        key = cache.digest(auditor.rules_digest, auditor.corpus_digest, result.digest, *stored)
        if known := self._survivors.get(key, slug):
            return known.findings
        if (text := self._text_of(result)) is None:
            return []
        from memex_harness.audit.following.follower import Follower
        from memex_harness.audit.following.outcomes import Survivor

        follower = Follower(auditor, self._verdicts, result, text, matching)
        survivors = [fate.finding for fate in map(follower.fate_of, matching.unflagged) if isinstance(fate, Survivor)]
        if result.draft is None:
            self._survivors.put(replace(result, findings=survivors), key, slug)
            self._survivors.save(auditor.catalog.articles)
        return survivors

    def _text_of(self, result: PageResult) -> str | None:
        if result.draft is not None:
            return result.draft
        file = self.auditor.catalog.articles.get(result.slug)
        return text_if_unchanged(file.path, result.digest) if file else None

    def _note_scanned(self, slug: str) -> None:
        """A scan of the whole wiki names the open issues that it has no article to show on."""
        if self._unscanned == {slug}:
            for page, issues in self._gone.items():
                if any(issue.status == OPEN and issue.survives == Survival.RETYPED for issue in issues):
                    cause = "is no longer typed as an article, but still has the words of its open issues"
                    self.problems.append(Problem(page, f"{cause}; `harness issues` lists them"))
        self._unscanned.discard(slug)

    @cached_property
    def _records(self) -> dict[str, list[Issue]]:
        """The current ones, by page."""
        pages: dict[str, list[Issue]] = defaultdict(list)
        path = self.auditor.layout.issues_file
        try:
            ledger = Ledger(self.auditor.layout)
        except (OSError, HarnessError) as error:
            self.problems.append(Problem(str(path), cause_of(error).removeprefix(f"{path}: ")))
            return {}
        self.problems += ledger.problems
        for issue in ledger.current():
            pages[issue.page].append(issue)
        return pages

    @cached_property
    def _gone(self) -> dict[str, list[Issue]]:
        return pages_that_are_gone(itertools.chain(*self._records.values()), self.auditor.catalog)

    @cached_property
    def _verdicts(self) -> "Verdicts":
        from memex_harness.store.verdicts import Verdicts

        return Verdicts(self.auditor.layout)


def _may_survive(issue: Issue, result: PageResult) -> bool:
    """On a page that nobody has edited, an issue goes unflagged only because the checker or the source has changed."""
    return bool(issue.survives) or not is_as_recorded(issue, result)
