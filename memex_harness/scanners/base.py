"""What a scanner is, and what it is given."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from memex_harness.findings import Finding
from memex_harness.settings import Settings
from memex_harness.text.language import Language

if TYPE_CHECKING:
    from memex_harness.formats.brain.edits import SeenEntry
    from memex_harness.formats.page import Page
    from memex_harness.index.corpus import Corpus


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


class PageScanner(Protocol):
    @property
    def name(self) -> str: ...

    def scan(self, page: "Page", evidence: Evidence) -> Iterable[Finding]:
        """Changes nothing. If it raises, the page is reported and its issues stay as they are."""
        ...
