"""The files that a stretch of an LLM wiki page names, in words or by links."""

import bisect
import posixpath
import re
from dataclasses import dataclass, replace
from functools import cached_property

from memex_harness import languages
from memex_harness.formats.llm_wiki import references
from memex_harness.formats.llm_wiki.folders import is_within
from memex_harness.formats.llm_wiki.links import Link, links_in
from memex_harness.formats.llm_wiki.references import Lines, Reference, references_in
from memex_harness.formats.llm_wiki.source_files import Source
from memex_harness.formats.llm_wiki.source_names import Meaning, SourceNames
from memex_harness.regex import regex
from memex_harness.text.sentences import Span

# Where a note turns from naming its source to quoting it or summing it up.
_NOTE_WORDS = regex(r"""\s[—–-]+\s|——|["“「\n]""")
_AROUND_NAMES = regex(
    rf"^(?:{languages.pattern('sources.LABEL')}|{languages.pattern('sources.SEE')})[:： ]"
    r"|[`<>]|\*(?!\.\w)|[.。]\s*$"
)
_AFTER_PATH = regex(r"#.*|\?\w+=.*|:\d[\d-]*$")
_PICTURE = regex(r"\.(?:png|jpe?g|gif|webp|svg)$", re.IGNORECASE)
_SITE = regex(r"[\w.-]+\.(?:com|org|net|edu|gov|io|dev|ai|cn|uk)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Target:
    """One source that a citation names."""

    reference: Reference
    meaning: Meaning
    # Where the reference's offsets count from in the page.
    base: int
    # It is written once for several citations, so other lines for one of them could be wrong for the rest.
    is_shared: bool = False
    # That of the link which names it, whose label or title may give the lines again.
    link: Span | None = None

    @property
    def readable(self) -> Source | None:
        """The first, if it leads to several."""
        return next((source for source in self.meaning.sources if source.text), None)

    @property
    def is_missing(self) -> bool:
        return not self.meaning.source and not self.meaning.is_out_of_reach

    @property
    def is_unchecked(self) -> bool:
        return not self.readable and not self.is_missing

    @property
    def ranges(self) -> tuple[Lines, ...]:
        """The lines, or of a PDF the pages, that can be looked up."""
        if not (source := self.readable) or self.meaning.is_summary:
            return ()
        if source.is_paged:
            # Higher numbers are those that a journal printed.
            fits = all(0 < first <= last <= source.line_count for first, last in self.reference.pages)
            return self.reference.pages if fits else ()
        return self.reference.ranges if source.has_cited_lines else ()

    @property
    def span(self) -> Span:
        return self.base + self.reference.start, self.base + self.reference.end


class PageTargets:
    def __init__(self, slug: str, shown: str, listed: list[str], names: SourceNames) -> None:
        """`listed` are the sources in the page's header."""
        self._text, self._listed, self._names, self._folder = shown, tuple(listed), names, posixpath.dirname(slug)

    @cached_property
    def links(self) -> list[Link]:
        return links_in(self._text)

    def written(self, words: str, base: int) -> tuple[Target, ...]:
        """By words that are nothing but names and locators."""
        return tuple(Target(each, self._meaning(each.name), base) for each in references_in(words, self._is_source))

    def in_header(self, name: str, at: int) -> tuple[Target, ...]:
        """What a header lists and is not here was seldom made up: it is a title, or a file that was not kept."""
        found = self.written(name, at) or (Target(Reference(name, (), 0, len(name), len(name)), Meaning(), at),)

        def checked(target: Target) -> Target:
            meaning = Meaning(out_of_reach="is not among the sources") if target.is_missing else target.meaning
            return replace(target, meaning=meaning, is_shared=True)

        return tuple(map(checked, found))

    def in_note(self, start: int, end: int) -> tuple[Target, ...]:
        """By a footnote or a remark, which may go on in prose."""
        first, last = (bisect.bisect_left(self.links, at, key=lambda link: link.span[0]) for at in (start, end))
        links = self.links[first:last]
        if links and links[0].span[0] == start:
            return tuple(target for link in links if (target := self.linked(link, end, is_citation=link is links[0])))
        words = _NOTE_WORDS.search(self._text, start + 1, links[0].span[0] if links else end)
        for stop in (words.start() if words else links[0].span[0] if links else end, end):
            found = self.written(_AROUND_NAMES.sub(lambda mark: " " * len(mark[0]), self._text[start:stop]), start)
            if found := tuple(each for each in found if each.meaning.source or _is_a_path(each.reference.name)):
                return found
            if found := tuple(target for link in links if (target := self.linked(link, end))):
                return found
        return ()

    def linked(self, link: Link, stop: int = 0, is_citation: bool = False) -> Target | None:
        """Its locator may be in its target, in its label, or after it as far as `stop`."""
        name, start = _AFTER_PATH.sub("", link.target), link.target_start
        name = link.target if references.URL.match(name) else name
        if not name or _PICTURE.search(name) or not (meaning := self._behind(name, is_citation)):
            return None
        whole = Reference(name, (), start, start + len(name), start + len(link.target))
        reference = whole.located(self._text, whole.name_end, whole.end)
        if reference.numbers:
            return Target(reference, meaning, 0, link.is_shared, link.span)
        label = _in_label(self._text, link, whole)
        reference = label if label.numbers else whole.located(self._text, link.span[1], stop)
        return Target(
            replace(reference, end=whole.end), meaning, 0, link.is_shared and not reference.numbers, link.span
        )

    def _behind(self, name: str, is_citation: bool) -> Meaning | None:
        """Most links lead to other pages, or to the web. One that is written as a citation may name any source."""
        linked = self._names.linked(name, self._folder)
        if is_citation:
            return linked or self._meaning(name)
        if linked:
            return linked if linked.source else None
        if not references.looks_like_a_file(name) or references.URL.match(name):
            return None
        paths = [posixpath.normpath(posixpath.join(start, name.lstrip("/"))) for start in ("", self._folder)]
        is_inside = any(folder and is_within(path, folder) for path in paths for folder in self._names.folders.sources)
        return self._meaning(name) if is_inside and not self._meaning(name).page else None

    def _is_source(self, name: str) -> bool:
        meaning = self._meaning(name)
        return meaning.source is not None or (meaning.is_out_of_reach and references.looks_like_a_file(name))

    def _meaning(self, name: str) -> Meaning:
        return self._names.meaning(name, self._folder, self._listed)


def _in_label(text: str, link: Link, whole: Reference) -> Reference:
    """As in `[lines 7-9](tea.md)` and `[tea.md:7-9](tea.md)`."""
    start = link.span[0] + 1
    end = text.find("]", start)
    # A locator opens the label, or follows a word of it.
    starts = (start + found.start() for found in re.finditer(r"^|[ :：#,，(（]", text[start:end]))
    located = (whole.located(text, at, end) for at in starts if text[at] not in ":：" or "." in text[start:at])
    return next((each for each in located if each.numbers and not text[each.end : end].strip(")）`")), whole)


def _is_a_path(name: str) -> bool:
    """Of a name in prose that is no source's: whether its writer meant a file by it."""
    is_one_word = " " not in name and not _SITE.fullmatch(name)
    return is_one_word or "/" in name.partition(" ")[0] or name.lower().endswith((".pdf", ".md", ".txt"))
