"""The signs by which an LLM wiki, and the tool that wrote it, are known."""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from memex_harness.text.encoding import readable

Tool = Literal["llm-wiki-compiler", "an llm-wiki-compiler export", "Synthadoc", "llmwiki", "llm_wiki"]

USUAL_SOURCES = ("raw", "sources", "raw_sources")
_GENERATED = frozenset({"index.md", "_index.md", "moc.md", "log.md", "dashboard.md", "overview.md"})
_MOST_BYTES = 32_000


@dataclass(frozen=True)
class Folders:
    """Each from the wiki's top, which is "" itself."""

    pages: str
    sources: tuple[str, ...]


def is_page(name: str) -> bool:
    return name.lower().endswith(".md") and name.lower() not in _GENERATED


def tool_of(root: Path) -> Tool | None:
    if (root / ".synthadoc").is_dir() and (root / "wiki").is_dir():
        return "Synthadoc"
    if (root / ".llmwiki").is_dir() and (root / "wiki").is_dir():
        is_indexed = (root / ".llmwiki/index.db").exists() and not (root / ".llmwiki/state.json").exists()
        return "llmwiki" if is_indexed else "llm-wiki-compiler"
    if (root / ".llm-wiki").is_dir() and (root / "wiki").is_dir():
        return "llm_wiki"
    if (root / "references").is_dir() and (root / "concepts").is_dir():
        pages = (entry for entry in listing_of(root / "concepts", 20) if is_page(entry.name))
        if any("x-llmwiki:" in opening_of(entry.path) for entry in pages):
            return "an llm-wiki-compiler export"
    return None


def has_usual_folders(root: Path) -> bool:
    return (root / "wiki").is_dir() and any((root / name).is_dir() for name in USUAL_SOURCES)


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def listing_of(folder: Path, most: int) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(itertools.islice(entries, most))
    except OSError:
        return []


def opening_of(path: str | Path) -> str:
    path = Path(path)
    try:
        if path.is_symlink() or not path.is_file():
            return ""
        with path.open("rb") as file:
            return readable(file.read(_MOST_BYTES)).removeprefix("\ufeff").replace("\r\n", "\n")
    except OSError:
        return ""
