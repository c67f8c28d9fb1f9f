"""Where a memex wiki keeps its pages and its source text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memex_harness import cache
from memex_harness.errors import HarnessError, Problem
from memex_harness.formats.base import Clue, WikiFormat
from memex_harness.formats.catalog import NUMBERED, Catalog, Identity, read_catalog
from memex_harness.formats.frontmatter import page_types, split_frontmatter
from memex_harness.formats.memex.chapters import headings_in, paragraphs_in, read_pn_source
from memex_harness.formats.memex.numbering import Numbering, cites_as_an_article, find_clashes, own_pns
from memex_harness.formats.timeline.zones import has_timeline
from memex_harness.languages import Language
from memex_harness.settings import Settings
from memex_harness.settings.tables import WikiSettings
from memex_harness.text.language import language_of

if TYPE_CHECKING:
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.memex.syntax import PnSyntax
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Corpus, Paragraph
    from memex_harness.index.search import SearchResult

# Each layout's pages folder, and the folder that holds its `butler/` and `harness/`.
_LAYOUTS = {"docs/wiki/pages": "logs", "wiki/public/pages": "wiki/logs"}
ENGINE_CONFIG, _PN_SOURCE = Path("local/config.md"), Path("data/pn-source.json")
_SOURCE_TYPES = {"chapter", "preface"}
_NOT_ARTICLES = {"redirect", "deleted", "skill"}
_STATED_LANGUAGE = re.compile(rb"""^[^\w\n#]*(?:export )?WIKI_LANG *[=:] *["']?(zh|en)""", re.MULTILINE | re.IGNORECASE)


class MemexFormat(WikiFormat):
    kind = "memex"
    sign = f"{' or '.join(_LAYOUTS)} folder"
    logs_actions = True
    written_by = "its engine's edit_page.py"

    @classmethod
    def recognises(cls, folder: Path, chosen: WikiSettings, by: Clue) -> bool:
        if by == "our own files":
            return bool(chosen.pages_dir and (folder / chosen.pages_dir).is_dir())
        return by == "mark" and any((folder / pages).is_dir() for pages in _LAYOUTS)

    @classmethod
    def folders(cls, root: Path, chosen: WikiSettings) -> tuple[Path, Path]:
        pages = chosen.pages_dir or Path(max(_LAYOUTS, key=lambda pages: (root / pages).is_dir()))
        return pages, Path(_LAYOUTS.get(pages.as_posix(), "logs"))

    @property
    def history_dir(self) -> Path | None:
        folder = self.layout.pages_dir.with_name("history")
        return folder if folder.is_dir() else None

    def slug_at(self, relative: str) -> str | None:
        name = relative.rpartition("/")[2]
        return unicodedata.normalize("NFC", name[:-3]) if name.lower().endswith(".md") else None

    def identify(self, text: str) -> Identity:
        header, body_start = split_frontmatter(text)
        types, pattern = set(page_types(header)), self.layout.pn_pattern
        if types & _NOT_ARTICLES:
            return Identity("other")
        if types & _SOURCE_TYPES:
            if not (evidence := [part for paragraph in paragraphs_in(text, pattern) for part in paragraph]):
                return Identity("other")
            text_digest = cache.digest("\0".join(evidence + headings_in(text)))
            counts = Counter(evidence[::2])
            repeated = " ".join(pn for pn, count in counts.items() if count > 1)
            return Identity("source", text_digest, min(counts), max(counts), repeated)
        # One that cites too stays an article, so that every scan says why it is not checked.
        if (pns := own_pns(body := text[body_start:], pattern)) and not cites_as_an_article(body, pns, pattern):
            return Identity("numbered", "", min(pns), max(pns))
        return Identity("article")

    @cached_property
    def catalog(self) -> Catalog:
        return self._numbering.catalog

    def keeps_timeline(self, text: str) -> bool:
        return has_timeline(text)

    @cached_property
    def corpus_digest(self) -> str:
        layout, catalog = self.layout, self.catalog
        if catalog.sources:
            chapters = (f"{slug} {file.text_digest}" for slug, file in catalog.sources.items())
            # What may hold more paragraphs decides what can be checked.
            numbered = (f"{file.location} {file.first_pn} {file.last_pn}" for file in catalog.numbered)
            return cache.digest(layout.pn_pattern or "", *chapters, *numbered, *catalog.unread)
        if catalog.sources_complete and (layout.root / _PN_SOURCE).is_file():
            return cache.digest((layout.root / _PN_SOURCE).read_bytes())
        hints = [*catalog.problems, *(f"{file.location} has them, but not that type" for file in catalog.numbered)]
        hint = f" ({hints[0]})" if hints else ""
        raise HarnessError(
            f"{layout.root}: no corpus: no `type: chapter` page under {layout.pages_dir} has [PN] paragraphs, "
            f"and there is no {_PN_SOURCE}{hint}; for PNs of another shape, set wiki.pn_pattern"
        )

    @cached_property
    def corpus(self) -> "Corpus":
        from memex_harness.index.corpus import Corpus

        path, key, headings = self.layout.cache_dir / "corpus", self.corpus_digest, list[str]()
        return self.memory.loaded(path, key, lambda: Corpus.cached(path, key, self._paragraphs(headings), headings))

    @cached_property
    def language(self) -> Language:
        """As the operator set it, or as the wiki states it, or else that of its text."""
        if self.layout.language:
            return self.layout.language
        config = self.layout.root / ENGINE_CONFIG
        if config.is_file() and (stated := _STATED_LANGUAGE.search(config.read_bytes())):
            return "zh" if stated[1].lower() == b"zh" else "en"
        if not self.catalog.sources:
            return language_of(" ".join(list(read_pn_source(self.layout.root / _PN_SOURCE).values())[:200]))
        return self.catalog.language()

    def page(self, slug: str, text: str, path: Path | None = None) -> "Page":
        from memex_harness.formats.page import Page

        return Page(slug, text, self.language, self._syntax, path)

    def sourced_claims(self, page: "Page") -> "list[SourcedClaim]":
        if own_pns(page.text[page.body_start :], self.layout.pn_pattern):
            raise HarnessError(f"{NUMBERED}; give it `type: chapter`, or take those PNs out")
        cited = [self._syntax.sourced(claim, page) for claim in page.claims]
        if not has_timeline(page.text):
            return cited
        from memex_harness.formats.timeline.claims import timeline_claims

        return [*cited, *timeline_claims(page, self.layout.root)]

    def paragraphs_at(self, citation: str) -> "list[Paragraph]":
        from memex_harness.formats.timeline.places import entry_at

        return super().paragraphs_at(citation) or entry_at(citation, self.layout.root, self.catalog)

    def search(self, query: str, limit: int, settings: Settings) -> "tuple[list[SearchResult], list[Problem]]":
        from memex_harness.index.search import search_sources

        return search_sources(self.corpus, query, limit), []

    def describe(self) -> dict[str, str]:
        corpus, chapters = self.corpus, len(self.catalog.sources)
        origin = f"{chapters:,} chapters" if chapters else str(self.layout.root / _PN_SOURCE)
        shapes = self.layout.pn_pattern or ", ".join(self._syntax.scheme.shapes)
        return {
            "corpus": f"{len(corpus):,} paragraphs in {origin}",
            "PN shape": f"{shapes}, as in {corpus[len(corpus) // 2].pn}",
        }

    @cached_property
    def _numbering(self) -> Numbering:
        catalog = read_catalog(self)
        numbering = Numbering(catalog, find_clashes(catalog, self.layout))
        catalog.problems += numbering.problems()
        catalog.notes += numbering.notes()
        return numbering

    @cached_property
    def _syntax(self) -> "PnSyntax":
        from memex_harness.formats.memex.syntax import PnSyntax

        return PnSyntax(self.corpus, self.layout.pn_pattern, self._numbering)

    def _paragraphs(self, headings: list[str]) -> Iterator["Paragraph"]:
        from memex_harness.index.corpus import Paragraph

        if not self.catalog.sources:
            listed = read_pn_source(self.layout.root / _PN_SOURCE)
            yield from (Paragraph(pn, listed[pn], pn.rpartition("-")[0]) for pn in sorted(listed, key=_in_order))
        for name in sorted(self.catalog.sources, key=_in_order):
            text = self.catalog.sources[name].chapter_text()
            headings += headings_in(text)
            yield from (Paragraph(pn, words, name) for pn, words in paragraphs_in(text, self.layout.pn_pattern))


def _in_order(name: str) -> str:
    """Sorts `ch9` before `ch10`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(8), name)
