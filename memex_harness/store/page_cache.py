"""A cache with one value for each page."""

from abc import ABC, abstractmethod
from collections.abc import Container
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from memex_harness import cache
from memex_harness.store import cached


class _OfPage(Protocol):
    @property
    def slug(self) -> str: ...


Value = TypeVar("Value", bound=_OfPage)


class PageCache(ABC, Generic[Value]):
    """Dataclasses by slug, in 64 files, so that one page costs one small read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shards: dict[str, dict[str, Any]] = {}
        self._changed: set[str] = set()

    @abstractmethod
    def revived(self, stored: Any) -> Value:
        """The value whose JSON form this is."""

    def get(self, slug: str, key: str) -> Value | None:
        value: Value | dict[str, Any] | None
        stored_key, value = self._shard(_shard_of(slug)).get(slug, (None, None))
        if stored_key != key:
            return None
        return self.revived(value) if isinstance(value, dict) else value

    def put(self, key: str, value: Value) -> None:
        name = _shard_of(value.slug)
        self._shard(name)[value.slug] = key, value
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
