"""Searches both zones of a brain's pages."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from memex_harness import cache, languages
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.formats.catalog import Catalog, PageFile, read_page_file
from memex_harness.formats.markdown import parse_blocks
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.entries import parse_timeline_page, plain_line
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.index.search import SearchResult, Zone
from memex_harness.layout import Layout
from memex_harness.regex import regex
from memex_harness.store.cached import Cache
from memex_harness.text.encoding import decode
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import sentence_spans
from memex_harness.text.terms import terms

# Raising a chunk's share of the query to this power keeps doubled compiled truth from burying the entry that answers.
_SHARPNESS = 6
_MOST_TRUTH_CHUNKS_OF_A_PAGE = 2
_CHUNK_WORDS = 120
# A page's names, and the line number and text of each chunk of its compiled truth and of each entry.
_Chunks = tuple[str, list[tuple[int, str]], list[tuple[int, str]]]
_ASKING = regex(languages.pattern("timeline.ASKING"))


@dataclass(frozen=True)
class BrainIndex:
    # For each page a paragraph with its names, then its compiled truth, then its entries. A PN is a line number.
    corpus: Corpus
    # For each page, how many chunks of compiled truth and how many entries it has.
    counts: list[list[int]]
    problems: list[Problem]

    @classmethod
    def open(cls, layout: Layout, catalog: Catalog) -> Self:
        """The cached index if it is of these very pages, or else a new one."""
        path, pages = layout.cache_dir / "search-index", Cache[Any](layout, "search-pages")
        key = cache.digest(*(part for file in catalog.articles.values() for part in (file.slug, file.digest)))
        corpus, stored = Corpus.load(path, key), pages.get(key)
        if corpus is not None and stored:
            return cls(corpus, stored[0], [Problem(*problem) for problem in stored[1]])
        chunked = _Chunked(layout, catalog)
        index = cls(Corpus.of(chunked.paragraphs()), chunked.counts, chunked.problems)
        if chunked.matches_catalog:
            index.corpus.save(path, key)
            pages.put([index.counts, [[problem.place, problem.cause] for problem in index.problems]], key)
        return index

    def search(self, query: str, limit: int, truth_weight: float) -> list[SearchResult]:
        if not self.counts:
            return []
        truths, entries = np.array(self.counts).T
        sizes = 1 + truths + entries
        names_at = np.repeat(sizes.cumsum() - sizes, sizes)
        place = np.arange(len(names_at)) - names_at
        is_truth = (place > 0) & (place <= np.repeat(truths, sizes))
        own, with_names = self._shares(query, names_at)
        # The page that the query names comes before those that mention it, and its opening before its other chunks.
        named = own[names_at] * self._share_of_name(query, own, names_at)
        scores = with_names**_SHARPNESS * np.where(is_truth, truth_weight * (1 + named), 1.0)
        found = np.flatnonzero((place > 0) & ((own > 0) | ((place == 1) & (with_names > 0))))
        results: list[SearchResult] = []
        shown: dict[str, int] = {}
        for position in found[np.lexsort((found, place[found] > 1, -np.log(scores[found]).round(9)))]:
            chunk = self.corpus[int(position)]
            zone: Zone = "compiled_truth" if is_truth[position] else "timeline"
            shown[chunk.chapter] = shown.get(chunk.chapter, 0) + (zone == "compiled_truth")
            if zone == "timeline" or shown[chunk.chapter] <= _MOST_TRUTH_CHUNKS_OF_A_PAGE:
                score = float(f"{scores[position]:.4g}")
                results.append(SearchResult(chunk.chapter, zone, score, chunk.text, line_no=int(chunk.pn)))
            if len(results) == limit:
                break
        return results

    def _shares(self, query: str, names_at: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The share of the query that each chunk holds, and that it holds together with its page's names."""
        weights = {term: self.corpus.rarity(term) for term in sorted(_wanted(query))}
        own, with_names = np.zeros(len(names_at)), np.zeros(len(names_at))
        for term, weight in weights.items():
            holds = np.zeros(len(names_at), np.bool_)
            holds[self.corpus.holding(term)] = True
            own += weight * holds
            with_names += weight * (holds | holds[names_at])
        total = sum(weights.values()) or 1.0
        return own / total, with_names / total

    def _share_of_name(self, query: str, own: NDArray[np.float64], names_at: NDArray[Any]) -> NDArray[np.float64]:
        """For each chunk, how much of one of its page's names the query spells out."""
        wanted, shares = _wanted(query), np.zeros(len(names_at))
        for position in np.flatnonzero((own > 0.5) & (names_at == np.arange(len(names_at)))):
            names = [terms(name) for name in self.corpus[int(position)].text.split("\n")]
            shares[position] = max(len(name & wanted) / len(name) for name in names if name)
        return shares.take(names_at)


def _wanted(query: str) -> set[str]:
    """The query's terms without the words that only make it a question."""
    return terms(_ASKING.sub(" ", query)) or terms(query)


class _Chunked:
    """Every page's chunks. Only the pages that changed since the last search are parsed."""

    def __init__(self, layout: Layout, catalog: Catalog) -> None:
        self.store, self.files = Cache[Any](layout, "search-chunks"), catalog.articles
        self.counts: list[list[int]] = []
        self.problems: list[Problem] = []
        self.matches_catalog = True

    def paragraphs(self) -> Iterator[Paragraph]:
        for file in self.files.values():
            try:
                names, truth, timeline = self.store.get(file.digest, file.slug) or self._read(file)
            except (OSError, UnicodeDecodeError, HarnessError) as error:
                self.problems.append(Problem(file.location, cause_of(error)))
                self.matches_catalog &= isinstance(error, HarnessError)
                continue
            self.counts.append([len(truth), len(timeline)])
            yield from (Paragraph(str(line), text, file.slug) for line, text in [(0, names), *truth, *timeline])
        if self.matches_catalog:
            self.store.save(self.files)

    def _read(self, file: PageFile) -> _Chunks:
        data = read_page_file(file.path)
        self.matches_catalog &= cache.digest(data) == file.digest
        chunks = _chunks_of(Page(file.slug, decode(data)))
        self.store.put(chunks, file.digest, file.slug)
        return chunks


def _chunks_of(page: Page) -> _Chunks:
    brain = parse_timeline_page(page.text)
    truth = list(_truth_chunks(page))
    timeline = [
        (page.line_no(entry.span.start), plain_line(entry.text).lstrip("-+# ")) for entry in brain.timeline_texts
    ]
    heading = next((line[2:] for line in brain.zones.compiled_truth.split("\n", 1)[:1] if line.startswith("# ")), None)
    names = [heading, *page.names[1:]] if heading and "title" not in page.fields else page.names
    return "\n".join(names), truth, timeline


def _truth_chunks(page: Page) -> Iterator[tuple[int, str]]:
    """Whole paragraphs up to a size, or the sentences of a longer one."""
    start, size = 0, 0.0
    pieces: list[str] = []
    for offset, text in _pieces(page):
        words = size_in_words(text)
        if size + words > _CHUNK_WORDS and size > _CHUNK_WORDS / 4:
            yield page.line_no(start), " ".join(pieces)
            pieces, size = [], 0.0
        start = start if pieces else offset
        pieces.append(" ".join(text.split()))
        size += words
    if pieces:
        yield page.line_no(start), " ".join(pieces)


def _pieces(page: Page) -> Iterator[tuple[int, str]]:
    for span in parse_timeline_page(page.text).zones.truth_spans:
        for block in parse_blocks(page.text, *span):
            if block.kind == "heading":
                yield block.offset(0), f"{block.text}:"
            elif size_in_words(block.text) <= _CHUNK_WORDS:
                yield block.offset(0), block.text
            else:
                yield from ((block.offset(start), block.text[start:end]) for start, end in sentence_spans(block.text))
