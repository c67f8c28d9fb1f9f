"""The scanners that come with the harness."""

from memex_harness.scanners.base import PageScanner
from memex_harness.scanners.coverage import CoverageScanner
from memex_harness.scanners.pns import PnScanner
from memex_harness.scanners.quotes import CitationScanner
from memex_harness.settings.scan import ScanSettings


def memex_scanners(settings: ScanSettings) -> list[PageScanner]:
    return [CitationScanner(), PnScanner(), CoverageScanner()]
