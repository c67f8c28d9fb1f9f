"""A model that tells whether one text follows from another."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from memex_harness.scoring.models.checkpoint import TOKENIZER, Checkpoint, label_places
from memex_harness.scoring.models.deberta import Deberta

_MOST_THREADS = 4
_MOST_UNKNOWN = 0.2


class Pair(NamedTuple):
    premise: str
    hypothesis: str


class Inference(NamedTuple):
    """The log-odds that the premise entails the hypothesis, and that it contradicts it."""

    entailment: float
    contradiction: float


class EntailmentModel:
    def __init__(self, checkpoint: Checkpoint, threads: int = 0) -> None:
        self.fingerprint = checkpoint.fingerprint
        # How many tokens a pair may have, without the three that frame it.
        self.context: int = checkpoint.config["max_position_embeddings"] - 3
        self._labels = label_places(checkpoint.config)
        self._tokenizer = Tokenizer.from_file(str(checkpoint.folder / TOKENIZER))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A page that says "[SEP]" does not end the premise.
        self._tokenizer.encode_special_tokens = True
        self._unknown = self._tokenizer.token_to_id("[UNK]")
        self._network = Deberta(checkpoint)
        self._threads = threads or min(_MOST_THREADS, os.cpu_count() or 1)

    def length(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def can_read(self, text: str) -> bool:
        """Whether its vocabulary has the text's script."""
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        spans = (span for token, span in zip(encoded.ids, encoded.offsets, strict=True) if token == self._unknown)
        return sum(end - start for start, end in spans) <= _MOST_UNKNOWN * len(text)

    def infer(self, pairs: Iterable[Pair]) -> dict[Pair, Inference]:
        """Each pair is computed alone, so its result does not depend on the others."""
        distinct = list(dict.fromkeys(pairs))
        with ThreadPoolExecutor(self._threads) as pool:
            return dict(zip(distinct, pool.map(self._infer, distinct), strict=True))

    def _infer(self, pair: Pair) -> Inference:
        logits = self._network.logits(self._tokenizer.encode(*pair).ids)

        def odds(label: str) -> float:
            place = self._labels[label]
            return float(logits[place] - np.logaddexp.reduce(np.delete(logits, place)))

        # Some models tell only entailment from its lack.
        return Inference(odds("entailment"), odds("contradiction") if "contradiction" in self._labels else 0.0)
