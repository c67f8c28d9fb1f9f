"""Where else the words stand that a rewrite takes out: in a source, which may back them, or in a heading."""

import difflib
import itertools
from collections.abc import Iterator

from memex_harness import languages
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.formats.markdown import Block
from memex_harness.index.corpus import Corpus
from memex_harness.judge.passages import corpus_of
from memex_harness.text.excerpts import excerpt, opening_of, telling_terms
from memex_harness.text.normalise import size_in_words
from memex_harness.text.terms import terms
from memex_harness.text.word_diff import Wording

_PARTS_CLAUSES = set(languages.characters("punctuation.PAUSES") + "()（）|—")
# In words. So few, with others in their place, are a correction, and the wrong name is sure to be in the source too.
_CORRECTION = 3
# By weight: the least share of the dropped words that a place holds, and that plus its share of the claim's others.
_HELD, _WORTH_A_LOOK = 0.4, 0.75
# A few words stand anywhere, so a place must be on the claim's subject, near its passage or in a source that it names.
_FEW_TERMS, _ON_ITS_SUBJECT, _NEAR = 3, 0.2, 15
_PLACES_TRIED, _MOST_NAMED = 10, 3
# In bytes, and in characters.
_EXCERPT, _NAMED_LENGTH = 220, 50


def notes_on(claim: CheckedClaim, rewrite: str) -> list[str]:
    """For the judge that wrote it. Shared words prove nothing, so these refuse no answer."""
    corpus, found, faulted = corpus_of(claim), dict[str, str](), set[str]()
    for words, new in _dropped(claim.text, rewrite):
        is_corrected = bool(new) and size_in_words(words) <= _CORRECTION
        if corpus and not is_corrected and (place := _place_of(words, claim, corpus)):
            found.setdefault(place, words)
        else:
            faulted |= {term for term in telling_terms(words) if is_corrected or not _is_in_its_sources(term, claim)}
    notes = [f"drops “{opening_of(words, _NAMED_LENGTH)}”, but see {place}" for place, words in found.items()]
    faulted -= terms(rewrite)
    headings = (each.text.strip() for each in _headings_over(claim) if faulted & terms(each.text))
    return notes[:_MOST_NAMED] + [f"drops words that stay in the heading “{each}”" for each in headings]


def _dropped(text: str, rewrite: str) -> Iterator[tuple[str, str]]:
    """Each clause or item that is gone, and not just moved, with the words that took its place."""
    old, new, kept = Wording(text), Wording(rewrite), terms(rewrite)
    for _, first, end, *theirs in difflib.SequenceMatcher(None, old.units, new.units, autojunk=False).get_opcodes():
        cuts = (at for at in range(first + 1, end) if not _PARTS_CLAUSES.isdisjoint(old.marks_before(at)))
        for words in itertools.starmap(old.words, itertools.pairwise([first, *cuts, end])):
            if 2 * len(telling_terms(words) - kept) > len(telling_terms(words)):
                yield words, new.words(*theirs)


def _place_of(words: str, claim: CheckedClaim, corpus: Corpus) -> str:
    """The name and text of the place that has most of these words and of the claim's others. Empty if none will do."""

    def weights_of(wanted: set[str]) -> dict[str, float]:
        # A pair of Chinese characters that no source has is mostly the seam between two words.
        return {term: corpus.rarity(term) for term in sorted(wanted) if term.isascii() or corpus.frequency(term)}

    def share(weights: dict[str, float], text: str) -> float:
        return sum(weights[term] for term in terms(text) & weights.keys()) / (sum(weights.values()) or 1)

    wanted = weights_of(telling_terms(words))
    others = weights_of(telling_terms(f"{claim.title} {claim.text}") - wanted.keys())
    is_short = size_in_words(words) <= _FEW_TERMS
    # A figure is the detail, however the few words around it are put.
    if len(wanted) <= 2 * _FEW_TERMS and (figures := {term: wanted[term] for term in wanted if term.isdigit()}):
        wanted, is_short = figures, True
    if not wanted or not claim.sourced:
        return ""
    sources = claim.grounds.sources if claim.grounds else ()
    own = [] if sources else claim.sourced.paragraphs
    near = corpus.around(own[0].position, _NEAR) if own else range(0)
    worth: dict[int, float] = {}
    for at, held in zip(*(each.tolist() for each in corpus.match(wanted, near)), strict=True):
        if held >= _HELD and (not sources or corpus.chapter_at(at) in sources):
            fit = share(others, corpus.text_at(at)) + _ON_ITS_SUBJECT * (at in near)
            worth |= {at: held + fit} if fit >= _ON_ITS_SUBJECT or sources or not is_short else {}
    for at in sorted(worth, key=lambda at: -worth[at])[:_PLACES_TRIED]:
        text = " ".join(excerpt(corpus.text_at(at), words, _EXCERPT).split())
        if worth[at] >= _WORTH_A_LOOK and share(wanted, text) >= (_WORTH_A_LOOK if is_short else _HELD):
            return f"{corpus.place(range(at, at + 1), at)}: {text}"
    return ""


def _is_in_its_sources(term: str, claim: CheckedClaim) -> bool:
    corpus, sources = corpus_of(claim), claim.grounds.sources if claim.grounds else ()
    if corpus and sources:
        return any(corpus.is_held_within(term, corpus.positions_of(name)) for name in sources)
    return bool(corpus.frequency(term)) if corpus else term in terms(claim.passage)


def _headings_over(claim: CheckedClaim) -> list[Block]:
    """The nearest, and the page's title."""
    if not (claim.page and claim.sourced):
        return []
    start = claim.sourced.claim.span[0]
    above = [each for each in claim.page.blocks if each.kind == "heading" and each.text and each.offset(0) < start]
    return above[:1] + above[1:][-1:]
