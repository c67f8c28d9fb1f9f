"""Verdicts that come from outside a run: a person's, and those of the skill when it is run by hand."""

from collections.abc import Sequence
from typing import Literal

from memex_harness.errors import HarnessError
from memex_harness.judge.calibration import Opinion
from memex_harness.judge.engines.skill import SkillEngine
from memex_harness.judge.engines.worksheet import Worksheet, answers_in
from memex_harness.judge.records import entry_about
from memex_harness.judge.redaction import REDACTED
from memex_harness.judge.review import queued_claims
from memex_harness.judge.review_run import DeepReport, DeepRun, FindingsByCase
from memex_harness.layout import Layout
from memex_harness.settings import Settings
from memex_harness.store.journal import Journal, JournalRecord
from memex_harness.store.lock import wiki_lock
from memex_harness.store.verdicts import PERSON, Outcome, Verdict, Verdicts, key_of

ReviewGroup = Literal["waiting", "unasked", "settled"]
_BY_HAND = "skill:by-hand"
_REVIEWED = ("key", "scene", "calls", "page", "line_no", "cited_pn", "preceding", "passage")


def review_groups(layout: Layout, settings: Settings) -> dict[ReviewGroup, list[JournalRecord]]:
    """What a person can review, each claim with what the engines last said of it."""
    latest = {entry.key: entry for entry in Journal(layout).entries() if entry.outcome}
    verdicts = Verdicts(layout)
    groups: dict[ReviewGroup, list[JournalRecord]] = {"waiting": [], "unasked": []}
    for key, finding in {key_of(finding): finding for finding in queued_claims(layout, settings)}.items():
        verdict = verdicts.of(finding)
        said = {"calls": latest[key].calls, "evidence": latest[key].evidence} if key in latest else {}
        entry = entry_about(finding, outcome="waiting", reason=verdict.reason if verdict else "", **said)
        groups["waiting" if verdict else "unasked"].append(entry)
    settled = [entry for entry in reversed(latest.values()) if entry.outcome != "waiting" and entry.scene != REDACTED]
    # Those that a person has ruled on come last: they are there so that a slip can be undone.
    groups["settled"] = sorted(settled, key=lambda entry: entry.type == "review")
    return groups


def record_reviews(
    layout: Layout, settings: Settings, reviews: Sequence[tuple[JournalRecord, Outcome]], note: str
) -> None:
    entries = [
        JournalRecord(**{name: getattr(entry, name) for name in _REVIEWED}, type="review", outcome=outcome, reason=note)
        for entry, outcome in reviews
    ]
    with wiki_lock(layout):
        Journal(layout).add(entries, settings.judge.journal)
        Verdicts(layout).record(
            Verdict(key=entry.key, page=entry.page, outcome=outcome, by=PERSON, confidence=1.0, reason=note)
            for entry, outcome in reviews
        )


def skill_request(layout: Layout, settings: Settings) -> str:
    """The next batch for the skill."""
    by_case = _unseen_by_skill(DeepRun(layout, settings.judge, None, in_wiki=True), layout, settings)
    batch = list(by_case.items())[: settings.judge.skill.batch_size]
    return Worksheet({key_of(findings[0]): case.claim.query() for case, findings in batch}).request()


def take_skill_reply(layout: Layout, settings: Settings, reply: str) -> DeepReport:
    """Checks and gates the reply as that of any engine."""
    run = DeepRun(layout, settings.judge, None, in_wiki=True)
    by_case = _unseen_by_skill(run, layout, settings)
    cases = {key_of(findings[0]): case for case, findings in by_case.items()}
    answered = list(answers_in(reply))
    if unknown := [key for key in answered if key not in cases]:
        raise HarnessError(f"no waiting claim has the id {unknown[0]}; run `harness skill claims` again")
    skill = SkillEngine(settings.judge.skill)
    skill.identity = _BY_HAND
    replies = Worksheet({key: cases[key].claim.query() for key in answered}).read(reply, _BY_HAND)
    for key, answer in zip(answered, replies, strict=True):
        cases[key].opinions[_BY_HAND] = Opinion.of(answer)
        cases[key].answered = True
        run.gate.weigh(skill, cases[key])
    run.save({cases[key]: by_case[cases[key]] for key in answered})
    return run.report


def _unseen_by_skill(run: DeepRun, layout: Layout, settings: Settings) -> FindingsByCase:
    if layout.private:
        raise HarnessError("this wiki is private, and the skill is remote")
    by_case = run.cases_of(queued_claims(layout, settings))
    return {case: findings for case, findings in by_case.items() if _BY_HAND not in case.opinions}
