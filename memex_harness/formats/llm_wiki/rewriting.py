"""The edits that give a citation other lines or another file, each in the spelling that the citation has."""

import re
from dataclasses import dataclass

from memex_harness.findings import Edit
from memex_harness.formats.claims import Claim
from memex_harness.formats.llm_wiki.citations import FileCitation
from memex_harness.formats.llm_wiki.references import RANGE, Lines, references_in, spelt
from memex_harness.formats.llm_wiki.targets import Target


@dataclass(frozen=True)
class Rewriter:
    text: str
    # Synthadoc deletes a citation that is not of the shape `FILE:FIRST-LAST`.
    needs_both_ends: bool

    def with_lines(self, target: Target, ranges: list[Lines], certain: bool) -> Edit:
        """A label that gives the lines too is changed with them."""
        if not (numbers := target.reference.numbers):
            start, end = target.base + target.reference.name_end, target.span[1]
            return Edit(start, end, f":{self._spelt(target, ranges, end, end)}", certain)
        start, end = (target.base + at for at in numbers)
        new = self._spelt(target, ranges, start, end)
        if target.echo and target.echo[1] < start:
            between = self.text[target.echo[1] : start]
            return Edit(target.echo[0], end, self._spelt(target, ranges, *target.echo) + between + new, certain)
        return Edit(start, end, new, certain)

    def with_name(self, citation: FileCitation, target: Target, name: str) -> Edit | None:
        start, old = target.span[0], target.reference.name
        is_plain = self.text.startswith(old, start) and citation.form != "link" and set(name).isdisjoint("[]")
        return Edit(start, start + len(old), name, certain=False) if is_plain else None

    def cite_instead(self, claim: Claim, pn: str, source_name: str, certain: bool, keep_cited: bool) -> Edit | None:
        """`pn` is lines of the source that is called `source_name`. Only a mark can be made to name another file."""
        name = pn.rpartition(":")[0]
        lines = references_in(pn, name.__eq__)[0].ranges[0]
        citations = [each for each in claim.citations if isinstance(each, FileCitation)]
        targets = [target for each in citations for target in each.targets]
        same = [each for each in targets if each.readable and each.readable.name == source_name and each.ranges]
        if same and not keep_cited:
            return None if same[0].is_shared else self.with_lines(same[0], [lines], certain)
        last = citations[-1]
        if last.form != "mark" or not last.written.startswith("^") or not set(name).isdisjoint("[]"):
            return None
        named = f"{same[0].reference.name if same else name}:{spelt(lines)}"
        if keep_cited or len(targets) > 1:
            return Edit(last.span[1], last.span[1], f"^[{named}]", certain)
        return Edit(*last.span, f"^[{named}]", certain)

    def _spelt(self, target: Target, ranges: list[Lines], start: int, end: int) -> str:
        """In the way of the numbers that are written from `start` to `end`."""
        prefix = "L" * self.text.endswith("L", 0, start)
        dash = next((found[2] for found in RANGE.finditer(self.text, start, end) if found[2]), f"-{prefix}")
        gap = found[0] if (found := re.search("[,;，；、] ?", self.text[start:end])) else ","
        gap = f"]^[{target.reference.name}:" if self.needs_both_ends else gap + prefix
        return gap.join(
            f"{first}" + f"{dash}{last}" * (first != last or self.needs_both_ends) for first, last in ranges
        )
