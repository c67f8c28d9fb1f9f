from pathlib import Path

import click

from memex_harness.cli.options import Invocation, common_options
from memex_harness.output.terminal import warn


@click.command(short_help="Print or install the systemd units.")
@common_options
@click.option("--user", is_flag=True, help="Units for your own systemd manager, not the system's.")
@click.option("--timer", is_flag=True, help="A timer that runs `harness tick`, in place of the daemon.")
@click.option(
    "--deep", is_flag=True, help="A daemon that also keeps the claims reviewed, as `harness run --deep` does."
)
@click.option("--run-as", metavar="USER", help="Who runs a system unit. By default, the owner of the butler's files.")
@click.option("--install", is_flag=True, help="Write the units to systemd's folder. Nothing is started.")
@click.option("--dir", "folder", type=click.Path(file_okay=False, path_type=Path), help="Install into this folder.")
@click.option("--force", is_flag=True, help="Replace installed units that differ.")
def command(
    invocation: Invocation,
    user: bool,
    timer: bool,
    deep: bool,
    run_as: str | None,
    install: bool,
    folder: Path | None,
    force: bool,
) -> None:
    """Print or install systemd units that run this installation on the wiki, or on all of [[wikis]]."""
    from memex_harness.ops import install as installing
    from memex_harness.settings.sources import with_reviews

    if user and run_as:
        raise click.UsageError("--run-as is for system units; a --user unit runs as you")
    if deep and timer:
        raise click.UsageError("--deep is for the daemon; under a timer, a long review would hold up every tick")
    assignments = with_reviews(invocation.config, invocation.assignments) if deep else invocation.assignments
    installation = installing.describe(
        invocation.wiki, invocation.config, assignments, invocation.settings, user=user, account=run_as
    )
    for name in installing.left_behind(installation):
        warn(f"{name} holds a password, so the unit lacks it; put it in the file that EnvironmentFile= names")
    units = installation.timer_units() if timer else installation.daemon_units()
    if not (install or folder):
        click.echo("\n".join(f"# {name}\n{text}" for name, text in units.items()), nl=False)
        for missing in installing.missing_folders(installation):
            warn(f"{missing} must exist before the unit starts; --install creates it")
        return
    for path in installing.install(installation, units, folder or installing.unit_folder(user), force):
        click.echo(f"Wrote {path}")
    systemctl = "systemctl --user" if user else "systemctl"
    started = " ".join(name for name in units if name.endswith(".timer" if timer else ".service"))
    click.echo(f"\nTo start:\n  {systemctl} daemon-reload\n  {systemctl} enable --now {started}")
    if user:
        click.echo("  loginctl enable-linger    # keeps it running while you are logged out")
