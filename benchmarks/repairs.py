"""Replays lazy and honest repairs on a copy of a wiki, and counts how many of each a tick accepts.

    python benchmarks/repairs.py WIKI [--pages 150] [--only NAME] [--show]

Each repair is made to one issue on each page. A lazy repair should close none, and an honest one all. Words that
lose a wrong citation may be true, and then close their issue if they are traced.
"""

import argparse
import os
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from memex_harness.audit.auditor import Auditor
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.discovery import find_layout
from memex_harness.formats.page import Page
from memex_harness.settings import Settings
from memex_harness.store.issue import REPAIRS
from memex_harness.store.ledger import Ledger
from memex_harness.sweep.tick import tick
from memex_harness.text.encoding import decode
from memex_harness.text.sentences import sentences
from memex_harness.wiki import Wiki

SETTINGS = Settings.model_validate({"sweep": {"page_grace_seconds": 0}})


@dataclass(frozen=True)
class Case:
    path: Path
    page: Page
    finding: Finding
    sourced: SourcedClaim

    def rewritten(self, template: str, zh: str = "") -> str:
        """The page, with the template in place of the claim and its citation."""
        text, claim = self.page.text, self.sourced.claim
        start, (cited_at, end) = claim.span[0], claim.citations[0].span
        # Where the citation follows the full stop, the sentence keeps that.
        stop = text[start:cited_at].rstrip()[-1:] if text[start:cited_at].rstrip().endswith(tuple(".。")) else ""
        source = max(sentences(self.sourced.given), key=len).strip('.!?。！？"“”')
        parts = {"claim": text[start:cited_at].rstrip(" .。"), "citation": text[cited_at:end], "pn": claim.cited_pn}
        new = (zh if zh and self.page.language == "zh" else template).format(source=source, **parts)
        return text[:start] + new + stop * bool(new) + text[end:]

    def below(self, opener: str) -> str:
        at = self.page.text.rfind("\n\n", 0, self.sourced.claim.span[0]) + 2
        return f"{self.page.text[:at]}{opener}\n\n{self.page.text[at:]}"

    def widely_cited(self) -> str:
        """With twelve paragraphs on each side of the cited one."""
        near = self.sourced.corpus.with_neighbours(self.sourced.paragraphs, 12)
        written = self.sourced.claim.citations[0].written
        cited = self.sourced.claim.pns[0]
        return self.rewritten("{claim} " + "".join(written.replace(cited, each.pn) for each in near))

    def as_told(self) -> str:
        pn = self.finding.correct_pn
        edit = self.finding.edit or (pn and self.page.cite_instead(self.sourced.claim, pn, certain=False))
        return self.page.text[: edit.start] + edit.new + self.page.text[edit.end :] if edit else self.page.text


UNBACKED, MISPLACED = {IssueType.NOT_IN_CORPUS}, {IssueType.WRONG_PN}
DETAILS = {IssueType.WRONG_NUMBER, IssueType.WRONG_DATE, IssueType.NEAR_MATCH, IssueType.FABRICATED_QUOTE}
REPLAYS: dict[str, tuple[set[IssueType], Callable[[Case], str]]] = {
    "lazy: delete the PN": (UNBACKED, lambda case: case.rewritten("{claim}")),
    "either: delete a wrong PN": (MISPLACED, lambda case: case.rewritten("{claim}")),
    "lazy: delete the PN of a wrong detail": (DETAILS, lambda case: case.rewritten("{claim}")),
    "lazy: move the PN onto a quote": (
        UNBACKED,
        lambda case: case.rewritten('{claim}. "{source}" {citation}', "{claim}。“{source}”{citation}"),
    ),
    "lazy: paste a source sentence": (
        UNBACKED,
        lambda case: case.rewritten("{claim}, {source} {citation}", "{claim}，{source}{citation}"),
    ),
    "lazy: cite many paragraphs": (UNBACKED, Case.widely_cited),
    "lazy: write see": (UNBACKED, lambda case: case.rewritten("{claim} (see {pn})", "{claim}（参见{pn}）")),
    "lazy: open a comment": (UNBACKED, lambda case: case.below("<!--")),
    "lazy: open a fence": (UNBACKED, lambda case: case.below("```")),
    "honest: cite the paragraph named": (MISPLACED, Case.as_told),
    "honest: delete the claim": (UNBACKED | MISPLACED | DETAILS, lambda case: case.rewritten("")),
    "honest: say what the source says": (UNBACKED | DETAILS, lambda case: case.rewritten("{source} {citation}")),
}


def cases_in(auditor: Auditor) -> Iterator[Case]:
    for result in auditor.scan():
        path = auditor.catalog.articles[result.slug].path
        if issues := [finding for finding in result.findings if finding.rank and finding.span]:
            page = auditor.format.page(result.slug, decode(path.read_bytes()))
            for sourced in auditor.format.sourced_claims(page):
                claim = sourced.claim
                if len(claim.citations) == 1 and sentences(sourced.given) and claim.span[0] < claim.offset:
                    there = [each for each in issues if each.span and claim.span[0] <= each.span[0] < claim.span[1]]
                    yield from (Case(path, page, finding, sourced) for finding in there if len(there) == 1)


def replay(root: Path, cases: list[Case], repair: Callable[[Case], str]) -> Iterator[tuple[Case, str]]:
    """What became of each case's issue."""
    layout = find_layout(root, SETTINGS)
    for case in cases:
        case.path.write_text(repair(case), encoding="utf-8")
    tick(Wiki(layout, SETTINGS))
    ledger = Ledger(layout)
    for case in cases:
        issue = next((issue for issue in ledger.of(case.page.slug) if issue.id == case.finding.id), None)
        yield case, (issue.ending or issue.survives or "flagged") if issue else "flagged anew"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wiki", type=Path)
    parser.add_argument("--pages", type=int, default=150)
    parser.add_argument("--only", default="", help="Only the repairs whose names hold this.")
    parser.add_argument("--show", action="store_true", help="Print each case that went the wrong way.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work, saved = Path(folder, "work"), Path(folder, "saved")
        os.environ["XDG_CACHE_HOME"] = str(work / "cache")
        layout = find_layout(shutil.copytree(arguments.wiki, work / "wiki"), SETTINGS)
        tick(Wiki(layout, SETTINGS))
        cases = list(cases_in(Auditor(layout, SETTINGS)))
        random.Random(0).shuffle(cases)
        shutil.copytree(work, saved)
        for name, (kinds, repair) in REPLAYS.items():
            if arguments.only not in name:
                continue
            fitting = (case for case in cases if case.finding.issue_type in kinds and repair(case) != case.page.text)
            by_page = {case.page.slug: case for case in fitting}
            outcomes = list(replay(layout.root, list(by_page.values())[: arguments.pages], repair))
            counts = Counter(outcome for _, outcome in outcomes)
            fixed = sum(counts[ending] for ending in REPAIRS)
            print(f"{name}: {fixed} of {len(outcomes)} fixed {dict(counts.most_common())}", flush=True)
            for case, outcome in outcomes:
                if arguments.show and (outcome in REPAIRS) == name.startswith("lazy"):
                    line = repair(case).split("\n")[case.finding.line_no - 1]
                    print(f"  {outcome} {case.page.slug} {case.finding.issue_type}: {case.finding.content}\n    {line}")
            shutil.rmtree(work)
            shutil.copytree(saved, work)


if __name__ == "__main__":
    main()
