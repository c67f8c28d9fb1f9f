"""Reads a source file: once for what it says of itself, and then for its text."""

import contextlib
import re
from collections.abc import Collection, Iterable
from pathlib import Path

import orjson

from memex_harness import cache, languages
from memex_harness.errors import HarnessError, cause_of
from memex_harness.formats.catalog import PageFile, decode_whole, read_page_file
from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.llm_wiki.folders import Tool
from memex_harness.formats.llm_wiki.mentions import ADDRESS
from memex_harness.formats.llm_wiki.references import FOOTNOTE_LABEL
from memex_harness.formats.llm_wiki.source_files import EMPTY, UNKNOWN_TYPE, SourceFacts
from memex_harness.formats.readers import CODE, PROSE, NoTextError, Reader, Segment, ending_of, reader_of
from memex_harness.layout import Layout
from memex_harness.regex import regex
from memex_harness.store import cached
from memex_harness.text.encoding import decode

_COLON = f"[{languages.characters('punctuation.COLONS')}]"
# A line that opens a comment, or has a short label before an address, or is nothing else.
_ADDRESS_LINE = regex(rf"""^(?:<!--|[^\n.]{{1,30}}{_COLON}(?!//)|[\s<"'-]*(?=http)).*""", re.MULTILINE)
_CANONICAL = regex(r"""<(?:link|meta)\b[^<>]*(?:canonical|og:url)[^<>]*>|<!--[^<>]*>""")
_TITLE = regex(r"""^(?:title: *["']?|# +)(.+)|<title>([^<]+)""", re.MULTILINE)
_HEADER_WORDS = regex(r"""^(?:title|description): *["']?(.{0,1000}\w)""", re.MULTILINE)
_ABSTRACT = regex(rf"^\W*{languages.pattern('files.ABSTRACT')}[*_ ]*(?:{_COLON}|$)", re.MULTILINE)
_STOP = regex(rf"[{languages.characters('punctuation.STOPS')}](?![A-Za-z\d])")
_OPENING_CHARACTERS, _OPENING_LINES, _LONGEST_STUB = 8000, 10, 5000
# In characters. Speech that a program wrote down has next to no sentence ends.
_SHORTEST_TRANSCRIPT, _CHARACTERS_A_STOP = 1500, 500


def examine(path: str, location: str, layout: Layout, tool: Tool | None) -> SourceFacts:
    reader = reader_of(path) or CODE
    try:
        data = read_page_file(Path(location), reader.most_bytes)
    except HarnessError as error:
        return SourceFacts(cause=cause_of(error), is_faulty=not reader.is_paged)
    digest = cache.digest(data)
    try:
        if not reader.is_paged and b"\0" in data and (reader is CODE or not ending_of(path)):
            raise NoTextError(UNKNOWN_TYPE)
        text = "" if reader.is_paged else decode_whole(data)
        segments = list(_segments(reader, data, digest, layout)) if reader.is_slow else None
        header, start = split_frontmatter(text)
        if "\n%PDF-1." in f"\n{text[: start + 1000]}":
            raise NoTextError("is a PDF that was saved as text, and so destroyed")
        if not (text[start:].strip() if segments is None else segments):
            raise NoTextError(EMPTY)
    except (UnicodeDecodeError, HarnessError) as error:
        return SourceFacts(digest, cause_of(error), is_faulty=not isinstance(error, NoTextError))
    if segments and reader.is_paged:
        size = sum(len(words.encode()) for _, _, words in segments)
        return SourceFacts(
            digest, text_digest=digest, size=size, line_count=segments[-1][1], title=segments[0][2][:300]
        )
    opening = text[: start + _OPENING_CHARACTERS] if reader is not CODE else ""
    first_lines = "\n".join([line for line in opening[start:].split("\n") if line.strip()][:_OPENING_LINES])
    own = _ADDRESS_LINE.findall(f"{header}\n{first_lines}") if reader is PROSE else _CANONICAL.findall(opening)
    title = _TITLE.search(opening)
    lines = _as_counted(text, tool)
    return SourceFacts(
        digest,
        text_digest=cache.digest(text),
        size=len(data) if segments is None else sum(len(words.encode()) for _, _, words in segments),
        line_count=lines.count("\n") + (not lines.endswith("\n")),
        flaw=_flaw_of(text[start:]) if reader is PROSE else "",
        title=(title[1] or title[2] if title else first_lines.partition("\n")[0])[:300],
        addresses=" ".join(ADDRESS.findall(" ".join(own))[:20]),
        header_words="\n".join(words for words in _HEADER_WORDS.findall(header) if words not in text[start:]),
        footnotes=" ".join(dict.fromkeys(FOOTNOTE_LABEL.findall(text))) if reader is PROSE else "",
    )


def _flaw_of(body: str) -> str:
    if len(body) < _LONGEST_STUB and _is_stub(body):
        return "is only a stub of its document"
    return "is unedited speech, whose words may be misheard" if _is_transcript(body[:_OPENING_CHARACTERS]) else ""


def _is_transcript(opening: str) -> bool:
    """Notes and tables have few sentence ends too, but their lines start with marks."""
    plain = "\n".join(line for line in opening.split("\n") if line[:1].isalnum())
    is_plain = len(plain) > max(_SHORTEST_TRANSCRIPT, 0.8 * len(opening))
    return is_plain and _CHARACTERS_A_STOP * len(_STOP.findall(plain)) < len(plain)


def _is_stub(body: str) -> bool:
    """Whether it has little more than an abstract, or nothing but a title and its address."""
    has_prose = any(line.strip()[:1] not in ("", "#", ">") and not ADDRESS.search(line) for line in body.split("\n"))
    return bool(_ABSTRACT.search(body)) or (not has_prose and len(body) < 400 and "http" in body)


def _as_counted(text: str, tool: Tool | None) -> str:
    """Synthadoc counts lines with `str.splitlines`, for which a form feed ends one too."""
    return "\n".join(text.splitlines()) if tool == "Synthadoc" else text


def segments_in(file: PageFile, layout: Layout, tool: Tool | None) -> Iterable[Segment]:
    """As the file was when it was listed."""
    reader = reader_of(file.slug) or CODE
    if reader.is_slow and (kept := _kept(layout, file.digest)) is not None:
        return kept
    data = file.contents(reader.most_bytes)
    if reader.is_slow:
        return _segments(reader, data, file.digest, layout)
    return reader.read(_as_counted(decode(data), tool).encode() if tool == "Synthadoc" else data)


def forget_extracted(layout: Layout, but: Collection[str]) -> None:
    """Deletes the text that was kept of any file without one of these digests."""
    with contextlib.suppress(OSError):
        for path in _folder(layout).iterdir():
            if path.name not in but:
                path.unlink()


def _segments(reader: Reader, data: bytes, digest: str, layout: Layout) -> list[Segment]:
    if (segments := _kept(layout, digest)) is None:
        segments = list(reader.read(data))
        cached.store(_folder(layout) / digest, [orjson.dumps([cache.code_digest(), segments]), b"\n"])
    return segments


def _kept(layout: Layout, digest: str) -> list[Segment] | None:
    written_by, segments = (
        orjson.loads(kept.readline()) if (kept := cached.load(_folder(layout) / digest)) else ("", [])
    )
    return segments if written_by == cache.code_digest() else None


def _folder(layout: Layout) -> Path:
    return layout.cache_dir / "extracted"
