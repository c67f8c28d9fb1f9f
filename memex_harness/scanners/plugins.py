"""The user's scanners: Python entry points, and external commands."""

import contextlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness.errors import HarnessError, cause_of
from memex_harness.findings import Finding
from memex_harness.scanners.base import Evidence, PageScanner
from memex_harness.settings.tables import ScanSettings

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from memex_harness.formats.page import Page

ENTRY_POINT_GROUP = "memex_harness.scanners"


def plugin_scanners(settings: ScanSettings) -> list[PageScanner]:
    scanners: list[PageScanner] = []
    for entry in _entry_points():
        if entry.name not in settings.disabled:
            try:
                scanners.append(entry.load()())
            except Exception as error:
                scanners.append(_Unloadable(entry.name, f"{entry.value} could not be loaded: {cause_of(error)}"))
    if settings.commands:
        from memex_harness.scanners.external import ExternalScanner

        scanners += map(ExternalScanner, settings.commands)
    return scanners


def _entry_points() -> "list[EntryPoint]":
    if not any(map(_may_declare_one, map(Path, sys.path))):
        return []
    from importlib.metadata import entry_points

    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name)


def _may_declare_one(place: Path) -> bool:
    """Asking `importlib.metadata` is a tenth of a quick command's time, and few users have a plug-in."""
    with contextlib.suppress(OSError):
        if not place.is_file() and place.suffix != ".egg":
            return any(
                ENTRY_POINT_GROUP.encode() in file.read_bytes() for file in place.glob("*-info/entry_points.txt")
            )
    return True


@dataclass(frozen=True)
class _Unloadable:
    """Fails on every page, so that the other scanners still run and none of this one's issues is closed."""

    name: str
    cause: str

    def scan(self, page: "Page", evidence: Evidence) -> list[Finding]:
        raise HarnessError(self.cause)
