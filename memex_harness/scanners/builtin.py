"""The scanners that come with the harness."""

from memex_harness.scanners.base import PageScanner
from memex_harness.scanners.entities import EntityScanner
from memex_harness.scanners.facts import FactScanner
from memex_harness.scanners.pns import PnScanner
from memex_harness.scanners.quotes.scanner import CitationScanner
from memex_harness.scanners.sentences import SentenceScanner
from memex_harness.scanners.structure import StructureScanner
from memex_harness.scanners.support import CoverageScanner, SupportScanner
from memex_harness.scanners.times import TimeScanner
from memex_harness.scanners.unchecked import UncheckedTextScanner
from memex_harness.settings.tables import ScanSettings


def citation_scanners(settings: ScanSettings) -> list[PageScanner]:
    """The surest first, since of two that fault the same words the earlier is heard."""
    claims = SupportScanner() if settings.rule == "support" else CoverageScanner()
    details: list[PageScanner] = [FactScanner(), TimeScanner(), EntityScanner(), SentenceScanner()]
    return [CitationScanner(), claims, PnScanner(), *details, StructureScanner(), UncheckedTextScanner()]


def timeline_scanners() -> list[PageScanner]:
    from memex_harness.scanners.timeline.claims import TimelineClaimScanner
    from memex_harness.scanners.timeline.edited import TimelineEditScanner
    from memex_harness.scanners.timeline.housekeeping import HousekeepingScanner

    # A page that has both citations and a timeline gets both lists, in which no name may come twice.
    unchecked = UncheckedTextScanner("timeline_unchecked")
    return [TimelineEditScanner(), TimelineClaimScanner(), HousekeepingScanner(), unchecked]
