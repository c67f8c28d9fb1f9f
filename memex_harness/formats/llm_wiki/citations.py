"""The citations of an LLM wiki page: marks, footnotes, links into the sources, and the page's own `sources:`."""

import bisect
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from memex_harness.formats.claims import Citation
from memex_harness.formats.llm_wiki import references
from memex_harness.formats.llm_wiki.folders import is_within
from memex_harness.formats.llm_wiki.links import Link, links_in
from memex_harness.formats.llm_wiki.markup import LITERAL, PageMarkup
from memex_harness.formats.llm_wiki.references import Reference, references_in
from memex_harness.formats.llm_wiki.source_files import Source
from memex_harness.formats.llm_wiki.source_names import Meaning, SourceNames
from memex_harness.formats.markdown import Block
from memex_harness.text.sentences import Span

Form = Literal["mark", "unclosed mark", "footnote", "link", "listed"]

_MAY_CITE = re.compile(r"\^|[(\[（【](?:[Ss]|来源|出处)")
_BETWEEN_CITATIONS = re.compile(r"[\s,;，、；]*")
_NOTE_WORDS = re.compile(r"""\s[—–-]+\s|——|["“「]""")
# As in a regular expression that was not set off as code.
_CHARACTER_CLASS = re.compile(r"(?:a-z|A-Z|0-9)+[_.-]*")
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Target:
    """One file that a citation names."""

    reference: Reference
    meaning: Meaning
    # Where the reference's offsets count from in the page.
    base: int
    # It is written once for several links, so other lines for one of them could be wrong for the rest.
    is_shared: bool = False

    @property
    def readable(self) -> Source | None:
        return source if (source := self.meaning.source) and source.text else None

    @property
    def is_unchecked(self) -> bool:
        return not self.readable and (self.meaning.is_out_of_reach or self.meaning.source is not None)

    @property
    def ranges(self) -> tuple[references.Lines, ...]:
        """Those that can be looked up."""
        source = self.readable
        return self.reference.ranges if source and source.has_cited_lines else ()

    @property
    def span(self) -> Span:
        return self.base + self.reference.start, self.base + self.reference.end


@dataclass(frozen=True, slots=True)
class FileCitation(Citation):
    """`pns` has one item: the citation as written between its brackets."""

    form: Form = "mark"
    # Empty for a footnote that is not defined.
    targets: tuple[Target, ...] = ()


class PageCitations:
    def __init__(self, slug: str, text: str, markup: PageMarkup, listed: list[str], names: SourceNames) -> None:
        """`listed` is the page's `sources:`."""
        self._text, self._markup, self._listed, self._names = text, markup, tuple(listed), names
        self._may_define_links = "]:" in markup.prose
        self._folder, self._source_folders = posixpath.dirname(slug), names.folders.sources
        holds_sources = any(is_within(folder, self._folder) for folder in self._source_folders)
        self._own_folder = ("#",) if holds_sources else ("#", f"/{self._folder}/")

    def groups_in(self, block: Block) -> list[list[Citation]]:
        """Those that stand side by side back one claim together."""
        groups: list[list[Citation]] = []
        if not _MAY_CITE.search(block.text) and not self._links_within(block):
            return groups
        for citation in sorted([*self._marks_in(block), *self._links_in(block)], key=lambda each: each.start):
            if groups and citation.start < groups[-1][-1].end:
                continue
            if groups and _BETWEEN_CITATIONS.fullmatch(block.text, groups[-1][-1].end, citation.start):
                groups[-1].append(citation)
            else:
                groups.append([citation])
        return groups

    @cached_property
    def notes(self) -> dict[str, tuple[re.Match[str], tuple[Target, ...]]]:
        """Each footnote by its label, with what it names."""
        return {note["label"].lower(): (note, self._named_in(note)) for note in reversed(self._markup.footnotes)}

    @cached_property
    def listed(self) -> list[Target]:
        """A title, or another page, is something that the page may rest on and we cannot check."""
        targets = []
        for name in self._listed:
            at = max(0, self._text.find(name))
            found = references_in(name, self._is_source) or [Reference(name, (), 0, len(name), len(name))]
            for each in (replace(each, ranges=(), has_unreadable_lines=False) for each in found):
                meaning = self._meaning(each.name)
                is_a_file = references.looks_like_a_file(each.name) and not self._names.is_page(each.name)
                targets.append(
                    Target(
                        each,
                        meaning
                        if meaning.source or is_a_file
                        else Meaning(out_of_reach="is not the name of a file here"),
                        at,
                    )
                )
        return targets

    def _marks_in(self, block: Block) -> Iterator[FileCitation]:
        for found in LITERAL.finditer(block.text):
            kind, span = None if found["ticks"] else found.lastgroup, block.span(*found.span())
            if kind == "label":
                yield from self._footnote(found, block)
            elif kind and (targets := self._targets(found[kind], block.offset(found.start(kind)))):
                form: Form = "unclosed mark" if kind == "unclosed" else "mark"
                # "(Source: Smith et al.)" is no promise of a file.
                if kind != "named" or any(target.meaning.source or "/" in target.reference.name for target in targets):
                    yield FileCitation(*found.span(), span, found[0], (found[kind],), form=form, targets=targets)

    def _footnote(self, found: re.Match[str], block: Block) -> Iterator[FileCitation]:
        label, span = found["label"], block.span(*found.span())
        footnote = FileCitation(*found.span(), span, found[0], (found[0][1:-1],), form="footnote")
        if note := self.notes.get(label.lower()):
            # One that names no source is a plain footnote.
            yield from [replace(footnote, targets=note[1])] if note[1] else []
            return
        targets = self._targets(label, block.offset(found.start("label"))) if "." in label else ()
        if any(target.meaning.source for target in targets):
            # Models also write a mark with its caret inside the bracket.
            yield replace(footnote, pns=(label,), form="mark", targets=targets)
        elif not _CHARACTER_CLASS.fullmatch(label):
            yield footnote

    def _links_within(self, block: Block) -> list[tuple[Span, Target]]:
        # The parser notes no link whose target has a space, or is defined apart.
        if not (block.links or "](" in block.text or self._may_define_links) or not self._links:
            return []
        first = bisect.bisect(self._links, block.offset(0), key=lambda link: link[0][1])
        return self._links[
            first : bisect.bisect(self._links, block.offset(len(block.text) - 1), key=lambda link: link[0][0])
        ]

    def _links_in(self, block: Block) -> Iterator[FileCitation]:
        for span, target in self._links_within(block):
            start, end = map(block.index_of, span)
            if start < end:
                written = self._text[slice(*target.span)]
                yield FileCitation(
                    start, end, span, self._text[slice(*span)], (written,), form="link", targets=(target,)
                )

    @cached_property
    def _all_links(self) -> list[Link]:
        return links_in(self._markup.prose)

    @cached_property
    def _links(self) -> list[tuple[Span, Target]]:
        found = ((link.span, self._linked(link)) for link in self._all_links if not self._leads_to_a_page(link))
        return [(span, target) for span, target in found if target]

    def _leads_to_a_page(self, link: Link) -> bool:
        """As most links do, so it is worth telling quickly."""
        return not link.is_wikilink and link.target.startswith(self._own_folder) and ".." not in link.target

    def _linked(self, link: Link, is_citation: bool = False) -> Target | None:
        """Most links lead to other pages, or to the web. In a footnote, `is_citation`, any may name a source."""
        written = link.target
        name = re.sub(r"#.*|:\d[\d-]*$", "", written)
        if not name or _PICTURE.search(name) or (references.URL.match(name) and not is_citation):
            return None
        paths = [posixpath.normpath(posixpath.join(start, name.lstrip("/"))) for start in ("", self._folder)]
        is_inside = any(folder and is_within(path, folder) for path in paths for folder in self._source_folders)
        if linked := self._names.linked(name, self._folder):
            meaning = linked
        elif is_citation or (is_inside and references.looks_like_a_file(name)):
            meaning = self._meaning(name)
            if not meaning.source and self._names.is_page(name):
                meaning = Meaning(out_of_reach="is not the name of a file here")
        else:
            return None
        # Where all that is not a page is a source, a link to one is as often a pointer.
        if meaning.source and not is_citation and not posixpath.dirname(meaning.source.path):
            return None
        lines = references_in(f"x.md{written[len(name) :]}", bool)[0].ranges
        return Target(Reference(name, lines, 0, len(name), len(written)), meaning, link.target_start, link.is_shared)

    def _named_in(self, note: re.Match[str]) -> tuple[Target, ...]:
        start, end = note.span("note")
        first, last = (bisect.bisect_left(self._all_links, at, key=lambda link: link.span[0]) for at in (start, end))
        links = self._all_links[first:last]
        if links and links[0].span[0] == start:
            return tuple(target for link in links if (target := self._linked(link, is_citation=link is links[0])))
        words = _NOTE_WORDS.search(note.string, start + 1, end)
        for stop in (words.start() if words else end, end):
            written = re.sub(r"^(?i:sources?|see|来源|出处|参?见)[:： ]|[`<>*]", _blank, note.string[start:stop])
            written = re.sub(r"[.。]$", "", written.rstrip())
            found = self._targets(written, start)
            # Of a note in prose, only a name that is one word, or a source's, is taken for a file's.
            if found := tuple(each for each in found if each.meaning.source or _is_a_path(each.reference.name)):
                return found
        return tuple(target for link in links if (target := self._linked(link)))

    def _targets(self, written: str, base: int) -> tuple[Target, ...]:
        return tuple(Target(each, self._meaning(each.name), base) for each in references_in(written, self._is_source))

    def _is_source(self, name: str) -> bool:
        meaning = self._meaning(name)
        return meaning.source is not None or (meaning.is_out_of_reach and references.looks_like_a_file(name))

    def _meaning(self, name: str) -> Meaning:
        return self._names.meaning(name, self._folder, self._listed)


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _is_a_path(name: str) -> bool:
    return " " not in name or "/" in name.partition(" ")[0] or name.lower().endswith((".pdf", ".md", ".txt"))
