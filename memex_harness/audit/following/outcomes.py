"""What can become of an open issue that the scanners no longer report."""

from dataclasses import dataclass

from memex_harness.findings import Finding
from memex_harness.store.issue import Ending, Survival
from memex_harness.store.records import Record


@dataclass(frozen=True, slots=True)
class Carried:
    """The scanners still fault the sentence, but under another id."""

    finding: Finding
    # The words to go on following, if not the new finding's.
    words: str = ""


@dataclass(frozen=True, slots=True)
class Survivor:
    why: Survival
    # The issue, where its words now stand, and saying why it is still open.
    finding: Finding
    bearings: Record


Fate = Ending | Carried | Survivor
