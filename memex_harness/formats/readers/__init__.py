"""Reads the text of a source file. A new type of file is a new row of `READERS`."""

import functools
import importlib
import posixpath
from collections.abc import Iterable
from typing import NamedTuple

from memex_harness.errors import HarnessError
from memex_harness.limits import CHAPTER_BYTES, PDF_BYTES

# Its first and last line, counted from 1, and its words. In a paged file both numbers are its page.
Segment = tuple[int, int, str]


class NoTextError(HarnessError):
    """The file has no text for us. Unlike a fault in a text file, that is not always within the user's power."""


class Reader(NamedTuple):
    # `MODULE.FUNCTION` in this package, from the file's bytes to its segments. Only a scan that reads one imports it.
    function: str
    most_bytes: int = CHAPTER_BYTES
    is_paged: bool = False
    # Whether what it reads is worth keeping in the cache.
    is_slow: bool = False

    def read(self, data: bytes) -> Iterable[Segment]:
        module, _, name = self.function.partition(".")
        segments: Iterable[Segment] = getattr(importlib.import_module(f"{__name__}.{module}"), name)(data)
        return segments


PROSE, CODE = Reader("lines.read_prose"), Reader("lines.read_code")
PDF = Reader("pdf.read_pdf", PDF_BYTES, is_paged=True, is_slow=True)
_PICTURES = "png jpg jpeg gif webp svg heic tif tiff bmp ico"
# By the endings of the files' names. Any other ending is taken for code.
READERS: dict[str, Reader | None] = {
    "md markdown mdx txt text rst org adoc tex srt vtt": PROSE,
    "html htm xhtml": Reader("web_page.read_html", is_slow=True),
    "pdf": PDF,
    "doc docx ppt pptx xls xlsx odt ods odp rtf epub mobi zip gz xz tar db sqlite": None,
    f"{_PICTURES} mp3 mp4 m4a m4v wav flac ogg mov mkv webm": None,
}
_BY_ENDING = {ending: reader for endings, reader in READERS.items() for ending in endings.split()}


def ending_of(path: str) -> str:
    """In lower case. What follows the point of `Notes v1.2` or `Dr. Hale` is no ending."""
    ending = posixpath.splitext(path)[1][1:].lower()
    return ending if ending.isascii() and ending.isalnum() and ending[0].isalpha() else ""


def is_picture(path: str) -> bool:
    return ending_of(path) in _PICTURES.split()


@functools.lru_cache(maxsize=4096)
def reader_of(path: str) -> Reader | None:
    """None for a type of file that we cannot read."""
    return _BY_ENDING.get(ending, CODE) if (ending := ending_of(path)) else PROSE
