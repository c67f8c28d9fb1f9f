"""A claim's names against the source's."""

from collections.abc import Iterator

from rapidfuzz.distance import LCSseq
from rapidfuzz.fuzz import ratio

from memex_harness.index.corpus import Corpus
from memex_harness.index.passage import Passage
from memex_harness.regex import regex
from memex_harness.text.language import has_han
from memex_harness.text.names import han_names, is_dictionary_word, latin_names, possible_han_names
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span
from memex_harness.text.terms import terms
from memex_harness.text.word_diff import Wording, align

# Series B is not Series A.
_DESIGNATION = regex(r"[A-Z](?<!\w.)[a-z]++ ([A-H])\b(?![.'’&-]\w|\. [A-Z])")
# In characters.
_LONGEST_HAN_NAME = 6


def unknown_names(text: str, corpus: Corpus) -> list[str]:
    """Those that the corpus never mentions."""

    def is_in_no_known_word(at: int) -> bool:
        overlapping = (fold(text[start : start + 2]) for start in (at - 1, at + 1) if 0 <= start < len(text) - 1)
        is_new = not corpus.frequency(fold(text[at : at + 2]))
        return is_new and all(corpus.frequency(pair) < 3 for pair in overlapping if pair.isalpha())

    names = [text[start:end] for start, end in _sure_latin_names(text)]
    names += [found[0] for found in _DESIGNATION.finditer(text) if not corpus.frequency(fold(found[1]))]
    if any(map(is_in_no_known_word, possible_han_names(text))):
        words = (text[start:end] for (start, end), _ in han_names(text))
        names += [word for word in words if len(word) > 2 or not is_dictionary_word(word)]
    unknown = (name for name in dict.fromkeys(names) if not all(map(corpus.frequency, terms(name))))
    return [name for name in unknown if name not in corpus.headings]


def names_lacking(text: str, held: set[str]) -> Iterator[str]:
    """The text's Latin names of which these terms hold no part."""
    names = (text[start:end] for start, end in _sure_latin_names(text))
    return (name for name in names if not any(len(term) > 1 for term in terms(name) & held))


def names_beyond(text: str, passage: Passage, sentence: str, corpus: Corpus) -> Iterator[str]:
    """The text's names that the passage lacks, and that may stand in place of one in its `sentence`."""
    yield from names_lacking(text, passage.terms)
    pairs = (fold(text[at : at + 2]) for at in possible_han_names(text))
    if any(pair not in passage.terms and corpus.frequency(pair) for pair in pairs) and _swaps_words(text, sentence):
        names = (text[start:end] for (start, end), _ in han_names(text))
        yield from (name for name in names if not any(len(term) > 1 for term in terms(name) & passage.terms))


def name_in_place_of(name: str, claim: str, sentence: str) -> str:
    """The sentence's name that stands where the claim has this one, and that the claim lacks; else empty."""
    ours, theirs, wanted = Wording(claim), Wording(sentence), Wording(name)
    fit, places = align(ours, theirs), ours.places_of(wanted)
    if not fit or not places or fit.matched < 0.4 * len(ours):
        return ""
    for change in fit.changes:
        overlaps = change.ours[0] < places[0] + len(wanted) and places[0] < change.ours[1]
        if overlaps and change.theirs[0] < change.theirs[1] and len(range(*change.ours)) <= len(wanted) + 2:
            start, end = theirs.span(*change.theirs)
            spans = [span for span, _ in han_names(sentence)] if has_han(name) else _sure_latin_names(sentence)
            # The name must be most of what was replaced.
            filling = [(left, right) for left, right in spans if left < end and start < right]
            others = (sentence[left:right] for left, right in filling if end - start <= right - left + 10)
            return next((other for other in others if other not in claim and not _is_same_name(name, other)), "")
    return ""


def _sure_latin_names(text: str) -> list[Span]:
    """A sentence's first word has a capital whatever it is, so alone it is no name."""
    return [
        (start, end)
        for start, end in latin_names(text)
        if " " in text[start:end] or text[max(0, start - 4) : start].rstrip(" \"“'(|")[-1:] not in ".:"
    ]


def _swaps_words(claim: str, sentence: str) -> bool:
    """Whether a name's worth of characters stands in for another, which is when jieba is worth starting."""
    fit = align(ours := Wording(claim), Wording(sentence))
    changes = [change for change in fit.changes if 1 < len(range(*change.theirs)) <= _LONGEST_HAN_NAME] if fit else []
    swapped = (ours.words(*change.ours) for change in changes)
    return any(len(words) <= _LONGEST_HAN_NAME and possible_han_names(words) for words in swapped)


def is_known_in_part(name: str, corpus: Corpus) -> bool:
    """Whether the corpus has half of its words, as "Quarry Savings" has of "Quarry Savings Bank"."""
    words = name.split()
    known = sum(all(map(corpus.frequency, terms(word))) for word in words)
    return 2 * known >= len(words) and not _DESIGNATION.fullmatch(name)


def _is_same_name(name: str, other: str) -> bool:
    """As Katherine is Katharine, and Chris is Christopher."""
    shorter, longer = sorted((fold(name), fold(other)), key=len)
    return ratio(shorter, longer) >= 85 or longer.startswith(shorter)


def is_respelt(name: str, other: str) -> bool:
    """Perhaps: Martin and Martha are as alike as two spellings of one foreign name."""
    short, long = sorted((fold(name), fold(other)), key=len)
    is_abbreviation = short[0] == long[0] and short.isascii() and LCSseq.similarity(short, long) == len(short)
    return ratio(short, long) >= 65 or name[:3] == other[:3] or is_abbreviation
