"""Where a wiki keeps things."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from memex_harness.cache import wiki_cache
from memex_harness.errors import HarnessError
from memex_harness.formats.brain.folder import looks_like_brain
from memex_harness.settings import Settings
from memex_harness.text.language import Language

# Each layout's pages folder, and the folder that holds its `butler/` and `harness/`.
_MEMEX_LAYOUTS = {"docs/wiki/pages": "logs", "wiki/public/pages": "wiki/logs"}
_BRAIN_STATE = ".harness"


@dataclass(frozen=True, slots=True)
class Layout:
    root: Path
    kind: Literal["memex", "brain"]
    pages_dir: Path
    butler_dir: Path
    harness_dir: Path
    private: bool = False
    # Only what the operator set. `Auditor` knows the language and PN shape in force.
    language: Language | None = None
    pn_pattern: str | None = None

    @property
    def cache_dir(self) -> Path:
        return wiki_cache(self.root)

    @property
    def actions_file(self) -> Path:
        return self.butler_dir / "actions.jsonl"

    @property
    def queue_file(self) -> Path:
        return self.butler_dir / "queue.md"

    @property
    def issues_file(self) -> Path:
        return self.butler_dir / "citation_issues.jsonl"

    @property
    def pn_source_file(self) -> Path:
        return self.root / "data" / "pn-source.json"

    @property
    def engine_config_file(self) -> Path:
        return self.root / "local" / "config.md"


def find_layout(folder: Path | None, settings: Settings) -> Layout:
    """The wiki at `folder`, or else the one around the current folder."""
    root = (folder or _root_around(Path.cwd(), settings)).resolve()
    if not root.is_dir():
        raise HarnessError(f"{root}: no such folder")
    chosen = settings.for_wiki(root)
    pages = chosen.pages_dir or _memex_pages(root)
    kind = chosen.kind or ("memex" if pages else "brain" if _is_brain(root) else None)
    if kind == "brain":
        pages, logs = chosen.pages_dir or Path(), f"{_BRAIN_STATE}/logs"
    elif pages:
        logs = _MEMEX_LAYOUTS.get(pages.as_posix(), "logs")
    else:
        raise HarnessError(
            f"{root}: not a wiki: it has no {' or '.join(_MEMEX_LAYOUTS)} folder and no GBrain pages; "
            "name one with --wiki"
        )
    if not (root / pages).is_dir():
        raise HarnessError(f"{root / pages}: no such folder (wiki.pages_dir)")
    return Layout(
        root=root,
        kind=kind or "memex",
        pages_dir=root / pages,
        butler_dir=root / (chosen.butler_dir or f"{logs}/butler"),
        harness_dir=root / (chosen.harness_dir or f"{logs}/harness"),
        private=chosen.private,
        language=chosen.language,
        pn_pattern=chosen.pn_pattern,
    )


def _memex_pages(root: Path) -> Path | None:
    return next((Path(pages) for pages in _MEMEX_LAYOUTS if (root / pages).is_dir()), None)


def _is_brain(root: Path) -> bool:
    return (root / _BRAIN_STATE).is_dir() or looks_like_brain(root)


def _root_around(start: Path, settings: Settings) -> Path:
    folders = [start, *start.parents]
    for folder in folders:
        pages = settings.for_wiki(folder).pages_dir
        if _memex_pages(folder) or (folder / _BRAIN_STATE).is_dir() or (pages and (folder / pages).is_dir()):
            return folder
    # A brain that has never been ticked has no mark but its repository.
    repository = next((folder for folder in folders if (folder / ".git").exists()), start)
    return repository if looks_like_brain(repository) else start


def wiki_roots(named: Path | None, settings: Settings) -> list[Path]:
    """The one that `--wiki` names, else those of `[[wikis]]`, else the one around the current folder."""
    if named is None and settings.wikis:
        return list(dict.fromkeys(wiki.path for wiki in settings.wikis))
    return [find_layout(named, settings).root]
