"""The user's scanners: Python entry points, and external commands."""

from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import Finding
from memex_harness.scanners.base import Evidence, PageScanner
from memex_harness.settings.tables import ScanSettings

if TYPE_CHECKING:
    from memex_harness.formats.page import Page

ENTRY_POINT_GROUP = "memex_harness.scanners"


def plugin_scanners(settings: ScanSettings) -> list[PageScanner]:
    scanners: list[PageScanner] = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        if entry.name not in settings.disabled:
            try:
                scanners.append(entry.load()())
            except Exception as error:
                scanners.append(_Unloadable(entry.name, f"{entry.value} could not be loaded: {cause_of(error)}"))
    if settings.commands:
        from memex_harness.scanners.external import ExternalScanner

        scanners += map(ExternalScanner, settings.commands)
    return scanners


@dataclass(frozen=True)
class _Unloadable:
    """Fails on every page, so that the other scanners still run and none of this one's issues is closed."""

    name: str
    cause: str

    def scan(self, page: "Page", evidence: Evidence) -> list[Finding]:
        raise HarnessError(self.cause)
