"""Stands in for the wiki's agent. Like the real one, it knows only what `queue.md` and the ledger tell it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import orjson
from rapidfuzz import fuzz

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.discovery import open_format
from memex_harness.languages import characters
from memex_harness.layout import Layout
from memex_harness.store.files import append_lines
from memex_harness.store.ledger import Ledger
from memex_harness.store.records import timestamp
from memex_harness.store.task_file import TaskFile
from memex_harness.text.sentences import sentences


@dataclass(frozen=True, slots=True)
class MendedLine:
    page: str
    line_no: int
    before: str
    # Empty if the line was removed.
    after: str


@dataclass(frozen=True)
class StandInButler:
    layout: Layout

    def save(self, page: Path, text: str, action: str) -> None:
        page.write_text(text, encoding="utf-8")
        if open_format(self.layout).logs_actions:
            logged = {"type": action, "page": page.stem, "result": "accept", "ts": timestamp(time.time())}
            append_lines(self.layout.actions_file, [orjson.dumps(logged)])

    def work_off_queue(self) -> list[MendedLine]:
        queue, ledger = TaskFile(self.layout.queue_file), Ledger(self.layout)
        tasks = [task for task in queue.tasks if task.is_unclaimed]
        repairs = [repair for task in tasks for repair in self._repair(task.name, ledger)]
        queue.withdraw(tasks)
        return repairs

    def _repair(self, slug: str, ledger: Ledger) -> Iterator[MendedLine]:
        page = open_format(self.layout).catalog.articles[slug].path
        lines = page.read_text(encoding="utf-8").split("\n")
        findings = [issue.finding for issue in ledger.of(slug) if issue.needs_repair]
        for finding in sorted(findings, key=lambda finding: finding.line_no):
            before = lines[finding.line_no - 1]
            lines[finding.line_no - 1] = after = _mended(before, finding)
            yield MendedLine(slug, finding.line_no, before, after)
        self.save(page, "\n".join(lines), "repair-citations")


def _mended(line: str, finding: Finding) -> str:
    if finding.correct_pn:
        return line.replace(finding.cited_pn, finding.correct_pn)
    if finding.replacement:
        return line.replace(finding.content, finding.replacement)
    if finding.issue_type in (IssueType.FABRICATED_QUOTE, IssueType.NOT_IN_CORPUS):
        return ""
    # A wrong fact gives way to the source's own sentence.
    closest = max(sentences(finding.evidence), key=lambda sentence: fuzz.ratio(sentence, finding.content))
    stops = characters("punctuation.STOPS")
    return line.replace(finding.content.rstrip(stops), closest.rstrip(stops))
