"""The findings that a person has called false alarms."""

from functools import cached_property

from memex_harness.audit.auditor import Auditor
from memex_harness.audit.results import PageResult
from memex_harness.errors import Problem, cause_of
from memex_harness.findings import Finding
from memex_harness.store.files import read_file
from memex_harness.store.ledger import DISMISSED, Ledger


class Dismissals:
    def __init__(self, auditor: Auditor, problems: list[Problem]) -> None:
        """What cannot be read of the ledger is added to `problems`."""
        self.auditor, self.problems = auditor, problems

    def standing(self, result: PageResult) -> list[Finding]:
        return [finding for finding in result.findings if finding.id not in self._dismissed]

    @cached_property
    def _dismissed(self) -> set[str]:
        layout = self.auditor.layout
        try:
            # Most ledgers have no dismissal, and a search is far quicker than parsing one.
            if DISMISSED.encode() not in read_file(layout.issues_file):
                return set()
            ledger = Ledger(layout)
        except OSError as error:
            self.problems.append(Problem(str(layout.issues_file), cause_of(error)))
            return set()
        self.problems += ledger.problems
        return ledger.dismissed_ids()
