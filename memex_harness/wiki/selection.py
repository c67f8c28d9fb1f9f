"""What the PAGE arguments of a command name: articles, by slug, path or folder, and drafts."""

import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from memex_harness.audit.auditor import Auditor
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.catalog import read_page_file
from memex_harness.limits import ARTICLE_BYTES
from memex_harness.text.encoding import readable
from memex_harness.wiki.page_names import PageNames

STANDARD_INPUT = "-"
_MARKDOWN = {".md", ".mdx", ".markdown"}


@dataclass(frozen=True)
class Draft:
    slug: str
    # As it was given, with its own BOM and line endings.
    text: str
    path: Path | None


class Selection:
    def __init__(
        self, auditor: Auditor, names: Sequence[str] = (), draft_slug: str | None = None, articles_only: bool = False
    ) -> None:
        """No names mean every article. With `articles_only`, any other file is passed over and is no draft."""
        self._layout, self._format, self._catalog = auditor.layout, auditor.format, auditor.catalog
        self._names = PageNames(self._format, {*self._catalog.articles, *self._catalog.withheld})
        self._draft_slug, self._articles_only, self.is_everything = draft_slug, articles_only, not names
        self._slugs = dict.fromkeys(() if names else self._catalog.articles)
        self._folders: list[Path] = []
        self.drafts: list[Draft] = []
        # Named, but not articles: chapters, redirects and the like.
        self.passed_over: list[str] = []
        self._unread: list[Problem] = []
        for name in dict.fromkeys(names):
            self._add(name)
        if draft_slug and len(self.drafts) != 1:
            raise HarnessError(f"--slug names one draft, given as a file or as {STANDARD_INPUT} for standard input")
        if names and not (articles_only or self._slugs or self.drafts or self.problems):
            raise HarnessError(f"{names[0]}: no article there; chapters, redirects and other files are not scanned")

    @classmethod
    def of_slugs(cls, auditor: Auditor, slugs: Iterable[str]) -> Self:
        """Just these articles, whatever files the current folder has."""
        selection = cls(auditor)
        selection._slugs, selection.is_everything = dict.fromkeys(slugs), False
        return selection

    @property
    def slugs(self) -> list[str]:
        return [slug for slug in self._slugs if slug in self._catalog.articles]

    @property
    def problems(self) -> list[Problem]:
        """Why some of what was named cannot be checked. A missing chapter bears on every page."""
        is_all = self.is_everything or not self._catalog.sources_complete
        return self._unread + [problem for problem in self._catalog.problems if is_all or self._concerns(problem)]

    @property
    def notes(self) -> list[Problem]:
        """What is amiss with the sources and fails no command."""
        return [note for note in self._catalog.notes if self.is_everything or self._concerns(note)]

    def _concerns(self, problem: Problem) -> bool:
        if pages := self._catalog.bears_on.get(problem):
            return not pages.isdisjoint(self._slugs)
        path = Path(problem.place)
        return self._names.slug_at(path) in self._slugs or any(map(path.is_relative_to, self._folders))

    def _add(self, name: str) -> None:
        path = Path(name)
        if name == STANDARD_INPUT:
            self._add_draft(None)
        elif name in self._catalog.articles and not (path.suffix in _MARKDOWN and path.is_file()):
            self._slugs[name] = None
        # Unlike `Path.is_dir`, these do not raise on a name that is too long to be a file's.
        elif os.path.isdir(name):  # noqa: PTH112
            self._add_folder(name, self._names.as_listed(path))
        elif os.path.lexists(name):
            self._add_file(name, self._names.as_listed(path))
        else:
            self._add_slug(name)

    def _add_folder(self, name: str, folder: Path) -> None:
        self._folders.append(folder)
        prefix = f"{folder}{os.sep}"
        inside = [slug for slug, file in self._catalog.articles.items() if file.location.startswith(prefix)]
        self._slugs |= dict.fromkeys(inside)
        self.passed_over += [] if inside else [name]

    def _add_file(self, name: str, path: Path) -> None:
        slug = self._names.slug_at(path)
        article = self._catalog.articles.get(slug)
        is_among_pages = path.is_relative_to(self._layout.pages_dir)
        if (article and article.path == path) or (is_among_pages and slug in self._catalog.withheld):
            self._slugs[slug] = None
        elif self._articles_only or (is_among_pages and not self._draft_slug):
            self.passed_over.append(name)
        else:
            self._add_draft(path)

    def _add_draft(self, path: Path | None) -> None:
        name = self._draft_slug or (path.stem if path else "draft")
        slugs = self._names.alike(name)
        slug = slugs[0] if len(slugs) == 1 else readable(name)
        try:
            data = read_page_file(path) if path and path.is_file() else _read_stream(path)
            self.drafts.append(Draft(slug, data.decode(), path))
        except (OSError, UnicodeDecodeError, HarnessError) as error:
            self._unread.append(Problem(str(path or "standard input"), cause_of(error)))

    def _add_slug(self, name: str) -> None:
        if slug := self._names.find(name):
            self._slugs[slug] = None
        elif PageNames(self._format, {*self._catalog.sources, *self._catalog.others}).find(name):
            self.passed_over.append(name)
        else:
            near = self._names.nearest(name)
            raise HarnessError(f"{name}: no such page or file{f'; did you mean {near}?' if near else ''}")


def _read_stream(path: Path | None) -> bytes:
    with path.open("rb") if path else sys.stdin.buffer as stream:
        data = stream.read(ARTICLE_BYTES + 1)
    if len(data) > ARTICLE_BYTES:
        raise HarnessError(f"larger than the limit of {ARTICLE_BYTES >> 20} MB")
    if not data.strip():
        raise HarnessError("is empty")
    return data
