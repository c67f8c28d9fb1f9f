"""The long-lived wiki, over which the commands, the hook and the MCP server are thin."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.results import PageResult, Progress
from memex_harness.audit.rulings import Rulings
from memex_harness.errors import HarnessError, Problem
from memex_harness.formats.catalog import read_page_file, text_if_unchanged
from memex_harness.formats.discovery import find_layout
from memex_harness.formats.memory import Memory
from memex_harness.layout import Layout
from memex_harness.limits import ARTICLE_BYTES
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.scanners.base import PageScanner
from memex_harness.settings import Settings
from memex_harness.settings.sources import load_settings
from memex_harness.store.issue import count_open
from memex_harness.text.encoding import decode
from memex_harness.wiki.selection import Selection

if TYPE_CHECKING:
    from memex_harness.wiki.repairs import PageRepairs, WantedRepairs

_PAGES_TO_WARM_UP = 3


def open_wiki(
    folder: str | PathLike[str] | None = None,
    *,
    scanners: Iterable[PageScanner] = (),
    config: str | PathLike[str] | None = None,
) -> "Wiki":
    """The wiki in this folder, or around the current one, with the operator's settings and these extra scanners."""
    settings = load_settings(Path(config) if config else None)
    wiki = Wiki(find_layout(Path(folder) if folder else None, settings), settings, tuple(scanners))
    wiki.check_readable()
    return wiki


@dataclass(frozen=True)
class Survey:
    """The scan of the pages that a user named."""

    selection: Selection
    # The saved pages, and then the drafts.
    pages: list[ScannedPage]
    # All that kept something from being checked.
    problems: list[Problem]

    @property
    def issue_count(self) -> int:
        return count_open(finding for page in self.pages for finding in page.result.findings)

    def stored_text(self, page: ScannedPage) -> str:
        """The text that was scanned, with its own BOM and line endings."""
        if page.result.draft is not None or page.path is None:
            return next(draft.text for draft in self.selection.drafts if draft.path == page.path)
        if cache.digest(data := read_page_file(page.path)) != page.result.digest:
            raise HarnessError("it has changed since it was checked")
        return data.decode()


class Wiki:
    """Gives findings as they stand: what the scanners say, less what people and judges have ruled out.

    `scan` and `scan_text` look at the files anew. The other methods answer as of the last look, so that their answers
    fit together; `refresh` takes a new one. Nothing here writes in the wiki.
    """

    def __init__(
        self, layout: Layout, settings: Settings, scanners: Sequence[PageScanner] = (), *, deep: bool = False
    ) -> None:
        """No file is read until something is asked. With `deep`, the answers that `scan --deep` keeps count too."""
        self.layout, self.settings, self._scanners, self._is_deep = layout, settings, scanners, deep
        self._memory = Memory()

    @functools.cached_property
    def auditor(self) -> Auditor:
        """The present look."""
        return Auditor(self.layout, self.settings, self._scanners, memory=self._memory)

    @functools.cached_property
    def problems(self) -> list[Problem]:
        """Files that cannot be used: pages that `scan()` leaves out, chapters, and damaged records of rulings."""
        return list(self.auditor.catalog.problems)

    @functools.cached_property
    def rulings(self) -> Rulings:
        return Rulings(self.auditor, self.problems, deep=self._is_deep)

    def check_readable(self) -> None:
        """Raises if the wiki should have source text and has none."""
        _ = self.auditor

    def refresh(self, layout: Layout | None = None) -> None:
        """Sees new and edited pages, sources, verdicts and dismissals. Only files that changed are read again.

        Unless the `layout` is given, the folders are found anew too.
        """
        layout = layout or find_layout(self.layout.root, self.settings)
        if layout != self.layout:
            self.layout, self._memory = layout, Memory()
        for part in ("auditor", "problems", "rulings"):
            vars(self).pop(part, None)

    def warm_up(self, after_page: Callable[[], object] = lambda: None) -> None:
        """Scans a few pages for nothing, which loads the index, the dictionaries and the patterns that a scan needs."""
        auditor = self.with_settings(replace(self.settings, scan=replace(self.settings.scan, commands=[]))).auditor
        files = list(auditor.catalog.articles.values())
        for file in files[:: len(files) // _PAGES_TO_WARM_UP + 1]:
            auditor.scan_text(file.slug, text_if_unchanged(file.path, file.digest) or "")
            after_page()

    def with_settings(self, settings: Settings) -> "Wiki":
        """What either of the two loads, the other finds loaded."""
        other = Wiki(self.layout, settings, self._scanners, deep=self._is_deep)
        other._memory = self._memory
        return other

    def scan(self, slugs: Iterable[str] | None = None, progress: Progress | None = None) -> Iterator[PageResult]:
        """One result for each of these articles, or for all."""
        self.refresh()
        return self._scan([slugs] if isinstance(slugs, str) else slugs, progress)

    def scan_text(self, slug: str, text: str) -> PageResult:
        """A draft, as if it were saved under this slug."""
        self.refresh()
        return self.check_draft(slug, text)

    def check_draft(self, slug: str, text: str) -> PageResult:
        data = text.encode()
        if len(data) > ARTICLE_BYTES:
            raise HarnessError(f"{slug}: larger than the limit of {ARTICLE_BYTES >> 20} MB")
        return self.ruled(self.auditor.scan_text(slug, decode(data)))

    def survey(self, selection: Selection | None = None, progress: Progress | None = None) -> Survey:
        """By default of every article."""
        selection = selection or Selection(self.auditor)
        articles, known = self.auditor.catalog.articles, len(self.problems)
        pages = [
            ScannedPage(result, path, functools.partial(text_if_unchanged, path, result.digest))
            for result in self._scan(selection.slugs, progress)
            for path in [articles[result.slug].path]
        ]
        for draft in selection.drafts:
            read = functools.partial(decode, draft.text.encode())
            pages.append(ScannedPage(self.check_draft(draft.slug, draft.text), draft.path, read))
        problems = [problem for page in pages for problem in page.result.problems]
        return Survey(selection, pages, [*selection.problems, *problems, *self.problems[known:]])

    def repairs(self, survey: Survey, wanted: "WantedRepairs", progress: Progress | None = None) -> "list[PageRepairs]":
        """Proposed, and not made: one for each of the survey's pages."""
        from memex_harness.wiki.repairs import Repairer

        return Repairer(self, survey, wanted).repair_all(progress)

    def find_source(self, sentence: str, limit: int) -> dict[str, str]:
        """The text of the places, in any source, that hold most of the sentence. The best comes first."""
        from memex_harness.index.places import find_places
        from memex_harness.text.terms import terms

        if not terms(sentence):
            raise HarnessError("there is no word to search for")
        wiki, corpus = self.auditor.format, self.auditor.corpus
        if corpus is None:
            found, _ = wiki.search(sentence, limit, self.auditor.settings)
            return {f"{each.page}:{each.line_no}": each.text for each in found}
        (placed,) = find_places([sentence], corpus, None, [None])
        hits = (hit.paragraph.position for hit in corpus.search(sentence, 2 * limit))
        runs: list[tuple[int, range]] = []
        for best, run in (*placed.places, *((at, range(at, at + 1)) for at in hits)):
            if not any(at in earlier for _, earlier in runs for at in run):
                runs.append((best, run))
        places = list(dict.fromkeys(corpus.place(run, best) for best, run in runs))[:limit]
        return {place: self.text_at(place) for place in places}

    def text_at(self, place: str) -> str:
        """On one line. Empty if there is no such place."""
        return " ".join(word for each in self.auditor.format.paragraphs_at(place) for word in each.text.split())

    def ruled(self, result: PageResult) -> PageResult:
        """A result of the auditor's, with verdicts and dismissals applied."""
        return self.rulings.applied(result)

    def key_of(self, result: PageResult) -> str:
        """Changes with all that this page's standing findings depend on, but for plug-ins."""
        return self.rulings.key_of(result)

    def _scan(self, slugs: Iterable[str] | None, progress: Progress | None) -> Iterator[PageResult]:
        try:
            yield from map(self.ruled, self.auditor.scan(slugs, progress))
        finally:
            self.auditor.save_ruled()

    def judged(
        self, results: Sequence[PageResult], progress: Progress | None = None
    ) -> tuple[list[PageResult], list[Problem]]:
        """The same pages once the engines have read them, and any engine's failure. The verdicts are kept outside."""
        from memex_harness.judge.review import review_outside

        # The judge starts from the scan's own findings, which these may no longer be.
        auditor = self.auditor
        saved = auditor.scan([result.slug for result in results if result.draft is None])
        scanned = [next(saved) if each.draft is None else auditor.scan_text(each.slug, each.draft) for each in results]
        problems = review_outside(auditor, scanned, progress)
        ruled = list(map(Rulings(auditor, [], deep=True).applied, scanned))
        auditor.save_ruled()
        return ruled, problems
