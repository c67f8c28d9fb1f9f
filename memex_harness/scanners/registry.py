"""Runs scanners over a page, and makes one finding of each fault."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memex_harness.cache import digest
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.findings import SEVERITIES, Finding, IssueType
from memex_harness.scanners.base import Evidence, PageScanner
from memex_harness.text.normalise import units
from memex_harness.text.spans import overlap

if TYPE_CHECKING:
    from memex_harness.formats.page import Page


class ScannerRegistry:
    """Where two scanners fault the same words, the one registered first is heard."""

    def __init__(self, scanners: Iterable[PageScanner] = ()) -> None:
        self._scanners: dict[str, PageScanner] = {}
        for scanner in scanners:
            self.register(scanner)

    def register(self, scanner: PageScanner) -> None:
        if scanner.name in self._scanners:
            raise HarnessError(f"two scanners are named {scanner.name}")
        self._scanners[scanner.name] = scanner

    def __iter__(self) -> Iterator[PageScanner]:
        return iter(self._scanners.values())

    def __len__(self) -> int:
        return len(self._scanners)

    def scan(
        self, page: "Page", evidence: Evidence, earlier: Iterable[Finding] = ()
    ) -> tuple[list[Finding], list[Problem]]:
        """The findings in line order, those of `earlier` scanners among them, and the scanners that failed."""
        return _findings_and_problems([*earlier, *itertools.chain.from_iterable(self.reports(page, evidence))])

    def reports(self, page: "Page", evidence: Evidence) -> Iterator[Sequence[Finding | Problem]]:
        """Runs one scanner at each step, and gives its findings or else why it failed."""
        for scanner in self:
            try:
                yield [_stamped(finding, page, scanner) for finding in scanner.scan(page, evidence)]
            except Exception as error:
                yield [Problem(str(page.path or page.slug), f"scanner {scanner.name} failed: {cause_of(error)}")]


def scan_together(
    scans: Iterable[tuple[ScannerRegistry, "Page", Evidence]],
) -> list[tuple[list[Finding], list[Problem]]]:
    """As `ScannerRegistry.scan` of each page, but one scanner reads all the pages before the next starts."""
    reports = [scanners.reports(page, evidence) for scanners, page, evidence in scans]
    by_scanner = list(itertools.zip_longest(*reports, fillvalue=()))
    return [_findings_and_problems([each for step in by_scanner for each in step[at]]) for at in range(len(reports))]


def _findings_and_problems(reported: list[Finding | Problem]) -> tuple[list[Finding], list[Problem]]:
    findings = [each for each in reported if not isinstance(each, Problem)]
    return list(_with_ids(_one_for_each_fault(findings))), [each for each in reported if isinstance(each, Problem)]


def _stamped(finding: Finding, page: "Page", scanner: PageScanner) -> Finding:
    if finding.severity not in SEVERITIES:
        raise HarnessError(f"severity {finding.severity!r} is none of {', '.join(SEVERITIES)}")
    # Copying is slow, so only a finding that its scanner may give again is copied.
    own = replace(finding) if finding.scanner or finding.page != page.slug else finding
    own.page, own.scanner, own.issue_type, own.id = page.slug, scanner.name, str(finding.issue_type), ""
    return own


def _one_for_each_fault(findings: list[Finding]) -> list[Finding]:
    # An issue outranks a doubt, which outranks a remark.
    def precedence(finding: Finding) -> tuple[bool, bool]:
        return not finding.rank, not (finding.rank or finding.doubt)

    lines: dict[int, list[Finding]] = {}
    for finding in sorted(findings, key=precedence):
        kept = lines.setdefault(finding.line_no, [])
        if not any(_is_same_fault(finding, other) for other in kept):
            kept.append(finding)
    in_order = (kept for _, kept in sorted(lines.items()))
    return [each for kept in in_order for each in (sorted(_filled_in(kept), key=_place_in_line) if kept[1:] else kept)]


def _filled_in(findings: list[Finding]) -> Iterator[Finding]:
    """A placeholder, and the PN that another scanner found for it, are one fault."""
    blank = [finding for finding in findings if not finding.cited_pn]
    placeholders = [finding for finding in blank if finding.issue_type == IssueType.FORMAT_ERROR]
    located = [finding for finding in blank if finding.issue_type == IssueType.WRONG_PN and finding.correct_pn]
    if len(placeholders) == len(located) == 1:
        found = located[0]
        edit = replace(found.edit, certain=False) if found.edit else None
        yield replace(placeholders[0], correct_pn=found.correct_pn, evidence=found.evidence, edit=edit)
        findings = [finding for finding in findings if finding not in (placeholders[0], found)]
    yield from findings


def _place_in_line(finding: Finding) -> int:
    return finding.edit.start if finding.edit else finding.span[1] if finding.span else 0


def _is_same_fault(one: Finding, other: Finding) -> bool:
    if one.scanner == other.scanner:
        return False
    if one.span and other.span:
        return overlap(one.span, other.span)
    same_citation = not (one.cited_pn and other.cited_pn) or one.cited_pn == other.cited_pn
    return one.issue_type == other.issue_type and same_citation


def finding_id(page: str, issue_type: str, content: str, cited_pn: str, twin: int = 1) -> str:
    """It outlives moved lines, markup and punctuation. Twins are told apart by their order."""
    # A malformed citation is at fault in its very punctuation.
    words = content if issue_type == IssueType.FORMAT_ERROR else " ".join(units(content))
    return digest(digest(page, issue_type, words, cited_pn), str(twin))[:12]


def _with_ids(findings: list[Finding]) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for finding in findings:
        named = finding.page, finding.issue_type, finding.content, finding.cited_pn
        seen[first := finding_id(*named)] += 1
        own = replace(finding) if finding.id else finding
        own.id = first if seen[first] == 1 else finding_id(*named, seen[first])
        yield own
