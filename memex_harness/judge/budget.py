"""What a run and a day may spend: claims put to the engines, and money."""

import datetime
import math
from pathlib import Path

from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.settings.judge import BudgetSettings
from memex_harness.store.records import Record, read_records, write_records

_FILE = "deep_spending.jsonl"


class Budget:
    """Spending is written down before the question is asked, so a crash cannot reset it."""

    def __init__(self, layout: Layout, settings: BudgetSettings, folder: Path | None) -> None:
        """The day's total is that of `deep`, in the wiki, and of `scan --deep`, in the cache.

        `folder` is the one to write in; with None, nothing is written.
        """
        self._today = datetime.date.today().isoformat()
        self._path = folder / _FILE if folder else None
        earlier = {place: self._spent_today(place / _FILE) for place in (layout.harness_dir, layout.cache_dir)}
        self._earlier_here = earlier[folder] if folder else (0, 0.0)
        claims, cost = map(sum, zip(*earlier.values(), strict=True))
        self._claim_limit = max(0, min(settings.claims_per_run, settings.claims_per_day - int(claims)))
        self._cost_limit = max(0, min(settings.cost_per_run, settings.cost_per_day - cost))
        self.claims, self.cost = 0, 0.0

    @property
    def claims_left(self) -> int:
        return self._claim_limit - self.claims

    @property
    def money_left(self) -> float:
        return round(self._cost_limit - self.cost, 9)

    def questions_left(self, price: float) -> float:
        return math.floor(self.money_left / price + 1e-6) if price else math.inf

    def spend(self, claims: int, cost: float) -> None:
        self.claims += claims
        self.cost = round(self.cost + cost, 9)
        if self._path and (claims or cost):
            total = {"claims": self._earlier_here[0] + self.claims, "cost": round(self._earlier_here[1] + self.cost, 9)}
            write_records(self._path, [{"day": self._today} | total])

    def _spent_today(self, path: Path) -> tuple[int, float]:
        days, problems = read_records(path, _parsed)
        for problem in problems:
            log.warning("spending_unreadable", place=problem.place, cause=problem.cause)
        return dict(days).get(self._today, (0, 0.0))


def _parsed(record: Record) -> tuple[str, tuple[int, float]]:
    return str(record["day"]), (int(record["claims"]), float(record["cost"]))
