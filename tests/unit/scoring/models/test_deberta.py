import math
import os
import subprocess
import sys

import numpy as np
import pytest

from memex_harness.scoring.models.checkpoint import Checkpoint, fetch_checkpoint, find_checkpoint
from memex_harness.scoring.models.deberta import Deberta
from memex_harness.scoring.models.entailment import EntailmentModel, Pair
from memex_harness.settings.judge import LocalSettings
from tests.tiny_model import BUCKETS, HEADS, LAYERS, LONGEST, WIDTH, write_tiny_model


def logits_by_definition(weights, tokens):
    weights = {name: value.astype(float) for name, value in weights.items()}

    def linear(rows, name):
        return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(rows, name):
        scaled = (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-7)
        return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def gelu(rows):
        return rows * (1 + np.vectorize(math.erf)(rows / math.sqrt(2))) / 2

    def bucket(distance):
        near, size = BUCKETS // 2, abs(distance)
        if size > near:
            size = near + math.ceil(math.log(size / near) / math.log((LONGEST - 1) / near) * (near - 1))
        return BUCKETS + int(math.copysign(size, distance))

    def heads(rows, name):
        return linear(rows, name).reshape(*rows.shape[:-1], HEADS, -1)

    states = norm(weights["deberta.embeddings.word_embeddings.weight"][tokens], "deberta.embeddings")
    places = [[bucket(query - key) for key in range(len(tokens))] for query in range(len(tokens))]
    distances = norm(weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder")[np.array(places)]
    for layer in (f"deberta.encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        scores = (
            np.einsum("qhd,khd->hqk", heads(states, query), heads(states, key))
            + np.einsum("qhd,qkhd->hqk", heads(states, query), heads(distances, key))
            + np.einsum("qkhd,khd->hqk", heads(distances, query), heads(states, key))
        )
        shares = np.exp(scores / math.sqrt(3 * WIDTH / HEADS))
        attended = np.einsum("hqk,khd->qhd", shares / shares.sum(-1, keepdims=True), heads(states, value))
        update = linear(attended.reshape(-1, WIDTH), f"{layer}.attention.output.dense")
        states = norm(states + update, f"{layer}.attention.output")
        update = linear(gelu(linear(states, f"{layer}.intermediate.dense")), f"{layer}.output.dense")
        states = norm(states + update, f"{layer}.output")
    return linear(gelu(linear(states[0], "pooler.dense")), "classifier")


@pytest.mark.parametrize("count", [1, 3, 12, 200])
def test_it_computes_what_the_architecture_defines(tmp_path, count):
    weights = write_tiny_model(tmp_path)
    tokens = np.random.default_rng(count).integers(0, 60, count).tolist()
    logits = Deberta(Checkpoint.in_folder(tmp_path)).logits(tokens)
    assert logits == pytest.approx(logits_by_definition(weights, tokens), abs=1e-4)


# It stops the import if telemetry is on, so even a failing run reports nothing.
_WATCHED_RUN = """
import os, sys
class Watcher:
    def find_spec(self, name, path, target=None):
        if name == "onnxruntime":
            assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1", "telemetry is on"
            print("watched")
sys.meta_path.insert(0, Watcher())
from memex_harness.judge.engines.local import LocalEngine
from memex_harness.judge.questions import Inquiry, Question
from memex_harness.settings.judge import LocalSettings
LocalEngine(LocalSettings(question_model=sys.argv[1])).answer([Inquiry.of("q", "a", Question("noul", "b"))])
"""


def test_the_runtimes_telemetry_is_off_before_it_is_imported(tmp_path):
    write_tiny_model(tmp_path / "model")
    (home := tmp_path / "home").mkdir()
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "TMPDIR"), str(home))
    environment = os.environ | places | {"ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-c", _WATCHED_RUN, tmp_path / "model"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "watched\n"), done.stderr
    assert list(home.iterdir()) == []


@pytest.mark.models
def test_the_real_model_answers_as_its_makers_code_does():
    """The figures are those of transformers on torch, in float32. So they hold on any processor."""
    expected = {
        Pair("The ship left port on Monday.", "The ship stayed in port."): (-5.3805, 4.4261),
        Pair("他昨天去了北京。" * 40, "他去过北京。"): (2.8131, -4.4886),
    }
    name = LocalSettings().model_zh
    inferred = EntailmentModel(find_checkpoint(name) or fetch_checkpoint(name)).infer(expected)
    for pair, odds in expected.items():
        assert inferred[pair] == pytest.approx(odds, abs=0.002)
