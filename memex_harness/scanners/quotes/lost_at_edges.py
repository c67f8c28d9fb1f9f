"""What a quote loses by where it starts, stops or resumes: a negation, or part of a number."""

import re

from memex_harness.text.language import has_han
from memex_harness.text.names import han_words, word_count
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, size_in_words
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span

_CLAUSE_BREAK = re.compile(
    r"[,;:.!?，；：。！？、—()（）\n]|--|\b(?:but|and|yet|so|that|which|who|when|because)\b|[但却而]"
)
_QUESTION = re.compile(r"[^.!?。！？\n]{0,400}[?？]")
_ASKS_WHETHER = re.compile(r"\b(?:whether|(?:ask|wonder|inquir)\w* (?:\w+ )?if)\b[^.;!?]*\Z", re.IGNORECASE)
_IN_A_NUMBER = re.compile(
    r"[\d零一二两三四五六七八九十百千万亿点半]|(?:hundred|thousand|llion|and|ty)\b", re.IGNORECASE
)
_IN_NO_NUMBER = re.compile("[^ -~\n零一二两三四五六七八九十廿卅百千万亿壹贰叁肆伍陆柒捌玖拾佰仟点半又多余]")
_AFTER_A_STOP = re.compile(r"[,;:.!?，；：。！？\n][\s\"“「]?\Z")
_ALL_BUT_NEGATES = re.compile(r"(?:[不没未]|\b(?:hardly|scarcely|barely|seldom|rarely)\s*)$")
_DISBELIEVES = re.compile(r"(?:不(?:认为|相信|觉得)|n[o'’]t (?:think|believe|suppose)(?: that)?)\s*$")
# The source reports the words only to disown them.
_DISOWNS = re.compile(
    r"(?:\b(?:a lie|false|untrue|not true|a myth|den(?:y|ies|ied)|pretend(?:s|ed)?) that"
    r"|造谣说?|谎称|诬告|误以为)\s*$"
)
# What follows did not quite happen, or is not quite so.
_FALLS_SHORT = re.compile(r"(?:\b(?:[Aa]lmost|[Nn]early)|几乎|差点儿?|险些)\s*$")
# A negation further than this, in words, from where a quote resumes is taken to be about something else.
_NEGATION_REACH = 3
_LOOKED_AT = 40
_LONGEST_WORD = 4
# With this count in the dictionary, what follows a negation within a word is a word itself, as 可能 is in 不可能.
_A_WORD = 100


def whole_numbers(text: str, start: int, end: int) -> Span:
    """The span, widened over a number that either end cuts, as 九年 cuts 十九年."""

    def number_across(at: int) -> Span:
        offset = max(0, at - _LOOKED_AT)
        is_close = 0 < at < len(text) and not _IN_NO_NUMBER.search(fold(text[at - 1 : at + 1]))
        is_close = is_close and bool(_IN_A_NUMBER.search(text, max(0, at - 10), at + 10))
        found = numerals(fold(text[offset : at + _LOOKED_AT])) if is_close else ()
        return next(((n.start + offset, n.end + offset) for n in found if n.start < at - offset < n.end), (at, at))

    return number_across(start)[0], number_across(end)[1]


def denials(text: str) -> list[Span]:
    """The negations that bear on other words, and not those that only spell a longer word, as in 不以为然."""
    return [span for span in negations(text) if not _spells_a_word(text, *span)]


def _spells_a_word(text: str, left: int, right: int) -> bool:
    if not has_han(text[right : right + 2]):
        return False
    offset = max(0, left - _LONGEST_WORD)
    nearby = fold(text[offset : right + _LONGEST_WORD])
    end = next(end for _, end in han_words(nearby) if end > left - offset)
    return end > right - offset + 1 and word_count(nearby[right - offset : end]) < _A_WORD


def negation_before(text: str, start: int) -> int | None:
    """Where the negation starts that stands right before `start`, and so denies the words from there on."""
    if not start or _AFTER_A_STOP.search(text, max(0, start - 2), start):
        return None
    offset = max(0, start - _LOOKED_AT)
    if disowning := _DISOWNS.search(text, offset, start):
        return disowning.start()
    if disbelief := _DISBELIEVES.search(text, offset, start):
        # In "don't think", the negation is part of a word.
        return offset + len(text[offset : disbelief.start()].rstrip("abcdefghijklmnopqrstuvwxyzD"))
    negation = negation_in(text, offset, start, reach=0)
    if negation is None and (falling_short := _FALLS_SHORT.search(text, max(0, start - 10), start)):
        return falling_short.start()
    return negation


def negation_in(text: str, start: int, end: int, reach: int = _NEGATION_REACH) -> int | None:
    """Where the negation in `text[start:end]` starts that denies the words after `end`."""
    start = max(start, end - 4 * _LOOKED_AT)
    # The words that follow are needed to tell 不同 from 不 and another word. A cut may also fall inside 没有.
    found = [(start + left, start + right) for left, right in negations(text[start : end + 8]) if start + left < end]
    if end - start < 20 and (all_but := _ALL_BUT_NEGATES.search(text, max(start, end - 12), end)):
        found.append(all_but.span())
    if not found:
        return None
    between = text[found[-1][1] : end]
    # "Shall we not try?" proposes what it seems to deny.
    if _CLAUSE_BREAK.search(between) or size_in_words(between) > reach or _QUESTION.match(text, end):
        return None
    return None if _spells_a_word(text, *found[-1]) else found[-1][0]


def may_be_cut_fairly(text: str, at: int, start: int) -> bool:
    """As in "I asked whether we could not try", which may deny nothing.

    A page may also quote a lie as a lie, or put the source's "almost" in its own words.
    """
    if _DISOWNS.match(text, at, start) or _FALLS_SHORT.match(text, at, start):
        return True
    return _ASKS_WHETHER.search(text, max(0, at - 4 * _LOOKED_AT), at) is not None
