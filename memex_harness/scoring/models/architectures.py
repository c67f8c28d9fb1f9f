"""Fills CTranslate2's model specifications from a checkpoint. Its own converter would need torch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from ctranslate2 import specs

from memex_harness.errors import HarnessError
from memex_harness.scoring.models.weights import Weights

Config = dict[str, Any]

_T5_ACTIVATIONS = {"relu": specs.Activation.RELU, "gated-gelu": specs.Activation.GELUTanh}


def _t5(config: Config, weights: Weights, vocabulary: list[str]) -> Any:
    feed_forward = config.get("feed_forward_proj", "relu")
    gated = feed_forward.startswith("gated")
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=_T5_ACTIVATIONS[feed_forward],
        ffn_glu=gated,
        relative_attention_bias=True,
        rms_norm=True,
    )
    weights.fill_matrix(spec.encoder.embeddings[0], "shared")
    weights.fill_matrix(spec.decoder.embeddings, "shared")
    tied = config.get("tie_word_embeddings", True)
    weights.fill_matrix(spec.decoder.projection, "lm_head" if "lm_head.weight" in weights else "shared")
    if config.get("scale_decoder_outputs", tied):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    for side, stack in [("encoder", spec.encoder), ("decoder", spec.decoder)]:
        stack.scale_embeddings = False
        weights.fill_norm(stack.layer_norm, f"{side}.final_layer_norm")
        positions = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            block = f"{side}.block.{number}.layer"
            _t5_attention(layer.self_attention, weights, f"{block}.0", "SelfAttention", ["qkv", "o"])
            layer.self_attention.relative_attention_bias = positions
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.get("relative_attention_max_distance", 128)
            )
            if side == "decoder":
                _t5_attention(layer.attention, weights, f"{block}.1", "EncDecAttention", ["q", "kv", "o"])
            last = f"{block}.{2 if side == 'decoder' else 1}"
            weights.fill_norm(layer.ffn.layer_norm, f"{last}.layer_norm")
            weights.fill_matrix(layer.ffn.linear_0, f"{last}.DenseReluDense.{'wi_0' if gated else 'wi'}")
            if gated:
                weights.fill_matrix(layer.ffn.linear_0_noact, f"{last}.DenseReluDense.wi_1")
            weights.fill_matrix(layer.ffn.linear_1, f"{last}.DenseReluDense.wo")
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.decoder_start_token = vocabulary[config["decoder_start_token_id"]]
    spec.config.layer_norm_epsilon = config["layer_norm_epsilon"]
    return spec


def _t5_attention(spec: Any, weights: Weights, layer: str, kind: str, fused: list[str]) -> None:
    spec.queries_scale = 1.0
    weights.fill_norm(spec.layer_norm, f"{layer}.layer_norm")
    for linear, parts in zip(spec.linear, fused, strict=True):
        weights.fill_matrix(linear, *(f"{layer}.{kind}.{part}" for part in parts))


def _bert(config: Config, weights: Weights, vocabulary: list[str]) -> Any:
    """And RoBERTa, whose positions start after its padding token's id."""
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    weights.fill_matrix(encoder.embeddings[0], "embeddings.word_embeddings")
    # Every token has the first type, so that is a constant that can ride on the positions.
    first_type = weights["embeddings.token_type_embeddings.weight"][0]
    first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    positions = weights["embeddings.position_embeddings.weight"][first_position:]
    encoder.position_encodings.encodings = positions + first_type
    weights.fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        block, attention = f"encoder.layer.{number}", layer.self_attention
        weights.fill_matrix(attention.linear[0], *(f"{block}.attention.self.{x}" for x in ("query", "key", "value")))
        weights.fill_matrix(attention.linear[1], f"{block}.attention.output.dense")
        weights.fill_norm(attention.layer_norm, f"{block}.attention.output.LayerNorm")
        weights.fill_matrix(layer.ffn.linear_0, f"{block}.intermediate.dense")
        weights.fill_matrix(layer.ffn.linear_1, f"{block}.output.dense")
        weights.fill_norm(layer.ffn.layer_norm, f"{block}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary(vocabulary)
    spec.config.unk_token = "<unk>" if "<unk>" in vocabulary else "[UNK]"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec


def _decoder(config: Config, weights: Weights, vocabulary: list[str]) -> Any:
    """Llama and Qwen differ only in biases and norms, which show in the checkpoint."""
    rotary = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if rotary.get("rope_type", rotary.get("type", "default")) != "default" or "quantization_config" in config:
        raise HarnessError("a model that is already quantised or has scaled rotary positions cannot be converted")
    heads = config["num_attention_heads"]
    normed_queries = "model.layers.0.self_attn.q_norm.weight" in weights
    spec = specs.TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        heads,
        activation=specs.Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=rotary.get("rope_theta") or config.get("rope_theta", 10_000),
        num_heads_kv=config.get("num_key_value_heads", heads),
        head_dim=config.get("head_dim"),
        qk_norm=normed_queries,
    )
    spec.decoder.scale_embeddings = False
    weights.fill_matrix(spec.decoder.embeddings, "model.embed_tokens")
    weights.fill_matrix(spec.decoder.projection, "lm_head" if "lm_head.weight" in weights else "model.embed_tokens")
    weights.fill_norm(spec.decoder.layer_norm, "model.norm")
    for number, layer in enumerate(spec.decoder.layer):
        block, attention = f"model.layers.{number}", layer.self_attention
        weights.fill_norm(attention.layer_norm, f"{block}.input_layernorm")
        weights.fill_matrix(attention.linear[0], *(f"{block}.self_attn.{part}_proj" for part in "qkv"))
        weights.fill_matrix(attention.linear[1], f"{block}.self_attn.o_proj")
        if normed_queries:
            weights.fill_norm(attention.q_norm, f"{block}.self_attn.q_norm")
            weights.fill_norm(attention.k_norm, f"{block}.self_attn.k_norm")
        weights.fill_norm(layer.ffn.layer_norm, f"{block}.post_attention_layernorm")
        weights.fill_matrix(layer.ffn.linear_0, f"{block}.mlp.gate_proj")
        weights.fill_matrix(layer.ffn.linear_0_noact, f"{block}.mlp.up_proj")
        weights.fill_matrix(layer.ffn.linear_1, f"{block}.mlp.down_proj")
    spec.register_vocabulary(vocabulary)
    # CTranslate2 adds its own to a vocabulary that lacks these. Reading one token's logits uses none of them.
    spec.config.unk_token = spec.config.bos_token = spec.config.eos_token = vocabulary[0]
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    return spec


def entailment_head(config: Config, weights: Weights) -> dict[str, Any]:
    """The two layers on top of a RoBERTa that was trained for inference, and which of their outputs is entailment."""
    labels = {name.lower(): int(index) for index, name in config.get("id2label", {}).items()}
    if "entailment" not in labels:
        raise HarnessError("a RoBERTa model must be one for natural language inference, with an entailment label")
    names = ["dense.weight", "dense.bias", "out_proj.weight", "out_proj.bias"]
    return {name: weights[f"classifier.{name}"] for name in names} | {"entailment": labels["entailment"]}


# By the `model_type` of config.json.
SPECIFIERS: dict[str, Callable[[Config, Weights, list[str]], Any]] = {
    "t5": _t5,
    "bert": _bert,
    "roberta": _bert,
    "llama": _decoder,
    "qwen2": _decoder,
    "qwen3": _decoder,
}
