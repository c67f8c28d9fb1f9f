"""Finds a model by name or folder, and keeps its int8 conversion in the cache."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import orjson

from memex_harness.cache import cache_home, digest
from memex_harness.errors import HarnessError, cause_of
from memex_harness.logs import log
from memex_harness.store.lock import folder_lock

# Raise it when a conversion would come out differently.
_CONVERSION = "1"
_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "model*.safetensors"]
HEAD_FILE = "head.npz"
_MANIFEST = "manifest.json"
_SAMPLED_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class StoredModel:
    folder: Path
    architecture: str
    # Of the weights, so that a calibration follows a model to any name or folder.
    fingerprint: str
    chat_template: str


def is_folder(name: str) -> bool:
    return name.startswith(("/", "~", "."))


def checkpoint_in(folder: Path) -> list[Path]:
    files = sorted(folder.glob("model*.safetensors"))
    if not files or not all((folder / name).is_file() for name in _FILES[:2]):
        raise HarnessError(f"{folder}: not a model: it needs config.json, tokenizer.json and model*.safetensors")
    return files


def cached_model(name: str) -> StoredModel | None:
    """The conversion, if it is there and whole."""
    folder = _conversion_folder(name)
    try:
        manifest = orjson.loads((folder / _MANIFEST).read_bytes())
        whole = manifest.pop("sizes") == _sizes(folder)
    except (OSError, ValueError):
        return None
    return StoredModel(folder, **manifest) if whole else None


def obtain_model(name: str) -> StoredModel:
    if model := cached_model(name):
        return model
    folder = _conversion_folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder_lock(folder.parent):
        return cached_model(name) or _convert(Path(name).expanduser() if is_folder(name) else _download(name), folder)


def _conversion_folder(name: str) -> Path:
    origin = _fingerprint(Path(name).expanduser()) if is_folder(name) else name
    return cache_home() / "models" / digest(_CONVERSION, origin)[:16]


def _fingerprint(checkpoint: Path) -> str:
    samples = []
    for path in checkpoint_in(checkpoint):
        with path.open("rb") as file:
            for share in (0, 0.25, 0.5, 0.75):
                file.seek(int(path.stat().st_size * share))
                samples.append(file.read(_SAMPLED_BYTES))
    return digest(*samples)[:16]


def _sizes(folder: Path) -> dict[str, int]:
    return {file.name: file.stat().st_size for file in folder.iterdir() if file.name != _MANIFEST}


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    log.info("model_fetching", model=name)
    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:
        # The hub's client raises those of whichever HTTP library it uses.
        raise HarnessError(
            f"{name}: the model could not be fetched ({cause_of(error)[:200]}); "
            "a folder is named by a path that starts with /, ~ or ."
        ) from None


def _convert(checkpoint: Path, folder: Path) -> StoredModel:
    import numpy as np
    from tokenizers import Tokenizer

    from memex_harness.scoring.models.architectures import SPECIFIERS, entailment_head
    from memex_harness.scoring.models.weights import Weights

    files = checkpoint_in(checkpoint)
    config = orjson.loads((checkpoint / "config.json").read_bytes())
    architecture = config.get("model_type")
    if architecture not in SPECIFIERS:
        raise HarnessError(f"{checkpoint}: a {architecture} model cannot run here; these can: {', '.join(SPECIFIERS)}")
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    vocabulary = [tokenizer.id_to_token(index) or f"<unused {index}>" for index in range(config["vocab_size"])]
    del tokenizer
    weights = Weights(files)
    head = entailment_head(config, weights) if architecture == "roberta" else None
    spec = SPECIFIERS[architecture](config, weights, vocabulary)
    spec.validate()
    model = StoredModel(folder, architecture, _fingerprint(checkpoint), _chat_template(checkpoint))
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        spec.save(str(draft))
        if head:
            np.savez(draft / HEAD_FILE, **head)
        shutil.copyfile(checkpoint / "tokenizer.json", draft / "tokenizer.json")
        manifest = {name: getattr(model, name) for name in ("architecture", "fingerprint", "chat_template")}
        (draft / _MANIFEST).write_bytes(orjson.dumps(manifest | {"sizes": _sizes(draft)}))
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return model


def _chat_template(checkpoint: Path) -> str:
    """The model's template, rendered around one message: `{prompt}`."""
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    own_file, settings_file = checkpoint / "chat_template.jinja", checkpoint / "tokenizer_config.json"
    settings = orjson.loads(settings_file.read_bytes()) if settings_file.exists() else {}
    template = own_file.read_text("utf-8") if own_file.exists() else settings.get("chat_template")
    if not template:
        return "{prompt}"
    start = settings.get("bos_token") or ""
    return (
        ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        .from_string(template)
        .render(
            messages=[{"role": "user", "content": "{prompt}"}],
            add_generation_prompt=True,
            enable_thinking=False,
            bos_token=start["content"] if isinstance(start, dict) else start,
        )
    )
