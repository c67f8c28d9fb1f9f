"""Everything in a page that may name a document. Nothing here knows which files exist."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from memex_harness import languages
from memex_harness.formats.catalog import PageFile, text_if_unchanged
from memex_harness.formats.frontmatter import read_fields, split_frontmatter
from memex_harness.formats.llm_wiki import references
from memex_harness.formats.llm_wiki.links import links_in
from memex_harness.formats.markup import fences, without_code
from memex_harness.formats.readers import ending_of
from memex_harness.layout import Layout
from memex_harness.parallel import map_in_chunks
from memex_harness.regex import regex
from memex_harness.store.cached import Cache

# `listed`: as a source of the page, in its header, under "Sources" or after "Source:". `cited`: as one of a sentence.
# `hinted`: where a source may well stand, so it is one if there is such a file. `linked`: anywhere else.
Way = Literal["listed", "cited", "hinted", "linked"]


class Mentions(NamedTuple):
    names: list[tuple[Way, str]]
    # As its header gives them. A header may have several fields for the type.
    types: str = ""
    title: str = ""
    may_cite_lines: bool = False
    may_quote: bool = False


# It stops at a bracket, a quotation mark or a character that is not ASCII, and does not take the full stop after it.
ADDRESS = regex(r"(?i:https?://|www\.)[!#-&*-;=?-Z\\^_a-z~]*[A-Za-z0-9_/=]")
_SOURCES_FIELD = regex(languages.pattern("files.SOURCES_FIELD"))
_OWN_FIELD = regex(languages.pattern("files.OWN_FIELD"))
# In a mapping that stands for one source, the keys that say where it is, the surest first.
_PLACE_KEYS = ("resource", "file", "path", "source", "url", "title")
_HEADING = regex(r"^(#{1,6}) +(.*)", re.MULTILINE)
_SOURCES_TITLE = regex(rf"[\W\d]*(?:\w+ ?)??{languages.pattern('sources.HEADING')}(?: \w+){{0,3}}\W*")
_COLON = f"[{languages.characters('punctuation.COLONS')}]"
_SOURCE_LINE = regex(
    rf"^[-*_> ]*+(?:\w{{1,20}} )?{_SOURCES_FIELD.pattern}[\w ]{{0,8}}[*_]*{_COLON}[*_ ]*(.+)", re.MULTILINE
)
_FILE_LIST = regex(r"<details>\s*<summary>([^<]*)</summary>([^<]*)")
_CODE = regex(r"`([^`\n]{3,300})`")
_EMPTY_LINK = regex(r"\[([^\[\]\n]{3,300})\]\(\)")
_PATH = regex(r"(?<![\w./:%-])[\w.-]+(?:/[\w.%-]+)+\.[A-Za-z]\w*")
_LOCATOR = regex(r"#.*|\?\w+=.*|:L?\d[\dL,-]*$")
_QUOTED = regex(rf"^[-* \t]*+>|[{languages.characters('punctuation.OPENING_QUOTES')}]", re.MULTILINE)
_LINES = regex(r"(?:\.\w{1,8}[:#?](?:L?\d|page|plain)|\^\[|\[\^)")
_LONGEST_NAME, _LONGEST_HEADING, _AT_A_GLANCE, _DEEPEST = 300, 50, 4000, 4
# Fewer files are read sooner than other processes are started.
_MANY = 200


class PageMentions:
    """Only files that changed are read. `save` keeps what was learnt in the cache, under `name`."""

    def __init__(self, layout: Layout, name: str, files: Mapping[str, PageFile], *, at_a_glance: bool = False) -> None:
        """At a glance, the middle of a long file is passed over."""

        def read(file: PageFile) -> list[Any] | None:
            if (text := text_if_unchanged(file.path, file.digest)) and at_a_glance and len(text) > 2 * _AT_A_GLANCE:
                text = f"{text[:_AT_A_GLANCE]}\n{text[-_AT_A_GLANCE:]}"
            return None if text is None else list(mentions_in(text))

        self._cache: Cache[dict[str, list[Any]]] = Cache(layout, name)
        known = self._cache.get() or {}
        self._stale = [file for file in files.values() if file.digest not in known]
        spread = map_in_chunks(read, self._stale, 128) if len(self._stale) > _MANY else map(read, self._stale)
        found = zip(self._stale, spread, strict=True)
        known |= {file.digest: mentions for file, mentions in found if mentions is not None}
        self._known = {file.digest: known[file.digest] for file in files.values() if file.digest in known}
        self.by_page = {slug: Mentions(*known.get(file.digest, [[]])) for slug, file in files.items()}

    def save(self) -> None:
        if self._stale:
            self._cache.put(self._known)


def mentions_in(text: str) -> Mentions:
    header, start = split_frontmatter(text)
    fields = read_fields(header) if header else {}
    pieces: list[str] = []
    for fence in fences(text, start):
        # A model may wrap its whole page in a fence.
        if text[start : fence.start].strip() or pieces:
            pieces.append(text[start : fence.start])
            start = fence.end
    body = "".join([*pieces, text[start:]])
    found = [*_in_fields(fields), *_in_lists(body), *_in_text(body)]
    names = dict.fromkeys((way, name.strip()) for way, name in found if 0 < len(name.strip()) <= _LONGEST_NAME)
    types = " ".join(str(value) for key, value in fields.items() if key.endswith("type"))
    may_cite_lines = bool(_LINES.search(body) or references.REMARK.search(body))
    title, may_quote = str(fields.get("title", ""))[:_LONGEST_NAME], _QUOTED.search(body) is not None
    return Mentions(list(names), types[:_LONGEST_NAME], title, may_cite_lines, may_quote)


def _in_fields(fields: Mapping[str, object], depth: int = 0) -> Iterator[tuple[Way, str]]:
    for key, value in fields.items():
        if not key.endswith("type") and not _OWN_FIELD.fullmatch(key):
            yield from _in_value(value, "listed" if _SOURCES_FIELD.search(key) else "hinted", key, depth)


def _in_value(value: object, way: Way, key: str, depth: int) -> Iterator[tuple[Way, str]]:
    if isinstance(value, list) and depth < _DEEPEST:
        yield from (mention for item in value[:1000] for mention in _in_value(item, way, key, depth + 1))
    elif isinstance(value, dict) and depth < _DEEPEST:
        place = next((each for each in _PLACE_KEYS if each in value), None) if way == "listed" else None
        yield from _in_value(value[place], way, key, depth + 1) if place else _in_fields(value, depth + 1)
    elif isinstance(value, str) and len(value) < 2000 and not value.isdigit():
        if names := [*_link_targets(value), *ADDRESS.findall(value)]:
            yield from ((way, name) for name in names)
            yield from (("linked", name) for name in names if way == "hinted" and "[[" in value)
        elif way == "listed" and (ending_of(value) or "/" in value or key.endswith("s")):
            yield way, value
        elif _SOURCES_FIELD.fullmatch(key) or any(map(str.isalpha, value)):
            # As `source_kind: paper` shows, not every such field holds a name.
            yield "listed" if _SOURCES_FIELD.fullmatch(key) else "hinted", value


def _in_lists(body: str) -> Iterator[tuple[Way, str]]:
    """Each line of a "Sources" section or of a folded list of files, and what follows "Source:"."""
    sections = [listing[2] for listing in _FILE_LIST.finditer(body) if _SOURCES_FIELD.search(listing[1])]
    end = 0
    for heading in _HEADING.finditer(body):
        if heading.start() >= end and len(heading[2]) < _LONGEST_HEADING and _SOURCES_TITLE.fullmatch(heading[2]):
            peers = (other for other in _HEADING.finditer(body, heading.end()) if len(other[1]) <= len(heading[1]))
            end = next((peer.start() for peer in peers), len(body))
            sections.append(body[heading.end() : end])
    lines = [line.lstrip("-*+0123456789. ") for section in sections for line in section.split("\n")]
    for line in filter(None, [*lines, *_SOURCE_LINE.findall(body)]):
        names = _link_targets(line) or ADDRESS.findall(line)
        # What follows a link is a remark on it.
        yield from (("listed", name) for name in names)
        if not names:
            words = re.split(f"{_COLON}[*_ ]*(?!\\d)", line, maxsplit=1)[-1]
            for name in _CODE.findall(line) or [words.strip("*_ ")]:
                yield "listed" if ending_of(name) in ("md", "pdf", "txt", "html") else "hinted", name


def _in_text(body: str) -> Iterator[tuple[Way, str]]:
    prose = without_code(body)
    marks = [mark["inner"] or mark["unclosed"] for mark in references.MARK.finditer(prose)] if "^[" in prose else []
    yield from (("cited", re.sub(r":L?\d[\dL,-]*$", "", mark)) for mark in marks)
    remarks = [remark["named"] for remark in references.REMARK.finditer(body)]
    notes = [note["note"] for note in references.FOOTNOTE.finditer(body)] if "[^" in body else []
    for written in (*remarks, *notes):
        linked: list[tuple[Way, str]] = [("cited", name) for name in _link_targets(written)]
        yield from linked or [("hinted", written.replace("`", "")[:_LONGEST_NAME])]
    code = (name for name in _CODE.findall(body) if "/" in name and ending_of(name))
    slashed = " ".join([word for word in body.split() if "/" in word])
    paths = [*code, *_PATH.findall(slashed), *ADDRESS.findall(slashed)]
    yield from (("linked", name) for name in (*_link_targets(body), *paths))


def _link_targets(text: str) -> list[str]:
    """Also of the links in inline code, where models put them to show a path."""
    if "]" not in text:
        return []
    targets = [link.target for link in links_in(text.replace("`", " "))]
    targets += _EMPTY_LINK.findall(text) if "]()" in text else []
    return [target if ADDRESS.match(target) else _LOCATOR.sub("", target) for target in targets]
