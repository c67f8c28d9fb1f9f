"""What verdicts and readings make of a page's findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memex_harness.audit.checked_claims import CheckedClaim, Standing
from memex_harness.cache import digest
from memex_harness.findings import Doubt, Edit, Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import claim_finding
from memex_harness.scanners.registry import ScannerRegistry
from memex_harness.scanners.rules import rule_for
from memex_harness.store.readings import Reading
from memex_harness.store.verdicts import PERSON, Outcome, Verdict, Verdicts
from memex_harness.text.language import Language, language_of, say
from memex_harness.text.normalise import shorten
from memex_harness.text.spans import overlap

_EVIDENCE_LENGTH = 400


def verdict_on(claim: CheckedClaim, verdicts: Verdicts) -> Verdict | None:
    """As it is stored, whether or not it has any effect."""
    return verdicts.of(claim.slug, claim.key, claim.first_release_keys)


def ruling_on(claim: CheckedClaim, verdicts: Verdicts) -> Verdict | None:
    """The verdict that stands over the scan's; None if that stands. With `waiting`, the claim is uncertain."""
    verdict, reading = verdict_on(claim, verdicts), verdicts.readings.of(claim.slug, claim.key)
    if verdict and verdict.is_final:
        return verdict
    outcome = effect_of(reading, claim.standing) if reading else None
    # A judge's doubt outweighs the words and the reader, but takes no issue away: a poor judge doubts everything.
    if verdict and verdict.is_doubted and (outcome or claim.standing == "passed"):
        return verdict
    if not reading or reading.score is None:
        return verdict if claim.standing == "uncertain" else None
    if not outcome:
        return None
    confidence = round(max(reading.score, 1 - reading.score), 3)
    return Verdict(key=claim.key, page=claim.slug, outcome=outcome, by=reading.reader.engine, confidence=confidence)


def effect_of(reading: Reading, standing: Standing) -> Outcome | None:
    """None if the scan's result stands. A small model never takes away a fault that a comparison proved."""
    score, bands = reading.score, reading.reader.bands
    if score is None or standing == "proven":
        return None
    if standing == "passed":
        if score < min(bands.accuse_below, bands.confirm_below):
            return "confirmed"
        return "waiting" if score < bands.raise_below else None
    if standing == "likely" and score < bands.withdraw_from:
        return None
    if score >= bands.clear_from:
        return "cleared"
    if standing == "likely":
        return "waiting"
    return "confirmed" if score < bands.confirm_below else None


def is_uncertain(claim: CheckedClaim, verdicts: Verdicts) -> bool:
    ruling = ruling_on(claim, verdicts)
    return ruling.outcome == "waiting" if ruling else claim.standing == "uncertain"


def ruled_findings(findings: Sequence[Finding], claims: Sequence[CheckedClaim], verdicts: Verdicts) -> list[Finding]:
    """A finding keeps its id whatever it becomes, so that a dismissal of it goes on applying."""
    outcomes: dict[str, Finding | None] = {}
    raised: list[tuple[CheckedClaim, Verdict]] = []
    for claim in claims:
        if not (verdict := ruling_on(claim, verdicts)):
            continue
        if verdict.is_final:
            outcomes |= dict.fromkeys(remark.id for remark in claim.remarks)
        if claim.findings:
            first, *others = sorted(claim.findings, key=lambda finding: -finding.rank)
            if (ruled := _ruled(first, claim, verdict)) is not first:
                outcomes |= {first.id: ruled} | {other.id: None for other in others}
        elif verdict.outcome != "cleared":
            raised.append((claim, verdict))
    kept = list(filter(None, (outcomes.get(finding.id, finding) for finding in findings)))
    new = _raised(raised, [finding for finding in kept if finding.rank and finding.quote_type], findings)
    return sorted([*kept, *new], key=lambda finding: finding.line_no)


def _raised(
    raised: list[tuple[CheckedClaim, Verdict]], misquotes: list[Finding], scanned: Sequence[Finding]
) -> Iterator[Finding]:
    """The findings of claims that passed the scan."""
    taken = {finding.id for finding in scanned}
    for claim, verdict in raised:
        assert claim.place
        page, sourced = claim.place
        # A claim that holds a misquote is one fault, and is already reported.
        if any(quote.span and overlap(sourced.claim.span, quote.span) for quote in misquotes):
            continue
        # No engine has seen the part of its evidence that is missing.
        if sourced.unknown and verdict.by != PERSON:
            continue
        (doubt,), _ = ScannerRegistry([_NewDoubt(claim, verdict)]).scan(page, Evidence())
        while doubt.id in taken:
            doubt = replace(doubt, id=digest(doubt.id)[: len(doubt.id)])
        taken.add(doubt.id)
        yield from filter(None, [_ruled(doubt, claim, verdict)])


@dataclass(frozen=True)
class _NewDoubt:
    """As a scanner, so that the doubt gets the id that it would have had from the scan."""

    claim: CheckedClaim
    verdict: Verdict
    name: str = "judge"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        claim = self.claim
        assert claim.place
        sourced = claim.place[1]
        unbacked = IssueType.UNBACKED_CLAIM if sourced.is_picked else IssueType.NOT_IN_CORPUS
        kind = unbacked if claim.kind == "claim" else IssueType.NEAR_MATCH
        finding = replace(
            claim_finding(page, sourced.claim, claim.passage, kind, en="", zh=""),
            content=claim.text,
            quote_type=None if claim.kind == "claim" else claim.kind,
            evidence=shorten(claim.passage, _EVIDENCE_LENGTH),
            support=claim.support,
        )
        yield _as_doubt(finding, claim, self.verdict)


def _ruled(finding: Finding, claim: CheckedClaim, verdict: Verdict) -> Finding | None:
    if verdict.outcome == "cleared":
        return None
    if verdict.outcome == "waiting":
        return finding if finding.doubt else _as_doubt(finding, claim, verdict)
    if verdict.outcome == "partial":
        return _as_partial(finding, claim, verdict)
    if (moved := _with_correct_pn(finding, claim, verdict)) and moved.correct_pn != finding.correct_pn:
        en = f"Review ({verdict.by}) found that {moved.correct_pn} backs this, not the cited text; cite that."
        zh = f"经复核（{verdict.by}），支持这段话的是 {moved.correct_pn}，而不是所引原文；请改引该段。"
        return _as_issue(replace(moved, replacement=None), claim, verdict, IssueType.WRONG_PN, en=en, zh=zh)
    if not finding.doubt:
        return finding
    if claim.kind == "claim":
        en = f"Review ({verdict.by}) found that the cited text does not back this claim; cite what does, or remove it."
        zh = f"经复核（{verdict.by}），所引原文不支持此断言；请改引能支持它的出处，或删除。"
    else:
        en = f"Review ({verdict.by}) found that this quote is not faithful to the cited text; use the source's wording."
        zh = f"经复核（{verdict.by}），这处引文与所引原文不符；请改回原文。"
    confirmed = _as_issue(finding, claim, verdict, finding.doubt.issue_type, en=en, zh=zh)
    return replace(confirmed, severity=finding.doubt.severity)


def _as_doubt(finding: Finding, claim: CheckedClaim, verdict: Verdict) -> Finding:
    if claim.findings:
        en = f"The words differ, but review ({verdict.by}) found that the cited text may back this claim."
        zh = f"用词虽不同，但经复核（{verdict.by}），所引原文或许支持此断言。"
    else:
        en = f"The words agree, but review ({verdict.by}) found that the cited text may not back this."
        zh = f"用词虽相符，但经复核（{verdict.by}），所引原文未必支持这段话。"
    return replace(
        finding,
        issue_type=IssueType.UNCERTAIN,
        severity="info",
        content=claim.text,
        detail=say(_language(claim), en=en, zh=zh),
        confidence=0.5,
        correct_pn=None,
        edit=None,
        doubt=Doubt(claim.passage, claim.title, claim.preceding, finding.issue_type, finding.severity),
    )


def _as_partial(finding: Finding, claim: CheckedClaim, verdict: Verdict) -> Finding:
    plain = replace(finding, correct_pn=None, edit=None, replacement=None, missing=(verdict.unbacked,))
    moved = _with_correct_pn(plain, claim, verdict)
    en, zh = (
        (f"cite {moved.correct_pn} as well", f"请补引 {moved.correct_pn}")
        if moved
        else ("cite a source for those words, or trim them", "请为这部分补引出处，或删去")
    )
    en = f"“{verdict.unbacked}” is not in the cited text, which backs the rest (review by {verdict.by}); {en}."
    zh = f"“{verdict.unbacked}”在所引原文中没有依据，其余部分有（{verdict.by} 复核）；{zh}。"
    return _as_issue(moved or plain, claim, verdict, IssueType.PARTLY_BACKED, en=en, zh=zh)


def _with_correct_pn(finding: Finding, claim: CheckedClaim, verdict: Verdict) -> Finding | None:
    """None if the verdict names no paragraph, or one that is gone."""
    if not verdict.correct_pn or not claim.place or not claim.place[1].corpus.get(verdict.correct_pn):
        return None
    return replace(finding, correct_pn=verdict.correct_pn, evidence=verdict.evidence, edit=recitation(claim, verdict))


def recitation(claim: CheckedClaim, verdict: Verdict) -> Edit | None:
    """The edit that cites the paragraph which the verdict names."""
    if not verdict.correct_pn or not claim.place:
        return None
    page, sourced = claim.place
    backs_the_rest = verdict.outcome == "partial" or claim.kind == "inline_quote"
    return page.cite_instead(sourced.claim, verdict.correct_pn, certain=False, keep_cited=backs_the_rest)


def _as_issue(finding: Finding, claim: CheckedClaim, verdict: Verdict, kind: str, *, en: str, zh: str) -> Finding:
    return replace(
        finding,
        issue_type=str(kind),
        severity=rule_for(kind).severity,
        confidence=verdict.confidence,
        detail=f"{say(_language(claim), en=en, zh=zh)} {verdict.reason}".strip(),
        doubt=None,
    )


def _language(claim: CheckedClaim) -> Language:
    return claim.place[0].language if claim.place else language_of(claim.findings[0].detail)
