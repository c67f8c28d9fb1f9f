"""Scans what a command was asked about, for `scan`, `fix` and `report`."""

import functools
from dataclasses import dataclass, replace

from memex_harness.api import Wiki
from memex_harness.cli.targets import Targets
from memex_harness.errors import Problem, grouped
from memex_harness.formats.catalog import text_if_unchanged
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.output.terminal import progress, warn
from memex_harness.text.encoding import decode


@dataclass(frozen=True)
class Survey:
    pages: list[ScannedPage]
    # All that kept something from being checked.
    problems: list[Problem]


def survey(wiki: Wiki, targets: Targets, deep: bool = False) -> Survey:
    articles = wiki.auditor.catalog.articles
    known = len(wiki.problems)
    with progress("Scanning") as advance:
        pages = [
            ScannedPage(result, path, functools.partial(text_if_unchanged, path, result.digest))
            for result in wiki.scan(targets.slugs, advance)
            for path in [articles[result.slug].path]
        ]
    for draft in targets.drafts:
        read = functools.partial(decode, draft.text.encode())
        pages.append(ScannedPage(wiki.scan_text(draft.slug, draft.text), draft.path, read))
    problems = [problem for page in pages for problem in page.result.problems]
    pages, failures = _settled(wiki, pages) if deep else (pages, [])
    return Survey(pages, [*targets.problems, *problems, *wiki.problems[known:], *failures])


def warn_of(targets: Targets, problems: list[Problem]) -> None:
    if names := targets.passed_over:
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        warn(f"passed over, as no article: {names[0]}{more}")
    for problem in grouped(problems):
        warn(problem)


def _settled(wiki: Wiki, pages: list[ScannedPage]) -> tuple[list[ScannedPage], list[Problem]]:
    from memex_harness.cli.judging import judged

    results, failures = judged(wiki.auditor, [page.result for page in pages])
    return [replace(page, result=result) for page, result in zip(pages, results, strict=True)], failures
