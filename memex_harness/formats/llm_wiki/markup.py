"""An LLM wiki page as blocks. Code is part of what such a page says, and a model's thinking is not."""

import re

from memex_harness.formats.llm_wiki.references import FOOTNOTE, FOOTNOTE_LABEL, MARK, REMARK
from memex_harness.formats.markdown import parse_blocks
from memex_harness.formats.markup import CODE_SPAN, fences
from memex_harness.formats.prose import thinking_in
from memex_harness.text.spans import blanked

_FENCE_ROUND_PAGE = re.compile(r"\s*```(?:markdown|md|\w*(?=\n---\n))\n")
# A second header, which the model wrote under its tool's.
_SECOND_HEADER = re.compile(r"\s*---\n(?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ -] ).*\n){0,200}---\n")
# Code and citations. The look ahead lets the search skip to where one may start.
LITERAL = re.compile(rf"(?=[`^\[(（【])(?:{CODE_SPAN.pattern}|{MARK.pattern}|{FOOTNOTE_LABEL}|{REMARK.pattern})")
# The parser passes over private characters, so these stand in for the punctuation that it must not read.
_PUNCTUATION = "`*_[]<>\\&!~^"
_HIDE = {ord(mark): 0xF0000 + ord(mark) for mark in _PUNCTUATION}
_SHOW = {hidden: shown for shown, hidden in _HIDE.items()}
_HIDDEN = re.compile("[\U000f0000-\U000f007f]")


class PageMarkup:
    def __init__(self, text: str, body_start: int) -> None:
        ignored = thinking_in(text, body_start)
        start = ignored[0][1] if ignored and not text[body_start : ignored[0][0]].strip() else body_start
        for leftover in (_FENCE_ROUND_PAGE, _SECOND_HEADER):
            if found := leftover.match(text, start):
                ignored.append(found.span())
                start = found.end()
        shown = blanked(text, [(0, body_start), *ignored], keep_lines=True)
        self.code = [(fence.start, fence.end) for fence in fences(shown)]
        # Without the header, the thinking and the fenced code. Every character keeps its offset.
        self.prose = blanked(shown, self.code, keep_lines=True)
        self.footnotes = list(FOOTNOTE.finditer(self.prose)) if "[^" in self.prose else []
        body = blanked(self.prose, [footnote.span() for footnote in self.footnotes], keep_lines=True)
        self.blocks = parse_blocks(LITERAL.sub(lambda literal: literal[0].translate(_HIDE), body), body_start)
        for block in self.blocks:
            block.text = block.text if block.text.isascii() else _HIDDEN.sub(_shown, block.text)


def _shown(hidden: re.Match[str]) -> str:
    return hidden[0].translate(_SHOW)
