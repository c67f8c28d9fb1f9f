"""The source text that a language model is shown with some claims: each passage once, and whole sources that fit."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.cache import digest
from memex_harness.formats.claims import SourcedClaim
from memex_harness.index.corpus import Corpus, text_of
from memex_harness.judge.spending import tokens_in
from memex_harness.text.excerpts import excerpt, utf8_length
from memex_harness.tracing.claims import SoughtClaim

# In UTF-8. A passage that the claim does not rest on is cut to its most telling sentences, and so is a long excerpt.
_NEARBY_BYTES, _EXCERPT_BYTES = 400, 800
# A line of dialogue says little without the one before it.
_SHORT_PASSAGE_BYTES = 150
_RIVALS, _MOST_SOURCES, _PLACES_IN_WHOLE = 2, 6, 2
# A rival this near the cited passage is likelier than one with a little more of the claim's words.
_NEAR, _NEAR_BONUS = 15, 0.05
# For a passage's name and the JSON around it.
_BYTES_A_PARAGRAPH = 8
# In characters: an empty line, and the marks that open a quote.
_RIGHT_BELOW = 12

_Owner = TypeVar("_Owner")
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Exhibit:
    """What one claim is shown, by positions in its corpus."""

    # What it cites; or, if we searched for it, the best places that we found.
    own: list[range] = field(default_factory=list)
    # What it does not rest on, but may have meant.
    nearby: list[int] = field(default_factory=list)
    # The sources that are shown whole.
    whole: tuple[str, ...] = ()
    # Whether something that it may rest on is not shown. Its absence from what is shown then proves nothing.
    is_excerpt: bool = False


def remembered(function: Callable[[_Owner, _Key], _Value]) -> Callable[[_Owner, _Key], _Value]:
    """For as long as the first argument lives, so that a long-lived process keeps no outdated index open."""
    known: WeakKeyDictionary[_Owner, dict[_Key, _Value]] = WeakKeyDictionary()

    def lookup(owner: _Owner, key: _Key) -> _Value:
        if key not in (values := known.setdefault(owner, {})):
            values[key] = function(owner, key)
        return values[key]

    return lookup


def corpus_of(claim: CheckedClaim) -> Corpus | None:
    """None if its passage is only a text, as that of a page's timeline is."""
    return claim.sourced.corpus if claim.sourced and not claim.is_held_to_timeline else None


@remembered
def exhibit_of(claim: CheckedClaim, room: int) -> Exhibit:
    """`room` is in tokens. The exhibit does not depend on what else is in the request."""
    if not (corpus := corpus_of(claim)) or not (sourced := claim.sourced):
        return Exhibit()
    if isinstance(sourced, SoughtClaim):
        sources, unread = sourced.grounds.sources, sourced.grounds.unread
        if size_of(corpus, sources or None) <= room:
            within = [at for at, _ in sourced.places if not sources or corpus[at].chapter in sources]
            best = [range(at, at + 1) for at in within[:_PLACES_IN_WHOLE]]
            return Exhibit(best, [], sources or tuple(corpus.chapters), bool(unread))
        unseen = set(sources or ()) - {paragraph.chapter for paragraph in sourced.paragraphs}
        # Beside the best paragraph of a place, only a short one is worth its room.
        runs = [_trimmed(corpus, run, best) for best, run in sourced.places]
        runs[:0] = [range(at, at + 1) for at in _introduced_by(claim, corpus)]
        return Exhibit(runs, _best_of_each(sourced, unseen), (), True)
    cited = sorted({paragraph.position for paragraph in sourced.paragraphs})
    nearby = []
    if cited and (claim.standing != "passed" or utf8_length(claim.passage) < _SHORT_PASSAGE_BYTES):
        nearby += [at for at in corpus.around(cited[0], 1) if at < cited[0]]
    if claim.standing != "passed":
        nearby += [at for at in corpus.around(cited[-1], 1) if at > cited[-1]] if cited else []
        named = filter(None, (corpus.get(each.correct_pn) for each in claim.findings if each.correct_pn))
        rivals = dict.fromkeys([*(paragraph.position for paragraph in named), *_rivals(sourced, cited)])
        nearby += [at for at in rivals if at not in (*cited, *nearby)][:_RIVALS]
    return Exhibit(list(_runs_of(cited)), nearby)


@remembered
def size_of(corpus: Corpus, sources: tuple[str, ...] | None) -> int:
    """In tokens, of these sources or of all."""
    runs = [range(len(corpus))] if sources is None else list(map(corpus.positions_of, sources))
    sizes = (int(corpus.sizes(np.arange(run.start, run.stop)).sum()) + _BYTES_A_PARAGRAPH * len(run) for run in runs)
    return tokens_in(" " * 1000) * sum(sizes) // 1000


def count_that_fit(claims: Sequence[CheckedClaim], room: int) -> int:
    """How many of the first claims can share a request. At least one."""
    seen: set[object] = set()
    used = 0
    for count, claim in enumerate(claims):
        exhibit, corpus = exhibit_of(claim, room), corpus_of(claim)
        if exhibit.whole and corpus:
            sizes = {name: size_of(corpus, (name,)) for name in exhibit.whole if name not in seen}
        else:
            own = (corpus[at].text for run in exhibit.own for at in run) if corpus else claim.passage.split("\n")
            sizes = {
                text: tokens_in(text[: _EXCERPT_BYTES if claim.grounds else None]) for text in own if text not in seen
            }
        used += sum(sizes.values()) + len(exhibit.nearby) * tokens_in(" " * _NEARBY_BYTES)
        if count and used > room and (sizes or exhibit.nearby):
            return count
        seen |= sizes.keys()
    return len(claims)


class Passages:
    """Those of one request."""

    def __init__(self, claims: Iterable[CheckedClaim], room: int) -> None:
        self._exhibits = {claim: exhibit_of(claim, room) for claim in claims}
        # By place. Whole sources come first and in order, so that a service can cache what requests share.
        self.texts: dict[str, str] = {}
        self._places: dict[int, str] = {}
        if corpus := next(filter(None, map(corpus_of, self._exhibits)), None):
            self._lay_out(corpus)
        for claim in self._exhibits:
            self.texts |= {} if corpus_of(claim) else loose_passages(claim)

    def places_of(self, claim: CheckedClaim) -> list[str]:
        if not corpus_of(claim):
            return list(loose_passages(claim))
        return list(dict.fromkeys(self._places[at] for run in self._exhibits[claim].own for at in run))

    def nearby(self, claim: CheckedClaim) -> list[str]:
        own = self.places_of(claim)
        return [
            name
            for name in dict.fromkeys(map(self._places.__getitem__, self._exhibits[claim].nearby))
            if name not in own
        ]

    def _lay_out(self, corpus: Corpus) -> None:
        sources = sorted({name for exhibit in self._exhibits.values() for name in exhibit.whole})
        whole = [at for name in sources for at in corpus.positions_of(name)]
        in_full, edges = set(whole), {corpus.positions_of(name).start for name in sources}
        # For a paragraph that may be cut down, the claims that it is shown for and the bytes that they give it.
        wanted: dict[int, list[tuple[str, int]]] = {}
        for claim, exhibit in self._exhibits.items():
            for run in () if exhibit.whole else exhibit.own:
                # A place then never holds both cited lines and others.
                edges |= {run.start, run.stop}
                in_full.update(() if claim.grounds else run)
                for at in run:
                    wanted.setdefault(at, []).append((claim.text, _EXCERPT_BYTES))
            for at in exhibit.nearby:
                wanted.setdefault(at, []).append((claim.text, _NEARBY_BYTES))

        def text_at(at: int) -> str:
            if at in in_full:
                return corpus[at].text
            texts, sizes = zip(*wanted[at], strict=True)
            return excerpt(corpus[at].text, " ".join(texts), sum(sizes))

        for run in _runs_of([*whole, *sorted(wanted.keys() - set(whole))]):
            for name, piece in _places_in(corpus, run, edges):
                self._places |= dict.fromkeys(piece, name)
                # A PDF's page, or a very long line, may be shown in several pieces.
                self.texts[name] = "\n".join([*filter(None, [self.texts.get(name)]), *map(text_at, piece)])
        # A PN that the source uses twice has the text of both paragraphs.
        for claim in self._exhibits:
            for paragraph in (
                claim.sourced.paragraphs if claim.sourced and corpus_of(claim) and not claim.grounds else ()
            ):
                if paragraph.text != corpus[paragraph.position].text:
                    self.texts[self._places[paragraph.position]] = paragraph.text


def loose_passages(claim: CheckedClaim) -> dict[str, str]:
    """Each entry of a timeline is a place of its own."""
    pieces = claim.passage.split("\n") if claim.is_held_to_timeline else [claim.passage]
    return {f"{claim.slug}@{digest(piece)[:6]}": piece for piece in pieces if piece}


def passage_with_places(claim: CheckedClaim) -> str:
    """For a person. Where we searched for it, each place that we found has its name over it, the best first."""
    if not (isinstance(sourced := claim.sourced, SoughtClaim) and sourced.places):
        return claim.passage
    return "\n\n".join(
        f"[{sourced.corpus.place(run, best)}]\n{text_in(sourced.corpus, run)}" for best, run in sourced.places
    )


def text_in(corpus: Corpus, run: range) -> str:
    return text_of([corpus[at] for at in run])


def _introduced_by(claim: CheckedClaim, corpus: Corpus) -> list[int]:
    """What is cited right below a sentence that ends in a colon."""
    if not (claim.page and claim.sourced and claim.text.endswith((":", "\uff1a"))):
        return []
    end = claim.sourced.claim.span[1]
    below = (each for each in claim.page.claims if each.names_places and 0 <= each.span[0] - end <= _RIGHT_BELOW)
    return [found.position for each in below for pn in each.pns if (found := corpus.get(pn))]


def _trimmed(corpus: Corpus, run: range, best: int) -> range:
    short = {at for at in run if utf8_length(corpus[at].text) <= _NEARBY_BYTES}
    return next(each for each in _runs_of(sorted({best, *short})) if best in each)


def _runs_of(positions: Iterable[int]) -> Iterator[range]:
    for _, numbered in itertools.groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        run = [position for _, position in numbered]
        yield range(run[0], run[-1] + 1)


def _places_in(corpus: Corpus, run: range, edges: set[int]) -> Iterator[tuple[str, range]]:
    """Cuts the run at the edges, and wherever a place can hold no more."""
    start, name = run.start, corpus.place(run[:1], run.start)
    for at in run[1:]:
        is_near = at not in edges and at in corpus.around(start, at - start)
        longer = corpus.place(range(start, at + 1), start) if is_near else name
        if longer == name:
            yield name, range(start, at)
            start, longer = at, corpus.place(range(at, at + 1), at)
        name = longer
    yield name, range(start, run.stop)


def _rivals(sourced: SourcedClaim, cited: list[int]) -> list[int]:
    """The likeliest first."""
    corpus = sourced.corpus
    near = corpus.around(cited[0], _NEAR) if cited else range(0)
    # A writer who had one file open has cited that, or nothing.
    within = range(len(corpus)) if sourced.has_rivals or not cited else corpus.around(cited[0], len(corpus))
    held = _shares(sourced, within, near if sourced.has_rivals else within)
    return sorted(held, key=lambda at: -held[at] - _NEAR_BONUS * (at in near))[: len(cited) + 2 + _RIVALS]


def _best_of_each(sourced: SourcedClaim, sources: set[str]) -> list[int]:
    runs = map(sourced.corpus.positions_of, sorted(sources)[:_MOST_SOURCES])
    return [max(held, key=held.__getitem__) for run in runs if (held := _shares(sourced, run, run))]


def _shares(sourced: SourcedClaim, within: range, at_least: range) -> dict[int, float]:
    """How much of the claim each likely paragraph holds."""
    positions, shares = sourced.corpus.match(sourced.weighted.weights, at_least)
    return {at: share for at, share in zip(positions.tolist(), shares.tolist(), strict=True) if share and at in within}
