"""The result of scanning a page, and the cache of such results."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memex_harness import cache
from memex_harness.errors import Problem
from memex_harness.findings import Finding
from memex_harness.store import cached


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


class ResultCache:
    """Results by slug, in 64 files, so that one page costs one small read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shards: dict[str, dict[str, Any]] = {}
        self._changed: set[str] = set()

    def get(self, slug: str, key: str) -> PageResult | None:
        stored_key, result = self._shard(_shard_of(slug)).get(slug, (None, None))
        if stored_key != key:
            return None
        if isinstance(result, PageResult):
            return result
        findings = list(map(Finding.from_record, result["findings"]))
        return PageResult(
            **result | {"findings": findings, "cited": tuple(result["cited"]), "chapters": tuple(result["chapters"])}
        )

    def put(self, key: str, result: PageResult) -> None:
        name = _shard_of(result.slug)
        self._shard(name)[result.slug] = key, result
        self._changed.add(name)

    def save(self, slugs: Container[str]) -> None:
        """Pages that are no longer among `slugs` are forgotten."""
        while self._changed:
            name = self._changed.pop()
            kept = {slug: entry for slug, entry in self._shards[name].items() if slug in slugs}
            cached.store_json(self._folder / name, kept)

    def _shard(self, name: str) -> dict[str, Any]:
        if name not in self._shards:
            self._shards[name] = cached.load_json(self._folder / name) or {}
        return self._shards[name]


def _shard_of(slug: str) -> str:
    return str(int(cache.digest(slug)[:2], 16) % 64)
