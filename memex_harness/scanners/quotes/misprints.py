"""Whether a quote mends its source's misprint or changes its word, by which of the two readings makes words.

The evidence is the language's dictionary, and how often the corpus itself has each reading. A misprint makes no word,
and is rare where the right reading is common. A changed word makes sense both ways.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rapidfuzz.distance import OSA

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS, PARTICLES, PRONOUNS
from memex_harness.text.dictionary import interchangeability, tag_of
from memex_harness.text.english_words import english_count
from memex_harness.text.language import HAN, has_han
from memex_harness.text.names import han_names, han_surprise, han_words, word_count
from memex_harness.text.negation import NEGATIVE_UNITS
from memex_harness.text.normalise import fold, words_in
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem
from memex_harness.text.word_diff import Change, Wording

# The number of source paragraphs that hold a term.
Frequency = Callable[[str], int]
Mending = Literal["mended", "unsure", "changed"]

# The characters on each side that a Chinese reading is judged in.
_HAN_BEFORE, _HAN_AFTER = regex(rf"[{HAN}]{{0,6}}\Z"), regex(f"[{HAN}]{{0,6}}")
_REACH = 6
# How much likelier the quote's reading must be, in natural logarithms, to be unsure and to be a mend: where the
# source's is another choice of its kind, where it makes some unrelated word, and where it makes none.
_OVER_A_CHOICE, _OVER_A_WORD, _OVER_NONSENSE = (3, 12), (-3, 12), (-5, 5)
# The corpus knows its own words and names better than the dictionary does.
_CORPUS_WEIGHT = 2
# From this, two characters are alternatives that a writer chooses between, and no pair that a scanner confuses.
_INTERCHANGEABLE = 0.18
# The dictionary's counts for a word that is in use, since it also lists mistakes, and for an everyday word.
_IN_USE, _EVERYDAY = 15, 20_000
# A word in more paragraphs than this is the source's own; one in this many times as many as its rival is the usual one.
_RARE, _MUCH_COMMONER = 2, 10
# A pair of characters in this many paragraphs is no chance.
_USUAL = 5
# A name is this many times as common as any misprint of it.
_NAME_OVER_MISPRINT = 20
# No dictionary can tell one number from another, so here the shapes must: what a scanner reads in place of a numeral.
_LOOKALIKES = {misread: each[0] for each in languages.words("quoting.NUMERAL_LOOKALIKES") for misread in each[1:]}
# Variants share their partners just as "left" and "right" do, so nothing but a list can tell them from a change.
_VARIANTS = [set(pair) for pair in languages.words("quoting.VARIANTS")]
# What stands for a character that could not be read.
_LOST = regex("[?？□■\ufffd]{1,2}")
_BLURRED = str.maketrans("bclu", "hein")


def misprint_or_change(change: Change, quote: Wording, source: Wording, frequency: Frequency) -> Mending:
    ours, theirs = quote.units[slice(*change.ours)], source.units[slice(*change.theirs)]
    written, printed = "".join(ours), "".join(theirs)
    if _mends_number(written, printed, source.marks_before(change.theirs[0])):
        return "mended"
    if not theirs and len(ours) <= 2 and _LOST.fullmatch(source.marks_before(change.theirs[0])) and has_han(written):
        is_punctuated = any(quote.marks_before(at) for at in change.ours)
        return "changed" if is_punctuated or _is_weighty(written) else "unsure"
    if has_han(written + printed):
        return _on_characters(change, quote, source, frequency) if max(len(ours), len(theirs)) <= 2 else "changed"
    if not (0 < len(ours) <= 3 and 0 < len(theirs) <= 3) or not written.isalpha():
        return "changed"
    is_capitalised = source.text[source.spans[change.theirs[0]][0]].isupper()
    return _on_words(ours, theirs, is_capitalised, frequency)


def may_hold_misprint(text: str, span: Span, frequency: Frequency) -> bool:
    """Whether this part of the source has something that neither the language nor the rest of the corpus knows."""
    start, end = span
    folded = fold(text[start:end])
    if re.search(rf"[0-9][lio]|[lio][0-9]|[{HAN}][a-z?][{HAN}]", folded):
        return True
    words = (word[0] for word in words_in(folded) if text[start + word.start()].islower())
    if not all(_is_known(word, frequency) for word in words):
        return True
    before, after = _characters_around(text, span)
    run = before + folded + after
    lone = (at for at, stop in han_words(run) if stop == at + 1 and len(before) <= at < len(run) - len(after))
    return any(_is_out_of_place(_Spelling(run[:at], run[at], run[at + 1 :]), frequency) for at in lone)


def may_be_misprint_of(written: str, text: str, span: Span, frequency: Frequency) -> bool:
    """Whether the source's word, though not taken for a misprint of the quote's, is too likely one to be copied."""
    written, printed = fold(written), fold(text[slice(*span)])
    if len(written) == 1 and not printed:
        # A scanner loses characters, and nothing shows it where they are part of a number or a unit.
        return written.isascii() or any(numerals(written))
    if not written and has_han(printed):
        # It also reads a speck as a stroke.
        return printed in _LOOKALIKES.values()
    if len(written) == len(printed) == 1 and has_han(written) and has_han(printed):
        if any(numerals(printed)) or interchangeability(written, printed) >= _INTERCHANGEABLE:
            return False
        before, after = _characters_around(text, span)
        ours, theirs = _Spelling(before, written, after), _Spelling(before, printed, after)
        is_likelier = not theirs.is_in_name and _lead(ours, theirs, frequency) > _OVER_NONSENSE[0]
        return printed in NEGATIVE_UNITS or is_likelier
    # A noun where the page has an adverb is no word that a writer chose.
    return len(written) == len(printed) == 2 and {tag_of(written)[:1], tag_of(printed)[:1]} == {"d", "n"}


def _mends_number(written: str, printed: str, marks: str) -> bool:
    """As 1966 mends `l966`. Where a numeral was read as a dash, the source has only marks."""
    ours, theirs = written.replace(".", ""), printed.replace(".", "") or marks
    return ours != theirs and ours == "".join(_LOOKALIKES.get(character, character) for character in theirs)


@dataclass(frozen=True)
class _Spelling:
    """Some Chinese characters, or none, between their neighbours."""

    before: str
    characters: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.characters + self.after

    @cached_property
    def makes_word(self) -> bool:
        words = (self.text[start:end] for start, end in han_words(self.text) if self._overlaps(start, end))
        return any(len(word) > 1 and word_count(word) >= _IN_USE for word in words)

    @property
    def is_in_name(self) -> bool:
        return any(self._overlaps(*span) for span, _ in han_names(self.text))

    def _overlaps(self, start: int, end: int) -> bool:
        return start < len(self.before + self.characters) and len(self.before) < end

    def pair_counts(self, frequency: Frequency, less: int = 0) -> list[int]:
        """How many paragraphs hold each pair of characters that it makes with its neighbours."""
        run = self.before[-1:] + self.characters + self.after[:1]
        pairs = (run[at : at + 2] for at in range(len(run) - 1))
        return [max(0, frequency(pair) - less) for pair in pairs if all(map(has_han, pair))]


def _on_characters(change: Change, quote: Wording, source: Wording, frequency: Frequency) -> Mending:
    written, printed = ("".join(side.units[slice(*at)]) for side, at in ((quote, change.ours), (source, change.theirs)))
    if not all(map(has_han, written + printed)):
        # A Latin letter in the middle of a Chinese word may be what a scanner made of the character.
        is_stray = len(written) == len(printed) == 1 and printed.isalpha() and printed.isascii()
        return "unsure" if is_stray and not _is_weighty(written) else "changed"
    span = quote.span(*change.ours) if written else quote.gap(*change.ours)
    before, after = _characters_around(quote.text, span)
    # A quote may start or stop inside the word that tells.
    wider = _characters_around(source.text, source.span(*change.theirs) if printed else source.gap(*change.theirs))
    before, after = wider[0] if wider[0].endswith(before) else before, wider[1] if wider[1].startswith(after) else after
    ours, theirs = _Spelling(before, written, after), _Spelling(before, printed, after)
    if {written, printed} in _VARIANTS and ours.makes_word:
        return "mended"
    # The paragraph in hand is no witness for its own reading.
    our_counts, their_counts = ours.pair_counts(frequency), theirs.pair_counts(frequency, less=1)
    lead = _lead(ours, theirs, frequency)
    if len(written) != len(printed):
        return _on_lost_or_extra(ours, theirs, lead)
    if _is_weighty(written + printed) and (word_count(printed) >= _EVERYDAY and word_count(written) >= _EVERYDAY):
        return "changed"
    witnesses = min(their_counts, default=0)
    unsure_from, mended_from = _leads_needed(ours, theirs, witnesses)
    if lead >= mended_from and witnesses < _RARE:
        return "mended"
    # A misprint of one of the corpus's own names is a name too, but a far rarer one.
    counts = zip(our_counts, their_counts, strict=True)
    is_the_usual_one = any(our >= _NAME_OVER_MISPRINT * max(their, _USUAL) for our, their in counts)
    return "unsure" if lead >= unsure_from or (is_the_usual_one and theirs.is_in_name) else "changed"


def _lead(ours: _Spelling, theirs: _Spelling, frequency: Frequency) -> float:
    """How much likelier the quote's reading is than the source's, by the dictionary and by the corpus."""
    in_corpus = _mean_log(ours.pair_counts(frequency)) - _mean_log(theirs.pair_counts(frequency, less=1))
    return han_surprise(theirs.text) - han_surprise(ours.text) + _CORPUS_WEIGHT * in_corpus


def _leads_needed(ours: _Spelling, theirs: _Spelling, witnesses: int) -> tuple[float, float]:
    """The less that a writer could have meant the source's reading, the less the quote's needs to lead it by."""
    if len(ours.characters) > 1:
        return (math.inf, math.inf) if theirs.makes_word or theirs.is_in_name or witnesses else _OVER_A_CHOICE
    likeness = interchangeability(ours.characters, theirs.characters)
    is_name = theirs.is_in_name and (ours.is_in_name or witnesses)
    if likeness >= _INTERCHANGEABLE or is_name or _is_weighty(ours.characters + theirs.characters):
        return _OVER_A_CHOICE
    return _OVER_A_WORD if theirs.makes_word else _OVER_NONSENSE


def _on_lost_or_extra(ours: _Spelling, theirs: _Spelling, lead: float) -> Mending:
    """One reading has a character that the other lacks. A scanner drops some, and doubles some."""
    character = ours.characters + theirs.characters
    is_doubled = theirs.characters in (theirs.before[-1:], theirs.after[:1]) and len(theirs.characters) == 1
    if len(character) != 1 or _is_weighty(character):
        return "unsure" if is_doubled and not ours.characters and character not in NEGATIVE_UNITS else "changed"
    if ours.characters:
        return "mended" if ours.makes_word and not theirs.makes_word and lead >= _OVER_NONSENSE[1] else "unsure"
    return "mended" if is_doubled else "changed"


def _is_out_of_place(lone: _Spelling, frequency: Frequency) -> bool:
    is_plain = lone.characters in FUNCTION_TERMS or lone.characters in PRONOUNS or _is_weighty(lone.characters)
    counts = lone.pair_counts(frequency, less=1)
    is_everyday = word_count(lone.characters) >= _EVERYDAY
    return not is_plain and (not any(counts) if is_everyday else min(counts, default=0) < _RARE)


def _is_weighty(characters: str) -> bool:
    """Whether a mistake about these would pass a changed number or negation."""
    return not NEGATIVE_UNITS.isdisjoint(characters) or any(numerals(characters))


def _characters_around(text: str, span: Span) -> tuple[str, str]:
    start, end = span
    before, after = _HAN_BEFORE.search(text, max(0, start - _REACH), start), _HAN_AFTER.match(text, end)
    return fold(before[0] if before else ""), fold(after[0] if after else "")


def _mean_log(counts: list[int]) -> float:
    return sum(math.log(count + 0.5) for count in counts) / max(1, len(counts))


def _on_words(ours: list[str], theirs: list[str], is_capitalised: bool, frequency: Frequency) -> Mending:
    written, printed = "".join(ours), "".join(theirs)
    looks_alike = _as_scanned(written) == _as_scanned(printed)
    if not looks_alike and OSA.distance(written, printed) > (1 if len(written) < 7 else 2):
        return "changed"
    our_count, their_count = (min(frequency(stem(word)) for word in words) for words in (ours, theirs))
    is_the_usual_one = our_count >= _MUCH_COMMONER * their_count > 0
    if not all(_is_known(word, frequency) for word in theirs):
        # Any letters may make a name, so only the corpus can vouch for another spelling of one.
        if is_capitalised and written not in FUNCTION_TERMS and not is_the_usual_one:
            return "unsure" if our_count or looks_alike else "changed"
        return "mended" if all(_is_known(word, frequency) for word in ours) else "unsure"
    if not NEGATIVE_UNITS.isdisjoint(ours + theirs) or any(numerals(" ".join(ours + theirs))):
        return "changed"
    if not looks_alike:
        return "changed"
    return "mended" if written in PARTICLES | PRONOUNS else "unsure"


def _is_known(word: str, frequency: Frequency) -> bool:
    """Whether the language has the word, or this source has a use for it."""
    return not word.isascii() or frequency(stem(word)) > _RARE or english_count(word.removesuffix("'s")) > 0


def _as_scanned(word: str) -> str:
    """Without the differences that scanning blurs. Where both readings are words, only their shapes can tell."""
    return re.sub("i[il]|ri", "n", word.replace("rn", "m").replace("li", "h")).translate(_BLURRED)
