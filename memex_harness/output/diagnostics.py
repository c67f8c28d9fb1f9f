"""Findings for a terminal: the place, the source line, the evidence and the repair."""

import shutil
from collections.abc import Iterator

from rich.cells import cell_len

from memex_harness.findings import Finding
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.output.terminal import SEVERITY_COLOURS, finding_heading, shown_path, styled
from memex_harness.output.wrapping import rows_of
from memex_harness.text.excerpts import excerpt, word_start
from memex_harness.text.language import has_han
from memex_harness.text.normalise import shorten

_NARROWEST, _WIDEST = 40, 140
_CONTEXT = 28
_MOST_ROWS = 4


def one_line(page: ScannedPage, finding: Finding) -> str:
    place = styled(_place(page, finding), bold=True)
    return f"{place}: {finding_heading(finding)}: {styled(shorten(finding.detail, 1000))}"


def diagnostic(page: ScannedPage, finding: Finding) -> str:
    width = max(_NARROWEST, min(shutil.get_terminal_size((100, 24)).columns, _WIDEST))
    margin = " " * len(str(finding.line_no + _MOST_ROWS))
    lines = [
        f"{finding_heading(finding)}: {styled(shorten(finding.detail, 1000), bold=True)}",
        f"{margin}{styled('-->', fg='cyan')} {styled(_place(page, finding))}  {styled(f'id {finding.id}', dim=True)}",
    ]
    for line_no, row, carets in _source_rows(page, finding, width - len(margin) - 5):
        lines.append(f"{styled(f'{line_no:>{len(margin)}} |', fg='cyan')} {row}")
        if carets.strip():
            underline = styled(carets.rstrip(), fg=SEVERITY_COLOURS[finding.severity])
            lines.append(f"{margin} {styled('|', fg='cyan')} {underline}")
    for label, text in _notes(page, finding, width):
        indent = " " * (len(margin) + len(label) + 5)
        text = styled(" ".join(text.split()))
        rows = [text[start:end].rstrip() for start, end in rows_of(text, max(_NARROWEST // 2, width - len(indent)))]
        lines.append(f"{margin} {styled('=', fg='cyan')} {styled(label, bold=True)}: " + f"\n{indent}".join(rows))
    return "\n".join(lines) + "\n"


def _place(page: ScannedPage, finding: Finding) -> str:
    name = shown_path(page.path) if page.path else f"<{finding.page}>"
    span = page.span_of(finding)
    line_no, column = page.position(span[0]) if span else (0, 1)
    return f"{name}:{finding.line_no}:{column if line_no == finding.line_no else 1}".replace("\n", "\ufffd")


def _source_rows(page: ScannedPage, finding: Finding, width: int) -> list[tuple[str, str, str]]:
    """The words at fault with a little on each side, wrapped: each row's line number, text and underline."""
    line = page.line_span(finding.line_no)
    first, last = page.span_of(finding) or (line[0], line[0])
    rows = []
    for line_no in range(page.position(first)[0], page.position(last)[0] + 1) if line[1] or last else ():
        line_start, line_end = page.line_span(line_no)
        context = _CONTEXT // 2 if has_han(page.text[line_start:line_end]) else _CONTEXT
        start = max(line_start, word_start(page.text, first - context))
        end = max(last, word_start(page.text, last + context)) if first < last < line_end - context else line_end
        before = "…" * (start > line_start)
        text = styled(before + page.text[start:end].replace("\t", " ") + "…" * (end < line_end))
        at_fault = range(first - start + len(before), last - start + len(before))
        for left, right in rows_of(text, width):
            opening, closing = (min(max(left, edge), right) for edge in (at_fault.start, at_fault.stop))
            carets = " " * cell_len(text[left:opening]) + "^" * cell_len(text[opening:closing])
            rows.append(("" if left else str(line_no), text[left:right].rstrip(), carets))
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS // 2 : -(_MOST_ROWS // 2)] = [("", "…", "")]
    return rows


def _notes(page: ScannedPage, finding: Finding, width: int) -> Iterator[tuple[str, str]]:
    if finding.evidence:
        label = f"source {finding.correct_pn}" if finding.correct_pn else "source" if finding.cited_pn else "evidence"
        yield label, excerpt(finding.evidence, finding.content, (width - 20) * 3, cell_len)
    if finding.missing and not finding.correct_pn:
        yield "lacks", ", ".join(finding.missing)
    if edit := finding.edit:
        old, new = (shorten(text, 300) for text in (page.text[edit.start : edit.end], edit.new))
        change = f"add {new}" if edit.start == edit.end else f"{old} → {new}" if 0 < len(old) <= 60 else new
        yield "fix" if edit.certain else "likely fix", change
    elif finding.replacement:
        yield "likely fix", finding.replacement
