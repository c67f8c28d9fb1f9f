"""Everything in a page that may name a document. Nothing here knows which files exist."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal

from memex_harness import languages
from memex_harness.formats.catalog import PageFile, text_if_unchanged
from memex_harness.formats.frontmatter import read_fields, split_frontmatter
from memex_harness.formats.llm_wiki import references
from memex_harness.formats.llm_wiki.links import links_in
from memex_harness.formats.markup import fences, without_code
from memex_harness.formats.readers import ending_of
from memex_harness.layout import Layout
from memex_harness.parallel import map_in_chunks
from memex_harness.store.cached import Cache

# `listed`: as a source of the page, in its header, under "Sources" or after "Source:". `cited`: as one of a sentence.
# `hinted`: where a source may well stand, so it is one if there is such a file. `linked`: anywhere else.
# `type` is no name, but the page's own type; nor is `lines`, which says that it may cite places within a file.
Way = Literal["listed", "cited", "hinted", "linked", "type", "lines"]
Mention = tuple[Way, str]

ADDRESS = re.compile(r"(?i:https?://|www\.)[!#-&*-;=?-Z\\^_a-z~]*[\w/=](?<![^\0-~])")
_SOURCES_FIELD = re.compile(languages.pattern("files.SOURCES_FIELD"))
_OWN_FIELD = re.compile(languages.pattern("files.OWN_FIELD"))
# In a mapping that stands for one source, the keys that say where it is, the surest first.
_PLACE_KEYS = ("resource", "file", "path", "source", "url", "title")
_HEADING = re.compile(r"^(#{1,6}) +(.*)", re.MULTILINE)
_SOURCES_TITLE = re.compile(rf"[\W\d]*(?:\w+ ?)??{languages.pattern('sources.HEADING')}(?: (?:\w+ ?){{1,3}})?\W*")
_COLON = f"[{languages.characters('punctuation.COLONS')}]"
_SOURCE_LINE = re.compile(
    rf"^[-*_> ]*(?:\w+ )?{_SOURCES_FIELD.pattern}[\w ]{{0,8}}[*_]*{_COLON}[*_ ]*(.+)", re.MULTILINE
)
_FILE_LIST = re.compile(r"<details>\s*<summary>([^<]*)</summary>([^<]*)")
_CODE = re.compile(r"`([^`\n]{3,300})`")
_EMPTY_LINK = re.compile(r"\[([^\[\]\n]{3,300})\]\(\)")
_PATH = re.compile(r"(?<![\w./:%-])[\w.-]+(?:/[\w.%-]+)+\.[A-Za-z]\w*")
_LOCATOR = re.compile(r"[#?].*|:L?\d[\dL,-]*$")
_LINES = re.compile(r"(?:\.\w{1,8}[:#?](?:L?\d|page|plain)|\^\[|\[\^)")
_LONGEST_NAME = 300


class PageMentions:
    """Only files that changed are read. `save` keeps what was learnt in the cache, under `name`."""

    def __init__(self, layout: Layout, name: str, files: Mapping[str, PageFile]) -> None:
        self._cache: Cache[dict[str, list[Mention]]] = Cache(layout, name)
        known = self._cache.get() or {}
        self._stale = [file for file in files.values() if file.digest not in known]
        found = zip(self._stale, map_in_chunks(_mentions_of, self._stale, 64), strict=True)
        known |= {file.digest: mentions for file, mentions in found if mentions is not None}
        self._known = {file.digest: known[file.digest] for file in files.values() if file.digest in known}
        self.by_page = {slug: known.get(file.digest, []) for slug, file in files.items()}

    def save(self) -> None:
        if self._stale:
            self._cache.put(self._known)


def _mentions_of(file: PageFile) -> list[Mention] | None:
    text = text_if_unchanged(file.path, file.digest)
    return None if text is None else mentions_in(text)


def mentions_in(text: str) -> list[Mention]:
    header, start = split_frontmatter(text)
    pieces: list[str] = []
    for fence in fences(text, start):
        # A model may wrap its whole page in a fence.
        if text[start : fence.start].strip() or pieces:
            pieces.append(text[start : fence.start])
            start = fence.end
    body = "".join([*pieces, text[start:]])
    found = [*_in_fields(read_fields(header) if header else {}), *_in_lists(body), *_in_text(body)]
    return list(dict.fromkeys((way, name.strip()) for way, name in found if 0 < len(name.strip()) <= _LONGEST_NAME))


def _in_fields(fields: Mapping[str, object], way: Way = "hinted", depth: int = 0) -> Iterator[Mention]:
    for key, value in fields.items():
        if key.endswith("type") and isinstance(value, str) and not depth:
            yield "type", value
        elif not _OWN_FIELD.fullmatch(key):
            yield from _in_value(value, "listed" if _SOURCES_FIELD.search(key) else way, key, depth)


def _in_value(value: object, way: Way, key: str, depth: int) -> Iterator[Mention]:
    if isinstance(value, list) and depth < 4:
        yield from (mention for item in value[:1000] for mention in _in_value(item, way, key, depth + 1))
    elif isinstance(value, dict) and depth < 4:
        place = next((each for each in _PLACE_KEYS if each in value), None) if way == "listed" else None
        yield from _in_value(value[place], way, key, depth + 1) if place else _in_fields(value, "hinted", depth + 1)
    elif isinstance(value, str) and len(value) < 2000:
        if names := [*_link_targets(value), *ADDRESS.findall(value)]:
            yield from ((way, name) for name in names)
        elif way == "listed" and (ending_of(value) or "/" in value or (key.endswith("s") and not value.isdigit())):
            yield way, value
        elif way == "listed" or any(map(str.isalpha, value)):
            # As `source_kind: paper` shows, not every such field holds a name.
            yield "listed" if _SOURCES_FIELD.fullmatch(key) else "hinted", value


def _in_lists(body: str) -> Iterator[Mention]:
    """Each line of a "Sources" section or of a folded list of files, and what follows "Source:"."""
    sections = [listing[2] for listing in _FILE_LIST.finditer(body) if _SOURCES_FIELD.search(listing[1])]
    headings = list(_HEADING.finditer(body))
    for at, heading in enumerate(headings):
        if len(heading[2]) < 50 and _SOURCES_TITLE.fullmatch(heading[2]):
            end = next((other.start() for other in headings[at + 1 :] if len(other[1]) <= len(heading[1])), None)
            sections.append(body[heading.end() : end])
    lines = [line.lstrip("-*+0123456789. ") for section in sections for line in section.split("\n")]
    for line in filter(None, [*lines, *_SOURCE_LINE.findall(body)]):
        names = _link_targets(line) or ADDRESS.findall(line)
        # What follows a link is a remark on it.
        yield from (("listed", name) for name in names)
        if not names:
            words = re.split(f"{_COLON}[*_ ]*(?!\\d)", line, maxsplit=1)[-1]
            is_path = "/" in words.partition(" ")[0] and bool(ending_of(words))
            for name in _CODE.findall(line) or [words.strip("*_ ")]:
                yield "listed" if is_path or ending_of(name) in ("md", "pdf", "txt", "html") else "hinted", name


def _in_text(body: str) -> Iterator[Mention]:
    prose = without_code(body)
    marks = [mark["inner"] or mark["unclosed"] for mark in references.MARK.finditer(prose)] if "^[" in prose else []
    yield from (("cited", re.sub(r":L?\d[\dL,-]*$", "", mark)) for mark in marks)
    remarks = [remark["named"] for remark in references.REMARK.finditer(body)]
    notes = [note["note"] for note in references.FOOTNOTE.finditer(body)] if "[^" in body else []
    for written in (*remarks, *notes):
        yield from (("hinted", name) for name in _link_targets(written) or [written.replace("`", "")[:_LONGEST_NAME]])
    if remarks or _LINES.search(body):
        yield "lines", "yes"
    code = (name for name in _CODE.findall(body) if "/" in name and ending_of(name))
    paths = [*code, *_PATH.findall(body), *ADDRESS.findall(body)] if "/" in body else []
    yield from (("linked", name) for name in (*_link_targets(body), *paths))


def _link_targets(text: str) -> list[str]:
    """Also of the links in inline code, where models put them to show a path."""
    if "]" not in text:
        return []
    targets = [link.target for link in links_in(text.replace("`", " "))]
    targets += _EMPTY_LINK.findall(text) if "]()" in text else []
    return [target if ADDRESS.match(target) else _LOCATOR.sub("", target) for target in targets]
