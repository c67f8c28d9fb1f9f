"""Each statement of fact in compiled truth must trace to the timeline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memex_harness.findings import Doubt, Finding, IssueType
from memex_harness.formats.brain.choice import Backing
from memex_harness.formats.brain.entries import parse_brain_page
from memex_harness.formats.brain.statements import Assertion, assertions_of
from memex_harness.formats.brain.timeline import Event, Timeline
from memex_harness.formats.page import Page
from memex_harness.index.passage import coverage
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.timeline.absences import unknown_acronyms, unknown_names, unmet_quantities
from memex_harness.scanners.timeline.conflicts import conflicts
from memex_harness.scanners.timeline.corrections import Correction, corrections_in, overtaking
from memex_harness.settings.tables import BrainSettings
from memex_harness.text.language import say
from memex_harness.text.normalise import shorten

UNTRACED_OPINION = "UNTRACED_OPINION"
# A judge sees the backing entries, and then the newest others up to this many characters.
_PASSAGE = 1500


@dataclass(frozen=True, slots=True)
class Fault:
    issue_type: IssueType
    # The probability that it is one. None if a judge must say.
    confidence: float | None
    en: str
    zh: str
    event: Event | None = None
    missing: tuple[str, ...] = ()


class TimelineClaimScanner:
    name = "timeline_claims"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        brain = parse_brain_page(page.text)
        # A note with no timeline makes no promise; nor does a memex article that merely lists some years.
        has_days = any(len(entry.date) > len("YYYY-MM") for entry in brain.timeline_entries)
        if not (has_days or (brain.zones.timeline_span and not page.scheme)):
            return
        record = Timeline(brain, page.names)
        corrections = list(corrections_in(record))
        opinions: list[Finding] = []
        for assertion in assertions_of(page, brain):
            backing = Backing(assertion.text, record)
            if not backing.query.total and not backing.quantities:
                continue
            fault = _overtaken(backing, corrections) or _contradicted(backing)
            if not (fault := fault or _unbacked(backing, evidence.settings.brain)):
                continue
            if not assertion.is_opinion or (fault.issue_type != IssueType.UNBACKED_CLAIM and fault.confidence):
                yield _finding(page, assertion, backing, fault)
            elif fault.confidence:
                opinions.append(_finding(page, assertion, backing, fault))
        if opinions:
            detail = say(
                page.language,
                en=f"Opinions that trace to no entry: {len(opinions)}. Timeline what they rest on.",
                zh=f"有 {len(opinions)} 处看法在时间线里找不到依据；请把依据记入时间线。",
            )
            yield replace(opinions[0], issue_type=UNTRACED_OPINION, severity="info", detail=detail)


def _overtaken(backing: Backing, corrections: list[Correction]) -> Fault | None:
    found = [later for correction in corrections if (later := overtaking(backing, correction))]
    if not found:
        return None
    later = max(reversed(found), key=lambda later: later.is_certain)
    return Fault(
        IssueType.OVERTAKEN_CLAIM,
        0.9 if later.is_certain else None,
        f"The correction of {later.event.date} {'overtakes' if later.is_certain else 'may overtake'} this; follow it.",
        f"{later.event.date} 的更正{'已' if later.is_certain else '可能已'}推翻这句话，请以更正为准。",
        later.event,
    )


def _contradicted(backing: Backing) -> Fault | None:
    if not (conflict := next(conflicts(backing), None)):
        return None
    stated, given, date = shorten(conflict.stated, 60), shorten(conflict.given, 60), conflict.event.date
    if given == date:
        en, zh = (
            f"This says {stated}, but its entry is dated {date}",
            f"这句话写的是 {stated}，对应条目的日期却是 {date}",
        )
    else:
        en = f"This says “{stated}” where the entry{f' of {date}' * bool(date)} says “{given}”"
        zh = f"这句话写的是“{stated}”，{f'{date} 的' * bool(date)}条目写的却是“{given}”"
    en, zh = f"{en}; follow the timeline, or add a correction.", f"{zh}；请以时间线为准，或另加一条更正。"
    return Fault(IssueType.CONTRADICTED_CLAIM, 0.9, en, zh, conflict.event, (stated,))


def _unbacked(backing: Backing, bands: BrainSettings) -> Fault | None:
    probability, record = backing.probability, backing.record
    unmet = unmet_quantities(backing)
    absent = [quantity.written for quantity in unmet if not record.mentions(quantity)]
    is_comparable = record.speaks(backing.sentence)
    confidence, missing = None, backing.missing
    if is_comparable and backing.query.total and probability < bands.support_certain_below and not backing.is_anchored:
        confidence, missing = round(1 - probability, 3), tuple(dict.fromkeys([*absent, *missing]))
    elif is_comparable and (absent := absent + list(unknown_names(backing))):
        confidence, missing = 0.85, tuple(dict.fromkeys(absent))
    elif doubtful := [quantity.written for quantity in unmet] + unknown_acronyms(backing):
        missing = tuple(dict.fromkeys([*doubtful, *missing]))
    elif probability >= bands.support_fine_from or not backing.query.total:
        return None
    words = missing[:5]
    lacks = (f" (it lacks: {', '.join(words)})", f"（缺：{'、'.join(words)}）") if words else ("", "")
    if confidence:
        en = f"The timeline does not back this{lacks[0]}; add an entry from a real source, or take it out."
        zh = f"时间线不支持这句话{lacks[1]}；请依据真实来源补一条，或删去。"
    else:
        en, zh = f"The timeline may not back this{lacks[0]}.", f"时间线未必支持这句话{lacks[1]}。"
    return Fault(IssueType.UNBACKED_CLAIM, confidence, en, zh, missing=missing)


def _finding(page: Page, assertion: Assertion, backing: Backing, fault: Fault) -> Finding:
    nearest = [fault.event] if fault.event else backing.events[:2]
    finding = Finding(
        page=page.slug,
        issue_type=fault.issue_type,
        severity="warning",
        line_no=page.line_no(assertion.span[0]),
        content=assertion.text,
        detail=say(page.language, en=fault.en, zh=fault.zh),
        evidence="\n".join(shorten(str(event), 400) for event in nearest),
        missing=fault.missing,
        coverage=coverage(assertion.text, " ".join(map(str, backing.events))),
        support=backing.probability,
        confidence=fault.confidence or round(1 - backing.probability, 3),
        span=assertion.span,
    )
    if fault.confidence:
        return finding
    doubt = Doubt(_passage(backing, nearest), page.title, assertion.preceding, fault.issue_type, "warning")
    return replace(finding, issue_type=IssueType.UNCERTAIN, severity="info", doubt=doubt)


def _passage(backing: Backing, nearest: list[Event]) -> str:
    """Oldest first. An entry in other words shares none with its sentence, so the judge gets what else fits."""
    shown = {*nearest, *backing.events}
    room = _PASSAGE - sum(len(event.text) for event in shown)
    for event in reversed(backing.record.events):
        if (room := room - len(event.text)) < 0:
            break
        shown.add(event)
    return "\n".join(str(event) for event in sorted(shown, key=lambda event: (event.date, event.text)))
