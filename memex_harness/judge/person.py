"""What a person reviews and decides, and the disputes that bring an issue before a judge or a person."""

import time
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.judged import is_uncertain, ruling_on
from memex_harness.audit.verdict_matching import verdict_about
from memex_harness.errors import HarnessError
from memex_harness.judge.docket import Docket
from memex_harness.judge.engines.answers import checked_unbacked
from memex_harness.judge.recording import journal_entry
from memex_harness.store.disputes import Dispute, update_disputes
from memex_harness.store.journal import EngineCall, Journal
from memex_harness.store.lock import wiki_lock
from memex_harness.store.records import timestamp
from memex_harness.store.verdicts import FAULTS, PERSON, Decision, Verdicts
from memex_harness.text.normalise import has_words, shorten

ReviewGroup = Literal["waiting", "unasked", "settled", "sample"]
_REASON_LENGTH = 500


class PersonsAnswer(NamedTuple):
    id: str
    outcome: Decision
    unbacked: str = ""


class ReviewItem(NamedTuple):
    """A claim, with what has been said of it."""

    claim: CheckedClaim
    outcome: str = ""
    reason: str = ""
    evidence: str = ""
    calls: tuple[EngineCall, ...] = ()
    dispute: str = ""


class PersonsDesk:
    def __init__(self, auditor: Auditor) -> None:
        self._docket, self._layout = Docket(auditor), auditor.layout
        self._latest = {entry.key: entry for entry in Journal(self._layout).entries() if entry.calls}

    def items(self, group: ReviewGroup) -> Iterator[ReviewItem]:
        docket = self._docket
        if group == "sample":
            # Without the engines' leanings, which would sway the measure.
            yield from (ReviewItem(each) for each in docket.sampled() if not (each.verdict and each.verdict.is_final))
            return
        disputed = {dispute.page for dispute in docket.disputes.values()}
        ruled = [
            page for page in docket.results if page.slug in disputed or docket.verdicts.digest_of(page.slug, page.title)
        ]
        doubted = [page for page in docket.results if any(finding.doubt for finding in page.findings)]
        claims = (
            claim for page in (doubted if group == "unasked" else ruled) for claim in docket.standing_claims(page)
        )
        wanted = (claim for claim in claims if self._group_of(claim) == group)
        # A person's own verdicts come last: they are there so that a slip can be undone.
        ordered = wanted if group == "unasked" else sorted(wanted, key=self._turn_of)
        yield from map(self._item, ordered)

    def decide(self, answers: Sequence[PersonsAnswer], note: str = "", *, all_or_none: bool = True) -> None:
        """No engine overrules these verdicts."""
        claims = self._docket.find({answer.id for answer in answers})
        unknown = [answer.id for answer in answers if answer.id not in claims]
        if unknown and all_or_none:
            raise HarnessError(f"no claim has the id {unknown[0]}, or its text has changed; see harness review")
        decided: dict[CheckedClaim, PersonsAnswer] = {}
        for answer in (answer for answer in answers if answer.id in claims):
            if (first := decided.setdefault(claims[answer.id], answer)).outcome != answer.outcome:
                raise HarnessError(f"{answer.id} cannot be both {first.outcome} and {answer.outcome}")
        self.record(decided, note)

    def record(self, answers: dict[CheckedClaim, PersonsAnswer], note: str) -> None:
        docket, verdicts, entries = self._docket, [], []
        for claim, (_, outcome, words) in answers.items():
            if outcome == "unsourced" and not claim.is_uncited:
                raise HarnessError(f"{claim.id} has a citation, so it is confirmed or cleared, and not unsourced")
            unbacked = checked_unbacked(words, claim) if outcome == "partial" else ""
            earlier = claim.verdict if claim.verdict and claim.verdict.outcome == outcome else None
            said = {"outcome": outcome, "by": PERSON, "confidence": 1.0, "reason": note, "unbacked": unbacked}
            # To agree with a judge is to keep its repair.
            said |= {name: getattr(earlier, name) for name in ("evidence", "place", "correct_pn", "rewrite") if earlier}
            verdicts.append(verdict_about(claim, docket.claims_of(docket.saved[claim.slug]), **said))
            entries.append(journal_entry(claim, type="review", outcome=outcome, reason=note, calls=self._calls(claim)))
        if answers:
            with wiki_lock(self._layout):
                Journal(self._layout).add(entries, docket.auditor.settings.judge.journal)
                Verdicts(self._layout).record(verdicts)
                update_disputes(self._layout, ended={name for c, a in answers.items() for name in (c.id, a.id)})

    def _group_of(self, claim: CheckedClaim) -> ReviewGroup | None:
        verdicts = self._docket.verdicts
        if claim.id in self._docket.disputes:
            return "waiting"
        if is_uncertain(claim, verdicts):
            # The local model passes over a page's quotes.
            is_read = verdicts.readings.keys_on(claim.slug) if claim.kind != "claim" else None
            return "waiting" if claim.verdict or is_read or verdicts.readings.of(claim.slug, claim.key) else "unasked"
        return "settled" if ruling_on(claim, verdicts) else None

    def _turn_of(self, claim: CheckedClaim) -> tuple[bool, bool, float]:
        is_a_persons = claim.verdict is not None and claim.verdict.by == PERSON
        return claim.id not in self._docket.disputes, is_a_persons, 1.0 if claim.support is None else claim.support

    def _item(self, claim: CheckedClaim) -> ReviewItem:
        verdict, dispute = claim.verdict or ruling_on(claim, self._docket.verdicts), self._docket.disputes.get(claim.id)
        evidence = self._latest[claim.key].evidence if claim.key in self._latest else ""
        outcome, reason = (verdict.outcome, verdict.reason) if verdict else ("waiting", "")
        return ReviewItem(claim, outcome, reason, evidence, self._calls(claim), dispute.reason if dispute else "")

    def _calls(self, claim: CheckedClaim) -> tuple[EngineCall, ...]:
        return self._latest[claim.key].calls if claim.key in self._latest else ()


def dispute(auditor: Auditor, ids: Sequence[str], reason: str) -> dict[str, str]:
    """All of them or none. Each stays open, and its task is paused. Returns who is to rule on each, by its whole id."""
    if not has_words(reason := shorten(reason, _REASON_LENGTH)):
        raise HarnessError("a dispute needs a reason: say which words of the source back the claim")
    docket, layout = Docket(auditor), auditor.layout
    claims, disputes, rulers = docket.find(ids), {}, {}
    for name in ids:
        claim = claims.get(name)
        standing = docket.rulings.applied(docket.saved[claim.slug]).findings if claim else []
        if not claim or not any(finding.rank and finding.id == claim.id for finding in standing):
            raise HarnessError(f"{name}: no open issue has this id; `harness issues` lists them")
        verdict = claim.verdict if claim.verdict and not claim.verdict.is_carried else None
        if verdict and verdict.by == PERSON:
            raise HarnessError(f"{name}: a person has confirmed this issue, so it cannot be disputed")
        is_for_a_judge = (claim.passage or claim.grounds) and not (verdict and verdict.outcome in FAULTS)
        rulers[claim.id] = "a judge" if is_for_a_judge else "a person"
        disputes[claim] = Dispute(claim.id, claim.slug, reason, timestamp(time.time()))
    with wiki_lock(layout):
        entries = [journal_entry(claim, type="dispute", outcome="disputed", reason=reason) for claim in disputes]
        Journal(layout).add(entries, auditor.settings.judge.journal)
        update_disputes(layout, opened=disputes.values())
    return rulers
