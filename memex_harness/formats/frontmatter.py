"""A page's YAML header, which is sometimes invalid."""

import re
from typing import Any

from memex_harness.limits import FRONTMATTER_CHARACTERS, NESTING_DEPTH

_HEADER = re.compile(r"\s*+---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*[:：][ \t]*(.*)", re.MULTILINE)
# One word after a bare key, with another key or nothing below it: YAML can read this in no other way.
_PLAIN_TYPE = re.compile(r"^type: +([\w-]+) *\n(?=\w|\Z)", re.MULTILINE)
_LOOSE_TYPE = re.compile(r"""^["']?type["']?[ \t]*[:：](?:\s*- )?[\["' \t]*([\w-]+)""", re.MULTILINE | re.IGNORECASE)


def split_frontmatter(text: str) -> tuple[str, int]:
    """The header's text, and where the body starts."""
    header = _HEADER.match(text, 0, FRONTMATTER_CHARACTERS)
    # Prose between two horizontal rules is no header.
    if header and (_FIELD.search(header[1]) or "type" in (_yaml_fields(header[1]) or ())):
        return header[1], header.end()
    return "", 0


def page_types(header: str) -> list[str]:
    """The page's `type`, or each of a list of them, in lower case."""
    # Every file of the wiki is asked, and few need the parser.
    if not (mentions := header.lower().count("type")):
        return []
    if mentions == 1 and (plain := _PLAIN_TYPE.search(header)):
        return [plain[1].lower()]
    if (fields := _yaml_fields(header)) is None:
        return [loose[1].lower()] if (loose := _LOOSE_TYPE.search(header)) else []
    stated = fields.get("type")
    values = stated if isinstance(stated, list) else [stated]
    return [word[0].lower() for value in values if isinstance(value, str) and (word := re.search(r"[\w-]+", value))]


def read_fields(header: str) -> dict[str, Any]:
    """Keys in lower case, scalars as text. Invalid YAML still gives its one-line fields."""
    return _yaml_fields(header) or {key.lower(): _loose_value(value.strip()) for key, value in _FIELD.findall(header)}


def _yaml_fields(header: str) -> dict[str, Any] | None:
    """None unless the header is a valid mapping."""
    import yaml

    if header.count("[") + header.count("{") > NESTING_DEPTH * 10:
        return None
    try:
        fields = yaml.load(header, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    # The loader that keeps scalars as text leaves YAML's merge key alone.
    merged = fields.pop("<<", [])
    inherited = [part for part in (merged if isinstance(merged, list) else [merged]) if isinstance(part, dict)]
    return {str(key).lower(): value for part in (*reversed(inherited), fields) for key, value in part.items()}


def _loose_value(value: str) -> str | list[str]:
    if value.startswith("["):
        return [item.strip(" '\"") for item in value.strip("[]").split(",")]
    return value.strip("'\"")
