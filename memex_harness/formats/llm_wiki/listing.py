"""The files of an LLM wiki at this moment, and what git leaves out of this copy of it."""

import contextlib
import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import is_named_like_a_leftover, read_page_file
from memex_harness.formats.llm_wiki.folders import Folders, Tool, is_hidden, is_within, tree_of
from memex_harness.formats.llm_wiki.source_paths import paths_from
from memex_harness.layout import Layout
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Listing:
    def __init__(self, layout: Layout, folders: Folders, tool: Tool | None) -> None:
        self.layout, self.folders, self.tool, root = layout, folders, tool, layout.root
        # The folders that could not be listed.
        self.unlisted: dict[Path, OSError] = {}
        self.tree = tree = tree_of(root, self.unlisted)
        self._ignored = {top: _text_of(root / top / ".gitignore") for top in ("", *folders.sources)}
        submodules = re.findall(r"(?m)^\s*path *= *(.*\S)", _text_of(root / ".gitmodules"))
        among_sources = (each for each in submodules if any(is_within(each, top) for top in folders.sources or [""]))
        self._absent = [each for each in among_sources if not any(is_within(path, each) for path in tree)]
        # Of all but the files.
        self.digest = cache.digest(repr((folders, tool)), *self._ignored.values(), *self._absent)

    @cached_property
    def in_source_folders(self) -> list[str]:
        """A backup is left out, and so is a source only if a page names it."""
        ours = tuple(f"{folder}{os.sep}" for folder in (self.layout.harness_dir, self.layout.butler_dir))
        paths: list[str] = []
        for top in self.folders.sources:
            prefix, pages = top and f"{top}/", () if is_within(top, self.folders.pages) else f"{self.folders.pages}/"
            paths += (
                path
                for path, entry in self.tree.items()
                if path.startswith(prefix)
                and not (is_hidden(path[len(prefix) :]) or path.startswith(pages) or entry.path.startswith(ours))
                and not is_named_like_a_leftover(entry.name)
            )
        return list(dict.fromkeys(paths))

    def why_uncommitted(self, name: str, folder: str) -> str:
        """Why a file that is not here may yet exist. `folder` is that of the page that names it."""
        if self._absent:
            return f"may be in {self._absent[0]}, a submodule that is not checked out"
        paths = paths_from(folder, name) if "/" in name else []
        for path in (*paths, *(posixpath.join(top, name) for top in self.folders.sources)):
            if self.is_ignored(path) and not self._has_ignored_sources:
                return "is not in this copy of the wiki, as git ignores it"
        return ""

    def is_ignored(self, path: str) -> bool:
        specs = self._specs.items()
        return any(is_within(path, top) and spec.match_file(path.removeprefix(f"{top}/")) for top, spec in specs)

    @cached_property
    def _has_ignored_sources(self) -> bool:
        """If so, this is the owner's own copy, and what it lacks is missing."""
        return any(map(self.is_ignored, self.in_source_folders))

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
