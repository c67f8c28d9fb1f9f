import sys
from typing import TYPE_CHECKING

import click

from memex_harness.cli.judging import tick_now
from memex_harness.cli.options import Invocation, common_options, format_option, one_line
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines, styled, warn

if TYPE_CHECKING:
    from memex_harness.judge.person import PersonsDesk, ReviewGroup, ReviewItem
    from memex_harness.store.verdicts import Decision

_KEYS: "dict[str, Decision]" = {"y": "cleared", "n": "confirmed", "p": "partial", "u": "unsourced", "c": "comment"}


@click.command()
@click.option(
    "--show",
    "group",
    type=click.Choice(["waiting", "unasked", "settled", "sample"]),
    default="waiting",
    show_default=True,
    help="Claims that are disputed or unsettled, not yet seen, or settled; or what is left of the random sample.",
)
@click.option("--confirm", multiple=True, metavar="ID", help="The passage does not back this claim.")
@click.option("--clear", multiple=True, metavar="ID", help="The passage backs this claim.")
@click.option("--partial", multiple=True, nargs=2, metavar="ID WORDS", help="It backs all but these of its words.")
@click.option("--unsourced", multiple=True, metavar="ID", help="This uncited sentence is in none of the sources.")
@click.option("--comment", multiple=True, metavar="ID", help="This sentence states no fact.")
@click.option("--note", default="", type=one_line, metavar="TEXT", help="The reason, which goes with a fault.")
@format_option("jsonl")
@common_options
def command(
    invocation: Invocation,
    group: "ReviewGroup",
    confirm: tuple[str, ...],
    clear: tuple[str, ...],
    partial: tuple[tuple[str, str], ...],
    unsourced: tuple[str, ...],
    comment: tuple[str, ...],
    note: str,
    output_format: str,
) -> None:
    """Decide the claims that the engines could not, and disputed issues, a key for each.

    Away from a terminal it lists them, and the options below take the answers.
    """
    from memex_harness.judge.person import PersonsAnswer, PersonsDesk

    answers = [PersonsAnswer(name, "confirmed") for name in confirm]
    answers += [PersonsAnswer(name, "cleared") for name in clear]
    answers += [PersonsAnswer(name, "partial", one_line(words)) for name, words in partial]
    answers += [PersonsAnswer(name, "unsourced") for name in unsourced]
    answers += [PersonsAnswer(name, "comment") for name in comment]
    desk = PersonsDesk(invocation.auditor)
    if answers:
        desk.decide(answers, note)
        _finish(invocation, len(answers), output_format)
    elif output_format == "jsonl":
        print_json_lines(map(_listed, desk.items(group)))
    elif not (items := list(desk.items(group))):
        unasked = " `--show unasked` has those that no engine has seen." * (group == "waiting")
        click.echo("Nothing is left of the sample." if group == "sample" else f"No claim is {group}.{unasked}")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _finish(invocation, _ask(desk, items, note), output_format)
    else:
        for item in items:
            _show(item, "")
        click.echo("Answer with harness review --confirm ID, --clear ID or --partial ID WORDS.")


def _ask(desk: "PersonsDesk", entries: "list[ReviewItem]", note: str) -> int:
    """Each answer is saved at once. Returns how many there were."""
    from memex_harness.judge.person import PersonsAnswer

    at, answered = 0, set()
    while at < len(entries):
        _show(entries[at], f"{at + 1}/{len(entries)}  ")
        click.echo("Does the passage back the claim?")
        click.echo(
            "[y] yes, clear  [n] no, confirm  [p] in part  [u] in no source  [c] comment  [s] skip  [b] back  [q] quit"
        )
        key = ""
        while key not in (*_KEYS, "s", "b", "q"):
            try:
                key = click.getchar().lower() or "q"
            except (KeyboardInterrupt, EOFError):
                key = "q"
        if key == "q":
            break
        if key in _KEYS:
            words = one_line(click.prompt("The claim's unbacked words")) if key == "p" else ""
            try:
                claim = entries[at].claim
                desk.record({claim: PersonsAnswer(claim.id, _KEYS[key], words)}, note)
            except HarnessError as error:
                warn(error)
                continue
            answered.add(at)
        at = max(0, at - 1) if key == "b" else at + 1
    return len(answered)


def _show(item: "ReviewItem", count: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from memex_harness.judge.passages import passage_with_places
    from memex_harness.text.terms import placed_terms, terms

    entry = item.claim
    claim = styled(entry.text)
    passage = Text(styled(passage_with_places(entry) or next((each.detail for each in entry.findings), "")))
    wanted = terms(claim)
    for term, start, end in placed_terms(passage.plain):
        if term in wanted and len(term) > (3 if term.isascii() and not term.isdigit() else 1):
            passage.stylize("bold green", start, end)
    table = Table(box=box.SIMPLE_HEAD, expand=True)
    table.add_column("Claim", ratio=2, overflow="fold")
    table.add_column(
        Text("Closest passages" if entry.grounds else styled(f"Passage {entry.cited_pn}")), ratio=3, overflow="fold"
    )
    preceding = f"{styled(entry.preceding)} " if entry.preceding else ""
    table.add_row(Text.assemble((preceding, "dim"), (claim, "bold")), passage)
    click.echo(styled(f"\n{count}{entry.slug}:{entry.line_no}  id {entry.id}", bold=True))
    Console().print(table)
    said = [f"{call.engine} leans to {call.answer} ({call.confidence:.2f})" for call in item.calls if call.answer]
    click.echo(styled("; ".join(filter(None, [item.outcome, *said, item.reason])), dim=True))
    if item.dispute:
        click.echo(styled(f"Disputed: {item.dispute}"))


def _listed(item: "ReviewItem") -> dict[str, object]:
    claim = item.claim
    place = {name: getattr(claim, name) for name in ("line_no", "cited_pn", "preceding", "passage")}
    return item._asdict() | {"id": claim.id, "claim": claim.text, "page": claim.slug} | place


def _finish(invocation: Invocation, reviewed: int, output_format: str) -> None:
    ticked = tick_now(invocation) if reviewed else {"issues_opened": 0}
    if output_format == "jsonl":
        print_json_lines([{"reviewed": reviewed} | ticked])
    else:
        click.echo(f"Claims reviewed: {reviewed}. Issues opened: {ticked['issues_opened']}.")
