"""A multilingual sentence encoder on CTranslate2. Texts that mean the same get vectors that point the same way."""

import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2 import specs
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from memex_harness import cache
from memex_harness.scoring.models.checkpoint import TOKENIZER, WEIGHTS, Checkpoint, ModelKind
from memex_harness.store.cached import make_private_folder

Vectors = NDArray[np.float32]

BERT = ModelKind(lambda config: config.get("model_type") == "bert", "judge.local.encoder must name a BERT model")
_LONGEST, _BATCH_TOKENS = 128, 1024
_MOST_THREADS = 4


class SentenceEncoder:
    def __init__(self, checkpoint: Checkpoint, threads: int = 0) -> None:
        self.fingerprint = checkpoint.fingerprint
        self.width: int = checkpoint.config["hidden_size"]
        self._tokenizer = Tokenizer.from_file(str(checkpoint.folder / TOKENIZER))
        self._tokenizer.enable_truncation(min(_LONGEST, checkpoint.config["max_position_embeddings"]))
        self._tokenizer.no_padding()
        self._threads = threads or min(_MOST_THREADS, os.cpu_count() or 1)
        converted = cache.cache_home() / "encoders" / f"{self.fingerprint}-{ctranslate2.__version__}"
        if not converted.is_dir():
            _convert(checkpoint, converted)
        # A batch to each thread is quicker than all threads on one batch.
        self._network = ctranslate2.Encoder(
            str(converted), compute_type="int8", inter_threads=self._threads, intra_threads=1
        )

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        waiting, batches = sorted(range(len(texts)), key=lambda at: -len(tokens[at])), []
        while waiting:
            count = max(1, _BATCH_TOKENS // len(tokens[waiting[0]]))
            batches.append(waiting[:count])
            del waiting[:count]
        vectors = np.zeros((len(texts), self.width), np.float32)

        def fill(batch: list[int]) -> None:
            states = np.array(self._network.forward_batch([tokens[at] for at in batch]).last_hidden_state)
            vectors[batch] = [padded[: len(tokens[at])].mean(axis=0) for at, padded in zip(batch, states, strict=True)]

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(fill, batches))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def _convert(checkpoint: Checkpoint, folder: Path) -> None:
    """CTranslate2's own converter would need torch."""
    config, stored = checkpoint.config, load_file(checkpoint.folder / WEIGHTS)
    weights = {name.removeprefix("bert."): value.astype(np.float32, copy=False) for name, value in stored.items()}

    def fill_linear(spec: Any, *names: str) -> None:
        spec.weight, spec.bias = (
            np.concatenate([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )

    def fill_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = weights["embeddings.word_embeddings.weight"]
    # Every token has the first type, so that is a constant which can ride on the positions.
    first_type = weights["embeddings.token_type_embeddings.weight"][0]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + first_type
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        block, attention = f"encoder.layer.{number}", layer.self_attention
        fill_linear(attention.linear[0], *(f"{block}.attention.self.{part}" for part in ("query", "key", "value")))
        fill_linear(attention.linear[1], f"{block}.attention.output.dense")
        fill_norm(attention.layer_norm, f"{block}.attention.output")
        fill_linear(layer.ffn.linear_0, f"{block}.intermediate.dense")
        fill_linear(layer.ffn.linear_1, f"{block}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{block}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    # The model is given ids, so its tokens need no spelling.
    spec.register_vocabulary(list(map(str, range(len(words)))))
    spec.config.unk_token, spec.config.layer_norm_epsilon = "0", config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    make_private_folder(folder.parent)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (whole := Path(scratch, "model")).mkdir()
        spec.save(str(whole))
        if not folder.is_dir():
            whole.rename(folder)
