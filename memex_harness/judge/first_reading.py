"""The local model reads each cited claim and each sentence that is no copy, once, before any other engine is asked."""

from collections.abc import Callable, Iterator

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.judged import effect_of
from memex_harness.audit.results import PageResult
from memex_harness.cache import digest
from memex_harness.judge.calibration import Calibrations
from memex_harness.judge.docket import Docket
from memex_harness.judge.engines.answers import is_quoted
from memex_harness.judge.questions import Inquiry, Opinion
from memex_harness.judge.recording import ReviewReport, journal_entry
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.walk import Hearing, Walk
from memex_harness.store.cached import Cache
from memex_harness.store.journal import EngineCall, Journal, JournalRecord
from memex_harness.store.lock import folder_lock
from memex_harness.store.readings import LocalReader, LocalReading
from memex_harness.store.verdicts import Verdicts, subject_key

_DIGITS = 4


class FirstReading:
    def __init__(self, docket: Docket, router: EngineRouter) -> None:
        self._docket, self._router, self._settings = docket, router, docket.auditor.settings.judge
        self._calibrations, self._readings = Calibrations(self._settings), docket.verdicts.readings
        layout, identity = docket.auditor.layout, router.first_reader.identity if router.first_reader else ""
        self._identity, self._method = identity, digest(identity, self._calibrations.version, router.routing)
        # `deep` takes over what `scan --deep` has read.
        self._outside = docket.verdicts if docket.is_outside else Verdicts(layout, outside=True)
        self._finished = Cache[bool](layout, f"pages-read-{int(docket.is_outside)}")
        pages = docket.pages() if router.first_reader else ()
        self._pages = [page for page in pages if not self._finished.get(self._state_of(page), page.slug)]
        # A run that is stopped early has then done what matters most.
        self._pages.sort(key=lambda page: not any(each.support is not None for each in page.findings))

    def unread(self) -> Iterator[list[CheckedClaim]]:
        """By page. It writes nothing."""
        return ([claim for claim in self._claims_on(page) if not self._earlier(claim)] for page in self._pages)

    def run(self, report: ReviewReport, may_go_on: Callable[[int, int], bool]) -> None:
        """Saves after every batch, so a run that is stopped loses one batch at most."""
        if not (engine := self._router.first_reader):
            return
        total = sum(map(len, self.unread()))
        walk = Walk(self._router, self._settings, is_wanted=lambda _: may_go_on(report.read_locally, total))

        def save(hearings: list[Hearing]) -> None:
            heard = {
                c: each.opinions[self._identity] for each in hearings if each.opinions and (c := each.inquiry.claim)
            }
            self._save(heard, round(hearings[0].milliseconds.get(engine.name, 0), 1), report)
            report.asked += len(heard)
            report.read_locally += len(heard)

        try:
            for page in self._pages:
                claims = {claim: self._earlier(claim) for claim in self._claims_on(page)}
                self._save({claim: opinion for claim, opinion in claims.items() if opinion}, None, report)
                hearings = [Hearing(Inquiry.about(claim)) for claim, opinion in claims.items() if not opinion]
                walk.ask(engine, hearings, save)
                if any(hearing.is_deferred for hearing in hearings):
                    report.deferred += max(0, total - report.read_locally)
                    return
                is_read = all(hearing.opinions for hearing in hearings)
                if is_read and page.draft is None and self._docket.keys_on(page.slug) is not None:
                    self._finished.put(True, self._state_of(page), page.slug)
        finally:
            self._finished.save(self._docket.auditor.catalog.articles)

    def _claims_on(self, page: PageResult) -> list[CheckedClaim]:
        return list({claim.key: claim for claim in filter(self._is_for_us, self._docket.claims_of(page))}.values())

    def _is_for_us(self, claim: CheckedClaim) -> bool:
        # No reading can change a fault that a comparison has proved, nor a judge's decision.
        if claim.kind != "claim" or not claim.page or not claim.passage or claim.standing == "proven":
            return False
        is_copy = claim.grounds and claim.standing == "passed" and is_quoted(claim.text, claim.passage)
        if is_copy or (claim.verdict and claim.verdict.is_final):
            return False
        return self._router.chain(Inquiry.about(claim))[0] is self._router.first_reader

    def _earlier(self, claim: CheckedClaim) -> Opinion | None:
        stored = (readings.of(claim.slug, claim.key) for readings in (self._readings, self._outside.readings))
        return next((_opinion_in(each) for each in stored if each and each.reader.identity == self._identity), None)

    def _state_of(self, page: PageResult) -> str:
        """Changes with anything that may leave the page a claim to read, or a reading to score again."""
        return digest(self._method, self._docket.auditor.key_of(page), *sorted(self._readings.keys_on(page.slug)))

    def _save(self, opinions: dict[CheckedClaim, Opinion], latency_ms: float | None, report: ReviewReport) -> None:
        docket = self._docket
        news: list[LocalReading] = []
        entries: dict[CheckedClaim, JournalRecord] = {}
        for claim, opinion in opinions.items():
            reading, stored = self._reading_of(claim, opinion), self._readings.of(claim.slug, claim.key)
            if stored and stored.page == claim.slug and _does_the_same(stored, reading):
                continue
            news.append(reading)
            effect = effect_of(reading, claim.standing)
            if stored and effect == effect_of(stored, claim.standing):
                continue
            report.confirmed += effect == "confirmed"
            report.cleared += effect == "cleared"
            report.doubted += effect == "waiting" and claim.standing == "passed"
            report.withdrawn += bool(effect) and claim.standing == "likely"
            if effect or (claim.standing == "uncertain" and not claim.grounds):
                call = _call_of(reading.score, latency_ms, acted=effect in ("confirmed", "cleared"))
                entries[claim] = journal_entry(claim, outcome=effect or "waiting", calls=(call,))
        if not news:
            return
        with folder_lock(docket.verdicts.folder):
            if not docket.is_outside and (kept := [entries[claim] for claim in filter(docket.is_current, entries)]):
                Journal(docket.auditor.layout).add(kept, self._settings.journal)
            self._readings.record(news)

    def _reading_of(self, claim: CheckedClaim, opinion: Opinion) -> LocalReading:
        """It is scored from the values as they are stored, so that a later run gets the same score."""
        reader = LocalReader("local", self._identity, opinion.model, opinion.may_confirm, tuple(opinion.signals))
        reading = LocalReading(claim.slug, subject_key(claim.title), claim.key, reader, None)
        if opinion.support is None:
            return reading
        reading = reading._replace(
            values=tuple(round(v, _DIGITS) for v in (opinion.support, *opinion.signals.values()))
        )
        score, bands = self._calibrations.reading(_opinion_in(reading), Inquiry.about(claim))
        return reading._replace(reader=reader._replace(bands=bands), score=round(score, _DIGITS))


def _opinion_in(reading: LocalReading) -> Opinion:
    reader, support = reading.reader, next(iter(reading.values), None)
    signals = dict(zip(reader.signals, reading.values[1:], strict=False))
    return Opinion.on_claim(support, model=reader.model, signals=signals, may_confirm=reader.may_confirm)


def _does_the_same(stored: LocalReading, new: LocalReading) -> bool:
    """A score drifts with every change to the corpus, and the file is not rewritten for that."""
    bands = new.reader.bands
    return stored.reader == new.reader and bands.band_of(stored.score) == bands.band_of(new.score)


def _call_of(score: float | None, latency_ms: float | None, *, acted: bool) -> EngineCall:
    return EngineCall(
        question="supported",
        engine="local",
        answer=None if score is None else "cleared" if score >= 0.5 else "confirmed",
        confidence=None if score is None else round(max(score, 1 - score), _DIGITS),
        latency_ms=latency_ms,
        acted=acted,
    )
