"""A page of an LLM wiki."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from memex_harness.findings import Edit
from memex_harness.formats.citation_faults import CitationFault
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.formats.llm_wiki import rewriting
from memex_harness.formats.llm_wiki.citations import PageCitations
from memex_harness.formats.llm_wiki.claims import FileClaim
from memex_harness.formats.llm_wiki.coverage import Coverage, targets_of
from memex_harness.formats.llm_wiki.faults import file_faults
from memex_harness.formats.llm_wiki.markup import PageMarkup
from memex_harness.formats.llm_wiki.moved_lines import follow_moved_lines
from memex_harness.formats.llm_wiki.references import listed_sources
from memex_harness.formats.llm_wiki.source_names import SourceNames
from memex_harness.formats.llm_wiki.source_text import LineCorpus
from memex_harness.formats.markdown import Block
from memex_harness.formats.page import Page

# What the scanners say of paragraphs, as it is said of lines, and of a whole file.
_WORDING = {
    "cited paragraph does": ("cited lines do", "cited source does"),
    "cited paragraph says": ("cited lines say", "cited source says"),
    "cited paragraph has": ("cited lines have", "cited source has"),
    "cited paragraph backs": ("cited lines back", "cited source backs"),
    "cited paragraph": ("cited lines", "cited source"),
    "paragraph cited": ("lines cited", "source cited"),
    ", nor clearly does another": (", nor clearly do others of the file", ""),
    "cite the one that does": ("cite the lines that do", "cite one that does"),
    "several others": ("several other places", "several other places"),
    "，也没有别的段落明确支持它": ("，该文件也没有别的行明确支持它", ""),
    "所引段落": ("所引各行", "所引来源"),
    "引该段": ("引这几行", "引这几行"),
    "另外几段": ("另外几处", "另外几处"),
    "所指的一段": ("所指的一处", "所指的一处"),
    "它的段落": ("它的行", "它的来源"),
}
_OF_PARAGRAPHS = re.compile("|".join(map(re.escape, _WORDING)))
_NAMES_LINES = re.compile(r"(?:[:#]L?|lines? |第)\d")


@dataclass(frozen=True)
class LinePage(Page):
    source_names: SourceNames = field(kw_only=True)
    corpus: LineCorpus = field(kw_only=True)

    @property
    def can_cite(self) -> bool:
        return True

    @cached_property
    def blocks(self) -> list[Block]:
        return self._markup.blocks

    @cached_property
    def claims(self) -> list[Claim]:
        return self._coverage.claims()

    def sentences_of(self, block: Block) -> Iterator[Claim]:
        return map(self._coverage.as_meant, super().sentences_of(block))

    def _blocks_with_code(self) -> list[Block]:
        return self.blocks

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.text, self._markup, self._citations, self.source_names.tool == "Synthadoc")

    @cached_property
    def sourced_claims(self) -> list[FileClaim]:
        """A claim may rest on whichever of its sources we cannot read, so that one is left out."""
        checked = (claim for claim in self.claims if not any(target.is_unchecked for target in targets_of(claim)))
        claims = [FileClaim(claim, self.names, self.corpus) for claim in checked]
        follow_moved_lines(claims)
        return claims

    def line_edits(self) -> list[Edit]:
        return [edit for claim in self.sourced_claims for edit in rewriting.added_lines(self.text, claim)]

    def citation_faults(self, claims: Sequence[SourcedClaim]) -> Iterator[CitationFault]:
        return file_faults(self.text, self.claims, claims, self._citations.listed)

    def cite_instead(self, claim: Claim, pn: str, certain: bool, keep_cited: bool = False) -> Edit | None:
        name = pn.rpartition(":")[0]
        own = (each.readable.name for each in targets_of(claim) if each.readable and each.reference.name == name)
        return rewriting.cite_instead(self.text, claim, pn, next(own, name), certain, keep_cited)

    def reworded(self, message: str, cited: str) -> str:
        is_whole_file = _NAMES_LINES.search(cited) is None
        return _OF_PARAGRAPHS.sub(lambda words: _WORDING[words[0]][is_whole_file], message)

    @cached_property
    def _markup(self) -> PageMarkup:
        return PageMarkup(self.text, self.body_start)

    @cached_property
    def _citations(self) -> PageCitations:
        return PageCitations(self.slug, self.text, self._markup, listed_sources(self.fields), self.source_names)
