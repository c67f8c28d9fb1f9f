"""Cuts a long text down to the part that bears on a claim."""

from collections import Counter

from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.sentences import Span, sentence_spans
from memex_harness.text.terms import placed_terms, terms


def telling_terms(text: str) -> set[str]:
    """Without function words, and without lone Chinese characters, which any two texts share."""
    return {term for term in terms(text) - FUNCTION_TERMS if len(term) > 1 or term.isascii()}


def nearest_part(text: str, claim: str, length: int) -> str:
    """One line: the `length` characters that hold most of the claim's words, with `…` where text is left out."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    start, end = nearest_span(text, claim, length)
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))


def nearest_span(text: str, claim: str, length: int) -> Span:
    start, end = _densest(text, telling_terms(claim), length * 3 // 4)
    start = max(0, min((start + end - length) // 2, len(text) - length))
    return word_start(text, start), word_start(text, min(len(text), start + length))


def whole_sentences(text: str, span: Span, reach: int) -> Span:
    """The span, widened on each side to the end of its sentence, or else by `reach` characters."""
    low, high = word_start(text, max(0, span[0] - reach)), word_start(text, min(len(text), span[1] + reach))
    inside = [(low + start, low + end) for start, end in sentence_spans(text[low:high])]
    start = max((start for start, _ in inside if start <= span[0]), default=low)
    return start, min((end for _, end in inside if end >= span[1]), default=high)


def _densest(text: str, wanted: set[str], length: int) -> Span:
    hits = [hit for hit in placed_terms(text) if hit[0] in wanted]
    best, most, first = (0, 0), 0, 0
    held: Counter[str] = Counter()
    for term, _, end in hits:
        held[term] += 1
        while held and end - hits[first][1] > length:
            held -= Counter([hits[first][0]])
            first += 1
        if len(held) > most:
            best, most = (hits[first][1], end), len(held)
    return best


def word_start(text: str, at: int) -> int:
    """The offset, moved back so that it does not cut an English word."""
    before = text[max(0, at - 20) : at]
    if not 0 < at < len(text) or " " not in before or not text[at].isascii():
        return at
    return at - len(before.rpartition(" ")[2])
