"""Repairs scanned pages in memory. A repeat tries only the pages that have changed."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from memex_harness import cache
from memex_harness.audit.causes import groups_of
from memex_harness.audit.repair import IssueKey, Repair, RepairedPage, improve, is_certain, key_of, repair
from memex_harness.audit.rescan import Rescan
from memex_harness.audit.results import PageResult, Progress
from memex_harness.audit.revision import LineChanges, line_changes, with_line_changes
from memex_harness.audit.undo import UNDO_FILE, Undo
from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import Edit, Finding
from memex_harness.formats.catalog import text_if_unchanged
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.parallel import map_in_chunks
from memex_harness.store.cached import Cache
from memex_harness.store.issue import count_open
from memex_harness.store.records import read_records
from memex_harness.wiki.relinking import Relinker

if TYPE_CHECKING:
    from memex_harness.wiki import Survey, Wiki

_QUICKLY_TRIED_PAGES = 20
_PAGES_READ_FOR_STYLE = 100
_SHORTEST_ID = 4


@dataclass(frozen=True)
class WantedRepairs:
    """Which repairs to make, beside the certain ones."""

    likely: bool = False
    judged: bool = False
    # Names of kinds and causes. With any, no other repair is made.
    groups: frozenset[str] = frozenset()
    # By slug. With any, just these issues are repaired, however sure the repair.
    issues: frozenset[tuple[str, IssueKey]] = frozenset()
    added_lines: bool = False

    def is_chosen(self, finding: Finding, key: IssueKey | None = None) -> bool:
        if not (finding.rank and (edit := finding.edit)) or (self.groups and not self.groups & groups_of(finding)):
            return False
        if self.issues:
            return (finding.page, key or key_of(finding)) in self.issues
        return edit.certain or (self.judged if edit.judged else self.likely)


@dataclass(frozen=True)
class PageRepairs:
    issues_left: int
    # Those of them that have a likely repair, and a judge's rewrite.
    likely_left: int
    judged_left: int
    repairs: list[Repair] = field(default_factory=list)
    # To the page as it is stored.
    changes: LineChanges = field(default_factory=list)
    # Why the page was left as it is.
    failure: str = ""
    # The line and id of each issue that a judge found and that is left, and what a scan found in its rewrite.
    unmended: list[tuple[int, str, str]] = field(default_factory=list)

    @classmethod
    def leaving(cls, findings: list[Finding], page: RepairedPage | None = None, **more: Any) -> Self:
        edits = [found.edit for found in findings if found.rank and found.edit and not found.edit.certain]
        judged = sum(edit.judged for edit in edits)
        ruled = (found for found in findings if found.rank and found.judged_by)
        unmended = [(found.line_no, found.id, page.fault_in_repair_of(found) if page else "") for found in ruled]
        return cls(count_open(findings), len(edits) - judged, judged, unmended=unmended, **more)

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        repairs = [Repair(**each | {"key": tuple(each["key"])}) for each in stored["repairs"]]
        return cls(**stored | {"repairs": repairs})


@dataclass
class RepairedFile:
    page: ScannedPage
    # From the wiki's folder, or for a draft elsewhere from the current one.
    name: str
    repairs: PageRepairs
    # With the page's own BOM and line endings. Both are empty if it has no repairs.
    old: str = ""
    new: str = ""

    def give_up(self, cause: str) -> None:
        self.repairs, self.old, self.new = PageRepairs.leaving(self.page.result.findings, failure=cause), "", ""


def repaired_files(survey: "Survey", repairs: list[PageRepairs], root: Path) -> list[RepairedFile]:
    """Those with repairs or issues. Two pages that are links to one file give it once."""
    files: dict[str, RepairedFile] = {}
    for page, of_page in zip(survey.pages, repairs, strict=True):
        if not (of_page.repairs or of_page.issues_left or of_page.failure):
            continue
        real = page.path and page.path.resolve()
        name = os.path.relpath(real, root if real.is_relative_to(root) else None) if real else f"{page.result.slug}.md"
        file = files[name] = RepairedFile(page, name, of_page)
        try:
            if of_page.repairs:
                file.old = survey.stored_text(page)
                file.new = with_line_changes(file.old, of_page.changes)
        except (OSError, HarnessError) as error:
            file.give_up(f"not repaired: {cause_of(error)}")
    return list(files.values())


class Repairer:
    def __init__(self, wiki: "Wiki", survey: "Survey", wanted: WantedRepairs) -> None:
        self._wiki, self._survey, self._wanted = wiki, survey, wanted
        name = "repairs" + "-likely" * wanted.likely + "-judged" * wanted.judged
        self._cache = Cache(wiki.auditor.layout, name, PageRepairs.from_json)
        self._relinker = Relinker(slugs := wiki.auditor.catalog.articles)
        self._pages_to_link = cache.digest(*sorted(slugs)) if wanted.judged else ""

    def repair_all(self, progress: Progress | None) -> list[PageRepairs]:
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
        is_asked = (wanted.added_lines and result.tally.checked > 0) or (
            result.slug,
            result.digest,
        ) in self._just_repaired
        return is_asked or any(map(wanted.is_chosen, result.findings))

    def _key(self, result: PageResult) -> str | None:
        if (
            result.draft is not None
            or self._wiki.auditor.has_plugins
            or self._wanted.issues
            or self._wanted.added_lines
        ):
            return None
        undo = self._just_repaired.get((result.slug, result.digest))
        parts = self._wiki.key_of(result), undo.old_digest if undo else "", self._pages_to_link
        return cache.digest(*parts, *sorted(self._wanted.groups))

    def _repaired(self, scanned: ScannedPage) -> PageRepairs:
        result, auditor = scanned.result, self._wiki.auditor
        part = None if auditor.has_plugins else lambda text: _complete(auditor.scan_text(result.slug, text))
        scan = Rescan(functools.partial(self._scan, result), part)
        try:
            stored = self._survey.stored_text(scanned)
            page = self._resumed(result, stored, scan) or repair(stored, scan, self._wanted.is_chosen)
            if self._wanted.added_lines:
                page = improve(page, scan, self._new_citations(result.slug, page.revision.text))
        except (OSError, HarnessError) as error:
            return PageRepairs.leaving(result.findings, failure=f"not repaired: {cause_of(error)}")
        changes = line_changes(stored, page.revision.stored)
        return PageRepairs.leaving(page.findings, page, repairs=list(page.repairs), changes=changes)

    def _resumed(self, result: PageResult, stored: str, scan: Rescan) -> RepairedPage | None:
        """After a plain `fix`, starts from the page as it was, whose wrong citations showed how lines had moved."""
        if not (undo := self._just_repaired.get((result.slug, result.digest))):
            return None
        if repair(before := undo.applied_to(stored), scan).revision.stored != stored:
            return None
        page = repair(before, scan, lambda found, key: is_certain(found) or self._wanted.is_chosen(found, key))
        return replace(page, repairs=tuple(each for each in page.repairs if not each.certain))

    @functools.cached_property
    def _just_repaired(self) -> dict[tuple[str, str], Undo]:
        """By each page's slug, and the digest that `fix --write` left it with."""
        if not (self._wanted.likely and self._wiki.auditor.format.renumbers) or self._wanted.issues:
            return {}
        undos, _ = read_records(self._wiki.layout.harness_dir / UNDO_FILE, Undo.from_record)
        return {(undo.page, undo.new_digest): undo for undo in undos}

    def _scan(self, result: PageResult, text: str) -> list[Finding]:
        scanned = result if result.digest == cache.digest(text) else self._wiki.check_draft(result.slug, text)
        return [
            replace(each, edit=self._relinker.relinked(each.edit, text, result.slug))
            if each.edit and each.edit.judged and self._wanted.judged
            else each
            for each in _complete(scanned)
        ]

    def _new_citations(self, slug: str, text: str) -> Callable[[Set[int]], list[Edit]]:
        from memex_harness.audit.new_citations import new_citations

        auditor = self._wiki.auditor
        page, corpus = auditor.format.page(slug, text), auditor.corpus
        new = list(new_citations(page, auditor.evidence_for(page).sentences, corpus)) if corpus else []
        style = _commonest(page.citation_styles) or self._usual_style
        return lambda spared: page.cite([each for each in new if page.line_no(each.offset) not in spared], style)

    @functools.cached_property
    def _usual_style(self) -> str:
        """How a sample of the wiki's pages cite."""
        auditor, styles = self._wiki.auditor, list[str]()
        files = list(auditor.catalog.articles.values())
        for file in files[:: 1 + len(files) // _PAGES_READ_FOR_STYLE]:
            with contextlib.suppress(HarnessError):
                styles += auditor.format.page(
                    file.slug, text_if_unchanged(file.path, file.digest) or ""
                ).citation_styles
        return _commonest(styles)


def _complete(result: PageResult) -> list[Finding]:
    if result.problems:
        raise HarnessError(result.problems[0].cause)
    return result.findings


def _commonest(styles: list[str]) -> str:
    return max(dict.fromkeys(styles), key=styles.count, default="")


def issues_with_ids(survey: "Survey", ids: Iterable[str]) -> frozenset[tuple[str, IssueKey]]:
    """Each id, or its first characters, must name one issue that has a repair."""
    findings = {finding.id: finding for page in survey.pages for finding in page.result.findings}
    issues = set()
    for typed in ids:
        found = [finding for name, finding in findings.items() if name.startswith(typed.strip().lower())]
        if len(typed.strip()) < _SHORTEST_ID or len(found) > 1:
            raise HarnessError(f"{typed}: too little of an id to tell which finding is meant")
        if not found:
            raise HarnessError(f"{typed}: no finding has this id; it may have been repaired or dismissed")
        if not (found[0].rank and found[0].edit):
            raise HarnessError(f"{typed}: no repair is known for this finding; edit {found[0].page} yourself")
        issues.add((found[0].page, key_of(found[0])))
    return frozenset(issues)


def repairable_issues(wiki: "Wiki", survey: "Survey") -> list[Finding] | None:
    """Those that `fix --likely` mends. None where trying their repairs would hold up a scan."""
    results = [page.result for page in survey.pages]
    wanted = WantedRepairs(likely=True)
    with_edits = sum(any(map(wanted.is_chosen, result.findings)) for result in results)
    if survey.selection.drafts or with_edits > _QUICKLY_TRIED_PAGES:
        return None
    return [
        finding
        for result, page in zip(results, wiki.repairs(survey, wanted), strict=True)
        for mended in [{repair.key for repair in page.repairs}]
        for finding in result.findings
        if key_of(finding) in mended
    ]
