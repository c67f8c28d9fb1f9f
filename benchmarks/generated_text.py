"""Meaningless prose with the word frequencies and lengths of real books."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np

_COMMONEST_ENGLISH = (
    "the of and to a in was that it he his had not with I on is at which by be for as this you they but were from "
    "have would their an all we no if so or been will there one could him them some are my who then when upon more"
)
_ONSETS = "b bl br c ch cl cr d dr f fl g gr h j k l m n p pl pr r s sh sp st t th tr v w"
_RIMES = "a ab ack ad al am an ar at e el em en er et i ick il im in ip o ob ol om on or ot u um un ur"
_ENGLISH_WORDS = 300_000
_CHINESE_WORDS = 120_000
_DRAWN_AT_ONCE = 100_000


@dataclass(frozen=True)
class Style:
    gap: str
    comma: str
    stop: str
    marks: str
    brackets: str
    says: str
    # Sentences in a paragraph, on average.
    sentences: float


STYLES = {
    "en": Style(" ", ",", ".", '""', "()", "said,", 2.4),
    "zh": Style("", "，", "。", "“”", "（）", "说：", 6.0),
}


class Prose:
    def __init__(self, language: str, seed: int) -> None:
        self.style, self.random = STYLES[language], random.Random(seed)
        words, weights = _chinese() if language == "zh" else _english(self.random)
        self._rare = words[1_000:30_000]
        self._words = _drawn(np.array(words, object), weights, seed)
        self._topic: list[str] = []
        self.names: list[str] = []
        self.change_topic()

    def change_topic(self) -> None:
        """As in a real chapter, a few otherwise rare words and names keep coming back."""
        self._topic = self.random.sample(self._rare, 40)
        self.names = self.names[2:] + [
            word.capitalize() for word in self.random.sample(self._rare, 8 - len(self.names[2:]))
        ]

    def words(self, count: int) -> list[str]:
        return list(itertools.islice(self._words, count))

    def sentence(self) -> list[str]:
        chance = self.random
        words = self.words(3 + int(chance.gammavariate(2.2, 6.5)))
        number = str(chance.choice([chance.randint(2, 900), chance.randint(1500, 1900)]))
        for share, word in ((0.8, chance.choice(self._topic)), (0.4, chance.choice(self.names)), (0.08, number)):
            if chance.random() < share:
                words[chance.randrange(len(words))] = word
        for at in range(chance.randint(4, 12), len(words) - 2, 8):
            words[at] += self.style.comma
        return words

    def paragraph(self) -> list[list[str]]:
        return [self.sentence() for _ in range(1 + int(self.random.expovariate(1 / (self.style.sentences - 0.5))))]

    def joined(self, words: list[str]) -> str:
        return self.style.gap.join(words).rstrip(self.style.comma)

    def written(self, words: list[str]) -> str:
        """As a sentence."""
        text = self.joined(words)
        return text[:1].upper() + text[1:] + self.style.stop


def _drawn(words: np.ndarray, weights: np.ndarray, seed: int) -> Iterator[str]:
    generator, shares = np.random.default_rng(seed), weights.cumsum() / weights.sum()
    while True:
        yield from words[shares[:-1].searchsorted(generator.random(_DRAWN_AT_ONCE))].tolist()


def _english(chance: random.Random) -> tuple[list[str], np.ndarray]:
    """Real function words, then invented ones. Frequency falls as 1/rank, and faster among the rarest."""
    syllables = [onset + rime for onset in _ONSETS.split() for rime in _RIMES.split()]
    words = dict.fromkeys(_COMMONEST_ENGLISH.split())
    while len(words) < _ENGLISH_WORDS:
        most = 1 if len(words) < 300 else 2 if len(words) < 20_000 else 3
        ending = chance.choice(["", "", "", "", "s", "ed", "ing"])
        words["".join(chance.choices(syllables, k=chance.randint(1, most))) + ending] = None
    ranks = np.arange(len(words))
    return list(words), 1 / (ranks + 1.7) / (1 + ranks / 9_000)


def _chinese() -> tuple[list[str], np.ndarray]:
    """The words and counts of jieba's dictionary."""
    package = find_spec("jieba")
    assert package and package.origin
    lines = Path(package.origin).with_name("dict.txt").read_text(encoding="utf-8").splitlines()
    entries = sorted(((int(count), word) for word, count, _ in map(str.split, lines)), reverse=True)[:_CHINESE_WORDS]
    return [word for _, word in entries], np.array([count for count, _ in entries], float)
