"""The claims that are open on some scanned pages, a page at a time, in the order in which a judge should read them."""

import contextlib
import functools
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from rapidfuzz import fuzz, process

from memex_harness import languages
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.following.matching import is_as_recorded
from memex_harness.audit.judged import is_uncertain
from memex_harness.audit.results import PageResult
from memex_harness.audit.rulings import Rulings
from memex_harness.audit.verdict_matching import ALIKE, attach_verdicts
from memex_harness.cache import digest
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.catalog import read_page_file
from memex_harness.regex import regex
from memex_harness.store.cached import Cache
from memex_harness.store.disputes import read_disputes
from memex_harness.store.ledger import Ledger
from memex_harness.store.sample import read_sample
from memex_harness.text.encoding import decode
from memex_harness.text.normalise import size_in_words, units
from memex_harness.text.spans import overlap

# Which claims a judge is given. Each of the first three takes in those before it.
Scope = Literal["uncertain", "issues", "all", "sample"]
SHORTEST_ID = 4
# The order of reading. Urgent are disputed and edited issues, and near copies of a claim that was found false.
_URGENT, _UNCERTAIN, _PASSED, _FLAGGED, _FAILED_BEFORE = range(5)
_TIERS: dict[Scope, set[int]] = {
    "uncertain": {_URGENT, _UNCERTAIN},
    "issues": {_URGENT, _UNCERTAIN, _FLAGGED},
    "all": {_URGENT, _UNCERTAIN, _PASSED, _FLAGGED},
}
_LATEST_FAULTS, _PAGES_HELD = 200, 64
# In words. With fewer of its own, a claim only brings in its quote.
_SHORTEST_FRAME = 2
_AROUND_ELLIPSIS = regex(r"\w{1,4}\W{0,3}(?:…+|\.{3,})\W{0,3}\w{1,4}")
_SAYS = regex(languages.pattern("speech.SAYS"))


@dataclass(frozen=True, order=True)
class _PageTurn:
    # Those of its first claim.
    tier: int
    support: float
    claims: int


class Docket:
    """A page is parsed only when its claims are needed."""

    def __init__(
        self,
        auditor: Auditor,
        results: Iterable[PageResult] | None = None,
        *,
        outside: bool = False,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        """By default, of the whole wiki. `outside` is as for `Verdicts`."""
        self.auditor, self.is_outside, self._heartbeat = auditor, outside, heartbeat
        self.results = list(auditor.scan(None, lambda *_: heartbeat()) if results is None else results)
        self.saved = {result.slug: result for result in self.results if result.draft is None}
        self._parsed: dict[tuple[str, str], list[CheckedClaim]] = {}
        # Of the saved pages that have been parsed whole.
        self._keys: dict[str, set[str]] = {}
        # The pages whose claims could not be made ready for a judge.
        self.left_out: dict[str, Problem] = {}
        self.reload()

    @contextlib.contextmanager
    def leaving_out_on_failure(self, slug: str) -> Iterator[None]:
        """So that one page never fails the others."""
        try:
            yield
        except Exception as error:
            self.left_out[slug] = Problem(slug, f"not put to the judge: {cause_of(error)}")

    def reload(self) -> None:
        """Reads the verdicts and disputes anew."""
        self.problems: list[Problem] = []
        self.rulings = Rulings(self.auditor, self.problems, deep=self.is_outside)
        self.verdicts, self.disputes = self.rulings.verdicts, read_disputes(self.auditor.layout)

    def pages(self) -> Iterator[PageResult]:
        for result in self.results:
            self._heartbeat()
            yield result

    def claims_of(self, result: PageResult) -> list[CheckedClaim]:
        """Each with its verdict."""
        version = result.slug, result.digest
        claims = self._parsed.pop(version, None) or self.auditor.checked_claims(result)
        self._parsed[version] = claims
        if len(self._parsed) > _PAGES_HELD:
            del self._parsed[next(iter(self._parsed))]
        if self.saved.get(result.slug) is result and not result.problems and any(claim.page for claim in claims):
            self._keys[result.slug] = {claim.key for claim in claims}
        attach_verdicts(claims, self.verdicts)
        return claims

    def keys_on(self, slug: str) -> Collection[str] | None:
        """Those under which the page's claims are stored. None if that is not known without parsing it."""
        catalog = self.auditor.catalog
        is_gone = slug not in catalog.articles and slug not in catalog.withheld and catalog.sources_complete
        return () if is_gone else self._keys.get(slug)

    def standing_claims(self, result: PageResult) -> dict[CheckedClaim, bool]:
        """Those that nobody has dismissed, and whether each holds the words of an issue that has outlived an edit."""
        claims, judged = self.claims_of(result), self.rulings.judged(result)
        standing, scanned = self.rulings.dismissals.standing(judged), {finding.id for finding in judged.findings}
        dismissed = scanned.difference(finding.id for finding in standing)
        kept = dict.fromkeys((claim for claim in claims if claim.id not in dismissed), False)
        for survivor in (finding for finding in standing if finding.rank and finding.id not in scanned):
            if claim := _holder_of(survivor, kept):
                claim.id, kept[claim] = survivor.id, True
        return kept

    def open_on(self, result: PageResult, scope: Scope, seen_by: str = "") -> list[CheckedClaim]:
        """The most urgent first, and then the most doubtful. Left out are those on which `seen_by` has an opinion."""
        return [claim for _, claim in self._ranked(result, scope, seen_by)]

    def open_pages(self, scope: Scope, seen_by: str = "", about: int = 0) -> tuple[Iterator[list[CheckedClaim]], int]:
        """Each page's open claims, those that rest on the same sources in a row; and how many there are in all.

        With `about`, only an even spread of the pages is given, that has about so many claims.
        """
        if scope == "sample":
            claims = [claim for claim in self.sampled() if _is_open(claim, seen_by)]
            return iter([claims] if claims else []), len(claims)
        turns = Cache[_PageTurn](self.auditor.layout, f"open-{scope}-{bool(seen_by)}", lambda row: _PageTurn(**row))
        ranked = [(self._turn_of(page, scope, seen_by, turns), page) for page in self.pages()]
        turns.save(self.auditor.catalog.articles)
        self.auditor.save_ruled()
        groups: dict[object, list[PageResult]] = {}
        for turn, page in sorted((pair for pair in ranked if pair[0].claims), key=lambda pair: pair[0]):
            groups.setdefault((turn.tier, self._sources_of(page)), []).append(page)

        total = sum(turn.claims for turn, _ in ranked)
        pages = (page for pages in list(groups.values())[:: 1 + total // about if about else 1] for page in pages)
        return filter(None, (self.open_on(page, scope, seen_by) for page in pages)), total

    def sampled(self) -> list[CheckedClaim]:
        """In the order drawn, so that a sample that is half read is still a random one."""
        if not (sample := read_sample(self.auditor.layout)):
            raise HarnessError("no sample has been drawn; `harness sample` draws one")
        pages = (self.saved[slug] for slug in {each.page for each in sample.drawn} if slug in self.saved)
        claims = {(claim.slug, claim.key): claim for page in pages for claim in self.claims_of(page)}
        return [claims[each.page, each.key] for each in sample.drawn if (each.page, each.key) in claims]

    def find(self, names: Collection[str], likely_pages: Iterable[str] = ()) -> dict[str, CheckedClaim]:
        """The claims that have these ids, or ids that start so. A name that no claim has is left out."""
        wanted = {name: name.strip().lower() for name in names if len(name.strip()) >= SHORTEST_ID}
        starts, found = tuple(wanted.values()), dict[str, CheckedClaim]()
        issues = [issue for issue in Ledger(self.auditor.layout).current() if issue.id.startswith(starts)]
        flagged = (page.slug for page in self.results if any(each.id.startswith(starts) for each in page.findings))
        first = dict.fromkeys([*likely_pages, *flagged, *(issue.page for issue in issues)])
        for slugs in (first, self.saved.keys() - first.keys()):
            for page in (self.saved[slug] for slug in slugs if slug in self.saved):
                claims = [*self.standing_claims(page), *self.claims_of(page)]
                ids = {claim.id: claim for claim in claims} | {each.id: c for c in claims for each in c.findings}
                # The ledger keeps an issue's first id when its kind changes.
                for issue in [issue for issue in issues if issue.page == page.slug and issue.id not in ids]:
                    holder = _holder_of(issue.finding, claims)
                    # After an edit, another sentence may stand where it stood.
                    if holder and (
                        is_as_recorded(issue, page) or fuzz.partial_ratio(holder.text, issue.words) >= ALIKE
                    ):
                        ids[issue.id] = holder
                for name, start in wanted.items():
                    for claim in (claim for each, claim in ids.items() if each.startswith(start)):
                        if found.setdefault(name, claim) is not claim:
                            raise HarnessError(f"{name}: several ids start so; give more of it")
            if len(found) == len(wanted):
                break
        return found

    def is_current(self, claim: CheckedClaim) -> bool:
        """Whether its page still holds it. The butler goes on editing while an engine thinks."""
        if self.is_outside:
            return True
        with contextlib.suppress(OSError, UnicodeDecodeError, HarnessError):
            data = read_page_file(self.auditor.catalog.articles[claim.slug].path)
            if digest(data) == self.saved[claim.slug].digest:
                return True
            return claim.key in _keys_in(self.auditor, claim.slug, decode(data))
        return False

    def _ranked(self, result: PageResult, scope: Scope, seen_by: str) -> list[tuple[tuple[int, float], CheckedClaim]]:
        with self.leaving_out_on_failure(result.slug):
            return sorted(self._tiered(result, scope, seen_by), key=lambda pair: pair[0])
        return []

    def _tiered(
        self, result: PageResult, scope: Scope, seen_by: str
    ) -> Iterator[tuple[tuple[int, float], CheckedClaim]]:
        copies = self._near_copies(result)
        for claim, has_survived in self.standing_claims(result).items():
            is_copy = any(overlap(span, claim.sourced.claim.span) for span in copies) if claim.sourced else False
            if has_survived or is_copy or claim.id in self.disputes or (claim.verdict and claim.verdict.is_carried):
                tier = _URGENT
            elif is_uncertain(claim, self.verdicts):
                tier = _UNCERTAIN
            else:
                tier = _FLAGGED if claim.standing in ("likely", "proven") else _PASSED
            # What cites nothing that exists needs no judge, unless one is to mend it.
            has_text = claim.passage or claim.grounds or (claim.sourced and claim.text and scope == "issues")
            if tier in _TIERS[scope] and has_text and _is_open(claim, seen_by) and not is_bare_quote(claim):
                failures = claim.verdict.failures if claim.verdict else 0
                yield (_FAILED_BEFORE + failures if failures else tier, self._support_of(claim)), claim

    def _turn_of(self, page: PageResult, scope: Scope, seen_by: str, turns: Cache[_PageTurn]) -> _PageTurn:
        standing, copies = self.rulings.applied(page), self._near_copies(page)
        scanned, disputed = (
            {each.id for each in page.findings},
            {each.id for each in standing.findings} & self.disputes.keys(),
        )
        is_plain = not (copies or disputed or self.verdicts.digest_of(page.slug, page.title))
        if scope == "uncertain" and is_plain and scanned.issuperset(each.id for each in standing.findings):
            doubts = [_support_in(finding) for finding in standing.findings if finding.doubt]
            return _PageTurn(_UNCERTAIN, min(doubts, default=1), len(doubts))
        key = digest(self.rulings.key_of(standing), seen_by, repr(copies), *sorted(disputed))
        if page.draft is not None or not (turn := turns.get(key, page.slug)):
            ranked = self._ranked(page, scope, seen_by)
            tier, support = ranked[0][0] if ranked else (_PASSED, 1)
            turn = _PageTurn(tier, support, len(ranked))
            if page.draft is None and not page.problems and page.slug not in self.left_out:
                turns.put(turn, key, page.slug)
        return turn

    def _sources_of(self, page: PageResult) -> object:
        """Alike for pages that rest on the same files, and else the page's own."""
        files = {place.rpartition(":")[0] for trace in page.traces()[:50] for place in trace.evidence[:1]} - {""}
        return frozenset(files) or page.slug

    def _near_copies(self, page: PageResult) -> list[tuple[int, int]]:
        """Where the page repeats what was lately found false on another."""
        if not (faults := [words for slug, words in self._latest_faults if slug != page.slug]):
            return []
        traces = [trace for trace in page.traces() if trace.status != "comment"]
        likeness = process.cdist([each.text for each in traces], faults, scorer=fuzz.ratio, score_cutoff=ALIKE)
        return [trace.span for trace, row in zip(traces, likeness, strict=True) if row.any()]

    @functools.cached_property
    def _latest_faults(self) -> list[tuple[str, str]]:
        faults = (each for each in self.verdicts if each.outcome in ("confirmed", "partial") and not each.correct_pn)
        return [(each.page, each.claim) for each in faults if each.claim][-_LATEST_FAULTS:]

    def _support_of(self, claim: CheckedClaim) -> float:
        reading = self.verdicts.readings.of(claim.slug, claim.key)
        if reading and reading.score is not None:
            return reading.score
        if claim.standing in ("likely", "proven"):
            return 1 - claim.support if claim.standing == "likely" and claim.support is not None else 1.0
        return _support_in(claim.findings[0]) if claim.findings else claim.support or 1.0


def is_bare_quote(claim: CheckedClaim) -> bool:
    """Whether it is word for word its source's, and names no speaker who could be the wrong one."""
    whole = claim.sourced.claim if claim.sourced and claim.standing == "passed" and claim.passage else None
    if not whole or not whole.quotes or claim.remarks or _leaves_words_out(claim):
        return False
    if whole.is_blockquote:
        return not (whole.quotes[0].after or _SAYS.search(claim.lead_in))
    return size_in_words(whole.own_words) < _SHORTEST_FRAME and not _SAYS.search(whole.own_words)


def _leaves_words_out(claim: CheckedClaim) -> bool:
    """Such a cut may join one person's name to another's deed. An ellipsis may also be the source's own."""
    assert claim.sourced
    joins = (join for quote in claim.sourced.claim.quotes for join in _AROUND_ELLIPSIS.finditer(quote.text))
    return any("".join(units(join[0])) not in "".join(units(claim.passage)) for join in joins)


def _is_open(claim: CheckedClaim, seen_by: str) -> bool:
    verdict = claim.verdict
    return not verdict or ((verdict.is_carried or not verdict.is_final) and seen_by not in verdict.opinions)


def _support_in(doubt: Finding) -> float:
    """A doubt about a citation comes before a sentence that was merely not found."""
    if doubt.support is not None:
        return doubt.support
    share = 0.5 if doubt.coverage is None or doubt.quote_type else doubt.coverage
    return share if doubt.cited_pn else 1 + share


def _holder_of(finding: Finding, claims: Iterable[CheckedClaim]) -> CheckedClaim | None:
    """The claim in which an issue's words now stand."""

    def is_there(claim: CheckedClaim) -> bool:
        if finding.span and claim.sourced:
            return overlap(finding.span, claim.sourced.claim.span)
        return claim.line_no == finding.line_no

    there = () if finding.issue_type == IssueType.FORMAT_ERROR else filter(is_there, claims)
    return max(there, key=lambda claim: fuzz.ratio(claim.text, finding.content), default=None)


@functools.lru_cache(maxsize=1)
def _keys_in(auditor: Auditor, slug: str, text: str) -> set[str]:
    return {claim.key for claim in auditor.checked_claims(auditor.scan_text(slug, text))}
