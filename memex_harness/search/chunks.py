"""Cuts a brain's page into what a search may return."""

from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.brain.entries import read_page
from memex_harness.brain.plain import plain_text
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import sentence_spans
from memex_harness.wiki.markdown import parse_blocks
from memex_harness.wiki.page import Page

_CHUNK_WORDS = 120


@dataclass(frozen=True, slots=True)
class Chunks:
    """Each chunk is its line number and its text."""

    names: str
    truth: list[tuple[int, str]]
    timeline: list[tuple[int, str]]


def chunks_of(page: Page) -> Chunks:
    brain = read_page(page.text)
    truth = list(_truth_chunks(page))
    timeline = [
        (page.line_no(entry.span.start), plain_text(entry.text).lstrip("-+# ")) for entry in brain.timeline_texts
    ]
    heading = next((line[2:] for line in brain.zones.compiled_truth.split("\n", 1)[:1] if line.startswith("# ")), None)
    names = [heading, *page.names[1:]] if heading and "title" not in page.fields else page.names
    return Chunks("\n".join(names), truth, timeline)


def _truth_chunks(page: Page) -> Iterator[tuple[int, str]]:
    """Whole paragraphs up to a size, or the sentences of a longer one."""
    start, size = 0, 0.0
    pieces: list[str] = []
    for offset, text in _pieces(page):
        words = size_in_words(text)
        if size + words > _CHUNK_WORDS and size > _CHUNK_WORDS / 4:
            yield page.line_no(start), " ".join(pieces)
            pieces, size = [], 0.0
        start = start if pieces else offset
        pieces.append(" ".join(text.split()))
        size += words
    if pieces:
        yield page.line_no(start), " ".join(pieces)


def _pieces(page: Page) -> Iterator[tuple[int, str]]:
    for span in read_page(page.text).zones.truth_spans:
        for block in parse_blocks(page.text, *span):
            if block.kind == "heading":
                yield block.offset(0), f"{block.text}:"
            elif size_in_words(block.text) <= _CHUNK_WORDS:
                yield block.offset(0), block.text
            else:
                yield from ((block.offset(start), block.text[start:end]) for start, end in sentence_spans(block.text))
