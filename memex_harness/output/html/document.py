"""The HTML report: one file that loads nothing."""

import base64
import datetime
import functools
import hashlib
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files

import jinja2
from markupsafe import Markup

from memex_harness import __version__
from memex_harness.audit.auditor import Auditor
from memex_harness.audit.ranking import worst_pages
from memex_harness.audit.repair import Repair, key_of
from memex_harness.command_lines import CommandLines
from memex_harness.errors import Problem, grouped
from memex_harness.findings import Finding, IssueType
from memex_harness.output.html.cards import card_of
from memex_harness.output.html.history import history
from memex_harness.output.html.tally import Tally, tally
from memex_harness.output.overview import worst_first
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.parallel import map_in_chunks
from memex_harness.scanners.rules import kind_label
from memex_harness.store.issue import Issue, count_endings
from memex_harness.store.sample import SampledShare
from memex_harness.text.language import Language, has_han, say
from memex_harness.text.normalise import fold

_WORST_PAGES = 8
_NAMED_PAGES = 5


@dataclass(frozen=True)
class Subject:
    """What a report is about."""

    pages: list[ScannedPage]
    is_whole_wiki: bool
    # The ledger's issues for these pages.
    recorded: list[Issue]
    problems: list[Problem]
    sample: SampledShare | None
    # What `fix --likely` would do in each of the pages.
    repairs: list[list[Repair]]


@dataclass(frozen=True)
class _Bar:
    key: str
    critical: int
    warning: int
    # The kind of its gravest issue, which decides a page's place.
    gravest: str

    @classmethod
    def of(cls, key: str, issues: Sequence[Finding]) -> "_Bar":
        critical = sum(issue.severity == "critical" for issue in issues)
        return cls(key, critical, len(issues) - critical, issues[0].issue_type)

    @property
    def count(self) -> int:
        return self.critical + self.warning


@dataclass(frozen=True)
class _RenderedPage:
    tally: Tally
    # One for each of its findings.
    cards: list[str]
    certain_repairs: int


def html_report(auditor: Auditor, subject: Subject, progress: Callable[[int, int], None]) -> str:
    templates, pages, now = _templates(auditor.language), subject.pages, time.time()
    render = functools.partial(_rendered, auditor, templates.get_template("card.html"))
    rendered: list[_RenderedPage] = []
    # Only numbers go to the workers, as a page's reader cannot be pickled.
    for done in map_in_chunks(lambda number: render(pages[number], subject.repairs[number]), range(len(pages))):
        rendered.append(done)
        progress(len(rendered), len(pages))
    found = [(page, finding) for page in pages for finding in page.result.findings]
    findings = [finding for _, finding in found]
    card_by_finding = dict(zip(map(id, findings), (card for each in rendered for card in each.cards), strict=True))
    cards = "\n".join(card_by_finding[id(finding)] for _, finding in worst_first(found))
    by_page = worst_pages(findings)
    counts = sum((each.tally for each in rendered), Tally())
    script = _asset("report.js")
    return templates.get_template("report.html").render(
        name=auditor.layout.root.name,
        made=datetime.datetime.fromtimestamp(now).astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        version=__version__,
        page_count=len(pages),
        wiki_page_count=len(auditor.catalog.articles),
        covered=None if subject.is_whole_wiki else [page.result.slug for page in pages[:_NAMED_PAGES]],
        tally=counts,
        # Rounded down, so that a wiki with a fault never shows 100%.
        share=f"{math.floor(1000 * counts.faultless / counts.total) / 10:g}%" if counts.total else None,
        sample=subject.sample,
        levels=Counter(map(_level, findings)),
        certain_repairs=sum(each.certain_repairs for each in rendered),
        kinds=_kinds(findings),
        by_kind=_by_kind(findings),
        worst_pages=[_Bar.of(slug, by_page[slug]) for slug in list(by_page)[:_WORST_PAGES]],
        faulty_pages=len(by_page),
        periods=history(subject.recorded, now),
        endings=count_endings(subject.recorded),
        problem_count=len(subject.problems),
        problems=[str(problem).replace(f"{auditor.layout.root}/", "") for problem in grouped(subject.problems)],
        cards=Markup(cards),
        folding=_folding(cards),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _templates(language: Language) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "kind": lambda kind: kind_label(kind, language), "level": _level}
    environment.globals |= {"say": lambda en, zh: say(language, en=en, zh=zh), "language": language}
    environment.globals["level_names"] = {
        "critical": say(language, en="Critical", zh="严重"),
        "warning": say(language, en="Warning", zh="警告"),
        "uncertain": say(language, en="Uncertain", zh="存疑"),
        "note": say(language, en="Note", zh="提示"),
    }
    return environment


def _rendered(auditor: Auditor, template: jinja2.Template, page: ScannedPage, repairs: list[Repair]) -> _RenderedPage:
    by_key = {repair.key: repair for repair in repairs}
    commands = CommandLines(pages=[page.result.slug])
    cards = [
        template.render(card=card_of(page, finding, auditor.format, by_key.get(key_of(finding))), commands=commands)
        for finding in page.result.findings
    ]
    return _RenderedPage(tally(page, auditor.format), cards, sum(repair.certain for repair in repairs))


def _level(finding: Finding) -> str:
    """Its severity, but with `info` in two: the uncertain claims, and the notes."""
    if finding.rank:
        return finding.severity
    return "uncertain" if finding.issue_type == IssueType.UNCERTAIN else "note"


def _by_kind(findings: list[Finding]) -> list[_Bar]:
    issues = [finding for finding in findings if finding.rank]
    kinds = Counter(issue.issue_type for issue in issues).most_common()
    return [_Bar.of(kind, [issue for issue in issues if issue.issue_type == kind]) for kind, _ in kinds]


def _kinds(findings: list[Finding]) -> list[tuple[str, int, int]]:
    """Each kind, with how many of its findings are issues and how many are not."""
    counts = Counter((finding.issue_type, bool(finding.rank)) for finding in findings)
    kinds = [(kind, counts[kind, True], counts[kind, False]) for kind in sorted({kind for kind, _ in counts})]
    return sorted(kinds, key=lambda kind: (-kind[1], -kind[2]))


def _folding(text: str) -> str:
    """Pairs of a character and its folded form, by which the browser folds a search as the index does."""
    han = range(0x3400, 0xA000) if has_han(text) else ()
    characters = "".join(map(chr, [*range(0x80, 0x3400), *han, *range(0xF900, 0xFFF0)]))
    present = set(fold("".join(set(text))))
    pairs = ((character, fold(character)) for character in characters)
    return "".join(old + new for old, new in pairs if old != new and new in present and new <= "\uffff")


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
