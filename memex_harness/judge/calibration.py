"""From what an engine says of a claim to how far it can be believed."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import orjson

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.judge.questions import Inquiry, Opinion, from_log_odds, log_odds
from memex_harness.languages import Language
from memex_harness.settings.judge import JudgeSettings
from memex_harness.settings.sources import default_config_path
from memex_harness.store.files import replace_file
from memex_harness.store.lock import folder_lock
from memex_harness.store.readings import NEVER, Bands
from memex_harness.text.encoding import decode

Direction = Literal["cleared", "confirmed"]
DIRECTIONS: tuple[Direction, ...] = ("cleared", "confirmed")
SHIPPED = Path(__file__).with_name("calibration.json")
_VERSION = 1
# In log-odds. However low the threshold, even odds settle nothing.
_LEAST_MARGIN = 0.05
# A sentence that names no place has no lexical score to weigh. In a calibrated model's own log-odds, it is cleared from
# this entailment at the usual threshold, and doubted from this contradiction.
_ENTAILED, _CONTRADICTED, _USUAL_THRESHOLD = 2.0, 3.0, 0.8


def features_of(opinion: Opinion, inquiry: Inquiry) -> dict[str, float]:
    known = {"answer": opinion.support, "lexical": inquiry.claim.support if inquiry.claim else None}
    odds = {name: 0.0 if share is None else log_odds(share) for name, share in known.items()}
    return {"bias": 1.0} | odds | opinion.signals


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

    def odds(self, opinion: Opinion, inquiry: Inquiry) -> float:
        odds = sum(self.weights.get(name, 0) * value for name, value in features_of(opinion, inquiry).items())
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

    def lean(self, opinion: Opinion, inquiry: Inquiry) -> Leaning:
        odds = self.odds(opinion, inquiry)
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

    def lean(self, opinion: Opinion, inquiry: Inquiry) -> Leaning:
        return self._for(opinion.model, inquiry.language).lean(opinion, inquiry)

    def reading(self, opinion: Opinion, inquiry: Inquiry) -> tuple[float, Bands]:
        """The probability that the passage backs the claim, and what is to be done at each probability."""
        calibration = self._for(opinion.model, inquiry.language)
        if inquiry.claim and inquiry.claim.grounds and calibration.overrules_scan:
            # That its excerpts do not entail it is no ground for doubt, so only a contradiction scores below a half.
            clear_from = from_log_odds(
                max(_LEAST_MARGIN, _ENTAILED + log_odds(self._threshold) - log_odds(_USUAL_THRESHOLD))
            )
            is_contradicted = opinion.signals["contradiction"] >= _CONTRADICTED
            score = 0.0 if is_contradicted else max(0.5, opinion.support or 0)
            return score, Bands(clear_from=round(clear_from, 4), raise_below=0.5)
        bands = calibration.bands(self._threshold, may_confirm=opinion.may_confirm)
        return from_log_odds(calibration.odds(opinion, inquiry)), bands

    def switched_off(self, model: str, language: Language) -> list[str]:
        """What not even the model's surest answer will do."""
        calibration = self._for(model, language)
        surest = sum(calibration.weights.get(name, 0) for name in ("answer", "lexical")) * log_odds(1)
        margins = surest + calibration.weights.get("bias", 0), surest - calibration.weights.get("bias", 0)
        return [
            verb
            for verb, direction, margin in zip(("clear", "confirm"), DIRECTIONS, margins, strict=True)
            if margin - calibration.discounts.get(direction, math.inf) < log_odds(self._threshold)
        ]

    def _for(self, model: str, language: Language) -> Calibration:
        return self._known.get((model, language), _UNMEASURED_LOCAL if model.startswith("local:") else _AT_ITS_WORD)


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
