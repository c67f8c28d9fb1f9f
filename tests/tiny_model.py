"""A DeBERTa-v3 checkpoint with random weights. It runs in milliseconds, and its answers mean nothing."""

import json
import string

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Regex, Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordLevel

WIDTH, HEADS, LAYERS, BUCKETS, LONGEST = 16, 2, 2, 8, 512
_SPECIAL = ["[UNK]", "[CLS]", "[SEP]"]
_TOKENS = [*_SPECIAL, *string.ascii_lowercase, *string.digits, *string.punctuation]


def write_tiny_model(folder, *, seed=1, labels=("entailment", "neutral", "contradiction"), **config):
    """A token is one character, of ASCII only. Returns the weights."""
    random, weights = np.random.default_rng(seed), {}

    def add(name, *shape):
        is_norm = name.endswith("LayerNorm")
        weights[f"{name}.weight"] = random.normal(is_norm, 0.3, shape)
        if not name.endswith("_embeddings"):
            weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])

    add("deberta.embeddings.word_embeddings", len(_TOKENS), WIDTH)
    add("deberta.embeddings.LayerNorm", WIDTH)
    add("deberta.encoder.rel_embeddings", 2 * BUCKETS, WIDTH)
    add("deberta.encoder.LayerNorm", WIDTH)
    for layer in (f"deberta.encoder.layer.{number}" for number in range(LAYERS)):
        for part in ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense"):
            add(f"{layer}.attention.{part}", WIDTH, WIDTH)
        add(f"{layer}.attention.output.LayerNorm", WIDTH)
        add(f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
        add(f"{layer}.output.dense", WIDTH, 2 * WIDTH)
        add(f"{layer}.output.LayerNorm", WIDTH)
    add("pooler.dense", WIDTH, WIDTH)
    add("classifier", len(labels), WIDTH)
    weights = {name: value.astype(np.float16) for name, value in weights.items()}
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    settings = {
        "model_type": "deberta-v2",
        "hidden_act": "gelu",
        "hidden_size": WIDTH,
        "id2label": dict(enumerate(labels)),
        "layer_norm_eps": 1e-7,
        "max_position_embeddings": LONGEST,
        "norm_rel_ebd": "layer_norm",
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
        "position_biased_input": False,
        "position_buckets": BUCKETS,
        "relative_attention": True,
        "share_att_key": True,
        "type_vocab_size": 0,
    }
    (folder / "config.json").write_text(json.dumps(settings | config))
    _tokenizer().save(str(folder / "tokenizer.json"))
    return weights


def _tokenizer():
    tokenizer = Tokenizer(WordLevel({token: at for at, token in enumerate(_TOKENS)}, "[UNK]"))
    tokenizer.add_special_tokens(_SPECIAL)
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"\S"), "removed", invert=True)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return tokenizer


def write_tiny_encoder(folder, alike):
    """A BERT that passes its embeddings through. The words of each pair share one, and all other words another."""
    words = ["[UNK]", *(word for pair in alike for word in pair)]
    shapes = {"attention.output.dense": (WIDTH, WIDTH), "intermediate.dense": (WIDTH, WIDTH)}
    shapes |= dict.fromkeys(("output.dense", *(f"attention.self.{x}" for x in ("query", "key", "value"))), (WIDTH,) * 2)
    weights = {
        "embeddings.word_embeddings.weight": np.eye(WIDTH)[[(at + 1) // 2 for at in range(len(words))]],
        "embeddings.position_embeddings.weight": np.zeros((LONGEST, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
    }
    for name, shape in shapes.items():
        weights |= {f"encoder.layer.0.{name}.weight": np.zeros(shape), f"encoder.layer.0.{name}.bias": np.zeros(WIDTH)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    folder.mkdir(parents=True)
    save_file({name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors")
    sizes = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": 1}
    config = {"model_type": "bert", "layer_norm_eps": 1e-7, "max_position_embeddings": LONGEST, **sizes}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(WordLevel({word: at for at, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[a-zA-Z]+|\S"), "removed", invert=True)
    tokenizer.save(str(folder / "tokenizer.json"))
