from dataclasses import asdict

import click

from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.output.terminal import print_json_lines, styled

_COLOURS = {"ok": "green", "note": "yellow", "fail": "red"}


@click.command(short_help="Show what was discovered, and how to mend each problem.")
@format_option("json")
@common_options
def command(invocation: Invocation, output_format: str) -> int:
    """Show the layout, language, PN shape, corpus, engines and permissions of the wiki, or of all of [[wikis]].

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
        for check in checks:
            result = styled(f"{check.result:4}", fg=_COLOURS[check.result])
            click.echo(f"  {result}  {styled(f'{check.subject:{width}}  {check.found}')}")
            if check.mend:
                click.echo(styled(f"        {'':{width}}  → {check.mend}"))
    return int(not healthy)
