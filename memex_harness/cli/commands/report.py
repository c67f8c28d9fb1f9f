import os
import sys
from dataclasses import replace
from pathlib import Path

import click

from memex_harness.cli.options import Invocation, common_options, completeness, pages_argument, warn_of
from memex_harness.errors import HarnessError, Problem
from memex_harness.output.terminal import progress, styled
from memex_harness.text.encoding import readable


@click.command()
@pages_argument
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="harness-report.html",
    show_default=True,
    help="The file to write, or - for standard output.",
)
@common_options
def command(invocation: Invocation, pages: tuple[str, ...], output: Path) -> int:
    """Write one HTML file in which to read each page beside its evidence, and review the findings.

    A PAGE is a slug, a file or a folder; with none, the report covers every article.
    """
    from memex_harness.output.html.document import ReportSubject, html_report
    from memex_harness.store.files import replace_file
    from memex_harness.store.ledger import Ledger
    from memex_harness.store.sample import sampled_share
    from memex_harness.sweep.privacy import make_as_private
    from memex_harness.wiki.repairs import WantedRepairs

    if str(output) != "-" and os.path.lexists(output) and output.suffix.lower() not in {".html", ".htm"}:
        raise HarnessError(f"{output}: exists and is not an .html file, so it is left as it is")
    auditor = invocation.auditor
    found, ledger = invocation.survey(pages), Ledger(auditor.layout)
    recorded = [issue for slug in found.selection.slugs for issue in ledger.of(slug)] if pages else ledger.issues()
    problems = list(dict.fromkeys([*found.problems, *ledger.problems]))
    sample = None
    try:
        # A sample speaks of the whole wiki alone.
        sample = None if pages else sampled_share(auditor.layout)
    except HarnessError as error:
        problems.append(Problem("the sample", str(error)))
    with progress("Repairing") as advance:
        outcomes = invocation.opened.repairs(found, WantedRepairs(likely=True, judged=True), advance)
    slugs, commands = set(found.selection.slugs), invocation.command_lines((), has_drafts=False)
    subject = ReportSubject(
        pages=found.pages,
        is_whole_wiki=not pages,
        recorded=recorded,
        dismissed_critical=[issue for issue in ledger.dismissed_critical() if issue.page in slugs],
        problems=problems,
        sample=sample,
        repairs=[outcome.repairs for outcome in outcomes],
        # A report is passed round, and the judge's settings may name a service or hold its key.
        commands=replace(commands, options=[each for each in commands.options if not each.startswith("--set=judge")]),
    )
    with progress("Writing the report") as advance:
        html = readable(html_report(auditor, subject, advance)).encode()
    if str(output) == "-":
        sys.stdout.buffer.write(html)
    else:
        # The report takes the mode of the file that it replaces.
        output.touch(0o600 if auditor.layout.private else 0o666)
        make_as_private(output, auditor.catalog)
        replace_file(output, html)
        click.echo(styled(str(output.resolve())))
    warn_of(found := replace(found, problems=problems))
    return completeness(found)
