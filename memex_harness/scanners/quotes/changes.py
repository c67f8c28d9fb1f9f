"""Whether a difference between a quote and its source changes the meaning."""

import re
from typing import Literal

from memex_harness.scanners.quotes.change_boundaries import breaks_before
from memex_harness.scanners.quotes.lost_at_edges import denials, negation_before, negation_in
from memex_harness.scanners.quotes.misprints import Frequency, verdict_on
from memex_harness.scanners.quotes.print_marks import is_stray_number
from memex_harness.text.common_words import CONNECTIVES, FUNCTION_TERMS, PARTICLES, PRONOUNS
from memex_harness.text.dictionary import tag_of
from memex_harness.text.english_words import american
from memex_harness.text.language import has_han
from memex_harness.text.names import han_words
from memex_harness.text.negation import NEGATIVE_UNITS
from memex_harness.text.normalise import fold, words_worth
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem
from memex_harness.text.word_diff import Change, Wording

# From least to most serious. `none` is no misquotation at all, as when "said Hale" is left out of his speech. Only a
# reader can tell whether `perhaps_mended` corrects a misprint, or whether `perhaps_harmless` keeps the sense.
Effect = Literal[
    "none", "mended", "harmless", "perhaps_mended", "perhaps_harmless", "wording", "order", "number", "negation"
]
EFFECTS: tuple[Effect, ...] = (
    "none", "mended", "harmless", "perhaps_mended", "perhaps_harmless", "wording", "order", "number", "negation"
)  # fmt: skip
SLIGHT = frozenset(EFFECTS[:3])
DOUBTFUL = frozenset(EFFECTS[3:5])
FAULTS = frozenset(EFFECTS[5:])

_SPEECH_TAG = re.compile(r"""[^\w"“”」』]*["“”」』][^"“”「」『』]+["“”「『]\W*""")
_ASIDE = re.compile(r"[^\w（(【]*[（(【][^（）()【】]*[）)】]\W*")
_WHOLE_CLAUSES = re.compile(r"\s*[^\w\s'-].*(?:[^\w\s'-]|--)\s*|\s*--.*[^\w\s']\s*", re.DOTALL)
_ON_CONDITION = re.compile(r"\b(?:if|unless|except|provided|but for)\b|如果|假如|假设|倘若|要是|除非|除了|只要|只有")
# Without one of these, a sentence says more than it did, or the opposite.
_QUALIFIES = re.compile(
    rf"{_ON_CONDITION.pattern}|\b(?:almost|nearly|hardly|scarcely|barely|seldom|rarely|only|perhaps|probably|possibly"
    r"|allegedly|apparently|may|might|(?:seem|pretend|refus|fail|ceas)(?:e|es|s|ed|ing)?|tried|unable)\b"
    r"|几乎|差点|险些|很少|难以|可能|也许|或许|似乎|好像|据说|假装|拒绝|试图|企图"
)
# jieba's parts of speech: adverbs, conjunctions, particles, interjections and pronouns; and those that only join words.
_ADDS_LITTLE, _JOINS = tuple("dcuyer"), tuple("pcuqdr")
_NEARBY = 6
# In units: a change this short is about its very words, whatever phrase they make with their neighbours.
_SHORT = 4
# In words: the longest name or description that may stand for the source's "he".
_SUBJECT = 4


def effect_of(change: Change, quote: Wording, source: Wording, frequency: Frequency) -> Effect:
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    if "".join(ours) == "".join(theirs) and not any(unit[0].isdigit() for unit in ours):
        return "none"
    if not ours and (effect := _of_parts_left_out(change.theirs, source)):
        return effect
    verdict = verdict_on(change, quote, source, frequency)
    if verdict == "mended":
        return "mended"
    is_filler = _is_filler(quote, change.ours) and _is_filler(source, change.theirs)
    if verdict == "changed" and (effect := _of_negation_or_number(change, quote, source)):
        # In a clause that is written anew, a number or a negation is not the point.
        is_rewritten = ours and theirs and len(ours + theirs) > 3 * _SHORT and not is_filler
        return "wording" if is_rewritten else effect
    if is_filler:
        # "Too short to reach" says that it did not.
        is_excess = "too" in ours + theirs and not breaks_before(source, change.theirs[1])
        # "A few" says that there were some, and "few" that there were hardly any.
        if ours + theirs == ["a"] and source.units[change.theirs[1] : change.theirs[1] + 1] in (["few"], ["little"]):
            return "wording"
        return "perhaps_harmless" if is_excess else "harmless"
    effect = _of_other_words(change, quote, source) if ours else _of_words_left_out(change.theirs, source)
    return "perhaps_mended" if verdict == "unsure" and effect != "harmless" else effect


def _of_parts_left_out(units: Span, source: Wording) -> Effect | None:
    """If what is left out is a mark, a speech tag, an aside or clauses, or runs from one clause into another."""
    left_out = source.text[slice(*source.gap(*units))]
    if _SPEECH_TAG.fullmatch(left_out) or is_stray_number(source, *units):
        return "none"
    if _ASIDE.fullmatch(left_out) and not _is_bare_negation(source, units):
        return "harmless"
    if _WHOLE_CLAUSES.fullmatch(left_out) and not _is_bare_negation(source, units):
        return "perhaps_harmless" if _ON_CONDITION.search(fold(left_out)) else "harmless"
    if any(breaks_before(source, at) for at in range(units[0] + 1, units[1])):
        is_reversed = negation_in(source.text, *source.gap(*units)) is not None
        return "negation" if is_reversed or source.units[units[0]] in NEGATIVE_UNITS else "perhaps_harmless"
    return None


def _of_negation_or_number(change: Change, quote: Wording, source: Wording) -> Effect | None:
    ours, theirs = _negations_at(quote, change.ours), _negations_at(source, change.theirs)
    if ours != theirs:
        # "It would not" may stand for "I don't think it would".
        clause = next(at for at in range(change.theirs[0], -1, -1) if breaks_before(source, at))
        starts = (start for start, _ in source.spans[max(clause, change.theirs[0] - 3) : change.theirs[0]])
        is_moved = ours > theirs and any(_follows_disbelief(source.text, start) for start in starts)
        return "perhaps_harmless" if is_moved else "negation"
    written, printed = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    # A name that holds a numeral may stand for "they", and a phrase that is left out takes its number with it.
    is_phrase = len(printed) > _SHORT and not any(numerals(printed[0])) and not any(numerals(printed[-1]))
    if (printed and PRONOUNS.issuperset(printed)) or (is_phrase and not written):
        return None
    numbers = _numbers_at(quote, change.ours), _numbers_at(source, change.theirs)
    # A lone 一 or "one" comes and goes as an article does.
    is_digit = "1" in written + printed
    return "number" if numbers[0] != numbers[1] and (numbers[0] + numbers[1] != [1] or is_digit) else None


def _follows_disbelief(text: str, start: int) -> bool:
    return negation_before(text, start) is not None and negation_in(text, max(0, start - 12), start, reach=0) is None


def _of_words_left_out(units: Span, source: Wording) -> Effect:
    """Of words within one clause."""
    words, text = source.units[slice(*units)], fold(source.words(*units))
    if all(unit in PARTICLES or unit in CONNECTIVES or unit in PRONOUNS for unit in words):
        return "harmless"
    if _QUALIFIES.search(text):
        return "wording"
    adds_little = has_han(text) and all(tag_of(text[slice(*span)]).startswith(_ADDS_LITTLE) for span in han_words(text))
    return "harmless" if adds_little else "perhaps_harmless"


def _of_other_words(change: Change, quote: Wording, source: Wording) -> Effect:
    """Of words that the quote adds, or has in place of the source's."""
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    if not theirs and _ASIDE.fullmatch(quote.text[slice(*quote.gap(*change.ours))]):
        return "harmless"
    is_name = any(_is_capitalised(*side) for side in ((quote, change.ours), (source, change.theirs)))
    if len(ours) == len(theirs) and not is_name and all(map(_is_same_word, ours, theirs)):
        return "harmless"
    at_edge = change.ours[0] == 0 or change.ours[1] == len(quote)
    is_pronoun, was_pronoun = bool(PRONOUNS.intersection(ours)), bool(PRONOUNS.intersection(theirs))
    if is_pronoun and was_pronoun:
        return "wording"
    # The quote's end may be fitted to the sentence around it.
    if all(unit in PARTICLES or unit in PRONOUNS for unit in ours) and (not theirs or (at_edge and not theirs[1:])):
        return "harmless"
    if _may_name_the_same(change, quote, source):
        return "perhaps_harmless"
    if len(ours) == len(theirs) == 1 and _may_do_the_same(ours[0], theirs[0], at_edge):
        return "perhaps_harmless"
    return "wording"


def _may_name_the_same(change: Change, quote: Wording, source: Wording) -> bool:
    """A name for the source's pronoun or the reverse, or a subject from an earlier clause put before the quote."""
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    if max(words_worth(ours), words_worth(theirs)) > _SUBJECT:
        return False
    if theirs and (PRONOUNS.issuperset(ours) or PRONOUNS.issuperset(theirs)):
        return True
    named = [unit for unit in ours if stem(unit) not in FUNCTION_TERMS]
    is_put_first = change.ours[0] == 0 and all(unit in FUNCTION_TERMS for unit in theirs)
    return is_put_first and set(source.units[max(0, change.theirs[0] - 400) : change.theirs[0]]).issuperset(named)


def _may_do_the_same(ours: str, theirs: str, at_edge: bool) -> bool:
    """As 把 does for 将; or, where a quote meets the page's sentence, "gone" for "going"."""
    if has_han(ours + theirs):
        return tag_of(ours).startswith(_JOINS) and tag_of(theirs).startswith(_JOINS)
    return at_edge and (
        ours[:2] == theirs[:2] or theirs.startswith(ours) or (ours[0], ours[2:]) == (theirs[0], theirs[2:])
    )


def _is_same_word(ours: str, theirs: str) -> bool:
    """But for its inflection or its spelling."""
    return stem(ours) == stem(theirs) or american(ours) == american(theirs)


def _around(wording: Wording, units: Span) -> tuple[str, int, int]:
    """The folded text near the units, and where they stand in it."""
    start, end = wording.span(*units) if units[0] < units[1] else wording.gap(*units)
    offset, limit = wording.span(max(0, units[0] - _NEARBY), min(len(wording), units[1] + _NEARBY))
    return fold(wording.text[offset:limit]), start - offset, end - offset


def _negations_at(wording: Wording, units: Span) -> int:
    if units[1] - units[0] > _SHORT:
        return len(denials(wording.words(*units)))
    # Counted without context: next to a changed word, even 不同 or "not only" may be what was tampered with.
    return sum(unit in NEGATIVE_UNITS for unit in wording.units[slice(*units)])


def _is_bare_negation(wording: Wording, units: Span) -> bool:
    return units[1] - units[0] <= 2 and _negations_at(wording, units) > 0


def _numbers_at(wording: Wording, units: Span) -> list[float]:
    """The numbers that the units are part of."""
    text, start, end = _around(wording, units)
    found = [number for number in numerals(text) if number.start < end and number.end > start]
    if units[1] - units[0] > 1 and found:
        # In a phrase, the numeral of a word such as 一切 or 万物 counts nothing.
        words = [span for span in han_words(text) if not tag_of(text[slice(*span)]).startswith(("m", "t"))]
        found = [n for n in found if not any(left <= n.start < n.end <= right > left + 1 for left, right in words)]
    return [number.values[0] for number in found]


def _is_filler(wording: Wording, units: Span) -> bool:
    """Particles, and the parts of a negation or number, which by now is known to be unchanged."""
    return all(
        unit in PARTICLES or unit == "有" or unit in NEGATIVE_UNITS or any(numerals(unit))
        for unit in wording.units[slice(*units)]
    )


def _is_capitalised(wording: Wording, units: Span) -> bool:
    return any(wording.text[start].isupper() for start, _ in wording.spans[slice(*units)])
