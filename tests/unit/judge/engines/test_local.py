"""The local engine, on real models."""

import json

import ctranslate2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers.models import WordLevel

from memex_harness.judge.calibration import Calibrations, Opinion
from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import SetupError
from memex_harness.judge.questions import Abstention, CitedClaim, Inquiry, Question
from memex_harness.scoring.models.download import obtain_model
from memex_harness.scoring.models.runners import load_model
from memex_harness.scoring.models.windows import window_on, windows
from tests.judges import judge_settings
from tests.wikis import CHINESE, ENGLISH

pytest_plugins = ["tests.judges"]

YES_NO = Question("noul", "Does the customer ask for a refund?")
WORDS = ["<unk>", "yes", "no", "Yes", "No", *"abcdefghijk"]


def leanings(*claims):
    settings = judge_settings()
    answers = make_engine("local", settings).answer([claim.query() for claim in claims])
    return [Calibrations(settings).lean(Opinion.of(said), claim) for said, claim in zip(answers, claims, strict=True)]


def test_chinese_likeness_can_clear_a_claim_but_never_confirm_one(models):
    passage = "".join(CHINESE.values())
    backed, invented = leanings(
        CitedClaim("村民后来集资修建了一座五孔的石桥。", passage, support=0.79),
        CitedClaim("国王派了九艘军舰。", passage, support=0.3),
    )
    assert backed.direction == "cleared"
    assert backed.confidence > 0.5 == invented.confidence


@pytest.mark.parametrize("named", [{}, {"model_en": "google/flan-t5-base"}])
def test_the_end_of_a_long_text_is_read(models, named):
    filler = " ".join(list(ENGLISH.values())[5:] * 6)
    queries = [
        CitedClaim("Ice destroyed the landing stage.", f"{filler} {ENGLISH['AB-001-004']}").query(),
        CitedClaim("Ice destroyed the landing stage.", filler).query(),
        Inquiry("q", f"{filler} The customer asks for a refund.", YES_NO),
    ]
    at_the_end, absent, general = make_engine("local", judge_settings(local=named)).answer(queries)
    assert at_the_end.probabilities["true"] > 0.5 > absent.probabilities["true"]
    assert general.probabilities["true"] > 0.5


def test_no_model_is_given_what_it_cannot_read(models):
    engine = make_engine("local", judge_settings(local={"model_zh": "google/flan-t5-base"}))
    queries = [
        Inquiry("q", "我要退款。", YES_NO),
        Inquiry("q", "Θέλω επιστροφή χρημάτων.", YES_NO),
        CitedClaim("Το πλοίο βυθίστηκε.", "The ferry sank.").query(),
        Inquiry("q", "text", Question("choice", "Which?", dict.fromkeys(map(str, range(21))))),
    ]
    unread = Abstention("its model cannot read this language")
    assert engine.answer(queries) == [unread, unread, unread, Abstention("it takes at most 20 options")]


@given(st.text("ab 。，.\n中", max_size=300), st.integers(4, 40))
def test_windows_fit_and_hold_all_of_the_text(text, room):
    def length(part):
        return len("".join(part.split()))

    found = windows(text, length, room)
    assert max(map(length, found)) <= room
    shown = iter("".join(found))
    assert all(character in shown for character in "".join(text.split()))
    assert length(window_on("a 中", text, length, room)) <= room


def tiny_decoder(folder, architecture):
    """A checkpoint with random weights and a head size of its own, as the Qwen family has."""
    random, width, head = np.random.default_rng(1), 32, 16 if architecture == "qwen3" else 8
    sizes = {"self_attn.q_proj": (4 * head, width), "self_attn.o_proj": (width, 4 * head), "mlp.down_proj": (width, 48)}
    sizes |= {f"self_attn.{x}_proj": (2 * head, width) for x in "kv"} | {
        f"mlp.{x}_proj": (48, width) for x in ("gate", "up")
    }
    layer = {f"{name}.weight": random.normal(0, 0.2, size) for name, size in sizes.items()}
    norms = {"input_layernorm": width, "post_attention_layernorm": width}
    if architecture == "qwen2":
        layer |= {f"self_attn.{x}_proj.bias": random.normal(0, 1, sizes[f"self_attn.{x}_proj"][0]) for x in "qkv"}
    if architecture == "qwen3":
        norms |= {"self_attn.q_norm": head, "self_attn.k_norm": head}
    layer |= {f"{name}.weight": random.uniform(0.5, 1.5, size) for name, size in norms.items()}
    rest = {"embed_tokens.weight": random.normal(0, 0.4, (len(WORDS), width)), "norm.weight": np.ones(width)}
    tensors = {f"model.layers.0.{name}": value for name, value in layer.items()} | {
        f"model.{n}": v for n, v in rest.items()
    }
    save_file({name: value.astype(np.float32) for name, value in tensors.items()}, folder / "model.safetensors")
    config = {"model_type": architecture, "vocab_size": len(WORDS), "num_hidden_layers": 1, "num_attention_heads": 4}
    config |= {"num_key_value_heads": 2, "head_dim": head, "rms_norm_eps": 1e-6, "rope_theta": 100}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(WordLevel({word: at for at, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "chat_template.jinja").write_text(
        "a {{ messages[0].content }}{% if add_generation_prompt %} b{% endif %}"
    )
    return layer | rest, head


def next_word_logits(weights, head, words):
    """The architecture's definition, in plain numpy."""

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + 1e-6) * weights[f"{name}.weight"]

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def heads(x, part):
        x = linear(x, f"self_attn.{part}_proj").reshape(len(words), -1, head)
        x = norm(x, f"self_attn.{part}_norm") if f"self_attn.{part}_norm.weight" in weights else x
        if part != "v":
            angles = np.arange(len(words))[:, None, None] * 100 ** -(np.arange(0, head, 2) / head)
            turned = (x[..., : head // 2] + 1j * x[..., head // 2 :]) * np.exp(1j * angles)
            x = np.concatenate([turned.real, turned.imag], -1)
        return x.repeat(4 // x.shape[1], axis=1)

    states = weights["embed_tokens.weight"][[WORDS.index(word) for word in words]]
    q, k, v = (heads(norm(states, "input_layernorm"), part) for part in "qkv")
    attention = np.exp(np.einsum("hd,thd->th", q[-1], k) / np.sqrt(head))
    last = states[-1] + linear(np.einsum("th,thd->hd", attention / attention.sum(0), v).ravel(), "self_attn.o_proj")
    gate, up = (linear(norm(last, "post_attention_layernorm"), f"mlp.{name}_proj") for name in ("gate", "up"))
    last += linear(gate / (1 + np.exp(-gate)) * up, "mlp.down_proj")
    return weights["embed_tokens.weight"] @ norm(last, "norm")


@pytest.mark.parametrize("architecture", ["llama", "qwen2", "qwen3"])
def test_a_converted_decoder_computes_what_its_architecture_defines(tmp_path, architecture):
    weights, head = tiny_decoder(tmp_path, architecture)
    prompts = ["c d e f g", "k", "j i h c c d k e"]

    stored = obtain_model(str(tmp_path))
    # In int8, the rounding within so small a model would drown a fault.
    exact, model = ctranslate2.Generator(str(stored.folder), compute_type="float32"), load_model(stored, 1)

    for prompt, odds in zip(prompts, model.choose(prompts, ["yes", "no"]), strict=True):
        words = ["a", *prompt.split(), "b"]
        assert np.array(exact.forward_batch([words]))[0, -1] == pytest.approx(
            next_word_logits(weights, head, words), abs=0.2
        )
        assert odds == pytest.approx(model.choose([prompt], ["yes", "no"])[0])


def test_a_damaged_conversion_is_made_again_and_a_damaged_checkpoint_is_named(tmp_path):
    tiny_decoder(tmp_path, "llama")
    converted = obtain_model(str(tmp_path)).folder / "model.bin"
    whole = converted.read_bytes()
    converted.write_bytes(whole[:100])
    obtain_model(str(tmp_path))
    assert converted.read_bytes() == whole
    (tmp_path / "model.safetensors").write_bytes(b"not a checkpoint")
    with pytest.raises(SetupError, match=f"{tmp_path}.*judge.local.model_en"):
        make_engine("local", judge_settings(local={"model_en": str(tmp_path)})).answer([Inquiry("q", "a", YES_NO)])


def test_a_local_model_that_nobody_has_measured_confirms_nothing():
    calibrations, claim = Calibrations(judge_settings()), CitedClaim("c", "p")
    sure = [calibrations.lean(Opinion(model="local:new", support=share), claim) for share in (0.001, 0.9, 0.99)]
    assert [leaning.confidence >= 0.8 for leaning in sure] == [False, False, True]
