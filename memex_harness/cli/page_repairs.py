"""Repairs scanned pages in memory, for `fix` and `report`."""

import functools
from dataclasses import dataclass
from pathlib import Path

from memex_harness import cache
from memex_harness.api import Wiki
from memex_harness.audit.causes import groups_of
from memex_harness.audit.repair import Repair, RepairedPage, can_repair, improve, repair
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import Finding
from memex_harness.formats.catalog import read_page_file
from memex_harness.output.scanned_page import ScannedPage


@dataclass(frozen=True)
class Wanted:
    """Which repairs to make, beside the certain ones."""

    likely: bool = False
    # Names of kinds and causes. With any, no other repair is made.
    groups: frozenset[str] = frozenset()
    added_lines: bool = False

    def is_chosen(self, finding: Finding) -> bool:
        return not self.groups or bool(self.groups & groups_of(finding))


class PageRepairer:
    def __init__(self, wiki: Wiki, wanted: Wanted) -> None:
        self._wiki, self._wanted = wiki, wanted

    def has_work_in(self, result: PageResult) -> bool:
        # With a chapter missing, nobody can say that a quote stands in just one paragraph.
        if result.problems or not self._wiki.auditor.catalog.sources_complete:
            return False
        wanted = self._wanted
        chosen = (can_repair(found, wanted.likely) and wanted.is_chosen(found) for found in result.findings)
        return any(chosen) or (wanted.added_lines and result.citations > 0)

    def warm_up(self) -> None:
        """Loads what a scan needs, so that workers forked afterwards share it."""
        self._wiki.scan_text("", "")

    def repaired(self, result: PageResult, stored: str) -> RepairedPage:
        scan, wanted = functools.partial(self._scan, result), self._wanted
        page = repair(stored, scan, wanted.likely, wanted.is_chosen)
        if not wanted.added_lines:
            return page
        return improve(page, scan, lambda text: self._wiki.auditor.format.page(result.slug, text).line_edits())

    def repairs_of(self, page: ScannedPage) -> tuple[Repair, ...]:
        """Empty if a rescan fails, as `fix` then leaves the page alone."""
        try:
            return self.repaired(page.result, page.text).repairs if self.has_work_in(page.result) else ()
        except HarnessError:
            return ()

    def _scan(self, result: PageResult, text: str) -> list[Finding]:
        if result.digest != cache.digest(text):
            result = self._wiki.scan_text(result.slug, text)
        if result.problems:
            raise HarnessError(result.problems[0].cause)
        return result.findings


def stored_text(path: Path) -> str:
    """With the file's own BOM and line endings."""
    try:
        return read_page_file(path).decode()
    except (OSError, UnicodeDecodeError) as error:
        raise HarnessError(f"{path}: {cause_of(error)}") from None
