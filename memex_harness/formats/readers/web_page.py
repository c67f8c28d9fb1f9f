"""Reads what a browser would show of an HTML file, block by block."""

import time
from html.parser import HTMLParser

from memex_harness.formats.readers import NoTextError, Segment
from memex_harness.formats.readers.lines import WORD, segments_of
from memex_harness.limits import READING_SECONDS
from memex_harness.text.encoding import decode

_HIDDEN = frozenset({"script", "style", "template", "svg"})
_INLINE = frozenset(
    "a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark q rb ruby s samp small span strong "
    "sub sup time tt u var wbr".split()
)
_CELLS = frozenset({"td", "th"})
_MOST_LINES = 6
_FED_AT_ONCE = 2**18


def read_html(data: bytes) -> list[Segment]:
    text, parser, deadline = decode(data), _Blocks(), time.thread_time() + READING_SECONDS
    # The parser is never closed: all that it holds back is an unfinished tag, which it would take long to give up on.
    for at in range(0, len(text), _FED_AT_ONCE):
        try:
            parser.feed(text[at : at + _FED_AT_ONCE])
        except AssertionError:
            raise NoTextError(f"is damaged HTML (line {parser.getpos()[0]})") from None
        if time.thread_time() > deadline:
            raise NoTextError(f"takes more than {READING_SECONDS} s to read")
    parser.feed("<p>")
    parser.end_block()
    return parser.segments


class _Blocks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.segments: list[Segment] = []
        self._pieces: list[str] = []
        self._first = self._last = 0
        self._hidden_by, self._is_code = "", False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden_by = self._hidden_by or (tag if tag in _HIDDEN else "")
        self._is_code |= tag == "pre"
        if tag in _CELLS:
            self._pieces.append(" | ")
        elif tag not in _INLINE:
            self.end_block()

    def handle_endtag(self, tag: str) -> None:
        self._hidden_by = "" if tag == self._hidden_by else self._hidden_by
        self._is_code &= tag != "pre"
        if tag not in _INLINE and tag not in _CELLS:
            self.end_block()

    def handle_data(self, data: str) -> None:
        for number, line in enumerate(() if self._hidden_by else data.split("\n"), self.getpos()[0]):
            if line.strip():
                if self._first and number - self._first >= (1 if self._is_code else _MOST_LINES):
                    self.end_block()
                self._first, self._last = self._first or number, number
            self._pieces.append(line if number == self.getpos()[0] else f" {line}")

    def end_block(self) -> None:
        if self._first and WORD.search(words := " ".join("".join(self._pieces).split()).strip("| ")):
            self.segments += segments_of(self._first, self._last, words)
        self._pieces, self._first = [], 0
