"""The signs by which an LLM wiki, and the tool that wrote it, are known."""

import itertools
import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from memex_harness.formats.walk import files_under
from memex_harness.regex import regex
from memex_harness.text.encoding import readable

Tool = Literal["llm-wiki-compiler", "an llm-wiki-compiler export", "Synthadoc", "llmwiki", "llm_wiki", "OpenWiki"]
# Files by their paths from the wiki's top.
Tree = dict[str, os.DirEntry[str]]

USUAL_SOURCES = ("raw", "sources", "raw_sources", ".raw")
# At the top of the pages folder.
GENERATED = regex(r"(?i:(?:_?index|moc|log(?:[-_]\d[\w-]*)?|dashboard|overview|hot)\.md)")
ABOUT_THE_WIKI = frozenset({"readme.md", "agents.md", "claude.md", "schema.md", "purpose.md", "config.md"})
# What programs keep for themselves. Nobody cites it, and it may be vast.
_OF_PROGRAMS = frozenset(
    ".git .hg .svn .jj .harness .obsidian .trash node_modules __pycache__ .venv site-packages .tox .next "
    ".mypy_cache .pytest_cache .ruff_cache".split()
)
_EXPORT_SAMPLE, _HEADER_BYTES = 20, 32_000


@dataclass(frozen=True)
class Folders:
    """Each from the wiki's top, which is "" itself. A wiki about code has no folder of sources."""

    pages: str
    sources: tuple[str, ...]


def tool_of(root: Path) -> Tool | None:
    if (root / ".synthadoc").is_dir() and (root / "wiki").is_dir():
        return "Synthadoc"
    if (root / ".llmwiki").is_dir() and (root / "wiki").is_dir():
        is_indexed = (root / ".llmwiki/index.db").exists() and not (root / ".llmwiki/state.json").exists()
        return "llmwiki" if is_indexed else "llm-wiki-compiler"
    if (root / ".llm-wiki").is_dir() and (root / "wiki").is_dir():
        return "llm_wiki"
    if (root / "references").is_dir() and not (root / "concepts").is_symlink():
        pages = files_under(root / "concepts", lambda _folder: False, at_a_glance=True)
        if any(_is_exported(entry) for _, entry in itertools.islice(pages, _EXPORT_SAMPLE)):
            return "an llm-wiki-compiler export"
    return "OpenWiki" if (root / "openwiki").is_dir() and not has_usual_folders(root) else None


def _is_exported(page: os.DirEntry[str]) -> bool:
    if not (page.is_file(follow_symlinks=False) and os.access(page, os.R_OK)):
        return False
    with Path(page).open("rb") as file:
        return b"x-llmwiki:" in file.read(_HEADER_BYTES)


def has_usual_folders(root: Path) -> bool:
    return (root / "wiki").is_dir() and any((root / name).is_dir() for name in USUAL_SOURCES)


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def is_ours_to_read(folder: str) -> bool:
    return folder.rpartition("/")[2] not in _OF_PROGRAMS


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def tree_of(root: Path, unlisted: dict[Path, OSError] | None = None, *, at_a_glance: bool = False) -> Tree:
    """Every file that a page might name. `unlisted` takes the folders that could not be listed."""
    on_error = None if unlisted is None else unlisted.__setitem__
    files = files_under(root, is_ours_to_read, on_error, at_a_glance=at_a_glance)
    return {
        path if path.isascii() else unicodedata.normalize("NFC", readable(path)): entry
        for path, entry in files
        if not entry.name.startswith(".")
    }
