"""The HTML report: one file that loads nothing."""

import base64
import datetime
import hashlib
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files

import jinja2

from memex_harness import __version__
from memex_harness.audit.auditor import Auditor
from memex_harness.errors import Problem, grouped
from memex_harness.findings import IssueType
from memex_harness.output.html.cards import Card, card_of
from memex_harness.output.html.history import history
from memex_harness.output.html.tally import tally
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.scanners.rules import kind_label
from memex_harness.store.ledger import Issue
from memex_harness.text.language import say

_WORST_PAGES = 8


@dataclass(frozen=True)
class _Bar:
    key: str
    critical: int
    warning: int

    @property
    def count(self) -> int:
        return self.critical + self.warning


def html_report(
    auditor: Auditor,
    pages: list[ScannedPage],
    recorded: list[Issue],
    problems: list[Problem],
    progress: Callable[[int, int], None],
) -> str:
    language, now = auditor.language, time.time()
    findings = [finding for page in pages for finding in page.result.findings]
    by_page = _bars(Counter((finding.page, finding.severity) for finding in findings if finding.rank))
    by_kind = _bars(Counter((finding.issue_type, finding.severity) for finding in findings if finding.rank))
    style, script = _asset("report.css"), _asset("report.js")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "kind": lambda kind: kind_label(kind, language)}
    counts = tally(pages, auditor)
    return environment.from_string(_asset("report.html")).render(
        say=lambda en, zh: say(language, en=en, zh=zh),
        language=language,
        name=auditor.layout.root.name,
        made=datetime.datetime.fromtimestamp(now).astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        version=__version__,
        page_count=len(pages),
        tally=counts,
        # Rounded down, so that a wiki with a fault never shows 100%.
        share=f"{math.floor(1000 * counts.holding / counts.total) / 10:g}%" if counts.total else None,
        severities=Counter(finding.severity for finding in findings),
        certain_repairs=sum(bool(finding.rank and finding.edit and finding.edit.certain) for finding in findings),
        kinds=sorted(Counter(finding.issue_type for finding in findings).items(), key=lambda kind: -kind[1]),
        by_kind=sorted(by_kind, key=lambda bar: -bar.count),
        worst_pages=by_page[:_WORST_PAGES],
        faulty_pages=len(by_page),
        periods=history(recorded, now),
        problem_count=len(problems),
        problems=[str(problem).replace(f"{auditor.layout.root}/", "") for problem in grouped(problems)],
        cards=_cards(auditor, pages, [bar.key for bar in by_page], progress),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _bars(counts: Counter[tuple[str, str]]) -> list[_Bar]:
    """The worst first."""
    bars = [_Bar(key, counts[key, "critical"], counts[key, "warning"]) for key in sorted({key for key, _ in counts})]
    return sorted(bars, key=lambda bar: (-bar.critical, -bar.warning))


def _cards(
    auditor: Auditor, pages: list[ScannedPage], worst_first: list[str], progress: Callable[[int, int], None]
) -> Iterator[Card]:
    places = {slug: place for place, slug in enumerate(worst_first)}
    found = [(page, finding) for page in pages for finding in page.result.findings]
    # Faults of substance come before faults of form, and doubts before remarks.
    found.sort(
        key=lambda pair: (
            -pair[1].rank,
            pair[1].issue_type == IssueType.FORMAT_ERROR or not (pair[1].rank or pair[1].doubt),
            places.get(pair[1].page, len(places)),
        )
    )
    for done, (page, finding) in enumerate(found, 1):
        yield card_of(page, finding, auditor.corpus)
        progress(done, len(found))


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
