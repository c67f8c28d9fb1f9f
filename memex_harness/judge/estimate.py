"""What a review of the pages as they are now would ask and cost. It asks nothing and writes nothing in the wiki."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from memex_harness import languages
from memex_harness.audit.auditor import Auditor
from memex_harness.judge.calibration import Calibrations
from memex_harness.judge.docket import Docket, Scope
from memex_harness.judge.engines import make_engine
from memex_harness.judge.engines.base import Engine
from memex_harness.judge.first_reading import FirstReading
from memex_harness.judge.questions import Inquiry
from memex_harness.judge.recording import HearingRecorder, ReviewReport
from memex_harness.judge.review import fit_to_send, in_bundles
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.spending import TOKENS_AN_ANSWER, Budget
from memex_harness.settings.judge import EngineName

# Of a larger wiki, the requests for about so many claims are built, and the rest taken to be like them.
_MEASURED_CLAIMS = 2000
_LANGUAGE_MODEL = "can clear or confirm any claim or quote, find it partly backed or unsourced, and rewrite it"
_YES_OR_NO = "can clear or confirm a cited claim or quote; cannot find it partly backed or unsourced, or rewrite it"
_ABILITIES = {
    "local": "reads claims at no cost, and can clear or confirm the plainer doubts, raise new ones and withdraw false "
    "alarms; cannot judge quotes, overrule a wrong number or name, find a claim partly backed, or judge a sample",
    "chat": _LANGUAGE_MODEL,
    "skill": _LANGUAGE_MODEL,
    "jev": _YES_OR_NO,
    "laya": f"{_YES_OR_NO}, or judge a passage longer than it reads",
}


@dataclass(frozen=True, slots=True)
class ReviewCost:
    # Those that no judge or person has decided.
    claims: int
    # Those that some engine besides the local model has yet to be asked about, and how many go to each engine first.
    to_ask: int
    first_engines: dict[str, int]
    # If the first engine settles every claim.
    tokens_in: int
    tokens_out: int
    least_cost: float
    # If none settles any.
    most_cost: float


@dataclass(frozen=True, slots=True)
class Estimate:
    # By the local model, before any other engine is asked. That changes which claims are uncertain.
    to_read: int
    depths: dict[Scope, ReviewCost]
    # What each engine can and cannot settle.
    engines: dict[str, str]
    # With no engine named but the local model, the costs are those of a hosted one at these prices a million tokens.
    assumed_prices: tuple[float, float] | None
    budget_claims: int
    budget_cost: float


def estimate(
    auditor: Auditor, engine: EngineName | None = None, scope: Scope = "uncertain", slugs: Iterable[str] | None = None
) -> Estimate:
    settings, docket = auditor.settings.judge, Docket(auditor, auditor.scan(slugs))
    router = EngineRouter(settings, private=auditor.layout.private, first=engine)
    judges, calibrations = router.judges or [make_engine("chat", settings)], Calibrations(settings)

    recorder = HearingRecorder(docket, ReviewReport())

    def cost_of(scope: Scope) -> ReviewCost:
        pages, total = docket.open_pages(scope, about=_MEASURED_CLAIMS)
        firsts, measured, tokens, least, most = Counter[str](), 0, 0, 0.0, 0.0
        for claims in in_bundles(fit_to_send(docket, pages, judges), max(each.batch_size for each in judges)):
            asked: dict[tuple[Engine, bool], list[Inquiry]] = {}
            measured += len(claims)
            for hearing in recorder.hearings_of(claims):
                chain = [each for each in router.chain(hearing.inquiry) if each in judges] or judges
                for turn, each in enumerate(each for each in chain if each.identity not in hearing.opinions):
                    asked.setdefault((each, not turn), []).append(hearing.inquiry)
            for (each, is_first), inquiries in asked.items():
                sent = sum(map(each.tokens_for, each.requests(inquiries)))
                price = each.meter.price(len(inquiries), sent)
                most += price * (1 if each.deterministic else 2)
                if is_first:
                    firsts[each.name] += len(inquiries)
                    tokens, least = tokens + sent, least + price
        scale = total / measured if total > _MEASURED_CLAIMS and measured else 1
        first_engines = {name: round(count * scale) for name, count in firsts.items()}
        count, costs = sum(first_engines.values()), (round(cost * scale, 6) for cost in (least, most))
        return ReviewCost(total, count, first_engines, round(tokens * scale), count * TOKENS_AN_ANSWER, *costs)

    def abilities(each: Engine) -> str:
        notes = (
            f"as calibrated, it will {verb} nothing in {languages.known(language, 'judging.NAME')}"
            for language in languages.LANGUAGES
            for verb in calibrations.switched_off(each.identity.partition("#")[0], language)
        )
        return "; ".join([_ABILITIES[each.name], *(notes if each.name != "local" else ())])

    depths: list[Scope] = ["uncertain", scope, "all"]
    budget = Budget(auditor.layout, settings.budget, auditor.layout.harness_dir)
    return Estimate(
        to_read=sum(map(len, FirstReading(docket, router).unread())),
        depths={depth: cost_of(depth) for depth in dict.fromkeys(depths)},
        engines={each.name: abilities(each) for each in router.engines if each in (router.first_reader, *judges)},
        assumed_prices=None if router.judges else judges[0].meter.per_million,
        budget_claims=budget.claims_left,
        budget_cost=budget.money_left,
    )
