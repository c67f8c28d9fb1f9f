"""The findings of a page after some repairs. Where it is safe, only the paragraphs that they touch are scanned."""

import bisect
import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.regex import regex
from memex_harness.text.normalise import units
from memex_harness.text.sentences import Span
from memex_harness.text.spans import blanked

# It raises if the scan is incomplete.
Scan = Callable[[str], list[Finding]]
# Markup whose meaning depends on other paragraphs: fences, HTML, footnotes, definitions and indented text.
_NEEDS_CONTEXT = regex(r"```|~~~|:::|%%|<[!a-z]|\[\^|\]:|\]\[|\A\n*(?:    |\t)")


class Rescan(NamedTuple):
    # With verdicts and dismissals applied.
    whole: Scan
    # By the built-in scanners alone. None if plug-ins must see each text.
    part: Scan | None = None


def edited_findings(old: str, findings: list[Finding], mended: list[Finding], new: str, scan: Rescan) -> list[Finding]:
    """`new` is `old` with the edits of the `mended` findings, which are in order."""
    edits = [found.edit for found in mended if found.edit]
    growths = [0, *itertools.accumulate(len(edit.new) - edit.end + edit.start for edit in edits)]

    def moved(offset: int) -> int:
        return offset + growths[bisect.bisect(edits, offset, key=lambda edit: edit.end)]

    def shifted(found: Finding) -> Finding:
        edit = found.edit and replace(found.edit, start=moved(found.edit.start), end=moved(found.edit.end))
        return replace(found, edit=edit, span=found.span and (moved(found.span[0]), moved(found.span[1])))

    zones = [(0, split_frontmatter(old)[1]), *sorted({_paragraphs_of(old, found) for found in mended})]
    keeps_lines = all(edit.new.count("\n") == old.count("\n", edit.start, edit.end) for edit in edits)
    if not scan.part or not keeps_lines or any(_NEEDS_CONTEXT.search(old[start:end]) for start, end in zones[1:]):
        return scan.whole(new)
    touched, gone = {found.line_no for found in mended}, set(map(id, mended))
    others = [found for found in findings if id(found) not in gone]
    # Their claims were held to these very places already, and had no fault.
    if all(map(_only_respells, mended)) and not any(found.rank and found.line_no in touched for found in others):
        return list(map(shifted, others))
    ends = itertools.accumulate((moved(end) for _, end in zones), max)
    between = zip(ends, [*(moved(start - 1) + 1 for start, _ in zones[1:]), len(new)], strict=True)
    lines = {line for start, end in zones[1:] for line in _lines_of(old, start, end)}
    fresh = [found for found in scan.part(blanked(new, between, keep_lines=True)) if found.line_no in lines]
    # A new issue may be one that was dismissed, and one that has gone unasked may rest on a verdict.
    if _issues(fresh) != _issues([found for found in findings if found.line_no in lines]) - _issues(mended):
        return scan.whole(new)
    kept = (shifted(found) for found in findings if found.line_no not in lines)
    return sorted([*kept, *fresh], key=lambda found: found.line_no)


def _only_respells(found: Finding) -> bool:
    """Whether its edit writes the same citation in its right form, with no other words."""
    is_of_form = found.issue_type == IssueType.FORMAT_ERROR and found.edit and found.edit.new == found.replacement
    return bool(is_of_form) and units(found.replacement or "") == units(found.cited_pn.replace(",", " "))


def _paragraphs_of(text: str, found: Finding) -> Span:
    """From one empty line to another, around the finding's words and its edit."""
    offsets = [*(found.span or ()), *((found.edit.start, found.edit.end) if found.edit else ())]
    end = text.find("\n\n", max(offsets))
    return text.rfind("\n\n", 0, min(offsets)) + 1, len(text) if end < 0 else end


def _lines_of(text: str, start: int, end: int) -> range:
    return range(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 2)


def _issues(findings: list[Finding]) -> Counter[tuple[int, str, str]]:
    return Counter((found.line_no, found.issue_type, found.content) for found in findings if found.rank)
