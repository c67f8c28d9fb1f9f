import click

from memex_harness.cli.judging import tick_now
from memex_harness.cli.options import Invocation, common_options, one_line


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option(
    "--reason", "-m", required=True, type=one_line, metavar="TEXT", help="What in the source backs the claim."
)
@common_options
def command(invocation: Invocation, ids: tuple[str, ...], reason: str) -> None:
    """Say that an issue is a false alarm. Its task is paused until a judge or a person has ruled.

    An ID is one that `scan` or `issues` shows, or its first few characters.
    """
    from memex_harness.judge.person import dispute

    rulers = dispute(invocation.auditor, ids, reason)
    tick_now(invocation, quiet=True)
    for name, ruler in rulers.items():
        click.echo(f"Disputed {name}. It stays open, with no task, until {ruler} rules; leave its words as they are.")
