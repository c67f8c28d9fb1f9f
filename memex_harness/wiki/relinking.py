"""Where a judge's rewrite corrects a name that was a link, links the new name to its own page."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from memex_harness.findings import Edit
from memex_harness.regex import regex
from memex_harness.text.normalise import units

_LINK = regex(r"\[\[(?P<linked>[^\[\]|\\\n]+)(?:\\?\|[^\[\]\n]+)?\]\]|\[[^\[\]\n]+\]\((?P<path>[^()\s:#]+\.md)\)")
# In characters: how much of the text on each side of a link tells its place.
_AROUND = 4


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
        """Only words in the link's very place are a name for sure: others may spell a page's name by chance."""
        before, after = lost.string[: lost.start()][-_AROUND:], lost.string[lost.end() :][:_AROUND]
        pattern = rf"{re.escape(before) or '^'}([^\[\]*`|\n]{{2,}}?){re.escape(after) or '$'}"
        target = PurePosixPath(lost["linked"] or lost["path"])
        stem = target.name.removesuffix(".md")
        folders = {page.parent for page in self._by_name.get(_key(stem), ())}
        for found in re.finditer(pattern, new):
            pages = [page for page in self._by_name.get(_key(found[1]), ()) if page.parent in folders]
            if len(pages) == 1 and str(pages[0]) != slug and found[0] not in lost.string:
                written = str(target.with_name(pages[0].name + target.name[len(stem) :]))
                return new[: found.start(1)] + _link(found[1], written, bar, like=lost) + new[found.end(1) :]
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
