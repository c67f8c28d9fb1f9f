"""H4: a claim's years and dates must be its evidence's, and every date must be possible."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.cited import cited_paragraphs, text_of
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.scanners.assessed import standing_claims
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.facts import number_finding, wrong_numbers
from memex_harness.text.dates import impossible_dates, reversed_lives
from memex_harness.text.language import say
from memex_harness.text.quantity_comparison import TIMES
from memex_harness.text.sentences import Span

_LIFE_FIELD = re.compile(
    r"""^(?:(?P<birth>birth|born)|death|died)(?:_?(?:year|date))? *: *["']?(?P<year>\d{4})\b(?! ?b)""", re.M | re.I
)


class TimeScanner:
    name = "time"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        faulted: list[Span] = []
        for claim, support in standing_claims(page, evidence):
            if wrong := [found for found in wrong_numbers(page, support) if found.stated.kind in TIMES]:
                faulted.append(claim.span)
                yield number_finding(page, claim, support, wrong, IssueType.WRONG_DATE)
        for finding in _impossible(page):
            assert finding.span
            at = finding.span[0]
            around = next((claim for claim in page.claims if claim.span[0] <= at < claim.span[1]), None)
            if not around:
                yield finding
            elif around.span not in faulted and not _is_the_sources_own(finding, around, evidence):
                yield replace(finding, line_no=page.line_no(around.citations[0].span[0]), cited_pn=around.cited_pn)


def _is_the_sources_own(finding: Finding, claim: Claim, evidence: Evidence) -> bool:
    """A story may have its own calendar. A quote is the quote scanner's to check."""
    cited = cited_paragraphs(claim, evidence.corpus) if evidence.corpus else []
    return claim.is_blockquote or finding.content in text_of(cited)


def _impossible(page: Page) -> Iterator[Finding]:
    for block in page.blocks:
        for start, end in impossible_dates(block.text):
            date = block.text[start:end]
            yield _finding(
                page, block.span(start, end), date, en=f"There is no such day as {date}", zh=f"没有{date}这一天"
            )
        for start, end in reversed_lives(block.text):
            yield _reversed(page, block.span(start, end), block.text[start:end].strip(",，()（） "))
    fields = {bool(field["birth"]): field for field in _LIFE_FIELD.finditer(page.text, 0, page.body_start)}
    if len(fields) == 2 and int(fields[False]["year"]) < int(fields[True]["year"]):
        yield _reversed(page, fields[False].span(), f"{fields[True][0]}, {fields[False][0]}")


def _reversed(page: Page, span: Span, years: str) -> Finding:
    return _finding(
        page, span, years, en=f"The end comes before the beginning ({years})", zh=f"终年早于始年（{years}）"
    )


def _finding(page: Page, span: Span, content: str, *, en: str, zh: str) -> Finding:
    return Finding(
        page=page.slug,
        issue_type=IssueType.IMPOSSIBLE_DATE,
        severity="warning",
        line_no=page.line_no(span[0]),
        content=content,
        detail=say(page.language, en=f"{en}; check it against the source.", zh=f"{zh}，请对照原文更正。"),
        span=span,
    )
