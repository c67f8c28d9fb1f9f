"""Reads a PDF by page, and undoes its typesetting: hyphenation, wrapped lines and running heads."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import orjson

from memex_harness.formats.readers import NoTextError, Segment
from memex_harness.formats.readers.lines import FEW_SENTENCES, WORD, ends_sentence, segments_of, unwrapped
from memex_harness.limits import CHAPTER_BYTES, READING_BYTES, READING_SECONDS
from memex_harness.regex import regex

# PDFium joins a word that was broken at a hyphen, and leaves a noncharacter in the hyphen's place.
_BROKEN_WORD = regex(r"\b(\w{1,40})(?:[\ufffe\x02]|\xad\s*|-\r\n(?=[a-z]))(\w+)")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\ufffe": "-", "\0": ""})
# A line of less than this share of the page's usual width ends its paragraph.
_FULL_LINE = 0.7
_LINES_AT_AN_EDGE = 3


def read_pdf(data: bytes) -> Iterator[Segment]:
    pages = _extracted(data)
    if not any(map(WORD.search, pages)):
        raise NoTextError("has only pictures of its pages, as a scan does")
    words = set(re.findall(r"\w+(?:-\w+)*", " ".join(_BROKEN_WORD.sub("", page) for page in pages).lower()))
    mended = (_BROKEN_WORD.sub(lambda broken: _mended(broken[1], broken[2], words), page) for page in pages)
    lined = [[line.strip() for line in page.translate(_LIGATURES).splitlines() if WORD.search(line)] for page in mended]
    for number, lines in enumerate(_without_running_heads(lined), 1):
        for paragraph in _paragraphs(lines):
            yield from segments_of(number, number, paragraph, FEW_SENTENCES)


def _extracted(data: bytes) -> list[str]:
    # `-P` keeps the program's own folder, and so any module of the same name as a library, off its path.
    program = [sys.executable, "-P", str(Path(__file__).with_name("pdf_process.py"))]
    limits = map(str, (READING_SECONDS, READING_BYTES, CHAPTER_BYTES))
    done = subprocess.run([*program, *limits], input=data, capture_output=True, check=False)
    if done.returncode:
        raise NoTextError(f"could not be read within {READING_SECONDS} s and {READING_BYTES >> 20} MB of memory")
    if isinstance(pages := orjson.loads(done.stdout), str):
        raise NoTextError(pages)
    return list(pages)


def _mended(head: str, tail: str, words: set[str]) -> str:
    """The rest of the document shows whether the hyphen belongs to the word."""
    whole, hyphenated = head + tail, f"{head}-{tail}"
    if whole.lower() in words:
        return whole
    are_words = min(len(head), len(tail)) > 2 and head.lower() in words and tail.lower() in words
    return hyphenated if are_words or hyphenated.lower() in words or not (head[-1] + tail[0]).isalpha() else whole


def _without_running_heads(pages: list[list[str]]) -> Iterator[list[str]]:
    """Lines at the top or bottom of many pages, alike but for the page's number. The first of each stays."""

    def edges(lines: list[str]) -> dict[int, str]:
        at = range(len(lines))
        return {n: re.sub(r"^\d+|\d+$", "", lines[n]) for n in (*at[:_LINES_AT_AN_EDGE], *at[-_LINES_AT_AN_EDGE:])}

    counts = Counter(shape for lines in pages for shape in set(edges(lines).values()))
    seen: set[str] = set()
    for lines in pages:
        heads = {n: shape for n, shape in edges(lines).items() if counts[shape] > max(3, len(pages) // 3)}
        yield [line for n, line in enumerate(lines) if heads.get(n) not in seen]
        seen.update(heads.values())


def _paragraphs(lines: list[str]) -> Iterator[str]:
    widths = sorted(map(len, lines))
    full = _FULL_LINE * widths[3 * len(widths) // 4] if lines else 0
    paragraph = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        paragraph = unwrapped(paragraph, line) if paragraph else line
        goes_on = following[:1].islower() and not ends_sentence(line)
        if not following or (len(line) < full and not goes_on):
            yield paragraph
            paragraph = ""
