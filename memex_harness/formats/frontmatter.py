"""A page's YAML header, which is sometimes invalid."""

import re
from typing import Any

from memex_harness.limits import FRONTMATTER_CHARACTERS, NESTING_DEPTH
from memex_harness.regex import regex

_OPENING = regex(r"\ufeff?\s*+---[ \t]*\r?\n")
_CLOSING = regex(r"^(?:---.*|\.\.\.[ \t\r]*$)\n?", re.MULTILINE)
# A model may answer with its page or its header in a fence, and its tool put a rule above that.
_FENCED = regex(
    r"\s*+(?:---\n```\w*\n(?:---\n)?|```\w*\n---\n)(?P<header>[\w-]+:.*\n(?:(?!---|```).*\n){0,200})"
    r"(?:---\n(?:\s*```\n)?|```\n(?:---\n)?)"
)
_KEY = regex(r"""["']?[\w-]+["']?[ \t]*[:：]""")
_BLANK_LINE = regex(r"^[ \t\r]*\n", re.MULTILINE)
# After an empty line, a line that YAML could not take for a key, an item or a comment.
_PROSE = regex(rf"\n[ \t\r]*\n(?![\s#\]}}-]|{_KEY.pattern}|[^\n:]{{1,40}}:\s).")
_FIELD = regex(r"^([A-Za-z_][\w-]*)[ \t]*[:：][ \t]*(.*)", re.MULTILINE)
# A field, with the lines below it that are indented or are items of its list.
_ENTRY = regex(rf"{_FIELD.pattern}((?:\n[ \t-].*)*)", re.MULTILINE)
_ITEM = regex(r"^[ \t]*- +(.+)", re.MULTILINE)
# One word after a bare key, with another key or nothing below it: YAML can read this in no other way.
_PLAIN_TYPE = regex(r"^type: +([\w-]+) *\n(?=\w|\Z)", re.MULTILINE)
# After any dash, tag, anchor or sign of a folded text.
_LOOSE_TYPE = regex(
    r"""^["']?type["']?[ \t]*[:：](?:\s*(?:-|[!&>|]\S*)\s){0,3}[\["' \t]*([\w-]+)""", re.MULTILINE | re.IGNORECASE
)


def split_frontmatter(text: str) -> tuple[str, int]:
    """The header's text, and where the body starts. A header stays one even if its YAML is broken."""
    if (fenced := _FENCED.match(text)) and not _PROSE.search(fenced["header"]):
        return fenced["header"], fenced.end()
    if opening := _OPENING.match(text):
        start, limit = opening.end(), FRONTMATTER_CHARACTERS
        closing = _CLOSING.search(text, start, limit)
        if closing and not _PROSE.search(text, start, closing.start()):
            header = text[start : closing.start()]
            # Prose between two horizontal rules is no header.
            if _FIELD.search(header) or not header.strip() or yaml_fields(header):
                return header, closing.end()
        elif _KEY.match(text, start) and (blank := _BLANK_LINE.search(text, start, limit)):
            # It was never closed, so it is the keys above the first empty line.
            return text[start : blank.start()], blank.end()
    return "", int(text.startswith("\ufeff"))


def page_types(header: str) -> list[str]:
    """The page's `type`, or each of a list of them, in lower case."""
    # Every file of the wiki is asked, and few need the parser.
    if not (mentions := header.lower().count("type")):
        return []
    if mentions == 1 and (plain := _PLAIN_TYPE.search(header)):
        return [plain[1].lower()]
    if (fields := yaml_fields(header)) is None:
        return [loose[1].lower()] if (loose := _LOOSE_TYPE.search(header)) else []
    stated = fields.get("type")
    values = stated if isinstance(stated, list) else [stated]
    return [word[0].lower() for value in values if isinstance(value, str) and (word := re.search(r"[\w-]+", value))]


def read_fields(header: str) -> dict[str, Any]:
    """Keys in lower case, scalars as text. Invalid YAML still gives each field that can be read by itself."""
    if fields := yaml_fields(header):
        return fields
    entries = _ENTRY.findall(header)
    return {key.lower(): _loose_value(value.strip(), below) for key, value, below in entries}


def yaml_fields(header: str) -> dict[str, Any] | None:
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


def _loose_value(value: str, below: str) -> Any:
    if below and not value:
        return (yaml_fields(f"key:{below}") or {}).get("key") or [each.strip(" '\"\r") for each in _ITEM.findall(below)]
    if value.startswith("["):
        return [item.strip(" '\"") for item in value.strip("[]").split(",")]
    return value.strip("'\"")
