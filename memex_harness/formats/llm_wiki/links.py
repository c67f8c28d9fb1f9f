"""A page's links, whether their target follows them, as in `[Tea](tea.md)`, or is defined apart, as for `[Tea][1]`."""

import bisect
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from memex_harness.formats.llm_wiki.references import LINK, target_of
from memex_harness.formats.markup import CODE_SPAN
from memex_harness.regex import regex
from memex_harness.text.sentences import Span

_DEFINITION = regex(
    r"^ {0,3}\[(?!\^)(?P<label>[^\[\]\n]{1,300})\]:[ \t]*(?:<(?P<bracketed>[^<>\n]{1,500})>|(?P<target>\S{1,500}))"
    r"(?:[ \t]+[\"'(].*[\"')])?[ \t]*$",
    re.MULTILINE,
)
# Whoever writes `[1][2]` means two links.
_LABELLED = regex(
    rf"{CODE_SPAN.pattern}|(?<![!\[^\\])\[(?:(?!\d+\])(?P<words>[^\[\]\n]{{1,300}}+)\]\[)?"
    r"(?P<label>[^\[\]\n]{0,300}+)\](?!\()"
)
_FILE_NAME = regex(r"\d[-_/][^\W\d]|[^\W\d][-_/]\d")
# Not that of `GPT-4` or `DDR5`, which a source would spell alike.
_NUMBER = regex(r"(?<![A-Za-z\d.])(?<![A-Za-z]-)\d+(?:[-.]\d+)*")


class Link(NamedTuple):
    span: Span
    target: str
    # Where the target is written.
    target_start: int
    # Other links have the same definition.
    is_shared: bool = False


def links_in(text: str) -> list[Link]:
    """In the order of the text. One in inline code is an example."""
    links = [_link(found) for found in LINK.finditer(text)]
    links = sorted([*links, *_defined_apart(text)]) if "]:" in text else links
    code = [found.span() for found in CODE_SPAN.finditer(text)] if links and "`" in text else []
    return [link for link in links if not _is_within(link.span[0], code)]


def naming_digits(text: str, link: Link) -> Iterator[Span]:
    """The numbers in a link's label that its target has too, as in `[[0008-sheds]]`. They name, and claim nothing."""
    if _FILE_NAME.search(link.target) and "://" not in link.target:
        numbers = _NUMBER.finditer(text, link.span[0], text.find("]", link.span[0]))
        yield from (number.span() for number in numbers if number[0] in link.target)


def _is_within(offset: int, spans: list[Span]) -> bool:
    before = bisect.bisect(spans, (offset, 0))
    return before > 0 and offset < spans[before - 1][1]


def _link(found: re.Match[str]) -> Link:
    target = target_of(found)
    start = found.string.index(target, max(found.start(), found.end("words")))
    return Link(found.span(), target, start)


def _defined_apart(text: str) -> Iterator[Link]:
    # The first definition of a label holds.
    defined = {_folded(each["label"]): each for each in reversed(list(_DEFINITION.finditer(text)))}
    if not defined:
        return
    rest = _DEFINITION.sub(lambda definition: " " * len(definition[0]), text)
    uses = [(use.span(), _folded(use["label"] or use["words"] or "")) for use in _LABELLED.finditer(rest)]
    counts = Counter(label for _, label in uses)
    for span, label in uses:
        if label and (definition := defined.get(label)):
            group = "bracketed" if definition["bracketed"] else "target"
            yield Link(span, definition[group], definition.start(group), is_shared=counts[label] > 1)


def _folded(label: str) -> str:
    return " ".join(label.casefold().split())
