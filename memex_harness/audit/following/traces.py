"""What is noted when an issue opens, so that its words can later be told from others like them."""

from collections import Counter

from memex_harness.audit.following.pieces import ALIKE, PagePieces, Piece, content_terms, share_of
from memex_harness.findings import Finding, IssueType
from memex_harness.scanners.rules import RULES
from memex_harness.store.issue import Issue
from memex_harness.store.records import Record

# These fault no sentence. Nor is it known what a plug-in's own kinds fault.
_OF_THE_PAGE = {IssueType.TIMELINE_EDITED, IssueType.HIDDEN_TEXT}
_MOST_LOOKALIKES = 40


def is_followed(found: Finding | Issue) -> bool:
    return bool(found.rank) and found.issue_type in RULES and found.issue_type not in _OF_THE_PAGE


def trace_of(finding: Finding, pieces: PagePieces, words: str = "") -> Record:
    """`words` are followed in place of the finding's content. A malformed citation is followed by its sentence."""
    own = _pieces_of(finding, pieces)
    if finding.issue_type == IssueType.FORMAT_ERROR:
        words = own[0].text if own else ""
    wanted = content_terms(words or finding.content)
    alike = [
        piece
        for piece in pieces.all
        if piece not in own and (share_of(wanted, piece.terms) >= ALIKE or cites_the_same(piece, finding))
    ]
    alike.sort(key=lambda piece: -share_of(wanted, piece.terms))
    lookalikes = " ".join(piece.key for piece in alike[:_MOST_LOOKALIKES])
    return {"lookalikes": lookalikes} | ({"words": words} if words else {})


def without_lookalikes(issue: Issue, pieces: PagePieces) -> list[Piece]:
    """The pieces that may be what has become of the issue's words."""
    left = Counter(str(issue.trace.get("lookalikes", "")).split())
    finding, kept = issue.finding, []

    # Of twins, the one that is cited as it was has not been edited; failing that, the one further away.
    def is_surely_another(piece: Piece) -> tuple[bool, int]:
        distance = abs(pieces.page.line_no(piece.span[0]) - finding.line_no)
        return cites_the_same(piece, finding), distance

    for piece in sorted(pieces.all, key=is_surely_another, reverse=True):
        if left[piece.key]:
            left[piece.key] -= 1
        else:
            kept.append(piece)
    return kept


def cites_the_same(piece: Piece, finding: Finding) -> bool:
    return piece.claim is not None and piece.claim.cited_pn == finding.cited_pn


def _pieces_of(finding: Finding, pieces: PagePieces) -> list[Piece]:
    if finding.span:
        return pieces.at(finding.span)
    line_no = pieces.page.line_no
    on_its_line = [
        piece
        for piece in pieces.all
        if piece.claim and any(line_no(citation.span[0]) == finding.line_no for citation in piece.claim.citations)
    ]
    named = [
        piece
        for piece in on_its_line
        if piece.claim and finding.content in (piece.text, *(citation.written for citation in piece.claim.citations))
    ]
    return (named or on_its_line)[:1]
