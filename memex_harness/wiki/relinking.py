"""Where a judge's rewrite corrects a name that was a link, links the new name to its own page."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from memex_harness.findings import Edit
from memex_harness.regex import regex
from memex_harness.text.normalise import unit_spans, units

_LINK = regex(r"\[\[(?P<linked>[^\[\]|\\\n]+)(?:\\?\|[^\[\]\n]+)?\]\]|\[[^\[\]\n]+\]\((?P<path>[^()\s:#]+\.md)\)")
_NO_PLACE_FOR_A_LINK = regex(r"\[\[.*?\]\]|\[[^\[\]]*\](?:\([^()]*\))?|`[^`]*`")
# In words, or Chinese characters.
_LONGEST_NAME = 12


class Relinker:
    def __init__(self, slugs: Iterable[str]) -> None:
        self._slugs = slugs

    def relinked(self, edit: Edit, text: str, slug: str) -> Edit:
        """`text` is that of the page `slug`, before the edit."""
        old, new = text[edit.start : edit.end], edit.new
        # In a table's row, a bare bar would end the cell.
        bar = "\\|" if text[text.rfind("\n", 0, edit.start) + 1 :].lstrip(" >").startswith("|") else "|"
        for lost in (link for link in _LINK.finditer(old) if link[0] not in edit.new):
            new = self._with_link_like(lost, new, slug, bar)
        return replace(edit, new=new)

    def _with_link_like(self, lost: re.Match[str], new: str, slug: str, bar: str) -> str:
        """To the longest name that has come in, of a page in the same folder as the one that was linked."""
        target = PurePosixPath(lost["linked"] or lost["path"])
        stem = target.name.removesuffix(".md")
        folders = {page.parent for page in self._by_name.get(_key(stem), ())}
        plain = _NO_PLACE_FOR_A_LINK.sub(lambda found: " " * len(found[0]), new)
        spans, said = unit_spans(plain), f" {_key(lost.string)} "
        for size in range(_LONGEST_NAME, 0, -1):
            for (start, _), (_, end) in zip(spans, spans[size - 1 :], strict=False):
                words = new[start:end]
                if words != plain[start:end] or "*" in words or "|" in words or f" {_key(words)} " in said:
                    continue
                pages = [page for page in self._by_name.get(_key(words), ()) if page.parent in folders]
                if len(pages) == 1 and str(pages[0]) != slug and len(words) > 1:
                    written = str(target.with_name(pages[0].name + target.name[len(stem) :]))
                    return new[:start] + _link(words, written, bar, like=lost) + new[end:]
        return new

    @cached_property
    def _by_name(self) -> dict[str, list[PurePosixPath]]:
        found: dict[str, list[PurePosixPath]] = {}
        for page in map(PurePosixPath, self._slugs):
            found.setdefault(_key(page.name), []).append(page)
        return found


def _key(name: str) -> str:
    return " ".join(units(name.replace("_", " ").replace("-", " ")))


def _link(words: str, target: str, bar: str, like: re.Match[str]) -> str:
    if like["path"]:
        return f"[{words}]({target.replace(' ', '%20')})"
    return f"[[{words}]]" if target == words else f"[[{target}{bar}{words}]]"
