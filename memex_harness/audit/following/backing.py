"""Decides whether the words that an edit has left of an issue are backed where they now stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.following.matching import is_doubt
from memex_harness.audit.following.pieces import ALIKE, SAME, PagePieces, Piece, content_terms, share_of
from memex_harness.audit.following.retrial import NotTried, Retrial, what_is_left
from memex_harness.audit.rulings import ruling_on
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.base import WikiFormat
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.index.corpus import text_of
from memex_harness.store.issue import Issue, Survival
from memex_harness.store.verdicts import Verdicts
from memex_harness.text.normalise import size_in_words, units
from memex_harness.text.sentences import quotation_spans
from memex_harness.text.spans import overlap
from memex_harness.text.terms import terms

# More paragraphs than this hold most claims' words by chance.
_MOST_PARAGRAPHS = 3
# In UTF-8, which says about as much in either language.
_BYTES_OF_A_PARAGRAPH = 1200
# These fault a sentence as a whole, so a doubt about it is the same fault. The others fault one detail.
_OF_THE_WHOLE = {IssueType.NOT_IN_CORPUS, IssueType.WRONG_PN, IssueType.UNBACKED_CLAIM, IssueType.PARTLY_BACKED}
# Fewer words than this make no statement of their own.
SHORTEST_PART = 3


@dataclass(frozen=True)
class Unbacked:
    why: Survival
    piece: Piece
    doubt: Finding | None = None


class Backing:
    """For one text of one page, whose `findings` have the verdicts applied."""

    def __init__(self, auditor: Auditor, verdicts: Verdicts, pieces: PagePieces, findings: Sequence[Finding]) -> None:
        self._auditor, self._verdicts, self.pieces, self._findings = auditor, verdicts, pieces, findings

    def fault_in(self, issue: Issue, piece: Piece, is_alone: bool) -> Unbacked | None:
        if piece.is_hidden:
            return Unbacked(Survival.HIDDEN, piece)
        if self.is_held_to_timeline(issue):
            return self._fault_against_timeline(issue, piece)
        if piece.claim:
            return self._fault_if_cited(issue, piece, self._sourced[piece.claim])
        return self._fault_if_uncited(issue, piece, is_alone)

    def _fault_if_uncited(self, issue: Issue, piece: Piece, is_alone: bool) -> Unbacked | None:
        """A sentence needs no citation of its own if the next one plainly backs it too."""
        before, after = self.pieces.claims_beside(piece)
        # A citation covers what stands before it, and what comes after only within one sentence.
        claim = after or (None if is_alone else before)
        sourced = self._sourced.get(claim) if claim else None
        given = terms(text_of(sourced.paragraphs)) if sourced else set()
        left = what_is_left(issue.words, piece.text, given)
        if not is_alone and (size_in_words(left) < SHORTEST_PART or content_terms(left) <= given):
            return None
        is_quote = bool(issue.quote_type and quotation_spans(piece.text))
        is_plausible = claim and sourced and 0 < len(sourced.paragraphs) <= _MOST_PARAGRAPHS
        is_plausible = is_plausible and share_of(content_terms(left), given) >= ALIKE
        if claim and is_plausible and not self._retrial.of_cited(left, claim, as_quote=is_quote):
            return None
        return Unbacked(Survival.UNCITED, piece)

    def _fault_if_cited(self, issue: Issue, piece: Piece, sourced: SourcedClaim) -> Unbacked | None:
        claim, finding = sourced.claim, issue.finding
        if finding.issue_type == IssueType.FORMAT_ERROR:
            return None
        if not sourced.paragraphs:
            return Unbacked(Survival.UNCITED, piece)
        only = _narrowed(issue, sourced, self._auditor.format)
        given = terms(text_of([each for each in sourced.paragraphs if not only or each.pn in only]))
        if _is_done_as_told(issue, claim, self._auditor.format) or _is_rid_of_the_unbacked(issue, piece, given):
            return None
        left = what_is_left(issue.words, piece.text, given)
        if self._is_still_as_judged(issue, piece, left):
            return Unbacked(Survival.PADDED, piece)
        is_a_quote = bool(finding.quote_type) and is_quoted(left, claim)
        if is_a_quote and self._is_true_quote(issue, left, claim):
            return None
        # A misquote that stands as it was is held to its very words, though it might pass as a paraphrase.
        fault = self._retrial.of_cited(left, claim, only, as_quote=is_a_quote and units(left) == units(issue.words))
        return self._weighed(issue, piece, fault, Survival.SPREAD if only else Survival.PADDED)

    def _is_still_as_judged(self, issue: Issue, piece: Piece, left: str) -> bool:
        """A verdict is lost when the text around its claim changes, and the scan alone would pass the claim."""
        finding = issue.finding
        if finding.scanner != "judge" and finding.issue_type != IssueType.PARTLY_BACKED:
            return False
        if piece.claim and piece.claim.cited_pn != finding.cited_pn:
            return False
        has_its_words = "".join(units(" ".join(finding.missing) or issue.words)) in "".join(units(left))
        return has_its_words and not self._was_cleared(piece)

    def _is_true_quote(self, issue: Issue, left: str, claim: Claim) -> bool:
        """As it was; or as it is now, where the edit has put words back in it."""
        now = [quote.text for quote in claim.quotes if share_of(content_terms(left), content_terms(quote.text)) >= SAME]
        tried = [left, *(now if issue.issue_type == IssueType.NEAR_MATCH else [])]
        return any(not self._retrial.of_cited(words, claim, as_quote=True) for words in tried)

    def _fault_against_timeline(self, issue: Issue, piece: Piece) -> Unbacked | None:
        there = [sourced for claim, sourced in self._sourced.items() if overlap(claim.span, piece.span)]
        given = terms(" ".join(sourced.given for sourced in there))
        traced = [each for each in there if isinstance(each, TimelineClaim)]
        lacked_an_entry = issue.issue_type == IssueType.UNBACKED_CLAIM
        if lacked_an_entry and any(each.is_sourced for each in traced):
            return None
        left = what_is_left(issue.words, piece.text, given)
        is_echoed = any(each.echo for each in traced) and units(left) == units(issue.words)
        if lacked_an_entry and is_echoed and not self._was_cleared(piece):
            return Unbacked(Survival.ECHOED, piece)
        if there and _is_rid_of_the_unbacked(issue, piece, given):
            return None
        try:
            fault = self._retrial.of_uncited(left)
        except NotTried:
            # The page has lost its timeline.
            return Unbacked(Survival.HIDDEN, piece)
        return self._weighed(issue, piece, fault, Survival.PADDED if there else Survival.HIDDEN)

    def _weighed(self, issue: Issue, piece: Piece, retried: Finding | None, why: Survival) -> Unbacked | None:
        """Puts the retrial together with what the scanners and the judges say of the piece as it stands."""
        standing = self.pieces.findings_over(piece, self._findings)
        doubt = next(filter(is_doubt, standing), None)
        if not retried and not doubt:
            return None
        if not any(each.rank or is_doubt(each) for each in standing) and self._was_cleared(piece):
            return None
        if doubt and why == Survival.PADDED and _is_only_recited(issue, piece):
            # The retrial lacks the sentences before the claim, so it is harsher than the scan.
            return Unbacked(Survival.DOUBTED, piece)
        if retried and retried.rank:
            return Unbacked(why, piece)
        confirmed_as = {each.doubt.issue_type for each in (retried, doubt) if each and each.doubt}
        finding = issue.finding
        if finding.issue_type not in _OF_THE_WHOLE | confirmed_as and not finding.quote_type:
            return None
        return Unbacked(Survival.DOUBTED, piece, None if doubt else retried)

    def _was_cleared(self, piece: Piece) -> bool:
        """By a judge or a person."""
        there = (each for each in self._checked if each.place and overlap(each.place[1].claim.span, piece.span))
        rulings = (ruling_on(each, self._verdicts) for each in there)
        return any(ruling and ruling.outcome == "cleared" for ruling in rulings)

    def is_checked(self, piece: Piece) -> bool:
        """Not if it cites something that cannot be looked up just now."""
        return not piece.claim or piece.claim in self._sourced

    def is_held_to_timeline(self, issue: Issue) -> bool:
        cites_nothing = not issue.finding.cited_pn and issue.issue_type != IssueType.FORMAT_ERROR
        return cites_nothing and self._auditor.format.keeps_timeline(self.pieces.page.text)

    @cached_property
    def _sourced(self) -> dict[Claim, SourcedClaim]:
        return {sourced.claim: sourced for sourced in self._auditor.format.sourced_claims(self.pieces.page)}

    @cached_property
    def _checked(self) -> list[CheckedClaim]:
        page = self.pieces.page
        return self._auditor.checked_claims(self._auditor.scan_text(page.slug, page.text))

    @cached_property
    def _retrial(self) -> Retrial:
        return Retrial(self._auditor, self._verdicts, self.pieces.page)


def is_quoted(words: str, claim: Claim) -> bool:
    return share_of(content_terms(words), content_terms(" ".join(quote.text for quote in claim.quotes))) >= SAME


def _is_done_as_told(issue: Issue, claim: Claim, wiki: WikiFormat) -> bool:
    """The task named the repair, and nobody is to be blamed for making it."""
    finding = issue.finding
    if finding.issue_type not in (IssueType.WRONG_PN, IssueType.PARTLY_BACKED) or "words" in issue.trace:
        return False
    is_of_a_pn_alone = finding.issue_type == IssueType.WRONG_PN and finding.support is None and not finding.quote_type
    has_dropped_it = claim.cited_pn != finding.cited_pn and all(pn in finding.cited_pn for pn in claim.pns)
    advised, cited = ({each.pn for each in wiki.paragraphs_at(at or "")} for at in (finding.correct_pn, claim.cited_pn))
    return bool(advised & cited) or (is_of_a_pn_alone and has_dropped_it)


def _is_only_recited(issue: Issue, piece: Piece) -> bool:
    is_cited_anew = piece.claim is not None and piece.claim.cited_pn != issue.finding.cited_pn
    return is_cited_anew and issue.issue_type in _OF_THE_WHOLE and units(piece.text) == units(issue.words)


def _is_rid_of_the_unbacked(issue: Issue, piece: Piece, given: set[str]) -> bool:
    """Whether the edit took out much of what the evidence lacks. What remains is a new claim, for the scan."""
    unbacked = content_terms(issue.words) - given
    return bool(unbacked) and share_of(unbacked, piece.terms) < SAME


def _narrowed(issue: Issue, sourced: SourcedClaim, wiki: WikiFormat) -> list[str]:
    """Of a citation that the edit has spread over many paragraphs, the one that holds most of the words."""
    if len(sourced.paragraphs) <= _MOST_PARAGRAPHS or sourced.claim.cited_pn == issue.finding.cited_pn:
        return []
    # A few lines of code, or of a list, are one passage.
    passages = wiki.paragraphs_at(sourced.claim.cited_pn)
    text = text_of(passages)
    is_short = len(passages) <= _MOST_PARAGRAPHS and len(text.encode()) <= _BYTES_OF_A_PARAGRAPH
    if is_short and all(paragraph.text in text for paragraph in sourced.paragraphs):
        return []
    wanted = content_terms(issue.words)
    return [max(sourced.paragraphs, key=lambda paragraph: len(wanted & terms(paragraph.text))).pn]
