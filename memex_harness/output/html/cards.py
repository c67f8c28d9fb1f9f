"""One finding as the report's script needs it to make a card."""

import re
from dataclasses import dataclass
from typing import Literal

from memex_harness.audit.repair import Repair
from memex_harness.findings import Finding, IssueType
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.text.excerpts import close_of, opening_of
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, shorten
from memex_harness.text.quantity_comparison import mismatches
from memex_harness.text.sentences import Span
from memex_harness.text.spans import overlap
from memex_harness.text.word_diff import Wording, changes_between

Level = Literal["critical", "warning", "uncertain", "note"]
# Why the lines or paragraphs that a citation names have no text, if they have none.
Absence = Literal["", "blank", "missing"]

_LONGEST_TEXT, _AROUND_A_REPAIR = 3000, 120
_ABOUT_NUMBERS = {IssueType.WRONG_NUMBER, IssueType.WRONG_DATE}
_ABOUT_NAMES = {IssueType.WRONG_NAME, IssueType.UNKNOWN_NAME, IssueType.WRONG_SPEAKER}


@dataclass(frozen=True, slots=True)
class Card:
    id: str
    level: Level
    kind: str
    line: int
    detail: str
    content: str
    # The first of the page's sentences that it is about, and the one after the last.
    sentences: Span
    # The citation as written.
    cited: str
    absence: Absence
    suggested: str
    evidence: str
    # The words at fault in `content`, and those in their place in `evidence`, if the kind of finding tells.
    ours: list[Span]
    theirs: list[Span]
    # What `fix` does about it.
    repair: Literal["", "certain", "likely"]
    # The text as it should be: what stands before the change, the new words, and what stands after.
    repaired: list[str]


def level_of(finding: Finding) -> Level:
    """Its severity, but with `info` in two: the uncertain claims, and the notes."""
    if finding.severity != "info":
        return finding.severity
    return "uncertain" if finding.issue_type == IssueType.UNCERTAIN else "note"


def card_of(page: ScannedPage, finding: Finding, sentences: Span, repair: Repair | None, absence: Absence) -> Card:
    content = shorten(finding.content or page.text[slice(*page.line_span(finding.line_no))], _LONGEST_TEXT)
    evidence = shorten(finding.evidence, _LONGEST_TEXT).strip("… ")
    ours, theirs = _words_at_fault(finding, content, evidence)
    return Card(
        id=finding.id,
        level=level_of(finding),
        kind=finding.issue_type,
        line=finding.line_no,
        detail=finding.detail,
        content=content,
        sentences=sentences,
        cited=finding.cited_pn,
        absence=absence,
        suggested=finding.correct_pn or "",
        evidence=evidence,
        ours=ours,
        theirs=theirs,
        repair="" if not repair else "certain" if repair.certain else "likely",
        repaired=_repaired(finding, repair),
    )


def _words_at_fault(finding: Finding, content: str, evidence: str) -> tuple[list[Span], list[Span]]:
    kind = finding.issue_type
    if kind == IssueType.FORMAT_ERROR:
        return [(0, len(content))], []
    if kind == IssueType.REVERSED_NEGATION:
        return negations(content), negations(evidence)
    if kind == IssueType.NEAR_MATCH:
        ours, theirs = Wording(content), Wording(evidence)
        changes = changes_between(ours, theirs)
        return (
            [span for change in changes for span in ours.spans[slice(*change.ours)]],
            [span for change in changes for span in theirs.spans[slice(*change.theirs)]],
        )
    if kind in _ABOUT_NUMBERS:
        # Only a number in the same role is the source's wording, and not any other that stands near.
        stated = _places_of(finding.missing, content)
        pairs = ((each.stated, each.given) for each in mismatches(content, evidence))
        given = [other for own, other in pairs if other and any(overlap((own.start, own.end), at) for at in stated)]
        return stated, [(each.start, each.end) for each in given]
    return _places_of(finding.missing, content) if kind in _ABOUT_NAMES else [], []


def _places_of(words: tuple[str, ...], text: str) -> list[Span]:
    """Where each stands, but not inside a longer English word or number."""
    patterns = (re.escape(fold(word)) for word in words if word)
    patterns = (rf"(?<![a-z\d]){pattern}(?![a-z\d])" if pattern.isascii() else pattern for pattern in patterns)
    return [found.span() for pattern in patterns for found in re.finditer(pattern, fold(text))]


def _repaired(finding: Finding, repair: Repair | None) -> list[str]:
    if not repair:
        is_respelt = finding.issue_type == IssueType.FORMAT_ERROR
        return ["", finding.replacement, ""] if finding.replacement and is_respelt else []
    return [close_of(repair.before, _AROUND_A_REPAIR), repair.new, opening_of(repair.after, _AROUND_A_REPAIR)]
