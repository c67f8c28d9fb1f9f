"""What is noted when an issue opens, so that its words can later be told from others like them."""

from memex_harness.audit.following.pieces import ALIKE, SAME, PagePieces, Piece, content_terms, share_of
from memex_harness.cache import digest
from memex_harness.findings import Finding, IssueType
from memex_harness.scanners.rules import RULES
from memex_harness.store.issue import Issue
from memex_harness.store.records import Record

# These fault no sentence. Nor is it known what a plug-in's own kinds fault.
_OF_THE_PAGE = {IssueType.TIMELINE_EDITED, IssueType.HIDDEN_TEXT}
_MOST_LOOKALIKES = 40
_WORDS_DIGEST = 6


def is_followed(found: Finding | Issue) -> bool:
    return bool(found.rank) and found.issue_type in RULES and found.issue_type not in _OF_THE_PAGE


def trace_of(finding: Finding, pieces: PagePieces, words: str = "") -> Record:
    """`words` are followed in place of the finding's content. A malformed citation is followed by its sentence."""
    own = _pieces_of(finding, pieces)
    if finding.issue_type == IssueType.FORMAT_ERROR:
        words = own[0].text if own else ""
    wanted = content_terms(words or finding.content)

    def is_alike(piece: Piece) -> bool:
        could_be_a_remnant = share_of(piece.terms, wanted) >= SAME
        return share_of(wanted, piece.terms) >= ALIKE or could_be_a_remnant or cites_the_same(piece, finding)

    alike = [piece for piece in pieces.all if piece not in own and is_alike(piece)]
    alike.sort(key=lambda piece: -share_of(wanted, piece.terms))
    lookalikes = " ".join(_key_of(piece) for piece in alike[:_MOST_LOOKALIKES])
    return {"lookalikes": lookalikes} | ({"words": words} if words else {})


def without_lookalikes(issue: Issue, pieces: PagePieces) -> list[Piece]:
    """The pieces that may be what has become of the issue's words."""
    # Of twins, the lookalike is the one that is cited as the lookalike was; failing that, the one further away.
    kept = sorted(pieces.all, key=lambda piece: -abs(pieces.page.line_no(piece.span[0]) - issue.line_no))
    noted = str(issue.trace.get("lookalikes", "")).split()
    for is_same in (str.__eq__, lambda key, other: key[:_WORDS_DIGEST] == other[:_WORDS_DIGEST]):
        keys = {piece: _key_of(piece) for piece in kept} if noted else {}
        for key in list(noted):
            if found := next((piece for piece in kept if is_same(key, keys[piece])), None):
                kept.remove(found)
                noted.remove(key)
    return kept


def cites_the_same(piece: Piece, finding: Finding) -> bool:
    return piece.claim is not None and piece.claim.cited_pn == finding.cited_pn


def _key_of(piece: Piece) -> str:
    """A digest of its words, which outlives a change of markup or place, and then one of its citation."""
    return piece.digest[:_WORDS_DIGEST] + digest(piece.claim.cited_pn if piece.claim else "")[:2]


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
