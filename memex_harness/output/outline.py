"""A page's sentences in their paragraphs, lists and tables, with the headings between them."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

from memex_harness.formats.frontmatter import split_frontmatter
from memex_harness.formats.markdown import parse_blocks
from memex_harness.formats.prose import summaries_in
from memex_harness.traces import Trace


class OutlineBlock(NamedTuple):
    # A `BlockKind`, or "quote".
    kind: str
    # Of a heading or a table's header, which have no sentences.
    text: str
    # Indexes into the page's traces.
    sentences: range


def outline(text: str, traces: Sequence[Trace]) -> list[OutlineBlock]:
    """Each trace is in exactly one block."""
    starts, done, found = [trace.span[0] for trace in traces], 0, list[OutlineBlock]()
    body_start = split_frontmatter(text)[1]
    for block in summaries_in(text, body_start) + parse_blocks(text, body_start, keep_code=True):
        end = bisect.bisect(starts, block.offset(len(block.text) - 1), done) if block.text else done
        if end > done:
            kind = "quote" if block.kind == "paragraph" and block.quotation is not None else block.kind
            found.append(OutlineBlock(kind, "", range(done, end)))
        elif block.kind in ("heading", "header"):
            found.append(OutlineBlock(block.kind, block.text, range(done, done)))
        done = end
    return found + [OutlineBlock("paragraph", "", range(done, len(traces)))] * (done < len(traces))
