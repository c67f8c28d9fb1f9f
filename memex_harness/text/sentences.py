"""Sentences and quotations within a paragraph."""

import bisect
import re
from collections.abc import Sequence

from memex_harness.text.language import has_han

Span = tuple[int, int]

_END = re.compile(
    r"[。！？.!?](?:(?<=[。！？])[。！？]*+[”’」』）]*+"
    r"""|[.!?]*+["'”’)]*+(?=\s+["'“‘(\[]*[^\sa-z])"""
    r"|(?<=[!?])[!?]*+(?=[^\x00-\x7f“”]))"
)
_ABBREVIATIONS = frozenset(
    "Mr Mrs Ms Messrs MM Mme Mlle Dr Drs St Mt Ft Jr Sr Prof Capt Col Gen Lt Lieut Sgt Rev Hon No Nos Vol vol "
    "Ch ch vs cf c ca approx Inc Ltd Co Corp Jan Feb Aug Sep Sept Oct Nov Dec e.g i.e a.m p.m".split()
)
_CLAUSE_END = re.compile(r"[，；;：—（）()。]|[,:](?!\d)| (?:and|which|while|whose|as|where|but) ")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_CLOSERS = {"“": "”", "「": "」", "『": "』"}
_MARK = re.compile('[“”「」『』"＂]')


def sentence_spans(text: str, whole: Sequence[Span] = ()) -> list[Span]:
    """The sentences, without the space around them. None ends inside one of the ordered spans `whole`."""
    starts = [start for start, _ in whole]
    ends = [0]
    for mark in _END.finditer(text):
        end = mark.end()
        if text[mark.start()] == "." and _is_abbreviated(text, mark.start()):
            continue
        if index := bisect.bisect_left(starts, end):
            kept_end = whole[index - 1][1]
            if end + 1 < kept_end:
                continue
            end = max(end, kept_end)
        # Marks with no word before them, as in a spaced ellipsis, belong to the sentence before.
        if len(ends) > 1 and not _LETTER_OR_DIGIT.search(text, ends[-1], end):
            ends[-1] = max(end, ends[-1])
        else:
            ends.append(end)
    spans = (trimmed(text, start, end) for start, end in zip(ends, [*ends[1:], len(text)], strict=True))
    return [(start, end) for start, end in spans if start < end]


def _is_abbreviated(text: str, stop: int) -> bool:
    word = text[max(0, stop - 8) : stop].rpartition(" ")[2].lstrip("\"“‘'([_\n")
    initial = word.rpartition(".")[2]
    return word in _ABBREVIATIONS or (len(initial) == 1 and initial.isupper())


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
