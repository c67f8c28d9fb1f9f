from typing import TYPE_CHECKING

import click

from memex_harness.cli.options import Invocation, common_options, one_line
from memex_harness.findings import Finding, IssueType
from memex_harness.output.terminal import counted, say_waiting, warn

if TYPE_CHECKING:
    from memex_harness.judge.person import PersonsAnswer

_NAMED_IDS = 5


def _ids(_: click.Context, __: click.Parameter, lists: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(each for listed in lists for each in listed.lower().replace(",", " ").split()))


@click.command()
@click.option("--real", multiple=True, metavar="ID,...", callback=_ids, help="The source does not back these.")
@click.option("--false-alarm", "alarms", multiple=True, metavar="ID,...", callback=_ids, help="The source backs these.")
@click.option("--reason", "-m", default="", type=one_line, metavar="TEXT", help="A reason, which is kept with each.")
@common_options
def command(invocation: Invocation, real: list[str], alarms: list[str], reason: str) -> None:
    """Record the marks that you made in the report, which gives this command ready to paste.

    A false alarm is dismissed, or cleared if it was uncertain. A real fault is confirmed, and no judge overrules you.
    A finding that is gone by now is named and passed over. No page is edited.
    """
    from memex_harness.cli.judging import tick_now
    from memex_harness.judge.person import PersonsAnswer, PersonsDesk
    from memex_harness.store.ledger import Ledger
    from memex_harness.sweep.dismissal import dismiss

    if not real and not alarms:
        raise click.UsageError("give --real or --false-alarm; in the report, press W for the whole command")
    if both := set(real).intersection(alarms):
        raise click.UsageError(f"{min(both)} cannot be both a real fault and a false alarm")
    layout, settings = invocation.layout, invocation.settings
    dismissed = {issue.id for issue in Ledger(layout).current() if issue.is_dismissed}
    if taken_back := [each for each in real if each in dismissed]:
        dismiss(layout, settings, taken_back, undo=True, on_wait=say_waiting)
    found = {each.id: each for page in invocation.survey(()).pages for each in page.result.findings}
    faults, false = ([found[each] for each in ids if each in found] for ids in (real, alarms))
    cleared = [PersonsAnswer(each.id, "cleared") for each in false if each.issue_type == IssueType.UNCERTAIN]
    to_dismiss = [each for each in false if each.issue_type != IssueType.UNCERTAIN]
    if answers := [*cleared, *filter(None, map(_confirmation_of, faults))]:
        PersonsDesk(invocation.auditor).decide(answers, reason, all_or_none=False)
    if to_dismiss:
        ids = [each.id for each in to_dismiss]
        dismiss(layout, settings, ids, on_wait=say_waiting, reason=reason, scan=lambda: to_dismiss, all_or_none=False)
    if answers:
        tick_now(invocation)
    outcomes = f"{len(to_dismiss):,} dismissed, {len(cleared):,} cleared"
    click.echo(f"Recorded {counted(len(faults), 'real fault')} and {counted(len(false), 'false alarm')} ({outcomes}).")
    if gone := [each for each in (*real, *alarms) if each not in found]:
        names = ", ".join(gone[:_NAMED_IDS]) + " …" * (len(gone) > _NAMED_IDS)
        warn(f"passed over {counted(len(gone), 'id')} that no finding has now, as if repaired or settled: {names}")


def _confirmation_of(finding: Finding) -> "PersonsAnswer | None":
    """None for what is no matter of reading, such as a malformed citation: that stands until it is repaired."""
    from memex_harness.judge.person import PersonsAnswer
    from memex_harness.scanners.rules import rule_for

    # The reviewer has seen that no passage backs it, and not that one says otherwise.
    if finding.issue_type == IssueType.UNSOURCED_CLAIM or (finding.doubt and not finding.cited_pn):
        return PersonsAnswer(finding.id, "unsourced")
    if finding.issue_type == IssueType.PARTLY_BACKED and finding.missing:
        return PersonsAnswer(finding.id, "partial", finding.missing[0])
    is_read = finding.doubt or (finding.rank and rule_for(finding.issue_type).basis)
    return PersonsAnswer(finding.id, "confirmed") if is_read else None
