"""Helps to place a sentence that is in another language than its sources, and so shares few words with them."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from memex_harness import cache
from memex_harness.errors import HarnessError, Problem
from memex_harness.index.corpus import Corpus
from memex_harness.index.postings import Floats, Ints
from memex_harness.layout import Layout
from memex_harness.settings.judge import LocalSettings
from memex_harness.store import cached
from memex_harness.text.language import has_han, language_of

if TYPE_CHECKING:
    from memex_harness.scoring.models.encoder import SentenceEncoder, Vectors

# The encoder reads a few hundred paragraphs a second, so it is not set to read a whole library for one page.
MOST_ENCODED = 6000
# How much each standard deviation of likeness counts, beside the share of a sentence's words.
_WEIGHT = 0.15


class Meanings:
    """The model is loaded, or first fetched, only when a sentence needs it."""

    def __init__(self, layout: Layout, settings: LocalSettings) -> None:
        self._folder, self._settings = layout.cache_dir / "vectors", settings
        # Why the model cannot be used. The sentences are then placed by their words alone.
        self.problem: Problem | None = None
        self._vectors_of = lru_cache(maxsize=64)(self._stored_vectors)

    def merits(
        self, texts: Sequence[str], corpus: Corpus, files: Sequence[range] | None
    ) -> Callable[[Ints], Floats] | None:
        """How much like each translated text some paragraphs of these files are. None if no text is translated."""
        files = sorted(filter(None, [range(len(corpus))] if files is None else files), key=lambda file: file.start)
        if self.problem or not files or sum(map(len, files)) > MOST_ENCODED:
            return None
        scripts = {language_of(sample) == "zh" for sample in map(corpus.sample, files)}
        if not (rows := [at for at, text in enumerate(texts) if scripts != {has_han(text)}]):
            return None
        try:
            encoded = self._encoder.encode([texts[at] for at in rows])
        except HarnessError as error:
            self.problem = Problem("judge.local.encoder", f"{error}; translated sentences were placed by words alone")
            return None
        vectors = np.concatenate([self._vectors_of(tuple(corpus.text_at(at) for at in file)) for file in files])
        positions = np.concatenate([np.arange(file.start, file.stop) for file in files])
        likeness = np.zeros((len(texts), len(vectors)))
        likeness[rows] = encoded @ vectors.T
        standard = (likeness - likeness.mean(axis=1, keepdims=True)) / (likeness.std(axis=1, keepdims=True) + 1e-9)
        return lambda wanted: _WEIGHT * standard[:, positions.searchsorted(wanted)]

    def _stored_vectors(self, paragraphs: tuple[str, ...]) -> "Vectors":
        path = self._folder / cache.digest(self._encoder.fingerprint, *paragraphs)
        if stored := cached.load(path):
            halves = np.frombuffer(stored, np.float16, len(paragraphs) * self._encoder.width)
        else:
            halves = self._encoder.encode(paragraphs).astype(np.float16)
            cached.store(path, [halves.tobytes()])
        return halves.astype(np.float32).reshape(len(paragraphs), self._encoder.width)

    @cached_property
    def _encoder(self) -> "SentenceEncoder":
        from memex_harness.scoring.models.checkpoint import fetch_checkpoint, find_checkpoint
        from memex_harness.scoring.models.encoder import BERT, SentenceEncoder

        name = self._settings.encoder
        return SentenceEncoder(find_checkpoint(name, BERT) or fetch_checkpoint(name, BERT), self._settings.threads)
