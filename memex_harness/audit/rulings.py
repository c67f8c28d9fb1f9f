"""The one way to a page's findings as they stand: the scan's, less what judges, the local model and people ruled."""

from dataclasses import replace
from functools import cached_property

from memex_harness import cache
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.dismissals import Dismissals
from memex_harness.audit.results import PageResult
from memex_harness.errors import Problem
from memex_harness.store.verdicts import Verdicts
from memex_harness.traces import Tally


class Rulings:
    """As they are stored when each is first needed."""

    def __init__(self, auditor: Auditor, problems: list[Problem], *, deep: bool = False) -> None:
        """Damaged records are added to `problems`. With `deep`, the answers that `scan --deep` keeps count too."""
        self._auditor, self._problems, self._is_deep = auditor, problems, deep
        self.dismissals = Dismissals(auditor, problems)

    @cached_property
    def verdicts(self) -> Verdicts:
        verdicts = Verdicts(self._auditor.layout, outside=self._is_deep)
        self._problems += verdicts.problems
        return verdicts

    def judged(self, result: PageResult) -> PageResult:
        """With the verdicts and the readings, but not yet the ledger."""
        return self._auditor.judged(result, self.verdicts)

    def applied(self, result: PageResult) -> PageResult:
        judged = self.judged(result)
        if (standing := self.dismissals.standing(judged)) == judged.findings:
            return judged
        result = replace(judged, findings=standing)
        return replace(result, tally=Tally.of(result.traces()))

    def key_of(self, result: PageResult) -> str:
        """Changes with all that a result of `applied` depends on, but for plug-ins."""
        ids = (finding.id for finding in result.findings)
        return cache.digest(self._auditor.key_of(result), self.verdicts.digest_of(result.slug, result.title), *ids)
