"""The parts of a page that may state something: not its lists of sources, and not what a model left behind."""

import bisect
import re
from collections.abc import Iterable, Iterator

from memex_harness import languages
from memex_harness.formats.markdown import Block, parse_blocks
from memex_harness.regex import regex
from memex_harness.text.normalise import has_words
from memex_harness.text.sentences import Span

_THINKING = regex(r"^[ \t]*<(think(?:ing)?)>(?:(?!<think).)*?</\1>", re.MULTILINE | re.DOTALL)
_SOURCES_HEADING = regex(rf"[\W\d]*{languages.pattern('sources.HEADING')}\W*")
_SOURCES_LABEL = regex(rf"\W*(?:{languages.pattern('sources.LABEL')}|{languages.pattern('citing.RAW')}) ?[:：]")
_FILE_OR_ADDRESS = regex(r"\w\.[a-z]{1,4}\b|\w/\w|\^\[")
_YEAR = regex(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_STOPS = tuple(languages.characters("punctuation.STOPS"))
# The text of a header's field that sums the page up, without YAML's quotes or its sign of a folded text.
_SUMMARY = regex(
    r"""^(?:description|summary): +(?:[>|][+-]?\n +)?(["']?)(?![\[{#>|])(\S.*?(?:\n .*?)*)\1 *$(?!\n )""", re.MULTILINE
)


def summaries_in(text: str, body_start: int) -> list[Block]:
    """Indexes and previews show these in the page's stead."""
    fields = _SUMMARY.finditer(text, 0, body_start)
    return [block for field in fields for block in parse_blocks(text, *field.span(2), keep_code=True)]


def thinking_in(text: str, start: int) -> list[Span]:
    """The `<think>` blocks of the model that wrote the page."""
    return [found.span() for found in _THINKING.finditer(text, start)] if "<think" in text else []


def is_sources_line(block: Block) -> bool:
    """As "Source: tea.md" is, and "Source: a spring in the hills" is not."""
    return bool(_SOURCES_LABEL.match(block.text) and (block.links or _FILE_OR_ADDRESS.search(block.text)))


def source_lists(blocks: Iterable[Block]) -> Iterator[bool]:
    """For each block, whether it is in a list of sources. A heading opens one, and so does a line that reads as one."""
    is_under_heading = is_under_line = False
    for block in blocks:
        is_title = _SOURCES_HEADING.fullmatch(block.text) is not None
        if block.kind == "heading":
            is_under_heading, is_under_line = is_title, False
        elif block.kind == "paragraph":
            is_under_line = is_title or (is_under_line and block.text.endswith((":", "：")))
        yield is_under_heading or is_under_line


def _tells(block: Block) -> bool:
    """Under a heading such as "Sources", sentences that name no file, address or dated work are not entries."""
    is_entry = block.links or _FILE_OR_ADDRESS.search(block.text) or _YEAR.search(block.text)
    return block.kind == "paragraph" and not is_entry and block.text.endswith(_STOPS)


def _lines_of_sources(block: Block) -> Iterator[Span]:
    """A paragraph that opens with its source may go on to say something."""
    runs_on = True
    for line in re.finditer(".+", block.text):
        start, end = span = block.span(*line.span())
        has_link = any(start <= at < end for _, at in block.links)
        if runs_on or has_link or _FILE_OR_ADDRESS.search(line[0]):
            yield span
            last_word = line[0].rstrip().rpartition(" ")[2]
            runs_on = not (has_link or last_word.endswith(_STOPS) or _FILE_OR_ADDRESS.search(last_word))


def prose_of(blocks: list[Block], marks: Iterable[Span]) -> list[Block]:
    """The paragraphs, items and rows that are left with words once these spans of the page are blanked."""
    ordered, prose = sorted(marks), []
    for block, is_listed in zip(blocks, source_lists(blocks), strict=True):
        if (is_listed and not _tells(block)) or block.kind in ("heading", "header") or block.is_footnote:
            continue
        start, end = block.span(0, len(block.text))
        first = bisect.bisect(ordered, start, key=lambda mark: mark[1])
        unmarked = block.without(ordered[first : bisect.bisect_left(ordered, (end, 0))])
        if is_sources_line(block):
            unmarked = unmarked.without(_lines_of_sources(block))
        if has_words(unmarked.text):
            prose.append(unmarked)
    return prose
