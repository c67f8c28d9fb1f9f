"""What `--deep` adds to `scan` and `trace`."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation

if TYPE_CHECKING:
    from memex_harness.wiki import Survey

deep_option = click.option(
    "--deep", is_flag=True, help="Let the judge read the claims, and an encoder place the translated sentences."
)


def judged(invocation: Invocation, found: "Survey", only_listed: bool = False) -> "Survey":
    """With `only_listed`, the judge's word is wanted only on the sentences that have a finding."""
    from memex_harness.cli.judging import judging_progress

    pages = list(found.pages)
    asked = [number for number, page in enumerate(pages) if page.result.findings or not only_listed]
    with judging_progress() as advance:
        results, failures = invocation.opened.judged([pages[number].result for number in asked], advance)
    for number, result in zip(asked, results, strict=True):
        listed = {finding.content for finding in pages[number].result.findings}
        findings = [finding for finding in result.findings if finding.content in listed or not only_listed]
        pages[number] = replace(pages[number], result=replace(result, findings=findings))
    meanings = invocation.auditor.meanings
    failures += [meanings.problem] if meanings and meanings.problem else []
    return replace(found, pages=pages, problems=[*found.problems, *failures])
