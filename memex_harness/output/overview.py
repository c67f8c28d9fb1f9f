"""The one screen that ends a scan: how much was checked, how many issues there are, and what to do about them."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.audit.causes import Cause, cause_of_miscitation
from memex_harness.audit.ranking import worst_pages
from memex_harness.command_lines import CommandLines
from memex_harness.findings import Finding, IssueType
from memex_harness.judge.spending import RoughPrice
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.output.terminal import STATUS_COLOURS, counted, dollars, roughly, styled
from memex_harness.scanners.rules import kind_label, rank_of
from memex_harness.traces import MARKED, Tally

_MOST_KINDS, _MOST_PAGES, _MOST_CAUSES, _MOST_GAPS = 5, 3, 2, 3
# Fewer repairs than this are no common cause, and need no review of their own.
_COMMON = 5


def worst_first(found: list[tuple[ScannedPage, Finding]]) -> list[tuple[ScannedPage, Finding]]:
    """By gravity, and then in the pages' own ranking. Doubts come before notes."""
    places = {slug: place for place, slug in enumerate(worst_pages(finding for _, finding in found))}

    def order(pair: tuple[ScannedPage, Finding]) -> tuple[int, ...]:
        finding = pair[1]
        if not finding.rank:
            return 1, finding.issue_type != IssueType.UNCERTAIN, places.get(finding.page, len(places))
        return 0, rank_of(finding.issue_type, finding.severity), places[finding.page]

    return sorted(found, key=order)


def accounting(pages: list[ScannedPage]) -> Iterator[str]:
    """How many sentences have each status, and why the unchecked ones are so."""
    tally = Tally.sum(page.result.tally for page in pages)
    counts = [styled(f"{count:,} {status}", **STATUS_COLOURS.get(status, {})) for status, count in tally.counts.items()]
    sentences = counted(sum(tally.statuses.values()), "sentence")
    yield f"{styled(f'{sentences} in ' + counted(len(pages), 'page'), bold=True)}: {', '.join(counts)}."
    causes = list(tally.causes.items())
    named = causes if len(causes) <= _MOST_GAPS + 1 else causes[:_MOST_GAPS]
    for cause, count in named:
        yield f"{count:>7,}  unchecked: {styled(' '.join(cause.split()))}"
    if rest := causes[len(named) :]:
        others = f"for {counted(len(rest), 'other cause')}, which `harness trace` gives"
        yield f"{sum(count for _, count in rest):>7,}  unchecked {others}"


@dataclass(frozen=True)
class _Step:
    advice: str
    command: str
    # Whether it is another way to take the step before.
    is_instead: bool = False


class Overview:
    def __init__(
        self,
        pages: list[ScannedPage],
        problems: int,
        commands: CommandLines,
        repairable: list[Finding] | None,
        price: RoughPrice | None,
        *,
        only_new: bool,
    ) -> None:
        """`repairable` has the issues that `fix --likely` mends, or is None if their repairs were not tried.

        `price` is None for a private wiki, which no remote judge may read.
        """
        self._price, self._new = price, "new " * only_new
        findings = [finding for page in pages for finding in page.result.findings]
        self._pages, self._problems, self._commands = pages, problems, commands
        self._issues = [finding for finding in findings if finding.rank]
        self._repairable = [finding for finding in self._issues if finding.edit] if repairable is None else repairable
        self._at_most = "up to " * (repairable is None)
        self._doubts = sum(finding.issue_type == IssueType.UNCERTAIN for finding in findings)
        self._notes = len(findings) - len(self._issues) - self._doubts

    def text(self, left_out: int, info_is_shown: bool) -> str:
        lines = [*accounting(self._pages), *self._counts()]
        if steps := list(self._steps()):
            lines += ["", styled("What to do", bold=True)]
        numbers = itertools.count(1)
        for step in steps:
            number = "  " if step.is_instead else f"{next(numbers)}."
            lines += [f" {number} {step.advice}", f"      {styled(step.command, fg='cyan')}"]
        hidden = [(left_out, "more finding", "--limit 0")]
        if not info_is_shown:
            hidden += [(self._doubts, "uncertain claim", "--show info"), (self._notes, "note", "--show info")]
        if names := [counted(count, noun) for count, noun, _ in hidden if count]:
            options = " or ".join(dict.fromkeys(f"`{option}`" for count, _, option in hidden if count))
            lines += [styled(f"Not shown: {', '.join(names)}. Add {options}, or see `harness report`.", dim=True)]
        if self._problems:
            incomplete = f"Incomplete: {counted(self._problems, 'problem')} kept text from being checked."
            lines.append(styled(incomplete, fg="red"))
        return "\n".join(lines)

    def _counts(self) -> Iterator[str]:
        issues, scanned = self._issues, counted(len(self._pages), "page")
        if not issues:
            tally = Tally.sum(page.result.tally for page in self._pages)
            facts = tally.checked + tally.statuses["unchecked"] + tally.marked
            if not (tally.checked or tally.marked):
                yield styled("Nothing was checked.", fg="red" if facts else None, bold=True)
            elif not self._problems:
                colour = "green" if tally.statuses["traced"] == facts else None
                checked = f"{tally.checked:,} of {counted(facts, 'fact')} checked"
                checked += f" and {tally.marked:,} {MARKED}" * bool(tally.marked)
                yield styled(f"No {self._new}issues, with {checked}.", fg=colour, bold=True)
            return
        severities = Counter(finding.severity for finding in sorted(issues, key=lambda finding: -finding.rank))
        by_severity = ", ".join(f"{count:,} {severity}" for severity, count in severities.items())
        ranked = worst_pages(issues)
        yield styled(
            f"{counted(len(issues), self._new + 'issue')} ({by_severity}) in {len(ranked):,} of {scanned}.", bold=True
        )
        kinds = Counter(finding.issue_type for finding in issues).most_common()
        named = kinds if len(kinds) <= _MOST_KINDS + 1 else kinds[:_MOST_KINDS]
        for kind, count in named if len(kinds) > 1 else ():
            yield f"{count:>7,}  {styled(kind_label(kind, 'en'))} {styled(f'[{kind}]', dim=True)}"
        if rest := kinds[len(named) :]:
            yield f"{sum(count for _, count in rest):>7,}  of {counted(len(rest), 'other kind')}"
        if len(ranked) > _MOST_PAGES:
            worst = [f"{slug} ({len(ranked[slug]):,})" for slug in list(ranked)[:_MOST_PAGES]]
            yield styled(" ".join(f"Worst pages: {', '.join(worst)}".split()))

    def _steps(self) -> Iterator[_Step]:
        commands = self._commands
        certain = sum(bool(finding.edit and finding.edit.certain) for finding in self._repairable)
        likely = [
            finding for finding in self._repairable if (edit := finding.edit) and not (edit.certain or edit.judged)
        ]
        if certain:
            applied = commands.for_pages("fix", "--text" if commands.has_drafts else "--write")
            yield _Step(f"Apply {self._at_most}{counted(certain, 'certain repair')}.", applied)
        common = _common_causes(likely)
        for cause, count in common:
            advice = f"Review {self._at_most}{count:,} likely repairs with one cause: the citation {cause.meaning}."
            yield _Step(advice, self._review("--likely", "--only", cause.name))
        if others := len(likely) - sum(count for _, count in common):
            repairs = counted(others, "other " * bool(common) + "likely repair")
            yield _Step(f"Review {self._at_most}{repairs}.", self._review("--likely"))
        if judged := sum(bool(finding.edit and finding.edit.judged) for finding in self._issues):
            yield _Step(f"Review up to {counted(judged, 'repair')} by the judge.", self._review("--judged"))
        if self._doubts:
            yield from self._judging()
        if not commands.has_drafts and (rest := len(self._issues) - certain - len(likely) - judged):
            issues = counted(rest, "other " * (rest < len(self._issues)) + "issue")
            yield _Step(f"Queue {issues} for the wiki's agent.", commands.for_wiki("tick"))

    def _judging(self) -> Iterator[_Step]:
        commands, price = self._commands, self._price
        advice = f"Let the judge read {counted(self._doubts, 'uncertain claim')}."
        if commands.has_drafts or not price:
            yield _Step(advice, commands.for_pages(*(("scan", "--deep") if commands.has_drafts else ("deep",))))
            return
        deep = commands.for_pages("deep", *() if price.is_set_up else ("--engine", "chat"))
        advice += f" A hosted model takes about {roughly(price.tokens)} tokens, or {dollars(price.dollars)}."
        yield _Step(advice, f"{deep}   # --dry-run measures the price")
        own = "Or let your own coding agent be the judge: install this skill, and give it /hallucin-sweep."
        yield _Step(own, commands.for_wiki("skill", "install"), is_instead=True)

    def _review(self, *options: str) -> str:
        fix = self._commands.for_pages("fix", *options)
        return fix if self._commands.has_drafts else f"{fix}   # read the diff, then add --write"


def _common_causes(findings: list[Finding]) -> list[tuple[Cause, int]]:
    counts = Counter(filter(None, map(cause_of_miscitation, findings)))
    return [(cause, count) for cause, count in counts.most_common(_MOST_CAUSES) if count >= _COMMON]
