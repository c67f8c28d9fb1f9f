"""The deep review: puts uncertain claims to the judge and keeps its verdicts. The next tick acts on them."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from memex_harness.audit.auditor import Auditor
from memex_harness.errors import HarnessError, Problem
from memex_harness.findings import Finding
from memex_harness.judge.review_run import DeepReport, DeepRun, Progress
from memex_harness.layout import Layout
from memex_harness.logs import log
from memex_harness.settings import Settings
from memex_harness.settings.judge import EngineName
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.lock import folder_lock, wiki_lock
from memex_harness.store.verdicts import Verdicts, is_uncertain, key_of


@dataclass(frozen=True, slots=True)
class Estimate:
    uncertain: int
    # Those that some engine has yet to be asked about, and how many go to each engine first.
    to_ask: int
    first_engines: dict[str, int]
    # If the first engine settles every claim, and if none settles any.
    least_cost: float
    most_cost: float
    budget_claims: int
    budget_cost: float


def run_deep(
    layout: Layout,
    settings: Settings,
    *,
    engine: EngineName | None = None,
    progress: Progress | None = None,
    should_stop: Callable[[], bool] | None = None,
) -> DeepReport:
    """Reviews the queue. It holds `wiki_lock` only to save; a tick afterwards opens the issues.

    `progress(done, total)` is called before every request to an engine, so it also serves as a heartbeat.
    """
    with one_review_at_a_time(layout):
        run = DeepRun(layout, settings.judge, engine, in_wiki=True)
        run.run(run.cases_of(queued_claims(layout, settings)), progress, should_stop)
        if run.report.asked or run.report.problems:
            with wiki_lock(layout):
                Verdicts(layout).compact({key_of(finding) for finding in DeepPending(layout).findings()})
    return run.report


def settle(
    findings: Iterable[Finding], layout: Layout, settings: Settings, *, progress: Progress | None = None
) -> tuple[list[Finding], list[Problem]]:
    """The findings, with the uncertain ones that can be settled confirmed or dropped. Nothing is written in the wiki.

    An engine's failure is one of the problems returned, and its claims stay uncertain.
    """
    findings = Verdicts(layout).apply(findings)
    with one_review_at_a_time(layout, wait=True):
        run = DeepRun(layout, settings.judge, None, in_wiki=False)
        run.run(run.cases_of(filter(is_uncertain, findings)), progress)
        run.verdicts.compact()
    if run.report.deferred:
        log.warning("deep_budget_spent", claims_left_uncertain=run.report.deferred)
    return run.verdicts.apply(findings), list(run.report.problems)


def estimate(layout: Layout, settings: Settings, engine: EngineName | None = None) -> Estimate:
    """What a review of the pages as they are now would ask and cost. It asks nothing and writes nothing in the wiki."""
    run = DeepRun(layout, settings.judge, engine, in_wiki=True)
    findings = run.verdicts.apply(found for page in Auditor(layout, settings).scan() for found in page.findings)
    by_case = run.cases_of(filter(is_uncertain, findings))
    chains = (
        [engine for engine in run.router.chain(case.claim.query()) if engine.identity not in case.opinions]
        for case in by_case
    )
    unasked = [chain for chain in chains if chain]
    most = sum(engine.cost_per_question * (1 if engine.deterministic else 2) for chain in unasked for engine in chain)
    return Estimate(
        uncertain=len(by_case),
        to_ask=len(unasked),
        first_engines=dict(Counter(chain[0].name for chain in unasked)),
        least_cost=round(sum(chain[0].cost_per_question for chain in unasked), 6),
        most_cost=round(most, 6),
        budget_claims=run.budget.claims_left,
        budget_cost=run.budget.money_left,
    )


def queued_claims(layout: Layout, settings: Settings) -> list[Finding]:
    """The unsettled claims of the queue that their pages still hold, with the same passage; the oldest first."""
    queued = list(filter(is_uncertain, Verdicts(layout).apply(DeepPending(layout).findings())))
    if not queued:
        return []
    auditor = Auditor(layout, settings)
    pages = auditor.scan(sorted({finding.page for finding in queued} & set(auditor.catalog.articles)))
    now = {(found.page, key_of(found)): found for page in pages for found in page.findings if is_uncertain(found)}
    return [now[place] for place in dict.fromkeys((old.page, key_of(old)) for old in queued) if place in now]


def one_review_at_a_time(layout: Layout, *, wait: bool = False) -> contextlib.AbstractContextManager[None]:
    """Two would pay twice for the same claims, and each think that it had the whole budget."""

    def on_wait() -> None:
        if not wait:
            raise HarnessError(f"{layout.root}: another deep review is running; try again when it ends")
        log.info("waiting_for_deep_review", wiki=layout.root)

    layout.cache_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder_lock(layout.cache_dir, on_wait)
