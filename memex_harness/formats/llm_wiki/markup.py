"""The parts of an LLM wiki page: its body, its fenced code, its footnotes, and what no reader is meant to see."""

from memex_harness.formats.llm_wiki.references import FOOTNOTE
from memex_harness.formats.markup import fences, without_code
from memex_harness.formats.prose import thinking_in
from memex_harness.regex import regex
from memex_harness.text.spans import blanked

_FENCE_ROUND_PAGE = regex(r"\s*```(?:markdown|md|\w*(?=\n---\n))\n")
# A second header, which the model wrote under its tool's.
_SECOND_HEADER = regex(r"\s*---\n(?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ -] ).*\n){0,200}---\n")
# Obsidian's, within a line or on lines of their own. A notebook's `%%sql` closes none.
_COMMENT = regex(r"%%(?:[^\n%][^\n]{0,2000}?|[ \t]*\n(?s:.{0,20000}?))%%(?![A-Za-z])")


class PageMarkup:
    """Each text is the page with spaces for what it leaves out, so every character keeps its offset."""

    def __init__(self, text: str, body_start: int) -> None:
        ignored = thinking_in(text, body_start)
        start = ignored[0][1] if ignored and not text[body_start : ignored[0][0]].strip() else body_start
        for leftover in (_FENCE_ROUND_PAGE, _SECOND_HEADER):
            if found := leftover.match(text, start):
                ignored.append(found.span())
                start = found.end()
        shown = blanked(text, [(0, body_start), *ignored], keep_lines=True)
        self.code = list(fences(shown))
        shown = blanked(shown, ((fence.start, fence.end) for fence in self.code), keep_lines=True)
        comments = [found.span() for found in _COMMENT.finditer(without_code(shown))] if "%%" in shown else []
        # Without the header, the thinking, the fenced code and the comments.
        self.shown = blanked(shown, comments, keep_lines=True)
        self.footnotes = list(FOOTNOTE.finditer(self.shown)) if "[^" in self.shown else []
        # Also without the footnotes' definitions.
        self.body = blanked(self.shown, (footnote.span() for footnote in self.footnotes), keep_lines=True)
