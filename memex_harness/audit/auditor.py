"""The one way to scan: `scan`, `tick` and the daemon all come through here."""

import contextlib
import importlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import orjson

from memex_harness import cache
from memex_harness.audit.results import PageResult, Progress
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.catalog import read_page_file, text_if_unchanged
from memex_harness.formats.discovery import open_format
from memex_harness.formats.memory import Memory
from memex_harness.formats.timeline.seen_entries import SeenEntries
from memex_harness.languages import Language
from memex_harness.layout import Layout
from memex_harness.parallel import map_chunks, meanwhile
from memex_harness.scanners.base import Evidence, PageScanner
from memex_harness.scanners.plugins import plugin_scanners
from memex_harness.scanners.registry import ScannerRegistry, scan_together
from memex_harness.scoring.scorer import LogisticScorer, Scorer
from memex_harness.settings import Settings
from memex_harness.store.cached import Cache
from memex_harness.text.encoding import decode
from memex_harness.traces import Tally, with_findings

if TYPE_CHECKING:
    from memex_harness.audit.checked_claims import CheckedClaim
    from memex_harness.findings import Finding
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Corpus
    from memex_harness.store.verdicts import Verdicts
    from memex_harness.tracing.meanings import Meanings
    from memex_harness.tracing.sentences import Sentence

# The most that is parsed and held at one time, but for a single longer page.
_BATCH_PAGES, _BATCH_CHARACTERS = 40, 100_000
_SCANNING = ("scanners.builtin", "tracing.account", "tracing.quotes", "tracing.tracer")


class _PageText(NamedTuple):
    slug: str
    text: str
    digest: str
    # None for a draft.
    path: Path | None


class Auditor:
    """A wiki as it is when this is made. The index and the scanners are loaded only if a page needs them."""

    def __init__(
        self,
        layout: Layout,
        settings: Settings,
        scanners: Iterable[PageScanner] = (),
        scorer: Scorer | None = None,
        memory: Memory | None = None,
    ) -> None:
        self.layout, self.settings = layout, settings
        self.format = open_format(layout, memory)
        self.catalog, self.corpus_digest = self.format.catalog, self.format.corpus_digest
        self.scorer = scorer or LogisticScorer.load(settings.scan.weights_file)
        self._plugins = self._enabled([*plugin_scanners(settings.scan), *scanners])
        self._seen = SeenEntries(layout)
        self.meanings: Meanings | None = None
        self._results = Cache(layout, "results", PageResult.from_json)
        self._ruled = Cache(layout, "ruled", PageResult.from_json)

    def place_by_meaning(self) -> None:
        """From now on an encoder helps to place the sentences that are in another language than their sources."""
        from memex_harness.tracing.meanings import Meanings

        if name := self.settings.judge.local.encoder:
            self.meanings = Meanings(self.layout, self.settings.judge.local)
            self.rules_digest = cache.digest(self.rules_digest, name)
            self._results = Cache(self.layout, "results-by-meaning", PageResult.from_json)

    @property
    def has_plugins(self) -> bool:
        return bool(self._plugins)

    @cached_property
    def language(self) -> Language:
        return self.format.language or self.catalog.language()

    @cached_property
    def rules_digest(self) -> str:
        """Of all that decides a scan but the page and its evidence."""
        return cache.digest(
            cache.code_digest(),
            self.layout.kind,
            self.layout.pn_pattern or "",
            self.format.language or "",
            self.scorer.version,
            repr(self.settings.scan),
            repr(self.settings.brain),
            # A numbered redirect, or a chapter without paragraphs, can mend a link.
            *sorted(slug for slug in self.catalog.others if any(map(str.isdigit, slug))),
            *(scanner.name for scanner in self._plugins),
        )

    @property
    def corpus(self) -> "Corpus | None":
        return self.format.corpus

    def scan(self, slugs: Iterable[str] | None = None, progress: Progress | None = None) -> Iterator[PageResult]:
        """Each of these articles, or all."""
        wanted = list(self.catalog.articles if slugs is None else slugs)
        known = {slug: self._cached(slug) for slug in wanted}
        stale = [slug for slug in wanted if not known[slug]]
        if stale:
            self._load(is_long=len(stale) > _BATCH_PAGES)
        # The encoder has threads of its own, which a forked process would lack.
        fresh = map_chunks(self._scan_files, stale, _BATCH_PAGES, may_fork=not self.meanings)
        try:
            for done, slug in enumerate(wanted, 1):
                if not (result := known[slug]):
                    result = next(fresh)
                    if not result.problems and not (self.meanings and self.meanings.problem):
                        self._results.put(result, self._key(slug, result.digest), slug)
                yield self._with_plugins(result)
                if progress:
                    progress(done, len(wanted))
            # Lets the workers go.
            next(fresh, None)
        finally:
            self._results.save(self.catalog.articles)

    def scan_text(self, slug: str, text: str) -> PageResult:
        """A draft, as if it were saved under this slug."""
        (result,) = self._scan_builtin([_PageText(slug, text, cache.digest(text), None)])
        return self._with_plugins(replace(result, draft=text))

    def judged(self, result: PageResult, verdicts: "Verdicts") -> PageResult:
        """With the verdicts of judges and people, and the local model's readings, applied."""
        if not (stored := verdicts.digest_of(result.slug, result.title)):
            return result
        is_repeatable = result.draft is None and not result.problems and not self._plugins
        key = cache.digest(self.key_of(result), stored)
        if is_repeatable and (known := self._ruled.get(key, result.slug)):
            return known
        from memex_harness.audit.judged import with_verdicts

        claims = self.checked_claims(result)
        judged = with_verdicts(result, claims, verdicts)
        if is_repeatable and any(claim.page for claim in claims):
            self._ruled.put(judged, key, result.slug)
        return judged

    def key_of(self, result: PageResult) -> str:
        """Changes with all that the page's scan depends on."""
        return self._key(result.slug, result.digest)

    def save_ruled(self) -> None:
        """Keeps what `judged` has worked out, so that the next scan need not parse those pages."""
        self._ruled.save(self.catalog.articles)

    def checked_claims(self, result: PageResult) -> "list[CheckedClaim]":
        """Of a page that has changed since its scan, only the doubts are known."""
        from memex_harness.audit.checked_claims import checked_claims, doubts_among

        with contextlib.suppress(OSError, UnicodeDecodeError, HarnessError):
            if (result.citations or result.tally.checked) and (page := self._page_of(result)):
                return checked_claims(result, page, self.claims_of(page))
        return doubts_among(result.findings)

    def claims_of(self, page: "Page") -> "list[SourcedClaim]":
        """Those that name their places, and then each other sentence that states something, with the best found."""
        from memex_harness.tracing.tracer import sought_claims

        held = self.format.sourced_claims(page)
        return [*held, *sought_claims(page, self._traced(page, held), self.corpus)]

    def evidence_for(self, page: "Page") -> Evidence:
        """With the page's claims measured and scored."""
        return self._evidence_for_each([page])[0]

    def _load(self, is_long: bool) -> None:
        """The index and the scanners, before any worker is forked, so that all share them."""
        if is_long and not self.meanings:
            with meanwhile(lambda: self.corpus):
                for module in _SCANNING:
                    importlib.import_module(f"memex_harness.{module}")
        self.scan_text("", "")

    def _page_of(self, result: PageResult) -> "Page | None":
        """None if it is no longer as it was scanned."""
        if result.draft is not None:
            return self.format.page(result.slug, result.draft)
        path = self.catalog.articles[result.slug].path
        text = text_if_unchanged(path, result.digest)
        return None if text is None else self.format.page(result.slug, text, path)

    def _cached(self, slug: str) -> PageResult | None:
        file = self.catalog.articles.get(slug)
        return self._results.get(self._key(slug, file.digest), slug) if file else None

    def _key(self, slug: str, digest: str) -> str:
        return cache.digest(self.rules_digest, self.format.evidence_digest(slug), self._seen.digest_of(slug), digest)

    def _scan_files(self, slugs: Sequence[str]) -> list[PageResult]:
        results: dict[str, PageResult] = {}
        batch: list[_PageText] = []
        for count, slug in enumerate(slugs, 1):
            if isinstance(read := self._read(slug), Problem):
                results[slug] = PageResult(slug, "", [], [read])
            else:
                batch.append(read)
            if batch and (count == len(slugs) or sum(len(each.text) for each in batch) >= _BATCH_CHARACTERS):
                results |= {result.slug: result for result in self._scan_builtin(batch)}
                batch = []
        return [results[slug] for slug in slugs]

    def _read(self, slug: str) -> _PageText | Problem:
        if not (file := self.catalog.articles.get(slug)):
            return Problem(slug, "no such article")
        try:
            data = read_page_file(path := file.path)
            return _PageText(slug, decode(data), cache.digest(data), path)
        except (OSError, UnicodeDecodeError, HarnessError) as error:
            return Problem(file.location, cause_of(error))

    def _scan_builtin(self, texts: list[_PageText]) -> list[PageResult]:
        """Each step is taken for all the pages before the next, which keeps its code in the processor's cache."""
        corpus = self.corpus
        try:
            pages = [self.format.page(each.slug, each.text, each.path) for each in texts]
            evidence = self._evidence_for_each(pages)
        except Exception as error:
            if len(texts) > 1:
                # One by one, so that only the page at fault fails.
                return [result for each in texts for result in self._scan_builtin([each])]
            slug, _, digest, path = texts[0]
            return [PageResult(slug, digest, [], [Problem(str(path or slug), cause_of(error))])]
        outcomes = scan_together(zip(map(self._scanners_for, pages, evidence), pages, evidence, strict=True))
        return [
            _result(page, text.digest, of_page, corpus, *outcome)
            for page, text, of_page, outcome in zip(pages, texts, evidence, outcomes, strict=True)
        ]

    def _evidence_for_each(self, pages: list["Page"]) -> list[Evidence]:
        from memex_harness.scoring.assessment import assess
        from memex_harness.tracing.quotes import sought_quotes

        claims = list(map(self.format.sourced_claims, pages))
        # A blockquote is held to its very words.
        scored = [[sourced for sourced in of_page if not sourced.claim.is_blockquote] for of_page in claims]
        assessments = iter(assess(list(itertools.chain.from_iterable(scored)), self.scorer))
        return [
            replace(
                self._evidence(page),
                claims=held,
                assessments=list(itertools.islice(assessments, count)),
                sentences=(sentences := self._traced(page, held)),
                sought_quotes=list(sought_quotes(page, sentences, self.corpus)),
            )
            for page, held, count in zip(pages, claims, map(len, scored), strict=True)
        ]

    def _traced(self, page: "Page", held: "list[SourcedClaim]") -> "list[Sentence]":
        from memex_harness.tracing.tracer import trace_page

        return trace_page(page, held, self.format.grounds(page), self.corpus, self.meanings)

    def _scanners_for(self, page: "Page", evidence: Evidence) -> ScannerRegistry:
        from memex_harness.scanners.builtin import citation_scanners, timeline_scanners

        scanners = citation_scanners(self.settings.scan) if page.can_cite else []
        has_timeline = evidence.seen_entries or self.format.keeps_timeline(page.text)
        return self._enabled(scanners + timeline_scanners() if has_timeline else scanners)

    def _with_plugins(self, result: PageResult) -> PageResult:
        """Plug-ins run every time: nothing tells us what their findings depend on."""
        if result.problems or not self._plugins:
            return result
        draft = result.draft
        path = self.catalog.articles[result.slug].path if draft is None else None
        try:
            page = self.format.page(result.slug, decode(read_page_file(path)) if path else draft or "", path)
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
    def _chapter_slugs(self) -> frozenset[str]:
        return frozenset(file.slug for file in self.catalog.sources.values()).union(self.catalog.others)


def _result(
    page: "Page",
    digest: str,
    evidence: Evidence,
    corpus: "Corpus | None",
    findings: "list[Finding]",
    problems: list[Problem],
) -> PageResult:
    from memex_harness.tracing.account import traces_of

    cited = [sourced for sourced in evidence.claims if sourced.corpus is corpus]
    paragraphs = [paragraph for sourced in cited for paragraph in sourced.paragraphs]
    pns = {*(paragraph.pn for paragraph in paragraphs), *(pn for sourced in cited for pn in sourced.unknown)}
    chapters = {paragraph.chapter for paragraph in paragraphs}
    supports = {assessed.sourced: assessed.probability for assessed in evidence.assessments}
    # On a loosely kept page no finding reports what its timeline does not back.
    least = evidence.settings.brain.support_fine_from
    picked = (each for each in evidence.assessments if each.sourced.is_picked)
    unproven = {each.sourced for each in picked if each.probability < least or each.mismatches or each.unknown_names}
    traces = traces_of(evidence.sentences, corpus, unproven)
    return PageResult(
        page.slug,
        digest,
        findings,
        problems,
        cited=tuple(sorted(pns)),
        chapters=tuple(sorted(chapters)),
        citations=len(evidence.claims),
        empty=not page.text[page.body_start :].strip(),
        title=page.title,
        supports=[supports.get(sourced) for sourced in evidence.claims],
        sentences=orjson.dumps(list(map(tuple, traces))).decode(),
        tally=Tally.of(with_findings(traces, findings)),
    )
