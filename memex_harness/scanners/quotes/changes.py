"""Whether a difference between a quote and its source changes the meaning."""

import re
from typing import Literal

from memex_harness.scanners.quotes.misprints import Frequency, corrects_character, respells_word
from memex_harness.text.common_words import CONNECTIVES, PARTICLES, PRONOUNS
from memex_harness.text.negation import NEGATIVE_UNITS
from memex_harness.text.normalise import fold
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span
from memex_harness.text.word_diff import Change, Wording

# From least to most serious. `none` is no misquotation at all, as when "said Hale" is left out of his speech.
Effect = Literal["none", "harmless", "wording", "number", "negation"]
EFFECTS: tuple[Effect, ...] = ("none", "harmless", "wording", "number", "negation")

_SPEECH_TAG = re.compile(r"""[^\w"”」』]*["”」』][^"“”「」『』]+["“「『]\W*""")
_ASIDE = re.compile(r"[^\w（(【]*[（(【][^（）()【】]*[）)】]\W*")
_WHOLE_CLAUSES = re.compile(r"\s*[^\w\s'-].*[^\w\s'-]\s*", re.DOTALL)
_NEARBY = 6


def effect_of(change: Change, quote: Wording, source: Wording, frequency: Frequency) -> Effect:
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    left_out = source.text[slice(*source.gap(*change.theirs))]
    if "".join(ours) == "".join(theirs) and not any(unit[0].isdigit() for unit in ours):
        return "none"
    if not ours and _SPEECH_TAG.fullmatch(left_out):
        return "none"
    if not ours and (_ASIDE.fullmatch(left_out) or _WHOLE_CLAUSES.fullmatch(left_out)) and len(theirs) > 1:
        return "harmless"
    pairs = list(zip(ours, theirs, strict=False)) if len(ours) == len(theirs) else []
    if len(pairs) == 1 and corrects_character(quote, change.ours[0], source, change.theirs[0], frequency):
        return "harmless"
    if _negations_at(quote, change.ours) != _negations_at(source, change.theirs):
        return "negation"
    numbers = _numbers_at(quote, change.ours), _numbers_at(source, change.theirs)
    # A lone 一 or "one" comes and goes as an article does.
    if numbers[0] != numbers[1] and (numbers[0] + numbers[1] != [1] or "1" in ours + theirs):
        return "number"
    if not theirs and _ASIDE.fullmatch(quote.text[slice(*quote.gap(*change.ours))]):
        return "harmless"
    if _is_filler(quote, change.ours) and _is_filler(source, change.theirs):
        return "harmless"
    at_edge = change.ours[0] == 0 or change.ours[1] == len(quote)
    if _is_regrammared(ours, theirs, at_edge):
        return "harmless"
    is_name = any(_is_capitalised(*side) for side in ((quote, change.ours), (source, change.theirs)))
    if pairs and not is_name and all(one == other or respells_word(one, other, frequency) for one, other in pairs):
        return "harmless"
    return "wording"


def _around(wording: Wording, units: Span) -> tuple[str, int, int]:
    """The text near the units, and where they stand in it."""
    start, end = wording.span(*units) if units[0] < units[1] else wording.gap(*units)
    offset, limit = wording.span(max(0, units[0] - _NEARBY), min(len(wording), units[1] + _NEARBY))
    return wording.text[offset:limit], start - offset, end - offset


def _negations_at(wording: Wording, units: Span) -> int:
    # Counted without context: next to a changed word, even 不同 or "not only" may be what was tampered with.
    return sum(unit in NEGATIVE_UNITS for unit in wording.units[slice(*units)])


def _numbers_at(wording: Wording, units: Span) -> list[float]:
    """The numbers that the units are part of."""
    text, start, end = _around(wording, units)
    return [found.values[0] for found in numerals(fold(text)) if found.start < end and found.end > start]


def _is_filler(wording: Wording, units: Span) -> bool:
    """Particles, and the parts of a negation or number, which by now is known to be unchanged."""
    return all(
        unit in PARTICLES or unit == "有" or unit in NEGATIVE_UNITS or any(numerals(unit))
        for unit in wording.units[slice(*units)]
    )


def _is_regrammared(ours: list[str], theirs: list[str], at_edge: bool) -> bool:
    """A connective left out, or the quote's end fitted to the sentence around it."""
    if not ours:
        return all(unit in PARTICLES or unit in CONNECTIVES or unit in PRONOUNS for unit in theirs)
    swaps_person = PRONOUNS.intersection(ours) and PRONOUNS.intersection(theirs)
    return (
        at_edge and not swaps_person and all(unit in PARTICLES or unit in PRONOUNS for unit in ours) and not theirs[1:]
    )


def _is_capitalised(wording: Wording, units: Span) -> bool:
    return any(wording.text[start].isupper() for start, _ in wording.spans[slice(*units)])
