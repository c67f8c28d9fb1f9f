"""The scanners that hold compiled truth to its timeline."""

from memex_harness.scanners.base import PageScanner
from memex_harness.scanners.timeline.claims import TimelineClaimScanner
from memex_harness.scanners.timeline.edited import TimelineEditScanner
from memex_harness.scanners.timeline.housekeeping import HousekeepingScanner

TIMELINE_SCANNERS: tuple[PageScanner, ...] = (TimelineEditScanner(), TimelineClaimScanner(), HousekeepingScanner())
