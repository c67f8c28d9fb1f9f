"""The measurements from which support is judged. None names a language, a word or a wiki."""

import math
import operator
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import LCSseq

from memex_harness.formats.claims import NEIGHBOURS, SourcedClaim
from memex_harness.index.corpus import Corpus, Paragraph, text_of
from memex_harness.index.passage import Passage, passage_of
from memex_harness.index.postings import Ids, contains
from memex_harness.index.weighted_terms import WeightedTerms
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han, language_of
from memex_harness.text.normalise import size_in_words
from memex_harness.text.terms import terms

Features = dict[str, float]

NEARBY = 15
# A claim of which two sentences hold this much has no rival worth the search.
_PLAINLY_HELD = 0.65
# Chinese terms include the pairs that straddle two words, which any rewording loses.
_CHINESE_GAIN = 1.3
_TRACE = 0.05
_RIVALS = 5
_OUTCLASSED = 0.25
_NEARBY_BONUS = 0.04


@dataclass(frozen=True, slots=True)
class Rival:
    paragraph: Paragraph
    # The share of the claim in the paragraph, and in its best two sentences.
    share: float
    in_sentences: float
    distance: int | None


@dataclass(frozen=True, slots=True)
class Measurement:
    features: Features
    passage: Passage
    # The passage's sentence that is most like the claim.
    sentence: str
    rivals: list[Rival]
    # The claim is in another language than its passage, so shared words say nothing either way.
    is_translation: bool
    # For a passage that we picked for its words, the share of the claim that it holds.
    picked_share: float | None


def measure(sourced: SourcedClaim) -> Measurement:
    weighted, cited, corpus = sourced.weighted, sourced.paragraphs, sourced.corpus
    passage = passage_of(text_of(cited))
    share = weighted.share_in(passage.terms)
    in_sentences, best = weighted.best_sentences(passage)
    own = {paragraph.position for paragraph in cited}
    around = {at for position in own for at in corpus.around(position, NEIGHBOURS)}
    features = _fit(weighted, passage, in_sentences, corpus) | {
        "length": math.log(len(passage.text.encode()) / 6 + 5),
        "words_unmatched": math.log1p(weighted.size * (1 - share)),
        # A short line of dialogue may be held whole by a claim that says much besides.
        "evidence_used": _evidence_used(weighted, passage.sentence_terms[best]),
        # A citation after several sentences may be meant for the earlier ones.
        "lead_gain": max(0.0, weighted.lead_share_in(passage.terms) - share) if share < _PLAINLY_HELD else 0.0,
        "subject_rarity": _subject_rarity(weighted, passage, corpus),
        "quoted": float(any(_is_quoted_from(quote, passage) for quote in weighted.statement.quotes)),
        "subject_absent": _subject_absent(weighted, passage, around, corpus),
        # A source with no neighbours is a document picked for its topic, so shared words say less.
        "standalone": float(bool(own) and around == own),
        "neighbour_gain": 0.0,
        "rival_gain": 0.0,
        "rank_nearby": 0.0,
    }
    rivals: list[Rival] = []
    if in_sentences < _PLAINLY_HELD and sourced.has_rivals:
        nearby = corpus.around(cited[0].position, NEARBY) if cited else range(0)
        positions, shares = corpus.match(weighted.weights, nearby)
        others = [(at, held) for at, held in zip(positions.tolist(), shares.tolist(), strict=True) if at not in own]
        others.sort(key=lambda other: -other[1] - _NEARBY_BONUS * (other[0] in nearby))
        rivals = [
            _rival(weighted, corpus[at], held, cited)
            for at, held in others[:_RIVALS]
            if held > max(share, others[0][1] - _OUTCLASSED)
        ]
        features |= {
            "neighbour_gain": max([0.0, *(held - share for at, held in others if at in around)]),
            "rival_gain": max([0.0, *(rival.in_sentences - in_sentences for rival in rivals)]),
            "rank_nearby": math.log1p(sum(at in nearby and held >= share - 1e-9 for at, held in others)),
        }
    # 1 if the passage holds nothing, whether or not another paragraph does.
    features["outdone"] = (features["rival_gain"] + _TRACE) / (features["rival_gain"] + _TRACE + in_sentences)
    claim, source = sourced.claim.text, passage.text
    is_translation = bool(source) and has_han(claim) != has_han(source) and language_of(claim) != language_of(source)
    picked_share = share * (_CHINESE_GAIN if has_han(weighted.text) else 1) if sourced.is_picked else None
    return Measurement(features, passage, passage.sentences[best], rivals, is_translation, picked_share)


def rival_features(weighted: WeightedTerms, rivals: list[Rival], corpus: Corpus) -> list[Features]:
    """For judging which rival, if any, is the paragraph that should have been cited."""
    strengths = [(rival.share + rival.in_sentences) / 2 for rival in rivals]
    measured = []
    for at, rival in enumerate(rivals):
        passage = passage_of(rival.paragraph.text)
        measured.append(
            _fit(weighted, passage, rival.in_sentences, corpus)
            | {
                "margin": strengths[at] - max([strengths[at] / 2, *strengths[:at], *strengths[at + 1 :]]),
                "lead": weighted.lead_share_in(passage.terms),
                "claim_size": math.log1p(min(weighted.size, 15)),
                "nearby": float(rival.distance is not None and rival.distance <= NEARBY),
                "same_chapter": float(rival.distance is not None),
                "subject_rarity": _subject_rarity(weighted, passage, corpus),
            }
        )
    return measured


def _fit(weighted: WeightedTerms, passage: Passage, in_sentences: float, corpus: Corpus) -> Features:
    """How much of the claim the passage holds: beyond chance, in two sentences, and in order."""
    paragraphs_worth = len(passage.text.encode()) / corpus.mean_size / max(1, len(corpus))
    held = passage.terms
    chances = (math.expm1(((term in held) - count) * paragraphs_worth) for term, count in weighted.frequencies.items())
    by_chance = -sum(map(operator.mul, weighted.weights.values(), chances)) / (weighted.total or 1)
    in_order = max(LCSseq.similarity(weighted.units, sentence) for sentence in passage.units)
    return {
        "beyond_chance": math.sqrt(max(0.0, weighted.share_in(passage.terms) - by_chance) / max(1 - by_chance, 1e-6)),
        "in_sentences": in_sentences,
        "in_order": in_order / max(1, len(weighted.units)),
    }


def _rival(weighted: WeightedTerms, paragraph: Paragraph, share: float, cited: list[Paragraph]) -> Rival:
    distances = [abs(own.position - paragraph.position) for own in cited if own.chapter == paragraph.chapter]
    return Rival(paragraph, share, weighted.best_sentences(passage_of(paragraph.text))[0], min(distances, default=None))


def _is_quoted_from(quote: str, passage: Passage) -> bool:
    return size_in_words(quote) >= 3 and terms(quote) <= passage.terms


def _evidence_used(weighted: WeightedTerms, sentence: set[str]) -> float:
    """The share of the best sentence that the claim holds, damped so that a one-word sentence is not all."""
    said = sentence - FUNCTION_TERMS
    return math.sqrt(len(said & weighted.weights.keys()) / (len(said) + len(weighted.weights) / 4 + 1))


def _subject_rarity(weighted: WeightedTerms, passage: Passage, corpus: Corpus) -> float:
    """From 0 to 1, how few paragraphs name the page's subject, if this one does."""
    counts = (len(corpus.holding_all(name)) for name in weighted.names if name <= passage.terms)
    return max((1 - math.log1p(count) / math.log(len(corpus) + 2) for count in counts), default=0.0)


def _subject_absent(weighted: WeightedTerms, passage: Passage, around: set[int], corpus: Corpus) -> float:
    """How much of the page's subject, which the claim names, neither the passage nor a neighbour mentions."""
    if any(name <= passage.terms for name in weighted.names) or not any(
        name <= weighted.terms for name in weighted.names
    ):
        return 0.0
    positions: Ids = np.array(sorted(around), np.uint32)
    known = [name for name in weighted.names if len(corpus.holding_all(name))]
    found = [sum(contains(corpus.holding(term), positions).any() for term in name) / len(name) for name in known]
    return 1.0 - float(max(found, default=1.0))
