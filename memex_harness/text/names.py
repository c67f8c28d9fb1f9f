"""Proper names, and the words of a Chinese text, among which they are found."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.dictionary import COUNTED_WORDS, character_shares, jieba, look_up, words_starting
from memex_harness.text.language import HAN_RUN
from memex_harness.text.normalise import fold
from memex_harness.text.sentences import Span
from memex_harness.text.terms import stem

TITLES = languages.words("names.TITLES")
_CAPITALISED = regex(languages.pattern("names.CAPITALISED"))
_SURNAMES, _SOUNDS, _FAMILIAR = (languages.characters(f"names.{name}") for name in ("SURNAMES", "SOUNDS", "FAMILIAR"))
_MAY_BE_NAME = regex(f"[{_SURNAMES}{_SOUNDS}](?:(?<=[{_SURNAMES}])(?=[^\\W\\0-\\xff])|(?<=[{_SOUNDS}])(?=[{_SOUNDS}]))")
_TRANSLITERATION = regex(f"[{_SOUNDS}]{{2,8}}")
_STARTS_NAME = frozenset(_SURNAMES + _SOUNDS + _FAMILIAR)
_NAME_TAGS = {"nr", "nrt", "nrfg", "ns", "nt"}
# The share of a text's words that are names which the dictionary lacks: Chinese ones by their length, and others.
_NEW_CHINESE_NAMES, _NEW_NAMES = {2: 0.02, 3: 0.01}, 0.002
# Any character may be in a name, though none of the dictionary's has it.
_RARE_IN_NAMES = 2e-5
# In characters, of any in the dictionary.
_LONGEST_WORD = 16


class _Cut(NamedTuple):
    """A way to cut a run of characters into words."""

    # How unlikely it is: minus the logarithm of its probability.
    surprise: float
    # Each word's end and tag.
    words: tuple[tuple[int, str], ...]


def latin_names(text: str) -> Iterator[Span]:
    """Runs of capitalised words, less those that only open a sentence, and less titles."""
    for run in _CAPITALISED.finditer(text):
        start = run.start()
        for word in run[0].split(" "):
            if fold(word) not in TITLES and stem(fold(word)) not in FUNCTION_TERMS:
                yield start, run.end()
                break
            start += len(word) + 1


def possible_han_names(text: str) -> list[int]:
    """Where a name may start."""
    return [] if text.isascii() else [start.start() for start in _MAY_BE_NAME.finditer(text)]


def han_names(text: str) -> Iterator[tuple[Span, str]]:
    """Names of people (tagged `nr…`), places and bodies. The dictionary often has a given name without its surname."""
    previous = 0, 0
    for (start, end), tag in _tagged_words(text):
        word = text[start:end]
        follows_surname = previous == (start - 1, start) and text[start - 1] in _SURNAMES
        if tag in _NAME_TAGS and len(word) == 2 and follows_surname:
            yield (start - 1, end), "nr"
        elif _is_familiar_name(word):
            yield (start, end), "nr"
        elif tag in _NAME_TAGS and len(word) > 1 and FUNCTION_TERMS.isdisjoint(word[0] + word[-1]):
            yield (start, end), tag
        previous = start, end


def han_words(text: str) -> list[Span]:
    """Where each Chinese word of the text stands. Latin words, digits and punctuation are left out."""
    return [span for span, _ in _tagged_words(text)]


def han_surprise(text: str) -> float:
    """How unlikely the text's Chinese words are, as minus the logarithm of their probability. A misprint raises it."""
    return sum(_likeliest_cut(run).surprise for run in HAN_RUN.findall(fold(text)))


def is_dictionary_word(word: str) -> bool:
    return word_count(word) > 0


def word_count(word: str) -> int:
    """How common the word is in jieba's dictionary."""
    entry = look_up(word)
    return entry.frequency if entry else 0


def _tagged_words(text: str) -> Iterator[tuple[Span, str]]:
    for run in HAN_RUN.finditer(fold(text)):
        start = run.start()
        for end, tag in _likeliest_cut(run[0]).words:
            yield (start, run.start() + end), tag
            start = run.start() + end


@functools.lru_cache(maxsize=4096)
def _likeliest_cut(run: str) -> _Cut:
    """jieba picks among the words that the run may hold: the dictionary's, and names that it lacks."""
    tokenizer, tags = jieba().Tokenizer(), {}
    counts: dict[str, float] = {}
    # For each character, the last character of each word that may start with it.
    choices: dict[int, list[int]] = {}
    for start, character in enumerate(run):
        counts[character], tags[character] = words_starting(character).get(character, (1, "x"))
        choices[start] = [start]
        if start + 1 < len(run) and (entries := words_starting(run[start : start + 2])):
            for word in filter(run[start : start + _LONGEST_WORD].startswith, entries):
                counts[word], tags[word] = entries[word]
                choices[start].append(start + len(word) - 1)
        for end, share, tag in _new_names_at(run, start) if character in _STARTS_NAME else ():
            choices[start].append(end - 1)
            if share * COUNTED_WORDS > counts.get(name := run[start:end], 0):
                counts[name], tags[name] = share * COUNTED_WORDS, tag
    route: dict[int, tuple[float, int]] = {}
    tokenizer.FREQ, tokenizer.total = counts, COUNTED_WORDS
    tokenizer.calc(run, choices, route)
    words, start = [], 0
    while start < len(run):
        end = route[start][1] + 1
        words.append((end, tags[run[start:end]]))
        start = end
    return _Cut(-route[0][0], tuple(words))


def _new_names_at(run: str, start: int) -> Iterator[tuple[int, float, str]]:
    """The end, probability and tag of each name that may start here, though the dictionary lacks it."""
    if _is_familiar_name(run[start : start + 2]):
        yield start + 2, _NEW_NAMES / len(_SURNAMES), "nr"
    if run[start] in _SURNAMES:
        yield from _chinese_names_at(run, start)
    if sounds := _TRANSLITERATION.match(run, start):
        for end in range(start + 2, sounds.end() + 1):
            yield end, _NEW_NAMES / len(_SOUNDS) ** (end - start), "nrt"


def _chinese_names_at(run: str, start: int) -> Iterator[tuple[int, float, str]]:
    """A surname and a given name, which are as likely as their characters are in the dictionary's own names."""
    surnames, given = character_shares("nr", 3, range(1)), character_shares("nr", 3, range(1, 3))
    share = surnames.get(run[start], _RARE_IN_NAMES)
    for length, character in enumerate(run[start + 1 : start + 3], 2):
        share *= given.get(character, 0) + _RARE_IN_NAMES
        yield start + length, _NEW_CHINESE_NAMES[length] * share, "nr"


def _is_familiar_name(word: str) -> bool:
    return len(word) == 2 and word[0] in _FAMILIAR and word[1] in _SURNAMES
