"""What `harness fix` prints."""

import functools
import os
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from memex_harness import cache
from memex_harness.api import Wiki
from memex_harness.audit.repair import repair
from memex_harness.cli.survey import survey
from memex_harness.cli.targets import Draft, Targets
from memex_harness.errors import HarnessError, Problem, cause_of
from memex_harness.findings import Finding
from memex_harness.formats.catalog import read_page_file
from memex_harness.output.diff import unified_diff
from memex_harness.output.terminal import counted, progress, styled

_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


class Fixer:
    def __init__(self, wiki: Wiki, targets: Targets, likely: bool) -> None:
        self._wiki, self._targets, self._likely = wiki, targets, likely
        found = survey(wiki, targets)
        self.problems = found.problems
        # With a chapter missing, nobody can say that a quote stands in just one paragraph.
        is_safe = wiki.auditor.catalog.sources_complete
        results = [page.result for page in found.pages]
        self._mendable = {
            result.slug: result
            for result in results
            if is_safe and not result.problems and any(certain or likely for certain in _edits(result.findings))
        }
        self._left = {result.slug: result.findings for result in results}
        self._repairs = self._pages = 0

    def print_text(self) -> None:
        """A page that cannot be repaired is printed as it is, since what reads this will save it."""
        targets = self._targets
        if len(targets.slugs) + len(targets.drafts) != 1:
            raise HarnessError(str(self.problems[0]) if self.problems else "--text needs exactly one page")
        page = targets.drafts[0] if targets.drafts else self._read(targets.slugs[0])
        sys.stdout.buffer.write(self._repaired(page).encode())

    def print_diff(self) -> None:
        slugs = [slug for slug in self._targets.slugs if slug in self._mendable]
        # Two slugs that are links to one file must not patch it twice.
        diffs: dict[str, list[str]] = {}
        with progress("Repairing") as advance:
            for done, slug in enumerate(slugs, 1):
                try:
                    self._add_diff(diffs, self._read(slug))
                except HarnessError as error:
                    self.problems.append(Problem(slug, str(error)))
                advance(done, len(slugs))
        for draft in self._targets.drafts:
            self._add_diff(diffs, draft)
        _print(line for lines in diffs.values() for line in lines)

    def summary(self) -> str:
        done = (
            f"{counted(self._repairs, 'repair')} in {counted(self._pages, 'page')}" if self._repairs else "No repairs"
        )
        issues = [finding for findings in self._left.values() for finding in findings if finding.rank]
        likely = 0 if self._likely else _edits(issues).count(False)
        left = f"; {counted(len(issues), 'issue')} left" * bool(issues)
        return f"{done}{left}{f', {likely:,} with a likely repair (--likely)' * bool(likely)}."

    def _read(self, slug: str) -> Draft:
        path = self._wiki.auditor.catalog.articles[slug].path
        try:
            return Draft(slug, read_page_file(path).decode(), path)
        except (OSError, UnicodeDecodeError) as error:
            raise HarnessError(f"{path}: {cause_of(error)}") from None

    def _add_diff(self, diffs: dict[str, list[str]], page: Draft) -> None:
        name = self._name_of(page)
        if name in diffs:
            self._left[page.slug] = []
        else:
            diffs[name] = list(unified_diff(name, page.text, self._repaired(page)))

    def _name_of(self, page: Draft) -> str:
        article = self._wiki.auditor.catalog.articles.get(page.slug)
        path = page.path or (article.path if article else None)
        if path is None:
            return f"{page.slug}.md"
        root, real = self._wiki.auditor.layout.root, path.resolve()
        return os.path.relpath(real, root if real.is_relative_to(root) else Path.cwd())

    def _repaired(self, page: Draft) -> str:
        if page.slug not in self._mendable:
            return page.text
        try:
            repaired = repair(page.text, functools.partial(self._scan, page.slug), self._likely)
        except HarnessError as error:
            self.problems.append(Problem(str(page.path or page.slug), f"not repaired: {error}"))
            return page.text
        self._repairs += len(repaired.applied)
        self._pages += bool(repaired.applied)
        self._left[page.slug] = repaired.findings
        return repaired.revision.stored

    def _scan(self, slug: str, text: str) -> list[Finding]:
        result = self._mendable[slug]
        if result.digest != cache.digest(text):
            result = self._wiki.scan_text(slug, text)
        if result.problems:
            raise HarnessError(result.problems[0].cause)
        return result.findings


def _edits(findings: list[Finding]) -> list[bool]:
    """For each issue that has an edit, whether it is certain."""
    return [finding.edit.certain for finding in findings if finding.rank and finding.edit]


def _print(lines: Iterable[str]) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(map(os.fsencode, lines))
        return
    for line in lines:
        click.echo(styled(line.rstrip("\r\n"), fg=_COLOURS.get(line[0])))
