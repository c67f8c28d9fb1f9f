"""What `harness fix` prints."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import click

from memex_harness.api import Wiki
from memex_harness.audit.repair import can_repair
from memex_harness.audit.results import PageResult
from memex_harness.cli.page_repairs import PageRepairer, Wanted, stored_text
from memex_harness.cli.survey import survey
from memex_harness.cli.targets import Targets
from memex_harness.errors import HarnessError, Problem
from memex_harness.findings import Finding
from memex_harness.output.diff import unified_diff
from memex_harness.output.terminal import counted, progress, styled
from memex_harness.parallel import map_in_chunks

_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


@dataclass(frozen=True)
class _Target:
    result: PageResult
    path: Path | None
    # None for a saved page, which is read only if it has something to repair.
    draft: str | None

    def read(self) -> str:
        return stored_text(self.path) if self.draft is None and self.path else self.draft or ""


@dataclass(frozen=True)
class _Outcome:
    left: list[Finding]
    repairs: int = 0
    # A diff's lines, or the whole text.
    output: tuple[str, ...] = ()
    problem: Problem | None = None


class Fixer:
    def __init__(self, wiki: Wiki, targets: Targets, wanted: Wanted) -> None:
        self._wiki, self._likely = wiki, wanted.likely
        self._repairer = PageRepairer(wiki, wanted)
        found = survey(wiki, targets)
        self.problems = found.problems
        drafts = [*[None] * len(targets.slugs), *(draft.text for draft in targets.drafts)]
        self._targets = [_Target(page.result, page.path, text) for page, text in zip(found.pages, drafts, strict=True)]
        self._outcomes: list[_Outcome] = []

    def print_text(self) -> None:
        """A page that cannot be repaired is printed as it is, since what reads this will save it."""
        if len(self._targets) != 1:
            raise HarnessError(str(self.problems[0]) if self.problems else "--text needs exactly one page")
        outcome = self._repaired(self._targets[0], self._targets[0].read())
        self._record([outcome])
        sys.stdout.buffer.write(outcome.output[0].encode())

    def print_diff(self) -> None:
        self._record(_Outcome(each.result.findings) for each in self._targets if not self._has_work(each))
        # Two slugs that are links to one file must not patch it twice.
        by_name = {self._name_of(each): each for each in reversed(self._targets) if self._has_work(each)}
        names = list(reversed(by_name))
        if names:
            self._repairer.warm_up()
        outcomes = []
        with progress("Repairing") as advance:
            for outcome in map_in_chunks(lambda name: self._diff(name, by_name[name]), names):
                outcomes.append(outcome)
                advance(len(outcomes), len(names))
        self._record(outcomes)
        _print(line for outcome in outcomes for line in outcome.output)

    def summary(self) -> str:
        counts = [outcome.repairs for outcome in self._outcomes if outcome.repairs]
        done = f"{counted(sum(counts), 'repair')} in {counted(len(counts), 'page')}" if counts else "No repairs"
        issues = [finding for outcome in self._outcomes for finding in outcome.left if finding.rank]
        likely = 0 if self._likely else sum(can_repair(each, True) and not can_repair(each, False) for each in issues)
        left = f"; {counted(len(issues), 'issue')} left" * bool(issues)
        return f"{done}{left}{f', {likely:,} with a likely repair (--likely)' * bool(likely)}."

    def _has_work(self, target: _Target) -> bool:
        return self._repairer.has_work_in(target.result)

    def _record(self, outcomes: Iterable[_Outcome]) -> None:
        for outcome in outcomes:
            self._outcomes.append(outcome)
            self.problems += [outcome.problem] if outcome.problem else []

    def _name_of(self, target: _Target) -> str:
        article = self._wiki.auditor.catalog.articles.get(target.result.slug)
        path = target.path or (article.path if article else None)
        if path is None:
            return f"{target.result.slug}.md"
        root, real = self._wiki.auditor.layout.root, path.resolve()
        return os.path.relpath(real, root if real.is_relative_to(root) else Path.cwd())

    def _diff(self, name: str, target: _Target) -> _Outcome:
        try:
            text = target.read()
        except HarnessError as error:
            return _Outcome(target.result.findings, problem=Problem(target.result.slug, str(error)))
        done = self._repaired(target, text)
        return _Outcome(done.left, done.repairs, tuple(unified_diff(name, text, done.output[0])), done.problem)

    def _repaired(self, target: _Target, text: str) -> _Outcome:
        result = target.result
        if not self._has_work(target):
            return _Outcome(result.findings, output=(text,))
        try:
            page = self._repairer.repaired(result, text)
        except HarnessError as error:
            problem = Problem(str(target.path or result.slug), f"not repaired: {error}")
            return _Outcome(result.findings, output=(text,), problem=problem)
        return _Outcome(page.findings, len(page.repairs), (page.revision.stored,))


def _print(lines: Iterable[str]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(map(os.fsencode, lines))
        return
    for line in lines:
        click.echo(styled(line.rstrip("\r\n"), fg=_COLOURS.get(line[0])))
