"""What a scanner is, and what it is given."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from memex_harness.findings import Finding
from memex_harness.languages import Language
from memex_harness.settings import Settings

if TYPE_CHECKING:
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.formats.page import Page
    from memex_harness.formats.timeline.seen_entries import SeenEntry
    from memex_harness.index.corpus import Corpus
    from memex_harness.scoring.assessment import Assessment
    from memex_harness.tracing.claims import SoughtClaim
    from memex_harness.tracing.sentences import Sentence


@dataclass(frozen=True)
class Evidence:
    """Everything but the page that a scan may depend on."""

    language: Language = "en"
    # The source paragraphs. None in a brain.
    corpus: "Corpus | None" = None
    # The timeline entries that earlier ticks saw on this page.
    seen_entries: "tuple[SeenEntry, ...]" = ()
    settings: Settings = field(default_factory=Settings)
    root: Path | None = None
    # What a link to a chapter may name: the slugs of chapters, and of redirects.
    chapter_slugs: frozenset[str] = frozenset()
    # The page's claims with their passages; and, but for blockquotes, each measured and scored.
    claims: "Sequence[SourcedClaim]" = ()
    assessments: "Sequence[Assessment]" = ()
    # All its sentences; and the quotes among those that name no place, each with the places that were found for it.
    sentences: "Sequence[Sentence]" = ()
    sought_quotes: "Sequence[SoughtClaim]" = ()

    def cited_claims(self) -> "Iterator[Assessment]":
        """Not those with a part of their evidence missing, which may be the part that backs them."""
        cited = (assessed for assessed in self.assessments if assessed.claim.citations)
        return (each for each in cited if not (each.sourced.unknown and each.sourced.paragraphs))

    def plausible_claims(self) -> "Iterator[Assessment]":
        """The cited claims whose details are worth checking: one that fails as a whole is reported as a whole."""
        scan = self.settings.scan
        least = scan.support_certain_below if scan.rule == "support" and "support" not in scan.disabled else 0
        return (each for each in self.cited_claims() if each.sourced.paragraphs and each.probability >= least)


class PageScanner(Protocol):
    @property
    def name(self) -> str: ...

    def scan(self, page: "Page", evidence: Evidence) -> Iterable[Finding]:
        """Changes nothing. If it raises, the page is reported and its issues stay as they are."""
        ...
