"""A page beside its evidence, for a terminal."""

import itertools
import shutil
from collections.abc import Iterator, Sequence
from typing import Any

from rich.cells import cell_len

from memex_harness.findings import Finding
from memex_harness.formats.base import WikiFormat
from memex_harness.index.corpus import text_of
from memex_harness.output.outline import outline
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.output.terminal import SEVERITY_COLOURS, STATUS_COLOURS, styled
from memex_harness.output.wrapping import rows_of
from memex_harness.text.excerpts import excerpt, telling_terms
from memex_harness.text.spans import overlap
from memex_harness.text.terms import placed_terms
from memex_harness.traces import Trace

# A line of output, and how many cells of the terminal it takes.
_Row = tuple[str, int]

_NARROWEST, _NARROWEST_WITH_COLUMNS, _WIDEST = 30, 90, 180
_ROWS_OF_EVIDENCE = 4
_BETWEEN_COLUMNS = " │ "


def traced_page(name: str, page: ScannedPage, traces: Sequence[Trace], wiki: WikiFormat) -> Iterator[str]:
    """Its lines. In a narrow terminal the evidence stands under each sentence."""
    width = max(_NARROWEST, min(shutil.get_terminal_size((100, 24)).columns, _WIDEST))
    digits, status_width = len(str(page.position(len(page.text))[0])), max(map(len, STATUS_COLOURS))
    margin = digits + status_width + 2
    has_columns = width >= _NARROWEST_WITH_COLUMNS
    left = (width - margin - len(_BETWEEN_COLUMNS)) // 2 if has_columns else width - 2
    right = width - margin - len(_BETWEEN_COLUMNS) - left if has_columns else width - 4
    issues = [finding for finding in page.result.findings if finding.rank and finding.span]
    yield from (row for row, _ in _wrapped(name, width, bold=True, underline=True))
    for block in outline(page.text, traces):
        if block.kind == "heading":
            yield from ("", *(row for row, _ in _wrapped(f"# {block.text}", width, bold=True)))
        for trace in (traces[at] for at in block.sentences):
            status = styled(trace.status, **STATUS_COLOURS[trace.status])
            label = f"{styled(f'{page.position(trace.span[0])[0]:>{digits}}', dim=True)} {status}"
            said = _wrapped(trace.text, left, dim=trace.status == "comment")
            about = [finding for finding in issues if finding.span and overlap(finding.span, trace.span)]
            evidence = list(_evidence(trace, about, wiki, right))
            yield ""
            if not has_columns:
                yield from (label, *(f"  {row}" for row, _ in said), *(f"  │ {row}" for row, _ in evidence))
                continue
            pairs = itertools.zip_longest(said, evidence, fillvalue=("", 0))
            for at, ((words, cells), (source, _)) in enumerate(pairs):
                opening = " " * margin if at else label + " " * (status_width - len(trace.status) + 1)
                yield f"{opening}{words}{' ' * (left - cells)}{_BETWEEN_COLUMNS}{source}".rstrip()
    yield ""


def _evidence(trace: Trace, issues: list[Finding], wiki: WikiFormat, width: int) -> Iterator[_Row]:
    for issue in issues:
        yield from _wrapped(f"{issue.detail} [{issue.id}]", width, fg=SEVERITY_COLOURS[issue.severity])
    yield from _wrapped(trace.cause, width, dim=True)
    places = dict.fromkeys([*(issue.correct_pn for issue in issues if issue.correct_pn), *trace.evidence])
    if places and trace.status != "comment":
        best, *others = places
        source = excerpt(text_of(wiki.paragraphs_at(best)), trace.text, (width - 4) * _ROWS_OF_EVIDENCE, cell_len)
        yield from _wrapped(best, width, fg="cyan")
        yield from (row for line in source.split("\n") for row in _with_shared_words(line, trace.text, width))
        if others and trace.status != "traced":
            yield from _wrapped(f"also: {', '.join(others)}", width, dim=True)


def _wrapped(text: str, width: int, **style: Any) -> list[_Row]:
    text = styled(" ".join(text.split()))
    rows = (text[start:end].rstrip() for start, end in rows_of(text, width))
    return [(styled(row, **style), cell_len(row)) for row in rows]


def _with_shared_words(source: str, sentence: str, width: int) -> Iterator[_Row]:
    """Those are bold."""
    text, wanted = styled(" ".join(source.split())), telling_terms(sentence)
    shared = {at for term, start, end in placed_terms(text) if term in wanted for at in range(start, end)}
    for start, end in rows_of(text, width):
        row = text[start:end].rstrip()
        runs = itertools.groupby(enumerate(row, start), key=lambda pair: pair[0] in shared)
        pieces = (("".join(character for _, character in run), is_shared) for is_shared, run in runs)
        yield "".join(styled(run, bold=True) if is_shared else run for run, is_shared in pieces), cell_len(row)
