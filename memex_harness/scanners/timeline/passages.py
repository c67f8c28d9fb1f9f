"""What a judge is shown of a timeline. Stored verdicts digest it, so a change here would undo them."""

from collections.abc import Sequence

from memex_harness.findings import Finding
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.formats.timeline.events import Event
from memex_harness.text.normalise import shorten

# A judge sees the chosen entries, and then the newest others up to this many characters.
_PASSAGE = 1500
# A finding's evidence opens with at least so much of an entry.
_OPENING = 200


def timeline_passage(sourced: SourcedClaim, findings: Sequence[Finding]) -> str:
    """With the entries that the findings give as evidence, such as a later correction."""
    assert isinstance(sourced, TimelineClaim)
    evidence = {line[:_OPENING] for finding in findings for line in finding.evidence.split("\n")}
    events = sourced.timeline.events if evidence else []
    return passage_with(sourced, [event for event in events if shorten(str(event), 400)[:_OPENING] in evidence])


def passage_with(sourced: TimelineClaim, nearest: list[Event]) -> str:
    """Oldest first. An entry in other words shares none with its sentence, so the judge gets what else fits."""
    shown = {*nearest, *sourced.events}
    room = _PASSAGE - sum(len(event.text) for event in shown)
    for event in reversed(sourced.timeline.events):
        if (room := room - len(event.text)) < 0:
            break
        shown.add(event)
    return "\n".join(str(event) for event in sorted(shown, key=lambda event: (event.date, event.text)))
