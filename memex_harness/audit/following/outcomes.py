"""What can become of an issue, and the words that say why one is still open."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from memex_harness.findings import Finding
from memex_harness.languages import Message, say
from memex_harness.store.issue import Ending, Issue, Survival

if TYPE_CHECKING:
    from memex_harness.audit.following.pieces import Piece
    from memex_harness.formats.page import Page


@dataclass(frozen=True, slots=True)
class Carried:
    """The scanners still fault the sentence, but under another id."""

    finding: Finding
    # The words to go on following, if not the new finding's.
    words: str = ""


@dataclass(frozen=True, slots=True)
class Survivor:
    why: Survival
    # The issue, where its words now stand, and saying why it is still open.
    finding: Finding
    # A question for the judge that the page's own findings do not ask.
    doubt: Finding | None = None


Outcome = Ending | Carried | Survivor


def survivor(issue: Issue, why: Survival, page: "Page", piece: "Piece", doubt: Finding | None = None) -> Survivor:
    line_no = page.line_no(piece.claim.offset if piece.claim else piece.span[0])
    detail = say(page.language, "tasks.STILL_OPEN", why=Message(f"tasks.{why.name}"))
    finding = replace(issue.finding, page=page.slug, line_no=line_no, span=piece.span, detail=detail)
    return Survivor(why, finding, doubt and replace(doubt, line_no=line_no, span=piece.span))
