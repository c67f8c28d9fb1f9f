"""A claim's years and dates must be its evidence's, and every date must be possible."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.languages import Message
from memex_harness.regex import regex
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.facts import number_finding
from memex_harness.scanners.findings import finding_at
from memex_harness.text.impossible_dates import impossible_dates, reversed_lives
from memex_harness.text.quantity import TIMES
from memex_harness.text.sentences import Span

_LIFE_FIELD = regex(
    r"""^(?:(?P<birth>birth|born)|death|died)(?:_?(?:year|date))? *: *["']?(?P<year>\d{4})\b(?! ?b)""", re.M | re.I
)


class TimeScanner:
    name = "time"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        faulted: list[Span] = []
        for assessed in evidence.plausible_claims():
            if wrong := [found for found in assessed.mismatches if found.stated.kind in TIMES]:
                faulted.append(assessed.claim.span)
                yield number_finding(page, assessed, wrong, IssueType.WRONG_DATE)
        cited = [sourced for sourced in evidence.claims if sourced.claim.citations]
        for finding in _impossible(page):
            assert finding.span
            at = finding.span[0]
            around = next((each for each in cited if each.claim.span[0] <= at < each.claim.span[1]), None)
            if not around:
                yield finding
            elif around.claim.span not in faulted and not _is_the_sources_own(finding, around):
                yield replace(finding, line_no=page.line_no(around.claim.offset), cited_pn=around.claim.cited_pn)


def _is_the_sources_own(finding: Finding, sourced: SourcedClaim) -> bool:
    """A story may have its own calendar. A quote is the quote scanner's to check."""
    return sourced.claim.is_blockquote or finding.content in sourced.given


def _impossible(page: Page) -> Iterator[Finding]:
    for block in page.blocks:
        for start, end in impossible_dates(block.text):
            date = block.text[start:end]
            yield _finding(page, block.span(start, end), date, Message("pages.NO_SUCH_DAY", date=date))
        for start, end in reversed_lives(block.text):
            yield _reversed(page, block.span(start, end), block.text[start:end].strip(",，()（） "))
    fields = {bool(field["birth"]): field for field in _LIFE_FIELD.finditer(page.text, 0, page.body_start)}
    if len(fields) == 2 and int(fields[False]["year"]) < int(fields[True]["year"]):
        yield _reversed(page, fields[False].span(), f"{fields[True][0]}, {fields[False][0]}")


def _reversed(page: Page, span: Span, years: str) -> Finding:
    return _finding(page, span, years, Message("pages.REVERSED_YEARS", years=years))


def _finding(page: Page, span: Span, content: str, message: Message) -> Finding:
    return finding_at(page, span[0], IssueType.IMPOSSIBLE_DATE, content, message, span=span)
