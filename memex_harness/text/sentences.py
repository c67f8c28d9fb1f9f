"""Sentences and quotations within a paragraph."""

import bisect
import functools
from collections.abc import Sequence
from itertools import pairwise

from memex_harness.languages import characters, known, pattern, words
from memex_harness.regex import regex
from memex_harness.text.language import has_han

Span = tuple[int, int]

_WIDE_STOPS = known("zh", "punctuation.STOPS")
# A narrow stop ends a sentence only before a space and no small letter, or, as ! and ? do, before Chinese.
# The mark of an unsourced sentence may follow its stop, and is part of it.
_END = regex(
    rf"[{characters('punctuation.STOPS')}](?:(?<=[{_WIDE_STOPS}])[{_WIDE_STOPS}]*+[”’」』）]*+"
    r"""|[.!?]*+["'”’)]*+(?=\s+["'“‘(\[]*[^\sa-z])"""
    r"|(?<=[!?])[!?]*+(?=[^\x00-\x7f“”]))"
    f"(?:{pattern('judging.ANY_OWN_MARK')})?"
)
_ABBREVIATIONS = words("punctuation.ABBREVIATIONS")
_ABBREVIATIONS_BEFORE_A_NUMBER = words("punctuation.ABBREVIATIONS_BEFORE_A_NUMBER")
_NUMBER = regex(r"\s[A-Z#(-]{0,6}\d")
# The last word before a point, which may have points of its own.
_LAST_WORD = regex(r"(?<![^\s\"“‘'(\[_*（，、])[A-Za-z.]+\Z")
_CLAUSE_END = regex(f"{pattern('punctuation.CLAUSE_END')}| {known('en', 'punctuation.CLAUSE_OPENER')} ")
_LETTER_OR_DIGIT = regex(r"[^\W_]")
_CLOSERS = {"“": "”", "「": "」", "『": "』"}
_MARK = regex('[“”「」『』"＂]')


def sentence_spans(text: str, whole: Sequence[Span] = ()) -> list[Span]:
    """The sentences, without the space around them. None ends inside one of the ordered spans `whole`."""
    starts = [start for start, _ in whole]
    ends = [0]
    for end in _ends_of_stops(text):
        if index := bisect.bisect_left(starts, end):
            kept_start, kept_end = whole[index - 1]
            # In Chinese, a quotation between two words is a part of their sentence, whatever mark it ends with.
            is_woven_in = end <= kept_end and all(
                map(has_han, (text[max(0, kept_start - 1) : kept_start], text[kept_end : kept_end + 1]))
            )
            if end + 1 < kept_end or is_woven_in:
                continue
            end = max(end, kept_end)
        # Marks with no word before them, as in a spaced ellipsis, belong to the sentence before.
        if len(ends) > 1 and not _LETTER_OR_DIGIT.search(text, ends[-1], end):
            ends[-1] = max(end, ends[-1])
        else:
            ends.append(end)
    ends.append(len(text))
    return [span for start, end in pairwise(ends) if (span := trimmed(text, start, end))[0] < span[1]]


@functools.lru_cache(maxsize=2048)
def _ends_of_stops(text: str) -> list[int]:
    marks = (mark.span() for mark in _END.finditer(text))
    return [end for start, end in marks if text[start] != "." or not _is_abbreviated(text, start)]


def _is_abbreviated(text: str, stop: int) -> bool:
    if not (found := _LAST_WORD.search(text, max(0, stop - 8), stop)):
        return False
    before, _, last = found[0].rpartition(".")
    # An initial, or the last letter of e.g. or a.k.a.
    if found[0] in _ABBREVIATIONS or (len(last) == 1 and (last.isupper() or len(before.rpartition(".")[2]) == 1)):
        return True
    return found[0].lower() in _ABBREVIATIONS_BEFORE_A_NUMBER and _NUMBER.match(text, stop + 1) is not None


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def clauses(text: str) -> list[Span]:
    """The parts between punctuation marks, and between the English words that open a clause."""
    edges = [0, *(edge for mark in _CLAUSE_END.finditer(text) for edge in mark.span()), len(text)]
    spans = (trimmed(text, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))
    return [(start, end) for start, end in spans if end - start > 1]


def trimmed(text: str, start: int, end: int, junk: str = "") -> Span:
    """The span without the space at its ends, nor `junk` at its start."""
    while start < end and (text[start].isspace() or text[start] in junk):
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def quotation_spans(text: str) -> list[Span]:
    """The outermost quotations, marks included. A mark that nothing pairs with is passed over."""
    opened: list[tuple[str, int]] = []
    spans: list[Span] = []
    for match in _MARK.finditer(text):
        mark, at = match[0].replace("＂", '"'), match.start()
        if mark in _CLOSERS:
            opened.append((_CLOSERS[mark], at))
            continue
        role = _straight_role(text, at) if mark == '"' else "close"
        # People close a curly mark with a straight one, and the reverse.
        pairs = bool(opened) and (opened[-1][0] == mark or (role == "close" and {mark, opened[-1][0]} == {'"', "”"}))
        if pairs and role != "open":
            start = opened.pop()[1]
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, at + 1))
        elif role != "close":
            opened.append((mark, at))
    return spans


def _straight_role(text: str, at: int) -> str:
    """What the characters on each side say that a straight mark does: open, close or either."""
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    if (before in "：（" or before.isspace()) and not after.isspace():
        return "open"
    if after.isspace() or after in "，。；、）！？,;)?!":
        return "close"
    if has_han(before + after) or after in "（(":
        return "either"
    if after.isalnum() and not before.isalnum():
        return "open"
    return "close" if before.isalnum() and not after.isalnum() else "either"
