"""A page's claims and doubtful quotes as a judge meets them: each with its passage and what the scan made of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from memex_harness.audit.results import PageResult
from memex_harness.findings import Finding
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import text_of
from memex_harness.scanners.rules import rule_for
from memex_harness.scanners.timeline.passages import first_release_passages, timeline_passage
from memex_harness.store.claim_keys import claim_key, first_release_key

# What the scan made of a claim. A `likely` fault rests on a score, and a `proven` one on a comparison of texts.
Standing = Literal["passed", "uncertain", "likely", "proven"]


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedClaim:
    slug: str
    text: str
    # Empty if nothing that it cites exists.
    passage: str
    title: str
    preceding: str
    line_no: int
    cited_pn: str
    # Of a quote, a judge is asked whether it is faithful.
    kind: Literal["claim", "blockquote", "inline_quote"] = "claim"
    # The scan's probability that the passage backs it. A quote has none.
    support: float | None = None
    # Those of the scan's findings about it that a verdict can settle.
    findings: tuple[Finding, ...] = ()
    # The scan's slight remarks about its words, which go when a judge has read it.
    remarks: tuple[Finding, ...] = ()
    # Where it stands. None for a doubt that is known only by its finding.
    place: tuple[Page, SourcedClaim] | None = None

    @classmethod
    def of_doubt(cls, finding: Finding) -> Self:
        assert finding.doubt
        return cls(
            slug=finding.page,
            text=finding.content,
            passage=finding.doubt.passage,
            title=finding.doubt.title,
            preceding=finding.doubt.preceding,
            line_no=finding.line_no,
            cited_pn=finding.cited_pn,
            kind=finding.quote_type or "claim",
            support=finding.support,
            findings=(finding,),
        )

    @cached_property
    def key(self) -> str:
        return claim_key(self.text, self.passage, self.title, self.preceding)

    def first_release_keys(self) -> list[str]:
        earlier = first_release_passages(self.place[1]) if self.place else ()
        return [first_release_key(self.text, passage) for passage in {self.passage, *earlier}]

    @property
    def standing(self) -> Standing:
        if not (issues := [finding for finding in self.findings if finding.rank]):
            return "uncertain" if self.findings else "passed"
        is_scored = self.kind == "claim" and all(rule_for(issue.issue_type).basis == "score" for issue in issues)
        return "likely" if is_scored and self.passage and not any(issue.quote_type for issue in issues) else "proven"


def checked_claims(result: PageResult, page: Page, claims: Sequence[SourcedClaim]) -> list[CheckedClaim]:
    """One for each of the page's `claims`, and one more for each inline quote that the scan faults or doubts."""
    unplaced = [finding for finding in result.findings if finding.doubt or rule_for(finding.issue_type).basis]
    by_line: dict[int, list[Finding]] = {}
    for finding in unplaced:
        by_line.setdefault(finding.line_no, []).append(finding)
    checked: list[CheckedClaim] = []
    for sourced, support in zip(claims, result.supports, strict=True):
        first, last = (page.line_no(at) for at in sourced.claim.span)
        lines = range(min(first, cited_at := page.line_no(sourced.claim.offset)), max(last, cited_at) + 1)
        about = [finding for line in lines for finding in by_line.get(line, ()) if _is_about(finding, sourced)]
        for finding in about:
            by_line[finding.line_no].remove(finding)
        checked += _parts_of(page, sourced, support, about)
    return checked + doubts_among([finding for findings in by_line.values() for finding in findings])


def doubts_among(findings: Sequence[Finding]) -> list[CheckedClaim]:
    return [CheckedClaim.of_doubt(finding) for finding in findings if finding.doubt]


def _is_about(finding: Finding, sourced: SourcedClaim) -> bool:
    claim = sourced.claim
    if not finding.span or finding.cited_pn != claim.cited_pn:
        return False
    is_within = claim.span[0] <= finding.span[0] and finding.span[1] <= claim.span[1]
    return finding.span == claim.span or (is_within and bool(finding.quote_type))


def _parts_of(page: Page, sourced: SourcedClaim, support: float | None, about: list[Finding]) -> Iterator[CheckedClaim]:
    claim = sourced.claim
    remarks = tuple(finding for finding in about if not (finding.rank or finding.doubt))
    about = [finding for finding in about if finding.rank or finding.doubt]

    def part(text: str, findings: list[Finding], kind: Literal["claim", "blockquote", "inline_quote"]) -> CheckedClaim:
        doubt = next((finding for finding in findings if finding.doubt), None)
        passage = timeline_passage(sourced, findings) if sourced.is_picked else text_of(sourced.paragraphs)
        scored = doubt.support if doubt and doubt.support is not None else support
        return CheckedClaim(
            slug=page.slug,
            text=doubt.content if doubt else text,
            passage=doubt.doubt.passage if doubt and doubt.doubt else passage,
            title=page.title,
            preceding=claim.preceding,
            line_no=findings[0].line_no if findings else page.line_no(claim.offset),
            cited_pn=claim.cited_pn,
            kind=kind,
            support=scored if kind == "claim" else None,
            findings=tuple(findings),
            remarks=() if kind == "inline_quote" else remarks,
            place=(page, sourced),
        )

    if claim.is_blockquote:
        # Without the page's own remarks, if the scan has told them apart; and with whoever is said to speak.
        quoted = next((finding.content for finding in about), claim.text)
        speaker = claim.quotes[0].after
        yield part(f"{quoted} — {speaker}" if speaker else quoted, about, "blockquote")
        return
    yield part(claim.text, [finding for finding in about if finding.span == claim.span], "claim")
    yield from (part(finding.content, [finding], "inline_quote") for finding in about if finding.span != claim.span)
