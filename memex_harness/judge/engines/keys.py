"""API keys: where they come from, and keeping them out of what is shown or stored."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from memex_harness.errors import cause_of
from memex_harness.judge.engines.base import SetupError
from memex_harness.text.files import decode

_MASK = re.compile(r"\*{3}|•{3}|…|\.{3}")


def read_key(variable: str, file: Path | None) -> str:
    """From the file if one is named, else from the environment. Empty if there is none."""
    origin, key = variable, os.environ.get(variable, "")
    if file:
        origin, key = str(file), _key_in(file.expanduser(), variable)
    key = key.strip().strip("\"'")
    if mask := _MASK.search(key):
        raise SetupError(f"the key in {origin} is a masked one, pasted with its {mask[0]}", "paste the real key")
    if not re.fullmatch("[!-~]*", key):
        raise SetupError(f"the key in {origin} holds a space or a character that no key has", "paste it again")
    return key


def _key_in(file: Path, variable: str) -> str:
    """The file holds the bare key, or `NAME=value` lines."""
    try:
        lines = [line.strip() for line in decode(file.read_bytes()).splitlines()]
    except (OSError, ValueError) as error:
        raise SetupError(f"{file}: {cause_of(error)}", "mend key_file") from None
    lines = [line for line in lines if line and not line.startswith("#")]
    assignments = (re.fullmatch(r"(?:export\s+)?([A-Z][A-Z0-9_]*)\s*=\s*([^=].*)", line) for line in lines)
    values = {assignment[1]: assignment[2] for assignment in assignments if assignment}
    if variable in values:
        return values[variable]
    if values or len(lines) != 1:
        raise SetupError(f"{file} holds neither one bare key nor a line {variable}=KEY", "mend it, or key_env")
    return lines[0]


def without_keys(text: str, keys: Iterable[str]) -> str:
    for key in filter(None, keys):
        text = text.replace(key, "[key]")
    return text
