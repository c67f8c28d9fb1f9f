"""Repairs scanned pages in memory. A repeat tries only the pages that have changed."""

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from memex_harness import cache
from memex_harness.audit.causes import groups_of
from memex_harness.audit.repair import Repair, can_repair, improve, key_of, repair
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import Finding
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.parallel import map_in_chunks
from memex_harness.store.cached import Cache
from memex_harness.store.issue import count_open

if TYPE_CHECKING:
    from memex_harness.wiki import Progress, Survey, Wiki

_QUICKLY_TRIED_PAGES = 20


@dataclass(frozen=True)
class WantedRepairs:
    """Which repairs to make, beside the certain ones."""

    likely: bool = False
    # Names of kinds and causes. With any, no other repair is made.
    groups: frozenset[str] = frozenset()
    added_lines: bool = False

    def is_chosen(self, finding: Finding) -> bool:
        return not self.groups or bool(self.groups & groups_of(finding))


@dataclass(frozen=True)
class PageRepairs:
    issues_left: int
    # Those of them that have a likely repair.
    likely_left: int
    repairs: list[Repair] = field(default_factory=list)
    # The page with those repairs, and with its own BOM and line endings. Empty if there are none.
    text: str = ""
    # Why the page was left as it is.
    failure: str = ""

    @classmethod
    def leaving(cls, findings: list[Finding], **more: Any) -> Self:
        likely = sum(can_repair(finding, likely=True) and not can_repair(finding, likely=False) for finding in findings)
        return cls(count_open(findings), likely, **more)

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        repairs = [Repair(**each | {"key": tuple(each["key"])}) for each in stored["repairs"]]
        return cls(**stored | {"repairs": repairs})


class Repairer:
    def __init__(self, wiki: "Wiki", survey: "Survey", wanted: WantedRepairs) -> None:
        self._wiki, self._survey, self._wanted = wiki, survey, wanted
        name = "likely-repairs" if wanted.likely else "repairs"
        self._cache = Cache(wiki.auditor.layout, name, PageRepairs.from_json)

    def repair_all(self, progress: "Progress | None") -> list[PageRepairs]:
        pages = self._survey.pages
        known = {number: found for number, page in enumerate(pages) if (found := self._known(page.result))}
        if untried := [number for number in range(len(pages)) if number not in known]:
            # Loaded before any worker is forked, so that all share what a scan needs.
            self._wiki.check_draft("", "")
        tried = map_in_chunks(lambda number: self._repaired(pages[number]), untried)
        for done, (repairs, number) in enumerate(zip(tried, untried, strict=True), 1):
            known[number], result = repairs, pages[number].result
            if not repairs.failure and (key := self._key(result)):
                self._cache.put(repairs, key, result.slug)
            if progress:
                progress(done, len(untried))
        self._cache.save(self._wiki.auditor.catalog.articles)
        return [known[number] for number in range(len(pages))]

    def _known(self, result: PageResult) -> PageRepairs | None:
        if not self._has_work_in(result):
            return PageRepairs.leaving(result.findings)
        key = self._key(result)
        return self._cache.get(key, result.slug) if key else None

    def _has_work_in(self, result: PageResult) -> bool:
        # With a chapter missing, nobody can say that a quote stands in just one paragraph.
        if result.problems or not self._wiki.auditor.catalog.sources_complete:
            return False
        wanted = self._wanted
        chosen = (can_repair(found, wanted.likely) and wanted.is_chosen(found) for found in result.findings)
        return any(chosen) or (wanted.added_lines and result.citations > 0)

    def _key(self, result: PageResult) -> str | None:
        if result.draft is not None or self._wiki.auditor.has_plugins:
            return None
        return cache.digest(self._wiki.key_of(result), str(self._wanted.added_lines), *sorted(self._wanted.groups))

    def _repaired(self, scanned: ScannedPage) -> PageRepairs:
        result, wanted, page_of = scanned.result, self._wanted, self._wiki.auditor.format.page
        scan = functools.partial(self._scan, result)
        try:
            page = repair(self._survey.stored_text(scanned), scan, wanted.likely, wanted.is_chosen)
            if wanted.added_lines:
                page = improve(page, scan, lambda text: page_of(result.slug, text).line_edits())
        except (OSError, HarnessError) as error:
            return PageRepairs.leaving(result.findings, failure=f"not repaired: {cause_of(error)}")
        text = page.revision.stored if page.repairs else ""
        return PageRepairs.leaving(page.findings, repairs=list(page.repairs), text=text)

    def _scan(self, result: PageResult, text: str) -> list[Finding]:
        if result.digest != cache.digest(text):
            result = self._wiki.check_draft(result.slug, text)
        if result.problems:
            raise HarnessError(result.problems[0].cause)
        return result.findings


def repairable_issues(wiki: "Wiki", survey: "Survey") -> list[Finding] | None:
    """Those that `fix --likely` mends. None where trying their repairs would hold up a scan."""
    results = [page.result for page in survey.pages]
    with_edits = sum(any(can_repair(finding, likely=True) for finding in result.findings) for result in results)
    if survey.selection.drafts or with_edits > _QUICKLY_TRIED_PAGES:
        return None
    return [
        finding
        for result, page in zip(results, wiki.repairs(survey, WantedRepairs(likely=True)), strict=True)
        for mended in [{repair.key for repair in page.repairs}]
        for finding in result.findings
        if key_of(finding) in mended
    ]
