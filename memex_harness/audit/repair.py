"""Chooses a page's repairs. A repair is kept only if a rescan shows its issue gone and no new one in its place."""

from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field, replace

from memex_harness.audit.rescan import Rescan, edited_findings
from memex_harness.audit.revision import Revision
from memex_harness.findings import Edit, Finding, IssueType

# An issue's first line, kind and words. Unlike its id, this outlives a change of the PN beside it.
IssueKey = tuple[int, str, str]
# Whether to make a finding's edit.
Choice = Callable[[Finding, IssueKey], bool]

_MOST_ROUNDS = 8
# The kind of repair that adds a citation, or lines to one.
ADDED = "ADDED_CITATION"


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
    # For each issue whose edit was taken back, the finding that came of it.
    refusals: dict[IssueKey, Finding] = field(default_factory=dict)

    def key(self, finding: Finding) -> IssueKey:
        return key_of(finding, self.revision.origin_of(finding.line_no))

    def fault_in_repair_of(self, finding: Finding) -> str:
        """What a scan found once its edit was made. Empty if that was not tried."""
        harm = self.refusals.get(self.key(finding))
        return f"{harm.issue_type}: {harm.detail}" if harm else ""

    def doubts(self) -> set[tuple[int, str]]:
        """The first line and the words of each claim that is uncertain."""
        return {self.key(found)[::2] for found in self.findings if found.issue_type == IssueType.UNCERTAIN}

    def issues(self) -> Counter[IssueKey]:
        return Counter(self.key(finding) for finding in self.findings if finding.rank)


def key_of(finding: Finding, first_line: int | None = None) -> IssueKey:
    return first_line or finding.line_no, finding.issue_type, finding.content


def is_certain(finding: Finding, _: IssueKey | None = None) -> bool:
    return bool(finding.edit and finding.edit.certain)


def repair(stored: str, scan: Rescan, is_chosen: Choice = is_certain) -> RepairedPage:
    """`stored` is the page with its own BOM and line endings, which are kept. The certain repairs are made first."""
    revision = Revision.of(stored)
    start = RepairedPage(revision, scan.whole(revision.text))
    page = _harmless(start, scan, lambda finding, key: is_certain(finding) and is_chosen(finding, key), certain=True)
    page = _with_those_that_follow(start, page, scan, is_chosen)

    def unproven(found: Finding) -> Finding:
        """A new place that was not cited above leaves its claim uncertain, and so is only likely."""
        is_left = found.issue_type == IssueType.WRONG_PN and is_certain(found) and is_chosen(found, page.key(found))
        return replace(found, edit=replace(found.edit, certain=False)) if is_left and found.edit else found

    page = replace(page, findings=list(map(unproven, page.findings)))
    is_left = any(not is_certain(found) and found.edit and is_chosen(found, page.key(found)) for found in page.findings)
    return _harmless(page, scan, is_chosen, certain=False) if is_left else page


def _with_those_that_follow(start: RepairedPage, page: RepairedPage, scan: Rescan, is_chosen: Choice) -> RepairedPage:
    """Some citations are known to have slipped only by those that `page` has mended, so they are made with those."""

    def new_places(of: RepairedPage) -> set[tuple[IssueKey, str | None]]:
        misplaced = (found for found in of.findings if found.issue_type == IssueType.WRONG_PN and found.edit)
        return {
            (of.key(found), found.correct_pn)
            for found in misplaced
            if not is_certain(found) and is_chosen(found, of.key(found))
        }

    made = {each.key for each in page.repairs}
    if not made or not (lost := {key for key, _ in new_places(start) - new_places(page)} - made):
        return page
    together = _harmless(start, scan, lambda _, key: key in made or key in lost, certain=False)
    if not made < {each.key for each in together.repairs}:
        return page
    return replace(together, repairs=tuple(replace(each, certain=each.key in made) for each in together.repairs))


def improve(page: RepairedPage, scan: Rescan, edits_for: Callable[[Set[int]], list[Edit]]) -> RepairedPage:
    """Makes edits that no finding asks for. None may open an issue, or put a sentence in doubt.

    `edits_for` gives them in order, but for those on the lines that it is given.
    """
    spared: set[int] = set()
    while edits := edits_for(spared):
        lines = [page.revision.line_no(edit.start) for edit in edits]
        keys = [(page.revision.origin_of(line), ADDED, "") for line in lines]
        revision = page.revision.edited(edits)
        made = _as_made(list(zip(edits, keys, strict=True)), revision.text, certain=True)
        end = replace(page, revision=revision, findings=scan.whole(revision.text), repairs=(*page.repairs, *made))
        harmed = {line for line, _, _ in end.issues() - page.issues()} | {
            line for line, _ in end.doubts() - page.doubts()
        }
        if not harmed:
            return end
        nearest = {min(lines, key=lambda line: abs(page.revision.origin_of(line) - at)) for at in harmed}
        # A footnote's definition is on no sentence's line.
        spared |= nearest - spared or set(lines)
    return page


def _harmless(start: RepairedPage, scan: Rescan, is_chosen: Choice, certain: bool) -> RepairedPage:
    """Makes the chosen edits. If one does harm, starts again without it.

    It does if it leaves its issue or opens another; and a certain one also if it cites a place and is then in doubt.
    """
    refusals: dict[IssueKey, Finding] = {}

    def is_wanted(finding: Finding, key: IssueKey) -> bool:
        return bool(finding.rank) and key not in refusals and is_chosen(finding, key)

    while True:
        end = _repaired(start, scan, is_wanted, certain)
        applied, left = [each.key for each in end.repairs[len(start.repairs) :]], end.issues()
        if not applied:
            return replace(start, refusals=refusals)
        doubts = end.doubts() if certain else ()
        harms = {key for key in applied if key in left or (key[1] == IssueType.WRONG_PN and key[::2] in doubts)}
        if not (harms := harms.union(left - start.issues())):
            return replace(end, refusals=refusals)
        for line, _, words in sorted(harms):
            about = (found for found in end.findings if end.key(found)[::2] == (line, words))
            refusals[_to_blame(applied, line, words)] = max(about, key=lambda found: found.rank)


def _to_blame(applied: list[IssueKey], line: int, words: str) -> IssueKey:
    """For a harm to these words: their own repair, or else the nearest, and on its line the one most like them."""
    from rapidfuzz import fuzz

    return min(applied, key=lambda key: (key[2] != words, abs(key[0] - line), -fuzz.ratio(key[2], words)))


def _repaired(page: RepairedPage, scan: Rescan, is_wanted: Choice, certain: bool) -> RepairedPage:
    """Edits may overlap, or uncover others, so each round applies those that stand apart and scans again."""
    for _ in range(_MOST_ROUNDS):
        wanted = {
            (found.edit, key): found
            for found in page.findings
            if found.edit and is_wanted(found, key := page.key(found))
        }
        if not (chosen := list(_apart(list(wanted), len(page.revision.text)))):
            break
        revision = page.revision.edited(edit for edit, _ in chosen)
        findings = edited_findings(
            page.revision.text, page.findings, [wanted[each] for each in chosen], revision.text, scan
        )
        page = RepairedPage(revision, findings, (*page.repairs, *_as_made(chosen, revision.text, certain)))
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
