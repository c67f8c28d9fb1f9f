"""A page as GBrain reads it: lines that end at LF alone, under an optional frontmatter."""

import re
from typing import NamedTuple

_FENCE = re.compile(r"([ \t]*)(`{3,}(?!.*`)|~{3,})(.*)")
_KEY = re.compile(r"""["']?[\w-]+["']?[ \t]*:""")
# YAML also takes spaces, dots and other marks in a key.
_LOOSE_KEY = r"[^\n:]{1,40}:\s"
_OPENING = re.compile(r"\ufeff?(\s*)---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---.*\n?", re.MULTILINE)
_BLANK_LINE = re.compile(r"^[ \t\r]*\n", re.MULTILINE)
_PROSE_AFTER_BLANK = re.compile(rf"\n[ \t\r]*\n(?![\s#\]}}-]|{_KEY.pattern}|{_LOOSE_KEY}).")


class Span(NamedTuple):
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


def trimmed(text: str, start: int, end: int) -> Span:
    part = text[start:end]
    start += part.find(core := trim(part))
    return Span(start, start + len(core))


def body_start(text: str) -> int:
    """The offset after the frontmatter, which stays frontmatter even if its YAML is broken."""
    opening = _OPENING.match(text)
    if not opening or (opening[1] and not _KEY.match(text, opening.end())):
        return int(text.startswith("\ufeff"))
    closing = _CLOSING.search(text, opening.end())
    if closing and not _PROSE_AFTER_BLANK.search(text, opening.end(), closing.start()):
        return closing.end()
    # It was never closed: it is the keys above the first empty line.
    blank = _BLANK_LINE.search(text, opening.end())
    return blank.end() if blank and _KEY.match(text, opening.end()) else int(text.startswith("\ufeff"))


def body_lines(text: str) -> list[Line]:
    start = body_start(text)
    texts = text[start:].split("\n")
    code = _fenced(texts) if "```" in text or "~~~" in text else set()
    lines = []
    for number, line in enumerate(texts):
        lines.append(Line(start, line, number in code))
        start += len(line) + 1
    return lines


def _fenced(lines: list[str]) -> set[int]:
    """The lines of closed fences. One left open hides nothing, or a slip would hide the whole timeline."""
    code: set[int] = set()
    opened: re.Match[str] | None = None
    first = 0
    for number, line in enumerate(lines):
        fence = _FENCE.match(line)
        if opened and fence and fence[2].startswith(opened[2]) and not fence[3].strip():
            code.update(range(first, number + 1))
            opened = None
            continue
        if opened and len(opened[1]) >= 2 and line[:1].strip():
            # A fence inside a list item ends with the item.
            opened = None
        if fence and not opened:
            opened, first = fence, number
    return code
