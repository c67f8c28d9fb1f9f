"""One page. Each part is parsed when it is first asked for."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Protocol

from memex_harness.errors import HarnessError
from memex_harness.findings import Edit
from memex_harness.formats.citation_faults import CitationFault, pn_faults
from memex_harness.formats.claim_finder import find_claims, sentence_claims
from memex_harness.formats.claims import Citation, Claim, NewCitation, SourcedClaim
from memex_harness.formats.frontmatter import page_types, read_fields, split_frontmatter
from memex_harness.formats.markdown import Block, parse_blocks
from memex_harness.formats.prose import prose_of, summaries_in, thinking_in
from memex_harness.languages import Language
from memex_harness.limits import LINE_CHARACTERS
from memex_harness.text.sentences import Span
from memex_harness.text.spans import blanked


class CitationSyntax(Protocol):
    """How a format writes a citation."""

    def citation_groups(self, block: Block, page: "Page") -> list[list[Citation]]:
        """The block's citations. Those that stand side by side back one claim together."""

    def cite_instead(self, page: "Page", claim: Claim, pn: str, certain: bool, keep_cited: bool) -> Edit: ...

    def citation_styles(self, page: "Page") -> list[str]: ...

    def cite(self, page: "Page", new: Sequence[NewCitation], style: str) -> list[Edit]: ...


@dataclass(frozen=True)
class Page:
    slug: str
    # As `text.encoding.decode` gives it. Every offset is into this.
    text: str
    language: Language = "en"
    # None where pages cite no paragraphs.
    syntax: CitationSyntax | None = None
    # None for a draft.
    path: Path | None = None
    # Whether a citation is also read as that of the uncited sentences before it.
    cites_paragraphs: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if len(self.text) > LINE_CHARACTERS:
            for number, line in enumerate(self.text.split("\n"), 1):
                if len(line) > LINE_CHARACTERS:
                    raise HarnessError(f"line {number} is longer than {LINE_CHARACTERS:,} characters")

    @cached_property
    def _frontmatter(self) -> tuple[str, int]:
        return split_frontmatter(self.text)

    @property
    def body_start(self) -> int:
        return self._frontmatter[1]

    @property
    def type(self) -> str:
        return next(iter(page_types(self._frontmatter[0])), "")

    @cached_property
    def fields(self) -> dict[str, Any]:
        return read_fields(self._frontmatter[0]) if self._frontmatter[0] else {}

    @cached_property
    def title(self) -> str:
        named = (self.fields.get(key) for key in ("label", "title"))
        return next((name for name in named if name and isinstance(name, str)), self.slug.rpartition("/")[2])

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What the page's subject is called: its title and aliases."""
        aliases = self.fields.get("aliases") or []
        listed = (
            aliases if isinstance(aliases, list) else re.split("[,，、]", aliases if isinstance(aliases, str) else "")
        )
        return (self.title, *(alias.strip() for alias in listed if isinstance(alias, str) and alias.strip()))

    @cached_property
    def blocks(self) -> list[Block]:
        return parse_blocks(self.text, self.body_start)

    @cached_property
    def claims(self) -> list[Claim]:
        """Everything that is cited, blockquotes included, in the page's order."""
        syntax = self.syntax
        return find_claims(self.blocks, lambda block: syntax.citation_groups(block, self)) if syntax else []

    @cached_property
    def prose(self) -> list[Block]:
        """The blocks that may state something. Inline code is kept, and citations are spaces."""
        # A timeline is evidence for compiled truth alone.
        summaries = summaries_in(self.text, self.body_start) if self.can_cite else []
        return prose_of(summaries + self._blocks_with_code(), self._citation_marks())

    def sentences_of(self, block: Block) -> Iterator[Claim]:
        """Those of a block of `prose`, each with the words that it gives as quotes. A table's row is one."""
        return sentence_claims(block)

    def _blocks_with_code(self) -> list[Block]:
        thinking = thinking_in(self.text, self.body_start)
        if not thinking and "`" not in self.text:
            return self.blocks
        return parse_blocks(blanked(self.text, thinking, keep_lines=True), self.body_start, keep_code=True)

    def _citation_marks(self) -> Iterator[Span]:
        for claim in self.claims:
            done = 0
            for citation in claim.citations:
                # The word between the two ends of a range goes too.
                ends_range = done and citation.pns and citation.pns[0] in citation.range_ends
                yield done if ends_range else citation.span[0], (done := citation.span[1])

    @property
    def unit(self) -> str:
        """What a message calls the text that a citation names: `paragraph` or `passage`."""
        return "paragraph" if self.syntax else "passage"

    @property
    def can_cite(self) -> bool:
        return self.syntax is not None

    def citation_faults(self, claims: Sequence[SourcedClaim]) -> Iterator[CitationFault]:
        return (fault for sourced in claims for fault in pn_faults(sourced))

    @property
    def citation_styles(self) -> list[str]:
        """How each of its citations is written, as `cite` can follow it."""
        return self.syntax.citation_styles(self) if self.syntax else []

    def cite(self, new: Sequence[NewCitation], style: str) -> list[Edit]:
        """In order. With no style, in the usual one."""
        return self.syntax.cite(self, new, style) if self.syntax else []

    def cite_instead(self, claim: Claim, pn: str, certain: bool, keep_cited: bool = False) -> Edit | None:
        """The edit that cites `pn` for the claim."""
        return self.syntax.cite_instead(self, claim, pn, certain, keep_cited) if self.syntax else None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def line_no(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)
