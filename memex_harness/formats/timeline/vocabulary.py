"""Puts a sentence into the words of some entries, so that what they share can be counted."""

import re
from functools import cached_property

from memex_harness import languages
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.normalise import fold
from memex_harness.text.terms import stem, terms

LIGHT_TERMS = frozenset(map(stem, languages.words("events.LIGHT_WORDS")))
_SYNONYMS: dict[str, list[str]] = {}
for _line in languages.characters("events.SYNONYMS").splitlines():
    for _word in _line.split():
        _SYNONYMS.setdefault(stem(_word), []).extend(_line.split())
_WORD = regex(r"[A-Za-z]+")
_ABBREVIATION = regex(r"\b[A-Z]{3,5}\b")
_MOST_ABBREVIATIONS = 200
_CHINESE_SYNONYM = regex("|".join(filter(has_han, _SYNONYMS)))
_UNCOUNTED = languages.words("events.UNCOUNTED")


class Vocabulary:
    def __init__(self, text: str) -> None:
        self.text, self.folded, self.terms = text, fold(text), terms(text)

    def reworded(self, sentence: str) -> str:
        """With our abbreviation, synonym or form of each word that we have only so."""
        if self._spelt_out:
            sentence = self._spelt_out.sub(self._abbreviated, sentence)
        return _WORD.sub(self._own_word, _CHINESE_SYNONYM.sub(self._own_chinese_word, sentence))

    def phrase_for(self, abbreviation: str) -> str | None:
        at = self._initials.find(abbreviation.lower()) if _ABBREVIATION.fullmatch(abbreviation) else -1
        return " ".join(self._words[at : at + len(abbreviation)]) if at >= 0 else None

    def _abbreviated(self, phrase: re.Match[str]) -> str:
        words = _WORD.findall(phrase[0].lower())
        is_phrase = FUNCTION_TERMS.isdisjoint(set(words) - _UNCOUNTED) and not terms(phrase[0]) <= self.terms
        return "".join(word[0] for word in words).upper() if is_phrase else phrase[0]

    def _own_chinese_word(self, word: re.Match[str]) -> str:
        return next((own for own in [word[0], *_SYNONYMS[word[0]]] if own in self.terms), word[0])

    def _own_word(self, found: re.Match[str]) -> str:
        word, term = found[0], stem(found[0].lower())
        if term in self.terms or term in FUNCTION_TERMS:
            return word
        if term in LIGHT_TERMS:
            return ""
        synonym = next((own for own in _SYNONYMS.get(term, ()) if stem(own) in self.terms), None)
        return synonym or self.phrase_for(word) or word

    @cached_property
    def _words(self) -> list[str]:
        return [word for word in _WORD.findall(self.folded) if word not in _UNCOUNTED]

    @cached_property
    def _initials(self) -> str:
        return "".join(word[0] for word in self._words)

    @cached_property
    def _spelt_out(self) -> re.Pattern[str] | None:
        """Matches the phrases that our abbreviations may stand for."""
        found = set(_ABBREVIATION.findall(self.text))
        abbreviations = sorted(found, key=lambda letters: (-len(letters), letters))[:_MOST_ABBREVIATIONS]
        phrases = ["[ -]".join(f"{letter}[a-z]+" for letter in letters) for letters in abbreviations]
        return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE) if phrases else None
