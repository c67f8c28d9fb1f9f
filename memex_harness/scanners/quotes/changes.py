"""Whether a difference between a quote and its source changes the meaning."""

import re
from typing import Literal, get_args

from rapidfuzz.distance import OSA

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.scanners.quotes.change_boundaries import breaks_before
from memex_harness.scanners.quotes.lost_at_edges import negation_in
from memex_harness.scanners.quotes.misprints import Frequency, misprint_or_change
from memex_harness.scanners.quotes.print_marks import GREEK_NAMES, is_stray_number
from memex_harness.text.common_words import CONNECTIVES, FUNCTION_TERMS, PARTICLES, PRONOUNS
from memex_harness.text.dictionary import tag_of
from memex_harness.text.english_words import american
from memex_harness.text.language import has_han
from memex_harness.text.names import han_words
from memex_harness.text.negation import NEGATIVE_UNITS, negations
from memex_harness.text.normalise import fold, units, words_worth
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem
from memex_harness.text.word_diff import Change, Wording

# From least to most serious. `none` is no misquotation at all, as when "said Hale" is left out of his speech. Only a
# reader can tell whether `perhaps_mended` corrects a misprint, or whether `perhaps_harmless` keeps the sense.
Effect = Literal[
    "none", "mended", "harmless", "perhaps_mended", "perhaps_harmless", "wording", "order", "number", "negation"
]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
SLIGHT = frozenset(EFFECTS[:3])
DOUBTFUL = frozenset(EFFECTS[3:5])
FAULTS = frozenset(EFFECTS[5:])

_SPEECH_TAG = regex(r"""[^\w"“”」』]*["“”」』][^"“”「」『』]+["“”「『]\W*""")
_SPEAKER_LABEL = regex(r"[^\w\n]*\n\W*[^\W\d][\w .'’-]{0,30}(?:[(\[][\d:]+[)\]])?[:：]\s*")
_SPACE_IN_WORDS = regex(r"(?<![\d\W])\W++|\W++(?!\d)")
_ENDS_A_TAG = regex(rf"{languages.pattern('speech.SAYS')}\W+$")
_WHOLE_CLAUSES = regex(r"\s*[^\w\s'-].*(?:[^\w\s'-]|--)\s*|\s*--.*[^\w\s']\s*", re.DOTALL)
_CONDITION = regex(languages.pattern("quoting.CONDITION"))
_QUALIFIER = regex(f"{_CONDITION.pattern}|{languages.pattern('quoting.QUALIFIER')}")
# jieba's parts of speech: adverbs, conjunctions, particles, interjections and pronouns; and those that only join words.
_ADDS_LITTLE, _JOINS = tuple("dcuyer"), tuple("pcuqdr")
_FILLERS = PARTICLES | NEGATIVE_UNITS | languages.words("quoting.ENDS_A_NEGATION")
_SMALL = PARTICLES | PRONOUNS | CONNECTIVES
_NAME_OR_LONG_WORD = regex("[A-Z][A-Za-z]{2,}|[a-z]{5,}")
_NEARBY = 6
# In units: a change this short is about its very words, whatever phrase they make with their neighbours.
_SHORT = 4
# In words: the longest name or description that may stand for the source's "he".
_SUBJECT = 4


def effect_of(change: Change, quote: Wording, source: Wording, frequency: Frequency) -> Effect:
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    if _spelt(quote.words(*change.ours)) == _spelt(source.words(*change.theirs)) or (
        not theirs and is_stray_number(quote, *change.ours)
    ):
        return "none"
    if not ours and _SPEAKER_LABEL.fullmatch(source.text, *source.gap(*change.theirs)):
        # In a transcript, the words that follow are someone else's.
        return "harmless" if "\n" in quote.marks_before(change.ours[0]) else "perhaps_harmless"
    if not ours and (effect := _of_parts_left_out(change.theirs, source)):
        return effect
    verdict = misprint_or_change(change, quote, source, frequency)
    if verdict == "mended":
        return "mended"
    if verdict == "changed" and (effect := _of_negation_or_number(change, quote, source)):
        return effect
    if _is_filler(ours + theirs):
        return "harmless"
    effect = _of_other_words(change, quote, source) if ours else _of_words_left_out(change.theirs, source)
    return "perhaps_mended" if verdict == "unsure" and effect != "harmless" else effect


def may_be_tidied(ours: str, theirs: str, around: str) -> bool:
    """Whether a change may only make the words stand by themselves, as a digest's quotes must.

    It leaves words out, puts small words for others, names what the text `around` it is about, or mends one letter.
    """
    written, printed = (
        [unit for unit in units(words) if unit.partition("'")[0] not in _SMALL] for words in (ours, theirs)
    )
    if _QUALIFIER.search(fold(f"{ours} {theirs}")):
        return False
    if not printed and not all(any(numerals(unit)) for unit in written):
        return words_worth(written) <= _SUBJECT and "".join(written) in "".join(units(around))
    is_respelt = _NAME_OR_LONG_WORD.fullmatch(ours) is not None and OSA.distance(ours, theirs) == 1
    return is_respelt or not ours or (not written and words_worth(printed) <= _SUBJECT)


def _spelt(words: str) -> str:
    """With Greek letters by their names, and with no space or mark but between two numbers."""
    return _SPACE_IN_WORDS.sub("", fold(words)).translate(GREEK_NAMES)


def _of_parts_left_out(units: Span, source: Wording) -> Effect | None:
    """If what is left out is a mark, a speech tag, an aside or clauses, or runs from one clause into another."""
    left_out = source.text[slice(*source.gap(*units))]
    if _SPEECH_TAG.fullmatch(left_out) or is_stray_number(source, *units):
        return "none"
    if _WHOLE_CLAUSES.fullmatch(left_out) and not (units[1] - units[0] <= 2 and _negations_at(source, units)):
        return "perhaps_harmless" if _CONDITION.search(fold(left_out)) else "harmless"
    if any(breaks_before(source, at) for at in range(units[0] + 1, units[1])):
        is_reversed = negation_in(source.text, *source.gap(*units)) is not None
        return "negation" if is_reversed or source.units[units[0]] in NEGATIVE_UNITS else "perhaps_harmless"
    # A negation in a long speech tag is about how the words were said.
    return "perhaps_harmless" if units[1] - units[0] > _SHORT and _ENDS_A_TAG.search(left_out) else None


def _of_negation_or_number(change: Change, quote: Wording, source: Wording) -> Effect | None:
    if _negations_at(quote, change.ours) != _negations_at(source, change.theirs):
        return "negation"
    written, printed = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    # A name that holds a numeral may stand for "they", and a phrase that is left out takes its number with it.
    is_phrase = len(printed) > _SHORT and not any(numerals(printed[0])) and not any(numerals(printed[-1]))
    if (printed and PRONOUNS.issuperset(printed)) or (is_phrase and not written):
        return None
    numbers = _numbers_at(quote, change.ours), _numbers_at(source, change.theirs)
    # A lone "one" comes and goes as an article does.
    is_digit = "1" in written + printed
    return "number" if numbers[0] != numbers[1] and (numbers[0] + numbers[1] != [1] or is_digit) else None


def _of_words_left_out(units: Span, source: Wording) -> Effect:
    """Of words within one clause."""
    words, text = source.units[slice(*units)], fold(source.words(*units))
    if all(unit in PARTICLES or unit in CONNECTIVES or unit in PRONOUNS for unit in words):
        return "harmless"
    if _QUALIFIER.search(text):
        return "wording"
    adds_little = has_han(text) and all(tag_of(text[slice(*span)]).startswith(_ADDS_LITTLE) for span in han_words(text))
    return "harmless" if adds_little else "perhaps_harmless"


def _of_other_words(change: Change, quote: Wording, source: Wording) -> Effect:
    """Of words that the quote adds, or has in place of the source's."""
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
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
    """As one Chinese preposition does for another; or, where a quote meets the page's sentence, "gone" for "going"."""
    if has_han(ours + theirs):
        return tag_of(ours).startswith(_JOINS) and tag_of(theirs).startswith(_JOINS)
    return at_edge and (theirs.startswith(ours[:2]) or (ours[0], ours[2:]) == (theirs[0], theirs[2:]))


def _is_same_word(ours: str, theirs: str) -> bool:
    """But for its inflection or its spelling."""
    return stem(ours) == stem(theirs) or american(ours) == american(theirs)


def _negations_at(wording: Wording, units: Span) -> int:
    if units[1] - units[0] > _SHORT:
        return len(negations(wording.words(*units)))
    # Counted without context: next to a changed word, even "not only" may be what was tampered with.
    return sum(unit in NEGATIVE_UNITS for unit in wording.units[slice(*units)])


def _numbers_at(wording: Wording, units: Span) -> list[float]:
    """The numbers that the units are part of."""
    start, end = wording.span(*units) if units[0] < units[1] else wording.gap(*units)
    offset, limit = wording.span(max(0, units[0] - _NEARBY), min(len(wording), units[1] + _NEARBY))
    found = numerals(fold(wording.text[offset:limit]))
    return [number.values[0] for number in found if number.start < end - offset and number.end > start - offset]


def _is_filler(units: list[str]) -> bool:
    """Particles, and the parts of a negation or number, which by now is known to be unchanged."""
    return all(unit in _FILLERS or any(numerals(unit)) for unit in units)


def _is_capitalised(wording: Wording, units: Span) -> bool:
    return any(wording.text[start].isupper() for start, _ in wording.spans[slice(*units)])
