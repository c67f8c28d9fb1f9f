"""Runs a DeBERTa-v3 classifier on ONNX Runtime. The graph is built from the checkpoint, since exporting needs torch.

It computes in float32, one sequence at a time. Int8 is nearly twice as fast, but it moves this model's probabilities
by tenths, and by how much depends on the processor.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from memex_harness.scoring.models.checkpoint import WEIGHTS, Checkpoint

# Unless this is set before it is imported, ONNX Runtime keeps an id of the machine and reports its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

# The name of a value in the graph.
Value = str

_OPSET, _IR_VERSION = 20, 9
_ONLY_FATAL_LOGS = 4


class Deberta:
    def __init__(self, checkpoint: Checkpoint) -> None:
        weights: Any = safe_open(checkpoint.folder / WEIGHTS, "numpy")
        # Most of the file. Only the rows of the tokens that occur are ever read.
        self._embeddings = weights.get_slice("deberta.embeddings.word_embeddings.weight")
        self._config = checkpoint.config
        options = onnxruntime.SessionOptions()
        # A sequence to each thread is faster than all threads on one sequence.
        options.intra_op_num_threads = 1
        options.log_severity_level = _ONLY_FATAL_LOGS
        graph = _Graph(checkpoint.config, weights).serialised()
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def logits(self, tokens: Sequence[int]) -> NDArray[np.float64]:
        """Several threads may call this at once."""
        embedded = np.concatenate([self._embeddings[token : token + 1] for token in tokens]).astype(np.float32)
        used, buckets = np.unique(self._distance_buckets(len(tokens)), return_inverse=True)
        (logits,) = self._session.run(None, {"embedded": embedded, "used_buckets": used, "buckets": buckets})
        return np.asarray(logits[0], np.float64)

    def _distance_buckets(self, count: int) -> NDArray[np.int64]:
        """For each two tokens, the row that embeds their distance: a row for each near one, and shared rows beyond."""
        span, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        near = span // 2
        signed = np.arange(count)[:, None] - np.arange(count)
        distance = np.abs(signed)
        far = near + np.ceil(np.log(np.maximum(distance, near) / near) / np.log((longest - 1) / near) * (near - 1))
        return np.asarray(span + np.sign(signed) * np.minimum(distance, far), np.int64)


class _Graph:
    def __init__(self, config: dict[str, Any], weights: Any) -> None:
        self._config, self._weights = config, weights
        self._heads = config["num_attention_heads"]
        self._head_size = config["hidden_size"] // self._heads
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._loaded: dict[str, Value] = {}

    def serialised(self) -> bytes:
        inputs = [
            helper.make_tensor_value_info("embedded", TensorProto.FLOAT, ["tokens", self._config["hidden_size"]]),
            helper.make_tensor_value_info("used_buckets", TensorProto.INT64, ["used"]),
            helper.make_tensor_value_info("buckets", TensorProto.INT64, ["tokens", "tokens"]),
        ]
        output = helper.make_tensor_value_info(self._classifier(), TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "deberta", inputs, [output], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def _classifier(self) -> Value:
        op, layers = self._op, self._config["num_hidden_layers"]
        states = self._norm("embedded", "deberta.embeddings.LayerNorm")
        distances = self._norm(self._weight("deberta.encoder.rel_embeddings.weight"), "deberta.encoder.LayerNorm")
        for number in range(layers):
            layer = f"deberta.encoder.layer.{number}"
            attended = self._attention(states, distances, f"{layer}.attention.self")
            if number == layers - 1:
                # The classifier reads only the first token.
                attended, states = (op("Gather", rows, np.array([0])) for rows in (attended, states))
            states = self._added(states, attended, f"{layer}.attention.output")
            widened = op("Gelu", self._linear(states, f"{layer}.intermediate.dense"))
            states = self._added(states, widened, f"{layer}.output")
        return self._linear(op("Gelu", self._linear(states, "pooler.dense")), "classifier")

    def _attention(self, states: Value, distances: Value, name: str) -> Value:
        """A score has three terms: the query against the key, and each of them against the distance between them."""
        op = self._op

        def by_head(rows: Value, projection: str) -> Value:
            split = op("Reshape", self._linear(rows, f"{name}.{projection}"), np.array([0, self._heads, -1]))
            return op("Transpose", split, perm=[1, 0, 2])

        def transposed(matrices: Value) -> Value:
            return op("Transpose", matrices, perm=[0, 2, 1])

        def against_distance(vectors: Value, projection: str, buckets: Value) -> Value:
            used = op("Gather", by_head(distances, projection), "used_buckets", axis=1)
            return op("GatherElements", op("MatMul", vectors, transposed(used)), buckets, axis=2)

        queries, keys, values = (by_head(states, f"{part}_proj") for part in ("query", "key", "value"))
        buckets = op("Expand", "buckets", np.array([self._heads, 1, 1]))
        scores = op(
            "Sum",
            op("MatMul", queries, transposed(keys)),
            against_distance(queries, "key_proj", buckets),
            transposed(against_distance(keys, "query_proj", transposed(buckets))),
        )
        shares = op("Softmax", op("Mul", scores, np.array((3 * self._head_size) ** -0.5, np.float32)))
        return op("Flatten", op("Transpose", op("MatMul", shares, values), perm=[1, 0, 2]))

    def _added(self, states: Value, update: Value, name: str) -> Value:
        return self._norm(self._op("Add", self._linear(update, f"{name}.dense"), states), f"{name}.LayerNorm")

    def _linear(self, rows: Value, name: str) -> Value:
        return self._op("Gemm", rows, self._weight(f"{name}.weight"), self._weight(f"{name}.bias"), transB=1)

    def _norm(self, rows: Value, name: str) -> Value:
        scale, shift = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._op("LayerNormalization", rows, scale, shift, epsilon=self._config["layer_norm_eps"])

    def _weight(self, name: str) -> Value:
        """The runtime widens it once, as it loads. Until then, it takes only the room that it has in the file."""
        if name not in self._loaded:
            self._loaded[name] = self._op("Cast", self._weights.get_tensor(name), to=TensorProto.FLOAT)
        return self._loaded[name]

    def _op(self, kind: str, *inputs: Value | NDArray[Any], **attributes: Any) -> Value:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> Value:
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name
