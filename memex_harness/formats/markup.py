"""The Markdown that can be told without parsing: fenced code, inline code, links, and a text without its markup."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from memex_harness.regex import regex

CODE_SPAN = regex(r"(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,1000}?(?<!`)(?P=ticks)(?!`)")
# The first group is the target, if it differs from the second, which is what a reader sees.
WIKILINK = regex(r"\[\[(?:([^\[\]|\n]{1,300}?)\\?\|)?([^\[\]\n]{1,300})\]\]")

_FENCE_LINE = regex(r"(?:```|~~~).*")
_FENCE = regex(r"(?P<margin>[ \t>]*(?:[-*+] +|\d+\. +)?)(?P<marks>`{3,}(?!.*`)|~{3,})(?P<rest>.*)")
_UNINDENTED = regex(r"\n[^\s]")
_UNQUOTED = regex(r"\n(?![ \t]*>)")
_TAGS = (
    "a|b|big|blockquote|br|center|cite|code|del|details|div|em|figcaption|figure|font|h[1-6]|hr|i|img|ins|kbd|li|mark"
    "|[ou]l|p|pre|r[pt]|ruby|s|small|span|strong|su[bp]|summary|table|tbody|t[dhr]|thead|u"
)
# Without these, the cells of an HTML table would run together.
_BORDERS = {"</td>": " | ", "</th>": " | ", "</tr>": "\n", "<br>": " ", "<br/>": " ", "<br />": " "}
_OPENS_MARKUP = "[<*_`\\&\u200b"
_MARKUP = regex(
    # The look ahead lets the search skip to where markup may start.
    r"(?=[!\[<*_`\\\u200b])(?:"
    r"\[\[(?:[^\[\]|\n]{1,300}\|)?(?P<page>[^\[\]\n]{1,300})\]\]"
    r"|(?P<picture>!)?\[(?P<label>[^\[\]]{0,500})\]\((?:[^()\n]|\([^()\n]*\))*+\)"
    r"|(?P<ticks>`+)(?P<code>[^`\n]{1,1000})(?P=ticks)"
    r"|(?<!\w)(?P<lines>_{1,2})(?P<stressed>[^\s_][^_]{0,500}?)(?<!\s)(?P=lines)(?!\w)"
    r"|\\(?P<escaped>[^\w\s]|_)"
    # Other words in angle brackets are placeholders, as in `<file>`.
    rf"|<!--(?s:.{{0,2000}}?)-->|</?(?i:{_TAGS})(?:[\s/][^<>]*)?>|\[\^\w+\]"
    # A star between spaces or digits multiplies, and one before a point is a wildcard.
    r"|\*\*+|(?!(?<= )\*[ .]|(?<=\d)\*\d)\*|[`\u200b])"
)


class Fence(NamedTuple):
    """A block of fenced code, by its offsets in the text."""

    # From the first mark of the opening fence to the last mark of the closing one.
    start: int
    end: int
    # The lines between the two fences.
    code_start: int
    code_end: int
    # If not, it runs to the end of its list item, its blockquote or the text.
    is_closed: bool


def fences(text: str, start: int = 0) -> Iterator[Fence]:
    """In order. A citation may stand right after the closing fence."""
    found = (
        _FENCE.match(text, text.rfind("\n", 0, line.start()) + 1, line.end())
        for line in _FENCE_LINE.finditer(text, start)
    )
    lines = filter(None, found) if "```" in text or "~~~" in text else ()
    opener: re.Match[str] | None = None
    stop, margin = 0, ""
    for line in lines:
        rest = line["rest"].strip()
        closes = opener and line["marks"].startswith(opener["marks"]) and (not rest or rest.startswith(("^[", "[^")))
        # Writers forget to indent the code in a list item, so a fence with the same indent still closes it.
        if opener and closes and (line.start() < stop or len(line["margin"]) == len(opener["margin"])):
            code_start = opener.end() + 1
            yield Fence(opener.start("marks"), line.end("marks"), code_start, max(code_start, line.start() - 1), True)
            opener = None
        elif not opener or line.start() >= stop:
            yield from [_unclosed(opener, stop)] if opener else []
            # Fences in one container share its end, so a long list is searched only once.
            stop = stop if line["margin"] == margin and line.end() < stop else _container_end(line)
            opener, margin = line, line["margin"]
    yield from [_unclosed(opener, stop)] if opener else []


def _container_end(opener: re.Match[str]) -> int:
    margin, text = opener["margin"], opener.string
    outside = _UNQUOTED if ">" in margin else _UNINDENTED if len(margin) > 1 else None
    return found.start() if outside and (found := outside.search(text, opener.end())) else len(text)


def _unclosed(opener: re.Match[str], end: int) -> Fence:
    return Fence(opener.start("marks"), end, min(opener.end() + 1, end), end, False)


def fenced_lines(text: str, start: int = 0) -> Iterator[tuple[range, Fence]]:
    """Each fence with its lines, the marks' own included. The line at `start` is number 0."""
    number, done = 0, start
    for fence in fences(text, start):
        number += text.count("\n", done, fence.start)
        done = fence.start
        yield range(number, number + text.count("\n", fence.start, fence.end) + 1), fence


def without_code(text: str) -> str:
    """With spaces for its inline code, so that every other character keeps its offset."""
    return CODE_SPAN.sub(lambda code: " " * len(code[0]), text) if "`" in text else text


def plain_text(markdown: str) -> str:
    """What a reader sees of inline Markdown. It is several times quicker than the parser, and keeps no offsets."""
    for mark in _OPENS_MARKUP:
        if mark in markdown:
            return html.unescape(_MARKUP.sub(_shown, markdown))
    return markdown


def _shown(markup: re.Match[str]) -> str:
    if not markup.lastgroup or markup["picture"]:
        return _BORDERS.get(markup[0].lower(), "")
    words = markup["page"] or markup["label"] or markup["stressed"]
    return _MARKUP.sub(_shown, words) if words else (markup["code"] or markup["escaped"] or "").replace("&", "&amp;")
