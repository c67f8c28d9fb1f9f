"""A page's claims and doubtful quotes as a judge meets them: each with its passage and what the scan made of it."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from memex_harness import languages
from memex_harness.audit.results import PageResult
from memex_harness.cache import digest
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.markup import plain_text
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.index.corpus import text_of
from memex_harness.regex import regex
from memex_harness.scanners.registry import finding_id
from memex_harness.scanners.rules import rule_for
from memex_harness.scanners.timeline.passages import timeline_passage
from memex_harness.store.verdicts import Verdict, stored_key
from memex_harness.tracing.claims import SoughtClaim

# What the scan made of a claim. A `likely` fault rests on a score, and a `proven` one on a comparison of texts.
Standing = Literal["passed", "uncertain", "likely", "proven"]
ClaimKind = Literal["claim", "blockquote", "inline_quote"]
# Between a blockquote's words and whoever is said to speak them.
SIGNED = " — "
OWN_MARK = regex(languages.pattern("judging.ANY_OWN_MARK"))

_LEANS_BACK = regex(languages.pattern("judging.LEANS_BACK"), re.IGNORECASE)
_LEAD_IN, _ENDS_IN_COLON = 200, regex("[:\uff1a]$")
_STOPS = re.escape(languages.characters("punctuation.STOPS"))
_CLOSERS = re.escape(languages.characters("punctuation.CLOSING_QUOTES"))
_ENDS_SENTENCE = regex(rf"[{_STOPS}…][\s{_CLOSERS}'’)\uff09]*$")


@dataclass(eq=False, kw_only=True)
class CheckedClaim:
    # That of its finding; or, if it has none, the one that its finding would get. Every command knows it by this.
    id: str = ""
    slug: str
    text: str
    # Empty if nothing that it cites exists.
    passage: str
    title: str
    preceding: str
    line_no: int = 0
    cited_pn: str = ""
    # Of a quote, a judge is asked whether it is faithful.
    kind: ClaimKind = "claim"
    # The scan's probability that the passage backs it. A quote has none.
    support: float | None = None
    # Those of the scan's findings about it that a verdict can settle, the worst first.
    findings: tuple[Finding, ...] = ()
    # The scan's slight remarks about its words, which go when a judge has read it.
    remarks: tuple[Finding, ...] = ()
    # Both are None for one that is known only by its finding.
    page: Page | None = None
    sourced: SourcedClaim | None = None
    # `attach_verdicts` sets it.
    verdict: Verdict | None = None

    @classmethod
    def of_finding(cls, finding: Finding) -> Self:
        doubt = finding.doubt
        return cls(
            id=finding.id,
            slug=finding.page,
            text=finding.content,
            passage=doubt.passage if doubt else "",
            # A verdict on a fault of form is about that fault on that page, and no other with the same words.
            title=doubt.title if doubt else finding.id,
            preceding=doubt.preceding if doubt else "",
            line_no=finding.line_no,
            cited_pn=finding.cited_pn,
            kind=finding.quote_type or "claim",
            support=finding.support,
            findings=(finding,),
        )

    @cached_property
    def key(self) -> str:
        """What its verdict is stored under. It changes with the claim, its passage or who is meant."""
        return stored_key(self.text, self.passage, self.title, self.leans_on)

    @property
    def leans_on(self) -> str:
        """The text before it, only where it needs that: or mending a sentence would undo the verdict on the next."""
        preceding = OWN_MARK.sub("", self.preceding)
        return preceding if _LEANS_BACK.search(self.text) or not _ENDS_SENTENCE.search(preceding[-20:]) else ""

    @property
    def standing(self) -> Standing:
        if not (issues := [finding for finding in self.findings if finding.rank]):
            return "uncertain" if self.findings else "passed"
        is_scored = self.kind == "claim" and all(rule_for(issue.issue_type).basis == "score" for issue in issues)
        return "likely" if is_scored and self.passage and not any(issue.quote_type for issue in issues) else "proven"

    @property
    def grounds(self) -> Grounds | None:
        """The sources in which we searched for its passage. None if its writer or its page's timeline gives that."""
        return self.sourced.grounds if isinstance(self.sourced, SoughtClaim) else None

    @property
    def is_uncited(self) -> bool:
        return self.grounds is not None and not self.cited_pn

    @property
    def is_marked_as_own(self) -> bool:
        return self.is_uncited and OWN_MARK.search(self.text) is not None

    @property
    def lead_in(self) -> str:
        """Of a blockquote, the words above it that end in a colon. They may name its speaker."""
        if self.kind != "blockquote" or not (self.page and self.sourced):
            return ""
        start = self.page.text.rfind("\n", 0, self.sourced.claim.span[0])
        above = plain_text(self.page.text[max(0, start - _LEAD_IN) : max(0, start)].rstrip().rpartition("\n")[2])
        return above if _ENDS_IN_COLON.search(above) else ""

    @property
    def is_held_to_timeline(self) -> bool:
        return isinstance(self.sourced, TimelineClaim)


def checked_claims(result: PageResult, page: Page, claims: Sequence[SourcedClaim]) -> list[CheckedClaim]:
    """One for each of the page's `claims`, for each inline quote that the scan faults, and for each other issue."""
    by_line: dict[int, list[Finding]] = defaultdict(list)
    for finding in result.findings:
        by_line[finding.line_no].append(finding)
    checked: list[CheckedClaim] = []
    for sourced, support in zip(claims, itertools.chain(result.supports, itertools.repeat(None)), strict=False):
        first, last = (page.line_no(at) for at in sourced.claim.span)
        lines = range(min(first, cited_at := page.line_no(sourced.claim.offset)), max(last, cited_at) + 1)
        about = [finding for line in lines for finding in by_line.get(line, ()) if _is_about(finding, sourced)]
        for finding in about:
            by_line[finding.line_no].remove(finding)
        checked += _parts_of(page, sourced, support, about)
    _tell_twins_apart([claim for claim in checked if not claim.findings], {finding.id for finding in result.findings})
    rest = (finding for findings in by_line.values() for finding in findings)
    return checked + [CheckedClaim.of_finding(finding) for finding in rest if finding.rank or finding.doubt]


def doubts_among(findings: Sequence[Finding]) -> list[CheckedClaim]:
    return [CheckedClaim.of_finding(finding) for finding in findings if finding.doubt]


def _tell_twins_apart(claims: list[CheckedClaim], taken: set[str]) -> None:
    latest: dict[str, str] = {}
    for claim in claims:
        name = latest.get(claim.id, claim.id)
        while name in taken:
            name = digest(name)[: len(name)]
        latest[claim.id] = name
        claim.id = name
        taken.add(name)


def _is_about(finding: Finding, sourced: SourcedClaim) -> bool:
    claim = sourced.claim
    if not finding.span or finding.cited_pn != claim.cited_pn:
        return False
    is_within = claim.span[0] <= finding.span[0] and finding.span[1] <= claim.span[1]
    is_of_its_words = finding.span == claim.span or (is_within and bool(finding.quote_type))
    return is_of_its_words and bool(finding.doubt or rule_for(finding.issue_type).basis)


def _parts_of(page: Page, sourced: SourcedClaim, support: float | None, about: list[Finding]) -> Iterator[CheckedClaim]:
    claim = sourced.claim
    remarks = tuple(finding for finding in about if not (finding.rank or finding.doubt))
    about = sorted((each for each in about if each.rank or each.doubt), key=lambda finding: -finding.rank)

    def part(text: str, findings: list[Finding], kind: ClaimKind) -> CheckedClaim:
        doubt = next((finding for finding in findings if finding.doubt), None)
        if doubt and doubt.doubt and doubt.doubt.passage:
            text, passage = doubt.content, doubt.doubt.passage
        elif isinstance(sourced, TimelineClaim):
            passage = timeline_passage(sourced, findings)
        else:
            passage = text_of(sourced.paragraphs)
        scored = doubt.support if doubt and doubt.support is not None else support
        return CheckedClaim(
            id=findings[0].id if findings else finding_id(page.slug, IssueType.UNCERTAIN, text, claim.cited_pn),
            slug=page.slug,
            text=text,
            passage=passage,
            title=page.title,
            preceding=claim.preceding,
            line_no=findings[0].line_no if findings else page.line_no(claim.offset),
            cited_pn=claim.cited_pn,
            kind=kind,
            support=scored if kind == "claim" else None,
            findings=tuple(findings),
            remarks=() if kind == "inline_quote" else remarks,
            page=page,
            sourced=sourced,
        )

    if claim.is_blockquote:
        # Without the page's own remarks, if the scan has told them apart.
        quoted = next((finding.content for finding in about), claim.text)
        speaker = claim.quotes[0].after
        yield part(f"{quoted}{SIGNED}{speaker}" if speaker else quoted, about, "blockquote")
        return
    yield part(claim.text, [finding for finding in about if finding.span == claim.span], "claim")
    yield from (part(finding.content, [finding], "inline_quote") for finding in about if finding.span != claim.span)
