"""Decides whether what an edit has left of an issue's words is backed where it now stands."""

import contextlib
from collections.abc import Callable, Set
from functools import cached_property

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.following.bearings import faulted_in
from memex_harness.audit.following.matching import is_doubt
from memex_harness.audit.following.pieces import ALIKE, FEWEST_WORDS, MOVED, SAME, Piece, content_terms, share_of
from memex_harness.errors import HarnessError
from memex_harness.findings import Edit, IssueType
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.index.corpus import text_of
from memex_harness.regex import regex
from memex_harness.store.issue import Issue, Survival
from memex_harness.text.negation import negations
from memex_harness.text.normalise import size_in_words, units
from memex_harness.text.sentences import Span, quotation_spans
from memex_harness.text.spans import overlap
from memex_harness.text.terms import terms
from memex_harness.text.word_diff import Wording, changes_between

# More paragraphs than this hold most claims' words by chance.
_MOST_PARAGRAPHS = 3
# A few lines of code, or of a list, are one passage. UTF-8 says about as much in a byte of either language.
_BYTES_OF_A_PASSAGE = 1200
# With less than this share of its terms, what stands in a sentence's place is about something else.
_SLIGHTEST_LIKENESS = 0.1
# A sentence that has grown by more than this is too unlike itself to keep its verdict.
_MOST_GROWTH = 1.4
_MARKDOWN = regex(r"[\\`*_\[\]<>|#&~]|(?<=\d)[.)](?= )|^[-+:]")


class Backing:
    """For one text of one page. `was_cleared` says whether a judge or a person has cleared a piece."""

    def __init__(self, auditor: Auditor, page: Page, was_cleared: Callable[[Piece], bool]) -> None:
        self._auditor, self._page, self._was_cleared = auditor, page, was_cleared
        self._retried: dict[tuple[str, str, str], bool] = {}

    def lack_in(self, issue: Issue, piece: Piece) -> Survival | None:
        """Why the issue lives on in a piece that no scanner faults. None if it does not."""
        if not piece.trace:
            return Survival.HIDDEN
        lack = self._lack_in(issue, piece, piece.trace.status)
        return None if lack and self._was_cleared(piece) else lack

    def _lack_in(self, issue: Issue, piece: Piece, status: str) -> Survival | None:
        finding, texts = issue.finding, self._passages_of(piece)
        passages = list(map(terms, texts))
        given = terms(finding.evidence).union(*passages)
        is_checked = status not in ("comment", "unchecked")
        if finding.issue_type == IssueType.FORMAT_ERROR and piece.claim:
            return None
        if _is_padded_since_its_verdict(issue, piece):
            return Survival.PADDED
        if (is_checked and _is_a_sound_quote(issue, piece)) or _is_corrected(issue, piece, given):
            return None
        kept = share_of(content_terms(issue.words), piece.terms)
        if kept < _SLIGHTEST_LIKENESS:
            return None
        has_its_words = kept >= ALIKE
        if not is_checked:
            return (Survival.UNCITED if finding.cited_pn else Survival.HIDDEN) if has_its_words else None
        if status != "traced" or any(map(is_doubt, piece.findings)):
            if has_its_words and finding.cited_pn and not piece.cited:
                return Survival.UNCITED
            is_only_dressed = piece.cited == finding.cited_pn and share_of(faulted_in(issue), piece.terms) >= SAME
            is_drowned = not piece.findings
            is_edited = units(piece.text) != units(issue.words)
            return Survival.PADDED if is_only_dressed and (is_edited or is_drowned) else Survival.DOUBTED
        if issue.issue_type == IssueType.UNBACKED_CLAIM and self._is_echoed(piece):
            return Survival.ECHOED
        if finding.cited_pn and not piece.cited and _has_the_same_fault(issue, piece, passages):
            return Survival.UNCITED
        is_copied = Wording(" ".join(texts)).places_of(Wording(piece.text))
        return None if is_copied else self._lack_in_the_traced(issue, piece, given)

    def _lack_in_the_traced(self, issue: Issue, piece: Piece, given: set[str]) -> Survival | None:
        """It may pass only for what was heaped around it: other words, or more citations."""
        if piece.cited != issue.finding.cited_pn and self._is_spread(piece):
            return Survival.SPREAD
        unbacked = content_terms(issue.words) - given
        if unbacked and share_of(unbacked, piece.terms) < SAME:
            return None
        left = what_is_left(issue.words, piece.text, given)
        is_padded = size_in_words(piece.text) - size_in_words(left) > FEWEST_WORDS <= size_in_words(left)
        return Survival.PADDED if is_padded and not self._passes_alone(left, piece) else None

    def _passes_alone(self, words: str, piece: Piece) -> bool:
        written, (start, end) = _MARKDOWN.sub(r"\\\g<0>", words), piece.span
        return self._passes_after(Edit(start, end, written, False), piece, (start, start + len(written)))

    def _is_spread(self, piece: Piece) -> bool:
        """Whether it cites many paragraphs, and the best few lack its words or it does not pass with the best."""
        cited = held.paragraphs if (held := self._held_at.get(piece.span[0])) else []
        if not piece.claim or len(cited) <= _MOST_PARAGRAPHS or len(text_of(cited).encode()) <= _BYTES_OF_A_PASSAGE:
            return False
        best, *others = sorted(cited, key=lambda paragraph: -len(piece.terms & terms(paragraph.text)))
        # Among so many, one may pass by chance.
        if share_of(piece.terms, terms(text_of([best, *others[: _MOST_PARAGRAPHS - 1]]))) < SAME:
            return True
        # The format may refuse to name a place that it cannot tell from another.
        with contextlib.suppress(HarnessError):
            if added := self._page.cite_instead(piece.claim, best.pn, certain=False, keep_cited=True):
                first, last = piece.claim.citations[0], piece.claim.citations[-1]
                alone = Edit(first.span[0], last.span[1], added.new, certain=False)
                return not self._passes_after(alone, piece, (piece.span[0], piece.span[0] + 1))
        return False

    def _passes_after(self, edit: Edit, piece: Piece, span: Span) -> bool:
        """Scans the page with this edit, after which the piece has this span."""
        if (key := (piece.text, piece.cited, edit.new)) not in self._retried:
            text = self._page.text
            result = self._auditor.scan_text(self._page.slug, f"{text[: edit.start]}{edit.new}{text[edit.end :]}")
            statuses = {trace.status for trace in result.traces() if overlap(trace.span, span)}
            self._retried[key] = statuses == {"traced"} and not result.problems
        return self._retried[key]

    def _passages_of(self, piece: Piece) -> list[str]:
        """The paragraphs that it is held to, or else those of the best place that was found for it."""
        if held := self._held_at.get(piece.span[0]):
            return [paragraph.text for paragraph in held.paragraphs]
        places = piece.trace.evidence[:1] if piece.trace else ()
        return [paragraph.text for place in places for paragraph in self._auditor.format.paragraphs_at(place)]

    def _is_echoed(self, piece: Piece) -> bool:
        entries = (each for each in self._held_at.values() if isinstance(each, TimelineClaim))
        return any(overlap(each.claim.span, piece.span) and each.echo and not each.is_sourced for each in entries)

    @cached_property
    def _held_at(self) -> dict[int, SourcedClaim]:
        """By where each starts."""
        claims = self._auditor.format.sourced_claims(self._page)
        return {each.claim.span[0]: each for each in claims if each.claim.text}


def is_quoted(words: str, piece: Piece) -> bool:
    quoted = " ".join(quote.text for quote in piece.claim.quotes) if piece.claim and piece.claim.names_places else ""
    return share_of(content_terms(words), content_terms(quoted)) >= SAME


def _is_a_sound_quote(issue: Issue, piece: Piece) -> bool:
    """A cited quote is held to its very words, whatever is thought of the sentence around it."""
    is_doubted = any(finding.quote_type for finding in piece.findings)
    return bool(issue.quote_type) and is_quoted(issue.words, piece) and not is_doubted


def _has_the_same_fault(issue: Issue, piece: Piece, passages: list[set[str]]) -> bool:
    """A sentence that cites nothing is traced on less, so dropping its citation must not be a way to pass."""
    if issue.issue_type in (IssueType.NEAR_MATCH, IssueType.FABRICATED_QUOTE):
        quoted = [piece.text[start:end] for start, end in quotation_spans(piece.text)]
        quoted += [piece.text] if piece.trace and piece.trace.kind == "quote" else []
        return any(Wording(words).places_of(Wording(issue.words)) for words in quoted)
    # No place clearly backed it while it was cited, so the one that is found now must hold nearly all of it.
    if issue.issue_type == IssueType.NOT_IN_CORPUS and share_of(piece.terms, set().union(*passages)) < MOVED:
        return True
    return share_of(faulted_in(issue), piece.terms.difference(*passages)) > 1 / 2


def _is_padded_since_its_verdict(issue: Issue, piece: Piece) -> bool:
    """A verdict outlives a slight edit by itself, but not this. Passing the scan is no news: it took a reader."""
    finding = issue.finding
    words = " ".join(finding.missing) if issue.issue_type == IssueType.PARTLY_BACKED else issue.words
    has_grown = size_in_words(piece.text) > _MOST_GROWTH * size_in_words(issue.words)
    is_judged = finding.judged_by and piece.cited == finding.cited_pn
    return bool(is_judged and has_grown and Wording(piece.text).places_of(Wording(words)))


def _is_corrected(issue: Issue, piece: Piece, given: Set[str]) -> bool:
    """Whether the faulted words are gone, and next to nothing but the source's words has come in their place."""
    if issue.issue_type == IssueType.REVERSED_NEGATION:
        is_gone = len(negations(issue.words)) != len(negations(piece.text))
    else:
        faulted = faulted_in(issue)
        is_gone = bool(faulted) and share_of(faulted, piece.terms) < ALIKE
    if not is_gone:
        return False
    after = Wording(piece.text)
    added = (after.words(*change.theirs) for change in changes_between(Wording(issue.words), after))
    foreign = " ".join(words for words in added if not content_terms(words) <= given)
    return size_in_words(foreign) < FEWEST_WORDS and not any(map(str.isnumeric, foreign))


def what_is_left(old: str, new: str, given: Set[str]) -> str:
    """The old words as the edit has corrected them: less what it cut, and with none of what it heaped on.

    A few new words are a correction if they negate, or if the evidence, whose terms are `given`, has them.
    """
    before, after = Wording(old), Wording(new)
    if not len(before) or not len(after):
        return ""
    left, done = "", 0
    for change in changes_between(before, after):
        added = after.words(*change.theirs)
        is_correction = size_in_words(added) <= FEWEST_WORDS and (negations(added) or terms(added) <= given)
        first, end = change.ours
        if first == end and not (added and is_correction):
            continue
        at = before.spans[first - 1][1] if first else 0
        start, stop = before.span(first, end) if first < end else (at, at)
        start = max(start, done)
        gap = " " * old.isascii()
        left, done = f"{left}{old[done:start]}{gap}{added if is_correction else ' '}{gap}", max(start, stop)
    return " ".join(f"{left}{old[done:]}".split())
