"""What can become of an issue, and the words that say why one is still open."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from memex_harness.findings import Finding
from memex_harness.store.issue import Ending, Issue, Survival
from memex_harness.text.language import say

if TYPE_CHECKING:
    from memex_harness.audit.following.pieces import Piece
    from memex_harness.formats.page import Page

_WHY = {
    Survival.UNCITED: (
        "the words are still there, now with no citation of their own; cite what backs them, or remove them",
        "这段话还在，只是没有了自己的引注；请引能支持它的段落，或删去",
    ),
    Survival.HIDDEN: (
        "the words are still there, in a place that is not checked; bring them back and back them, or remove them",
        "这段话还在，只是挪到了不受核查的地方；请放回正文并给出依据，或删去",
    ),
    Survival.PADDED: (
        "the edit changed what stands around these words, but they are still not backed; back them, or remove them",
        "改动只是在这段话前后添了文字或标记，它本身仍无依据；请给出依据，或删去",
    ),
    Survival.SPREAD: (
        "many paragraphs are cited now, and none backs these words; cite just the one that does, or remove them",
        "现在引了许多段落，却没有一段支持这段话；请只引真正支持它的段落，或删去",
    ),
    Survival.ECHOED: (
        "the timeline's entry only repeats these words and names no source; add one that does, or remove them",
        "时间线里的条目只是重复这段话，没有注明来源；请另加一条注明来源的条目，或删去",
    ),
    Survival.DOUBTED: (
        "after the edit it is uncertain whether these words are backed, so the issue waits for a judge or a person",
        "改动之后仍不能确定这段话有依据，等待复核",
    ),
    Survival.RETYPED: (
        "the page is no longer typed as an article, but still has these words; restore its type, or remove them",
        "页面已不再是条目类型，这段话却还在；请恢复页面类型，或删去这段话",
    ),
}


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
    en, zh = _WHY[why]
    line_no = page.line_no(piece.claim.offset if piece.claim else piece.span[0])
    detail = say(page.language, en=f"Still open: {en}.", zh=f"仍未解决：{zh}。")
    finding = replace(issue.finding, page=page.slug, line_no=line_no, span=piece.span, detail=detail)
    return Survivor(why, finding, doubt and replace(doubt, line_no=line_no, span=piece.span))
