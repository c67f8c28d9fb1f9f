"""Between the gate's cases and what is stored of them."""

from dataclasses import asdict, fields
from typing import Any

from memex_harness.cache import digest
from memex_harness.findings import Finding
from memex_harness.judge.calibration import Opinion
from memex_harness.judge.gate import Case
from memex_harness.judge.questions import CitedClaim, Inquiry, as_text
from memex_harness.store.journal import Call, JournalRecord
from memex_harness.store.verdicts import Outcome, Verdict, key_of
from memex_harness.text.normalise import shorten

_SCENE_LENGTH = 200
_OPINION_FIELDS = {field.name for field in fields(Opinion)}


def claim_of(finding: Finding) -> CitedClaim:
    assert finding.doubt
    doubt = finding.doubt
    return CitedClaim(finding.content, doubt.passage, doubt.title, doubt.preceding, finding.support)


def case_of(finding: Finding, *earlier: Verdict | None) -> Case:
    opinions = {
        engine: Opinion(**{name: value for name, value in said.items() if name in _OPINION_FIELDS})
        for verdict in earlier
        if verdict
        for engine, said in verdict.opinions.items()
    }
    return Case(claim_of(finding), opinions)


def verdict_of(case: Case, finding: Finding) -> Verdict:
    ruling = case.surest
    return Verdict(
        key=key_of(finding),
        page=finding.page,
        outcome=_outcome(case),
        by=ruling.engine if ruling else "",
        confidence=ruling.leaning.confidence if ruling else 0.0,
        reason=case.reason,
        opinions={engine: asdict(opinion) for engine, opinion in case.opinions.items()},
    )


def decision_of(case: Case, finding: Finding) -> JournalRecord:
    latency = {engine: round(milliseconds, 1) for engine, milliseconds in case.milliseconds.items()}
    calls = [
        Call(
            question="supported",
            engine=ruling.engine,
            answer=ruling.leaning.direction if ruling.leaning.confidence > 0.5 else None,
            confidence=ruling.leaning.confidence,
            latency_ms=latency.pop(ruling.engine, None),
            fallback=ruling.fallback,
            acted=ruling is case.decided,
        )
        for ruling in case.rulings
    ]
    abstentions = [Call(question="supported", engine=engine, latency_ms=taken) for engine, taken in latency.items()]
    evidence = case.surest.opinion.evidence if case.surest else ""
    return entry_about(
        finding, outcome=_outcome(case), calls=(*calls, *abstentions), reason=case.reason, evidence=evidence
    )


def entry_about(finding: Finding, **details: Any) -> JournalRecord:
    claim = claim_of(finding)
    return JournalRecord(
        key=key_of(finding),
        scene=finding.content,
        page=finding.page,
        cited_pn=finding.cited_pn,
        line_no=finding.line_no,
        preceding=claim.preceding,
        passage=claim.passage,
        **details,
    )


def decision_on(queries: list[Inquiry], answers: dict[str, dict[str, Any]]) -> JournalRecord:
    """Of `harness judge`."""
    calls = tuple(
        Call(
            question=name,
            engine=answer["_engine"],
            answer=answer.get(answer["type"]),
            confidence=answer.get("confidence"),
            latency_ms=answer["_latency_ms"],
            fallback=answer.get("_fallback", ""),
        )
        for name, answer in answers.items()
    )
    state = as_text(queries[0].state)
    key = digest(state, *(as_text([query.name, query.question.to_wire()]) for query in queries))[:20]
    return JournalRecord(key=key, scene=shorten(state, _SCENE_LENGTH), calls=calls)


def _outcome(case: Case) -> Outcome:
    return case.decided.leaning.direction if case.decided else "waiting"
