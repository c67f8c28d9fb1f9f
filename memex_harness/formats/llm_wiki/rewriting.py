"""The edits that give a citation other lines."""

import re

from memex_harness.findings import Edit
from memex_harness.formats.claims import Claim
from memex_harness.formats.llm_wiki.citations import FileCitation, Target
from memex_harness.formats.llm_wiki.claims import FileClaim
from memex_harness.formats.llm_wiki.references import Lines, references_in, spelt
from memex_harness.formats.llm_wiki.source_text import lines_of

# The share of a claim that lines must hold to be written into its citation.
_SURELY_HELD = 0.6
# Lines that are closer than this make one range.
_GAP = 3
_MOST_RANGES = 4


def with_lines(text: str, target: Target, ranges: list[Lines], certain: bool) -> Edit:
    """In the spelling that the citation has."""
    start, end = target.base + target.reference.name_end, target.span[1]
    written = text[start:end]
    opening = re.match(r"[:#]?", written)
    prefix = "L" if written[1:2] == "L" and opening and opening[0] else ""
    lines = ",".join(f"{prefix}{first}" + f"-{prefix}{last}" * (first != last) for first, last in ranges)
    return Edit(start, end, f"{opening[0] if opening and opening[0] else ':'}{lines}", certain)


def cite_instead(text: str, claim: Claim, pn: str, source_name: str, certain: bool, keep_cited: bool) -> Edit | None:
    """`pn` is lines of the source that is called `source_name`. Only a mark can be made to name another file."""
    name = pn.rpartition(":")[0]
    lines = references_in(pn, name.__eq__)[0].ranges[0]
    citations = [each for each in claim.citations if isinstance(each, FileCitation)]
    targets = [target for each in citations for target in each.targets]
    same = [each for each in targets if each.readable and each.readable.name == source_name and each.ranges]
    if same and not keep_cited:
        return None if same[0].is_shared else with_lines(text, same[0], [lines], certain)
    last = citations[-1]
    if last.form != "mark" or not last.written.startswith("^") or not set(name).isdisjoint("[]"):
        return None
    named = f"{same[0].reference.name if same else name}:{spelt(lines)}"
    if keep_cited or len(targets) > 1:
        return Edit(last.span[1], last.span[1], f"^[{named}]", certain)
    return Edit(*last.span, f"^[{named}]", certain)


def added_lines(text: str, sourced: FileClaim) -> list[Edit]:
    """For each file that a mark names without lines, those that hold the claim, if they plainly do."""
    marks = [each for each in sourced.claim.citations if isinstance(each, FileCitation) and each.form == "mark"]
    if not marks or not sourced.claim.text or sourced.shares.own < _SURELY_HELD:
        return []
    edits = []
    picked = [sourced.corpus[at] for at in sorted(sourced.picked)]
    for target in (target for mark in marks for target in mark.targets):
        source, end = target.readable, target.span[1]
        if not source or not source.has_cited_lines or target.reference.ranges or text[end] not in "],;，；、)）】":
            continue
        ranges: list[Lines] = []
        for first, last in (lines_of(paragraph) for paragraph in picked if paragraph.chapter == source.name):
            ranges.append((ranges.pop()[0] if ranges and first - ranges[-1][1] <= _GAP else first, last))
        if 0 < len(ranges) <= _MOST_RANGES and not target.reference.has_unreadable_lines:
            edits.append(with_lines(text, target, ranges, certain=True))
    return edits
