"""The two kinds of model: one follows instructions, the other embeds sentences."""

import os
from collections.abc import Sequence

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from memex_harness.judge.local.store import StoredModel

_BATCH_TOKENS = 1024
_MAX_UNKNOWN_LETTERS = 0.05


class Model:
    # The most tokens that it reads at once.
    context: int

    def __init__(self, stored: StoredModel, runner: type, threads: int) -> None:
        self.fingerprint = stored.fingerprint
        self._tokenizer = Tokenizer.from_file(str(stored.folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._markers = [token.content for token in self._tokenizer.get_added_tokens_decoder().values()]
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("<unk>", "[UNK]")}
        threads = threads or min(os.cpu_count() or 1, 4)
        self._runner = runner(str(stored.folder), compute_type="int8", intra_threads=threads)

    def length(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def can_read(self, text: str) -> bool:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        spans = (span for token, span in zip(encoding.ids, encoding.offsets, strict=True) if token in self._unknown)
        unknown = sum(letter.isalpha() for start, end in spans for letter in text[start:end])
        return unknown <= _MAX_UNKNOWN_LETTERS * sum(map(str.isalpha, text))

    def _tokens(self, text: str, *, framed: bool = True) -> list[str]:
        # A page that spells out `</s>` or `<|im_end|>` must not end the prompt.
        for marker in self._markers:
            text = text.replace(marker, f"{marker[0]} {marker[1:]}")
        # By id, since the tokenizer spells an unknown token as the text that it stands for.
        ids = self._tokenizer.encode(text, add_special_tokens=framed).ids
        return [self._tokenizer.id_to_token(token) or "" for token in ids]


class InstructionModel(Model):
    def __init__(self, stored: StoredModel, threads: int) -> None:
        self._translates = stored.architecture == "t5"
        super().__init__(stored, ctranslate2.Translator if self._translates else ctranslate2.Generator, threads)
        self.context = 512 if self._translates else 2048
        frame = (
            self._tokenizer.encode(part, add_special_tokens=False) for part in stored.chat_template.split("{prompt}")
        )
        self._before, self._after = (part.tokens for part in frame)

    def choose(self, prompts: Sequence[str], replies: Sequence[str]) -> NDArray[np.float64]:
        """For each prompt, the log-probability of each one-word reply, among these replies alone."""
        inputs = [[*self._before, *self._tokens(prompt, framed=self._translates), *self._after] for prompt in prompts]
        options = {"max_batch_size": _BATCH_TOKENS, "batch_type": "tokens", "beam_size": 1, "return_logits_vocab": True}
        if self._translates:
            results = self._runner.translate_batch(inputs, max_decoding_length=1, **options)
        else:
            results = self._runner.generate_batch(
                inputs, min_length=1, max_length=1, include_prompt_in_result=False, **options
            )
        spellings = [self._first_tokens(reply) for reply in replies]
        logits = [np.array(result.logits[0][0], dtype=np.float64).ravel() for result in results]
        scores = np.array([[np.logaddexp.reduce(row[tokens]) for tokens in spellings] for row in logits])
        return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))

    def _first_tokens(self, reply: str) -> list[int]:
        encodings = (self._tokenizer.encode(word, add_special_tokens=False) for word in {reply, reply.capitalize()})
        return sorted({encoding.ids[0] for encoding in encodings})


class EmbeddingModel(Model):
    context = 128

    def __init__(self, stored: StoredModel, threads: int) -> None:
        super().__init__(stored, ctranslate2.Encoder, threads)

    def embed(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        """A unit vector for each text."""
        tokens = {text: self._tokens(text) for text in texts}
        waiting = sorted(tokens, key=lambda text: len(tokens[text]), reverse=True)
        vectors = {}
        while waiting:
            count = max(1, _BATCH_TOKENS // len(tokens[waiting[0]]))
            batch, waiting = waiting[:count], waiting[count:]
            states = np.array(self._runner.forward_batch([tokens[text] for text in batch]).last_hidden_state)
            for text, state in zip(batch, states, strict=True):
                mean = state[: len(tokens[text])].mean(axis=0)
                vectors[text] = mean / np.linalg.norm(mean)
        return vectors


def load_model(stored: StoredModel, threads: int) -> InstructionModel | EmbeddingModel:
    return EmbeddingModel(stored, threads) if stored.architecture == "bert" else InstructionModel(stored, threads)
