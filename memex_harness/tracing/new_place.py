"""Whether a claim may be made to cite another place. To cite one that it differs from would hide the difference."""

from dataclasses import replace

from memex_harness.formats.claims import SourcedClaim
from memex_harness.index.passage import Passage, passage_of
from memex_harness.index.places import Placed
from memex_harness.scoring.assessment import Suggestion
from memex_harness.text.excerpts import telling_terms
from memex_harness.text.names import han_names, latin_names
from memex_harness.text.quantity_comparison import mismatches
from memex_harness.tracing.comparison import Sought, Sources, likeness_of
from memex_harness.tracing.near_copy import copy_of

# The share of a claim's words that a sentence must have, in the same order, for the claim to be a copy of it.
_A_COPY = 0.7


def vetted(suggestion: Suggestion, sourced: SourcedClaim) -> Suggestion:
    """It stays certain only if the claim is traced there, and likely only if no detail of the claim differs."""
    if not suggestion.is_likely:
        return suggestion
    place, weighted = suggestion.paragraph, sourced.weighted
    moved = sourced.held_to([*(sourced.paragraphs if suggestion.keeps_cited else ()), place])
    passage = passage_of(place.text)
    share = weighted.share_in(passage.terms)
    placed = Placed([(suggestion.run.start, suggestion.run)], share, share, share)
    sought = Sought(weighted.text, (), "\n".join(sourced.subject))
    likeness = likeness_of(sought, placed, Sources(sourced.corpus, [suggestion.run]), is_whole=True)
    sentence = passage.sentences[weighted.best_sentences(passage)[1]]
    differs = bool(likeness.fault or moved.reversal_of(sentence))
    differs |= any(each.given for each in mismatches(moved.stated, moved.given, moved.excuses))
    if not (differs or likeness.is_traced or suggestion.keeps_cited):
        # Several swapped words make a paraphrase, and just one may well make another statement.
        copy = copy_of(weighted.text, sentence, _A_COPY)
        differs = copy.share >= _A_COPY and len(copy.swaps) == 1
    keeps_cited = suggestion.keeps_cited or (not likeness.is_traced and _is_only_place_of_a_name(sourced, passage))
    is_certain = suggestion.is_certain and likeness.is_traced and not differs
    return replace(suggestion, is_likely=not differs, is_certain=is_certain, keeps_cited=keeps_cited)


def _is_only_place_of_a_name(sourced: SourcedClaim, other: Passage) -> bool:
    """Whether the cited passage has someone whom the claim names and the other lacks, beside the page's subject."""
    weighted = sourced.weighted
    if sourced.has_rivals and (only_cited := telling_terms(sourced.given) & weighted.terms - other.terms):
        spans = [*latin_names(weighted.text), *(span for span, _ in han_names(weighted.text))]
        names = filter(None, (telling_terms(weighted.text[start:end]) for start, end in spans))
        return any(name <= only_cited - weighted.subject_terms for name in names)
    return False
