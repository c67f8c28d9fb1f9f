"""From what an engine says of a claim to how far it can be believed."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import orjson

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.judge.questions import Abstention, Answer, CitedClaim, from_log_odds, log_odds
from memex_harness.settings.judge import JudgeSettings
from memex_harness.settings.sources import default_config_path
from memex_harness.store.files import replace_file
from memex_harness.store.lock import folder_lock
from memex_harness.store.readings import NEVER, Bands
from memex_harness.text.encoding import decode
from memex_harness.text.language import Language

Direction = Literal["cleared", "confirmed"]
DIRECTIONS: tuple[Direction, ...] = ("cleared", "confirmed")
SHIPPED = Path(__file__).with_name("calibration.json")
_VERSION = 1
# In log-odds. However low the threshold, even odds settle nothing.
_LEAST_MARGIN = 0.05


@dataclass(frozen=True, slots=True, kw_only=True)
class Opinion:
    """What one engine said of one claim, before calibration."""

    model: str = ""
    # Its probability that the passage backs the claim; None if it abstained.
    support: float | None = None
    signals: dict[str, float] = field(default_factory=dict)
    may_confirm: bool = True
    asks: int = 1
    reason: str = ""
    evidence: str = ""
    unbacked: str = ""
    correct_pn: str = ""

    @classmethod
    def of(cls, reply: Answer | Abstention) -> Self:
        if isinstance(reply, Abstention):
            return cls(reason=reply.reason)
        carried = "model", "signals", "may_confirm", "reason", "evidence", "unbacked", "correct_pn"
        return cls(support=reply.probabilities["true"], **{name: getattr(reply, name) for name in carried})

    def averaged(self, again: "Opinion") -> "Opinion":
        """An abstention on the second asking counts as a coin toss."""
        first, second = (0.5 if opinion.support is None else opinion.support for opinion in (self, again))
        surer = self if abs(first - 0.5) >= abs(second - 0.5) else again
        return replace(surer, support=(first + second) / 2, asks=2)

    def features(self, claim: CitedClaim) -> dict[str, float]:
        known = {"answer": self.support, "lexical": claim.support}
        odds = {name: 0.0 if share is None else log_odds(share) for name, share in known.items()}
        return {"bias": 1.0} | odds | self.signals


@dataclass(frozen=True, slots=True)
class Leaning:
    direction: Direction
    confidence: float


@dataclass(frozen=True, slots=True)
class Calibration:
    """For one model in one language."""

    # The weighted sum of an opinion's features is the log-odds that the passage backs the claim.
    weights: dict[str, float]
    # For each direction, the log-odds taken off its confidence. In one that is left out, the engine abstains.
    discounts: dict[Direction, float]
    fitted_on: str = ""
    # Whether it was fitted on all kinds of claim, and not only on the scan's doubts.
    overrules_scan: bool = False
    # From this `contradiction` signal, a claim is at best doubtful. The model sees one in too many good claims for
    # it to be a fault, but nothing else shows a claim that is false in its passage's own words.
    contradicted_from: float | None = None

    def odds(self, opinion: Opinion, claim: CitedClaim) -> float:
        odds = sum(self.weights.get(name, 0) * value for name, value in opinion.features(claim).items())
        edge, contradiction = self.contradicted_from, opinion.signals.get("contradiction")
        return min(0.0, odds) if edge is not None and contradiction is not None and contradiction >= edge else odds

    def bands(self, threshold: float, *, may_confirm: bool = True) -> Bands:
        """The probabilities at which a leaning's confidence reaches the threshold."""
        sure = {
            direction: from_log_odds(max(_LEAST_MARGIN, log_odds(threshold) + discount))
            for direction, discount in self.discounts.items()
        }
        low = round(1 - sure.get("confirmed", 1), 4) if may_confirm else 0.0
        high = round(sure.get("cleared", NEVER), 4)
        if self.overrules_scan and high != NEVER:
            # A claim that passed the scan never becomes an issue on this model's word alone, and one that the scan
            # flagged stays so unless it is more likely backed than not.
            return Bands(low, high, raise_below=high, withdraw_from=round(from_log_odds(_LEAST_MARGIN), 4))
        return Bands(low, high)

    def lean(self, opinion: Opinion, claim: CitedClaim) -> Leaning:
        odds = self.odds(opinion, claim)
        direction: Direction = "cleared" if odds >= 0 else "confirmed"
        if not odds or direction not in self.discounts or (direction == "confirmed" and not opinion.may_confirm):
            return Leaning(direction, 0.5)
        return Leaning(direction, round(from_log_odds(max(0, abs(odds) - self.discounts[direction])), 4))


_AT_ITS_WORD = Calibration({"answer": 1}, {"cleared": 0, "confirmed": 0})
# Small models are overconfident, and wrong more often than right when they accuse.
_UNMEASURED_LOCAL = Calibration({"answer": 0.5}, {"cleared": 0})


class Calibrations:
    """Those that come with the program, overridden by the operator's."""

    def __init__(self, settings: JudgeSettings) -> None:
        self.path = (settings.calibration_file or default_config_path().with_name(SHIPPED.name)).expanduser()
        self._known = _read(SHIPPED) | _read(self.path)
        self._threshold = settings.threshold

    @property
    def version(self) -> str:
        """Changes with whatever would make `reading` answer differently."""
        return digest(repr((self._known, self._threshold)))

    def lean(self, opinion: Opinion, claim: CitedClaim) -> Leaning | None:
        return None if opinion.support is None else self._for(opinion, claim).lean(opinion, claim)

    def reading(self, opinion: Opinion, claim: CitedClaim) -> tuple[float | None, Bands]:
        """The probability that the passage backs the claim, and what is to be done at each probability."""
        if opinion.support is None:
            return None, Bands()
        calibration = self._for(opinion, claim)
        bands = calibration.bands(self._threshold, may_confirm=opinion.may_confirm)
        return from_log_odds(calibration.odds(opinion, claim)), bands

    def _for(self, opinion: Opinion, claim: CitedClaim) -> Calibration:
        unmeasured = _UNMEASURED_LOCAL if opinion.model.startswith("local:") else _AT_ITS_WORD
        return self._known.get((opinion.model, claim.language), unmeasured)


def save_calibrations(path: Path, fitted: Mapping[tuple[str, Language], Calibration]) -> None:
    """By model and language. Those that the file has for others are kept."""
    entries = [
        {"model": model, "language": language} | asdict(calibration)
        for (model, language), calibration in sorted((_read(path) | dict(fitted)).items())
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    style = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    with folder_lock(path.parent):
        replace_file(path, orjson.dumps({"version": _VERSION, "calibrations": entries}, option=style))


def _read(path: Path) -> dict[tuple[str, Language], Calibration]:
    if not path.exists():
        return {}
    try:
        stored = orjson.loads(decode(path.read_bytes()))
        if stored["version"] != _VERSION:
            raise HarnessError(f"it has version {stored['version']}, and this release reads {_VERSION}")
        return {(entry["model"], entry["language"]): _calibration(entry) for entry in stored["calibrations"]}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, HarnessError) as error:
        raise HarnessError(f"{path}: not a calibration file: {cause_of(error)}") from None


def _calibration(entry: dict[str, Any]) -> Calibration:
    weights = {name: float(weight) for name, weight in entry["weights"].items()}
    discounts = {name: float(entry["discounts"][name]) for name in DIRECTIONS if name in entry["discounts"]}
    edge = None if entry.get("contradicted_from") is None else float(entry["contradicted_from"])
    return Calibration(weights, discounts, entry.get("fitted_on", ""), entry.get("overrules_scan") is True, edge)
