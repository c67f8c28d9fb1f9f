"""What a review of the pages as they are now would ask and cost. It asks nothing and writes nothing in the wiki."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args

from memex_harness.audit.auditor import Auditor
from memex_harness.judge.calibration import Calibrations, Opinion
from memex_harness.judge.engines.base import Engine
from memex_harness.judge.first_reading import FirstReading
from memex_harness.judge.questions import CitedClaim
from memex_harness.judge.report import DeepReport
from memex_harness.judge.review_run import DeepRun
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.scanned_claims import ScannedClaims, Scope
from memex_harness.settings.judge import EngineName, JudgeSettings
from memex_harness.text.language import Language

_LANGUAGE_MODEL = "can clear or confirm any claim or quote, find it partly backed, and name a passage that backs it"
_YES_OR_NO = "can clear or confirm a claim or quote; cannot find it partly backed, or name another passage"
_ABILITIES = {
    "local": "reads every claim at no cost, and can clear or confirm the plainer doubts, raise new ones and withdraw "
    "false alarms; cannot judge quotes, overrule a wrong number or name, find a claim partly backed, or judge a sample",
    "chat": _LANGUAGE_MODEL,
    "skill": _LANGUAGE_MODEL,
    "jev": _YES_OR_NO,
    "laya": f"{_YES_OR_NO}, or judge a passage longer than it reads",
}
_IN_EACH_LANGUAGE = {"en": ("English", "a"), "zh": ("Chinese", "文")}


@dataclass(frozen=True, slots=True)
class Cost:
    # Those that no judge or person has decided.
    claims: int
    # Those that some engine besides the local model has yet to be asked about, and how many go to each engine first.
    to_ask: int
    first_engines: dict[str, int]
    # If the first engine settles every claim, and if none settles any.
    least_cost: float
    most_cost: float


@dataclass(frozen=True, slots=True)
class Estimate:
    # By the local model, before any other engine is asked. That changes which claims are uncertain.
    to_read: int
    depths: dict[Scope, Cost]
    # What each engine can and cannot settle.
    engines: dict[str, str]
    budget_claims: int
    budget_cost: float


def estimate(auditor: Auditor, engine: EngineName | None = None) -> Estimate:
    settings = auditor.settings.judge
    router = EngineRouter(settings, private=auditor.layout.private, first=engine)
    scanned = ScannedClaims(auditor)
    run = DeepRun(scanned, router, DeepReport())

    def cost_of(scope: Scope) -> Cost:
        cases = run.cases_of(scanned.within(scope))
        chains = (
            [e for e in router.judges_of(case.claim.query()) if e.identity not in case.opinions] for case in cases
        )
        unasked = [chain for chain in chains if chain]
        most = sum(each.cost_per_question * (1 if each.deterministic else 2) for chain in unasked for each in chain)
        least = sum(chain[0].cost_per_question for chain in unasked)
        first_engines = dict(Counter(chain[0].name for chain in unasked))
        return Cost(len(cases), len(unasked), first_engines, round(least, 6), round(most, 6))

    used = [each for each in router.engines if each is router.first_reader or each in router.judges]
    return Estimate(
        to_read=len(FirstReading(scanned, router).unread),
        depths={"uncertain": cost_of("uncertain"), "all": cost_of("all")},
        engines={each.name: "; ".join([_ABILITIES[each.name], *_switched_off(each, settings)]) for each in used},
        budget_claims=run.budget.claims_left,
        budget_cost=run.budget.money_left,
    )


def _switched_off(engine: Engine, settings: JudgeSettings) -> list[str]:
    """The directions in which the engine's calibration lets not even its surest answer be acted on."""
    if engine.name == "local":
        return []
    calibrations, notes = Calibrations(settings), []
    for language in get_args(Language):
        name, text = _IN_EACH_LANGUAGE[language]
        for verb, support in (("clear", 1.0), ("confirm", 0.0)):
            opinion = Opinion(model=engine.identity.partition("#")[0], support=support)
            leaning = calibrations.lean(opinion, CitedClaim(text, text, support=support))
            if not leaning or leaning.confidence < settings.threshold:
                notes.append(f"as calibrated, it will {verb} nothing in {name}")
    return notes
