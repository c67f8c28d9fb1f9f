"""The result of scanning a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from memex_harness.errors import Problem
from memex_harness.findings import Finding


@dataclass(frozen=True, slots=True)
class PageResult:
    slug: str
    # Of the bytes that were scanned.
    digest: str
    findings: list[Finding]
    # With any of these, findings may be missing.
    problems: list[Problem]
    # The PNs that the page cites, with the insides of ranges.
    cited: tuple[str, ...] = ()
    # The chapters that hold them.
    chapters: tuple[str, ...] = ()
    # How many claims and blockquotes have citations.
    citations: int = 0
    # The page has no body, as when it is half written.
    empty: bool = False
    title: str = ""
    # For each of the page's claims, the probability that its passage backs it. None for a blockquote.
    supports: Sequence[float | None] = ()
    # The text that was scanned, if it is not the saved page's.
    draft: str | None = None

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        findings = list(map(Finding.from_record, stored["findings"]))
        return cls(
            **stored | {"findings": findings, "cited": tuple(stored["cited"]), "chapters": tuple(stored["chapters"])}
        )
