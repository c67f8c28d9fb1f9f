"""The HTML report: one file that loads nothing. Its first screen is written here, and the rest by its script."""

import base64
import datetime
import hashlib
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.resources import files
from typing import NamedTuple, get_args

import jinja2

from memex_harness import __version__, cache
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.repair import Repair
from memex_harness.command_lines import CommandLines
from memex_harness.errors import Problem, grouped
from memex_harness.languages import Language
from memex_harness.output.html.cards import Level, level_of
from memex_harness.output.html.contents import PageContents, packed, page_contents
from memex_harness.output.html.history import history
from memex_harness.output.overview import worst_first
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.parallel import map_in_chunks
from memex_harness.scanners.rules import kind_label
from memex_harness.store.issue import Issue, count_endings
from memex_harness.store.sample import SampledShare
from memex_harness.text.language import language_of
from memex_harness.traces import Tally

_MOST_BARS, _NAMED_PAGES = 8, 5
# In the order that they run.
_SCRIPTS = ("basics", "words", "passages", "cards", "decisions", "findings", "pages", "page", "main")


@dataclass(frozen=True)
class ReportSubject:
    pages: list[ScannedPage]
    is_whole_wiki: bool
    # The ledger's issues for these pages.
    recorded: list[Issue]
    dismissed_critical: list[Issue]
    problems: list[Problem]
    sample: SampledShare | None
    # What `fix --likely` would do in each of the pages.
    repairs: list[list[Repair]]
    commands: CommandLines


class _Bar(NamedTuple):
    key: str
    label: str
    critical: int
    warning: int

    @property
    def issues(self) -> int:
        return self.critical + self.warning


def html_report(auditor: Auditor, subject: ReportSubject, progress: Callable[[int, int], None]) -> str:
    # Only numbers go to the workers, as a page's reader cannot be pickled.
    numbers, pages = range(len(subject.pages)), list[PageContents]()

    def contents_of(number: int) -> PageContents:
        page = subject.pages[number]
        return page_contents(auditor.format, page, page.result.traces(), subject.repairs[number])

    for done in map_in_chunks(contents_of, numbers):
        pages.append(done)
        progress(len(pages), len(numbers))
    # That of the pages, which need not be their sources'.
    openings = (sentence["text"] for page in pages for sentence in page.sentences[:3])
    language = auditor.format.language or language_of(" ".join(openings))
    messages, now = _messages(language), time.time()
    found = [(page, finding) for page in subject.pages for finding in page.result.findings]
    positions = {id(each): (at, n) for at in numbers for n, each in enumerate(subject.pages[at].result.findings)}
    kinds = {kind: kind_label(kind, language) for kind in sorted({finding.issue_type for _, finding in found})}

    def ending_name(ending: str) -> str:
        return messages.get(f"ENDING_{ending.upper()}", ending.replace("_", " "))

    contents = packed(
        auditor.format,
        pages,
        order=[positions[id(finding)] for _, finding in worst_first(found)],
        kinds=kinds,
        endings={issue.id: ending_name(issue.ending) for issue in subject.recorded if issue.ending},
        messages=messages,
        commands={
            "fix": subject.commands.for_wiki("fix", "--write") + " --id",
            "mark": subject.commands.for_wiki("mark"),
        },
        storageKey=f"memex-harness {cache.digest(str(auditor.layout.root))}",
    )
    by_kind = Counter((finding.issue_type, finding.severity) for _, finding in found)
    script = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS)
    template = _template(language, messages)
    return template.render(
        name=auditor.layout.root.name,
        made=datetime.datetime.fromtimestamp(now).astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        version=__version__,
        page_count=len(pages),
        wiki_page_count=len(auditor.catalog.articles),
        covered=None if subject.is_whole_wiki else [page.id for page in pages[:_NAMED_PAGES]],
        tally=Tally.sum(page.result.tally for page in subject.pages),
        sample=subject.sample,
        levels=dict.fromkeys(get_args(Level), 0) | Counter(level_of(finding) for _, finding in found),
        certain_repairs=sum(repair.certain for repairs in subject.repairs for repair in repairs),
        kind_bars=_worst([_Bar(k, kinds[k], by_kind[k, "critical"], by_kind[k, "warning"]) for k in kinds]),
        page_bars=_worst([_Bar(p.id, p.title, p.counts["critical"], p.counts["warning"]) for p in pages]),
        most_bars=_MOST_BARS,
        periods=history(subject.recorded, now),
        endings=[(ending_name(ending), count) for ending, count in count_endings(subject.recorded).most_common()],
        dismissed=subject.dismissed_critical,
        commands=subject.commands,
        problem_count=len(subject.problems),
        problems=[str(problem).replace(f"{auditor.layout.root}/", "") for problem in grouped(subject.problems)],
        contents=contents,
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _worst(bars: Sequence[_Bar]) -> list[_Bar]:
    return sorted((bar for bar in bars if bar.issues), key=lambda bar: (-bar.critical, -bar.warning))


def _messages(language: Language) -> dict[str, str]:
    """The script fills in their fields itself, so it gets them unsaid."""
    catalogue = vars(import_module(f"memex_harness.languages.{language}.messages.report"))
    return {name: text for name, text in catalogue.items() if name.isupper()}


def _template(language: Language, messages: dict[str, str]) -> jinja2.Template:
    def say(name: str, **fields: object) -> str:
        numbers = {field: f"{value:,}" for field, value in fields.items() if isinstance(value, int)}
        return messages[name].format_map(fields | numbers)

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "kind": lambda kind: kind_label(kind, language)}
    environment.globals |= {"say": say, "percent": _percent}
    return environment.from_string(_asset("report.html"))


def _percent(count: int, total: int) -> str:
    """Never 100% while anything is left, and never 0% of something."""
    return "<0.1%" if 0 < 1000 * count < total else f"{math.floor(1000 * count / total) / 10:g}%"


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
