"""What can be wrong with a sentence of compiled truth, before it is a finding."""

from dataclasses import dataclass

from memex_harness.findings import IssueType
from memex_harness.formats.timeline.events import Event
from memex_harness.languages import Message


@dataclass(frozen=True, slots=True)
class TruthFault:
    issue_type: IssueType
    # The probability that it is one. None if a judge must say.
    confidence: float | None
    message: Message
    event: Event | None = None
    missing: tuple[str, ...] = ()
    # Whether an entry in quite other words could show it to be none.
    rests_on_words: bool = False
