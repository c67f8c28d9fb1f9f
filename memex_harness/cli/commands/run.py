import click

from memex_harness.cli.options import Invocation, common_options


@click.command(short_help="Run the daemon in the foreground.")
@click.option("--deep", is_flag=True, help="Also have the judge review new and changed claims, in the background.")
@common_options
def command(invocation: Invocation, deep: bool) -> None:
    """Watch the wiki, or all of [[wikis]], and tick whenever a batch of pages is due.

    SIGTERM or Ctrl-C stops it after the step in hand, and a second one at once. SIGHUP reloads the settings.
    """
    from memex_harness.daemon.signals import Signals

    # Before the slow imports, so that an early signal is not fatal.
    signals = Signals()
    from memex_harness.daemon.server import Daemon

    Daemon(invocation.wiki, invocation.config, invocation.assignments, deep).serve(signals)
