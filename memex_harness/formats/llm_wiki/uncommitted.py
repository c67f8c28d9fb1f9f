"""Tells a source that git leaves out of this copy of the wiki from one that a page made up."""

import contextlib
import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import read_page_file
from memex_harness.formats.llm_wiki.folders import Folders, Tree, is_within
from memex_harness.formats.llm_wiki.source_paths import paths_from
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Uncommitted:
    def __init__(self, root: Path, folders: Folders, tree: Tree) -> None:
        self._folders, self._tree = folders, tree
        self._ignored = {top: _text_of(root / top / ".gitignore") for top in ("", *folders.sources)}
        submodules = re.findall(r"(?m)^\s*path *= *(.*\S)", _text_of(root / ".gitmodules"))
        among_sources = (each for each in submodules if any(is_within(each, top) for top in folders.sources or [""]))
        self._absent = [each for each in among_sources if not any(is_within(path, each) for path in tree)]
        self.digest = cache.digest(*self._ignored.values(), *self._absent)

    def cause(self, name: str, folder: str) -> str:
        """Why a file that is not here may yet exist. `folder` is that of the page that names it."""
        if self._absent:
            return f"may be in {self._absent[0]}, a submodule that is not checked out"
        paths = paths_from(folder, name) if "/" in name else []
        for path in (*paths, *(posixpath.join(top, name) for top in self._folders.sources)):
            if self._is_ignored(path) and not self._has_ignored_sources:
                return "is not in this copy of the wiki, as git ignores it"
        return ""

    def _is_ignored(self, path: str) -> bool:
        specs = self._specs.items()
        return any(is_within(path, top) and spec.match_file(path.removeprefix(f"{top}/")) for top, spec in specs)

    @cached_property
    def _has_ignored_sources(self) -> bool:
        """If so, this is the owner's own copy, and what it lacks is missing."""
        sources = (path for path in self._tree if any(top and is_within(path, top) for top in self._folders.sources))
        return any(map(self._is_ignored, sources))

    @cached_property
    def _specs(self) -> "dict[str, GitIgnoreSpec]":
        specs = {}
        for top, text in ((top, text) for top, text in self._ignored.items() if text):
            from pathspec import GitIgnoreSpec

            # Git passes over a pattern that it cannot read, and the library refuses the file.
            with contextlib.suppress(ValueError):
                specs[top] = GitIgnoreSpec.from_lines(text.splitlines())
        return specs


def _text_of(path: Path) -> str:
    with contextlib.suppress(OSError, HarnessError):
        if path.is_file() and not path.is_symlink():
            return readable(read_page_file(path))
    return ""
