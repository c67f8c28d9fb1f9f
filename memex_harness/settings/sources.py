"""Reads the settings from where the operator put them."""

import difflib
import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from memex_harness.errors import HarnessError, cause_of
from memex_harness.settings import Settings
from memex_harness.text.encoding import decode

ENV_PREFIX = "MEMEX_HARNESS_"
_USUAL_DEEP_SECONDS = 600


def default_config_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "memex-harness" / "config.toml"


def load_settings(config: Path | None = None, assignments: Sequence[str] = ()) -> Settings:
    """`assignments` are `--set` flags: `table.key=value`."""
    path = config or default_config_path()
    layers = {
        str(path): _from_file(path) if config or path.exists() else {},
        f"environment ({ENV_PREFIX}*)": _from_environment(),
        "--set": _merged([_from_assignment(assignment) for assignment in assignments]),
    }
    try:
        return Settings.model_validate(_merged(list(layers.values())))
    except ValidationError as error:
        fault = error.errors()[0]
        keys = [key for key in fault["loc"] if isinstance(key, str)]
        origin = max(reversed(layers), key=lambda name: _depth_reached(layers[name], keys))
        cause = f"unknown setting{_suggestion(keys)}" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise HarnessError(f"{origin}: {'.'.join(keys)}: {cause}") from None


def with_reviews(config: Path | None, assignments: Sequence[str]) -> tuple[str, ...]:
    """The `--set` flags with what `--deep` stands for, unless the settings already ask for reviews."""
    is_asked = load_settings(config, assignments).daemon.deep_seconds
    return (*assignments, *([] if is_asked else [f"daemon.deep_seconds={_USUAL_DEEP_SECONDS}"]))


def _from_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise HarnessError(f"{path}: {cause_of(error)}") from None


def _from_environment() -> dict[str, Any]:
    names = [name for name in os.environ if name.upper().startswith(ENV_PREFIX)]
    if not names:
        return {}
    # Imported here because it costs a quick command a tenth of its time.
    from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsError

    for name in names:
        if (table := name[len(ENV_PREFIX) :].lower().split("__")[0]) not in Settings.model_fields:
            raise HarnessError(f"environment: {name}: unknown setting{_suggestion([table])}")
    readable = type("EnvironmentSettings", (BaseSettings, Settings), {})
    try:
        return EnvSettingsSource(readable, env_prefix=ENV_PREFIX, env_nested_delimiter="__")()
    except SettingsError as error:
        raise HarnessError(f"environment ({ENV_PREFIX}*): {error}; lists are written as JSON") from None


def _from_assignment(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise HarnessError(f"--set {assignment}: expected table.key=value")
    value: Any = text
    if text.startswith(("[", "{", '"')):
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError as error:
            raise HarnessError(f"--set {key}: not a TOML value: {error}") from None
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return dict(value)


def _merged(layers: list[dict[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
            merged[key] = _merged([merged[key], value]) if both_tables else value
    return merged


def _depth_reached(layer: object, keys: list[str]) -> int:
    if keys and isinstance(layer, dict) and keys[0] in layer:
        return 1 + _depth_reached(layer[keys[0]], keys[1:])
    return 0


def _suggestion(keys: list[str]) -> str:
    model: type[BaseModel] = Settings
    for key in keys[:-1]:
        if field := model.model_fields.get(key):
            kinds = [field.annotation, *get_args(field.annotation)]
            model = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), model)
    close = difflib.get_close_matches(keys[-1], model.model_fields, n=1)
    return f"; did you mean {close[0]}?" if close else ""
