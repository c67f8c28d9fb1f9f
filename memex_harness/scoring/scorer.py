"""The probability that a passage backs a claim, and the paragraph that does if it does not."""

import functools
import math
from dataclasses import dataclass
from importlib.resources import files

import orjson

from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.index.passage import passage_of
from memex_harness.index.weighted_terms import Statement, WeightedTerms
from memex_harness.scoring.features import Features, Measurement, measure, rival_features
from memex_harness.text.language import has_han, language_of

_NEXT_TO_NOTHING = 0.2


@functools.cache
def _models() -> dict[str, dict[str, float]]:
    """Two logistic regressions, fitted by `benchmarks/fit_support.py`."""
    return dict(orjson.loads(files(__package__).joinpath("weights.json").read_bytes()))


def _probability(model: str, features: Features) -> float:
    weights = _models()[model]
    return 1 / (1 + math.exp(-weights["bias"] - sum(weights[name] * value for name, value in features.items())))


@dataclass(frozen=True, slots=True)
class Suggestion:
    paragraph: Paragraph
    sentence: str
    # That this is the paragraph which should have been cited.
    probability: float


class Support:
    def __init__(self, statement: Statement, cited: list[Paragraph], corpus: Corpus) -> None:
        self.cited, self.corpus = cited, corpus
        self.query = WeightedTerms(statement, corpus)

    @functools.cached_property
    def measurement(self) -> Measurement:
        return measure(self.query, self.cited, self.corpus)

    @functools.cached_property
    def probability(self) -> float:
        features = self.measurement.features
        if self.is_translation:
            return 0.5
        # The labels have too few claims with nothing in common, and no rival either, for the fit to learn this.
        ceiling = 1.0 if features["beyond_chance"] > _NEXT_TO_NOTHING or features["lead_gain"] > 0.3 else 0.2
        return round(min(ceiling, _probability("support", features)), 3)

    @property
    def is_translation(self) -> bool:
        """Shared words then say nothing either way."""
        claim, passage = self.query.statement.text, self.measurement.passage.text
        return bool(passage) and has_han(claim) != has_han(passage) and language_of(claim) != language_of(passage)

    @property
    def sentence(self) -> str:
        """The cited sentence that is most like the claim."""
        return self.measurement.sentence

    @property
    def missing(self) -> tuple[str, ...]:
        return self.query.missing_from(self.measurement.passage.terms)

    def suggestion(self) -> Suggestion | None:
        """The likeliest other paragraph, however unlikely."""
        rivals = self.measurement.rivals
        chances = [_probability("suggestion", features) for features in rival_features(self.query, rivals, self.corpus)]
        if not rivals:
            return None
        paragraph = rivals[chances.index(max(chances))].paragraph
        passage = passage_of(paragraph.text)
        return Suggestion(paragraph, passage.sentences[self.query.best_sentences(passage)[1]], round(max(chances), 3))
