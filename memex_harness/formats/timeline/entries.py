"""Reads a page's entries: dated bullets, dated headings and paragraphs with a dated citation."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from memex_harness import languages
from memex_harness.formats.markup import plain_text, without_code
from memex_harness.formats.timeline.dates import FULL_DATE, PARTIAL_DATE, TIME, first_day, to_iso
from memex_harness.formats.timeline.lines import Line, Stretch, body_lines, trim, trimmed
from memex_harness.formats.timeline.source_marks import CITATION, dated_sources, source_marks
from memex_harness.formats.timeline.zones import Zones, is_sentinel, split_zones
from memex_harness.regex import regex

# What GBrain calls the source of an entry that names none.
NO_SOURCE = "markdown"

_MARKER = r"(?:[-*+]|\d{1,3}\.)\s+"
ENTRY_OPENING = regex(
    rf"(?P<marker>\s*{_MARKER}|(?P<heading>###?)\s+)?(?P<bold>\*\*|__)?\[?"
    rf"(?:(?P<date>{FULL_DATE})(?P<time>{TIME})?|(?P<partial>{PARTIAL_DATE}))\]?[:：]?(?:\*\*|__)?"
    r"\s*(?P<separator>[|｜:：,，]|[—–]+|-(?!\d))?"
)
STAMP = regex(rf"{languages.pattern('timeline.STAMP')}[*_:： ]*({FULL_DATE})")
STAMP_LINE = regex(rf"^[ \t>*_(（]*{STAMP.pattern}.{{0,60}}$", re.MULTILINE)
# A line at the page's foot: a field, a row of tags, a dated line in italics, or a link's or a footnote's definition.
_FOOTER = regex(
    rf"[>*_(（]*{languages.pattern('timeline.FOOTER')}[*_]*(?:[:：].*| ?{FULL_DATE}\W*)|(?:#[^\s#\d]\S*+\s*+)+"
    rf"|[*_](?![*_ ]).{{0,60}}{FULL_DATE}.{{0,60}}[*_]\s*|\[[^\[\]]+\]: .+"
)
_LIST_ITEM = regex(_MARKER)
_HEADING = regex(r"#{1,6}(?:\s|$)")
_ENDS_HEADING_ENTRY = regex(r"###? ")
_MARKUP = regex(r"\s*(?:<!--.*-->|[-*_]{3,})\s*")
_BRACKET_OR_DASH = regex(r"[(\[)\]]|(?<=\s)[—–-](?=\s)")
_BOOKKEEPING = regex(languages.pattern("timeline.BOOKKEEPING"))
# `manual` is what GBrain and `harness brain add` write when they are given none.
_NO_REAL_SOURCE = languages.words("timeline.NO_SOURCE") | {NO_SOURCE, "manual"}
_LONGEST_SUMMARY, _LONGEST_SOURCE = 300, 200


@dataclass(frozen=True, slots=True)
class TimelineEntry:
    # As `to_iso` gives it, so it may be impossible. Empty for a note: undated text in a timeline.
    date: str
    source: str
    summary: str
    detail: str
    form: Literal["bullet", "heading", "citation", "note"]
    span: Stretch
    # The entry as the page has it.
    text: str

    @property
    def has_source(self) -> bool:
        return self.source != NO_SOURCE or CITATION.search(self.text) is not None

    @property
    def names_real_source(self) -> bool:
        return self.source.lower() not in _NO_REAL_SOURCE or any(source_marks(self.text, 0, len(self.text)))

    @property
    def is_backlink(self) -> bool:
        """GBrain writes and removes these bullets itself."""
        return (self.summary if self.source == NO_SOURCE else self.source).startswith("Referenced in [")

    @property
    def is_bookkeeping(self) -> bool:
        """GBrain takes the words before a dash for a source, so they may be either part."""
        return any(_BOOKKEEPING.match(part.lstrip("*_ ")) for part in (self.summary, self.source))


@dataclass(frozen=True, slots=True)
class TimelinePage:
    zones: Zones
    # Of both zones, in the page's order.
    entries: tuple[TimelineEntry, ...]
    notes: tuple[TimelineEntry, ...]

    @property
    def timeline_entries(self) -> list[TimelineEntry]:
        """The evidence. A page that has lost its sentinel still has its dated bullets and headings."""
        if self.zones.timeline_span:
            return [entry for entry in self.entries if self.zones.in_timeline(entry.span.start)]
        return [entry for entry in self.entries if entry.form != "citation"]

    @property
    def timeline_texts(self) -> list[TimelineEntry]:
        """Entries and notes in the page's order; a paragraph that makes several entries counts once."""
        by_place = {entry.span: entry for entry in (*self.notes, *self.timeline_entries)}
        return [by_place[span] for span in sorted(by_place)]


@functools.lru_cache(maxsize=4)
def parse_timeline_page(text: str) -> TimelinePage:
    zones = split_zones(text)
    read = [entry for block in _blocks(zones) for entry in _entries_of(block, zones)]
    return TimelinePage(zones, tuple(e for e in read if e.form != "note"), tuple(e for e in read if e.form == "note"))


def lines_above_footer(lines: list[str]) -> int:
    """How many lines of an entry are its own. Markdown joins the page's footer to the entry right above it."""
    count = len(lines)
    while count > 1 and (not trim(last := lines[count - 1]) or (_FOOTER.fullmatch(last) and not CITATION.search(last))):
        count -= 1
    return count


def _opening(line: Line, zones: Zones) -> re.Match[str] | None:
    """The marker, date and separator with which a line opens an entry."""
    found = None if line.in_code else ENTRY_OPENING.match(line.text)
    if not found:
        return None
    if zones.in_timeline(line.end - len(line.text.lstrip())):
        if found["partial"]:
            # "### 2031" only groups entries, and an indented "- 2000 units" is an entry's detail.
            return found if _LIST_ITEM.match(line.text) else None
        marked = found["marker"] or found["separator"] in ("|", "｜") or (found["bold"] and found["separator"])
        return found if marked else None
    return found if found["date"] and found["marker"] and found["heading"] != "##" else None


def _blocks(zones: Zones) -> Iterator[list[Line]]:
    """Each entry with its detail, and each other paragraph."""
    block: list[Line] = []
    opened: re.Match[str] | None = None
    for line in body_lines(zones.text):
        opening = _opening(line, zones)
        if block and not opening and _continues(block[-1], line, opened, zones):
            block.append(line)
            continue
        if block:
            yield block
        is_markup = is_sentinel(line) or _MARKUP.fullmatch(line.text) or STAMP_LINE.match(line.text)
        starts = trim(line.text) and not (line.in_code or is_markup)
        block, opened = [line] if starts else [], opening
    if block:
        yield block


def _continues(last: Line, line: Line, opened: re.Match[str] | None, zones: Zones) -> bool:
    if is_sentinel(line) or (zones.sentinel_span and line.start <= zones.sentinel_span.start < line.end):
        return False
    if STAMP_LINE.match(line.text):
        return False
    if opened and opened["heading"]:
        return line.in_code or not (_ENDS_HEADING_ENTRY.match(line.text) or "gbrain:materialized" in line.text)
    if opened and (line.text[:1].isspace() or not line.text):
        return "gbrain:materialized" not in line.text
    if line.in_code or not trim(line.text) or not trim(last.text) or _MARKUP.fullmatch(line.text):
        return False
    return not (_HEADING.match(line.text) or _LIST_ITEM.match(line.text.lstrip()))


def _entries_of(block: list[Line], zones: Zones) -> Iterator[TimelineEntry]:
    opening, block = _opening(block[0], zones), block[: lines_above_footer([line.text for line in block])]
    own = block[1:] if not opening and _HEADING.match(block[0].text) and block[1:] else block
    span = trimmed(zones.text, own[0].start, own[-1].end)
    note = TimelineEntry("", NO_SOURCE, "", "", "note", span, span.of(zones.text))
    if opening:
        entry = _dated(replace(note, date=to_iso(opening["date"] or opening["partial"])), opening, block)
        if entry.summary:
            yield entry
        return
    paragraph = " ".join(trim(line.text) for line in block)
    cited = list(dated_sources(paragraph)) if "[" in paragraph else []
    if cited and (summary := " ".join(CITATION.sub("", without_code(paragraph)).split()).lstrip("-*># ")):
        for source, date in cited:
            source, summary = _cut(source, _LONGEST_SOURCE), _cut(summary, _LONGEST_SUMMARY)
            yield replace(note, date=date, source=source, summary=summary, form="citation")
    elif zones.in_timeline(span.start) and not _HEADING.match(note.text):
        yield replace(note, summary=" ".join(note.text.split()))


def _dated(entry: TimelineEntry, opening: re.Match[str], block: list[Line]) -> TimelineEntry:
    first = trim(block[0].text[opening.end() :])
    below = [line.text for line in block[1:]]
    if opening["heading"]:
        summary = first or "; ".join(filter(None, (trim(line).lstrip("-*+ ") for line in below)))
        return replace(entry, summary=summary, detail=trim("\n".join(below)), form="heading")
    lines = [line for line in (first, *map(trim, below)) if line] or [""]
    source, summary = _source_and_summary(lines[0])
    return replace(entry, source=source, summary=summary, detail=" ".join(lines[1:]), form="bullet")


def _source_and_summary(text: str) -> tuple[str, str]:
    depth = 0
    for mark in _BRACKET_OR_DASH.finditer(text):
        if mark[0] in "([":
            depth += 1
        elif mark[0] in ")]":
            depth = max(depth - 1, 0)
        elif depth == 0:
            # Where a citation names the source, a mere hyphen is part of the event.
            cited = next(dated_sources(text), None) if mark[0] == "-" else None
            return (cited[0], text) if cited else (trim(text[: mark.start()]), trim(text[mark.end() :]))
    return NO_SOURCE, text


def _cut(text: str, units: int) -> str:
    """As JavaScript cuts, by UTF-16 units, but never through a character."""
    widths = itertools.accumulate(1 + (character > "\uffff") for character in text[:units])
    return text[: sum(width <= units for width in widths)]


def plain_line(markdown: str) -> str:
    return " ".join(plain_text(markdown).split())


def entry_words(text: str) -> str:
    """All that an entry says but its date."""
    opening = ENTRY_OPENING.match(text)
    return plain_line(text[opening.end() :] if opening else text).lstrip("-+#> ")


def parts_of(text: str) -> dict[str, Any]:
    page = parse_timeline_page(text)
    real: list[dict[str, str]] = []
    misdated: list[dict[str, str]] = []
    # As in GBrain, the entries that citations make come last.
    for entry in sorted(page.entries, key=lambda entry: entry.form == "citation"):
        record = {name: getattr(entry, name) for name in ("date", "source", "summary", "detail")}
        record["zone"] = "timeline" if page.zones.in_timeline(entry.span.start) else "compiled_truth"
        (real if first_day(entry.date) else misdated).append(record)
    return {
        "compiled_truth": page.zones.compiled_truth,
        "timeline": page.zones.timeline,
        "entries": real,
        "misdated_entries": misdated,
    }
