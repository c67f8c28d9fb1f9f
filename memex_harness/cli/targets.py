"""What the PAGE arguments of a command name: articles, by slug, path or folder, and drafts."""

import os
import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from memex_harness.audit.auditor import Auditor
from memex_harness.brain.folder import slug_of
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.limits import ARTICLE_BYTES
from memex_harness.wiki.catalog import read_page

STANDARD_INPUT = "-"
_MARKDOWN = {".md", ".mdx", ".markdown"}


@dataclass(frozen=True)
class Draft:
    slug: str
    # As it was given, with its own BOM and line endings.
    text: str
    path: Path | None


class Targets:
    def __init__(
        self, auditor: Auditor, names: Sequence[str], draft_slug: str | None = None, articles_only: bool = False
    ) -> None:
        """No names mean every article. With `articles_only`, any other file is passed over and is no draft."""
        self._layout, self._catalog = auditor.layout, auditor.catalog
        self._draft_slug, self._articles_only, self._is_everything = draft_slug, articles_only, not names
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

    @property
    def slugs(self) -> list[str]:
        return [slug for slug in self._slugs if slug in self._catalog.articles]

    @property
    def problems(self) -> list[Problem]:
        """Why some of what was named cannot be checked. A missing chapter bears on every page."""
        is_all = self._is_everything or not self._catalog.sources_complete
        return self._unread + [problem for problem in self._catalog.problems if is_all or self._concerns(problem)]

    def _concerns(self, problem: Problem) -> bool:
        path = Path(problem.place)
        return self._slug_at(path) in self._slugs or any(map(path.is_relative_to, self._folders))

    def _add(self, name: str) -> None:
        path = Path(name)
        if name == STANDARD_INPUT:
            self._add_draft(None)
        elif name in self._catalog.articles and not (path.suffix in _MARKDOWN and path.is_file()):
            self._slugs[name] = None
        # Unlike `Path.is_dir`, these do not raise on a name that is too long to be a file's.
        elif os.path.isdir(name):  # noqa: PTH112
            self._add_folder(name, self._as_listed(path))
        elif os.path.lexists(name):
            self._add_file(name, self._as_listed(path))
        elif slug := self._slug_called(name):
            self._slugs[slug] = None
        else:
            self.passed_over.append(name)

    def _as_listed(self, path: Path) -> Path:
        """The path as the catalog would spell it, though the page or the pages folder may be a link."""
        pages, real = self._layout.pages_dir, path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        return pages / real.relative_to(pages.resolve()) if real.is_relative_to(pages.resolve()) else real

    def _add_folder(self, name: str, folder: Path) -> None:
        self._folders.append(folder)
        prefix = f"{folder}{os.sep}"
        inside = [slug for slug, file in self._catalog.articles.items() if file.location.startswith(prefix)]
        self._slugs |= dict.fromkeys(inside)
        self.passed_over += [] if inside else [name]

    def _add_file(self, name: str, path: Path) -> None:
        slug = self._slug_at(path)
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
        slugs = self._by_loose_name.get(_loose(name), [])
        slug = slugs[0] if len(slugs) == 1 else name.encode(errors="replace").decode()
        try:
            data = read_page(path) if path and path.is_file() else _read_stream(path)
            self.drafts.append(Draft(slug, data.decode(), path))
        except (OSError, UnicodeDecodeError, HarnessError) as error:
            self._unread.append(Problem(str(path or "standard input"), cause_of(error)))

    def _slug_at(self, path: Path) -> str:
        if self._layout.kind == "memex":
            return unicodedata.normalize("NFC", path.stem)
        pages = self._layout.pages_dir
        return slug_of(path.relative_to(pages).as_posix()) if path.is_relative_to(pages) else ""

    def _slug_called(self, name: str) -> str | None:
        """The article whose slug this is, however it was typed. None for a page that is no article."""
        if (composed := unicodedata.normalize("NFC", name)) in self._catalog.articles:
            return composed
        wanted = _loose(name).removeprefix("[[").removesuffix("]]").removesuffix(".md")
        if self._layout.kind == "brain":
            wanted = slug_of(wanted)
        slugs = self._by_loose_name.get(wanted, [])
        if len(slugs) > 1:
            raise HarnessError(f"{name}: could be {' or '.join(slugs)}")
        if slugs or wanted in map(_loose, [*self._catalog.sources, *self._catalog.others]):
            return slugs[0] if slugs else None
        raise HarnessError(f"{name}: no such page or file{self._suggestion(wanted)}")

    def _suggestion(self, wanted: str) -> str:
        from rapidfuzz import fuzz, process

        from memex_harness.text.normalise import fold

        near = process.extractOne(
            wanted, list(self._by_loose_name), scorer=fuzz.WRatio, processor=fold, score_cutoff=60
        )
        return f"; did you mean {self._by_loose_name[near[0]][0]}?" if near else ""

    @cached_property
    def _by_loose_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for slug in (*self._catalog.articles, *sorted(self._catalog.withheld)):
            found.setdefault(_loose(slug), []).append(slug)
        return found


def _loose(slug: str) -> str:
    return unicodedata.normalize("NFKC", slug).casefold().strip()


def _read_stream(path: Path | None) -> bytes:
    with path.open("rb") if path else sys.stdin.buffer as stream:
        data = stream.read(ARTICLE_BYTES + 1)
    if len(data) > ARTICLE_BYTES:
        raise HarnessError(f"larger than the limit of {ARTICLE_BYTES >> 20} MB")
    if not data.strip():
        raise HarnessError("is empty")
    return data
