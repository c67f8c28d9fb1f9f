"""The measurements from which support is judged. None names a language, a word or a wiki."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from memex_harness.formats.claims import NEIGHBOURS, SourcedClaim
from memex_harness.index.corpus import text_of
from memex_harness.index.passage import Passage, passage_of
from memex_harness.scoring.overlap import Features
from memex_harness.scoring.ranges import CHINESE_GAIN, RangeFit, range_fits
from memex_harness.scoring.rivals import NO_RIVALS, Rival, Rivalry, rivalry_of
from memex_harness.scoring.term_batch import TermBatch
from memex_harness.text.language import has_han, is_foreign, language_of
from memex_harness.text.normalise import units, words_worth
from memex_harness.text.sentences import clauses
from memex_harness.text.terms import terms

# A claim of which its passage holds this much has no rival worth the search.
_PLAINLY_HELD = 0.6
# In characters: so much of a passage tells its language.
_ENOUGH_TO_TELL = 300
_TRACE = 0.1
_OPENS_SPEECH = ("“", '"', "「", "‘", "『")
_NEXT_TO_NOTHING = 0.02
# The share of a lead that speaks neither for a passage nor against it.
_USUAL_LEAD = 0.25
# A passage that holds less of a clause than this says nothing of it.
_UNTOUCHED, _UNTOUCHED_IN_A_SMALL_CORPUS = 0.125, 0.25
_MANY_SENTENCES, _REACH = 60, 10
# In words.
_A_PHRASE, _A_SAYING, _A_STATEMENT = 2.5, 4, 5
_FEW_PLACES = 3
# In paragraphs: so small a corpus lacks everyday words, which then weigh as much as rare ones.
_SMALL_CORPUS = 50


@dataclass(frozen=True)
class Measurement:
    sourced: SourcedClaim
    features: Features
    passage: Passage
    rivals: list[Rival]
    # The share of the claim that the passage holds beyond chance.
    fit: float
    # Where it cites ranges of lines.
    ranges: RangeFit | None = None

    @property
    def shares_nothing(self) -> bool:
        """Even a free summary of some length has a word of its passage, or follows a sentence that does."""
        return self.fit < _NEXT_TO_NOTHING and self.features["lead"] <= 0 and self.sourced.weighted.size >= _A_STATEMENT

    @property
    def sentence(self) -> str:
        """The passage's sentence that is most like the claim."""
        return self.passage.sentences[self._best]

    @property
    def is_translation(self) -> bool:
        """The claim is in another language than its passage, so shared words say nothing either way."""
        claim, source = self.sourced.claim.text, self.passage.text
        if source and is_foreign(source[:_ENOUGH_TO_TELL]) != is_foreign(claim):
            return True
        return bool(source) and has_han(claim) != has_han(source) and language_of(claim) != language_of(source)

    @property
    def picked_share(self) -> float | None:
        """For a passage that we picked for its words, the share of the claim that it holds."""
        if not self.sourced.is_picked:
            return None
        weighted = self.sourced.weighted
        return weighted.share_in(self.passage.terms) * (CHINESE_GAIN if has_han(weighted.text) else 1)

    @property
    def shares_one_phrase(self) -> bool:
        """Beside the page's subject, as an invention on the passage's topic may."""
        if self.fit >= _PLAINLY_HELD:
            return False
        weighted, table = self.sourced.weighted, self.sourced.weighted.table
        return float(table.words @ (table.among(self.passage.terms) & ~table.among(weighted.subject_terms))) < _A_PHRASE

    @property
    def retells_a_small_source(self) -> bool:
        """Whether one sentence has most of the claim's words, where counting them says more than weighing them."""
        if len(self.sourced.corpus) >= _SMALL_CORPUS or not self.passage.sentences:
            return False
        table = self.sourced.weighted.table
        held = float(table.words @ table.among(self.passage.sentence_terms[self._best]))
        rivals = (passage_of(self.sourced.corpus[rival.position].text) for rival in self.rivals)
        is_outdone = any(table.words @ table.among(rival.terms) > held for rival in rivals)
        return held >= max(_A_PHRASE, float(table.words.sum()) / 2) and not is_outdone

    @property
    def is_scattered(self) -> bool:
        """Whether most of its words stand far apart in a very long passage, which may then have them by chance."""
        if len(found := self.passage.sentence_terms) <= _MANY_SENTENCES:
            return False
        near = set().union(*found[max(0, self._best - _REACH) : self._best + _REACH + 1])
        return 2 * self.sourced.weighted.share_in(near) < self.sourced.weighted.share_in(self.passage.terms)

    @property
    def is_quoted(self) -> bool:
        """Whether the claim quotes words that point to this passage, as a name or a term does not."""
        for quote in self.sourced.claim.quotes:
            said, given = units(quote.text), units(self.passage.text)
            if words_worth(said) < 2 or f" {' '.join(said)} " not in f" {' '.join(given)} ":
                continue
            is_rare = len(self.sourced.corpus.holding_all(terms(quote.text))) <= _FEW_PLACES
            if is_rare or said == given or words_worth(said) >= _A_SAYING:
                return True
        return False

    @cached_property
    def untouched_clause(self) -> str:
        """The clause of which the passage holds next to nothing, as the page has it; else empty."""
        weighted, held, rarest = self.sourced.weighted, self.passage.terms, self.sourced.corpus.greatest_rarity
        # In a small corpus no word weighs much, and what is granted below would outweigh a clause.
        least = max(_UNTOUCHED, _UNTOUCHED_IN_A_SMALL_CORPUS / max(1, rarest / 2.5))

        def share(found: float, whole: float) -> float:
            """Half of a rare word is granted, so that a clause of a word or two is never the one."""
            return (found + rarest / 2) / (whole + rarest)

        if share(0, weighted.weight_of(weighted.weights.keys() - held)) >= least:
            return ""
        shares = []
        for start, end in clauses(weighted.text):
            said = weighted.weights.keys() & terms(weighted.text[start:end])
            shares.append((share(weighted.weight_of(said & held), weighted.weight_of(said)), start, end))
        lowest, start, end = min(shares, default=(1.0, 0, 0))
        return weighted.statement.text[start:end] if lowest < least else ""

    @cached_property
    def _best(self) -> int:
        return self.sourced.weighted.best_sentences(self.passage)[1] if len(self.passage.sentences) > 1 else 0


def measure(sourced: SourcedClaim) -> Measurement:
    return measure_all([sourced])[0]


def measure_all(claims: Sequence[SourcedClaim]) -> list[Measurement]:
    if not claims:
        return []
    passages = [passage_of(text_of(sourced.paragraphs)) for sourced in claims]
    batch = TermBatch(claims, passages)
    fits = batch.fits()
    rivalries = [
        rivalry_of(sourced, sought, fit) if sourced.has_rivals and fit < _PLAINLY_HELD else NO_RIVALS
        for sourced, sought, fit in zip(claims, batch.sought, fits, strict=True)
    ]
    missing = batch.missing([rivalry.in_neighbours for rivalry in rivalries])
    ranges = map(range_fits(claims).get, claims)
    parts = zip(claims, passages, rivalries, fits, batch.borrowed(), missing, batch.substances(), ranges, strict=True)
    return list(itertools.starmap(_measurement, parts))


def _measurement(
    sourced: SourcedClaim,
    passage: Passage,
    rivalry: Rivalry,
    fit: float,
    borrowed: float,
    missing: float,
    substance: float,
    ranges: RangeFit | None,
) -> Measurement:
    weighted, cited, corpus = sourced.weighted, sourced.paragraphs, sourced.corpus
    standalone = bool(cited) and all(len(corpus.around(paragraph.position, 1)) == 1 for paragraph in cited)
    # Near 1 if the passage holds nothing, whether or not another paragraph does.
    # It is less for a claim of little substance, of which another paragraph can hold more by chance.
    outdone = (rivalry.gain + _TRACE) / (rivalry.gain + _TRACE + max(fit, 0)) * substance / (substance + 1)
    lead, lead_elsewhere = _lead(sourced, passage, rivalry.rivals) if fit < _PLAINLY_HELD else (0.0, 0.0)
    features = {
        "borrowed": borrowed,
        "missing": missing,
        # A source with no neighbours is a document picked for its topic, so shared words say less.
        "standalone": float(standalone),
        "missing_from_standalone": missing * standalone,
        "outdone": outdone,
        # A line of dialogue leaves its speaker and its scene to the paragraphs around it.
        "dialogue_outdone": outdone * passage.text.startswith(_OPENS_SPEECH),
        "rival_stands_out": rivalry.standing_out * substance / (substance + 2),
        "subject_absent": _subject_absent(sourced, passage),
        "lead": lead,
        "lead_elsewhere": lead_elsewhere,
        # A writer who adds clauses, or speaks about the source, uses words that no paragraph would have.
        "clauses": math.log(len(clauses(weighted.text)) or 1),
        "framed": float(weighted.text != weighted.statement.text),
    }
    return Measurement(sourced, features, passage, rivalry.rivals, fit, ranges)


def _lead(sourced: SourcedClaim, passage: Passage, rivals: list[Rival]) -> tuple[float, float]:
    """How well the passage fits the uncited sentences before the claim, and how much better the best rival does.

    A citation after several sentences may be meant for all of them.
    """
    if not (lead := sourced.lead_terms):
        return 0.0, 0.0
    here = lead.share_in(passage.terms)
    there = lead.share_in(passage_of(sourced.corpus[rivals[0].position].text).terms) if rivals else 0.0
    return here - _USUAL_LEAD, max(0.0, there - here)


def _subject_absent(sourced: SourcedClaim, passage: Passage) -> float:
    """How much of the page's subject, which the claim names, neither the passage nor a neighbour mentions."""
    weighted, corpus = sourced.weighted, sourced.corpus
    if any(name <= passage.terms for name in weighted.names) or not weighted.names_its_subject:
        return 0.0
    around = [corpus.around(paragraph.position, NEIGHBOURS) for paragraph in sourced.paragraphs]

    def is_near(term: str) -> bool:
        return any(corpus.is_held_within(term, positions) for positions in around)

    known = (name for name in weighted.names if corpus.count_holding_all(name))
    return 1.0 - max((sum(map(is_near, name)) / len(name) for name in known), default=1.0)
