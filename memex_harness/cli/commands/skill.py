from pathlib import Path

import click

from memex_harness.cli.judging import all_option, issues_option, print_report, scope_of, slugs_named, tick_now
from memex_harness.cli.options import Invocation, common_options, pages_argument
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import counted, styled, warn

_LONGEST_REPLY = 64 * 2**20
_READ_THE_PROOF = (
    "Read your rewrites (+) in their place. If one reads badly there, or drops what a source backs, "
    "answer its id again."
)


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
@pages_argument
@issues_option
@all_option
@click.option("--sample", is_flag=True, help="The claims of the random sample that `harness sample` drew.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="So many at most.  [default: a few whole pages]")
@common_options
def claims(
    invocation: Invocation, pages: tuple[str, ...], issues: bool, everything: bool, sample: bool, limit: int | None
) -> None:
    """Print the next uncertain claims with their passages, as the skill reads them, and how many remain.

    A PAGE is a slug, a file or a folder; with none, the most doubtful pages come first.
    """
    from memex_harness.judge.by_hand import skill_request

    if sample and (everything or issues or pages):
        raise click.UsageError("--sample goes with no pages, --issues or --all")
    scope = "sample" if sample else scope_of(issues, everything)
    click.echo(skill_request(invocation.auditor, scope, limit, slugs_named(invocation, pages)))


@command.command()
@click.argument("reply", type=click.Path(path_type=Path), default="-")
@common_options
def answer(invocation: Invocation, reply: Path) -> None:
    """Take the skill's reply, from a file or standard input, and act on its sound answers.

    Prints each rewrite and new citation in its place, as the page will read.
    """
    from memex_harness.judge.by_hand import take_skill_reply
    from memex_harness.store.files import read_text
    from memex_harness.wiki.proof import proof_of

    report, refused, mended = take_skill_reply(invocation.auditor, read_text(reply, _LONGEST_REPLY))
    tick_now(invocation)
    print_report(report)
    if proof := proof_of(invocation.opened, mended):
        click.echo("\n".join(map(styled, ["", _READ_THE_PROOF, *proof.split("\n")])))
    for problem in report.problems:
        warn(problem)
    for name, cause in refused.items():
        warn(f"{name}: {cause}")
    if refused:
        raise HarnessError(f"{counted(len(refused), 'answer')} refused, to be mended and sent again")
