"""Joins the model's signals and the support score into one probability, fitted to several labelled wikis."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from memex_harness.errors import HarnessError
from memex_harness.formats.claims import SourcedClaim
from memex_harness.judge.calibration import Calibration
from memex_harness.judge.engines.base import Engine
from memex_harness.judge.evaluation import sample, scored_claims
from memex_harness.judge.fitting import LEAST_CLAIMS, Sample, can_fit, table_of
from memex_harness.judge.questions import from_log_odds, log_odds
from memex_harness.scoring.fitting import band_counts
from memex_harness.scoring.labels import Label
from memex_harness.scoring.regression import fit_logistic
from memex_harness.scoring.scorer import Scorer
from memex_harness.text.language import Language

_RIDGE = 3.0
# The shares of the median wiki's good citations that may be flagged, doubted for their score, and doubted as
# contradicted.
_FLAGGED, _LOW_SCORING, _CONTRADICTED = 0.005, 0.08, 0.06
# No wiki weighs more than this many claims.
_LARGEST_WIKI = 250


class ReadWikis:
    """What the local engine made of each wiki's labelled claims."""

    def __init__(self, samples: Mapping[str, Sequence[Sample]], threshold: float) -> None:
        self._wikis = {name: [each for each in wiki if each.opinion.signals] for name, wiki in samples.items()}
        self._threshold = threshold

    @classmethod
    def read(
        cls,
        engine: Engine,
        labelled: Mapping[str, Sequence[tuple[SourcedClaim, Label]]],
        scorers: Mapping[str, Scorer],
        threshold: float,
        progress: Callable[[int, int], object],
    ) -> Self:
        """A wiki's scorer should be one that was fitted without it, or its scores will be trusted too far."""
        claims = [pair for name, wiki in labelled.items() for pair in scored_claims(wiki, scorers[name])]
        read = iter(sample(engine, claims, progress)[0])
        samples = {
            name: [replace(next(read), is_contradicted=label["label"].lower() == "contradicted") for _, label in wiki]
            for name, wiki in labelled.items()
        }
        return cls(samples, threshold)

    def calibrations(self, without: str | None = None) -> dict[tuple[str, Language], Calibration]:
        """One fit serves every model and language, since there are too few wikis of each to fit them apart."""
        fitted = self._fit(without)
        return {(each.opinion.model, each.claim.language): fitted for wiki in self._wikis.values() for each in wiki}

    def held_out(self) -> dict[str, dict[str, float]]:
        """Each wiki's counts under a calibration that was fitted without it."""
        figures = {}
        for name, wiki in self._wikis.items():
            calibration = self._fit(without=name)
            bands = calibration.bands(self._threshold)
            scores = np.array([from_log_odds(calibration.odds(each.opinion, each.claim)) for each in wiki])
            good = np.array([each.supported for each in wiki], bool)
            figures[name] = band_counts(scores, good, bands.confirm_below, bands.clear_from)
        return figures

    def _fit(self, without: str | None) -> Calibration:
        wikis = [wiki for name, wiki in self._wikis.items() if name != without]
        # A contradicted claim is mostly in its passage's own words, and would teach that shared words say nothing.
        taught = [[each for each in wiki if not each.is_contradicted] for wiki in wikis]
        samples = [each for wiki in taught for each in wiki]
        if not can_fit(samples):
            raise HarnessError(
                f"with any one wiki left out, the others need {LEAST_CLAIMS} claims that the model can read, "
                "of both labels"
            )
        names, table = table_of(samples)
        counts = np.array([min(1, _LARGEST_WIKI / len(wiki)) for wiki in taught for _ in wiki])
        fitted = fit_logistic(table, np.array([each.supported for each in samples]), _RIDGE, counts)
        joined = Calibration(dict(zip(names, fitted.round(3).tolist(), strict=True)), {})

        def edge(share: float, measure: Callable[[Sample], float]) -> float:
            return _median_quantile(([measure(each) for each in wiki if each.supported] for wiki in wikis), share)

        def odds(each: Sample) -> float:
            return joined.odds(each.opinion, each.claim)

        gate = log_odds(self._threshold)
        return Calibration(
            joined.weights,
            {"cleared": round(edge(_LOW_SCORING, odds) - gate, 3), "confirmed": round(-edge(_FLAGGED, odds) - gate, 3)},
            f"{sum(map(len, wikis))} claims of {len(wikis)} wikis",
            overrules_scan=True,
            contradicted_from=round(edge(1 - _CONTRADICTED, lambda each: each.opinion.signals["contradiction"]), 2),
        )


def _median_quantile(groups: Iterable[list[float]], share: float) -> float:
    return float(np.median([np.quantile(values, share) for values in groups if values]))
