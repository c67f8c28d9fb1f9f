import click

from memex_harness.cli.options import Invocation, common_options


@click.command()
@common_options
def command(invocation: Invocation) -> None:
    """Serve the wiki's checks to an agent, as an MCP server on standard input and output.

    `harness setup` registers it. No tool edits a page.
    """
    from memex_harness.agents.server import serve

    serve(lambda: invocation.opened)
