import itertools
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.output.terminal import print_json_lines, styled

if TYPE_CHECKING:
    from memex_harness.ops.permissions import Check

_COLOURS = {"ok": "green", "note": "yellow", "fail": "red"}
_MOST_ALIKE = 20


@click.command(short_help="Show what was discovered, and how to mend each problem.")
@click.option("--all", "shows_all", is_flag=True, help=f"List every page and file, and not {_MOST_ALIKE} of each kind.")
@format_option("json")
@common_options
def command(invocation: Invocation, shows_all: bool, output_format: str) -> int:
    """Show the layout, language, PN shape, corpus, engines and permissions of the wiki, or of all of [[wikis]].

    In an LLM wiki, also show how each page reaches its sources, and which files are left out.
    Exits 1 if something must be mended.
    """
    from memex_harness.formats.discovery import wiki_roots
    from memex_harness.ops.doctor import examine
    from memex_harness.settings.sources import default_config_path

    config = invocation.config or default_config_path()
    wikis = {root: examine(root, invocation.settings) for root in wiki_roots(invocation.wiki, invocation.settings)}
    healthy = not any(check.result == "fail" for checks in wikis.values() for check in checks)
    if output_format == "json":
        print_json_lines({"wiki": root, "checks": list(map(asdict, checks))} for root, checks in wikis.items())
        return int(not healthy)
    click.echo(styled(f"Settings: {config}" if config.exists() else f"Settings: the defaults (no {config})"))
    for root, checks in wikis.items():
        click.echo(f"\n{styled(str(root), bold=True)}")
        width = max(len(check.subject) for check in checks)
        for check in checks if shows_all else _a_few_of_each(checks):
            result = styled(f"{check.result:4}", fg=_COLOURS[check.result])
            click.echo(f"  {result}  {styled(f'{check.subject:{width}}  {check.found}')}")
            if check.mend:
                click.echo(styled(f"        {'':{width}}  → {check.mend}"))
    return int(not healthy)


def _a_few_of_each(checks: "list[Check]") -> "Iterator[Check]":
    for _, group in itertools.groupby(checks, key=lambda check: (check.subject, check.result)):
        alike = list(group)
        yield from alike[:_MOST_ALIKE]
        if len(alike) > _MOST_ALIKE:
            yield replace(alike[-1], found=f"and {len(alike) - _MOST_ALIKE:,} more; --all lists them", mend="")
