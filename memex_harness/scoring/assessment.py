"""What is known of a claim once it has been measured and scored. Scanners decide what to make of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.index.corpus import Paragraph
from memex_harness.index.passage import passage_of
from memex_harness.scoring.features import Measurement, measure_all
from memex_harness.scoring.names import unknown_names
from memex_harness.scoring.ranges import RangeFit
from memex_harness.scoring.rivals import rival_features
from memex_harness.scoring.scorer import Scorer
from memex_harness.text.quantity_comparison import Mismatch, mismatches
from memex_harness.text.terms import terms

_MOSTLY_HELD = 0.4
# A suggestion below this is for someone to read first.
_LIKELY = 0.9
# In words.
_MORE_THAN_A_LABEL = 6
# The share of a claim that the cited passage holds and a better one lacks, from which both are needed.
_A_PART = 0.15
# The share of a claim that other lines must hold for a repair to cite them.
_ENOUGH_TO_CITE = 0.6


@dataclass(frozen=True, slots=True)
class Suggestion:
    paragraph: Paragraph
    # The positions of the paragraphs that it joins.
    run: range
    sentence: str
    # That this is the paragraph which should have been cited.
    probability: float
    # Whether `fix --likely` may cite it, and whether plain `fix` may.
    is_likely: bool
    is_certain: bool = False
    # Whether the cited passage backs a part of the claim that this one does not.
    keeps_cited: bool = False


@dataclass(eq=False)
class Assessment:
    sourced: SourcedClaim
    measurement: Measurement
    # That the passages back the claim.
    probability: float
    _scorer: Scorer

    @property
    def claim(self) -> Claim:
        return self.sourced.claim

    @property
    def sentence(self) -> str:
        """The passages' sentence that is most like the claim."""
        return self.measurement.sentence

    @cached_property
    def missing(self) -> tuple[str, ...]:
        return self.sourced.weighted.missing_from(self.measurement.passage.terms)

    @cached_property
    def mismatches(self) -> list[Mismatch]:
        """The numbers and dates that the passages do not give."""
        return list(mismatches(self.sourced.stated, self.sourced.given, self.sourced.excuses))

    @property
    def reversal(self) -> tuple[str, str] | None:
        """A clause of the claim, and the clause of the passages that it reverses."""
        return self.sourced.reversal_of(self.sentence)

    @property
    def swapped_roles(self) -> tuple[str, str] | None:
        """Two parties of the claim that stand the other way round in the passages."""
        return self.sourced.roles_swapped_in(self.sentence) if self.measurement.fit >= _MOSTLY_HELD else None

    @property
    def unknown_names(self) -> list[str]:
        """Those that the whole corpus never mentions."""
        return unknown_names(self.sourced.weighted.text, self.sourced.corpus)

    def suggestion(self) -> Suggestion | None:
        """The likeliest other paragraph, however unlikely."""
        ranges = self.measurement.ranges
        return self._other_lines(ranges) if ranges else self._rival()

    def _other_lines(self, ranges: RangeFit) -> Suggestion | None:
        if not (moved := ranges.relocation):
            return None
        is_likely, keeps_cited = (
            moved.is_slip or moved.share >= _ENOUGH_TO_CITE,
            not moved.is_slip and ranges.may_back_lead,
        )
        place = moved.paragraph
        return Suggestion(place, moved.run, place.text, moved.probability, is_likely, moved.is_plain, keeps_cited)

    def _rival(self) -> Suggestion | None:
        if not (rivals := self.measurement.rivals):
            return None
        chances = self._scorer.suggestion(rival_features(self.sourced, rivals))
        paragraph = self.sourced.corpus[rivals[chances.index(max(chances))].position]
        passage = passage_of(paragraph.text)
        sentence = passage.sentences[self.sourced.weighted.best_sentences(passage)[1]]
        only_cited = self.sourced.weighted.share_in(self.measurement.passage.terms - passage.terms)
        chance = round(max(chances), 3)
        quotes_it = any(terms(quote.text) <= self.measurement.passage.terms for quote in self.claim.quotes)
        # A few words may be only a label for what the cited paragraph says.
        is_likely = chance >= _LIKELY and self.sourced.weighted.size >= _MORE_THAN_A_LABEL
        run = range(paragraph.position, paragraph.position + 1)
        return Suggestion(paragraph, run, sentence, chance, is_likely, keeps_cited=quotes_it or only_cited >= _A_PART)


def assess(claims: Sequence[SourcedClaim], scorer: Scorer) -> list[Assessment]:
    """Measures each claim, and scores them in one batch."""
    measured = measure_all(claims)
    return [Assessment(*parts, scorer) for parts in zip(claims, measured, scorer.support(measured), strict=True)]
