"""What printing and scanning leave in a text that is no word: footnote marks, page numbers and ligatures.

A paragraph is stored with them, since verdicts are keyed on its text. They are dropped here, only to compare it.
"""

import re
import unicodedata

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.word_diff import Wording

GREEK_NAMES = {
    code: unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(ord("α"), ord("ω") + 1)
}
_NOTE = languages.pattern("quoting.NOTE")
_MARK = regex(
    # A circled or bracketed number, a dagger, a soft hyphen, a character of no width, or the backtick around code.
    "[①-⒇⓪-⓿❶-➓㈠-㈩㊀-㊉㉑-㉟㊱-㊿†‡\u00ad\u200b-\u200d\u2060\ufeff`]"
    rf"|[\[［〔【](?:[0-9０-９]{{1,3}}|{_NOTE} ?[0-9]{{0,4}})[\]］〕】]"
    # A raised number after a word, but not the power of a number or a unit, as in 10⁶ and km².
    r"|(?:(?<=[^\W\d_]{3})|(?<=[\u3400-\u9fff])|(?<=[.,;:!?”’\"。，；：！？》）)]))(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]++"
    # A command of LaTeX, which converters leave in a paper's text.
    rf"|\\(?!(?i:{'|'.join(GREEK_NAMES.values())}))[A-Za-z]{{2,}}"
    "|(?P<ligature>[ﬀ-ﬆŒœÆæ])"
)
_MAY_HOLD_MARK = regex("[①-⓿❶-➓㈠-㊿†‡\u00ad\u200b-\u200d\u2060\ufeff`\\\\\\[［〔【⁰¹²³⁴-⁹ﬀ-ﬆŒœÆæ]")
_LIGATURES = {"Œ": "Oe", "œ": "oe", "Æ": "Ae", "æ": "ae"}
_PAGE_NUMBER = regex(rf"[^\w\n]*\n\W*(?:{_NOTE} ?|\w)?[0-9]{{1,4}} ?\w?[^\w\n]*\n\W*")
# As in "1.", "(2)" or "c)", at the start of a line or of a clause.
_ITEM = r"(?:\d\d?|[a-z]|[ivx]{2,4})"
_LIST_MARKER = regex(rf"(?:\W*[\n:：;；。]|\W*\. )\W*{_ITEM}[.．、)）]\W*|\W*[(（]{_ITEM}[)）][^\w,，;；.。]*")
_FOOTNOTE_NUMBER = regex(
    r"(?:(?<=[a-z]{3})|(?<=[a-z\u3400-\u9fff][.,;:!?”’\"。；！？》）)]))[0-9]{1,3}(?!\w|[.,][0-9])"
)


def without_marks(text: str) -> str:
    return _MARK.sub(_in_place_of, text) if _MAY_HOLD_MARK.search(text) else text


def _in_place_of(mark: re.Match[str]) -> str:
    return _LIGATURES.get(mark[0]) or unicodedata.normalize("NFKC", mark["ligature"] or "")


def is_stray_number(wording: Wording, first: int, end: int) -> bool:
    """Whether the units are the number of a list's item, of a page, or of a footnote that has lost its `<sup>`.

    Each could also be a number that the text gives, so a quote may have it or not.
    """
    is_footnote = end - first == 1 and _FOOTNOTE_NUMBER.match(wording.text, wording.spans[first][0])
    gap = wording.gap(first, end)
    is_item = end < len(wording) and _LIST_MARKER.fullmatch(wording.text, *gap)
    return bool(is_footnote or is_item or _PAGE_NUMBER.fullmatch(wording.text, *gap))
