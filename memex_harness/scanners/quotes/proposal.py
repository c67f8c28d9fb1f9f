"""The wording that a changed quote should have: the page's own, with the source's words where it is at fault.

So it keeps the page's punctuation, elisions and corrections of misprints. Where no such wording is safe, there is none.
"""

import re
from dataclasses import replace

from memex_harness.scanners.quotes.change_boundaries import CHANCE, CLAUSE_END
from memex_harness.scanners.quotes.changes import FAULTS, Effect
from memex_harness.scanners.quotes.comparison import Comparison, Difference, QuoteText
from memex_harness.scanners.quotes.misprints import may_be_misprint_of, may_hold_misprint
from memex_harness.scanners.quotes.print_marks import is_stray_number
from memex_harness.text.common_words import PRONOUNS
from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold, size_in_words, units
from memex_harness.text.sentences import Span
from memex_harness.text.word_diff import Wording

_MARKS_BEFORE, _MARKS_AFTER = re.compile(r"\W*\Z"), re.compile(r"\W*")
_SENTENCE_END = re.compile(r"[.!?](?!\w)|[。！？\n]|\Z")
_ENDS_A_SENTENCE = re.compile(r"(?<![.。])[.!?。！？]")
_QUOTATION_MARKS = '“”「」『』"'
_AS_STRAIGHT = str.maketrans(dict.fromkeys(_QUOTATION_MARKS, '"'))
_BRACKETS = ("()", "（）", "《》", "“”", "「」", "『』")
# Marks that set off a word or two, such as quotation marks, are no place for a wording to start or stop.
_STOP = re.compile(r"[,;:.!?，；：。！？…—\n]|--")
# In words: the most that may change in a phrase that is woven into a sentence of the page's.
_MOST_WITHIN_PHRASE = 2
# In characters: how far a wording may reach for the end of its clause or sentence.
_REACH = {"zh": 40, "en": 160}
# In words: a repair that brings in more than this is no longer the page's quote.
_MOST_BROUGHT_IN = 20


def proposed_wording(quote: QuoteText, comparison: Comparison, source: str, stands_alone: bool) -> str | None:
    """`stands_alone` is false for a phrase that is woven into a sentence of the page's."""
    faults = faults_in(quote, comparison, source)
    if not faults or comparison.effect == "order":
        return None
    if _opens_by_chance(faults[0], comparison.span[0], source):
        return None
    wording = quote.text
    for fault in reversed(faults):
        if fault.effect == "mended" or not _can_bring_in(fault, quote, source):
            return None
        if not _is_anchored(fault, quote):
            return None
        if not stands_alone and not _keeps_the_sentence(fault, quote.text, source):
            return None
        if not (patched := _patched(wording, fault, source)):
            return None
        wording = patched
    return wording if _pairs_its_marks(wording, quote.text) else None


def faults_in(quote: QuoteText, comparison: Comparison, source: str) -> list[Difference]:
    """The differences to repair, each with those that it all but touches, and out to a clause's end at either edge.

    One that takes in a correction of a misprint has that effect, since its source's words cannot be used.
    """
    groups: list[list[Difference]] = []
    for difference in comparison.differences:
        if groups and _touches(groups[-1][-1], difference, quote.text):
            groups[-1].append(difference)
        else:
            groups.append([difference])
    at_fault = [each for each in comparison.differences if each.effect in FAULTS]
    faults = []
    for group in groups:
        if not any(_goes_with(each, at_fault, quote.text, source) for each in group):
            continue
        first, last = group[0], group[-1]
        effect: Effect = "mended" if any(each.effect == "mended" for each in group) else "wording"
        ours, theirs = (first.ours[0], last.ours[1]), (first.theirs[0], last.theirs[1])
        faults.append(_to_boundaries(Difference(effect, ours, theirs, first.opens, last.closes), quote.text, source))
    return faults


def _goes_with(difference: Difference, faults: list[Difference], quote: str, source: str) -> bool:
    """A clause is repaired whole, since one that is half the source's and half the page's may read as neither."""
    if difference.effect not in ("harmless", "perhaps_harmless"):
        return difference.effect in FAULTS
    start, end = difference.theirs
    is_whole_clause = all(CLAUSE_END.search(marks) for marks in _marks_around(source, start, end))
    if difference.opens or difference.closes or is_whole_clause or CLAUSE_END.search(source, start, end):
        return False
    pairs = (sorted([difference.ours, fault.ours]) for fault in faults)
    return any(not CLAUSE_END.search(quote, one[1], other[0]) for one, other in pairs)


def _touches(one: Difference, other: Difference, quote: str) -> bool:
    between = quote[one.ours[1] : other.ours[0]]
    return not (one.closes or other.opens or CLAUSE_END.search(between)) and size_in_words(between) <= CHANCE


def _to_boundaries(fault: Difference, quote: str, source: str) -> Difference:
    """Where the quote's first or last words are wrong, nothing says where the source's stop but its punctuation."""
    start, end = fault.theirs
    if start == end or not (fault.opens or fault.closes) or _is_one_for_one(fault, quote, source):
        return fault
    reach = _REACH["zh" if has_han(source) else "en"]
    if fault.opens:
        breaks = [found.end() for found in _STOP.finditer(source, max(0, start - reach), start)]
        start = breaks[-1] if breaks else start if start > reach else 0
    if fault.closes:
        ends_sentence = _ENDS_A_SENTENCE.match(quote, fault.ours[1])
        sentence, clause = _SENTENCE_END.search(source, end), _STOP.search(source, end)
        is_one_word = size_in_words(source[start:end]) < 2 and _STOP.match(source, end)
        if ends_sentence and not is_one_word and sentence and sentence.start() - end <= reach:
            end = sentence.start()
        else:
            end = clause.start() if clause else len(source)
    marks = _MARKS_AFTER.match(source, start)
    return replace(fault, theirs=(marks.end() if marks and fault.opens else start, end))


def _is_one_for_one(fault: Difference, quote: str, source: str) -> bool:
    """Whether one spaced word or number stands for another, or the source's words only add to the quote's."""
    ours, theirs = quote[slice(*fault.ours)], source[slice(*fault.theirs)]
    if ours and (theirs.endswith(ours) if fault.opens else theirs.startswith(ours)):
        return True
    return not has_han(ours + theirs) and len(units(ours)) == len(units(theirs)) == 1


def _opens_by_chance(fault: Difference, start: int, source: str) -> bool:
    """The words before the fault may be only the tail of some clause of the source, and no start for a wording."""
    is_in_first_clause = not fault.opens and not _STOP.search(source, start, fault.theirs[0])
    starts_clause = not start or CLAUSE_END.search(_marks_around(source, start, start)[0])
    return is_in_first_clause and not starts_clause and _STOP.search(source, *fault.theirs) is not None


def _is_anchored(fault: Difference, quote: QuoteText) -> bool:
    """Whether the words beside a fault at the quote's edge show which of the source's it stands for."""
    if not (fault.opens or fault.closes) or fault.theirs[0] == fault.theirs[1]:
        return True
    is_own_clause = fault.opens and fault.ours[0] < fault.ours[1] and CLAUSE_END.match(quote.text, fault.ours[1])
    return not is_own_clause and quote.size_beside(fault.ours) > CHANCE


def _can_bring_in(fault: Difference, quote: QuoteText, source: str) -> bool:
    words = source[slice(*fault.theirs)]
    if "\n" in words or size_in_words(words) > _MOST_BROUGHT_IN:
        return False
    offset = max(0, fault.theirs[0] - 8)
    nearby = Wording(source[offset : fault.theirs[1] + 8])
    inside = (at for at, (start, _) in enumerate(nearby.spans) if fault.theirs[0] <= offset + start < fault.theirs[1])
    if any(is_stray_number(nearby, at, at + 1) for at in inside):
        return False
    if may_be_misprint_of(quote.text[slice(*fault.ours)], source, fault.theirs, quote.frequency):
        return False
    # One character in place of one has been weighed already.
    is_weighed = len(words) == len(range(*fault.ours)) == 1
    return is_weighed or not may_hold_misprint(source, fault.theirs, quote.frequency)


def _keeps_the_sentence(fault: Difference, quote: str, source: str) -> bool:
    """The page's sentence was written around the phrase, so only a number or a word or two within it may change."""
    ours, theirs = quote[slice(*fault.ours)], source[slice(*fault.theirs)]
    if (ours + theirs).replace(",", "").replace(".", "").isdigit():
        return True
    # A pronoun agrees with the page's own subject.
    has_pronoun = any(unit in PRONOUNS or unit.endswith(("self", "selves")) for unit in units(f"{ours} {theirs}"))
    return not (fault.opens or fault.closes or has_pronoun) and size_in_words(theirs) <= _MOST_WITHIN_PHRASE


def _patched(quote: str, fault: Difference, source: str) -> str | None:
    (start, end), (first, last) = _whole_contractions(quote, fault.ours, source, fault.theirs)
    our_left, our_right = _marks_around(quote, start, end)
    their_left, their_right = _marks_around(source, first, last)
    words = source[first:last]
    if '"' in quote and not re.search("[“”]", quote):
        words, their_left, their_right = (text.translate(_AS_STRAIGHT) for text in (words, their_left, their_right))
    left = our_left if fault.opens or _are_alike(our_left, their_left) else their_left
    right = our_right if fault.closes or _are_alike(our_right, their_right) else their_right
    if start == end and not (fault.opens or fault.closes):
        # The quote has one run of marks here, which goes on the side where the source has the same.
        is_left, is_right = _are_alike(our_right, their_left), _are_alike(our_right, their_right)
        left, right = our_right if is_left else their_left, our_right if is_right and not is_left else their_right
    elif not words:
        left, right = (our_left, "") if fault.opens else ("", our_right if fault.closes else their_right)
    elif fault.closes and _ENDS_A_SENTENCE.match(right):
        right = _ending(right, their_right, max(words, quote[start:end], key=len))
    elif fault.opens and start == end:
        right = their_right
    if "\n" in their_left + their_right and "\n" in left + right:
        return None
    return quote[: start - len(our_left)] + left + words + right + quote[end + len(our_right) :]


def _ending(ours: str, theirs: str, words: str) -> str:
    """The quote's last marks. Unless just one word changes, a full stop stays only where the source stops too."""
    if stop := _ENDS_A_SENTENCE.search(theirs):
        return ours if fold(stop[0]) == fold(ours[0]) else stop[0] + ours[1:]
    return ours if not theirs.strip() or size_in_words(words) < 2 else ("……" if has_han(words) else " ...") + ours[1:]


def _whole_contractions(quote: str, ours: Span, source: str, theirs: Span) -> tuple[Span, Span]:
    """The "not" of "didn't" stands where the whole word does, so the other side's "did" goes with it."""

    def with_word_before(text: str, span: Span) -> Span:
        word = re.search(r"[\w'’]+\s*\Z", text[max(0, span[0] - 20) : span[0]])
        return span[0] - len(word[0] if word else ""), span[1]

    ours_words, theirs_words = quote[slice(*ours)], source[slice(*theirs)]
    if not theirs_words and _is_contracted(ours_words):
        return ours, with_word_before(source, theirs)
    if not ours_words and _is_contracted(theirs_words):
        return with_word_before(quote, ours), theirs
    return ours, theirs


def _is_contracted(words: str) -> bool:
    return re.fullmatch(r"\w+n['’]t|cannot", words, re.IGNORECASE) is not None


def _marks_around(text: str, start: int, end: int) -> tuple[str, str]:
    left, right = _MARKS_BEFORE.search(text, max(0, start - 12), start), _MARKS_AFTER.match(text, end)
    return left[0] if left else "", right[0] if right else ""


def _are_alike(marks: str, others: str) -> bool:
    return fold(marks).translate(_AS_STRAIGHT) == fold(others).translate(_AS_STRAIGHT)


def _pairs_its_marks(wording: str, quote: str) -> bool:
    """Whether it leaves no more brackets and quotation marks open than the quote did."""

    def left_open(text: str) -> list[int]:
        return [text.count('"') % 2, *(text.count(pair[0]) - text.count(pair[1]) for pair in _BRACKETS)]

    return left_open(wording) == left_open(quote)
