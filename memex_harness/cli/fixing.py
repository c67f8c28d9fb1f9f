"""What `harness fix` prints."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from memex_harness.api import Wiki
from memex_harness.cli.page_repairs import Outcome, PageRepairer, RepairJob, Wanted, repair_jobs
from memex_harness.cli.survey import survey
from memex_harness.cli.targets import Targets
from memex_harness.errors import HarnessError, Problem
from memex_harness.output.diff import unified_diff
from memex_harness.output.terminal import counted, styled

_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


class Fixer:
    def __init__(self, wiki: Wiki, targets: Targets, wanted: Wanted) -> None:
        self._wiki, self._likely = wiki, wanted.likely
        self._repairer = PageRepairer(wiki, wanted)
        found = survey(wiki, targets)
        self.problems = found.problems
        self._jobs = repair_jobs(targets, found.pages)
        self._outcomes: list[Outcome] = []

    def print_text(self) -> None:
        """A page that cannot be repaired is printed as it is, since what reads this will save it."""
        if len(self._jobs) != 1:
            raise HarnessError(str(self.problems[0]) if self.problems else "--text needs exactly one page")
        job = self._jobs[0]
        outcome, text = self._repairer.repaired(job.result, job.read())
        self._record(job, outcome)
        sys.stdout.buffer.write(text.encode())

    def print_diff(self) -> None:
        diffs: dict[str, list[str]] = {}
        for job, outcome in zip(self._jobs, self._repairer.outcomes(self._jobs), strict=True):
            if not outcome.hunks:
                self._record(job, outcome)
            # Two slugs that are links to one file must not patch it twice.
            elif (name := self._name_of(job)) not in diffs:
                self._record(job, outcome)
                diffs[name] = unified_diff(name, outcome.hunks)
        _print(line for lines in diffs.values() for line in lines)

    def summary(self) -> str:
        counts = [len(outcome.repairs) for outcome in self._outcomes if outcome.repairs]
        done = f"{counted(sum(counts), 'repair')} in {counted(len(counts), 'page')}" if counts else "No repairs"
        issues = sum(outcome.issues_left for outcome in self._outcomes)
        likely = 0 if self._likely else sum(outcome.likely_left for outcome in self._outcomes)
        left = f"; {counted(issues, 'issue')} left" * bool(issues)
        return f"{done}{left}{f', {likely:,} with a likely repair (--likely)' * bool(likely)}."

    def _record(self, job: RepairJob, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        if outcome.failure:
            self.problems.append(Problem(str(job.path or outcome.slug), outcome.failure))

    def _name_of(self, job: RepairJob) -> str:
        article = self._wiki.auditor.catalog.articles.get(job.result.slug)
        path = job.path or (article.path if article else None)
        if path is None:
            return f"{job.result.slug}.md"
        root, real = self._wiki.auditor.layout.root, path.resolve()
        return os.path.relpath(real, root if real.is_relative_to(root) else Path.cwd())


def _print(lines: Iterable[str]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(map(os.fsencode, lines))
        return
    for line in lines:
        click.echo(styled(line.rstrip("\r\n"), fg=_COLOURS.get(line[0])))
