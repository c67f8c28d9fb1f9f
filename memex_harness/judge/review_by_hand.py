"""Verdicts that come from outside a run: a person's, and those of the skill when it is run by hand."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.rulings import verdict_on
from memex_harness.errors import HarnessError
from memex_harness.judge.calibration import Opinion
from memex_harness.judge.engines.base import EngineError
from memex_harness.judge.engines.skill import SkillEngine
from memex_harness.judge.engines.worksheet import Worksheet, answers_in, checked_answer, is_quoted
from memex_harness.judge.records import entry_about
from memex_harness.judge.redaction import REDACTED
from memex_harness.judge.report import DeepReport
from memex_harness.judge.review_run import DeepRun
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.scanned_claims import ScannedClaims, Scope
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.store.journal import Journal, JournalRecord
from memex_harness.store.lock import wiki_lock
from memex_harness.store.sample import read_sample
from memex_harness.store.verdicts import PERSON, Outcome, Verdict, Verdicts
from memex_harness.text.normalise import units

ReviewGroup = Literal["waiting", "unasked", "settled", "sample"]
_BY_HAND = "skill:by-hand"
_REVIEWED = ("key", "subject", "scene", "calls", "page", "line_no", "cited_pn", "preceding", "passage")


class Review(NamedTuple):
    entry: JournalRecord
    outcome: Outcome
    unbacked: str = ""


def review_groups(auditor: Auditor, *, with_sample: bool) -> dict[ReviewGroup, list[JournalRecord]]:
    """What a person can review, each claim with what the engines last said of it."""
    latest = {entry.key: entry for entry in Journal(auditor.layout).entries() if entry.outcome}
    scanned = ScannedClaims(auditor)
    groups: dict[ReviewGroup, list[JournalRecord]] = {"waiting": [], "unasked": [], "sample": []}
    for key, claim in _by_key(scanned.uncertain()).items():
        verdict = verdict_on(claim, scanned.verdicts)
        said = {"calls": latest[key].calls, "evidence": latest[key].evidence} if key in latest else {}
        entry = entry_about(claim, outcome="waiting", reason=verdict.reason if verdict else "", **said)
        groups["waiting" if scanned.verdicts.has_seen(claim.slug, key, claim.kind, verdict) else "unasked"].append(
            entry
        )
    if with_sample and read_sample(auditor.layout):
        # Without the engines' leanings, which would sway the measure.
        groups["sample"] = [entry_about(claim) for claim in _by_key(scanned.within("sample")).values()]
    settled = [entry for entry in reversed(latest.values()) if entry.outcome != "waiting" and entry.scene != REDACTED]
    # Those that a person has ruled on come last: they are there so that a slip can be undone.
    groups["settled"] = sorted(settled, key=lambda entry: entry.type == "review")
    return groups


def record_reviews(layout: Layout, settings: Settings, reviews: Sequence[Review], note: str) -> None:
    for entry, outcome, unbacked in reviews:
        if outcome == "partial" and not (units(unbacked) and is_quoted(unbacked, entry.scene)):
            raise HarnessError(f"the unbacked words must be copied from the claim, and “{unbacked}” is not in it")
    entries = [
        JournalRecord(**{name: getattr(entry, name) for name in _REVIEWED}, type="review", outcome=outcome, reason=note)
        for entry, outcome, _ in reviews
    ]
    with wiki_lock(layout):
        Journal(layout).add(entries, settings.judge.journal)
        Verdicts(layout).record(
            Verdict(
                key=entry.key,
                page=entry.page,
                subject=entry.subject,
                outcome=outcome,
                by=PERSON,
                confidence=1.0,
                reason=note,
                unbacked=unbacked,
            )
            for entry, outcome, unbacked in reviews
        )


def skill_request(auditor: Auditor, scope: Scope, limit: int) -> str:
    """The next items for the skill, and how many more there are."""
    scanned, run = _run_by_hand(auditor, DeepReport())
    unseen = [case for case in run.cases_of(scanned.within(scope)) if _BY_HAND not in case.opinions]
    sheet = Worksheet({run.key_of(case): run.in_full(case).query() for case in unseen[:limit]})
    return sheet.request(remaining=len(unseen[limit:]))


def take_skill_reply(auditor: Auditor, reply: str) -> tuple[DeepReport, dict[str, str]]:
    """Checks and gates each answer as that of any engine. Also returns, by id, why any was refused.

    A refused answer leaves no trace, and an answer may be given again, so the mended reply can be sent whole.
    """
    report, answers = DeepReport(), answers_in(reply)
    scanned, run = _run_by_hand(auditor, report)
    claims = [claim for claim in scanned.uncertain() if claim.key in answers]
    if answers.keys() - {claim.key for claim in claims}:
        claims = [claim for claim in scanned.claims() if claim.key in answers and claim.passage]
    cases = {run.key_of(case): case for case in run.cases_of(claims)}
    skill = SkillEngine(auditor.settings.judge.skill)
    skill.identity = _BY_HAND
    refused = {}
    for key, answer in answers.items():
        try:
            if not (case := cases.get(key)):
                raise EngineError("no claim has this id, or its text has changed; leave it out")
            case.opinions[_BY_HAND] = Opinion.of(checked_answer(answer, run.in_full(case).query(), _BY_HAND))
        except EngineError as error:
            refused[key] = str(error)
            continue
        case.answered = True
        run.gate.weigh(skill, case)
    run.save([case for case in cases.values() if case.answered])
    return report, refused


def _run_by_hand(auditor: Auditor, report: DeepReport) -> tuple[ScannedClaims, DeepRun]:
    if auditor.layout.private:
        raise HarnessError("this wiki is private, and the skill is remote")
    scanned = ScannedClaims(auditor)
    return scanned, DeepRun(scanned, EngineRouter(auditor.settings.judge, private=False), report)


def _by_key(claims: Sequence[CheckedClaim]) -> dict[str, CheckedClaim]:
    return {claim.key: claim for claim in claims}
