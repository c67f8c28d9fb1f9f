"""Measures an engine on labelled claims, and fits its calibration to them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.labelled import labelled_claims
from memex_harness.errors import HarnessError
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.index.postings import Floats
from memex_harness.judge.calibration import DIRECTIONS, Calibration, Calibrations, Direction, Leaning, features_of
from memex_harness.judge.engines.base import Engine, EngineError
from memex_harness.judge.questions import Inquiry, Opinion, from_log_odds, log_odds
from memex_harness.languages import Language
from memex_harness.scoring.assessment import assess
from memex_harness.scoring.fitting import band_counts
from memex_harness.scoring.labels import Label
from memex_harness.scoring.regression import fit_logistic
from memex_harness.scoring.scorer import Scorer
from memex_harness.settings.judge import JudgeSettings

LEAST_CLAIMS = 40
_FOLDS = 10
_RIDGE, _RIDGE_OVER_WIKIS = 1.0, 3.0
# On one set of doubts, a direction is trusted as far as held-out claims show it to be right this often.
_PRECISION, _LEAST_DECISIONS = 0.9, 10
# On whole wikis, these shares of the median one's good citations may be flagged, doubted for their score, and doubted
# as contradicted.
_FLAGGED, _LOW_SCORING, _CONTRADICTED = 0.005, 0.08, 0.06
# No wiki weighs more than this many claims.
_LARGEST_WIKI = 250


@dataclass(frozen=True, slots=True)
class Trial:
    """A labelled claim, and what an engine said of it."""

    inquiry: Inquiry
    is_backed: bool
    is_contradicted: bool = False
    opinion: Opinion = Opinion()  # noqa: RUF009


def trials_in(labels: Sequence[Label], auditor: Callable[[], Auditor], scorer: Scorer) -> list[Trial]:
    """Labels give either a claim and its passage, or a place in the wiki."""
    if "claim" not in labels[0].fields and "page" in labels[0].fields:
        return trials_of(list(labelled_claims(auditor(), labels)), scorer)
    passages = {text: at for at, text in enumerate(dict.fromkeys(label["passage"] for label in labels))}
    corpus = Corpus.of(Paragraph(str(at), text, chapter=str(at)) for text, at in passages.items())

    def sourced(label: Label) -> SourcedClaim:
        preceding, title = label.fields.get("preceding", ""), label.fields.get("title")
        claim = Claim(label["claim"], (0, 0), lead=preceding, preceding=preceding)
        return SourcedClaim(claim, (title,) if title else (), [corpus[passages[label["passage"]]]], corpus)

    return trials_of([(sourced(label), label) for label in labels], scorer)


def trials_of(labelled: Sequence[tuple[SourcedClaim, Label]], scorer: Scorer) -> list[Trial]:
    """Each claim gets its lexical score."""
    trials = []
    for assessed, (sourced, label) in zip(assess([sourced for sourced, _ in labelled], scorer), labelled, strict=True):
        support = label.number("support") if "support" in label.fields else assessed.probability
        if not 0 <= support <= 1:
            raise HarnessError(f"{label.place}: support is not a number from 0 to 1")
        title, words = next(iter(sourced.subject), ""), sourced.claim
        claim = CheckedClaim(
            slug=title, title=title, text=words.text, passage=sourced.given, preceding=words.preceding, support=support
        )
        trials.append(Trial(Inquiry.about(claim), label.is_supported, label["label"].lower() == "contradicted"))
    return trials


def heard_by(engine: Engine, trials: Sequence[Trial], progress: Callable[[int, int], object]) -> list[Trial]:
    heard: list[Trial] = []
    for request in engine.requests([trial.inquiry for trial in trials]):
        progress(len(heard), len(trials))
        for reply in engine.answer(request):
            if isinstance(reply, EngineError):
                raise reply
            heard.append(replace(trials[len(heard)], opinion=reply))
    return heard


def evaluate(trials: Sequence[Trial], settings: JudgeSettings) -> tuple[dict[str, Any], Calibration | None]:
    """The figures of one language, and a new calibration if there are enough claims of both kinds for one."""
    answered, threshold = [trial for trial in trials if trial.opinion.probabilities], settings.threshold
    in_force = Calibrations(settings)
    figures = {
        "model": answered[0].opinion.model if answered else None,
        "claims": len(trials),
        "supported": sum(trial.is_backed for trial in trials),
        "abstained": len(trials) - len(answered),
        "now": _tally([(in_force.lean(each.opinion, each.inquiry), each) for each in answered], threshold),
        "calibrated": None,
    }
    if not _can_fit(answered):
        return figures, None
    held_out: list[tuple[Leaning, Trial]] = []
    for fold in _folds(len(answered)):
        calibration = fit_to_doubts([answered[at] for at in (~fold).nonzero()[0].tolist()], threshold)
        held = (answered[at] for at in fold.nonzero()[0].tolist())
        held_out += [(calibration.lean(each.opinion, each.inquiry), each) for each in held]
    return figures | {"calibrated": _tally(held_out, threshold)}, fit_to_doubts(answered, threshold)


def fit_to_doubts(trials: Sequence[Trial], threshold: float) -> Calibration:
    """It settles the scan's doubts, but raises none."""
    backed, held_out = np.array([trial.is_backed for trial in trials]), np.zeros(len(trials))
    for fold in _folds(len(trials)):
        rest = _weighed([trials[at] for at in (~fold).nonzero()[0].tolist()], _RIDGE)
        held_out[fold] = [rest.odds(trials[at].opinion, trials[at].inquiry) for at in fold.nonzero()[0].tolist()]
    discounts: dict[Direction, float] = {}
    for direction, margins, right in zip(DIRECTIONS, (held_out, -held_out), (backed, ~backed), strict=True):
        allowed = direction == "cleared" or trials[0].opinion.may_confirm
        if allowed and (discount := _discount(margins - log_odds(threshold), right)) is not None:
            discounts[direction] = round(discount, 3)
    return replace(_weighed(trials, _RIDGE), discounts=discounts, fitted_on=f"{len(trials)} claims")


def fit_to_wikis(wikis: Iterable[Sequence[Trial]], threshold: float) -> dict[tuple[str, Language], Calibration]:
    """For the local model, on random samples of whole wikis. There are too few of those to fit each language apart."""
    read = [[trial for trial in wiki if trial.opinion.signals] for wiki in wikis]
    # A contradicted claim is mostly in its passage's own words, and would teach that shared words say nothing.
    taught = [[trial for trial in wiki if not trial.is_contradicted] for wiki in read]
    if not _can_fit(trials := [trial for wiki in taught for trial in wiki]):
        needed = f"{LEAST_CLAIMS} claims that the model can read, of both labels"
        raise HarnessError(f"with any one wiki left out, the others need {needed}")
    counts = np.array([min(1, _LARGEST_WIKI / len(wiki)) for wiki in taught for _ in wiki])
    weighed, gate = _weighed(trials, _RIDGE_OVER_WIKIS, counts), log_odds(threshold)

    def edge(share: float, measure: Callable[[Trial], float]) -> float:
        good = ([measure(trial) for trial in wiki if trial.is_backed] for wiki in read)
        return float(np.median([np.quantile(values, share) for values in good if values]))

    clear, confirm = (
        edge(at, lambda each: weighed.odds(each.opinion, each.inquiry)) for at in (_LOW_SCORING, _FLAGGED)
    )
    fitted = Calibration(
        weighed.weights,
        {"cleared": round(clear - gate, 3), "confirmed": round(-confirm - gate, 3)},
        f"{sum(map(len, read))} claims of {len(read)} wikis",
        overrules_scan=True,
        contradicted_from=round(edge(1 - _CONTRADICTED, lambda each: each.opinion.signals["contradiction"]), 2),
    )
    return {(trial.opinion.model, trial.inquiry.language): fitted for trial in trials}


def held_out_wikis(wikis: Mapping[str, Sequence[Trial]], threshold: float) -> dict[str, dict[str, float]]:
    """Each wiki's counts under a calibration that was fitted without it."""
    figures = {}
    for name, wiki in wikis.items():
        calibration, *_ = fit_to_wikis((wikis[other] for other in wikis if other != name), threshold).values()
        read, bands = [trial for trial in wiki if trial.opinion.signals], calibration.bands(threshold)
        scores = np.array([from_log_odds(calibration.odds(trial.opinion, trial.inquiry)) for trial in read])
        good = np.array([trial.is_backed for trial in read], bool)
        figures[name] = band_counts(scores, good, bands.confirm_below, bands.clear_from)
    return figures


def _can_fit(trials: Sequence[Trial]) -> bool:
    good = sum(trial.is_backed for trial in trials)
    return len(trials) >= LEAST_CLAIMS and min(good, len(trials) - good) >= LEAST_CLAIMS // 8


def _weighed(trials: Sequence[Trial], ridge: float, counts: Floats | None = None) -> Calibration:
    """Only the weights."""
    rows = [features_of(trial.opinion, trial.inquiry) for trial in trials]
    names = sorted({name for row in rows for name in row})
    table = np.array([[row.get(name, 0) for name in names] for row in rows])
    weights = fit_logistic(table, np.array([trial.is_backed for trial in trials]), ridge, counts).round(3).tolist()
    return Calibration({name: weight for name, weight in zip(names, weights, strict=True) if weight}, {})


def _tally(leanings: Sequence[tuple[Leaning, Trial]], threshold: float) -> dict[str, int]:
    """In each direction, how many claims are acted on and how many of them rightly."""
    passed = [(leaning.direction, trial.is_backed) for leaning, trial in leanings if leaning.confidence >= threshold]
    counts: dict[str, int] = {}
    for direction in DIRECTIONS:
        counts[direction] = sum(said == direction for said, _ in passed)
        counts[f"{direction}_rightly"] = passed.count((direction, direction == "cleared"))
    return counts


def _folds(count: int) -> list[NDArray[np.bool_]]:
    places = np.random.default_rng(0).permutation(count) % _FOLDS
    return [places == fold for fold in range(_FOLDS)]


def _discount(margins: Floats, right: NDArray[np.bool_]) -> float | None:
    """The least that, taken off the margins, leaves only claims over the threshold that are right often enough."""
    order = np.argsort(-margins, kind="stable")[: int((margins >= 0).sum())]
    taken = np.arange(1, len(order) + 1)
    # One more error than was seen, since a lucky run is no proof.
    enough = (np.cumsum(right[order]) / (taken + 1) >= _PRECISION) & (taken >= _LEAST_DECISIONS)
    if not enough.any():
        return None
    return 0.0 if enough[-1] else float(margins[order[enough.nonzero()[0][-1]]])
