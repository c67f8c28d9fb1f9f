import sys
from typing import TYPE_CHECKING

import click

from memex_harness.cli.judging import tick_now
from memex_harness.cli.options import Invocation, common_options, format_option
from memex_harness.errors import HarnessError
from memex_harness.output.terminal import print_json_lines, styled, warn
from memex_harness.text.encoding import readable

if TYPE_CHECKING:
    from memex_harness.judge.review_by_hand import ReviewGroup
    from memex_harness.store.journal import JournalRecord
    from memex_harness.store.verdicts import Outcome

_ID_LENGTH = 10
_KEYS: "dict[str, Outcome]" = {"y": "cleared", "n": "confirmed", "p": "partial"}


@click.command()
@click.option(
    "--show",
    "group",
    type=click.Choice(["waiting", "unasked", "settled", "sample"]),
    default="waiting",
    show_default=True,
    help="Claims that the engines left, have not seen, or have settled; or what is left of the random sample.",
)
@click.option("--confirm", multiple=True, metavar="ID", help="The passage does not back this claim.")
@click.option("--clear", multiple=True, metavar="ID", help="The passage backs this claim.")
@click.option("--partial", multiple=True, nargs=2, metavar="ID WORDS", help="It backs all but these of its words.")
@click.option(
    "--note",
    default="",
    type=readable,
    metavar="TEXT",
    help="The reason, which goes with a confirmed claim to its issue.",
)
@format_option("jsonl")
@common_options
def command(
    invocation: Invocation,
    group: "ReviewGroup",
    confirm: tuple[str, ...],
    clear: tuple[str, ...],
    partial: tuple[tuple[str, str], ...],
    note: str,
    output_format: str,
) -> None:
    """Decide the claims that the engines could not, a key for each.

    Away from a terminal it lists them, and --confirm, --clear and --partial take the answers.
    """
    from memex_harness.judge.review_by_hand import Review, record_reviews, review_groups

    ruled: list[tuple[str, Outcome, str]] = [(name, "confirmed", "") for name in confirm]
    ruled += [(name, "cleared", "") for name in clear]
    ruled += [(name, "partial", readable(words)) for name, words in partial]
    groups = review_groups(invocation.auditor, with_sample=bool(ruled) or group == "sample")
    if ruled:
        entries = [entry for entries in groups.values() for entry in entries]
        reviews = [Review(_named(name, entries), outcome, words) for name, outcome, words in ruled]
        outcomes = {review.entry.key: review.outcome for review in reviews}
        if torn := [review for review in reviews if review.outcome != outcomes[review.entry.key]]:
            key = torn[0].entry.key
            raise HarnessError(f"{key[:_ID_LENGTH]} cannot be both {torn[0].outcome} and {outcomes[key]}")
        record_reviews(invocation.layout, invocation.settings, reviews, note)
        _finish(invocation, len(reviews), output_format)
    elif output_format == "jsonl":
        print_json_lines(map(_listed, groups[group]))
    elif not groups[group]:
        unasked = f" {len(groups['unasked'])} have not been judged (harness deep)." if groups["unasked"] else ""
        click.echo(
            "Nothing is left of a sample (harness sample)." if group == "sample" else f"No claim is {group}.{unasked}"
        )
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _finish(invocation, _ask(invocation, groups[group], note), output_format)
    else:
        for entry in groups[group]:
            _show(entry, "")
        click.echo("Answer with harness review --confirm ID, --clear ID or --partial ID WORDS.")


def _ask(invocation: Invocation, entries: "list[JournalRecord]", note: str) -> int:
    """Each answer is saved at once. Returns how many there were."""
    from memex_harness.judge.review_by_hand import Review, record_reviews

    at, answered = 0, set()
    while at < len(entries):
        _show(entries[at], f"{at + 1}/{len(entries)}  ")
        click.echo("Does the passage back the claim?")
        click.echo("[y] yes, clear  [n] no, confirm  [p] in part  [s] skip  [b] back  [q] quit")
        key = ""
        while key not in (*_KEYS, "s", "b", "q"):
            try:
                key = click.getchar().lower() or "q"
            except (KeyboardInterrupt, EOFError):
                key = "q"
        if key == "q":
            break
        if key in _KEYS:
            words = readable(click.prompt("The claim's unbacked words")) if key == "p" else ""
            try:
                record_reviews(invocation.layout, invocation.settings, [Review(entries[at], _KEYS[key], words)], note)
            except HarnessError as error:
                warn(error)
                continue
            answered.add(at)
        at = max(0, at - 1) if key == "b" else at + 1
    return len(answered)


def _show(entry: "JournalRecord", count: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from memex_harness.text.terms import placed_terms, terms

    claim, passage = styled(entry.scene), Text(styled(entry.passage))
    wanted = terms(claim)
    for term, start, end in placed_terms(passage.plain):
        if term in wanted and len(term) > (3 if term.isascii() and not term.isdigit() else 1):
            passage.stylize("bold green", start, end)
    table = Table(box=box.SIMPLE_HEAD, expand=True)
    table.add_column("Claim", ratio=2, overflow="fold")
    table.add_column(Text(styled(f"Passage {entry.cited_pn}")), ratio=3, overflow="fold")
    preceding = f"{styled(entry.preceding)} " if entry.preceding else ""
    table.add_row(Text.assemble((preceding, "dim"), (claim, "bold")), passage)
    click.echo(styled(f"\n{count}{entry.page}:{entry.line_no}  id {entry.key[:_ID_LENGTH]}", bold=True))
    Console().print(table)
    said = [f"{call.engine} leans to {call.answer} ({call.confidence:.2f})" for call in entry.calls if call.answer]
    click.echo(styled("; ".join(filter(None, [entry.outcome, *said, entry.reason])), dim=True))


def _listed(entry: "JournalRecord") -> dict[str, object]:
    names = ("page", "line_no", "cited_pn", "preceding", "passage", "outcome", "reason", "evidence", "calls")
    return {"id": entry.key[:_ID_LENGTH], "claim": entry.scene} | {name: getattr(entry, name) for name in names}


def _named(name: str, entries: "list[JournalRecord]") -> "JournalRecord":
    found = [entry for entry in entries if name.strip().lower() in (entry.key, entry.key[:_ID_LENGTH])]
    if not found:
        raise HarnessError(f"no claim has the id {name}, or its text has changed; see harness review")
    return found[0]


def _finish(invocation: Invocation, reviewed: int, output_format: str) -> None:
    ticked = tick_now(invocation) if reviewed else {"issues_opened": 0}
    if output_format == "jsonl":
        print_json_lines([{"reviewed": reviewed} | ticked])
    else:
        click.echo(f"Claims reviewed: {reviewed}. Issues opened: {ticked['issues_opened']}.")
