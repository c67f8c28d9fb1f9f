"""Splits a page into compiled truth and timeline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.formats.timeline.lines import Line, Stretch, body_lines, trim, trimmed
from memex_harness.regex import regex

SENTINEL = "<!-- timeline -->"
_SENTINEL = regex(r"<!-- timeline -->|<!--timeline-->|---\s+(?i:timeline)\s+---")
TIMELINE_HEADING = regex(r"##\s+(timeline|history)(?![A-Za-z0-9_])(.*)", re.IGNORECASE)
_SECTION_HEADING = regex(r"##\s")
_DATED_BULLET = regex(r"\s*[-*+]\s+\**[0-9]{4}(?![A-Za-z0-9_])")
_DATED_HEADING = regex(r"###\s+[0-9]{4}")
_CONTINUATION = regex(r"\s\s")
_HINT = regex(r"<!-- ?timeline|---\s+(?i:timeline|history)|##\s+(?i:timeline|history)")


@dataclass(frozen=True, slots=True)
class Zones:
    """Offsets into `text`. No span begins or ends with whitespace."""

    text: str
    # Two spans where the timeline is a section in the middle of a page that has no sentinel.
    truth_spans: tuple[Stretch, ...]
    timeline_span: Stretch | None
    sentinel_span: Stretch | None

    @property
    def compiled_truth(self) -> str:
        return "\n\n".join(filter(None, (span.of(self.text) for span in self.truth_spans)))

    @property
    def timeline(self) -> str:
        return self.timeline_span.of(self.text) if self.timeline_span else ""

    def in_timeline(self, offset: int) -> bool:
        return self.timeline_span is not None and self.timeline_span.start <= offset < self.timeline_span.end


def has_timeline(text: str) -> bool:
    return _HINT.search(text) is not None and split_zones(text).timeline_span is not None


def is_sentinel(line: Line) -> bool:
    """Whether the line says "timeline" itself, as a rule above a heading does not."""
    return not line.in_code and _SENTINEL.fullmatch(trim(line.text)) is not None


def split_zones(text: str) -> Zones:
    lines = body_lines(text)
    start, end = lines[0].start, len(text)
    if sentinel := _find_sentinel(lines):
        truth = trimmed(text, start, sentinel.start)
        return Zones(text, (truth,), trimmed(text, sentinel.end, end), trimmed(text, sentinel.start, sentinel.end))
    if section := _find_dated_section(lines):
        around = (trimmed(text, start, section.start), trimmed(text, section.end, end))
        return Zones(text, tuple(span for span in around if span.end > span.start), trimmed(text, *section), None)
    return Zones(text, (trimmed(text, start, end),), None, None)


def _find_sentinel(lines: list[Line]) -> Line | None:
    written = [line for line in lines if trim(line.text)]
    explicit = next((line for line in written if is_sentinel(line)), None)
    for number, heading in _timeline_headings(written):
        rule = written[number - 1]
        if explicit and explicit.start < rule.start:
            break
        if number < 2 or trim(rule.text) != "---":
            continue
        if not heading[2].strip(" #:"):
            return rule
        # "History of the mill" is an ordinary section, unless it lists dates and nothing else marks the timeline.
        dated = any(_DATED_BULLET.match(t) or _DATED_HEADING.match(t) for _, t, _ in _section(written, number))
        if not explicit and (dated or heading[1].lower() == "timeline"):
            return rule
    return explicit


def _find_dated_section(lines: list[Line]) -> Stretch | None:
    written = [line for line in lines if trim(line.text)]
    for number, _ in _timeline_headings(written):
        section = list(_section(written, number))
        listed = all(_DATED_BULLET.match(line.text) or _CONTINUATION.match(line.text) for line in section)
        if number and section and listed and _DATED_BULLET.match(section[0].text):
            return Stretch(written[number].start, section[-1].end)
    return None


def _timeline_headings(lines: list[Line]) -> Iterator[tuple[int, re.Match[str]]]:
    for number, line in enumerate(lines):
        if "##" in line.text and not line.in_code and (heading := TIMELINE_HEADING.match(trim(line.text))):
            yield number, heading


def _section(lines: list[Line], heading: int) -> Iterator[Line]:
    for number in range(heading + 1, len(lines)):
        if not lines[number].in_code and _SECTION_HEADING.match(trim(lines[number].text)):
            return
        yield lines[number]
