"""Fits long text to a small model without cutting off its end."""

from memex_harness.text.excerpts import Length, excerpt_spans, sentence_pieces


def pieces(text: str, length: Length, longest: int) -> list[str]:
    return [text[start:end] for start, end in sentence_pieces(text, length, longest)]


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
    """Unlike an `excerpt`, it has no marks for what is left out, which a small model would take for text."""
    return " ".join(passage[start:end] for start, end in excerpt_spans(passage, claim, room, length))
