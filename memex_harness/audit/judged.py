"""What verdicts and readings make of a page's findings."""

import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace

import orjson

from memex_harness import languages
from memex_harness.audit.checked_claims import OWN_MARK, CheckedClaim, Standing
from memex_harness.audit.results import PageResult
from memex_harness.audit.rewriting import marking, rewriting, says_the_same
from memex_harness.audit.verdict_matching import attach_verdicts
from memex_harness.findings import Doubt, Edit, Finding, IssueType
from memex_harness.languages import Message
from memex_harness.scanners.findings import claim_finding, said_on
from memex_harness.scanners.rules import rule_for
from memex_harness.store.readings import LocalReading
from memex_harness.store.verdicts import FAULTS, PERSON, Decision, Verdict, Verdicts
from memex_harness.text.language import language_of
from memex_harness.text.normalise import shorten
from memex_harness.text.spans import overlap
from memex_harness.traces import MARKED, Status, Tally, with_findings

_EVIDENCE_LENGTH = 400


def ruling_on(claim: CheckedClaim, verdicts: Verdicts) -> Verdict | None:
    """The verdict that stands over the scan's; None if that stands. With `waiting`, the claim is uncertain."""
    verdict, reading = claim.verdict, verdicts.readings.of(claim.slug, claim.key)
    if verdict and verdict.is_final:
        return verdict
    outcome = effect_of(reading, claim.standing) if reading else None
    # A judge's doubt outweighs the words and the local model, but takes no issue away: a poor judge doubts everything.
    if verdict and verdict.is_doubted and (outcome or claim.standing == "passed"):
        return verdict
    if not (reading and outcome and reading.score is not None):
        return None
    confidence = round(max(reading.score, 1 - reading.score), 3)
    return Verdict(key=claim.key, page=claim.slug, outcome=outcome, by=reading.reader.engine, confidence=confidence)


def effect_of(reading: LocalReading, standing: Standing) -> Decision | None:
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
    return not ruling.is_final if ruling else claim.standing == "uncertain"


def is_comment(claim: CheckedClaim) -> bool:
    """Whether a judge has called it so, or found no source for what its writer marks as their own."""
    outcome = claim.verdict and claim.verdict.outcome
    return outcome == "comment" or (outcome == "unsourced" and claim.is_marked_as_own and claim.standing != "proven")


def with_verdicts(result: PageResult, claims: Sequence[CheckedClaim], verdicts: Verdicts) -> PageResult:
    """`claims` are all those of the page."""
    attach_verdicts(claims, verdicts)
    traces = replace(result, findings=[]).traces()
    ends = [trace.span[1] for trace in traces]
    for claim in claims:
        verdict = ruling_on(claim, verdicts) if claim.sourced and claim.kind != "inline_quote" else None
        if not (verdict and claim.sourced and verdict.is_final):
            continue
        start, end = claim.sourced.claim.span
        at = bisect.bisect(ends, start)
        while at < len(traces) and (trace := traces[at]).span[0] < end:
            # The rest of a sentence may be cited, whatever its last clause is.
            is_all_comment = is_comment(claim) and start <= trace.span[0]
            status: Status = "comment" if is_all_comment else "traced" if trace.status == "uncertain" else trace.status
            places = dict.fromkeys(filter(None, [verdict.place or _better_place(claim, verdict), *trace.evidence]))
            cause = MARKED if is_all_comment and verdict.outcome == "unsourced" else trace.cause
            traces[at] = trace._replace(status=status, evidence=tuple(places), cause=cause)
            at += 1
    # With its mark, a lead-in may no longer be a claim at all.
    traces = [
        each._replace(cause=MARKED) if each.status == "comment" and OWN_MARK.search(each.text) else each
        for each in traces
    ]
    findings, sentences = (
        _ruled_findings(result.findings, claims, verdicts),
        orjson.dumps(list(map(list, traces))).decode(),
    )
    return replace(result, findings=findings, sentences=sentences, tally=Tally.of(with_findings(traces, findings)))


def _ruled_findings(findings: Sequence[Finding], claims: Sequence[CheckedClaim], verdicts: Verdicts) -> list[Finding]:
    """A finding keeps its id whatever it becomes, so that a dismissal of it goes on applying."""
    changes: dict[str, Finding | None] = {}
    raised: list[tuple[CheckedClaim, Verdict]] = []
    for claim in claims:
        if not (verdict := ruling_on(claim, verdicts)):
            continue
        if verdict.is_final:
            changes |= dict.fromkeys(remark.id for remark in claim.remarks)
        if claim.findings:
            worst, *others = claim.findings
            if (ruled := _ruled(worst, claim, verdict)) is not worst:
                changes |= {worst.id: ruled} | dict.fromkeys(other.id for other in others)
        elif verdict.outcome in (*FAULTS, "waiting"):
            raised.append((claim, verdict))
    kept = list(filter(None, (changes.get(finding.id, finding) for finding in findings)))
    new = _raised(raised, [finding.span for finding in kept if finding.rank and finding.quote_type and finding.span])
    return sorted([*kept, *new], key=lambda finding: finding.line_no)


def _raised(raised: list[tuple[CheckedClaim, Verdict]], misquotes: list[tuple[int, int]]) -> Iterator[Finding]:
    """The findings of claims that passed the scan."""
    for claim, verdict in raised:
        assert claim.page and claim.sourced
        sourced = claim.sourced
        # A claim that holds a misquote is one fault, and is already reported, unless the judge mends all of it.
        if verdict.rewrite is None and any(overlap(sourced.claim.span, span) for span in misquotes):
            continue
        # No engine has seen the part of its evidence that is missing.
        if sourced.unknown and verdict.by != PERSON:
            continue
        unbacked = IssueType.UNBACKED_CLAIM if claim.is_held_to_timeline else IssueType.NOT_IN_CORPUS
        kind = unbacked if claim.kind == "claim" else IssueType.NEAR_MATCH
        message = Message("verdicts.MAY_NOT_BE_BACKED", by=verdict.by)
        finding = replace(
            claim_finding(claim.page, sourced.claim, claim.passage, kind, message),
            id=claim.id,
            scanner="judge",
            quote_type=None if claim.kind == "claim" else claim.kind,
            evidence=shorten(claim.passage, _EVIDENCE_LENGTH),
            support=claim.support,
        )
        yield from filter(None, [_ruled(_as_doubt(finding, claim), claim, verdict)])


def _ruled(finding: Finding, claim: CheckedClaim, verdict: Verdict) -> Finding | None:
    if verdict.outcome == "cleared" or is_comment(claim):
        return None
    if verdict.is_final:
        issue = _as_issue(finding, claim, verdict)
        edit = _repair(claim, verdict) or issue.edit
        return replace(issue, judged_by=verdict.by, edit=edit, doubt=None)
    if finding.doubt:
        return finding
    detail = _said(claim, Message("verdicts.MAY_BE_BACKED", by=verdict.by))
    return replace(_as_doubt(finding, claim), detail=detail)


def _as_doubt(finding: Finding, claim: CheckedClaim) -> Finding:
    return replace(
        finding,
        issue_type=str(IssueType.UNCERTAIN),
        severity="info",
        content=claim.text,
        confidence=0.5,
        correct_pn=None,
        edit=None,
        doubt=Doubt(claim.passage, claim.title, claim.preceding, finding.issue_type, finding.severity),
    )


def _as_issue(finding: Finding, claim: CheckedClaim, verdict: Verdict) -> Finding:
    def issue(kind: str, message: str, **fields: object) -> Finding:
        said = _said(claim, Message(f"verdicts.{message}", by=verdict.by, better=better, **fields))
        return replace(
            finding,
            issue_type=str(kind),
            severity=rule_for(kind).severity,
            confidence=verdict.confidence,
            detail=f"{said} {verdict.reason}".strip(),
            evidence=verdict.evidence if verdict.evidence and (better or verdict.place) else finding.evidence,
            correct_pn=better or None,
            replacement=None,
            edit=None,
        )

    better = _better_place(claim, verdict)
    if verdict.outcome == "unsourced" and claim.standing != "proven":
        mark = languages.known(claim.page.language if claim.page else "en", "judging.OWN_MARK").strip()
        return issue(IssueType.UNSOURCED_CLAIM, "UNSOURCED", mark=mark)
    if verdict.outcome == "partial":
        advice = Message("verdicts.CITE_AS_WELL" if better else "verdicts.CITE_OR_TRIM", better=better)
        partial = issue(IssueType.PARTLY_BACKED, "PARTLY_BACKED", words=verdict.unbacked, advice=advice)
        return replace(partial, missing=(verdict.unbacked,))
    if better and better != finding.correct_pn:
        return issue(IssueType.WRONG_PN, "CITE_INSTEAD")
    if not finding.doubt:
        return finding
    message = "UNFAITHFUL" if claim.kind != "claim" else "CONTRADICTED" if claim.is_uncited else "NOT_BACKED"
    confirmed = issue(finding.doubt.issue_type, message)
    return replace(confirmed, severity=finding.doubt.severity, replacement=finding.replacement)


def _better_place(claim: CheckedClaim, verdict: Verdict) -> str:
    """Empty if the verdict names none, or one that is gone."""
    is_there = verdict.correct_pn and claim.sourced and claim.sourced.corpus.get(verdict.correct_pn)
    return verdict.correct_pn if is_there else ""


def _repair(claim: CheckedClaim, verdict: Verdict) -> Edit | None:
    """The judge's rewrite and its better citation, as one edit."""
    if not (claim.page and claim.sourced):
        return None
    reworded = None if verdict.rewrite is None else rewriting(claim, verdict.rewrite)
    if verdict.outcome == "unsourced" and not (reworded or verdict.rewrite):
        return marking(claim)
    if verdict.rewrite is not None and not reworded and not says_the_same(claim, verdict.rewrite):
        # The better place backs the new words, and may not back these.
        return None
    if not (better := _better_place(claim, verdict)) or not claim.sourced.claim.citations:
        return reworded
    backs_the_rest = verdict.outcome == "partial" or claim.kind == "inline_quote"
    recited = claim.page.cite_instead(claim.sourced.claim, better, certain=False, keep_cited=backs_the_rest)
    if not (recited and reworded):
        return reworded or (recited and replace(recited, judged=True))
    first, second = sorted((reworded, recited), key=lambda edit: edit.start)
    if first.end > second.start:
        return reworded
    between = claim.page.text[first.end : second.start]
    return replace(reworded, start=first.start, end=second.end, new=f"{first.new}{between}{second.new}")


def _said(claim: CheckedClaim, message: Message) -> str:
    if claim.page:
        return said_on(claim.page, message, is_cited=bool(claim.cited_pn))
    language = language_of(claim.findings[0].detail)
    return message.say(language, cited=Message("places.CITED", place=Message("places.PASSAGE")).say(language))
