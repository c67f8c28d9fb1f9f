"""Between the gate's cases and what is stored of them."""

from dataclasses import asdict, fields
from typing import Any

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.cache import digest
from memex_harness.judge.calibration import Opinion
from memex_harness.judge.gate import Case
from memex_harness.judge.questions import UNSURE, CitedClaim, Inquiry, as_text
from memex_harness.store.claim_keys import subject_key
from memex_harness.store.journal import Call, JournalRecord
from memex_harness.store.verdicts import Verdict
from memex_harness.text.normalise import shorten

_SCENE_LENGTH = 200
_OPINION_FIELDS = {field.name for field in fields(Opinion)}


def claim_of(claim: CheckedClaim) -> CitedClaim:
    names = claim.place[1].subject if claim.place else (claim.title,)
    is_quote = claim.kind != "claim"
    return CitedClaim(claim.text, claim.passage, claim.title, claim.preceding, claim.support, (), names, is_quote)


def case_of(claim: CheckedClaim, *earlier: Verdict | None) -> Case:
    verdicts = list(filter(None, earlier))
    opinions = {
        engine: Opinion(**{name: value for name, value in said.items() if name in _OPINION_FIELDS})
        for verdict in verdicts
        for engine, said in verdict.opinions.items()
    }
    return Case(claim_of(claim), opinions, failures=max((verdict.failures for verdict in verdicts), default=0))


def verdict_of(case: Case, claim: CheckedClaim) -> Verdict:
    ruling = case.surest
    said = case.decided.opinion if case.decided and case.outcome != "cleared" else Opinion()
    is_doubted = any(each.leaning.direction == "confirmed" for each in case.rulings) or any(
        opinion.support is None and opinion.reason.startswith(UNSURE) for opinion in case.opinions.values()
    )
    return Verdict(
        key=claim.key,
        page=claim.slug,
        subject=subject_key(claim.title),
        outcome=case.outcome,
        by=ruling.engine if ruling else next(reversed(case.opinions), "").partition(":")[0],
        confidence=ruling.leaning.confidence if ruling else 0.0,
        reason=case.reason,
        unbacked=said.unbacked,
        correct_pn=said.correct_pn,
        evidence=said.evidence if said.correct_pn else "",
        is_doubted=is_doubted and not case.decided,
        opinions={engine: _without_blanks(opinion) for engine, opinion in case.opinions.items()},
    )


def decision_of(case: Case, claim: CheckedClaim) -> JournalRecord:
    latency = {engine: round(milliseconds, 1) for engine, milliseconds in case.milliseconds.items()}
    calls = [
        Call(
            question="supported",
            engine=ruling.engine,
            answer=ruling.outcome if ruling.leaning.confidence > 0.5 else None,
            confidence=ruling.leaning.confidence,
            latency_ms=latency.pop(ruling.engine, None),
            fallback=ruling.fallback,
            acted=ruling is case.decided,
        )
        for ruling in case.rulings
    ]
    abstentions = [Call(question="supported", engine=engine, latency_ms=taken) for engine, taken in latency.items()]
    evidence = case.surest.opinion.evidence if case.surest else ""
    return entry_about(claim, outcome=case.outcome, calls=(*calls, *abstentions), reason=case.reason, evidence=evidence)


def entry_about(claim: CheckedClaim, **details: Any) -> JournalRecord:
    return JournalRecord(
        key=claim.key,
        subject=subject_key(claim.title),
        scene=claim.text,
        page=claim.slug,
        cited_pn=claim.cited_pn,
        line_no=claim.line_no,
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


def _without_blanks(opinion: Opinion) -> dict[str, Any]:
    return {name: value for name, value in asdict(opinion).items() if value not in ("", {})}
