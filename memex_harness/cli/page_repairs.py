"""Repairs scanned pages in memory, for `fix` and `report`. A repeat tries only the pages that have changed."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from memex_harness import cache
from memex_harness.api import Wiki
from memex_harness.audit.causes import groups_of
from memex_harness.audit.repair import Repair, can_repair, improve, key_of, repair
from memex_harness.audit.results import PageResult
from memex_harness.cli.targets import Targets
from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import Finding
from memex_harness.formats.catalog import read_page_file
from memex_harness.output.diff import hunks
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.output.terminal import progress
from memex_harness.parallel import map_in_chunks
from memex_harness.store.cached import Cache
from memex_harness.store.issue import count_open

_QUICKLY_TRIED_PAGES = 20


@dataclass(frozen=True)
class Wanted:
    """Which repairs to make, beside the certain ones."""

    likely: bool = False
    # Names of kinds and causes. With any, no other repair is made.
    groups: frozenset[str] = frozenset()
    added_lines: bool = False

    def is_chosen(self, finding: Finding) -> bool:
        return not self.groups or bool(self.groups & groups_of(finding))


@dataclass(frozen=True)
class RepairJob:
    result: PageResult
    path: Path | None
    # None for a saved page, which is read only if it has something to repair.
    draft: str | None

    def read(self) -> str:
        """With the page's own BOM and line endings."""
        try:
            return read_page_file(self.path).decode() if self.draft is None and self.path else self.draft or ""
        except (OSError, UnicodeDecodeError) as error:
            raise HarnessError(f"{self.path}: {cause_of(error)}") from None


def repair_jobs(targets: Targets, pages: list[ScannedPage]) -> list[RepairJob]:
    drafts = [*[None] * len(targets.slugs), *(draft.text for draft in targets.drafts)]
    return [RepairJob(page.result, page.path, draft) for page, draft in zip(pages, drafts, strict=True)]


@dataclass(frozen=True)
class Outcome:
    slug: str
    issues_left: int
    # Those of them that have a likely repair.
    likely_left: int
    repairs: list[Repair] = field(default_factory=list)
    hunks: list[str] = field(default_factory=list)
    # Why the page was left as it is.
    failure: str = ""
    # Of the text that was repaired.
    digest: str = ""

    @classmethod
    def leaving(cls, slug: str, findings: list[Finding], **more: Any) -> Self:
        likely = sum(can_repair(finding, likely=True) and not can_repair(finding, likely=False) for finding in findings)
        return cls(slug, count_open(findings), likely, **more)

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        repairs = [Repair(**each | {"key": tuple(each["key"])}) for each in stored["repairs"]]
        return cls(**stored | {"repairs": repairs})


class PageRepairer:
    def __init__(self, wiki: Wiki, wanted: Wanted) -> None:
        self._wiki, self._wanted = wiki, wanted
        self._cache = Cache(wiki.auditor.layout, "likely-repairs" if wanted.likely else "repairs", Outcome.from_json)

    def outcomes(self, jobs: Sequence[RepairJob]) -> list[Outcome]:
        """One for each job."""
        known = {number: outcome for number, job in enumerate(jobs) if (outcome := self._known(job))}
        if untried := [number for number in range(len(jobs)) if number not in known]:
            # Loaded before any worker is forked, so that all share what a scan needs.
            self._wiki.scan_text("", "")
        with progress("Repairing") as advance:
            tried = map_in_chunks(lambda number: self._with_hunks(jobs[number]), untried)
            for done, (outcome, number) in enumerate(zip(tried, untried, strict=True), 1):
                known[number], job = outcome, jobs[number]
                if outcome.digest == job.result.digest and (key := self._key(job)):
                    self._cache.put(outcome, key, outcome.slug)
                advance(done, len(untried))
        self._cache.save(self._wiki.auditor.catalog.articles)
        return [known[number] for number in range(len(jobs))]

    def repaired(self, result: PageResult, stored: str) -> tuple[Outcome, str]:
        """With the text as it then reads."""
        if not self._has_work_in(result):
            return Outcome.leaving(result.slug, result.findings), stored
        scan, wanted, page_of = functools.partial(self._scan, result), self._wanted, self._wiki.auditor.format.page
        try:
            page = repair(stored, scan, wanted.likely, wanted.is_chosen)
            if wanted.added_lines:
                page = improve(page, scan, lambda text: page_of(result.slug, text).line_edits())
        except HarnessError as error:
            return Outcome.leaving(result.slug, result.findings, failure=f"not repaired: {error}"), stored
        outcome = Outcome.leaving(result.slug, page.findings, repairs=list(page.repairs), digest=cache.digest(stored))
        return outcome, page.revision.stored

    def _has_work_in(self, result: PageResult) -> bool:
        # With a chapter missing, nobody can say that a quote stands in just one paragraph.
        if result.problems or not self._wiki.auditor.catalog.sources_complete:
            return False
        wanted = self._wanted
        chosen = (can_repair(found, wanted.likely) and wanted.is_chosen(found) for found in result.findings)
        return any(chosen) or (wanted.added_lines and result.citations > 0)

    def _known(self, job: RepairJob) -> Outcome | None:
        if not self._has_work_in(job.result):
            return Outcome.leaving(job.result.slug, job.result.findings)
        key = self._key(job)
        return self._cache.get(key, job.result.slug) if key else None

    def _key(self, job: RepairJob) -> str | None:
        if job.draft is not None or self._wiki.auditor.has_plugins:
            return None
        return cache.digest(self._wiki.key_of(job.result), str(self._wanted.added_lines), *sorted(self._wanted.groups))

    def _with_hunks(self, job: RepairJob) -> Outcome:
        try:
            stored = job.read()
        except HarnessError as error:
            return Outcome.leaving(job.result.slug, job.result.findings, failure=str(error))
        outcome, repaired = self.repaired(job.result, stored)
        return replace(outcome, hunks=list(hunks(stored, repaired)))

    def _scan(self, result: PageResult, text: str) -> list[Finding]:
        if result.digest != cache.digest(text):
            result = self._wiki.scan_text(result.slug, text)
        if result.problems:
            raise HarnessError(result.problems[0].cause)
        return result.findings


def repairable_issues(wiki: Wiki, targets: Targets, pages: list[ScannedPage]) -> list[Finding] | None:
    """Those that `fix --likely` mends. None where trying their repairs would hold up a scan."""
    with_edits = sum(any(can_repair(finding, likely=True) for finding in page.result.findings) for page in pages)
    if targets.drafts or with_edits > _QUICKLY_TRIED_PAGES:
        return None
    outcomes = PageRepairer(wiki, Wanted(likely=True)).outcomes(repair_jobs(targets, pages))
    mended = {(outcome.slug, repair.key) for outcome in outcomes for repair in outcome.repairs}
    return [finding for page in pages for finding in page.result.findings if (finding.page, key_of(finding)) in mended]
