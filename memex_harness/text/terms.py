"""Terms, by which claims and paragraphs are compared: stems, numbers, Chinese characters and their pairs."""

import operator
import threading

import Stemmer

from memex_harness.text.language import HAN_RUN
from memex_harness.text.normalise import fold, plain_word, spaced_words, words_in

_STEMMER = Stemmer.Stemmer("english", 0)
_STEMMING = threading.Lock()


_REMEMBERED_WORDS = 200_000


class _Stems(dict[str, str]):
    def __missing__(self, word: str) -> str:
        if len(self) > _REMEMBERED_WORDS:
            self.clear()
        with _STEMMING:
            found = self[word] = str(_STEMMER.stemWord(plain_word(word))) or word
        return found


# The term of one folded word.
stem = _Stems().__getitem__


def terms(text: str) -> set[str]:
    folded = fold(text)
    found = set(map(stem, spaced_words(folded)))
    if not folded.isascii():
        for run in HAN_RUN.findall(folded):
            found.update(run, map(operator.add, run, run[1:]))
    return found


def placed_terms(text: str) -> list[tuple[str, int, int]]:
    """Each occurrence of `terms(text)` with its start and end, in order."""
    folded = fold(text)
    placed = [(stem(word[0]), *word.span()) for word in words_in(folded)]
    for run in HAN_RUN.finditer(folded):
        for at in range(*run.span()):
            placed.append((folded[at], at, at + 1))
            if at + 1 < run.end():
                placed.append((folded[at : at + 2], at, at + 2))
    return sorted(placed, key=operator.itemgetter(1))
