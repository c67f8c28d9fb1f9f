"""The result of scanning a page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import orjson

from memex_harness.errors import Problem
from memex_harness.findings import Finding
from memex_harness.traces import Tally, Trace, with_findings

# Is told how many pages are done, and of how many.
Progress = Callable[[int, int], object]
NO_SENTENCES = Tally.of([])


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
    # Its traces before any finding is laid over them, as JSON: most commands want only their tally.
    sentences: str = "[]"
    tally: Tally = NO_SENTENCES
    # The text that was scanned, if it is not the saved page's.
    draft: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def to_json(self) -> dict[str, Any]:
        tally = self.tally.statuses, self.tally.causes, self.tally.marked
        rows = [finding.to_row() for finding in self.findings]
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"findings": rows, "tally": tally}

    @classmethod
    def from_json(cls, stored: Any) -> Self:
        findings = list(map(Finding.from_row, stored["findings"]))
        named = {"cited": tuple(stored["cited"]), "chapters": tuple(stored["chapters"])}
        return cls(**stored | named | {"findings": findings, "tally": Tally(*stored["tally"])})

    def traces(self) -> list[Trace]:
        rows = orjson.loads(self.sentences)
        bare = [Trace(tuple(span), text, status, tuple(places), *rest) for span, text, status, places, *rest in rows]
        return with_findings(bare, self.findings)
