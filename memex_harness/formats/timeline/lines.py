"""A page as GBrain reads it: lines that end at LF alone, under an optional frontmatter."""

from typing import NamedTuple

from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.markup import fenced_lines


class Stretch(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


class Line(NamedTuple):
    start: int
    # Without its LF, but with any CR.
    text: str
    in_code: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def trim(text: str) -> str:
    return text.strip().strip("\ufeff").strip()


def trimmed(text: str, start: int, end: int) -> Stretch:
    part = text[start:end]
    start += part.find(core := trim(part))
    return Stretch(start, start + len(core))


def body_lines(text: str) -> list[Line]:
    start = split_frontmatter(text)[1]
    texts = text[start:].split("\n")
    # A fence that is left open hides nothing, or one slip would hide the whole timeline.
    code = {number for numbers, fence in fenced_lines(text, start) if fence.is_closed for number in numbers}
    lines = []
    for number, line in enumerate(texts):
        lines.append(Line(start, line, number in code))
        start += len(line) + 1
    return lines
