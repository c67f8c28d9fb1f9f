"""The ways in which an LLM wiki page cites, as an ordered table of rules."""

import bisect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from memex_harness.formats.claims import Citation
from memex_harness.formats.llm_wiki import references
from memex_harness.formats.llm_wiki.markup import PageMarkup
from memex_harness.formats.llm_wiki.source_names import SourceNames
from memex_harness.formats.llm_wiki.targets import PageTargets, Target
from memex_harness.formats.markdown import Block
from memex_harness.formats.markup import without_code
from memex_harness.regex import regex
from memex_harness.text.sentences import Span

# A `link` is woven into the words that it covers. An `aside` is shaped like a citation and names no source.
Form = Literal["mark", "footnote", "remark", "link", "listed", "aside"]

_BETWEEN_CITATIONS = regex(r"[\s,;，、；]*")
_EMPTY_LINK = regex(r"\[`?(?P<named>[^\[\]\n`]{1,300})`?\]\(\)")
# As in a regular expression that was not set off as code.
_CHARACTER_CLASS = regex(r"(?:a-z|A-Z|0-9)+[_.-]*")


@dataclass(frozen=True, slots=True)
class FileCitation(Citation):
    """`pns` has one item: the citation as written between its brackets."""

    form: Form = "mark"
    # Empty for a footnote that is not defined.
    targets: tuple[Target, ...] = ()


class PageCitations:
    def __init__(self, slug: str, text: str, markup: PageMarkup, fields: dict[str, Any], names: SourceNames) -> None:
        self.text, self.body, self.markup, self._fields = text, markup.body, markup, fields
        self._listed, self.names = references.listed_sources(fields), names
        self.targets = PageTargets(slug, markup.shown, self._listed, names)

    @cached_property
    def all(self) -> list[FileCitation]:
        """In the page's order. Of two that overlap the outer one counts, and then the one whose rule is first."""
        uncoded, kept = without_code(self.body), list[FileCitation]()
        for citation in sorted((each for rule in RULES for each in rule(self)), key=lambda each: each.span[0]):
            start = citation.span[0]
            is_an_example = uncoded[start] == " " or uncoded.endswith("\\", 0, start)
            if not is_an_example and not (kept and start < kept[-1].span[1]):
                kept.append(citation)
        return kept

    def groups_in(self, block: Block) -> list[list[Citation]]:
        """Those that stand side by side back one claim together."""
        groups: list[list[Citation]] = []
        first, last = block.span(0, len(block.text)) if self.all else (0, 0)
        at = bisect.bisect(self.all, first, key=lambda each: each.span[1])
        for citation in self.all[at : bisect.bisect_left(self.all, last, at, key=lambda each: each.span[0])]:
            start, end = map(block.index_of, citation.span)
            if start == end or citation.form == "aside":
                continue
            if not groups or not _BETWEEN_CITATIONS.fullmatch(block.text, groups[-1][-1].end, start):
                groups.append([])
            groups[-1].append(replace(citation, start=start, end=end))
        return groups

    @cached_property
    def notes(self) -> dict[str, tuple[re.Match[str], tuple[Target, ...]]]:
        """Each footnote by its label, with what it names."""
        notes = {note["label"].lower(): note for note in reversed(self.markup.footnotes)}
        return {
            label: (note, self.keyed.get(label) or self.targets.in_note(*note.span("note")))
            for label, note in notes.items()
        }

    @cached_property
    def keyed(self) -> dict[str, tuple[Target, ...]]:
        """The header's sources by their ids."""
        return {key: self._in_header(name) for key, name in references.keyed_sources(self._fields).items()}

    @cached_property
    def listed(self) -> list[Target]:
        """The header's sources, each as a whole."""
        return [
            replace(each, reference=replace(each.reference, ranges=(), has_unreadable_lines=False))
            for name in self._listed
            for each in self._in_header(name)
        ]

    @cached_property
    def marks(self) -> list[re.Match[str]]:
        return list(references.MARK.finditer(self.body))

    def cited(self, form: Form, span: Span, written: str, targets: tuple[Target, ...]) -> FileCitation:
        return FileCitation(0, 0, span, self.text[slice(*span)], (written,), form=form, targets=targets)

    def _in_header(self, name: str) -> tuple[Target, ...]:
        return self.targets.in_header(name, max(0, self.text.find(name)))


def _marks(page: PageCitations) -> Iterator[FileCitation]:
    """`^[tea.md:7-9]`, `^[[tea.md:7]]` and `^[see [[tea]]]`; then `^[7-9]`, of the file that was named last."""
    # Whoever writes `^[1]` numbers notes, and not lines.
    numbers_notes = any(mark["inner"] == "1" for mark in page.marks)
    named: Target | None = None
    for mark in (mark for mark in page.marks if mark["inner"]):
        inner, (start, end) = mark["inner"], mark.span("inner")
        if "[" in inner:
            targets = page.targets.in_note(start, end)
        elif not (lines := references.lines_alone(inner)):
            targets = page.targets.written(inner.partition("|")[0] if mark["doubled"] else inner, start)
        elif (file := named or (page.listed[0] if len(page.listed) == 1 else None)) and not (
            numbers_notes and inner.isdigit()
        ):
            targets = (Target(replace(lines, name=file.reference.name), file.meaning, start),) * bool(file.readable)
        else:
            targets = ()
        named = targets[-1] if targets else named
        yield from [page.cited("mark", mark.span(), inner, targets)] if targets else []


def _unclosed_marks(page: PageCitations) -> Iterator[FileCitation]:
    """`^[tea.md:7`"""
    for mark in page.marks:
        if (inner := mark["unclosed"]) and (targets := page.targets.written(inner, mark.start("unclosed"))):
            yield replace(page.cited("mark", mark.span(), inner, targets), fault="unclosed", corrected=f"^[{inner}]")


def _footnotes(page: PageCitations) -> Iterator[FileCitation]:
    """`[^1]`, whose definition names a source, or whose label is the id of one in the header; and `[^tea.md:7]`."""
    for found in references.FOOTNOTE_LABEL.finditer(page.body):
        label, span, written = found["label"], found.span(), found[0][1:-1]
        note = page.notes.get(label.lower())
        targets = note[1] if note else page.keyed.get(label.lower(), ())
        named = page.targets.written(label, found.start("label")) if "." in label and not targets else ()
        if any(target.meaning.source for target in named):
            yield page.cited("mark", span, label, named)
        elif note or not _CHARACTER_CLASS.fullmatch(label):
            # A page with no footnotes of its own may copy a source's marks, or speak of them.
            is_aside = not targets and (note or (not page.notes and label in page.names.footnotes))
            yield page.cited("aside" if is_aside else "footnote", span, written, targets)


def _remarks(page: PageCitations) -> Iterator[FileCitation]:
    """`(source: tea.md)` and `[Source: [[tea]], p. 4]`. "(Source: Smith et al.)" is no promise of a file."""
    for found in references.REMARK.finditer(page.body):
        targets = page.targets.in_note(*found.span("named"))
        yield page.cited("remark" if targets else "aside", found.span(), found["named"], targets)


def _empty_links(page: PageCitations) -> Iterator[FileCitation]:
    """`[src/a.py:4-9]()`"""
    for found in _EMPTY_LINK.finditer(page.body) if "]()" in page.body else ():
        if targets := page.targets.written(found["named"], found.start("named")):
            yield page.cited("link", found.span(), found["named"], targets)


def _links(page: PageCitations) -> Iterator[FileCitation]:
    """`[Tea](../raw/tea.md#L7)`, `[Tea][1]` and `[[tea]]`, if they lead to a source or to the page that sums one up."""
    for link in page.targets.links:
        if target := page.targets.linked(link):
            label, numbers = page.text[link.span[0] + 1 : link.span[1]].partition("]")[0], target.reference.numbers
            is_in_label = numbers and numbers[0] < link.target_start and "." in label
            yield page.cited("link", link.span, label.strip("`") if is_in_label else link.target, (target,))


RULES: tuple[Callable[[PageCitations], Iterator[FileCitation]], ...] = (
    _marks,
    _unclosed_marks,
    _footnotes,
    _remarks,
    _empty_links,
    _links,
)
