"""Text that the other scanners cannot check: what an unclosed comment or fence hides, and an unfinished merge."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyromark

from memex_harness.errors import HarnessError
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.markup import Fence, fences
from memex_harness.formats.page import Page
from memex_harness.languages import Message
from memex_harness.regex import regex
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.conflicts import UNFINISHED_MERGE, conflict_at
from memex_harness.scanners.findings import finding_at
from memex_harness.text.normalise import has_words, shorten, size_in_words
from memex_harness.text.sentences import Span

_MAY_HIDE = regex(r"<!--|```|~~~|<(?i:pre|code|script|style)\b|<(?<![^\n]<)<{6} ")
_NOT_ASCII = regex(r"[^\x01-\x7f]")
_MARKS = regex(r"`+|~+")
_MARKDOWN = regex(r"(?:markdown|md) *\n")
_OPENER = regex(r"<!--|<(pre|code|script|style)\b", re.IGNORECASE)
_FEWEST_HIDDEN_WORDS = 3


@dataclass(frozen=True)
class UncheckedTextScanner:
    name: str = "unchecked"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        if not _MAY_HIDE.search(page.text):
            return
        fenced = list(fences(page.text, page.body_start))
        if (at := conflict_at(page.text, [(fence.start, fence.end) for fence in fenced])) is not None:
            raise HarnessError(f"line {page.line_no(at)} {UNFINISHED_MERGE}")
        unclosed = [found for fence in fenced if (found := _open_fence(page.text, fence))]
        unclosed += [found for span in _html_blocks(page) if (found := _open_markup(page.text, *span))]
        for opener, end in unclosed:
            if size_in_words(hidden := page.text[opener.end() : end]) >= _FEWEST_HIDDEN_WORDS:
                last = page.line_no(opener.end() + len(hidden.rstrip()))
                message = Message("pages.NEVER_CLOSED", opener=opener[0], last=last)
                words = shorten(page.text[opener.start() : end], 60)
                finding = finding_at(page, opener.start(), IssueType.HIDDEN_TEXT, words, message)
                # What follows may all be the template that the page shows, with fences of its own.
                is_template = _MARKDOWN.match(hidden) and has_words(page.text[page.body_start : opener.start()])
                yield replace(finding, severity="info") if is_template else finding


def _html_blocks(page: Page) -> list[Span]:
    if not _OPENER.search(page.text, base := page.body_start):
        return []
    # The parser counts in bytes.
    events: Any = pyromark.events_with_range(_NOT_ASCII.sub("x", page.text[base:]))
    return [(base + at["start"], base + at["end"]) for event, at in events if event == {"Start": "HtmlBlock"}]


def _open_fence(text: str, fence: Fence) -> tuple[re.Match[str], int] | None:
    """One that nothing closes, or that has taken the closing fence of a later block for its own."""
    marks = _MARKS.match(text, fence.start)
    assert marks
    has_another = re.compile(rf"^[> \t]*{marks[0]}\w+ *$", re.MULTILINE).search(text, fence.code_start, fence.code_end)
    return None if fence.is_closed and not has_another else (marks, fence.end)


def _open_markup(text: str, start: int, end: int) -> tuple[re.Match[str], int] | None:
    """A comment or a tag that nothing closes, or a comment that has taken the end of a later one for its own."""
    while opener := _OPENER.search(text, start, end):
        closer = re.compile(f"</{opener[1]}>" if opener[1] else "-->", re.IGNORECASE).search(text, opener.end(), end)
        if not closer:
            return opener, end
        if not opener[1] and (later := text.find("<!--", opener.end(), closer.start())) >= 0:
            return opener, later
        start = closer.end()
    return None
