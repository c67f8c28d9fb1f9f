from pathlib import Path

import click

from memex_harness.cli.judging import print_report, tick_now
from memex_harness.cli.options import Invocation, common_options
from memex_harness.errors import HarnessError


@click.group()
def command() -> None:
    """Show or install the hallucin-sweep skill, and serve it when it is run by hand."""


@command.command()
@common_options
def show(_invocation: Invocation) -> None:
    """Print the skill."""
    from memex_harness.judge.engines.worksheet import skill_text

    click.echo(skill_text(), nl=False)


@command.command()
@click.option("--force", is_flag=True, help="Replace a copy that differs.")
@common_options
def install(invocation: Invocation, force: bool) -> None:
    """Put the skill in the wiki's .claude/skills, to be run as /hallucin-sweep."""
    from memex_harness.judge.engines.worksheet import SKILL_NAME, skill_text
    from memex_harness.store.files import read_file, replace_file

    root, skill = invocation.layout.root, skill_text().encode()
    path = root / ".claude" / "skills" / SKILL_NAME / "SKILL.md"
    if not path.resolve().is_relative_to(root):
        raise HarnessError(f"{path}: a symbolic link leads out of the wiki; copy `harness skill show` there yourself")
    if not force and read_file(path).replace(b"\r\n", b"\n") not in (b"", skill):
        raise HarnessError(f"{path}: it differs from this release's; --force replaces it")
    replace_file(path, skill)
    click.echo(f"Installed {path}.")


@command.command()
@common_options
def claims(invocation: Invocation) -> None:
    """Print the next batch of uncertain claims, as the skill reads them."""
    from memex_harness.judge.review_by_hand import skill_request

    click.echo(skill_request(invocation.layout, invocation.settings))


@command.command()
@click.argument("reply", type=click.Path(path_type=Path), default="-")
@common_options
def answer(invocation: Invocation, reply: Path) -> None:
    """Take the skill's reply, from a file or standard input, and act on what passes the gate."""
    from memex_harness.judge.review_by_hand import take_skill_reply
    from memex_harness.store.files import read_text

    report = take_skill_reply(invocation.layout, invocation.settings, read_text(reply))
    tick_now(invocation)
    print_report(report)
