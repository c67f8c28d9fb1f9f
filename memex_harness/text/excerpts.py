"""Cuts a long text down to the sentences that bear on a claim."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from memex_harness.languages import characters
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.sentences import Span, sentence_spans, trimmed
from memex_harness.text.terms import terms

Length = Callable[[str], int]

# What a word of the claim is still worth once a chosen sentence has it.
_WORTH_AGAIN = 0.25
# A sentence worth less than this share of the best one gives way to the best one's neighbours.
_WORTH_A_GAP = 0.25


def utf8_length(text: str) -> int:
    """The same number of bytes says about as much in any language, and costs about as many tokens."""
    return len(text.encode(errors="replace"))


def telling_terms(text: str) -> set[str]:
    """Without function words, and without lone Chinese characters, which any two texts share."""
    return {term for term in terms(text) - FUNCTION_TERMS if len(term) > 1 or term.isascii()}


def excerpt(text: str, claim: str, room: int, length: Length = utf8_length) -> str:
    """The text if it fits the room, or else its `excerpt_spans` with `…` where text is left out."""
    if length(text) <= room:
        return text
    spans = excerpt_spans(text, claim, room, length)
    kept = " … ".join(text[start:end] for start, end in spans)
    return kept and "… " * bool(text[: spans[0][0]].strip()) + kept + " …" * bool(text[spans[-1][1] :].strip())


def excerpt_spans(text: str, claim: str, room: int, length: Length = utf8_length) -> list[Span]:
    """The sentences that between them say most of the claim, and their neighbours while there is room. In order."""
    if length(text) <= room:
        return [(0, len(text))]
    spans, wanted = sentence_pieces(text, length, room // 2), telling_terms(claim)
    shared = [sorted(wanted & terms(text[start:end])) for start, end in spans]
    spread = Counter(term for held in shared for term in held)
    # Long words, and those that few sentences have, say most about where to look.
    worth = {term: len(term) / math.sqrt(1 + count) for term, count in spread.items()}
    # Each is counted with the space before it.
    sizes = {at: length(text[spans[at - 1][1] if at else start : end]) for at, (start, end) in enumerate(spans)}
    chosen, least = list[int](), 0.0
    while gains := {at: sum(map(worth.__getitem__, shared[at])) for at in sizes if shared[at] and sizes[at] <= room}:
        best = max(gains, key=gains.__getitem__)
        if gains[best] <= least:
            break
        least = least or gains[best] * _WORTH_A_GAP
        chosen.append(best)
        room -= sizes.pop(best)
        worth |= {term: worth[term] * _WORTH_AGAIN for term in shared[best]}
    kept, centre = set(chosen), chosen[0] if chosen else 0
    for at in sorted(sizes, key=lambda at: abs(at - centre)):
        if not kept or (sizes[at] <= room and not kept.isdisjoint((at - 1, at + 1))):
            kept.add(at)
            room -= sizes[at]
    starts = (spans[at][0] for at in sorted(kept) if at - 1 not in kept)
    return list(zip(starts, (spans[at][1] for at in sorted(kept) if at + 1 not in kept), strict=True))


def sentence_pieces(text: str, length: Length, longest: int) -> list[Span]:
    """The sentences of each line, with any that is too long halved until it is not."""
    found, offset = list[Span](), 0
    for line in text.split("\n"):
        for start, end in sentence_spans(line):
            found += _halved(text, offset + start, offset + end, length, longest)
        offset += len(line) + 1
    return found


def _halved(text: str, start: int, end: int, length: Length, longest: int) -> Iterator[Span]:
    if end - start < 2 or length(text[start:end]) <= longest:
        yield start, end
        return
    middle, reach = (start + end) // 2, (end - start) // 4
    breaks = (text.find(mark, middle - reach, middle + reach) for mark in characters("punctuation.PAUSES") + " ")
    cut = next((at + 1 for at in breaks if at > start), middle)
    for half in (trimmed(text, start, cut), trimmed(text, cut, end)):
        yield from _halved(text, *half, length, longest)


def word_start(text: str, at: int) -> int:
    """The offset, moved back so that it does not cut an English word."""
    before = text[max(0, at - 20) : at]
    if not 0 < at < len(text) or " " not in before or not text[at].isascii():
        return at
    return at - len(before.rpartition(" ")[2])


def opening_of(text: str, length: int) -> str:
    """About so many of its first characters, in whole words, with `…` if more follow."""
    return text if len(text) <= length else f"{text[: word_start(text, length)].rstrip()}…"


def close_of(text: str, length: int) -> str:
    """The same of its last characters."""
    start = word_start(text, max(0, len(text) - length))
    return "…" * (start > 0) + text[start:]
