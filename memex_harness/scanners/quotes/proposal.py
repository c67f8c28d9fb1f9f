"""The wording that a changed quote should have: the page's own, with the source's words in each clause at fault.

A wording is safe if it changes only a word or two between words that the quote shares with the source, or if each
sentence that it changes is then a whole sentence of the source's. Anything else may leave a stump or a garble.
"""

from dataclasses import replace

from memex_harness import languages
from memex_harness.formats.claims import Quote
from memex_harness.regex import regex
from memex_harness.scanners.quotes.change_boundaries import CLAUSE_BREAK
from memex_harness.scanners.quotes.changes import FAULTS, Effect
from memex_harness.scanners.quotes.comparison import SEPARATELY, QuoteDifference, QuoteText
from memex_harness.scanners.quotes.kinds import stands_alone
from memex_harness.scanners.quotes.locate import Placing, compared
from memex_harness.scanners.quotes.misprints import may_be_misprint_of, may_hold_misprint
from memex_harness.text.common_words import PRONOUNS
from memex_harness.text.normalise import fold, size_in_words, units

_MARKS_BEFORE, _MARKS_AFTER = regex(r"\W*\Z"), regex(r"\W*")
_SENTENCE_END = regex(languages.pattern("punctuation.SENTENCE_END"))
_CLAUSE_END = regex(languages.pattern("punctuation.CLAUSE_END"))
_ELISION = regex(r"…|\.\.\.")
_NUMBER = regex(r"\d[\d,.]*")
_AS_STRAIGHT = str.maketrans(dict.fromkeys("“”「」『』", '"'))
_PAIRS = ("()", "（）", "《》", "“”", "「」", "『』")
# In words: a match this short between two differences may be chance.
_CHANCE = 1.5
# In words: the most that may change within a sentence that stays the page's own, and in any quote.
_MOST_LOCAL, _MOST_BROUGHT_IN = 2, 20
# A wording must keep this share of the quote's length, or it is no longer the page's quote.
_LEAST_KEPT = 0.8


def proposed_wording(quote: Quote, text: QuoteText, placing: Placing) -> str | None:
    comparison, source, is_alone = placing.comparison, placing.passage, stands_alone(quote)
    # The page's sentence may rest on the negation, and would then say the opposite of what it means.
    if comparison.effect == "order" or (comparison.effect == "negation" and not is_alone):
        return None
    wording, faults, is_local = text.text, faults_in(text, placing), True
    for fault in reversed(faults):
        bounded = _bounded(fault, text.text, source)
        if not bounded or not _can_bring_in(bounded, text, source):
            return None
        if not is_alone and not _keeps_the_sentence(bounded, text.text, source):
            return None
        is_local &= _is_local(bounded, text.text, source)
        wording = _patched(wording, bounded, source)
    if not is_local and not _sentences(wording) <= _sentences(text.text) | _sentences(source):
        return None
    if not faults or _open_marks(wording) != _open_marks(text.text) or wording.count("\n") > text.text.count("\n"):
        return None
    if quote.kind != "blockquote" and wording.translate(_AS_STRAIGHT).count('"') > text.text.count('"'):
        return None
    # Each clause that was patched must now be the source's to the word.
    untouched = sum(not any(_holds(fault, each) for fault in faults) for each in comparison.differences)
    again = compared(QuoteText(wording, text.frequency), source)
    is_sound = again.effect not in FAULTS and len(again.differences) <= untouched and again.negation_before is None
    return wording.replace(SEPARATELY, " … ") if is_sound and len(wording) >= _LEAST_KEPT * len(text.text) else None


def faults_in(quote: QuoteText, placing: Placing) -> list[QuoteDifference]:
    """The differences to repair, each joined with those that it all but touches.

    One that takes in a correction of a misprint has that effect, since its source's words cannot be used.
    """
    groups: list[list[QuoteDifference]] = []
    for difference in placing.comparison.differences:
        if groups and _touches(groups[-1][-1], difference, quote.text):
            groups[-1].append(difference)
        else:
            groups.append([difference])
    at_fault = [each for each in placing.comparison.differences if each.effect in FAULTS]
    faults = []
    for group in groups:
        if any(_goes_with(each, at_fault, quote.text, placing.passage) for each in group):
            first, last = group[0], group[-1]
            effect: Effect = "mended" if any(each.effect == "mended" for each in group) else "wording"
            ours, theirs = (first.ours[0], last.ours[1]), (first.theirs[0], last.theirs[1])
            faults.append(QuoteDifference(effect, ours, theirs, first.opens, last.closes))
    return faults


def _goes_with(difference: QuoteDifference, faults: list[QuoteDifference], quote: str, source: str) -> bool:
    """A clause is repaired whole, since one that is half the source's and half the page's may read as neither."""
    if difference.effect not in ("harmless", "perhaps_harmless"):
        return difference.effect in FAULTS
    start, end = difference.theirs
    is_whole_clause = all(map(CLAUSE_BREAK.search, _marks_around(source, start, end)))
    if difference.opens or difference.closes or is_whole_clause or CLAUSE_BREAK.search(source, start, end):
        return False
    pairs = (sorted([difference.ours, fault.ours]) for fault in faults)
    return any(not CLAUSE_BREAK.search(quote, one[1], other[0]) for one, other in pairs)


def _touches(one: QuoteDifference, other: QuoteDifference, quote: str) -> bool:
    between = quote[one.ours[1] : other.ours[0]]
    return not (one.closes or other.opens or CLAUSE_BREAK.search(between)) and size_in_words(between) <= _CHANCE


def _holds(fault: QuoteDifference, difference: QuoteDifference) -> bool:
    return fault.ours[0] <= difference.ours[0] and difference.ours[1] <= fault.ours[1]


def _bounded(fault: QuoteDifference, quote: str, source: str) -> QuoteDifference | None:
    """At the quote's end, the fault with the source's words out to the end of their sentence."""
    (left, right), (start, end) = fault.ours, fault.theirs
    if _NUMBER.fullmatch(quote, left, right) and _NUMBER.fullmatch(source, start, end):
        return fault
    # A word or so that matches at an edge may do so by chance.
    if size_in_words(_CLAUSE_END.split(quote[:left])[-1] if fault.closes else quote[:left]) <= _CHANCE or fault.opens:
        return None
    if not fault.closes:
        return fault
    stop = _CLAUSE_END.search(source, end)
    ends_sentence = not stop or _SENTENCE_END.match(source, stop.start())
    if start == end or not ends_sentence or _ELISION.match(quote, right):
        return None
    return replace(fault, theirs=(start, stop.start() if stop else len(source)))


def _is_local(fault: QuoteDifference, quote: str, source: str) -> bool:
    """Whether it is a word or two on each side, among the same marks, or puts back what an elision hid."""
    sides = quote[slice(*fault.ours)], source[slice(*fault.theirs)]
    if _ELISION.search(sides[0]) and not units(sides[0]):
        return True
    if any(size_in_words(side) > _MOST_LOCAL or CLAUSE_BREAK.search(side) for side in sides):
        return False
    ours, theirs = ("".join(_marks_around(*side)) for side in ((quote, *fault.ours), (source, *fault.theirs)))
    return fault.opens or fault.closes or _are_alike("".join(ours.split())[:1], "".join(theirs.split())[:1])


def _sentences(text: str) -> set[tuple[str, ...]]:
    return {tuple(units(sentence)) for sentence in _SENTENCE_END.split(text)}


def _can_bring_in(fault: QuoteDifference, quote: QuoteText, source: str) -> bool:
    words = source[slice(*fault.theirs)]
    if fault.effect == "mended" or "\n" in words or size_in_words(words) > _MOST_BROUGHT_IN:
        return False
    if may_be_misprint_of(quote.text[slice(*fault.ours)], source, fault.theirs, quote.frequency):
        return False
    # One character in place of one has been weighed already.
    is_weighed = len(words) == len(range(*fault.ours)) == 1
    return is_weighed or not may_hold_misprint(source, fault.theirs, quote.frequency)


def _keeps_the_sentence(fault: QuoteDifference, quote: str, source: str) -> bool:
    """The page's sentence was written around the phrase, so only a number or a word or two within it may change."""
    ours, theirs = quote[slice(*fault.ours)], source[slice(*fault.theirs)]
    if (ours + theirs).replace(",", "").replace(".", "").isdigit():
        return True
    # A pronoun agrees with the page's own subject.
    has_pronoun = any(unit.removesuffix("self") in PRONOUNS for unit in units(f"{ours} {theirs}"))
    return not (fault.opens or fault.closes or has_pronoun) and size_in_words(theirs) <= _MOST_LOCAL


def _patched(quote: str, fault: QuoteDifference, source: str) -> str:
    """With the source's words and the marks around them, though in the page's own spelling of a mark."""
    (start, end), (first, last) = fault.ours, fault.theirs
    ours, theirs, words = _marks_around(quote, start, end), _marks_around(source, first, last), source[first:last]
    left, right = (next((own for own in ours if _are_alike(own, marks)), marks) for marks in theirs)
    patch = (ours[0] if fault.opens else left) + words + (ours[1] if fault.closes else right)
    is_straight = '"' in quote and "“" not in quote
    return (
        quote[: start - len(ours[0])]
        + (patch.translate(_AS_STRAIGHT) if is_straight else patch)
        + quote[end + len(ours[1]) :]
    )


def _marks_around(text: str, start: int, end: int) -> tuple[str, str]:
    left, right = _MARKS_BEFORE.search(text, max(0, start - 12), start), _MARKS_AFTER.match(text, end)
    return left[0] if left else "", right[0] if right else ""


def _are_alike(marks: str, others: str) -> bool:
    return fold(marks).translate(_AS_STRAIGHT) == fold(others).translate(_AS_STRAIGHT)


def _open_marks(text: str) -> list[int]:
    return [
        text.count('"') % 2,
        *(text.count(opening) - text.count(closing) for opening, closing in map(tuple, _PAIRS)),
    ]
