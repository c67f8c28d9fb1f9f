"""The local model reads every claim but the quotes, once, before any other engine is asked."""

import itertools
from collections.abc import Callable, Iterable
from typing import NamedTuple

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.audit.results import PageResult
from memex_harness.audit.rulings import effect_of, verdict_on
from memex_harness.cache import digest
from memex_harness.judge.calibration import Calibrations, Opinion
from memex_harness.judge.engines.base import EngineError
from memex_harness.judge.records import claim_of, entry_about
from memex_harness.judge.report import DeepReport
from memex_harness.judge.router import EngineRouter
from memex_harness.judge.scanned_claims import ScannedClaims, is_whole
from memex_harness.store import cached
from memex_harness.store.claim_keys import subject_key
from memex_harness.store.journal import Call, Journal, JournalRecord
from memex_harness.store.lock import folder_lock
from memex_harness.store.readings import Reader, Reading
from memex_harness.store.verdicts import Verdicts

_DIGITS = 4


class _Heard(NamedTuple):
    claim: CheckedClaim
    opinion: Opinion
    # None if the opinion is one from an earlier run.
    latency_ms: float | None = None


class FirstReading:
    """Making one finds what there is to read, and writes nothing."""

    def __init__(self, scanned: ScannedClaims, router: EngineRouter) -> None:
        self._scanned, self._router, self._settings = scanned, router, scanned.auditor.settings.judge
        self._calibrations = Calibrations(self._settings)
        self._readings = scanned.verdicts.readings
        self._memo = scanned.auditor.layout.cache_dir / f"pages-read-{int(scanned.in_cache)}"
        self._finished: dict[str, str] = cached.load_json(self._memo) or {}
        self.unread: list[CheckedClaim] = []
        self._remembered: list[_Heard] = []
        self._opened: list[PageResult] = []
        if engine := router.first_reader:
            self._engine = engine
            self._method = digest(engine.identity, self._calibrations.version, router.routing)
            self._survey()

    def run(self, report: DeepReport, may_go_on: Callable[[int, int], bool]) -> None:
        """Saves after every batch, so a run that is stopped loses one batch at most."""
        if not self._opened:
            return
        self._save(self._remembered, report)
        total, done, missed = len(self.unread), 0, set()
        while (batch := self.unread[done : done + self._engine.batch_size]) and may_go_on(done, total):
            for _, group in itertools.groupby(sorted(batch, key=_language_of), _language_of):
                claims = list(group)
                replies, milliseconds = self._router.ask(self._engine, [claim_of(claim).query() for claim in claims])
                latency = round(milliseconds / len(claims), 1)
                heard = [
                    _Heard(claim, Opinion.of(reply), latency)
                    for claim, reply in zip(claims, replies, strict=True)
                    if not isinstance(reply, EngineError)
                ]
                if len(heard) < len(claims):
                    missed |= {claim.slug for claim in claims}
                report.asked += len(heard)
                report.read_locally += len(heard)
                self._save(heard, report)
            done += len(batch)
        report.deferred += total - done
        self._note_finished(missed | {claim.slug for claim in self.unread[done:]})

    def _survey(self) -> None:
        scanned = self._scanned
        # `deep` takes over what `scan --deep` has read.
        elsewhere = scanned.verdicts if scanned.in_cache else Verdicts(scanned.auditor.layout, in_cache=True)
        for page in scanned.pages():
            if self._finished.get(page.slug) == self._state_of(page):
                continue
            self._opened.append(page)
            for claim in {claim.key: claim for claim in filter(self._is_for_us, scanned.claims_of(page))}.values():
                stored = (verdicts.readings.of(claim.slug, claim.key) for verdicts in (scanned.verdicts, elsewhere))
                known = next((each for each in stored if each and each.reader.identity == self._engine.identity), None)
                if known:
                    self._remembered.append(_Heard(claim, _opinion_in(known)))
                else:
                    self.unread.append(claim)
        # A run that is stopped early has then done what matters most.
        doubted = {claim.slug for claim in self.unread if claim.standing != "passed"}
        self.unread.sort(key=lambda claim: claim.slug not in doubted)

    def _is_for_us(self, claim: CheckedClaim) -> bool:
        # No reading can change a fault that a comparison has proved, nor a judge's decision.
        if claim.kind != "claim" or not claim.place or not claim.passage or claim.standing == "proven":
            return False
        verdict = verdict_on(claim, self._scanned.verdicts)
        return not (verdict and verdict.is_final) and self._router.chain(claim_of(claim).query())[0] is self._engine

    def _state_of(self, page: PageResult) -> str:
        """Changes with anything that may leave the page a claim to read, or a reading to score again."""
        return digest(self._method, self._scanned.auditor.key_of(page), *sorted(self._readings.keys_on(page.slug)))

    def _note_finished(self, unfinished: set[str]) -> None:
        for page in self._opened:
            if page.draft is None and page.slug not in unfinished and is_whole(page, self._scanned.claims_of(page)):
                self._finished[page.slug] = self._state_of(page)
        articles = self._scanned.auditor.catalog.articles
        cached.store_json(self._memo, {slug: state for slug, state in self._finished.items() if slug in articles})

    def _save(self, heard: Iterable[_Heard], report: DeepReport) -> None:
        scanned = self._scanned
        news: list[Reading] = []
        entries: list[tuple[CheckedClaim, JournalRecord]] = []
        for claim, opinion, latency_ms in heard:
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
            if effect or claim.standing == "uncertain":
                call = _call_of(reading, latency_ms, acted=effect in ("confirmed", "cleared"))
                entries.append((claim, entry_about(claim, outcome=effect or "waiting", calls=(call,))))
        if not news:
            return
        with folder_lock(scanned.verdicts.folder):
            if not scanned.in_cache and (kept := [entry for claim, entry in entries if scanned.is_current(claim)]):
                Journal(scanned.auditor.layout).add(kept, self._settings.journal)
            self._readings.record(news)

    def _reading_of(self, claim: CheckedClaim, opinion: Opinion) -> Reading:
        """It is scored from the values as they are stored, so that a later run gets the same score."""
        values = () if opinion.support is None else (opinion.support, *opinion.signals.values())
        reader = Reader(
            self._engine.name, self._engine.identity, opinion.model, opinion.may_confirm, tuple(opinion.signals)
        )
        rounded = tuple(round(value, _DIGITS) for value in values)
        reading = Reading(claim.slug, subject_key(claim.title), claim.key, reader, None, rounded)
        score, bands = self._calibrations.reading(_opinion_in(reading), claim_of(claim))
        score = None if score is None else round(score, _DIGITS)
        return reading._replace(reader=reader._replace(bands=bands), score=score)


def _opinion_in(reading: Reading) -> Opinion:
    reader, (support, *signals) = reading.reader, reading.values or (None,)
    named = dict(zip(reader.signals, reading.values[1:], strict=bool(signals)))
    return Opinion(model=reader.model, support=support, signals=named, may_confirm=reader.may_confirm)


def _does_the_same(stored: Reading, new: Reading) -> bool:
    """A score drifts with every change to the corpus, and the file is not rewritten for that."""
    bands = new.reader.bands
    return stored.reader == new.reader and bands.place_of(stored.score) == bands.place_of(new.score)


def _call_of(reading: Reading, latency_ms: float | None, *, acted: bool) -> Call:
    score = reading.score
    return Call(
        question="supported",
        engine=reading.reader.engine,
        answer=None if score is None else "cleared" if score >= 0.5 else "confirmed",
        confidence=None if score is None else round(max(score, 1 - score), _DIGITS),
        latency_ms=latency_ms,
        acted=acted,
    )


def _language_of(claim: CheckedClaim) -> str:
    return claim_of(claim).language
