"""Issues over time, from the ledger."""

import bisect
import datetime
import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from memex_harness.store.issue import FIXED, OPEN, Issue

_HOUR, _DAY = datetime.timedelta(hours=1), datetime.timedelta(days=1)
_FEWEST_PERIODS, _MOST_PERIODS = 12, 48


@dataclass(frozen=True)
class Period:
    label: str
    opened: int
    fixed: int
    # At its end.
    still_open: int


def history(issues: Iterable[Issue], now: float) -> list[Period]:
    """Hours, days or runs of days, in local time, up to now. Dismissed issues never were issues, and are left out."""
    real = [issue for issue in issues if issue.status in (OPEN, FIXED) and issue.finding.rank and issue.opened]
    if not real:
        return []
    # A clock that was wrong, or an edited time, must not put a repair before its issue or after today.
    opened = [min(max(issue.opened or 0, 0), now) for issue in real]
    fixed = [
        min(max(issue.closed or 0, at), now) for issue, at in zip(real, opened, strict=True) if issue.status == FIXED
    ]
    starts, pattern = _periods(min(opened), now)
    edges = [start.timestamp() for start in starts]
    ups, downs = (_counts(times, edges) for times in (opened, fixed))
    levels = itertools.accumulate(up - down for up, down in zip(ups, downs, strict=True))
    return list(map(Period, (start.strftime(pattern) for start in starts), ups, downs, levels))


def _periods(first: float, now: float) -> tuple[list[datetime.datetime], str]:
    begin, end = (datetime.datetime.fromtimestamp(at).replace(minute=0, second=0, microsecond=0) for at in (first, now))
    step, pattern = _HOUR, "%m-%d %H:00"
    if end - begin >= _MOST_PERIODS * _HOUR:
        begin, end = begin.replace(hour=0), end.replace(hour=0)
        step, pattern = _DAY * ((end - begin).days // (_MOST_PERIODS - 1) + 1), "%Y-%m-%d"
    count = (end - begin) // step + 1
    return [begin + step * number for number in range(min(0, count - _FEWEST_PERIODS), count)], pattern


def _counts(times: list[float], edges: list[float]) -> list[int]:
    counts = [0] * len(edges)
    for time in times:
        counts[max(0, bisect.bisect_right(edges, time) - 1)] += 1
    return counts
