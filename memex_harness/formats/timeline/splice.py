"""The two changes that a page may undergo, as functions of its text. Each proves its result by reading it back."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

from memex_harness import languages
from memex_harness.errors import HarnessError
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.timeline.dates import FULL_DATE, first_day, to_iso
from memex_harness.formats.timeline.entries import TimelineEntry, TimelinePage, parse_timeline_page
from memex_harness.formats.timeline.lines import trim
from memex_harness.formats.timeline.zones import SENTINEL, TIMELINE_HEADING
from memex_harness.regex import regex

_HEADING = regex(rf"{TIMELINE_HEADING.pattern}|##\s+{languages.pattern('timeline.HEADING')}", re.IGNORECASE)
_YEARS = range(1900, 2200)
_UNPRINTABLE = regex("[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_MARK_ABOVE_BULLET = regex(r"^.*gbrain:materialized.*\n\Z", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class NewEntry:
    date: str
    source: str
    summary: str
    detail: tuple[str, ...]

    @classmethod
    def typed(cls, date: str, source: str, summary: str, detail: str) -> Self:
        day = first_day(to_iso(date.strip())) if re.fullmatch(FULL_DATE, date.strip()) else None
        if not day or day.year not in _YEARS:
            raise HarnessError(f"{date!r} is not one real date between 1900 and 2199; write it as YYYY-MM-DD")
        if not trim(summary):
            raise HarnessError("the summary is empty")
        if _UNPRINTABLE.search(source + summary + detail):
            raise HarnessError("the entry holds a control character, or bytes that are not UTF-8")
        lines = tuple(filter(None, map(trim, detail.splitlines())))
        return cls(day.isoformat(), " ".join(trim(source).split()) or "manual", " ".join(trim(summary).split()), lines)

    @property
    def lines(self) -> list[str]:
        return [f"- **{self.date}** | {self.source} — {self.summary}", *(f"  {line}" for line in self.detail)]

    def is_same_event(self, entry: TimelineEntry) -> bool:
        """GBrain's identity of an entry, which leaves out the detail."""
        return (entry.date, entry.source, entry.summary) == (self.date, self.source, self.summary)

    def is_read_as(self, entry: TimelineEntry) -> bool:
        return self.is_same_event(entry) and entry.detail.split() == " ".join(self.detail).split()


def with_entry(text: str, new: NewEntry) -> str:
    """The page with the entry in its place, or as it was if it has the entry already."""
    before = parse_timeline_page(text)
    if twins := [entry for entry in before.timeline_entries if new.is_same_event(entry)]:
        if not new.detail or any(map(new.is_read_as, twins)):
            return text
        raise HarnessError("it has this entry with another detail; give what is new a summary of its own")
    newline = _newline_of(text)
    offset, lines = _place(before, new)
    if offset and text[offset - 1] not in "\n\ufeff":
        lines = ["", *lines]
    changed = text[:offset] + newline.join([*lines, ""]) + text[offset:]
    after = parse_timeline_page(changed)
    added = next((entry for entry in after.timeline_entries if new.is_read_as(entry)), None)
    if not added:
        cause = "a spaced dash or an open bracket in its source"
        if any(map(new.is_same_event, after.timeline_entries)):
            cause = "a line of its detail that is itself an entry or a sentinel"
        raise HarnessError(f"the entry would not read back as given, perhaps because of {cause}")
    same_truth = not before.zones.timeline_span or after.zones.compiled_truth == before.zones.compiled_truth
    if not same_truth or _texts(after) != _texts(before) + Counter([added.text]):
        raise HarnessError("the entry would change how the rest of the page is read; look for an unclosed code fence")
    return changed


def with_truth(text: str, truth: str) -> str:
    """The page with new compiled truth. Its frontmatter and its timeline keep every byte."""
    before = parse_timeline_page(text)
    newline = _newline_of(text)
    if not trim(truth):
        raise HarnessError("the new compiled truth is empty")
    if split_frontmatter(trim(truth) + "\n")[1]:
        raise HarnessError("the new text has frontmatter; give the compiled truth alone")
    truth = trim(truth).replace("\n", newline)
    old, kept = before.zones.truth_spans[0], before.zones.sentinel_span or before.zones.timeline_span
    head = text[: old.start] + (newline if text[: old.start].endswith("---") else "")
    if not kept:
        tail = text[old.end :] or newline
    else:
        # Compiled truth may go on below a timeline that has no sentinel, and is replaced too.
        end = kept.end if len(before.zones.truth_spans) > 1 else len(text)
        tail = ("" if old.of(text) else newline * 2) + text[old.end : end] + (newline if end < len(text) else "")
    after = parse_timeline_page(changed := head + truth + tail)
    if (after.zones.compiled_truth, after.zones.timeline) != (truth, before.zones.timeline):
        raise HarnessError(
            "the new text has a sentinel, a timeline or an open code fence; give the compiled truth alone"
        )
    if _texts(before) - _texts(after):
        raise HarnessError(f"its entries have no sentinel above them and would be lost; add the line {SENTINEL} first")
    return changed


def _texts(page: TimelinePage) -> Counter[str]:
    return Counter(entry.text for entry in page.timeline_entries)


def _newline_of(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def _place(page: TimelinePage, new: NewEntry) -> tuple[int, list[str]]:
    """Where the entry goes, and its lines with the empty ones that it needs around it."""
    text, entries = page.zones.text, page.timeline_entries
    if not entries:
        return _first_place(page, new)
    dated = [entry for entry in entries if first_day(entry.date) and _indent(text, entry) < 2] or entries
    newest_first = dated[0].date > dated[-1].date
    following = next((e for e in dated if (e.date < new.date if newest_first else e.date > new.date)), None)
    spaced = len(dated) > 1 and text.count("\n", dated[0].span.end, dated[1].span.start) == 2
    gap = [""] if spaced or (following or entries[-1]).form != "bullet" else []
    if not following:
        return _next_line(text, entries[-1].span.end), [*gap, *new.lines]
    offset = following.span.start - _indent(text, following)
    mark = _MARK_ABOVE_BULLET.search(text, text.rfind("\n", 0, max(offset - 1, 0)) + 1, offset)
    return mark.start() if mark else offset, [*new.lines, *gap]


def _first_place(page: TimelinePage, new: NewEntry) -> tuple[int, list[str]]:
    text, timeline, sentinel = page.zones.text, page.zones.timeline_span, page.zones.sentinel_span
    if not timeline:
        return len(text), ["", SENTINEL, "", "## Timeline", "", *new.lines]
    under_heading = not sentinel or _HEADING.match(page.zones.timeline)
    offset = _next_line(text, sentinel.end if sentinel and not under_heading else timeline.start)
    return offset, ["", *new.lines, *([""] if trim(text[offset : _next_line(text, offset)]) else [])]


def _indent(text: str, entry: TimelineEntry) -> int:
    return entry.span.start - max(text.rfind("\n", 0, entry.span.start) + 1, text.startswith("\ufeff"))


def _next_line(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)
