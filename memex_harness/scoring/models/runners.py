"""The kinds of model: one follows instructions, one tells entailment, and one embeds sentences."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from memex_harness.scoring.models.download import HEAD_FILE, StoredModel
from memex_harness.text.normalise import fold

Tokens = tuple[str, ...]
Vectors = NDArray[np.float32]

_BATCH_TOKENS = 512
_MAX_UNKNOWN_LETTERS = 0.05


@dataclass(frozen=True, slots=True)
class Embedding:
    """Unit vectors: of a sentence, and of each of its words in their context."""

    whole: Vectors
    words: Vectors


class Model:
    # The most tokens that it reads at once.
    context: int
    follows_instructions = False

    def __init__(self, stored: StoredModel, runner: type, threads: int) -> None:
        self.fingerprint = stored.fingerprint
        self._tokenizer = Tokenizer.from_file(str(stored.folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._markers = [token.content for token in self._tokenizer.get_added_tokens_decoder().values()]
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("<unk>", "[UNK]")}
        self._threads = threads or min(os.cpu_count() or 1, 4)
        # A batch to each thread is faster than all threads on one batch.
        self._runner = runner(str(stored.folder), compute_type="int8", inter_threads=self._threads, intra_threads=1)

    def length(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def can_read(self, text: str) -> bool:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        spans = (span for token, span in zip(encoding.ids, encoding.offsets, strict=True) if token in self._unknown)
        unknown = sum(letter.isalpha() for start, end in spans for letter in text[start:end])
        return unknown <= _MAX_UNKNOWN_LETTERS * sum(map(str.isalpha, text))

    def _tokens(self, *texts: str, framed: bool = True) -> list[str]:
        # A page that spells out `</s>` or `<|im_end|>` must not end the prompt.
        for marker in self._markers:
            texts = tuple(text.replace(marker, f"{marker[0]} {marker[1:]}") for text in texts)
        # By id, since the tokenizer spells an unknown token as the text that it stands for.
        ids = self._tokenizer.encode(texts[0], texts[1] if texts[1:] else None, add_special_tokens=framed).ids
        return [self._tokenizer.id_to_token(token) or "" for token in ids]


class InstructionModel(Model):
    follows_instructions = True

    def __init__(self, stored: StoredModel, threads: int) -> None:
        self.chats = stored.architecture != "t5"
        super().__init__(stored, ctranslate2.Generator if self.chats else ctranslate2.Translator, threads)
        self.context = 2048 if self.chats else 512
        frame = (
            self._tokenizer.encode(part, add_special_tokens=False) for part in stored.chat_template.split("{prompt}")
        )
        self._before, self._after = (part.tokens for part in frame)

    def choose(self, prompts: Sequence[str], replies: Sequence[str]) -> NDArray[np.float64]:
        """For each prompt, the log-probability of each one-word reply, among these replies alone."""
        inputs = [[*self._before, *self._tokens(prompt, framed=not self.chats), *self._after] for prompt in prompts]
        options = {"beam_size": 1, "return_logits_vocab": True}
        if self.chats:
            # In a batch, the logits come from where the shortest prompt ends.
            results = self._runner.generate_batch(
                inputs, max_batch_size=1, max_length=1, include_prompt_in_result=False, **options
            )
        else:
            results = self._runner.translate_batch(
                inputs, max_batch_size=_BATCH_TOKENS, batch_type="tokens", max_decoding_length=1, **options
            )
        spellings = [self._first_tokens(reply) for reply in replies]
        logits = [np.array(result.logits[0][0], dtype=np.float64).ravel() for result in results]
        scores = np.array([[np.logaddexp.reduce(row[tokens]) for tokens in spellings] for row in logits])
        return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))

    def _first_tokens(self, reply: str) -> list[int]:
        encodings = (self._tokenizer.encode(word, add_special_tokens=False) for word in {reply, reply.capitalize()})
        return sorted({encoding.ids[0] for encoding in encodings})


class _Encoder(Model):
    def __init__(self, stored: StoredModel, threads: int) -> None:
        super().__init__(stored, ctranslate2.Encoder, threads)

    def _states(self, inputs: Iterable[Tokens]) -> dict[Tokens, Vectors]:
        """The last layer's vector for each token of each input."""
        waiting, batches = sorted(set(inputs), key=lambda tokens: (-len(tokens), tokens)), []
        while waiting:
            count = max(1, _BATCH_TOKENS // len(waiting[0]))
            batches.append(waiting[:count])
            waiting = waiting[count:]

        def run(batch: list[Tokens]) -> dict[Tokens, Vectors]:
            padded = np.array(self._runner.forward_batch(list(map(list, batch))).last_hidden_state)
            return {tokens: states[: len(tokens)] for tokens, states in zip(batch, padded, strict=True)}

        with ThreadPoolExecutor(self._threads) as pool:
            return {tokens: states for batch in pool.map(run, batches) for tokens, states in batch.items()}


class EntailmentModel(_Encoder):
    context = 512

    def __init__(self, stored: StoredModel, threads: int) -> None:
        super().__init__(stored, threads)
        with np.load(stored.folder / HEAD_FILE) as head:
            self._head = dict(head)

    def can_read(self, text: str) -> bool:
        """RoBERTa spells any script in bytes, but has learnt only English."""
        letters = [letter for letter in fold(text) if letter.isalpha()]
        return sum(not letter.isascii() for letter in letters) <= _MAX_UNKNOWN_LETTERS * len(letters)

    def entailment(self, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], float]:
        """The log-odds that each premise entails its hypothesis."""
        tokens = {pair: tuple(self._tokens(*pair)) for pair in pairs}
        states, head, odds = self._states(tokens.values()), self._head, {}
        for pair, spelled in tokens.items():
            pooled = np.tanh(head["dense.weight"] @ states[spelled][0] + head["dense.bias"])
            logits = head["out_proj.weight"] @ pooled + head["out_proj.bias"]
            odds[pair] = float(logits[head["entailment"]] - np.logaddexp.reduce(np.delete(logits, head["entailment"])))
        return odds


class EmbeddingModel(_Encoder):
    context = 128

    def embed(self, texts: Iterable[str]) -> dict[str, Embedding]:
        tokens = {text: tuple(self._tokens(text)) for text in texts}
        states, embedded = self._states(tokens.values()), {}
        for text, spelled in tokens.items():
            # The first and last tokens are the model's frame.
            words = [at for at in range(1, len(spelled) - 1) if any(map(str.isalnum, spelled[at]))] or [0]
            embedded[text] = Embedding(unit(states[spelled].mean(axis=0)), unit(states[spelled][words]))
        return embedded


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def load_model(stored: StoredModel, threads: int) -> Model:
    kinds: dict[str, Callable[[StoredModel, int], Model]] = {"bert": EmbeddingModel, "roberta": EntailmentModel}
    return kinds.get(stored.architecture, InstructionModel)(stored, threads)
