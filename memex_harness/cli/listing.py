"""The ledger's issues for a terminal. A named page gets all that the butler needs to mend it."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from memex_harness.audit.ranking import worst_pages
from memex_harness.cli.options import Invocation
from memex_harness.errors import HarnessError
from memex_harness.findings import IssueType
from memex_harness.formats.catalog import Catalog
from memex_harness.formats.discovery import open_format
from memex_harness.languages import say
from memex_harness.layout import Layout
from memex_harness.output.terminal import counted, finding_heading, shown_path, styled
from memex_harness.store.issue import OPEN, Issue, is_open_issue
from memex_harness.store.ledger import Ledger
from memex_harness.store.records import Record
from memex_harness.sweep.task_text import rests_on_a_score, task_name
from memex_harness.text.language import language_of
from memex_harness.text.normalise import shorten
from memex_harness.wiki.issue_sources import IssueSources, ShownPassage, SourceFinder
from memex_harness.wiki.page_names import PageNames


def slugs_named(names: Sequence[str], layout: Layout, ledger: Ledger) -> list[str]:
    """Pages that are gone count too, since the ledger remembers them."""
    wiki = open_format(layout)
    catalog = wiki.catalog
    present = {*catalog.articles, *catalog.withheld, *catalog.others, *(issue.page for issue in ledger.current())}
    known, slugs = PageNames(wiki, present), []
    for name in names:
        slug = known.find(name)
        # Unlike `Path.is_file`, this does not raise on a name that is too long to be a file's.
        if slug is None and os.path.isfile(name):  # noqa: PTH113
            slug = known.find(known.slug_at(known.as_listed(Path(name))))
        if slug is None:
            slug = PageNames(wiki, {issue.page for issue in ledger.issues()}).find(name)
        if slug is None:
            raise HarnessError(f"{name}: no such page")
        slugs.append(slug)
    return slugs


def listed_issues(issues: Sequence[Issue], slugs: Sequence[str] | None) -> Iterator[Issue]:
    """Of these pages, or of all with the worst first; each page's in line order."""
    pages: dict[str, list[Issue]] = defaultdict(list)
    for issue in sorted(issues, key=lambda issue: issue.line_no):
        pages[issue.page].append(issue)
    for slug in dict.fromkeys([*worst_pages(issues), *sorted(pages)] if slugs is None else slugs):
        yield from pages[slug]


def issue_records(invocation: Invocation, issues: list[Issue], in_full: bool) -> Iterator[Record]:
    finder = _source_finder(invocation) if in_full else None
    for issue in issues:
        yield issue.record | ({"sources": asdict(_sources(issue, finder))} if in_full and is_open_issue(issue) else {})


def issue_lines(invocation: Invocation, issues: list[Issue], stuck: Collection[str], in_full: bool) -> Iterator[str]:
    catalog = open_format(invocation.layout).catalog if in_full else Catalog()
    files, finder = catalog.others | catalog.articles, _source_finder(invocation) if in_full else None
    for slug, of_page in groupby(issues, key=lambda issue: issue.page):
        yield styled(slug.replace("\n", "\ufffd"), bold=True) + "  (waits for a person)" * (slug in stuck)
        if slug in files:
            yield f"  {styled('file', dim=True)}: {styled(shown_path(files[slug].path))}"
        for issue in of_page:
            heading = f"{finding_heading(issue.finding)}  {styled(f'id {issue.id}', dim=True)}"
            yield f"  line {issue.line_no}: {heading}{styled(_state_of(issue))}"
            for label, text in _rows(issue, _sources(issue, finder) if in_full else None):
                if text:
                    yield f"    {styled(label, dim=True)}: {styled(shorten(text, 5000 if in_full else 160))}"
        yield ""
    if to_mend := [issue for issue in issues if issue.needs_repair and issue.page in files]:
        yield from _next_steps(invocation, to_mend)


def _source_finder(invocation: Invocation) -> SourceFinder | None:
    """None while the sources are away: the ledger can be read without them."""
    with contextlib.suppress(HarnessError):
        return SourceFinder(invocation.auditor)
    return None


def _sources(issue: Issue, finder: SourceFinder | None) -> IssueSources:
    with contextlib.suppress(HarnessError):
        if finder and is_open_issue(issue):
            return finder.of(issue.finding, issue.words, bool(issue.survives))
    return IssueSources()


def _state_of(issue: Issue) -> str:
    if issue.status == OPEN:
        return "  waits for a judge or a person; no edit is needed yet" * (
            is_open_issue(issue) and not issue.needs_repair
        )
    return f"  {issue.status}" + f" ({issue.ending})" * (issue.ending != issue.status)


def _rows(issue: Issue, sources: IssueSources | None) -> Iterator[tuple[str, str]]:
    finding = issue.finding
    yield "fault", finding.detail
    yield "page", finding.content
    yield "sentence", issue.words if issue.words != finding.content and sources else ""
    yield "first cited" if issue.survives else "cites", finding.cited_pn
    yield "disputed", issue.dispute
    yield "reason", str(issue.record.get("reason") or "")
    if not sources:
        return
    yield from ((f"cited {pn}", "does not exist in the source") for pn in sources.unknown)
    yield from (_row("cited", passage) for passage in sources.cited)
    yield "not shown", counted(sources.more_cited, "more cited passage") if sources.more_cited else ""
    if sources.correct:
        yield _row("source", sources.correct)
    elif not any(finding.evidence.rstrip("…") in passage.text for passage in sources.cited):
        yield f"source {finding.correct_pn or ''}".strip(), finding.evidence
    yield "should read", finding.replacement or ""
    yield from (_row("compare", passage) for passage in sources.others)
    if issue.needs_repair and rests_on_a_score(finding):
        yield "first", say(language_of(finding.detail), "tasks.ONLY_A_SCORE")
    if finding.issue_type == IssueType.FABRICATED_QUOTE and issue.needs_repair:
        yield "also", say(language_of(finding.detail), "tasks.LEANING_PROSE")


def _row(role: str, passage: ShownPassage) -> tuple[str, str]:
    excerpt = f" (excerpt; the whole has {passage.length:,} characters)" * passage.is_excerpt
    return f"{role} {passage.pn}{excerpt}", passage.text


def _next_steps(invocation: Invocation, issues: list[Issue]) -> Iterator[str]:
    slug = issues[0].page if len({issue.page for issue in issues}) == 1 else "PAGE"
    commands = invocation.command_lines([task_name(slug)], has_drafts=False)
    diff = {"a diff of the likely repairs, if any": commands.for_pages("fix", "--likely")}
    steps = {
        "search the source": commands.for_wiki("search", "WORDS"),
        **(diff if any(issue.finding.correct_pn or issue.finding.replacement for issue in issues) else {}),
        "check the page once it is saved": commands.for_pages("scan"),
        "if the source backs the words as they stand": commands.for_wiki("dispute", "ID", "--reason", "WHY"),
    }
    yield styled(
        "An issue closes when its words are backed or gone. Dropping or widening a citation closes none.", dim=True
    )
    for purpose, command in steps.items():
        yield f"{styled(purpose.capitalize(), dim=True)}: {styled(command)}"
    yield ""
