"""Words what is wrong with a sentence of compiled truth in its timeline's terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.brain.claims import TimelineClaim
from memex_harness.formats.brain.timeline import Event
from memex_harness.formats.page import Page
from memex_harness.index.passage import coverage
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at, uncertain
from memex_harness.scanners.timeline.corrections import (
    Correction,
    agrees_later,
    corrections_in,
    newer_total,
    overtaking,
)
from memex_harness.scoring.assessment import Assessment
from memex_harness.scoring.names import is_known_in_part
from memex_harness.settings.tables import BrainSettings
from memex_harness.text.language import say
from memex_harness.text.normalise import shorten

# A judge sees the chosen entries, and then the newest others up to this many characters.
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
        held = [(each, each.sourced) for each in evidence.assessments if isinstance(each.sourced, TimelineClaim)]
        corrections = list(corrections_in(held[0][1].timeline)) if held else []
        opinions: list[Finding] = []
        for assessed, sourced in held:
            if not sourced.deed.total and not sourced.quantities:
                continue
            fault = _overtaken(sourced, corrections) or _contradicted(assessed, sourced)
            if not (fault := fault or _unbacked(assessed, sourced, evidence.settings.brain)):
                continue
            if not sourced.is_opinion or (fault.issue_type != IssueType.UNBACKED_CLAIM and fault.confidence):
                yield _finding(page, assessed, sourced, fault)
            elif fault.confidence:
                opinions.append(_finding(page, assessed, sourced, fault))
        if opinions:
            detail = say(
                page.language,
                en=f"Opinions that trace to no entry: {len(opinions)}. Timeline what they rest on.",
                zh=f"有 {len(opinions)} 处看法在时间线里找不到依据；请把依据记入时间线。",
            )
            yield replace(opinions[0], issue_type=IssueType.UNTRACED_OPINION, severity="info", detail=detail)


def _overtaken(sourced: TimelineClaim, corrections: list[Correction]) -> Fault | None:
    found = [later for correction in corrections if (later := overtaking(sourced, correction))]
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


def _contradicted(assessed: Assessment, sourced: TimelineClaim) -> Fault | None:
    if not (conflict := next(_conflicts(assessed, sourced), None)):
        return None
    ours, theirs, event = conflict
    stated, given, date = shorten(ours, 60), shorten(theirs, 60), event.date
    if given == date:
        en = f"This says {stated}, but its entry is dated {date}"
        zh = f"这句话写的是 {stated}，对应条目的日期却是 {date}"
    else:
        en = f"This says “{stated}” where the entry{f' of {date}' * bool(date)} says “{given}”"
        zh = f"这句话写的是“{stated}”，{f'{date} 的' * bool(date)}条目写的却是“{given}”"
    en, zh = f"{en}; follow the timeline, or add a correction.", f"{zh}；请以时间线为准，或另加一条更正。"
    return Fault(IssueType.CONTRADICTED_CLAIM, 0.9, en, zh, event, (stated,))


def _conflicts(assessed: Assessment, sourced: TimelineClaim) -> Iterator[tuple[str, str, Event]]:
    """The sentence's words, an entry's in their place, and that entry."""
    for found in assessed.mismatches:
        # The passage has a line for each of the page's names, and then one for each entry.
        at = sourced.given.count("\n", 0, found.given.start) - len(sourced.subject) if found.given else -1
        if at >= 0:
            yield *found.wordings, sourced.events[at]
    if outdated := newer_total(sourced):
        yield *outdated[0].wordings, outdated[1]
    if reversal := assessed.reversal:
        telling = (event for event in sourced.events if reversal[1] in event.text)
        yield from ((*reversal, event) for event in telling if not agrees_later(sourced, event))


def _unbacked(assessed: Assessment, sourced: TimelineClaim, bands: BrainSettings) -> Fault | None:
    probability, timeline, has_deed = assessed.probability, sourced.timeline, bool(sourced.deed.total)
    unmet = [found.stated for found in assessed.mismatches]
    absent = [quantity.written for quantity in unmet if not timeline.mentions(quantity)]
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
    words = missing[:5]
    lacks = (f" (it lacks: {', '.join(words)})", f"（缺：{'、'.join(words)}）") if words else ("", "")
    if confidence:
        en = f"The timeline does not back this{lacks[0]}; add an entry from a real source, or take it out."
        zh = f"时间线不支持这句话{lacks[1]}；请依据真实来源补一条，或删去。"
    else:
        en, zh = f"The timeline may not back this{lacks[0]}.", f"时间线未必支持这句话{lacks[1]}。"
    return Fault(IssueType.UNBACKED_CLAIM, confidence, en, zh, missing=missing)


def _finding(page: Page, assessed: Assessment, sourced: TimelineClaim, fault: Fault) -> Finding:
    nearest = [fault.event] if fault.event else sourced.events[:2]
    finding = finding_at(
        page,
        sourced.claim.span[0],
        fault.issue_type,
        sourced.claim.text,
        en=fault.en,
        zh=fault.zh,
        evidence="\n".join(shorten(str(event), 400) for event in nearest),
        missing=fault.missing,
        coverage=coverage(sourced.claim.text, " ".join(map(str, sourced.events))),
        support=assessed.probability,
        confidence=fault.confidence or round(1 - assessed.probability, 3),
        span=sourced.claim.span,
    )
    if fault.confidence:
        return finding
    return uncertain(finding, page, sourced.claim, _passage(sourced, nearest))


def _passage(sourced: TimelineClaim, nearest: list[Event]) -> str:
    """Oldest first. An entry in other words shares none with its sentence, so the judge gets what else fits."""
    shown = {*nearest, *sourced.events}
    room = _PASSAGE - sum(len(event.text) for event in shown)
    for event in reversed(sourced.timeline.events):
        if (room := room - len(event.text)) < 0:
            break
        shown.add(event)
    return "\n".join(str(event) for event in sorted(shown, key=lambda event: (event.date, event.text)))
