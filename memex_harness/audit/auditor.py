"""The one way to scan: `scan`, `tick` and the daemon all come through here."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.audit.results import PageResult, ResultCache
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.brain.seen_entries import SeenEntries
from memex_harness.formats.brain.zones import has_timeline
from memex_harness.formats.catalog import read_catalog, read_page_file
from memex_harness.formats.memex.format import corpus_digest, open_corpus, wiki_language
from memex_harness.layout import Layout
from memex_harness.parallel import map_in_order
from memex_harness.scanners.base import Evidence, PageScanner
from memex_harness.scanners.plugins import plugin_scanners
from memex_harness.scanners.registry import ScannerRegistry
from memex_harness.settings import Settings
from memex_harness.text.encoding import decode
from memex_harness.text.language import Language, language_of

if TYPE_CHECKING:
    from memex_harness.formats.memex.pn import PnScheme
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Corpus


# Pages that a worker scans at a time.
_CHUNK = 24


class Auditor:
    """A wiki as it is when this is made. The index and the scanners are loaded only if a page needs them."""

    def __init__(self, layout: Layout, settings: Settings, scanners: Iterable[PageScanner] = ()) -> None:
        self.layout, self.settings = layout, settings
        self.catalog = read_catalog(layout)
        self.corpus_digest = corpus_digest(layout, self.catalog) if layout.kind == "memex" else ""
        self._plugins = self._enabled([*plugin_scanners(settings.scan), *scanners])
        self._seen = SeenEntries(layout)
        self._results = ResultCache(layout.cache_dir / "results")

    @property
    def has_plugins(self) -> bool:
        return bool(self._plugins)

    @cached_property
    def language(self) -> Language:
        return wiki_language(self.layout, self.catalog)

    @cached_property
    def rules_digest(self) -> str:
        """Of all that decides a scan but the page and its evidence."""
        return cache.digest(
            cache.code_digest(),
            self.layout.kind,
            self.layout.pn_pattern or "",
            self.language if self.layout.kind == "memex" else self.layout.language or "",
            self.settings.scan.model_dump_json(),
            self.settings.brain.model_dump_json(),
            # A numbered redirect, or a chapter without paragraphs, can mend a link.
            *sorted(slug for slug in self.catalog.others if any(map(str.isdigit, slug))),
            *(scanner.name for scanner in self._plugins),
        )

    @cached_property
    def corpus(self) -> "Corpus | None":
        return open_corpus(self.layout, self.catalog, self.corpus_digest) if self.layout.kind == "memex" else None

    def scan(
        self, slugs: Iterable[str] | None = None, progress: Callable[[int, int], None] | None = None
    ) -> Iterator[PageResult]:
        """Each of these articles, or all."""
        wanted = list(self.catalog.articles if slugs is None else slugs)
        known = {slug: self._cached(slug) for slug in wanted}
        stale = [slug for slug in wanted if not known[slug]]
        if stale:
            # Loaded before any worker is forked, so that all share them.
            _ = self._scheme, self._memex_scanners
        chunks = [stale[at : at + _CHUNK] for at in range(0, len(stale), _CHUNK)]
        fresh = itertools.chain.from_iterable(map_in_order(lambda chunk: list(map(self._scan_file, chunk)), chunks))
        try:
            for done, slug in enumerate(wanted, 1):
                if not (result := known[slug]):
                    result = next(fresh)
                    if not result.problems:
                        self._results.put(self._key(slug, result.digest), result)
                yield self._with_plugins(result)
                if progress:
                    progress(done, len(wanted))
            # Lets the workers go.
            next(fresh, None)
        finally:
            self._results.save(self.catalog.articles)

    def scan_text(self, slug: str, text: str) -> PageResult:
        """A draft, as if it were saved under this slug."""
        return self._with_plugins(self._scan_builtin(slug, text, cache.digest(text), None), text)

    def page(self, slug: str, text: str, path: Path | None = None) -> "Page":
        from memex_harness.formats.page import Page

        # A brain has pages in either language, side by side.
        language = self.language if self.layout.kind == "memex" else self.layout.language or language_of(text)
        return Page(slug, text, language, self._scheme, path)

    def _cached(self, slug: str) -> PageResult | None:
        file = self.catalog.articles.get(slug)
        return self._results.get(slug, self._key(slug, file.digest)) if file else None

    def _scan_file(self, slug: str) -> PageResult:
        if not (file := self.catalog.articles.get(slug)):
            return PageResult(slug, "", [], [Problem(slug, "no such article")])
        try:
            data = read_page_file(file.path)
            text = decode(data)
        except (OSError, UnicodeDecodeError, HarnessError) as error:
            return PageResult(slug, "", [], [Problem(file.location, cause_of(error))])
        return self._scan_builtin(slug, text, cache.digest(data), file.path)

    def _key(self, slug: str, digest: str) -> str:
        return cache.digest(self.rules_digest, self.corpus_digest, self._seen.digest_of(slug), digest)

    def _scan_builtin(self, slug: str, text: str, digest: str, path: Path | None) -> PageResult:
        corpus = self.corpus
        try:
            page = self.page(slug, text, path)
            claims = page.claims if corpus else []
        except Exception as error:
            return PageResult(slug, digest, [], [Problem(str(path or slug), cause_of(error))])
        evidence = self._evidence(page)
        with_timeline = not corpus or bool(evidence.seen_entries) or has_timeline(text)
        registry = self._with_timeline_scanners if with_timeline else self._memex_scanners
        findings, problems = registry.scan(page, evidence)
        cited: set[str] = set()
        chapters: set[str] = set()
        if corpus:
            from memex_harness.formats.cited import cited_pns

            cited = {pn for claim in claims for pn in cited_pns(claim, corpus)}
            chapters = {paragraph.chapter for paragraph in map(corpus.get, cited) if paragraph}
        empty = not text[page.body_start :].strip()
        return PageResult(
            slug, digest, findings, problems, tuple(sorted(cited)), tuple(sorted(chapters)), len(claims), empty
        )

    def _with_plugins(self, result: PageResult, draft: str | None = None) -> PageResult:
        """Plug-ins run every time: nothing tells us what their findings depend on."""
        if result.problems or not self._plugins:
            return result
        path = self.catalog.articles[result.slug].path if draft is None else None
        try:
            page = self.page(result.slug, decode(read_page_file(path)) if path else draft or "", path)
        except (OSError, UnicodeDecodeError, HarnessError) as error:
            return replace(result, problems=[Problem(str(path), cause_of(error))])
        findings, problems = self._plugins.scan(page, self._evidence(page), result.findings)
        return replace(result, findings=findings, problems=problems)

    def _evidence(self, page: "Page") -> Evidence:
        seen = tuple(self._seen.of(page.slug))
        return Evidence(page.language, self.corpus, seen, self.settings, self.layout.root, self._chapter_slugs)

    def _enabled(self, scanners: Iterable[PageScanner]) -> ScannerRegistry:
        return ScannerRegistry(scanner for scanner in scanners if scanner.name not in self.settings.scan.disabled)

    @cached_property
    def _scheme(self) -> "PnScheme | None":
        return self.corpus.scheme(self.layout.pn_pattern) if self.corpus else None

    @cached_property
    def _chapter_slugs(self) -> frozenset[str]:
        return frozenset(file.slug for file in self.catalog.sources.values()).union(self.catalog.others)

    @cached_property
    def _memex_scanners(self) -> ScannerRegistry:
        if self.layout.kind == "brain":
            return ScannerRegistry()
        from memex_harness.scanners.builtin import memex_scanners

        return self._enabled(memex_scanners(self.settings.scan))

    @cached_property
    def _with_timeline_scanners(self) -> ScannerRegistry:
        from memex_harness.scanners.timeline import TIMELINE_SCANNERS

        return self._enabled([*self._memex_scanners, *TIMELINE_SCANNERS])
