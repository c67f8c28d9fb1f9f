"""What printing and scanning leave in a text that is no word: footnote marks, page numbers and ligatures.

A paragraph is stored with them, since verdicts are keyed on its text. They are dropped here, only to compare it.
"""

import re
import unicodedata

from memex_harness.text.dictionary import tag_of
from memex_harness.text.word_diff import Wording

_MARK = re.compile(
    # A circled or bracketed number, a dagger, a soft hyphen, a character of no width, or the backtick around code.
    "[①-⒇⓪-⓿❶-➓㈠-㈩㊀-㊉㉑-㉟㊱-㊿†‡\u00ad\u200b-\u200d\u2060\ufeff`]"
    r"|[\[［〔【](?:[0-9０-９]{1,3}|注 ?[0-9]{0,3}|(?i:note|p\.|pg\.?|page) ?[0-9]{1,4})[\]］〕】]"
    # A raised number after a word, but not the power of a number or a unit, as in 10⁶ and km².
    r"|(?:(?<=[^\W\d_]{3})|(?<=[\u3400-\u9fff])|(?<=[.,;:!?”’\"。，；：！？》）)]))(?<![米里⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]++"
    "|(?P<ligature>[ﬀ-ﬆŒœÆæ])"
)
_MAY_HOLD_MARK = re.compile("[①-⓿❶-➓㈠-㊿†‡\u00ad\u200b-\u200d\u2060\ufeff`\\[［〔【⁰¹²³⁴-⁹ﬀ-ﬆŒœÆæ]")
_LIGATURES = {"Œ": "Oe", "œ": "oe", "Æ": "Ae", "æ": "ae"}
_PAGE_NUMBER = re.compile(r"[^\w\n]*\n[^\w]*(?i:page |p\. ?|第)?[0-9]{1,4} ?页?[^\w\n]*\n\W*")
_ENDS_A_WORD = re.compile(r"(?:[a-z]{3}|[\u3400-\u9fff])[.,;:!?”’\"。；！？》）)]{0,2}\Z")
_BEFORE_A_NUMBER = "第为是有达到至约共"
_COUNTS_NOTHING = re.compile(r"\s|[.,;:!?](?![0-9])|[。，；：！？”’\"）)]|\Z")


def without_marks(text: str) -> str:
    return _MARK.sub(_in_place_of, text) if _MAY_HOLD_MARK.search(text) else text


def _in_place_of(mark: re.Match[str]) -> str:
    return _LIGATURES.get(mark[0]) or unicodedata.normalize("NFKC", mark["ligature"] or "")


def is_stray_number(wording: Wording, first: int, end: int) -> bool:
    """Whether the units are a page's number on a line of its own, or a footnote's that has lost its `<sup>`.

    Either could also be a number that the text gives, so a quote may have it or not.
    """
    if _PAGE_NUMBER.fullmatch(wording.text, *wording.gap(first, end)):
        return True
    if end - first != 1 or not (wording.units[first].isdigit() and len(wording.units[first]) <= 3):
        return False
    start, stop = wording.spans[first]
    if not _ENDS_A_WORD.search(wording.text, max(0, start - 5), start):
        return False
    if wording.text[start - 1] in _BEFORE_A_NUMBER:
        return False
    # In Chinese no space sets a number apart, but one that counts has a measure word or a noun after it.
    following = tag_of(wording.text[stop : stop + 2]) or tag_of(wording.text[stop : stop + 1])
    return following[0] not in "mqn" if following else _COUNTS_NOTHING.match(wording.text, stop) is not None
