"""Repairs scanned pages in memory, for `fix` and `report`."""

import functools
from pathlib import Path

from memex_harness import cache
from memex_harness.api import Wiki
from memex_harness.audit.repair import Choice, Repair, RepairedPage, can_repair, repair
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import Finding
from memex_harness.formats.catalog import read_page_file
from memex_harness.output.scanned_page import ScannedPage


class PageRepairer:
    def __init__(self, wiki: Wiki, likely: bool, is_chosen: Choice = bool) -> None:
        self._wiki, self._likely, self._is_chosen = wiki, likely, is_chosen

    def has_work_in(self, result: PageResult) -> bool:
        # With a chapter missing, nobody can say that a quote stands in just one paragraph.
        is_safe = self._wiki.auditor.catalog.sources_complete and not result.problems
        return is_safe and any(can_repair(found, self._likely) and self._is_chosen(found) for found in result.findings)

    def warm_up(self) -> None:
        """Loads what a scan needs, so that workers forked afterwards share it."""
        self._wiki.scan_text("", "")

    def repaired(self, result: PageResult, stored: str) -> RepairedPage:
        return repair(stored, functools.partial(self._scan, result), self._likely, self._is_chosen)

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
