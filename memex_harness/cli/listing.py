"""The ledger's issues for a terminal. A named page gets all that the butler needs to mend it."""

import contextlib
import os
import shlex
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from memex_harness.cli.options import Invocation
from memex_harness.cli.page_names import PageNames
from memex_harness.errors import HarnessError
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.discovery import open_format
from memex_harness.layout import Layout
from memex_harness.output.terminal import finding_heading, shown_path, styled
from memex_harness.store.ledger import OPEN, Issue, Ledger
from memex_harness.sweep.ranking import repairs_by_page
from memex_harness.sweep.task_text import command_for
from memex_harness.text.normalise import shorten

_LACK_A_SOURCE = {IssueType.FABRICATED_QUOTE, IssueType.NOT_IN_CORPUS, IssueType.WRONG_PN}
_LEADS = 2


def slugs_named(names: Sequence[str], layout: Layout, ledger: Ledger) -> list[str]:
    """Pages that are gone count too, since the ledger remembers them."""
    catalog = open_format(layout).catalog
    recorded = (issue.page for issue in ledger.issues())
    known = PageNames(layout, {*catalog.articles, *catalog.withheld, *catalog.others, *recorded})
    slugs = []
    for name in names:
        slug = known.find(name)
        # Unlike `Path.is_file`, this does not raise on a name that is too long to be a file's.
        if slug is None and os.path.isfile(name):  # noqa: PTH113
            slug = known.find(known.slug_at(known.as_listed(Path(name))))
        if slug is None:
            raise HarnessError(f"{name}: no such page")
        slugs.append(slug)
    return slugs


def listed_issues(ledger: Ledger, slugs: Sequence[str] | None) -> Iterator[Issue]:
    """Of these pages, or of all with the worst first; each page's in line order."""
    if slugs is None:
        slugs = [*repairs_by_page(ledger), *sorted(issue.page for issue in ledger.issues())]
    for slug in dict.fromkeys(slugs):
        yield from sorted(ledger.of(slug), key=lambda issue: issue.record["line_no"])


def issue_lines(invocation: Invocation, issues: list[Issue], stuck: Collection[str], in_full: bool) -> Iterator[str]:
    files = open_format(invocation.layout).catalog.articles if in_full else {}
    for slug, of_page in groupby(issues, key=lambda issue: issue.page):
        yield styled(slug.replace("\n", "\ufffd"), bold=True) + "  (waits for a person)" * (slug in stuck)
        if slug in files:
            yield f"  {styled('file', dim=True)}: {styled(shown_path(files[slug].path))}"
        for issue in of_page:
            finding = issue.finding
            state = styled(f"  {issue.status}") * (issue.status != OPEN)
            yield f"  line {finding.line_no}: {finding_heading(finding)}  {styled(f'id {issue.id}', dim=True)}{state}"
            rows = {"fault": finding.detail, "page": finding.content, "cites": finding.cited_pn}
            if in_full:
                source = f"source {finding.correct_pn}" if finding.correct_pn else "source"
                rows |= {source: finding.evidence, "should read": finding.replacement or ""}
                rows |= _leads(invocation, finding) if issue.needs_repair else {}
            for label, text in rows.items():
                if text:
                    yield f"    {styled(label, dim=True)}: {styled(shorten(text, 5000 if in_full else 160))}"
        yield ""
    if to_mend := [*dict.fromkeys(issue.page for issue in issues if issue.needs_repair and issue.page in files)]:
        yield from _next_steps(invocation, to_mend[0] if len(to_mend) == 1 else "PAGE")


def _leads(invocation: Invocation, finding: Finding) -> dict[str, str]:
    """The nearest paragraphs, for an issue that asks for a source and names none."""
    if finding.correct_pn or finding.issue_type not in _LACK_A_SOURCE:
        return {}
    from memex_harness.output.excerpts import nearest_part

    cited = finding.cited_pn.split(",")
    # The ledger can be read while the corpus is away.
    with contextlib.suppress(HarnessError):
        if corpus := invocation.auditor.corpus:
            found = (hit.paragraph for hit in corpus.search(finding.content, _LEADS + len(cited)))
            others = [paragraph for paragraph in found if paragraph.pn not in cited][:_LEADS]
            length = 120 if invocation.auditor.language == "zh" else 300
            return {f"compare {other.pn}": nearest_part(other.text, finding.content, length) for other in others}
    return {}


def _next_steps(invocation: Invocation, slug: str) -> Iterator[str]:
    steps = {
        "search the source": "harness search WORDS",
        "a diff of the repairs named above": command_for("fix --likely", slug),
        "check the page once it is saved": command_for("scan", slug),
        "if an issue is a false alarm": "harness dismiss ID",
    }
    wiki = f"--wiki {shlex.quote(str(invocation.wiki))} " if invocation.wiki else ""
    for purpose, command in steps.items():
        program, name, arguments = command.split(" ", 2)
        yield f"{styled(purpose.capitalize(), dim=True)}: {styled(f'{program} {name} {wiki}{arguments}')}"
    yield ""
