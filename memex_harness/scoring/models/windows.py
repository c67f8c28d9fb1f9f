"""Fits long text to a small model without cutting off its end."""

import math
from collections import Counter
from collections.abc import Callable, Iterator

from memex_harness.text.sentences import sentences
from memex_harness.text.terms import terms

Length = Callable[[str], int]

# What a word of the claim is still worth once a chosen sentence has it.
_WORTH_AGAIN = 0.25


def pieces(text: str, length: Length, longest: int) -> list[str]:
    """The sentences, with any that is too long halved until it is not."""
    return [part for line in text.split("\n") for whole in sentences(line) for part in _halved(whole, length, longest)]


def windows(text: str, length: Length, room: int) -> list[str]:
    """All of the text, in windows that overlap by a sentence."""
    if length(text) <= room:
        return [text]
    filled: list[list[tuple[str, int]]] = [[]]
    for piece in pieces(text, length, room // 2):
        size = length(piece)
        if size + sum(held for _, held in filled[-1]) > room:
            filled.append(filled[-1][-1:])
        filled[-1].append((piece, size))
    return [" ".join(piece for piece, _ in window) for window in filled]


def window_on(claim: str, passage: str, length: Length, room: int) -> str:
    """The sentences, from anywhere in the passage, that between them say most of the claim; in their own order."""
    if length(passage) <= room:
        return passage
    parts, wanted = pieces(passage, length, room // 2), terms(claim)
    shared = [sorted(wanted & terms(part)) for part in parts]
    spread = Counter(term for held in shared for term in held)
    # Long words, and those that few sentences have, say most about where to look.
    worth = {term: len(term) / math.sqrt(1 + count) for term, count in spread.items()}
    sizes, chosen = dict(enumerate(map(length, parts))), []
    while sizes := {at: size for at, size in sizes.items() if size <= room}:
        best = max(sizes, key=lambda at: sum(worth[term] for term in shared[at]))
        chosen.append(best)
        room -= max(1, sizes.pop(best))
        for term in shared[best]:
            worth[term] *= _WORTH_AGAIN
    return " ".join(parts[at] for at in sorted(chosen))


def _halved(text: str, length: Length, longest: int) -> Iterator[str]:
    if len(text) < 2 or length(text) <= longest:
        yield text
        return
    middle, reach = len(text) // 2, len(text) // 4
    breaks = (text.find(mark, middle - reach, middle + reach) for mark in "；;，, ")
    cut = next((at + 1 for at in breaks if at > 0), middle)
    for half in (text[:cut].strip(), text[cut:].strip()):
        yield from _halved(half, length, longest)
