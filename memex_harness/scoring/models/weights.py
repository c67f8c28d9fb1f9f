"""Reads a checkpoint one tensor at a time, so that converting takes little more memory than the int8 result."""

from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that most instruction models are saved in
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

_ROWS_AT_ONCE = 8192


class Weights:
    def __init__(self, files: list[Path]) -> None:
        self._places: dict[str, tuple[Path, str]] = {}
        for file in files:
            with safe_open(file, "numpy") as tensors:
                names = tensors.keys()
                self._places |= {name.removeprefix("roberta."): (file, name) for name in names}

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        file, stored_name = self._places[name]
        with safe_open(file, "numpy") as tensors:
            return np.asarray(tensors.get_tensor(stored_name), dtype=np.float32)

    def fill_matrix(self, spec: Any, *layers: str) -> None:
        """Sets a linear or embedding layer to these layers, stacked and quantised with a scale for each row."""
        blocks, scales = zip(*(part for layer in layers for part in self._quantised(f"{layer}.weight")), strict=True)
        spec.weight, spec.weight_scale = np.concatenate(blocks), np.concatenate(scales)
        if f"{layers[0]}.bias" in self:
            spec.bias = np.concatenate([self[f"{layer}.bias"] for layer in layers])

    def fill_norm(self, spec: Any, layer: str) -> None:
        spec.gamma = self[f"{layer}.weight"]
        if f"{layer}.bias" in self:
            spec.beta = self[f"{layer}.bias"]

    def _quantised(self, name: str) -> list[tuple[NDArray[np.int8], NDArray[np.float32]]]:
        parts = []
        file, stored_name = self._places[name]
        with safe_open(file, "numpy") as tensors:
            matrix = tensors.get_slice(stored_name)
            height = matrix.get_shape()[0]
            for start in range(0, height, _ROWS_AT_ONCE):
                rows = np.asarray(matrix[start : min(start + _ROWS_AT_ONCE, height)], dtype=np.float32)
                scale = np.float32(127) / np.maximum(np.abs(rows).max(axis=1), np.float32(1e-8))
                parts.append((np.rint(rows * scale[:, None]).astype(np.int8), scale))
        return parts
