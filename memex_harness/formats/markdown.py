"""A page's Markdown as blocks of plain text that remember where each character came from."""

import bisect
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal

import pyromark

from memex_harness.errors import HarnessError
from memex_harness.formats.markup import WIKILINK
from memex_harness.limits import NESTING_DEPTH
from memex_harness.regex import regex
from memex_harness.text.sentences import Span
from memex_harness.text.spans import blanked

CELL_BREAK = " | "

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
# The parser reads an ASCII shadow of the page, so that its byte offsets are our character offsets.
_FOREIGN, _HIDDEN = "\x7f", "\x1a"
_SHADES = bytes.maketrans(f"?\0{_HIDDEN}".encode(), f"{_FOREIGN}{_FOREIGN}?".encode())
_SHOWN = regex(rf"(?:[^{_HIDDEN}*]++|(?<!\*)\*(?!\*))++")
_HIDDEN_RUN = regex(f"{_HIDDEN}+")
_DIRECTIVE = regex(r"^[ \t]*:{3,}[ \t]*(\w*).*", re.MULTILINE)
_HTML = regex(r"<!--.*?(?:-->|\Z)|<(pre|code|script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)
# In `> 1911. The ice came.` the number is quoted text, and no list marker.
_QUOTED_NUMBER = regex(r"(>(?<![^\n]>)[ \t]*\d{2,9})\.")
_EMPTIED = regex(r"[(（][,;，；、]*\s[\s,;，；、]+[)）]")
_CONTAINERS = {"BlockQuote", "List", "FootnoteDefinition"}
_LEAVES: dict[str, "BlockKind"] = {
    "Paragraph": "paragraph",
    "HtmlBlock": "paragraph",
    "Heading": "heading",
    "Item": "item",
    "TableHead": "header",
    "TableRow": "row",
}

BlockKind = Literal["paragraph", "heading", "item", "header", "row"]


@dataclass(slots=True)
class Block:
    """A paragraph, heading, list item or table row, without markup, code or comments."""

    kind: BlockKind
    # Where its blockquote or `::: quote` starts, if it is in one.
    quotation: int | None
    text: str = ""
    # Each link's target, and its offset in the page.
    links: list[tuple[str, int]] = field(default_factory=list)
    # The last heading above it.
    heading: str = ""
    # Of a row, its table's header.
    header: str = ""
    is_footnote: bool = False
    _starts: list[int] = field(default_factory=list)
    _offsets: list[int] = field(default_factory=list)

    def offset(self, index: int) -> int:
        """Where `text[index]` stands in the page."""
        piece = bisect.bisect_right(self._starts, index) - 1
        return self._offsets[piece] + index - self._starts[piece]

    def index_of(self, offset: int) -> int:
        """Of the first character of `text` that stands at this offset of the page, or after it."""
        return bisect.bisect_left(range(len(self.text)), offset, key=self.offset)

    def span(self, start: int, end: int) -> Span:
        """Where `text[start:end]` stands in the page."""
        last = min(max(start, end - 1), len(self.text) - 1)
        return self.offset(min(start, last)), self.offset(last) + 1

    def without(self, spans: Iterable[Span]) -> "Block":
        """With spaces for whatever stands in these spans of the page, and for the brackets that held nothing else."""
        if not (within := [(self.index_of(start), self.index_of(end)) for start, end in spans]):
            return self
        return replace(self, text=_EMPTIED.sub(lambda found: " " * len(found[0]), blanked(self.text, within)))

    def part(self, start: int, end: int) -> "Block":
        """Just `text[start:end]`."""
        first, last = bisect.bisect_right(self._starts, start), bisect.bisect_left(self._starts, end)
        starts, offsets = [0, *(at - start for at in self._starts[first:last])], self._offsets[first:last]
        return replace(self, text=self.text[start:end], _starts=starts, _offsets=[self.offset(start), *offsets])

    def add(self, text: str, offset: int) -> None:
        self._starts.append(len(self.text))
        self._offsets.append(offset)
        self.text += text

    def extend(self, other: "Block") -> None:
        """Adds another block as further lines."""
        if self.text:
            self.add("\n", other.offset(0) - 1)
        self._starts += [start + len(self.text) for start in other._starts]
        self._offsets += other._offsets
        self.text += other.text


def parse_blocks(
    text: str, start: int = 0, end: int | None = None, *, keep_code: bool = False, literal: Iterable[Span] = ()
) -> list[Block]:
    """The blocks of `text[start:end]`, with offsets into `text`. Inline code is a space, unless it is kept.

    The `literal` spans, which are in order, stay as they are written, whatever markup they hold.
    """
    return _BlockParser(text, start, len(text) if end is None else end, keep_code, literal).read()


class _BlockParser:
    def __init__(self, text: str, start: int, end: int, keep_code: bool, literal: Iterable[Span]) -> None:
        self.text, self.base, self.keep_code = text[start:end], start, keep_code
        self.links: dict[int, str] = {}
        self.quote_directives: list[Span] = []
        # Encoding puts a question mark for each foreign character, so the text's own wait under another code.
        shadow = (
            self.text.replace(_HIDDEN, "\0")
            .replace("?", _HIDDEN)
            .encode("ascii", "replace")
            .translate(_SHADES)
            .decode()
        )
        pieces, done = [], 0
        for first, last in literal:
            pieces += [shadow[done : first - start], _FOREIGN * (last - first)]
            done = last - start
        shadow = _QUOTED_NUMBER.sub(rf"\1{_FOREIGN}", "".join(pieces) + shadow[done:])
        self.shadow = self._without_directives(WIKILINK.sub(self._hide_link_target, shadow))
        self.blocks: list[Block] = []
        self.block: Block | None = None
        self.open_tags: list[tuple[str, int]] = []
        self.depth = self.muted = self.cells_end = 0

    def _hide_link_target(self, link: re.Match[str]) -> str:
        self.links[link.start()] = self.text[slice(*link.span(1 if link[1] else 2))].strip()
        return _HIDDEN * (link.start(2) - link.start()) + link[2].replace("|", _FOREIGN) + _HIDDEN * 2

    def _without_directives(self, shadow: str) -> str:
        """Blanks the `:::` lines and the queries between them."""
        if ":::" not in shadow:
            return shadow
        pieces, done, opener = [], 0, None
        for fence in _DIRECTIVE.finditer(shadow):
            name = opener[1].lower() if opener and not fence[1] else ""
            between = shadow[done : fence.start()]
            pieces += [re.sub(".", " ", between) if name == "query" else between, " " * len(fence[0])]
            if name == "quote":
                self.quote_directives.append((done, fence.start()))
            done, opener = fence.end(), fence
        return "".join(pieces) + shadow[done:]

    def read(self) -> list[Block]:
        events: Any = pyromark.events_with_range(self.shadow, options=_OPTIONS)
        for event, place in events:
            start, end = place["start"], place["end"]
            name, value = (event, "") if isinstance(event, str) else next(iter(event.items()))
            if name == "Start":
                self._open(value if isinstance(value, str) else next(iter(value)), value, start, end)
            elif name == "End":
                self._close(end)
            elif self.muted:
                continue
            elif name == "Text" and value == self.shadow[start:end]:
                self._add_source(start, end)
            elif name == "Text":
                self._add(value, start)
            elif name in {"SoftBreak", "HardBreak"} or (name == "InlineHtml" and value.lower().startswith("<br")):
                self._add("\n", start)
            elif name == "Code":
                self._add(self.text[start:end] if self.keep_code else " ", start)
        blocks = [block for block in self.blocks if block.text.strip()]
        for above, block in pairwise(blocks):
            block.heading = above.text if above.kind == "heading" else above.heading
            if block.kind == "row":
                block.header = above.text if above.kind == "header" else above.header
        return blocks

    def _open(self, tag: str, value: Any, start: int, end: int) -> None:
        self.open_tags.append((tag, start))
        if tag in _CONTAINERS:
            self.depth += 1
            if self.depth > NESTING_DEPTH:
                raise HarnessError(f"quotes or lists are nested more than {NESTING_DEPTH} deep")
        if tag in _CONTAINERS or tag in _LEAVES:
            self.block = None
        if tag in {"CodeBlock", "Image"}:
            self.muted += 1
        elif tag == "TableCell":
            self.cells_end = end
            if self.block:
                self._add(CELL_BREAK, start)
        elif tag == "Link" and value[tag]["link_type"] == "Inline":
            target = self.text[start:end].rpartition("](")[2].removesuffix(")")
            self._current(start).links.append((target, self.base + start))
        elif tag == "HtmlBlock":
            for markup in _HTML.finditer(self.shadow, start, end):
                self._add_source(start, markup.start())
                start = markup.end()
            self._add_source(start, end)

    def _close(self, end: int) -> None:
        tag, _ = self.open_tags.pop()
        self.depth -= tag in _CONTAINERS
        self.muted -= tag in {"CodeBlock", "Image"}
        if tag == "TableRow" and self.text[self.cells_end : end].strip("| \n"):
            # The parser drops the cells for which the header has no column.
            self._add_source(self.cells_end, end)
        if tag in _CONTAINERS or tag in _LEAVES:
            self.block = None

    def _current(self, at: int) -> Block:
        if self.block is None:
            leaves = [_LEAVES[tag] for tag, _ in self.open_tags if tag in _LEAVES] or ["paragraph"]
            kind = "item" if leaves[-2:] == ["item", "paragraph"] else leaves[-1]
            quotations = [start for tag, start in self.open_tags if tag == "BlockQuote"]
            if (index := bisect.bisect_right(self.quote_directives, (at, len(self.text)))) > 0:
                start, end = self.quote_directives[index - 1]
                quotations = [start] if at < end else quotations
            self.block = Block(kind, self.base + quotations[0] if quotations else None)
            self.block.is_footnote = any(tag == "FootnoteDefinition" for tag, _ in self.open_tags)
            self.blocks.append(self.block)
        return self.block

    def _add(self, text: str, at: int) -> None:
        self._current(at).add(text, self.base + at)

    def _add_source(self, start: int, end: int) -> None:
        for shown in _SHOWN.finditer(self.shadow, start, end):
            left, right = shown.span()
            (self.block or self._current(left)).add(self.text[left:right], self.base + left)
        if self.shadow.find(_HIDDEN, start, end) < 0:
            return
        for link in _HIDDEN_RUN.finditer(self.shadow, start, end):
            # One link may start right where another ends.
            for at in (link.start(), link.start() + 2):
                if at < link.end() and at in self.links:
                    self._current(at).links.append((self.links[at], self.base + at))
