"""The edits that give a citation other lines or another file, each in the spelling that the citation has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memex_harness.findings import Edit
from memex_harness.formats.claims import Claim
from memex_harness.formats.llm_wiki.citations import FileCitation
from memex_harness.formats.llm_wiki.references import RANGE, Lines, Reference
from memex_harness.formats.llm_wiki.source_files import Source
from memex_harness.formats.llm_wiki.source_text import locator
from memex_harness.formats.llm_wiki.targets import Target
from memex_harness.regex import regex
from memex_harness.text.sentences import Span

# A bare number is a line's only right after a file's name.
_BEFORE_LOCATOR = regex(r"(?<![A-Za-z\d])(?=\w)|(?<=[A-Za-z])(?=[:：]\d|#)")


@dataclass(frozen=True)
class Rewriter:
    text: str
    # Synthadoc deletes a citation that is not of the shape `FILE:FIRST-LAST`.
    needs_both_ends: bool

    def with_lines(self, target: Target, ranges: list[Lines], certain: bool) -> Edit:
        """A link's label or title that gives the lines too is changed with them."""
        if not (numbers := target.reference.numbers):
            start, end = target.base + target.reference.name_end, target.span[1]
            return Edit(start, end, f":{self._spelt(target, ranges, end, end)}", certain)
        spans = sorted({(target.base + numbers[0], target.base + numbers[1]), *self._echoes(target)})
        new, done = "", spans[0][0]
        for start, end in spans:
            if start >= done:
                new, done = new + self.text[done:start] + self._spelt(target, ranges, start, end), end
        return Edit(spans[0][0], done, new, certain)

    def _echoes(self, target: Target) -> Iterator[Span]:
        """Where its link gives the same lines or pages, outside the file's name."""
        if not target.link:
            return
        own, (start, end) = target.reference, target.link
        is_defined_apart = not start <= own.start < end
        title = own.end, (self.text + "\n").find("\n", own.end) if is_defined_apart else end
        for first, last in ((start, end), title) if is_defined_apart else ((start, own.start), title):
            for edge in _BEFORE_LOCATOR.finditer(self.text, first, last):
                echo = Reference("").located(self.text, edge.start(), last)
                if echo.numbers and (echo.ranges or echo.pages) == (own.ranges or own.pages):
                    yield echo.numbers

    def with_name(self, citation: FileCitation, target: Target, name: str) -> Edit | None:
        start, old = target.span[0], target.reference.name
        is_plain = (
            self.text.startswith(old, start)
            and citation.form != "link"
            and not target.is_shared
            and set(name).isdisjoint("[]")
        )
        return Edit(start, start + len(old), name, certain=False) if is_plain else None

    def cite_instead(
        self, claim: Claim, name: str, source: Source, lines: Lines, certain: bool, keep_cited: bool
    ) -> Edit | None:
        """`name` is what the page is to call the source."""
        cited = [
            (each, target) for each in claim.citations if isinstance(each, FileCitation) for target in each.targets
        ]
        if not cited:
            # A footnote that was never defined.
            return None
        same = next((target for _, target in cited if target.readable is source and target.ranges), None)
        last, target = cited[-1]
        # What a PDF has printed on a page need not be that page's number.
        certain &= not source.is_paged
        if same and not keep_cited:
            return None if same.is_shared else self.with_lines(same, [lines], certain)
        if not same and not keep_cited and len(cited) == 1 and lines in target.ranges:
            renamed = self.with_name(last, target, name)
            return renamed and replace(renamed, certain=certain)
        if not last.written.startswith("^[") or not set(name).isdisjoint("[]"):
            return None
        mark = f"^[{name}{self.locator(source, lines)}]"
        return (
            Edit(last.span[1], last.span[1], mark, certain)
            if keep_cited or len(cited) > 1
            else Edit(*last.span, mark, certain)
        )

    def locator(self, source: Source, lines: Lines) -> str:
        """What follows the file's name in a new mark."""
        is_short = lines[0] == lines[1] and not (source.is_paged or self.needs_both_ends)
        return f":{lines[0]}" if is_short else locator(*lines, source.is_paged)

    def _spelt(self, target: Target, ranges: list[Lines], start: int, end: int) -> str:
        """In the way of the numbers that are written from `start` to `end`."""
        prefix = "L" * self.text.endswith("L", 0, start)
        dash = next((found[2] for found in RANGE.finditer(self.text, start, end) if found[2]), f"-{prefix}")
        gap = found[0] if (found := re.search("[,;，；、] ?", self.text[start:end])) else ","
        gap = f"]^[{target.reference.name}:" if self.needs_both_ends else gap + prefix
        return gap.join(
            f"{first}" + f"{dash}{last}" * (first != last or self.needs_both_ends) for first, last in ranges
        )
