"""Signs that a page was written carelessly. These are remarks, never tasks."""

import bisect
import functools
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.page import Page
from memex_harness.languages import LANGUAGES, Message, known, pattern
from memex_harness.regex import regex
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.findings import finding_at
from memex_harness.text.language import has_han
from memex_harness.text.normalise import shorten, size_in_words
from memex_harness.text.sentences import Span, quotation_spans, sentence_spans

_FEWEST_ASSERTIONS = 5
_SHORTEST_ASSERTION = 5
_LEFTOVER_PHRASES = [phrase for language in LANGUAGES for phrase in known(language, "leftovers.PHRASES")]
_LEFTOVER_CHINESE, _LEFTOVER_MARK = (regex(known(language, "leftovers.ANYWHERE")) for language in ("zh", "en"))
_LEFTOVER_OPENING = regex(pattern("leftovers.OPENING"))
_NUMBERED_CHAPTER = regex(rf"(.*\D)\d+{pattern('framing.AFTER_CHAPTER_NUMBER')}?$")
_CHAPTER_NUMBER = regex(rf"\d++(?!{pattern('framing.AFTER_OTHER_NUMBER')})")


class StructureScanner:
    name = "structure"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        yield from _mostly_uncited(page)
        yield from _leftovers(page)
        yield from _broken_links(page, evidence.chapter_slugs)


def _mostly_uncited(page: Page) -> Iterator[Finding]:
    """A citation is taken to cover its paragraph up to where it stands."""
    cited_until = sorted((claim.span[1], claim.span[0], max(claim.offset, claim.span[1])) for claim in page.claims)
    ends = [end for end, _, _ in cited_until]
    assertions: list[Span] = []
    uncited: list[int] = []
    for block in page.blocks:
        # An item that opens with a link is a pointer to another page.
        is_pointer = block.kind == "item" and block.links and block.links[0][1] <= block.offset(0) + 2
        if block.kind not in {"paragraph", "item"} or block.quotation is not None or is_pointer:
            continue
        first, last = block.span(0, len(block.text))
        ending_here = cited_until[bisect.bisect(ends, first) : bisect.bisect(ends, last) + 1]
        # A citation may also cover several blocks, as after a list.
        covered = max((until for end, start, until in ending_here if end <= last or start <= first), default=first)
        for start, end in sentence_spans(block.text):
            if end - start > 40 or size_in_words(block.text[start:end]) >= _SHORTEST_ASSERTION:
                assertions.append((start, end))
                uncited += [block.offset(start)] if block.offset(start) >= covered else []
    if len(assertions) >= _FEWEST_ASSERTIONS and 2 * len(uncited) > len(assertions):
        message = Message("pages.MOSTLY_UNCITED", uncited=len(uncited), total=len(assertions))
        yield finding_at(page, uncited[0], IssueType.MOSTLY_UNCITED, page.title, message)


def _leftovers(page: Page) -> Iterator[Finding]:
    lowered = page.text.lower()
    patterns = [_LEFTOVER_CHINESE] if has_han(page.text) else []
    patterns += [_LEFTOVER_MARK] if any(mark in page.text for mark in ("TODO", "TBD", "FIXME", "{{")) else []
    for phrase in (phrase for phrase in _LEFTOVER_PHRASES if phrase in lowered):
        patterns.append(re.compile(rf"\b{phrase}\b" if phrase[0].isalpha() else re.escape(phrase), re.IGNORECASE))
    for block in (block for block in page.blocks if block.quotation is None):
        matches = (each.search(block.text) for each in patterns)
        found = _LEFTOVER_OPENING.match(block.text) or next(filter(None, matches), None)
        if not found or block.text.count("`", 0, found.start()) % 2:
            continue
        if not any(start < found.start() < end for start, end in quotation_spans(block.text)):
            at, words = block.offset(found.start()), shorten(block.text[found.start() :], 80)
            yield finding_at(page, at, IssueType.LEFTOVER_TEXT, words, Message("pages.LEFTOVER"))


@functools.lru_cache(maxsize=8)
def _chapter_names(slugs: frozenset[str]) -> tuple[set[str], set[str]]:
    """The slugs in lower case, and what numbered ones have before their number: `ch`, `book2-ch`."""
    names = {slug.lower() for slug in slugs}
    return names, {numbered[1] for name in names if (numbered := _NUMBERED_CHAPTER.match(name))}


def _broken_links(page: Page, chapter_slugs: frozenset[str]) -> Iterator[Finding]:
    names, stems = _chapter_names(chapter_slugs)
    if not stems or not page.syntax:
        return
    for written, offset in (link for block in page.blocks for link in block.links if "://" not in link[0]):
        target = unicodedata.normalize("NFC", unquote(written)).partition("#")[0].rpartition("/")[2].removesuffix(".md")
        name = target.lower()
        looks_like_chapter = any(name[: number.start()] in stems for number in _CHAPTER_NUMBER.finditer(name))
        if looks_like_chapter and name not in names:
            yield finding_at(
                page, offset, IssueType.BROKEN_LINK, target, Message("pages.NO_SUCH_CHAPTER", target=target)
            )
