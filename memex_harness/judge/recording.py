"""Keeps what came of hearings, as verdicts and in the journal, and counts it."""

import datetime
import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.judged import is_uncertain
from memex_harness.audit.verdict_matching import verdict_about
from memex_harness.cache import digest
from memex_harness.errors import Problem
from memex_harness.judge.docket import Docket
from memex_harness.judge.engines.base import QuestionError
from memex_harness.judge.precedents import Precedents
from memex_harness.judge.questions import UNSURE, Inquiry, Opinion
from memex_harness.judge.walk import Hearing
from memex_harness.store.disputes import update_disputes
from memex_harness.store.journal import EngineCall, Journal, JournalRecord
from memex_harness.store.lock import folder_lock
from memex_harness.store.verdicts import Verdict, Verdicts, subject_key

# A claim that has been refused so often is tried once a day, or when the settings change.
_FAILURES_BEFORE_A_REST = 3
_SAID = ("unbacked", "evidence", "place", "correct_pn", "rewrite")


@dataclass
class ReviewReport:
    # Claims that an engine answered in this run, and how many of those answers were the local model's.
    asked: int = 0
    read_locally: int = 0
    confirmed: int = 0
    partial: int = 0
    unsourced: int = 0
    cleared: int = 0
    comment: int = 0
    # How many of the faults came with a rewrite or a better citation.
    rewritten: int = 0
    # They passed the scan, and are now uncertain.
    doubted: int = 0
    # The scan flagged them, and they are now uncertain or cleared.
    withdrawn: int = 0
    # Seen by the engines, now or earlier, and left for a person.
    waiting: int = 0
    # Not uncertain, and no engine was sure, so the scan's result stands.
    undecided: int = 0
    # Left for a later run: by the budget or a stop, and because an engine failed on them.
    deferred: int = 0
    failed: int = 0
    # Their text changed while they were judged.
    dropped: int = 0
    # As the services reported them.
    tokens: int = 0
    cost: float = 0.0
    # How many claims wait for each reason.
    reasons: Counter[str] = field(default_factory=Counter)
    failed_engines: list[str] = field(default_factory=list)
    # Stored lines that could not be read, then the last failure of each engine.
    problems: list[Problem] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        """What this run did: all zero if it did nothing."""
        names = "asked", "confirmed", "partial", "unsourced", "cleared", "comment", "doubted", "withdrawn"
        return {name: getattr(self, name) for name in names}

    def to_record(self) -> dict[str, object]:
        return vars(self) | {"reasons": dict(self.reasons), "problems": list(map(str, self.problems))}


def journal_entry(claim: CheckedClaim, **details: Any) -> JournalRecord:
    return JournalRecord(
        key=claim.key,
        subject=subject_key(claim.title),
        scene=claim.text,
        page=claim.slug,
        cited_pn=claim.cited_pn,
        line_no=claim.line_no,
        preceding=claim.preceding,
        # What we searched out is long, and can be found again.
        passage="" if claim.grounds else claim.passage,
        **details,
    )


class HearingRecorder:
    def __init__(self, docket: Docket, report: ReviewReport) -> None:
        """If the docket's verdicts are kept outside the wiki, there is no journal."""
        self._docket, self._report = docket, report
        self._layout, self._settings = docket.auditor.layout, docket.auditor.settings.judge
        self._today = f"{datetime.date.today()} {digest(repr(self._settings))[:8]}"
        # The same claim may stand twice on a page.
        self._claims: dict[Hearing, list[CheckedClaim]] = {}

    def hearings_of(self, claims: Iterable[CheckedClaim]) -> list[Hearing]:
        """Each with the opinions of earlier runs, those of `scan --deep` included."""
        twins: dict[str, list[CheckedClaim]] = {}
        for claim in claims:
            twins.setdefault(claim.key, []).append(claim)
        hearings = []
        for same in twins.values():
            claim, dispute = same[0], self._docket.disputes.get(same[0].id)
            earlier = list(
                filter(None, [self._outside.of(claim.slug, claim.key) if self._outside else None, claim.verdict])
            )
            opinions = {name: Opinion.from_record(said) for each in earlier for name, said in each.opinions.items()}
            inquiry = Inquiry.about(claim, self._precedents.like(claim.text), dispute.reason if dispute else "")
            hearings.append(Hearing(inquiry, opinions, failures=max((each.failures for each in earlier), default=0)))
            self._claims[hearings[-1]] = same
        return hearings

    def is_resting(self, claim: CheckedClaim) -> bool:
        stored = claim.verdict
        return stored is not None and stored.failures >= _FAILURES_BEFORE_A_REST and stored.refused_on == self._today

    def is_current(self, hearing: Hearing) -> bool:
        return any(map(self._docket.is_current, self._claims[hearing]))

    def save(self, hearings: Sequence[Hearing]) -> None:
        """Each only once: those that have been saved are passed over."""
        docket = self._docket
        claims = {hearing: self._claims.pop(hearing) for hearing in hearings if hearing in self._claims}
        news = [hearing for hearing, (claim, *_) in claims.items() if _is_news(hearing, claim)]
        gone = {each for each, same in claims.items() if each.is_deferred and not any(map(docket.is_current, same))}
        if news:
            with folder_lock(docket.verdicts.folder):
                # While an engine thought, the text may have been changed, or redacted.
                current = {hearing: list(filter(docket.is_current, claims[hearing])) for hearing in news}
                gone |= {hearing for hearing in news if not current[hearing]}
                self._write({hearing: same for hearing, same in current.items() if same})
        for hearing, (claim, *_) in claims.items():
            self._count(hearing, claim, is_gone=hearing in gone)

    def _write(self, hearings: dict[Hearing, list[CheckedClaim]]) -> None:
        docket = self._docket
        heard = [_decision(each, same[0]) for each, same in hearings.items() if each.milliseconds or each.decided]
        if heard and not docket.is_outside:
            # The journal first: after a crash between the two, the repeat is merged.
            Journal(self._layout).add(heard, self._settings.journal)
        pages = {claim.slug for same in hearings.values() for claim in same}
        neighbours = {slug: docket.claims_of(docket.saved[slug]) if slug in docket.saved else [] for slug in pages}
        verdicts = {c: self._verdict(each, c, neighbours[c.slug]) for each, same in hearings.items() for c in same}
        docket.verdicts.record(verdicts.values())
        for claim, verdict in verdicts.items():
            claim.verdict = verdict
        if not docket.is_outside:
            update_disputes(self._layout, ended={claim.id for claim, verdict in verdicts.items() if verdict.is_final})

    def _verdict(self, hearing: Hearing, claim: CheckedClaim, neighbours: list[CheckedClaim]) -> Verdict:
        vote, opinions = hearing.surest, hearing.opinions
        said: dict[str, Any] = {
            "outcome": hearing.outcome,
            "by": vote.engine if vote else next(reversed(opinions), "").partition(":")[0],
            "confidence": vote.leaning.confidence if vote else 0.0,
            "reason": hearing.reason,
        }
        if hearing.decided:
            said |= {name: getattr(hearing.decided.opinion, name) for name in _SAID}
            # The journal has it, and most claims are cleared.
            said |= {"evidence": ""} if hearing.outcome == "cleared" else {}
        else:
            is_unsure = any(not each.probabilities and each.reason.startswith(UNSURE) for each in opinions.values())
            said["is_doubted"] = is_unsure or any(each.leaning.direction == "confirmed" for each in hearing.votes)
        if hearing.error and not hearing.decided:
            refused_on = self._today if isinstance(hearing.error, QuestionError) else ""
            said |= {"failures": hearing.failures + 1, "refused_on": refused_on}
        # `deep` decides anew from what `scan --deep` has heard.
        if not hearing.decided or self._docket.is_outside:
            said["opinions"] = {engine: opinion.to_record() for engine, opinion in opinions.items()}
        return verdict_about(claim, neighbours, **said)

    def _count(self, hearing: Hearing, claim: CheckedClaim, *, is_gone: bool) -> None:
        report = self._report
        report.asked += bool(hearing.milliseconds)
        if is_gone:
            report.dropped += 1
        elif vote := hearing.decided:
            setattr(report, vote.outcome, getattr(report, vote.outcome) + 1)
            report.rewritten += vote.opinion.rewrite is not None or bool(vote.opinion.correct_pn)
            report.withdrawn += vote.outcome == "cleared" and claim.standing in ("likely", "proven")
        elif hearing.is_deferred:
            report.deferred += 1
        elif hearing.failed and not hearing.votes:
            report.failed += 1
        elif is_uncertain(claim, self._docket.verdicts) or claim.id in self._docket.disputes:
            report.doubted += bool(hearing.milliseconds) and claim.standing == "passed"
            report.waiting += 1
            report.reasons[hearing.reason] += 1
        else:
            report.undecided += 1

    @functools.cached_property
    def _outside(self) -> Verdicts | None:
        outside = Verdicts(self._layout, outside=True)
        return outside if not self._docket.is_outside and outside.path.exists() else None

    @functools.cached_property
    def _precedents(self) -> Precedents:
        return Precedents(Journal(self._layout).reviews(), self._settings.journal)


def _is_news(hearing: Hearing, claim: CheckedClaim) -> bool:
    return bool(hearing.milliseconds or hearing.decided or hearing.error or (hearing.opinions and not claim.verdict))


def _decision(hearing: Hearing, claim: CheckedClaim) -> JournalRecord:
    latency = {engine: round(milliseconds, 1) for engine, milliseconds in hearing.milliseconds.items()}
    calls = [
        EngineCall(
            question="supported",
            engine=vote.engine,
            answer=vote.outcome if vote.leaning.confidence > 0.5 else None,
            confidence=vote.leaning.confidence,
            latency_ms=latency.pop(vote.engine, None) or None,
            fallback=vote.fallback,
            acted=vote is hearing.decided,
        )
        for vote in hearing.votes
    ]
    calls += [
        EngineCall(question="supported", engine=name, latency_ms=taken or None) for name, taken in latency.items()
    ]
    evidence = hearing.surest.opinion.evidence if hearing.surest else ""
    return journal_entry(claim, outcome=hearing.outcome, calls=tuple(calls), reason=hearing.reason, evidence=evidence)
