"""Which files of a folder GBrain takes for pages, and what it calls them."""

import itertools
import os
import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from memex_harness.formats.brain.zones import has_timeline
from memex_harness.text.encoding import readable

_SUFFIX = re.compile(r"\.mdx?$", re.IGNORECASE)
_BRACKET = re.compile(r"[\[\]]")
_NOT_PAGES = frozenset({"README.md", "index.md", "log.md", "schema.md", "RESOLVER.md"})
_TOOL_FOLDERS = frozenset({"node_modules", "vendor", "venv", "dist", "build", "__pycache__"})
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7]")
_PLAIN_SLUG = re.compile(r"[a-z0-9]+(?:[-/][a-z0-9]+)*")

# Recognising a brain must stay quick even when it is asked of a home folder.
_MOST_FOLDERS = 200
_MOST_NAMES_IN_A_FOLDER = 2000
_MOST_PAGES_IN_A_FOLDER = 50
_MOST_PAGES = 500
_MOST_BYTES = 256 * 1024
_DEEPEST = 3
# One page with a timeline among many without is an example in somebody's notes, not a brain.
_LEAST_SHARE = 0.1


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
    slugs = set()
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if is_page_folder(_BRACKET.sub("", name))]
        relative = Path(folder).relative_to(root)
        is_passed_over = is_in_submodule(root, str(relative))
        for path in ((relative / name).as_posix() for name in names):
            if is_page(_BRACKET.sub("", path)) and (is_passed_over or not is_page(path)):
                slugs.add(slug_of(path))
    return slugs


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


def looks_like_brain(root: Path) -> bool:
    """Whether a fair share of the pages nearest to `root` have a timeline."""
    read = found = 0
    for path in itertools.islice(_nearest_pages(root), _MOST_PAGES):
        try:
            with path.open("rb") as file:
                text = readable(file.read(_MOST_BYTES)).replace("\r\n", "\n").replace("\r", "\n")
        except OSError:
            continue
        read += 1
        found += has_timeline(text)
        if found >= 5:
            return True
    return found > 0 and found >= _LEAST_SHARE * read


def _nearest_pages(root: Path) -> Iterator[Path]:
    folders = deque([(root, 0)])
    for _ in range(_MOST_FOLDERS):
        if not folders:
            return
        folder, depth = folders.popleft()
        try:
            with os.scandir(folder) as listing:
                items = sorted(itertools.islice(listing, _MOST_NAMES_IN_A_FOLDER), key=lambda item: item.name)
            pages = [Path(item) for item in items if is_page(item.name) and item.is_file()]
            inner = [Path(item) for item in items if is_page_folder(item.name) and item.is_dir(follow_symlinks=False)]
        except OSError:
            continue
        yield from pages[:_MOST_PAGES_IN_A_FOLDER]
        if depth < _DEEPEST:
            folders.extend((path, depth + 1) for path in inner)
