"""Decides what has become of an open issue that the scanners no longer report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.following.matching import Matching, is_as_recorded, is_doubt
from memex_harness.audit.following.outcomes import Carried, Outcome, Survivor, survivor
from memex_harness.audit.following.pieces import ALIKE, MOVED, SAME, PagePieces, Piece, content_terms, overlap, share_of
from memex_harness.audit.following.retrial import NotTried, Retrial, what_is_left
from memex_harness.audit.following.traces import cites_the_same, is_followed, without_lookalikes
from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.brain.entries import parse_brain_page
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.index.corpus import text_of
from memex_harness.store.issue import Ending, Issue, Survival
from memex_harness.store.verdicts import Verdicts
from memex_harness.text.normalise import size_in_words, units
from memex_harness.text.sentences import quotation_spans
from memex_harness.text.terms import terms

# More paragraphs than this hold most claims' words by chance.
_MOST_PARAGRAPHS = 3
_SHORTEST_PART = 3
# These fault a sentence as a whole, so a doubt about it is the same fault. The others fault one detail.
_OF_THE_WHOLE = {IssueType.NOT_IN_CORPUS, IssueType.WRONG_PN, IssueType.UNBACKED_CLAIM, IssueType.PARTLY_BACKED}


@dataclass(frozen=True)
class _Unbacked:
    why: Survival
    piece: Piece
    doubt: Finding | None = None


class Follower:
    """For one text of one page. `result` has its findings with the verdicts applied."""

    def __init__(self, auditor: Auditor, verdicts: Verdicts, result: PageResult, text: str, matching: Matching) -> None:
        self._auditor, self._verdicts, self._result, self._text = auditor, verdicts, result, text
        self._findings = matching.standing
        self._unrecorded = [each for each in matching.standing if each.rank and each.id not in matching.records]
        # Two issues of one kind with the same words cannot both live on in one piece.
        self._taken: set[tuple[str, str, Piece]] = set()

    @cached_property
    def pieces(self) -> PagePieces:
        return PagePieces(self._auditor.format.page(self._result.slug, self._text))

    def outcome_of(self, issue: Issue) -> Outcome | None:
        """None if that cannot be settled now."""
        if issue.record.get("scanner") in self._auditor.settings.scan.disabled:
            return Ending.SCANNER_OFF
        is_of_form = issue.issue_type == IssueType.FORMAT_ERROR
        if not is_followed(issue) or not content_terms(issue.words) or (is_of_form and "words" not in issue.trace):
            is_untouched = is_as_recorded(issue, self._result) or not issue.words
            is_untouched |= is_of_form and issue.record["content"] in self._text
            return Ending.RETRACTED if is_untouched else Ending.RESCAN
        candidates = self._candidates(issue)
        if not (run := self.run_of(issue, candidates)):
            return self._replaced(issue, candidates)
        return self._outcome_in(issue, run)

    def arrival_of(self, issue: Issue) -> Outcome | None:
        """For an issue whose words have left their page, and may have come to this one. None if they have not."""
        issue = replace(issue, record=issue.record | {"trace": issue.trace | {"lookalikes": ""}})
        run = self.run_of(issue)
        held = set().union(*(piece.terms for piece in run))
        return self._outcome_in(issue, run) if share_of(content_terms(issue.words), held) >= MOVED else None

    def _outcome_in(self, issue: Issue, run: list[Piece]) -> Outcome | None:
        self._taken.update((issue.issue_type, issue.words, piece) for piece in run)
        if any(piece.claim and piece.claim not in self._sourced for piece in run):
            return None
        if carried := self._carried(issue, run):
            return carried
        if self._is_untouched(issue, run):
            return Ending.RETRACTED
        try:
            faults = [fault for piece in run if (fault := self._fault_in(issue, piece, len(run) == 1))]
        except NotTried:
            return None
        if faults:
            fault = min(faults, key=lambda fault: fault.why == Survival.DOUBTED)
            return self.surviving(issue, fault.why, fault.piece, fault.doubt)
        return Ending.RECITED if _has_its_words(issue, run) and not _was_unquoted(issue, run) else Ending.REWORDED

    def run_of(self, issue: Issue, candidates: Sequence[Piece] | None = None) -> list[Piece]:
        """The pieces in which the issue's words live on."""
        if not is_followed(issue):
            return []
        finding, among = issue.finding, self._candidates(issue) if candidates is None else candidates
        unbacked = content_terms(" ".join(finding.missing))
        return self.pieces.holding(content_terms(issue.words), unbacked, among, finding.line_no)

    def surviving(self, issue: Issue, why: Survival, piece: Piece, doubt: Finding | None = None) -> Survivor:
        return survivor(issue, why, self.pieces.page, piece, doubt)

    def _candidates(self, issue: Issue) -> list[Piece]:
        # In a timeline the words are evidence, or a correction that quotes them.
        entries = self._entries if self._is_held_to_timeline(issue) else []
        return [
            piece
            for piece in without_lookalikes(issue, self.pieces)
            if (issue.issue_type, issue.words, piece) not in self._taken
            and not any(overlap(piece.span, span) for span in entries)
        ]

    def _replaced(self, issue: Issue, candidates: Sequence[Piece]) -> Outcome:
        """The words are gone. Has a new sentence taken their place, and is that any better?"""
        finding, wanted = issue.finding, content_terms(issue.words)
        new = [
            piece
            for piece in candidates
            if (cites_the_same(piece, finding) and issue.trace)
            or (not piece.is_hidden and share_of(wanted, piece.terms) >= ALIKE)
        ]
        if issue.issue_type != IssueType.FORMAT_ERROR and (successor := self._successor(issue, new)):
            return Carried(successor)
        return Ending.REWORDED if new else Ending.REMOVED

    def _carried(self, issue: Issue, run: list[Piece]) -> Carried | None:
        if not (successor := self._successor(issue, run)):
            return None
        # Or padding would stay when the new fault is mended.
        added = size_in_words(successor.content) - size_in_words(issue.words)
        is_padded = added > _SHORTEST_PART or ("words" in issue.trace and added > 0)
        return Carried(successor, issue.words if is_padded else "")

    def _successor(self, issue: Issue, run: Sequence[Piece]) -> Finding | None:
        """A new finding about the same words. A citation's form, a quote and the claim around it are faulted apart."""
        is_of_form = issue.issue_type == IssueType.FORMAT_ERROR
        for piece in run:
            is_quoted = issue.quote_type and piece.claim and _is_quoted(issue.words, piece.claim)
            for finding in self._over(piece, self._unrecorded):
                is_apart = (finding.issue_type == IssueType.FORMAT_ERROR) != is_of_form
                is_apart |= bool(is_quoted) and not finding.quote_type and finding.support is not None
                if is_followed(finding) and not is_apart:
                    self._unrecorded.remove(finding)
                    return finding
        return None

    def _is_untouched(self, issue: Issue, run: list[Piece]) -> bool:
        """Whether it is the checker or the source that has changed, and not the page."""
        if issue.record.get("survives"):
            return False
        if is_as_recorded(issue, self._result):
            return True
        # The first release kept no digest of the page.
        is_cited_so = all(cites_the_same(piece, issue.finding) for piece in run) or self._is_held_to_timeline(issue)
        return not issue.trace and is_cited_so and _has_its_words(issue, run) and not _was_unquoted(issue, run)

    def _fault_in(self, issue: Issue, piece: Piece, is_alone: bool) -> _Unbacked | None:
        if piece.is_hidden:
            return _Unbacked(Survival.HIDDEN, piece)
        if self._is_held_to_timeline(issue):
            return self._fault_against_timeline(issue, piece)
        if piece.claim:
            return self._fault_if_cited(issue, piece, self._sourced[piece.claim])
        return self._fault_if_uncited(issue, piece, is_alone)

    def _fault_if_uncited(self, issue: Issue, piece: Piece, is_alone: bool) -> _Unbacked | None:
        """A sentence needs no citation of its own if the next one plainly backs it too."""
        before, after = self.pieces.claims_beside(piece)
        # A citation covers what stands before it, and what comes after only within one sentence.
        claim = after or (None if is_alone else before)
        sourced = self._sourced.get(claim) if claim else None
        given = terms(text_of(sourced.paragraphs)) if sourced else set()
        left = what_is_left(issue.words, piece.text, given)
        if not is_alone and (size_in_words(left) < _SHORTEST_PART or content_terms(left) <= given):
            return None
        is_quote = bool(issue.quote_type and quotation_spans(piece.text))
        is_plausible = claim and sourced and 0 < len(sourced.paragraphs) <= _MOST_PARAGRAPHS
        is_plausible = is_plausible and share_of(content_terms(left), given) >= ALIKE
        if claim and is_plausible and not self._retrial.of_cited(left, claim, as_quote=is_quote):
            return None
        return _Unbacked(Survival.UNCITED, piece)

    def _fault_if_cited(self, issue: Issue, piece: Piece, sourced: SourcedClaim) -> _Unbacked | None:
        claim, finding = sourced.claim, issue.finding
        if finding.issue_type == IssueType.FORMAT_ERROR:
            return None
        if not sourced.paragraphs:
            return _Unbacked(Survival.UNCITED, piece)
        only = _narrowed(issue, sourced)
        given = terms(text_of([each for each in sourced.paragraphs if not only or each.pn in only]))
        if _is_done_as_told(issue, claim) or _is_rid_of_the_unbacked(issue, piece, given):
            return None
        left = what_is_left(issue.words, piece.text, given)
        if finding.quote_type and _is_quoted(left, claim) and self._is_true_quote(issue, left, claim):
            return None
        fault = self._retrial.of_cited(left, claim, only)
        return self._weighed(issue, piece, fault, Survival.SPREAD if only else Survival.PADDED)

    def _is_true_quote(self, issue: Issue, left: str, claim: Claim) -> bool:
        """As it was; or as it is now, where the edit has put words back in it."""
        now = [quote.text for quote in claim.quotes if share_of(content_terms(left), content_terms(quote.text)) >= SAME]
        tried = [left, *(now if issue.issue_type == IssueType.NEAR_MATCH else [])]
        return any(not self._retrial.of_cited(words, claim, as_quote=True) for words in tried)

    def _fault_against_timeline(self, issue: Issue, piece: Piece) -> _Unbacked | None:
        there = [sourced for claim, sourced in self._sourced.items() if overlap(claim.span, piece.span)]
        given = terms(" ".join(sourced.given for sourced in there))
        if there and _is_rid_of_the_unbacked(issue, piece, given):
            return None
        try:
            fault = self._retrial.of_uncited(what_is_left(issue.words, piece.text, given))
        except NotTried:
            # The page has lost its timeline.
            return _Unbacked(Survival.HIDDEN, piece)
        return self._weighed(issue, piece, fault, Survival.PADDED if there else Survival.HIDDEN)

    def _weighed(self, issue: Issue, piece: Piece, retried: Finding | None, why: Survival) -> _Unbacked | None:
        """Puts the retrial together with what the scanners and the judges say of the piece as it stands."""
        standing = self._over(piece, self._findings)
        doubt = next(filter(is_doubt, standing), None)
        if not retried and not doubt:
            return None
        if not any(each.rank or is_doubt(each) for each in standing) and self._was_cleared(piece):
            return None
        if retried and retried.rank:
            return _Unbacked(why, piece)
        confirmed_as = {each.doubt.issue_type for each in (retried, doubt) if each and each.doubt}
        finding = issue.finding
        if finding.issue_type not in _OF_THE_WHOLE | confirmed_as and not finding.quote_type:
            return None
        return _Unbacked(Survival.DOUBTED, piece, None if doubt else retried)

    def _was_cleared(self, piece: Piece) -> bool:
        """By a judge or a person, for a piece with no finding left."""
        return any(finding.rank or is_doubt(finding) for finding in self._over(piece, self._unruled))

    def _over(self, piece: Piece, findings: Iterable[Finding]) -> list[Finding]:
        def is_over(finding: Finding) -> bool:
            if finding.span or not piece.claim:
                return bool(finding.span and overlap(finding.span, piece.span))
            lines = {self.pieces.page.line_no(citation.span[0]) for citation in piece.claim.citations}
            return finding.line_no in lines and finding.cited_pn in piece.claim.cited_pn

        return list(filter(is_over, findings))

    def _is_held_to_timeline(self, issue: Issue) -> bool:
        cites_nothing = not issue.finding.cited_pn and issue.issue_type != IssueType.FORMAT_ERROR
        return cites_nothing and self._auditor.format.keeps_timeline(self._text)

    @cached_property
    def _sourced(self) -> dict[Claim, SourcedClaim]:
        return {sourced.claim: sourced for sourced in self._auditor.format.sourced_claims(self.pieces.page)}

    @cached_property
    def _entries(self) -> list[tuple[int, int]]:
        return [(entry.span.start, entry.span.end) for entry in parse_brain_page(self._text).timeline_entries]

    @cached_property
    def _unruled(self) -> list[Finding]:
        return self._auditor.scan_text(self._result.slug, self._text).findings

    @cached_property
    def _retrial(self) -> Retrial:
        return Retrial(self._auditor, self._verdicts, self.pieces.page)


def _has_its_words(issue: Issue, run: Sequence[Piece]) -> bool:
    now = " ".join(units(" ".join(piece.text for piece in run)))
    then = " ".join(units(issue.words))
    return then in now if issue.finding.quote_type else then == now


def _was_unquoted(issue: Issue, run: Sequence[Piece]) -> bool:
    return bool(issue.finding.quote_type) and not any(piece.claim and piece.claim.quotes for piece in run)


def _is_quoted(words: str, claim: Claim) -> bool:
    return share_of(content_terms(words), content_terms(" ".join(quote.text for quote in claim.quotes))) >= SAME


def _is_done_as_told(issue: Issue, claim: Claim) -> bool:
    """The task named the repair, and nobody is to be blamed for making it."""
    finding = issue.finding
    if finding.issue_type != IssueType.WRONG_PN or "words" in issue.trace:
        return False
    is_of_a_pn_alone = finding.support is None and not finding.quote_type
    has_dropped_it = claim.cited_pn != finding.cited_pn and all(pn in finding.cited_pn for pn in claim.pns)
    return finding.correct_pn in claim.pns or (is_of_a_pn_alone and has_dropped_it)


def _is_rid_of_the_unbacked(issue: Issue, piece: Piece, given: set[str]) -> bool:
    """Whether the edit took out much of what the evidence lacks. What remains is a new claim, for the scan."""
    unbacked = content_terms(issue.words) - given
    return bool(unbacked) and share_of(unbacked, piece.terms) < SAME


def _narrowed(issue: Issue, sourced: SourcedClaim) -> list[str]:
    """Of a citation that the edit has spread over many paragraphs, the one that holds most of the words."""
    if len(sourced.paragraphs) <= _MOST_PARAGRAPHS or sourced.claim.cited_pn == issue.finding.cited_pn:
        return []
    wanted = content_terms(issue.words)
    return [max(sourced.paragraphs, key=lambda paragraph: len(wanted & terms(paragraph.text))).pn]
