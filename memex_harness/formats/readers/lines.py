"""Cuts prose and code into segments that know their lines."""

import json
import re
from collections.abc import Iterator

from memex_harness import languages
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.markup import fenced_lines, plain_text
from memex_harness.formats.readers import Segment
from memex_harness.regex import regex
from memex_harness.text.encoding import decode
from memex_harness.text.language import has_han
from memex_harness.text.sentences import sentence_spans

WORD = regex(r"[^\W_]")
_OPENS_BLOCK = regex(r"[ \t>]*(?:#{1,6} +|[-*+•] +(?:\[[ xX]\] )?|\d{1,3}[.)] +|\| *)")
_ESCAPES = regex(r'(?:\\(?:u[0-9a-fA-F]{4}|["\\/nrt]))+')
_JSON = regex(r'[\s\[]*\{\s*"')
_SUBTITLES = regex(r"WEBVTT|\s*\d+\n[\d:.,]+ --> ")
_CUE = regex(r"\d+$|WEBVTT|[\d:.,]+ --> ")
_CELL_END = regex(r"</t[dh]>")
_ENDS_LINE = tuple(languages.characters("punctuation.STOPS") + languages.characters("punctuation.COLONS") + "|")
_AFTER_A_STOP = (
    "".join(map(languages.characters, ("punctuation.CLOSING_QUOTES", "punctuation.CLOSING_BRACKETS"))) + "'’*"
)
# Lines that one segment may join, and how many bytes a line must have to have been wrapped.
_MOST_WRAPPED, _SHORTEST_WRAPPED = 6, 50
# In lines: how far the cues of one segment may reach.
_MOST_IN_A_PLACE = 16
# In bytes, which weigh the two languages about alike. A longer line is cut into segments of a few sentences.
_LONGEST_LINE, FEW_SENTENCES = 1200, 500


def read_prose(data: bytes) -> Iterator[Segment]:
    """One for each line that says something, but a sentence that was wrapped keeps its lines together."""
    text = decode(data)
    if _SUBTITLES.match(text):
        yield from _read_subtitles(data)
        return
    body_start = split_frontmatter(text)[1]
    skipped = text.count("\n", 0, body_start)
    code: set[int] = set()
    marks: set[int] = set()
    for lines, fence in fenced_lines(text, body_start):
        code.update(lines)
        marks.update((lines[0], lines[-1] if fence.is_closed else lines[0]))
    words, first, last, above = "", 0, 0, ""
    for index, line in enumerate(text[body_start:].split("\n")):
        if not line or index in marks:
            continue
        number, is_code = skipped + index + 1, index in code
        opening = None if is_code else _OPENS_BLOCK.match(line)
        if is_code:
            plain = line.strip()
        elif "</t" in line and _CELL_END.search(line):
            plain = _rows_of(line)
        else:
            plain = plain_text(line[opening.end() :] if opening else line.lstrip(" \t>")).strip().strip("| ")
        if not WORD.search(plain):
            continue
        if number == last + 1 and not opening and number - first < _MOST_WRAPPED and _was_wrapped(above):
            words = unwrapped(words, plain)
        else:
            if words:
                yield from _by_row(first, last, words)
            words, first = plain, number
        last, above = number, "" if is_code or "</t" in line else line
    if words:
        yield from _by_row(first, last, words)


def _rows_of(line: str) -> str:
    """Programs that turn a PDF into Markdown write a whole table as one line of HTML."""
    rows = (plain_text(_CELL_END.sub(" | ", row)).strip().strip("| ") for row in line.split("</tr>"))
    return "\n".join(filter(WORD.search, rows))


def _by_row(first: int, last: int, words: str) -> list[Segment]:
    if "\n" not in words:
        return segments_of(first, last, words)
    return [segment for row in words.split("\n") for segment in segments_of(first, last, row)]


def read_code(data: bytes) -> Iterator[Segment]:
    text = decode(data)
    # JSON escapes a string's line ends, and often all of its Chinese.
    for number, line in enumerate((_ESCAPES.sub(_unescaped, text) if _JSON.match(text) else text).split("\n"), 1):
        if WORD.search(line):
            yield from segments_of(number, number, line.strip())


def _unescaped(escapes: re.Match[str]) -> str:
    """On one line, so that the file's lines keep their numbers."""
    return re.sub(r"\s", " ", json.loads(f'"{escapes[0]}"')).encode("utf-8", "replace").decode()


def _read_subtitles(data: bytes) -> Iterator[Segment]:
    """A sentence runs on over its cues, without their numbers and times."""
    words, first, last = "", 0, 0
    for number, _, line in read_code(data):
        if _CUE.match(line) or not (line := plain_text(line).strip()):
            continue
        if words and (ends_sentence(words) or number - first >= _MOST_IN_A_PLACE):
            yield first, last, words
            words = ""
        words, first = (unwrapped(words, line), first) if words else (line, number)
        last = number
    if words:
        yield first, last, words


def _was_wrapped(line: str) -> bool:
    return len(line.encode()) >= _SHORTEST_WRAPPED and line[0] != "#" and not ends_sentence(line)


def ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip(_AFTER_A_STOP).endswith(_ENDS_LINE)


def unwrapped(words: str, more: str) -> str:
    """Chinese has no space where a line was broken."""
    return words + more if has_han(words[-1] + more[0]) else f"{words} {more}"


def segments_of(first: int, last: int, words: str, longest: int = _LONGEST_LINE) -> list[Segment]:
    """The words whole, or if they have more than `longest` bytes, a few sentences at a time."""
    if 3 * len(words) <= longest or (size := len(words.encode())) <= longest:
        return [(first, last, words)]
    room = FEW_SENTENCES * len(words) // size
    segments, start, end = [], 0, 0
    for _, stop in [*sentence_spans(words), (0, len(words))]:
        if stop - start > room and end > start:
            segments.append(words[start:end])
            start = end
        # Transcripts and data may have no sentence end at all.
        while stop - start > 4 * room:
            cut = max(words.rfind(" ", start + room, start + 2 * room), start + room)
            segments.append(words[start:cut])
            start = cut
        end = stop
    return [(first, last, segment.strip()) for segment in (*segments, words[start:]) if WORD.search(segment)]
