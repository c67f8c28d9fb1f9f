"""What questions cost, and what a run and a day may spend."""

import datetime
import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.settings.judge import BudgetSettings, JudgeSettings, PriceSettings
from memex_harness.store.records import Record, read_records, write_records

if TYPE_CHECKING:
    from memex_harness.audit.results import PageResult

SPENDING_FILE = "deep_spending.jsonl"
# In dollars for a million tokens, until the operator gives their own: about what a strong hosted model costs.
HOSTED_PRICES = 3.0, 15.0
TOKENS_AN_ANSWER = 60
# In UTF-8, English and Chinese both come to about this.
_BYTES_A_TOKEN = 3.5
# A claim with its share of a request's passages and instructions. Real wikis take from 400 to 900.
_TOKENS_A_CLAIM = 550


def tokens_in(text: str) -> int:
    """An estimate, since each service has its own tokeniser."""
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_A_TOKEN)


@dataclass
class Meter:
    """An engine's prices, and what it has used so far by its service's own account."""

    per_question: float = 0.0
    per_million: tuple[float, float] = (0.0, 0.0)
    tokens: int = 0
    cost: float = 0.0
    replies: int = 0

    @classmethod
    def of(cls, settings: PriceSettings, usual: tuple[float, float] = (0, 0), usual_each: float = 0) -> "Meter":
        if settings.input_price is not None or settings.output_price is not None:
            asked, answered = settings.input_price, settings.output_price
            return cls(0, (usual[0] if asked is None else asked, usual[1] if answered is None else answered))
        return cls(usual_each, usual) if settings.cost_per_question is None else cls(settings.cost_per_question)

    def price(self, questions: int, sent: int, received: int | None = None) -> float:
        received = questions * TOKENS_AN_ANSWER if received is None else received
        return questions * self.per_question + (sent * self.per_million[0] + received * self.per_million[1]) / 1e6

    def record(self, questions: int, sent: object, received: object, cost: object = None) -> None:
        """The last three are as a service gave them, and so may be anything."""
        if _is_amount(sent) and isinstance(sent, int):
            answered = received if _is_amount(received) and isinstance(received, int) else 0
            self.tokens += sent + answered
            cost = cost if _is_amount(cost) else self.price(questions, sent, answered)
        if _is_amount(cost) and isinstance(cost, int | float):
            self.cost, self.replies = self.cost + cost, self.replies + 1


def _is_amount(value: object) -> bool:
    return type(value) in (int, float) and value >= 0  # type: ignore[operator]


class RoughPrice(NamedTuple):
    tokens: int
    dollars: float
    # Whether a plain `deep` asks any engine but the local model.
    is_set_up: bool


def rough_price(results: "Iterable[PageResult]", settings: JudgeSettings) -> RoughPrice:
    """Of having a hosted model read these pages' uncertain claims. It only counts; `deep --dry-run` measures."""
    claims = sum(finding.doubt is not None for result in results for finding in result.findings)
    dollars = Meter.of(settings.chat, HOSTED_PRICES).price(claims, claims * _TOKENS_A_CLAIM)
    return RoughPrice(claims * (_TOKENS_A_CLAIM + TOKENS_AN_ANSWER), dollars, settings.named_engines != ["local"])


class Budget:
    """A request's likely cost is written down before it is sent, so a crash cannot reset it."""

    def __init__(self, layout: Layout, settings: BudgetSettings, folder: Path) -> None:
        """The day's total is that of `deep`, in the wiki, and of `scan --deep`. `folder` is the one to write in."""
        self._today, self._path = datetime.date.today().isoformat(), folder / SPENDING_FILE
        earlier = {place: self._spent_today(place / SPENDING_FILE) for place in (layout.harness_dir, layout.state_dir)}
        self._earlier_here = earlier[folder]
        claims, cost = map(sum, zip(*earlier.values(), strict=True))
        self._claim_limit = max(0, min(settings.claims_per_run, settings.claims_per_day - int(claims)))
        self._cost_limit = max(0, min(settings.cost_per_run, settings.cost_per_day - cost))
        self.claims, self.cost = 0, 0.0

    @property
    def claims_left(self) -> int:
        return self._claim_limit - self.claims

    @property
    def money_left(self) -> float:
        return max(0, round(self._cost_limit - self.cost, 9))

    def spend(self, claims: int, cost: float) -> None:
        self.claims += claims
        self.cost = round(self.cost + cost, 9)
        if claims or cost:
            total = {"claims": self._earlier_here[0] + self.claims, "cost": round(self._earlier_here[1] + self.cost, 9)}
            write_records(self._path, [{"day": self._today} | total])

    def _spent_today(self, path: Path) -> tuple[int, float]:
        days, problems = read_records(path, _parsed)
        for problem in problems:
            log.warning("spending_unreadable", place=problem.place, cause=problem.cause)
        return dict(days).get(self._today, (0, 0.0))


def _parsed(record: Record) -> tuple[str, tuple[int, float]]:
    return str(record["day"]), (int(record["claims"]), float(record["cost"]))
