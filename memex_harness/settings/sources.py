"""Reads the settings from where the operator put them."""

import contextlib
import json
import os
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args

from memex_harness.errors import HarnessError, cause_of
from memex_harness.settings import Settings
from memex_harness.text.encoding import decode

ENV_PREFIX = "MEMEX_HARNESS_"
# No setting: it keeps `harness hook` silent, as in an agent that we start as a judge.
NO_HOOKS = f"{ENV_PREFIX}NO_HOOKS"
_ENVIRONMENT = f"environment ({ENV_PREFIX}*)"
_USUAL_DEEP_SECONDS = 600


def default_config_path() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "memex-harness" / "config.toml"


def load_settings(config: Path | None = None, assignments: Sequence[str] = ()) -> Settings:
    """`assignments` are `--set` flags: `table.key=value`."""
    path = config or default_config_path()
    layers = {
        str(path): _from_file(path) if config or path.exists() else {},
        _ENVIRONMENT: _from_environment(),
        "--set": _merged([_from_assignment(assignment) for assignment in assignments]),
    }
    return _validated(layers) if any(layers.values()) else Settings()


def _validated(layers: dict[str, dict[str, Any]]) -> Settings:
    from pydantic import ValidationError

    try:
        return Settings.model_validate(_merged(list(layers.values())))
    except ValidationError as error:
        fault = error.errors()[0]
        keys = [key for key in fault["loc"] if isinstance(key, str)]
        origin = max(reversed(layers), key=lambda name: _depth_reached(layers[name], keys))
        cause = fault["msg"]
        if fault["type"] == "unexpected_keyword_argument":
            cause = f"unknown setting{_suggestion(keys)}"
        elif origin == _ENVIRONMENT and fault["type"] in ("list_type", "dict_type", "dataclass_type"):
            cause += "; lists and tables are written as JSON"
        raise HarnessError(f"{origin}: {'.'.join(keys)}: {cause}") from None


def with_reviews(config: Path | None, assignments: Sequence[str]) -> tuple[str, ...]:
    """The `--set` flags with what `--deep` stands for, unless the settings already ask for reviews."""
    is_asked = load_settings(config, assignments).daemon.deep_seconds
    return (*assignments, *([] if is_asked else [f"daemon.deep_seconds={_USUAL_DEEP_SECONDS}"]))


def _from_file(path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise HarnessError(f"{path}: {cause_of(error)}") from None


def _from_environment() -> dict[str, Any]:
    layers = []
    # A whole table comes before its keys, which then override it.
    for name in sorted(
        (name for name in os.environ if name.upper().startswith(ENV_PREFIX) and name != NO_HOOKS), key=str.lower
    ):
        value = os.environ[name]
        if value.lstrip().startswith(("[", "{")):
            # A pattern may start so too.
            with contextlib.suppress(ValueError):
                value = json.loads(value)
        layers.append(_nested(name[len(ENV_PREFIX) :].lower().split("__"), value))
    return _merged(layers)


def _from_assignment(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise HarnessError(f"--set {assignment}: expected table.key=value")
    value: Any = text
    if text.startswith(("[", "{", '"')):
        import tomllib

        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError as error:
            raise HarnessError(f"--set {key}: not a TOML value: {error}") from None
    return _nested(key.strip().split("."), value)


def _nested(keys: list[str], value: Any) -> dict[str, Any]:
    for name in reversed(keys):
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
    import difflib

    table: Any = Settings
    for key in keys[:-1]:
        kinds = (kind for field in fields(table) if field.name == key for kind in (field.type, *get_args(field.type)))
        table = next(filter(is_dataclass, kinds), table)
    close = difflib.get_close_matches(keys[-1], [field.name for field in fields(table)], n=1)
    return f"; did you mean {close[0]}?" if close else ""
