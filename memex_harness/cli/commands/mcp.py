from pathlib import Path

import click

from memex_harness.cli.options import Invocation, common_options


@click.command()
@common_options
def command(invocation: Invocation) -> None:
    """Serve the wiki's checks to an agent, as an MCP server on standard input and output.

    `harness setup` registers it. No tool edits a page.
    """
    from memex_harness.agents.server import serve
    from memex_harness.formats.discovery import is_plainly_in_a_wiki

    # A plug-in starts it in every project, and only a wiki is worth an index.
    serve(lambda: invocation.opened, bool(invocation.wiki) or is_plainly_in_a_wiki(Path.cwd(), invocation.settings))
