"""A page's YAML header, which is sometimes invalid."""

import re
from typing import Any

from memex_harness.limits import FRONTMATTER_CHARACTERS, NESTING_DEPTH

_HEADER = re.compile(r"\s*+---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*[:：][ \t]*(.*)", re.MULTILINE)
_TYPE = re.compile(r"""^type[ \t]*[:：][ \t]*["']?([\w-]+)""", re.MULTILINE | re.IGNORECASE)


def split_frontmatter(text: str) -> tuple[str, int]:
    """The header's text, and where the body starts."""
    header = _HEADER.match(text, 0, FRONTMATTER_CHARACTERS)
    # Prose between two horizontal rules is no header.
    return (header[1], header.end()) if header and _FIELD.search(header[1]) else ("", 0)


def page_type(header: str) -> str:
    """Quicker than `read_fields`, since every file of the wiki is asked."""
    found = _TYPE.search(header)
    return found[1].lower() if found else ""


def read_fields(header: str) -> dict[str, Any]:
    """Keys in lower case, scalars as text. Invalid YAML still gives its one-line fields."""
    import yaml

    fields = None
    if header.count("[") + header.count("{") <= NESTING_DEPTH * 10:
        try:
            fields = yaml.load(header, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            fields = None
    if not isinstance(fields, dict):
        fields = {key: _loose_value(value.strip()) for key, value in _FIELD.findall(header)}
    return {str(key).lower(): value for key, value in fields.items()}


def _loose_value(value: str) -> str | list[str]:
    if value.startswith("["):
        return [item.strip(" '\"") for item in value.strip("[]").split(",")]
    return value.strip("'\"")
