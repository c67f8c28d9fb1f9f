"""A page's sentences as traces, before any finding is laid over them."""

import itertools
from collections.abc import Iterator, Sequence

from memex_harness.formats.claims import SourcedClaim
from memex_harness.index.corpus import Corpus
from memex_harness.regex import regex
from memex_harness.text.framing import only_points
from memex_harness.traces import SentenceKind, Status, Trace
from memex_harness.tracing.sentences import Sentence

_MOST_PLACES = 5
_GAP_OF_A_CITATION = regex(r" (?=[。，；、]|[.,;](?: |$))")
_NO_SOURCE = "the page names no source"


def traces_of(sentences: Sequence[Sentence], corpus: Corpus | None, unproven: set[SourcedClaim]) -> list[Trace]:
    """What the scanners report is left to their findings, so that a verdict which ends one leaves it traced."""
    return [_trace(sentence, corpus, unproven) for sentence in sentences]


def _trace(sentence: Sentence, corpus: Corpus | None, unproven: set[SourcedClaim]) -> Trace:
    whole, held = sentence.whole, sentence.held
    places = [corpus.place(run, best) for best, run in sentence.placed.places] if corpus else []
    status: Status = "traced" if sentence.status in ("uncertain", "unbacked") else sentence.status
    kind: SentenceKind = (
        "cited"
        if any(not each.is_picked for each in held) or (sentence.sought and sentence.sought.citations)
        else "uncited"
    )
    cause = next(iter(sentence.grounds.unread), _NO_SOURCE)
    if held:
        places = [*(place for sourced in held for place in _cited_places(sourced)), *places]
        status = _status_of(held, unproven)
    if (sentence.block.quotation is not None and not held) or any(each.claim.is_blockquote for each in held):
        kind = "quote"
    text = _GAP_OF_A_CITATION.sub("", whole.text) if kind != "uncited" else whole.text
    return Trace(
        whole.span,
        text,
        status,
        tuple(dict.fromkeys(places))[:_MOST_PLACES],
        kind,
        cause if status == "unchecked" else "",
    )


def _status_of(held: list[SourcedClaim], unproven: set[SourcedClaim]) -> Status:
    if any(sourced.unknown for sourced in held):
        return "unbacked"
    if all(only_points(sourced.claim.text) and not sourced.claim.quotes for sourced in held):
        return "comment"
    return next((sourced.if_unproven for sourced in held if sourced in unproven), "traced")


def _cited_places(sourced: SourcedClaim) -> Iterator[str]:
    """Consecutive paragraphs are one place, as far as the corpus lets a place reach."""
    positions = [paragraph.position for paragraph in sourced.paragraphs[: 20 * _MOST_PLACES]]
    for _, numbered in itertools.groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        run = [position for _, position in numbered]
        yield from dict.fromkeys(sourced.corpus.place(range(run[0], run[-1] + 1), at) for at in run[:_MOST_PLACES])
