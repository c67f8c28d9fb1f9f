"""A wiki's findings as they stand: what the scanners say, less what people and judges have ruled out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.dismissals import Dismissals
from memex_harness.audit.results import PageResult
from memex_harness.errors import HarnessError, Problem
from memex_harness.formats.discovery import find_layout
from memex_harness.limits import ARTICLE_BYTES
from memex_harness.scanners.base import PageScanner
from memex_harness.settings.sources import load_settings
from memex_harness.store.verdicts import Verdicts
from memex_harness.text.encoding import decode


def open_wiki(
    folder: str | PathLike[str] | None = None,
    *,
    scanners: Iterable[PageScanner] = (),
    config: str | PathLike[str] | None = None,
) -> "Wiki":
    """The wiki in this folder, or around the current one, with the operator's settings and these extra scanners."""
    settings = load_settings(Path(config) if config else None)
    return Wiki(Auditor(find_layout(Path(folder) if folder else None, settings), settings, scanners))


class Wiki:
    """A wiki as it was when opened. Nothing here writes in it."""

    def __init__(self, auditor: Auditor, *, deep: bool = False) -> None:
        """With `deep`, the answers that `scan --deep` keeps in the cache count too."""
        self.auditor, self._is_deep = auditor, deep
        # Files that cannot be used: pages that `scan()` leaves out, chapters, and damaged records of rulings.
        self.problems: list[Problem] = list(auditor.catalog.problems)
        self._dismissals = Dismissals(auditor, self.problems)

    def scan(
        self, slugs: Iterable[str] | None = None, progress: Callable[[int, int], None] | None = None
    ) -> Iterator[PageResult]:
        """One result for each of these articles, or for all."""
        try:
            yield from map(self.ruled, self.auditor.scan([slugs] if isinstance(slugs, str) else slugs, progress))
        finally:
            self.auditor.save_ruled()

    def scan_text(self, slug: str, text: str) -> PageResult:
        """A draft, as if it were saved under this slug."""
        data = text.encode()
        if len(data) > ARTICLE_BYTES:
            raise HarnessError(f"{slug}: larger than the limit of {ARTICLE_BYTES >> 20} MB")
        return self.ruled(self.auditor.scan_text(slug, decode(data)))

    def ruled(self, result: PageResult) -> PageResult:
        """A result of the auditor's, with verdicts and dismissals applied."""
        result = replace(result, findings=self.auditor.ruled(result, self._verdicts))
        return replace(result, findings=self._dismissals.standing(result))

    def key_of(self, result: PageResult) -> str:
        """Changes with all that this page's standing findings depend on, but for plug-ins."""
        ids = (finding.id for finding in result.findings)
        return cache.digest(self.auditor.key_of(result), self._verdicts.digest_of(result.slug, result.title), *ids)

    @cached_property
    def _verdicts(self) -> Verdicts:
        verdicts = Verdicts(self.auditor.layout, in_cache=self._is_deep)
        self.problems += verdicts.problems
        return verdicts
