"""A page of an LLM wiki."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from memex_harness.findings import Edit
from memex_harness.formats.citation_faults import CitationFault
from memex_harness.formats.claims import Claim, NewCitation, SourcedClaim
from memex_harness.formats.llm_wiki.citations import FileCitation, PageCitations
from memex_harness.formats.llm_wiki.claims import FileClaim
from memex_harness.formats.llm_wiki.coverage import Coverage, targets_of
from memex_harness.formats.llm_wiki.faults import file_faults
from memex_harness.formats.llm_wiki.links import naming_digits
from memex_harness.formats.llm_wiki.markup import PageMarkup
from memex_harness.formats.llm_wiki.new_citations import CitationWriter, style_of
from memex_harness.formats.llm_wiki.rewriting import Rewriter
from memex_harness.formats.llm_wiki.source_names import SourceNames
from memex_harness.formats.llm_wiki.source_text import LineCorpus, lines_in
from memex_harness.formats.markdown import Block, parse_blocks
from memex_harness.formats.page import Page
from memex_harness.text.sentences import Span


@dataclass(frozen=True)
class LinePage(Page):
    source_names: SourceNames = field(kw_only=True)
    corpus: LineCorpus = field(kw_only=True)
    cites_paragraphs = True

    @property
    def can_cite(self) -> bool:
        return True

    @cached_property
    def blocks(self) -> list[Block]:
        literal = (each.span for each in self._citations.all if each.form != "link")
        return parse_blocks(self._markup.body, self.body_start, keep_code=True, literal=literal)

    @cached_property
    def claims(self) -> list[Claim]:
        return Coverage(self.blocks, self._citations, self.source_names.tool == "Synthadoc").claims()

    def _blocks_with_code(self) -> list[Block]:
        return self.blocks

    def _citation_marks(self) -> Iterator[Span]:
        yield from (citation.span for citation in self._citations.all)
        yield from (span for link in self._citations.targets.links for span in naming_digits(self.text, link))

    @cached_property
    def sourced_claims(self) -> list[FileClaim]:
        """Those that name their places; and with no words, the others that cite a file which is missing."""
        cited = (target for citation in self._citations.all for target in citation.targets)
        named = (each.readable for each in (*self._citations.listed, *cited) if not each.meaning.is_summary)
        sources = tuple(dict.fromkeys(source.name for source in named if source and source.has_cited_lines))
        return [
            FileClaim(claim if claim.names_places else replace(claim, text="", quotes=()), self, self.corpus, sources)
            for claim in self.claims
            if claim.names_places or any(target.is_missing for target in targets_of(*claim.citations))
        ]

    def citation_faults(self, claims: Sequence[SourcedClaim]) -> Iterator[CitationFault]:
        return file_faults(self._rewriter, self.claims, claims, self._citations.listed)

    def cite_instead(self, claim: Claim, pn: str, certain: bool, keep_cited: bool = False) -> Edit | None:
        name = re.sub(r"(?::|#page=)[\d-]+$", "", pn)
        own = (each.readable for each in targets_of(*claim.citations) if each.reference.name == name)
        source = next(own, None) or self.corpus.sources.get(name) or self.source_names.meaning(name, "").source
        if not claim.citations or not source or not (source.has_cited_lines or source.is_paged):
            return None
        return self._rewriter.cite_instead(claim, name, source, lines_in(pn), certain, keep_cited)

    @property
    def citation_styles(self) -> list[str]:
        cited = (each for claim in self.claims if claim.text for each in claim.citations)
        return [style for each in cited if isinstance(each, FileCitation) and (style := style_of(each))]

    def cite(self, new: Sequence[NewCitation], style: str) -> list[Edit]:
        return CitationWriter(self.slug, self._citations, self._rewriter, self.corpus).edits(new, style)

    @cached_property
    def _rewriter(self) -> Rewriter:
        return Rewriter(self.text, self.source_names.tool == "Synthadoc")

    @cached_property
    def _markup(self) -> PageMarkup:
        return PageMarkup(self.text, self.body_start)

    @cached_property
    def _citations(self) -> PageCitations:
        return PageCitations(self.slug, self.text, self._markup, self.fields, self.source_names)
