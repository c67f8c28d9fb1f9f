"""Which files of a folder GBrain takes for pages, and what it calls them."""

import os
import re
import unicodedata
from pathlib import Path

from memex_harness.formats.walk import files_under
from memex_harness.regex import regex

_SUFFIX = regex(r"\.mdx?$", re.IGNORECASE)
_BRACKET = regex(r"[\[\]]")
_NOT_PAGES = frozenset({"README.md", "index.md", "log.md", "schema.md", "RESOLVER.md"})
_TOOL_FOLDERS = frozenset({"node_modules", "vendor", "venv", "dist", "build", "__pycache__"})
_ACCENTS = regex("[\u0300-\u036f\u0591-\u05c7]")
_PLAIN_SLUG = regex(r"[a-z0-9]+(?:[-/][a-z0-9]+)*")


def is_page_folder(name: str) -> bool:
    return not (name.startswith(".") or name.endswith(".raw") or name in _TOOL_FOLDERS or _BRACKET.search(name))


def is_page(relative: str) -> bool:
    """`relative` is a path from the brain's root, with slashes."""
    *folders, name = relative.split("/")
    if name.startswith(".") or name in _NOT_PAGES or not _SUFFIX.search(name) or _BRACKET.search(name):
        return False
    return all(map(is_page_folder, folders))


def is_in_submodule(root: Path, folder: str) -> bool:
    """Git marks a submodule with a `.git` that is a file. The brain may itself be one."""
    inner = Path(folder)
    return any(os.path.isfile(root / each / ".git") for each in (inner, *inner.parents) if each.name)  # noqa: PTH113


def passed_over_slugs(root: Path) -> set[str]:
    """Of the files that are there but are no pages, only for a bracket in their path or for lying in a submodule."""
    files = files_under(root, lambda folder: is_page_folder(_BRACKET.sub("", folder.rpartition("/")[2])))
    paths = (path for path, _ in files if is_page(_BRACKET.sub("", path)))
    return {slug_of(path) for path in paths if not is_page(path) or is_in_submodule(root, path.rpartition("/")[0])}


def slug_of(relative: str) -> str:
    path = _SUFFIX.sub("", relative).replace("\\", "/")
    if _PLAIN_SLUG.fullmatch(path):
        return path
    return "/".join(filter(None, map(_segment_slug, path.split("/"))))


def _segment_slug(segment: str) -> str:
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", segment))).lower()
    kept = "".join(character for character in plain if _stays_in_slug(character))
    return re.sub(r"[\s-]+", "-", kept).strip("-")


def _stays_in_slug(character: str) -> bool:
    kind = unicodedata.category(character)
    return kind in {"Ll", "Lm", "Lo"} or kind[0] in "MN" or character in "._-" or character.isspace()
