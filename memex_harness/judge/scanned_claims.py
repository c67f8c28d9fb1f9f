"""The claims of some scanned pages, in the order in which a judge should read them."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim, doubts_among
from memex_harness.audit.following.matching import is_as_recorded
from memex_harness.audit.results import PageResult
from memex_harness.audit.rulings import is_uncertain, verdict_on
from memex_harness.cache import digest
from memex_harness.errors import HarnessError
from memex_harness.formats.catalog import read_page_file
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.files import read_file
from memex_harness.store.issue import Survival
from memex_harness.store.ledger import Ledger
from memex_harness.store.sample import read_sample
from memex_harness.store.verdicts import Verdicts
from memex_harness.text.encoding import decode

# Which claims a judge is given.
Scope = Literal["uncertain", "all", "sample"]


class ScannedClaims:
    """A page is parsed only when its claims are needed: its doubts are known from the scan's cache."""

    def __init__(
        self,
        auditor: Auditor,
        results: Iterable[PageResult] | None = None,
        *,
        in_cache: bool = False,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        """By default, of the whole wiki. `in_cache` is as for `Verdicts`."""
        self.auditor, self.in_cache, self._heartbeat = auditor, in_cache, heartbeat
        self.results = list(auditor.scan(None, lambda *_: heartbeat()) if results is None else results)
        self.verdicts = Verdicts(auditor.layout, in_cache=in_cache)
        self._saved = {result.slug: result for result in self.results if result.draft is None}
        # A draft may share its slug with a saved page.
        self._by_slug: dict[str, list[PageResult]] = defaultdict(list)
        for result in self.results:
            self._by_slug[result.slug].append(result)
        self._claims: dict[tuple[str, str], list[CheckedClaim]] = {}

    def reload_verdicts(self) -> None:
        self.verdicts = Verdicts(self.auditor.layout, in_cache=self.in_cache)

    def claims_of(self, result: PageResult) -> list[CheckedClaim]:
        if (version := (result.slug, result.digest)) not in self._claims:
            claims = self.auditor.checked_claims(result)
            retried = self._retried.get(result.slug, []) if self._saved.get(result.slug) is result else []
            keys = {claim.key for claim in claims} if retried else set()
            self._claims[version] = claims + [claim for claim in retried if claim.key not in keys]
        return self._claims[version]

    def pages(self) -> Iterator[PageResult]:
        for result in self.results:
            self._heartbeat()
            yield result

    def claims(self) -> Iterator[CheckedClaim]:
        return (claim for result in self.pages() for claim in self.claims_of(result))

    def uncertain(self) -> list[CheckedClaim]:
        """The most doubtful first. `placed` gives each one's place in its page."""
        doubts = [claim for page in self.pages() for claim in doubts_among(self.auditor.ruled(page, self.verdicts))]
        self.auditor.save_ruled()
        known = {(claim.slug, claim.key) for claim in doubts}
        retried = (claim for claims in self._retried.values() for claim in claims)
        doubts += [each for each in retried if (each.slug, each.key) not in known and is_uncertain(each, self.verdicts)]
        return sorted(doubts, key=self._support_of)

    def within(self, scope: Scope) -> list[CheckedClaim]:
        """Those that no judge or person has decided. A claim that an engine failed on goes last."""
        claims = self.uncertain() if scope == "uncertain" else self._all() if scope == "all" else self._sampled()
        judged = ((claim, verdict_on(claim, self.verdicts)) for claim in claims if claim.passage)
        undecided = [(claim, verdict) for claim, verdict in judged if not (verdict and verdict.is_final)]
        return [claim for claim, _ in sorted(undecided, key=lambda pair: pair[1].failures if pair[1] else 0)]

    def placed(self, claim: CheckedClaim) -> CheckedClaim:
        """The same claim with its place, if the page gives it one."""
        results = [] if claim.place else self._by_slug[claim.slug]
        return next((each for result in results for each in self.claims_of(result) if each.key == claim.key), claim)

    def is_current(self, claim: CheckedClaim) -> bool:
        """Whether its page still holds it. The butler goes on editing while an engine thinks."""
        if self.in_cache:
            return True
        scanned = self._saved[claim.slug]
        with contextlib.suppress(OSError, UnicodeDecodeError, HarnessError):
            data = read_page_file(self.auditor.catalog.articles[claim.slug].path)
            if digest(data) == scanned.digest:
                return True
            now = replace(self.auditor.scan_text(claim.slug, decode(data)), digest=digest(data))
            return any(each.key == claim.key for each in self.claims_of(now))
        return False

    def keys_on(self, slug: str) -> Collection[str] | None:
        """Those under which the page's claims may be stored. None if that is not known without parsing it."""
        catalog = self.auditor.catalog
        if slug not in catalog.articles:
            return None if slug in catalog.withheld or not catalog.sources_complete else ()
        result = self._saved[slug]
        claims = self._claims.get((slug, result.digest))
        if claims is None or not is_whole(result, claims):
            return None
        return {key for claim in claims for key in (claim.key, *claim.first_release_keys())}

    @cached_property
    def _retried(self) -> dict[str, list[CheckedClaim]]:
        """By page, the doubts that the tick has queued about words which outlived the repair of an issue."""
        layout = self.auditor.layout
        if self.in_cache or b'"survives"' not in read_file(layout.issues_file):
            return {}
        survivors = [issue for issue in Ledger(layout).current() if issue.record.get("survives") == Survival.DOUBTED]
        pages = {each.page for each in survivors if (now := self._saved.get(each.page)) and is_as_recorded(each, now)}
        queued = DeepPending(layout).findings() if pages else []
        return {slug: doubts_among([finding for finding in queued if finding.page == slug]) for slug in pages}

    def _all(self) -> list[CheckedClaim]:
        """The uncertain claims, then those that passed, then those already flagged; of each, the least sure first."""

        def turn(claim: CheckedClaim) -> tuple[int, float]:
            support = self._support_of(claim)
            if is_uncertain(claim, self.verdicts):
                return 0, support
            if claim.standing in ("passed", "uncertain"):
                return 1, support
            return 2 if claim.standing == "likely" else 3, -support

        return sorted(self.claims(), key=turn)

    def _sampled(self) -> list[CheckedClaim]:
        """In the order drawn, so that a sample that is half read is still a random one."""
        if not (sample := read_sample(self.auditor.layout)):
            raise HarnessError("no sample has been drawn; `harness sample` draws one")
        pages = [self._saved[slug] for slug in {slug for slug, _ in sample.drawn} if slug in self._saved]
        claims = {(claim.slug, claim.key): claim for page in pages for claim in self.claims_of(page)}
        return [claims[drawn] for drawn in sample.drawn if drawn in claims]

    def _support_of(self, claim: CheckedClaim) -> float:
        reading = self.verdicts.readings.of(claim.slug, claim.key)
        if reading and reading.score is not None:
            return reading.score
        if claim.support is not None:
            return claim.support
        if claim.kind == "claim" and claim.findings and claim.findings[0].coverage is not None:
            return claim.findings[0].coverage
        # A quote has no score.
        return {"passed": 1.0, "uncertain": 0.5}.get(claim.standing, 0.0)


def is_whole(result: PageResult, claims: list[CheckedClaim]) -> bool:
    """Whether these are all of the page's claims. They are not if it failed its scan, or has changed since."""
    return not result.problems and (not result.citations or any(claim.place for claim in claims))
