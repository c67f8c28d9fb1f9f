"""Chooses a page's repairs. A repair is kept only if a rescan shows its issue gone and no new one in its place."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from memex_harness.audit.revision import Revision
from memex_harness.findings import Edit, Finding, IssueType

# Scans a text of the page. It raises if the scan is incomplete.
Scan = Callable[[str], list[Finding]]
# An issue's first line, kind and words. Unlike its id, this outlives a change of the PN beside it.
_Key = tuple[int, str, str]

_MOST_ROUNDS = 8


@dataclass(frozen=True)
class Repaired:
    revision: Revision
    # The findings that the text still has.
    findings: list[Finding]
    applied: list[_Key] = field(default_factory=list)

    def key(self, finding: Finding) -> _Key:
        return self.revision.origin_of(finding.line_no), finding.issue_type, finding.content

    def issues(self) -> Counter[_Key]:
        return Counter(self.key(finding) for finding in self.findings if finding.rank)


def repair(stored: str, scan: Scan, likely: bool = False) -> Repaired:
    """`stored` is the page with its own BOM and line endings, which are kept."""
    revision = Revision.of(stored)
    # A citation that becomes readable may prove wrong. That is no harm done, so these go first and set the baseline.
    page = _harmless(Repaired(revision, scan(revision.text)), scan, likely, formats_only=True)
    page = _harmless(page, scan, likely=False, formats_only=False)
    return _harmless(page, scan, likely=True, formats_only=False) if likely else page


def _harmless(start: Repaired, scan: Scan, likely: bool, formats_only: bool) -> Repaired:
    """Repairs all it can; wherever that did harm, starts again and leaves that line alone."""
    spared: set[int] = set()

    def is_wanted(finding: Finding, line: int) -> bool:
        is_sure_enough = finding.edit is not None and (likely or finding.edit.certain)
        is_due = finding.issue_type == IssueType.FORMAT_ERROR or not formats_only
        return bool(finding.rank) and is_sure_enough and is_due and line not in spared

    while True:
        end = _repaired(start, scan, is_wanted)
        applied, left = end.applied[len(start.applied) :], end.issues()
        if not applied:
            return start
        touched = {line for line, _, _ in applied}
        harms = {key for key in applied if key in left}.union(() if formats_only else left - start.issues())
        if not harms:
            return end
        spared |= {line if line in touched else min(touched, key=lambda at: abs(at - line)) for line, _, _ in harms}


def _repaired(page: Repaired, scan: Scan, is_wanted: Callable[[Finding, int], bool]) -> Repaired:
    """Edits may overlap, or uncover others, so each round applies those that stand apart and scans again."""
    for _ in range(_MOST_ROUNDS):
        wanted = [finding for finding in page.findings if is_wanted(finding, page.key(finding)[0])]
        chosen = list(
            _apart([(found.edit, page.key(found)) for found in wanted if found.edit], len(page.revision.text))
        )
        if not chosen:
            break
        revision = page.revision.edited(edit for edit, _ in chosen)
        page = Repaired(revision, scan(revision.text), [*page.applied, *(key for _, key in chosen)])
    return page


def _apart(edits: list[tuple[Edit, _Key]], length: int) -> Iterator[tuple[Edit, _Key]]:
    """Two that only touch are not apart either: both may add the same PN."""
    done = -1
    for edit, key in sorted(edits, key=lambda pair: pair[0].start):
        if done < edit.start <= edit.end <= length:
            done = edit.end
            yield edit, key
