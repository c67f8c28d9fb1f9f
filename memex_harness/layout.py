"""Where a wiki keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path

from memex_harness.cache import wiki_cache
from memex_harness.languages import Language
from memex_harness.settings.tables import WikiKind

# Holds our files in a wiki that has no logs folder of its own.
STATE_FOLDER = Path(".harness")


def bundled_folder(name: str) -> Path:
    """One of ours, such as `skills`: a wheel has it inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


@dataclass(frozen=True, slots=True)
class Layout:
    root: Path
    kind: WikiKind
    pages_dir: Path
    butler_dir: Path
    harness_dir: Path
    private: bool = False
    # Only what the operator set. The format knows the language and PN shape in force.
    language: Language | None = None
    pn_pattern: str | None = None
    # Where source files are kept apart from the pages. One may be the root itself, or lie among the pages.
    source_dirs: tuple[Path, ...] = ()

    @property
    def cache_dir(self) -> Path:
        return wiki_cache(self.root)

    @property
    def repository(self) -> Path:
        """The top of the git repository, of which the wiki may be one folder; or else the wiki's own."""
        return next((folder for folder in (self.root, *self.root.parents) if (folder / ".git").exists()), self.root)

    @property
    def state_dir(self) -> Path:
        """For what was paid for by a command that may not write in the wiki."""
        home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
        return home / "memex-harness" / "wikis" / self.cache_dir.name

    @property
    def actions_file(self) -> Path:
        return self.butler_dir / "actions.jsonl"

    @property
    def queue_file(self) -> Path:
        return self.butler_dir / "queue.md"

    @property
    def issues_file(self) -> Path:
        return self.butler_dir / "citation_issues.jsonl"
