"""Finds a model's files, in a folder or by its name on Hugging Face."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import orjson

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.logs import log
from memex_harness.store.files import read_text

# The hub's client reads this as it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

CONFIG, TOKENIZER, WEIGHTS = _FILES = ["config.json", "tokenizer.json", "model.safetensors"]
# The shipped calibration is of these very weights, whatever their authors publish later.
_REVISIONS = {
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
}
_SAMPLED_BYTES = 1 << 20
_FOLDER_STARTS = ("/", "~", ".")
# What DeBERTa-v3 is, in every size. The graph has nothing of the other models that share its `model_type`.
_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


class ModelKind(NamedTuple):
    """The models that some part of the program can run."""

    fits: Callable[[dict[str, Any]], bool]
    refusal: str


def _is_entailment_model(config: dict[str, Any]) -> bool:
    is_deberta_v3 = _DEBERTA_V3.items() <= config.items() and not config.get("conv_kernel_size")
    return is_deberta_v3 and "entailment" in label_places(config)


_ENTAILMENT = ModelKind(
    _is_entailment_model, "the local engine runs only DeBERTa-v3 models that have an entailment label"
)


@dataclass(frozen=True, slots=True)
class Checkpoint:
    folder: Path
    config: dict[str, Any]

    @classmethod
    def in_folder(cls, folder: Path, kind: ModelKind = _ENTAILMENT) -> Self:
        if not _has_all_files(folder):
            raise HarnessError(f"{folder}: not a model: it needs {CONFIG}, {TOKENIZER} and {WEIGHTS}")
        return cls(folder, _read_config(folder, kind))

    @property
    def fingerprint(self) -> str:
        """Of the weights, so that a calibration follows a model to any name or folder."""
        path, samples = self.folder / WEIGHTS, []
        with path.open("rb") as file:
            for share in (0, 0.25, 0.5, 0.75):
                file.seek(int(path.stat().st_size * share))
                samples.append(file.read(_SAMPLED_BYTES))
        return digest(*samples)[:16]


def label_places(config: dict[str, Any]) -> dict[str, int]:
    """Which of the model's outputs each label is."""
    return {label.lower(): int(place) for place, label in config.get("id2label", {}).items()}


def find_checkpoint(name: str, kind: ModelKind = _ENTAILMENT) -> Checkpoint | None:
    """None if it has yet to be fetched. This asks no server, so a model that is here works offline."""
    if name.startswith(_FOLDER_STARTS):
        return Checkpoint.in_folder(Path(name).expanduser(), kind)
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, CONFIG, revision=_REVISIONS.get(name))
    if isinstance(config, str) and _has_all_files(Path(config).parent):
        return Checkpoint.in_folder(Path(config).parent, kind)
    return None


def version_of(name: str) -> str:
    """A name on the hub stands for one model, but a folder may come to hold another."""
    if name.startswith(_FOLDER_STARTS):
        # The fault is reported when the model is used.
        with contextlib.suppress(HarnessError, OSError, RuntimeError):
            return Checkpoint.in_folder(Path(name).expanduser()).fingerprint
    return name


def fetch_checkpoint(name: str, kind: ModelKind = _ENTAILMENT) -> Checkpoint:
    log.info("model_fetching", model=name)
    # A model that cannot run is refused before its weights are fetched.
    _read_config(_download(name, [CONFIG]), kind)
    return Checkpoint.in_folder(_download(name, _FILES), kind)


def _has_all_files(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)


def _download(name: str, files: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=_REVISIONS.get(name), allow_patterns=files))
    except Exception as error:
        # The hub's client raises those of whichever HTTP library it uses.
        raise HarnessError(f"{name}: the model could not be fetched ({cause_of(error)[:200]})") from None


def _read_config(folder: Path, kind: ModelKind) -> dict[str, Any]:
    path = folder / CONFIG
    try:
        config: dict[str, Any] = orjson.loads(read_text(path))
        fits = kind.fits(config)
    except (ValueError, AttributeError) as error:
        raise HarnessError(f"{path}: not a model's settings: {cause_of(error)}") from None
    if not fits:
        raise HarnessError(f"{folder}: {kind.refusal}")
    return config
