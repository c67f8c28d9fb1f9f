"""Decides what has become of an open issue that the scanners no longer report.

It ends if its words are gone, or if what they have become is traced. A sentence that is merely uncertain ends it only
if the faulted words were cut or corrected from the source.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import OWN_MARK
from memex_harness.audit.following.backing import Backing, is_quoted
from memex_harness.audit.following.bearings import WordFinder, bearings_of, faulted_in, is_followed
from memex_harness.audit.following.matching import Matching, is_as_recorded
from memex_harness.audit.following.outcomes import Carried, Fate, Survivor
from memex_harness.audit.following.pieces import (
    ALIKE,
    FEWEST_WORDS,
    MOVED,
    SAME,
    PagePieces,
    Piece,
    content_terms,
    share_of,
)
from memex_harness.audit.judged import is_comment, ruling_on
from memex_harness.audit.results import PageResult
from memex_harness.audit.verdict_matching import attach_verdicts, wording
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.timeline.entries import parse_timeline_page
from memex_harness.languages import Message, say
from memex_harness.store.issue import Ending, Issue, Survival
from memex_harness.store.records import Record
from memex_harness.store.verdicts import Verdicts
from memex_harness.text.normalise import size_in_words
from memex_harness.text.spans import overlap
from memex_harness.text.word_diff import Wording


class Follower:
    """For one text of one page. `result` has its findings with the verdicts applied."""

    def __init__(self, auditor: Auditor, verdicts: Verdicts, result: PageResult, text: str, matching: Matching) -> None:
        self._auditor, self._verdicts, self._result, self._matching = auditor, verdicts, result, matching
        self._page = auditor.format.page(result.slug, text)
        self._pieces = PagePieces(self._page, replace(result, findings=matching.standing))
        self._backing = Backing(auditor, self._page, self._was_cleared)
        # The ids of the findings that have a record, or that an issue has been carried on to.
        self._spoken_for = set(matching.records)

    def bearings_of(self, finding: Finding, words: str = "") -> Record:
        """`words` are followed in place of the finding's content. A malformed citation is followed by its sentence."""
        own = self._pieces.under(finding)
        if finding.issue_type == IssueType.FORMAT_ERROR:
            words = own[0].text if own else ""
        return bearings_of(self._pieces, own, words or finding.content) | ({"words": words} if words else {})

    def fate_of(self, issue: Issue) -> Fate:
        if issue.record.get("scanner") in self._auditor.settings.scan.disabled:
            return Ending.SCANNER_OFF
        is_untouched = is_as_recorded(issue, self._result) and not issue.survives
        is_wordless = issue.issue_type == IssueType.FORMAT_ERROR and "words" not in issue.bearings
        if not is_followed(issue) or not content_terms(issue.words) or is_wordless:
            return Ending.RETRACTED if is_untouched or not issue.words else Ending.RESCAN
        run = self.run_of(issue)
        # On a page that nobody has edited, it is the checker or the source that has changed.
        return self._carried(issue, run) or (Ending.RETRACTED if is_untouched else self._fate_in(issue, run))

    def arrival_of(self, issue: Issue) -> Fate | None:
        """For an issue whose words have left their page, and may have come to this one. None if they have not."""
        kept = {name: value for name, value in issue.bearings.items() if name in ("words", "faulted")}
        issue = replace(issue, record=issue.record | {"trace": kept})
        run = WordFinder(self._pieces).run_of(issue, self._entries)
        if share_of(content_terms(issue.words), set().union(*(piece.terms for piece in run))) < MOVED:
            return None
        # Each is weighed as if it were the only one.
        self._spoken_for = set(self._matching.records)
        return self._carried(issue, run) or self._fate_in(issue, run)

    def run_of(self, issue: Issue) -> list[Piece]:
        return self._finder.run_of(issue, self._entries) if is_followed(issue) else []

    def survivor(self, issue: Issue, why: Survival, run: Sequence[Piece]) -> Survivor:
        page, piece, old = self._page, run[0], issue.finding
        words = " ".join(each.text for each in run)
        is_as_quoted = old.issue_type == IssueType.FORMAT_ERROR or Wording(words).places_of(Wording(old.content))
        finding = replace(
            old,
            page=page.slug,
            line_no=page.line_no(piece.claim.offset if piece.claim and piece.claim.names_places else piece.span[0]),
            span=(piece.span[0], run[-1].span[1]),
            content=old.content if is_as_quoted else words,
            detail=say(page.language, "tasks.STILL_OPEN", why=Message(f"tasks.{why.name}")),
        )
        followed = {"words": issue.words, "faulted": " ".join(sorted(faulted_in(issue)))}
        return Survivor(why, finding, bearings_of(self._pieces, run, issue.words) | followed)

    def _fate_in(self, issue: Issue, run: list[Piece]) -> Fate:
        if not run:
            return Ending.REMOVED
        if self._is_as_the_judge_asked(issue, run):
            return Ending.REWORDED
        faulted = faulted_in(issue)
        # Of a sentence that was split, a part answers only for the faulted words that it has.
        parts = [piece for piece in run if share_of(faulted, piece.terms) >= ALIKE] or run
        if lacks := [lack for piece in parts if (lack := self._backing.lack_in(issue, piece))]:
            return self.survivor(issue, min(lacks, key=Survival.DOUBTED.__eq__), run)
        old, new = Wording(issue.words), Wording(" ".join(piece.text for piece in run))
        is_still_quoted = any(is_quoted(issue.words, piece) for piece in run) and new.places_of(old)
        return Ending.RECITED if (is_still_quoted if issue.quote_type else old.units == new.units) else Ending.REWORDED

    def _carried(self, issue: Issue, run: Sequence[Piece]) -> Carried | None:
        """To a new finding about the same words. A citation's form, a quote and its claim are faulted apart."""
        is_of_form = issue.issue_type == IssueType.FORMAT_ERROR
        for piece, finding in ((each, found) for each in run for found in each.findings):
            is_around = not finding.quote_type and finding.support is not None and is_quoted(issue.words, piece)
            is_apart = (finding.issue_type == IssueType.FORMAT_ERROR) != is_of_form or (issue.quote_type and is_around)
            if is_followed(finding) and finding.id not in self._spoken_for and not is_apart:
                self._spoken_for.add(finding.id)
                # If words were added, the old ones are still followed: the new fault may be mended and they be left.
                added = size_in_words(finding.content) - size_in_words(issue.words)
                is_kept = share_of(content_terms(issue.words), piece.terms) >= MOVED
                return Carried(finding, issue.words if is_kept and added > FEWEST_WORDS else "")
        return None

    def _was_cleared(self, piece: Piece) -> bool:
        return any(overlap(span, piece.span) for span in self._cleared)

    def _is_as_the_judge_asked(self, issue: Issue, run: Sequence[Piece]) -> bool:
        """Marked as the writer's own, or rewritten in the judge's words, which are read again like any new ones."""
        if issue.issue_type == IssueType.UNSOURCED_CLAIM and any(OWN_MARK.search(piece.text) for piece in run):
            return True
        now, slug = Wording(" ".join(each.text for each in run)), self._page.slug
        verdicts = self._verdicts.on_page(slug) if self._verdicts.digest_of(slug) else ()
        own = [each for each in verdicts if share_of(content_terms(issue.words), content_terms(each.claim)) >= SAME]
        # With its words cut or rewritten, the issue may have been followed to a neighbour that the judge has read too.
        read = {wording(words) for each in verdicts if each not in own for words in (each.claim, each.rewrite or "")}
        is_a_neighbour = all(wording(piece.text) in read for piece in run)

        def is_done(rewrite: str, claim: str) -> bool:
            is_rid = share_of(content_terms(claim) - content_terms(rewrite), content_terms(now.text)) < SAME
            is_there = bool(rewrite) and any(Wording(text).places_of(Wording(rewrite)) for text in texts)
            return is_a_neighbour or (is_there and is_rid)

        texts = [now.text, *(piece.text for piece in self._pieces.all)]
        return any(is_done(each.rewrite, each.claim) for each in own if each.rewrite is not None)

    @cached_property
    def _cleared(self) -> list[tuple[int, int]]:
        """By a judge or a person."""
        slug, verdicts = self._page.slug, self._verdicts
        if not verdicts.digest_of(slug, self._result.title):
            return []
        claims = self._auditor.checked_claims(self._auditor.scan_text(slug, self._page.text))
        attach_verdicts(claims, verdicts)
        ruled = ((claim, ruling) for claim in claims if (ruling := ruling_on(claim, verdicts)))
        cleared = (claim for claim, ruling in ruled if ruling.outcome == "cleared" or is_comment(claim))
        return [claim.sourced.claim.span for claim in cleared if claim.sourced]

    @cached_property
    def _finder(self) -> WordFinder:
        return WordFinder(self._pieces, [each for each in self._result.findings if each.id in self._matching.records])

    @cached_property
    def _entries(self) -> frozenset[Piece]:
        """In a timeline the words are evidence, or a correction that quotes them."""
        if not self._auditor.format.keeps_timeline(self._page.text):
            return frozenset()
        spans = [(entry.span.start, entry.span.end) for entry in parse_timeline_page(self._page.text).timeline_entries]
        uncited = (piece for piece in self._pieces.all if not piece.claim)
        return frozenset(piece for piece in uncited if any(overlap(piece.span, span) for span in spans))
