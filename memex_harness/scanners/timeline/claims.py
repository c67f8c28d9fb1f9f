"""Words what is wrong with a sentence of compiled truth in its timeline's terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.formats.timeline.events import Event, Timeline
from memex_harness.index.passage import coverage
from memex_harness.languages import Message
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at, uncertain
from memex_harness.scanners.timeline.conflicts import SAME_MATTER, TruthFault, contradiction, may_be_written_up
from memex_harness.scanners.timeline.corrections import Correction, corrections_in, overtaking
from memex_harness.scanners.timeline.endings import EndedState, endings_in, is_ended
from memex_harness.scanners.timeline.passages import passage_with
from memex_harness.scoring.assessment import Assessment
from memex_harness.scoring.names import is_known_in_part
from memex_harness.settings.tables import BrainSettings
from memex_harness.text.normalise import shorten
from memex_harness.text.quantity import TIMES, Quantity
from memex_harness.text.quantity_comparison import is_given

# A timeline is a page's evidence if it backs this many facts, and this share of those beside the one in question.
_LEAST_TRACED, _MOST = 2, 0.6
# A sentence in doubt counts as half traced from this score.
_LIKELY = 0.4
# A page is freely worded if this many of its backed facts, and this share, score less than a close restatement does.
_LEAST_FREE, _FREE_SHARE, _CLOSE = 2, 1 / 3, 0.75


@dataclass(frozen=True, slots=True)
class _CheckedStatement:
    assessed: Assessment
    sourced: TimelineClaim
    fault: TruthFault | None
    # The fault would be sure, but for an entry that may bear on it in other words.
    is_doubted: bool = False

    @property
    def lacks_entry(self) -> bool:
        return bool(self.fault and self.fault.issue_type == IssueType.UNBACKED_CLAIM)

    @property
    def traced(self) -> float:
        """1 if an entry about the page's subject tells of it, rightly or not; a half if one may."""
        if not self.sourced.events or self.sourced.events[0].is_bookkeeping:
            return 0
        if not self.fault or not self.lacks_entry:
            return 1
        is_comparable = self.sourced.timeline.speaks(self.sourced.claim.text)
        return 0.5 if is_comparable and not self.fault.confidence and self.assessed.probability >= _LIKELY else 0


class TimelineClaimScanner:
    name = "timeline_claims"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        checked = _allowing_for_other_words(list(_check(evidence)))
        facts = [each for each in checked if not each.sourced.is_opinion]
        is_strict = evidence.settings.brain.strict or _is_evidence_for(facts)
        opinions: list[Finding] = []
        for each in checked:
            if not each.fault or (each.lacks_entry and each.sourced.is_sourced):
                continue
            if each.lacks_entry and not is_strict:
                continue
            fault = replace(each.fault, confidence=None) if each.is_doubted else each.fault
            if not each.sourced.is_opinion or (not each.lacks_entry and fault.confidence):
                yield _finding(page, each.assessed, each.sourced, fault)
            elif fault.confidence:
                opinions.append(_finding(page, each.assessed, each.sourced, fault))
        if opinions:
            detail = Message("timeline.UNTRACED_OPINION", count=len(opinions)).say(page.language)
            yield replace(opinions[0], issue_type=IssueType.UNTRACED_OPINION, severity="info", detail=detail)
        untraced = next((fact for fact in facts if fact.lacks_entry and not fact.sourced.is_sourced), None)
        if untraced and not is_strict:
            yield _tracing_note(page, facts, untraced.sourced.claim)


def _check(evidence: Evidence) -> Iterator[_CheckedStatement]:
    held = [(each, each.sourced) for each in evidence.assessments if isinstance(each.sourced, TimelineClaim)]
    if not held:
        return
    timeline, settings = held[0][1].timeline, evidence.settings.brain
    corrections, endings = list(corrections_in(timeline)), list(endings_in(timeline))
    echoes = _telltale_echoes(timeline, [sourced for _, sourced in held])
    for assessed, sourced in held:
        if sourced.deed.total or sourced.quantities:
            fault = _overtaken(sourced, corrections) or _ended(sourced, endings) or contradiction(assessed, sourced)
            fault = fault or _unbacked(assessed, sourced, settings) or _echoed(sourced, echoes)
            yield _CheckedStatement(assessed, sourced, fault)


def _allowing_for_other_words(checked: list[_CheckedStatement]) -> list[_CheckedStatement]:
    """Leaves a fault to the judge where an entry that no sentence has claimed may say the same in other words."""
    if not any(each.fault and each.fault.rests_on_words for each in checked):
        return checked
    backed = [each for each in checked if not (each.lacks_entry and each.fault and each.fault.confidence)]
    claimed = {event for each in backed for event in each.sourced.events}
    timeline = checked[0].sourced.timeline
    unclaimed = [event for event in timeline.events if event not in claimed and not event.is_bookkeeping]
    loose = sum(each.assessed.probability < _CLOSE for each in backed if not each.sourced.is_opinion)
    is_free = loose >= max(_LEAST_FREE, _FREE_SHARE * len(backed))

    def allowed(each: _CheckedStatement) -> _CheckedStatement:
        if not (fault := each.fault) or not fault.rests_on_words:
            return each
        if fault.event:
            # Where few sentences claim an entry, that one is left over says nothing.
            is_open = len(backed) > _LEAST_TRACED and bool(unclaimed) and unclaimed[-1].date > fault.event.date
        else:
            is_open = is_free and bool(unclaimed)
        return replace(each, is_doubted=is_open)

    return list(map(allowed, checked))


def _is_evidence_for(facts: list[_CheckedStatement]) -> bool:
    """Whether the timeline backs most of the facts, so that a fact without an entry stands out."""
    traced = [fact.traced for fact in facts]
    return traced.count(1) >= _LEAST_TRACED and sum(traced) >= _MOST * (len(facts) - 1)


def _tracing_note(page: Page, facts: list[_CheckedStatement], first: Claim) -> Finding:
    traced = sum(not fact.lacks_entry for fact in facts)
    sourced = sum(fact.lacks_entry and fact.sourced.is_sourced for fact in facts)
    besides = Message("timeline.BESIDES", count=sourced) if sourced else ""
    message = Message("timeline.LOOSELY_TRACED", traced=traced, facts=len(facts), besides=besides)
    return finding_at(page, first.span[0], IssueType.LOOSELY_TRACED, first.text, message)


def _overtaken(sourced: TimelineClaim, corrections: list[Correction]) -> TruthFault | None:
    found = [later for correction in corrections if (later := overtaking(sourced, correction))]
    if not found:
        return None
    later = max(reversed(found), key=lambda later: later.is_certain)
    message = Message("timeline.OVERTAKEN" if later.is_certain else "timeline.PERHAPS_OVERTAKEN", date=later.event.date)
    return TruthFault(IssueType.OVERTAKEN_CLAIM, 0.9 if later.is_certain else None, message, later.event)


def _ended(sourced: TimelineClaim, endings: list[EndedState]) -> TruthFault | None:
    if not (event := next((ending.event for ending in reversed(endings) if is_ended(sourced, ending)), None)):
        return None
    return TruthFault(IssueType.OVERTAKEN_CLAIM, 0.9, Message("timeline.ENDED", date=event.date), event)


def _telltale_echoes(timeline: Timeline, claims: list[TimelineClaim]) -> set[Event]:
    """The entries that only repeat a sentence, if every other entry names a source.

    Where entries often name none, an honest sentence that was copied from one looks just the same.
    """
    entries = [event for event in timeline.events if event.date and not event.is_bookkeeping]
    unsourced = {event for event in entries if not event.has_source}
    if not 0 < 2 * len(unsourced) <= len(entries):
        return set()
    return unsourced if unsourced <= {claim.echo for claim in claims} else set()


def _echoed(sourced: TimelineClaim, echoes: set[Event]) -> TruthFault | None:
    if not echoes or not (echo := sourced.echo) or echo not in echoes:
        return None
    return TruthFault(IssueType.UNBACKED_CLAIM, 0.8, Message("timeline.ECHOED", date=echo.date), echo)


def _unbacked(assessed: Assessment, sourced: TimelineClaim, bands: BrainSettings) -> TruthFault | None:
    probability, timeline, has_deed = assessed.probability, sourced.timeline, bool(sourced.deed.total)
    unmet = [found.stated for found in assessed.mismatches if not is_given(found.stated, sourced.given)]
    absent = [quantity.written for quantity in unmet if _is_unrecorded(quantity, sourced)]
    names = [name for name in assessed.unknown_names if not is_known_in_part(name, sourced.corpus)]
    is_comparable = timeline.speaks(sourced.claim.text)
    # The words that no entry has; or if each is somewhere, those that the chosen entries lack.
    lacking = sourced.deed.missing_from(timeline.vocabulary.terms) or assessed.missing
    confidence, missing = None, tuple(word for word in lacking if len(word) > 1)
    if is_comparable and has_deed and probability < bands.support_certain_below:
        confidence, missing = round(1 - probability, 3), tuple(dict.fromkeys([*absent, *missing]))
    elif is_comparable and (absent or names):
        confidence, missing = 0.85, tuple(dict.fromkeys(absent + names))
    elif unmet:
        missing = tuple(dict.fromkeys([*(quantity.written for quantity in unmet), *missing]))
    elif probability >= bands.support_fine_from or not has_deed:
        return None
    lacks = Message("timeline.LACKS", words=list(missing[:5])) if missing else ""
    message = Message("timeline.UNBACKED" if confidence else "timeline.PERHAPS_UNBACKED", lacks=lacks)
    # A number has no other words; nor has a name, unless the rest of its sentence is backed ("the Midwest" for Ohio).
    rests_on_words = bool(confidence) and not absent and (not names or probability >= _LIKELY)
    return TruthFault(IssueType.UNBACKED_CLAIM, confidence, message, missing=missing, rests_on_words=rests_on_words)


def _is_unrecorded(quantity: Quantity, sourced: TimelineClaim) -> bool:
    """No entry has the number; or an entry tells of its clause, and only entries on other matters have it."""
    if quantity.kind in TIMES and any(may_be_written_up(quantity, event) for event in sourced.events):
        return False
    if not sourced.timeline.mentions(quantity):
        return True
    clause = sourced.deed_around(quantity)
    telling = sourced.timeline.telling(clause, SAME_MATTER)
    return bool(telling) and not any(event.gives(quantity) for event in telling)


def _finding(page: Page, assessed: Assessment, sourced: TimelineClaim, fault: TruthFault) -> Finding:
    nearest = [fault.event] if fault.event else sourced.events[:2]
    finding = finding_at(
        page,
        sourced.claim.span[0],
        fault.issue_type,
        sourced.claim.text,
        fault.message,
        evidence="\n".join(shorten(str(event), 400) for event in nearest),
        missing=fault.missing,
        coverage=coverage(sourced.claim.text, " ".join(map(str, sourced.events))),
        support=assessed.probability,
        confidence=fault.confidence or round(1 - assessed.probability, 3),
        span=sourced.claim.span,
    )
    if fault.confidence:
        return finding
    return uncertain(finding, page, sourced.claim, passage_with(sourced, nearest))
