"""A page of a brain. Its compiled truth states things, and its timeline is the evidence."""

from collections.abc import Iterator

from memex_harness.formats.markdown import Block, parse_blocks
from memex_harness.formats.page import Page
from memex_harness.formats.prose import thinking_in
from memex_harness.formats.timeline.entries import parse_timeline_page
from memex_harness.formats.timeline.source_marks import source_marks
from memex_harness.text.sentences import Span
from memex_harness.text.spans import blanked


class BrainPage(Page):
    def _blocks_with_code(self) -> list[Block]:
        text = blanked(self.text, thinking_in(self.text, self.body_start), keep_lines=True)
        truths = parse_timeline_page(self.text).zones.truth_spans
        return [block for truth in truths for block in parse_blocks(text, *truth, keep_code=True)]

    def _citation_marks(self) -> Iterator[Span]:
        return ((mark.start, mark.end) for mark in source_marks(self.text, self.body_start, len(self.text)))
