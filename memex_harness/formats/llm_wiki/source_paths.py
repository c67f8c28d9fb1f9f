"""Which file of a wiki's folder a name leads to, by the paths alone."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from typing import TypeVar
from urllib.parse import unquote

from memex_harness.formats.readers import ending_of

Item = TypeVar("Item")
# OpenWiki's way to write a path from the repository's top.
REPOSITORY = "repo://"


def plain_name(name: str) -> str:
    name = re.sub(r"\?\w+=.*", "", name.replace(REPOSITORY, "/", 1) if name.startswith(REPOSITORY) else name)
    return unicodedata.normalize("NFC", unquote(name).replace("\\", "/").replace("\0", "").strip("<>`\"' "))


def paths_from(folder: str, name: str) -> list[str]:
    """From the wiki's top, from the page's folder, and from each folder between, where a vault may have its own top."""
    paths = [posixpath.normpath(name.lstrip("/")), posixpath.normpath(posixpath.join(folder, name))]
    while "/" in name and (folder := posixpath.dirname(folder)):
        paths.append(posixpath.normpath(posixpath.join(folder, name.lstrip("/"))))
    return paths


@lru_cache(maxsize=2**15)
def slug_of(name: str) -> str:
    """A file's name without its ending, letter case and punctuation."""
    stem = name.rpartition(".")[0] if ending_of(name) else name
    return "-".join(re.findall(r"[^\W_]+", stem.casefold()))


def grouped(items: Iterable[Item], keys_of: Callable[[Item], Iterable[str]]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        for key in filter(None, keys_of(item)):
            groups[key].append(item)
    return groups


class Paths:
    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    def at(self, name: str, folder: str) -> str | None:
        """What a link from a page in this folder leads to. `name` is plain."""
        paths = paths_from(folder, name)
        return next((found for end in ("", ".md") for path in paths if (found := path + end) in self._paths), None)

    def named(self, name: str) -> list[str]:
        """Those whose path ends in the name, as a wikilink finds them."""
        name = f"/{name}".casefold()
        alike = self._by_name.get(name.rpartition("/")[2].removesuffix(".md"), ())
        return [path for path in alike if f"/{path}".casefold().endswith((name, f"{name}.md"))]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _by_name(tuple(self._paths))


# Of the files, the sources and the pages, which are mostly the same at the next look.
@lru_cache(maxsize=4)
def _by_name(paths: tuple[str, ...]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for path in paths:
        groups[path.rpartition("/")[2].casefold().removesuffix(".md")].append(path)
    return groups
