"""What a review did."""

from collections import Counter
from dataclasses import dataclass, field

from memex_harness.errors import Problem


@dataclass
class DeepReport:
    # Claims that an engine answered in this run, and how many of those answers were the local model's.
    asked: int = 0
    read_locally: int = 0
    confirmed: int = 0
    partial: int = 0
    cleared: int = 0
    # They passed the scan, and are now uncertain.
    doubted: int = 0
    # The scan flagged them, and they are now uncertain or cleared.
    withdrawn: int = 0
    # Seen by the engines, now or earlier, and left for a person.
    waiting: int = 0
    # Not uncertain, and no engine was sure, so the scan's result stands.
    undecided: int = 0
    # Left for a later run: by the budget or a stop, and because an engine failed on them.
    deferred: int = 0
    failed: int = 0
    # Their text changed while they were judged.
    dropped: int = 0
    cost: float = 0.0
    # How many claims wait for each reason.
    reasons: Counter[str] = field(default_factory=Counter)
    failed_engines: list[str] = field(default_factory=list)
    # Stored lines that could not be read, then the last failure of each engine.
    problems: list[Problem] = field(default_factory=list)

    def counts(self) -> dict[str, int]:
        """What this run did: all zero if it did nothing."""
        return {
            name: getattr(self, name) for name in ("asked", "confirmed", "partial", "cleared", "doubted", "withdrawn")
        }

    def to_record(self) -> dict[str, object]:
        return vars(self) | {"reasons": dict(self.reasons), "problems": list(map(str, self.problems))}
