"""Chooses a page's repairs. A repair is kept only if a rescan shows its issue gone and no new one in its place."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memex_harness.audit.revision import Revision
from memex_harness.findings import Edit, Finding

# Scans a text of the page. It raises if the scan is incomplete.
Scan = Callable[[str], list[Finding]]
# An issue's first line, kind and words. Unlike its id, this outlives a change of the PN beside it.
IssueKey = tuple[int, str, str]
# Whether to make a finding's edit.
Choice = Callable[[Finding, IssueKey], bool]

_MOST_ROUNDS = 8
# The kind of a made-up finding that carries an edit which no real one asks for.
_WISH = "WISH"


@dataclass(frozen=True, slots=True)
class Repair:
    key: IssueKey
    # Whether plain `fix` makes it.
    certain: bool
    # The line or lines as they read afterwards: the new text, and what stands on each side of it.
    before: str
    new: str
    after: str


@dataclass(frozen=True)
class RepairedPage:
    revision: Revision
    # The findings that the text still has.
    findings: list[Finding]
    repairs: tuple[Repair, ...] = ()

    def key(self, finding: Finding) -> IssueKey:
        return key_of(finding, self.revision.origin_of(finding.line_no))

    def issues(self) -> Counter[IssueKey]:
        return Counter(self.key(finding) for finding in self.findings if finding.rank)


def key_of(finding: Finding, first_line: int | None = None) -> IssueKey:
    return first_line or finding.line_no, finding.issue_type, finding.content


def is_certain(finding: Finding, _: IssueKey | None = None) -> bool:
    return bool(finding.edit and finding.edit.certain)


def repair(stored: str, scan: Scan, is_chosen: Choice = is_certain) -> RepairedPage:
    """`stored` is the page with its own BOM and line endings, which are kept. The certain repairs are made first."""
    revision = Revision.of(stored)
    start = RepairedPage(revision, scan(revision.text))
    page = _harmless(start, scan, lambda finding, key: is_certain(finding) and is_chosen(finding, key), certain=True)
    is_left = any(not is_certain(found) and found.edit and is_chosen(found, page.key(found)) for found in page.findings)
    return _harmless(page, scan, is_chosen, certain=False) if is_left else page


def improve(page: RepairedPage, scan: Scan, edits_for: Callable[[str], list[Edit]]) -> RepairedPage:
    """Makes edits that no finding asks for, under the same rule: none may open an issue."""

    def wishes(revision: Revision) -> Iterator[Finding]:
        for edit in edits_for(revision.text):
            line_no = revision.line_no(edit.start)
            yield Finding(
                page="", issue_type=_WISH, severity="warning", line_no=line_no, content="", detail="", edit=edit
            )

    def is_wish(finding: Finding, _: IssueKey | None = None) -> bool:
        return finding.issue_type == _WISH

    start = replace(page, findings=[*page.findings, *wishes(page.revision)])
    end = _harmless(start, lambda text: [*scan(text), *wishes(Revision.of(text))], is_wish, certain=False)
    return replace(end, findings=[finding for finding in end.findings if not is_wish(finding)])


def _harmless(start: RepairedPage, scan: Scan, is_chosen: Choice, certain: bool) -> RepairedPage:
    """Makes the chosen edits. If one leaves its issue or opens another, starts again without that line's edits."""
    spared: set[int] = set()

    def is_wanted(finding: Finding, key: IssueKey) -> bool:
        return bool(finding.rank) and key[0] not in spared and is_chosen(finding, key)

    while True:
        end = _repaired(start, scan, is_wanted, certain)
        applied, left = [each.key for each in end.repairs[len(start.repairs) :]], end.issues()
        if not applied:
            return start
        touched = {line for line, _, _ in applied}
        harms = {key for key in applied if key in left}.union(left - start.issues())
        if not harms:
            return end
        spared |= {line if line in touched else min(touched, key=lambda at: abs(at - line)) for line, _, _ in harms}


def _repaired(page: RepairedPage, scan: Scan, is_wanted: Choice, certain: bool) -> RepairedPage:
    """Edits may overlap, or uncover others, so each round applies those that stand apart and scans again."""
    for _ in range(_MOST_ROUNDS):
        edits = [
            (found.edit, key) for found in page.findings if found.edit and is_wanted(found, key := page.key(found))
        ]
        if not (chosen := list(_apart(edits, len(page.revision.text)))):
            break
        revision = page.revision.edited(edit for edit, _ in chosen)
        page = RepairedPage(revision, scan(revision.text), (*page.repairs, *_as_made(chosen, revision.text, certain)))
    return page


def _apart(edits: list[tuple[Edit, IssueKey]], length: int) -> Iterator[tuple[Edit, IssueKey]]:
    """Two that only touch are not apart either: both may add the same PN."""
    done = -1
    for edit, key in sorted(edits, key=lambda pair: pair[0].start):
        if done < edit.start <= edit.end <= length:
            done = edit.end
            yield edit, key


def _as_made(edits: list[tuple[Edit, IssueKey]], edited: str, certain: bool, reach: int = 400) -> Iterator[Repair]:
    growth = 0
    for edit, key in edits:
        start = edit.start + growth
        end = start + len(edit.new)
        before, after = edited[max(0, start - reach) : start], edited[end : end + reach]
        yield Repair(key, certain, before.rpartition("\n")[2], edit.new, after.partition("\n")[0])
        growth += len(edit.new) - (edit.end - edit.start)
