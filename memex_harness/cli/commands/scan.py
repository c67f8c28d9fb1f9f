import click

from memex_harness.cli.options import Invocation, common_options, format_option


@click.command()
@click.argument("pages", nargs=-1)
@format_option("jsonl")
@common_options
def command(invocation: Invocation, pages: tuple[str, ...], output_format: str) -> int:
    """Check pages and print the findings."""
    from memex_harness.cli.terminal import print_json_lines, warn

    auditor = invocation.auditor
    results = list(auditor.scan(pages or None))
    for problem in [*auditor.catalog.problems, *(problem for result in results for problem in result.problems)]:
        warn(problem)
    findings = [finding for result in results for finding in result.findings]
    print_json_lines(finding.to_record() for finding in findings)
    return int(any(finding.rank for finding in findings))
