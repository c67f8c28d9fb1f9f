"""GitHub Actions' workflow commands, which show as annotations on a pull request's lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memex_harness.errors import Problem
from memex_harness.findings import Finding
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.output.terminal import styled
from memex_harness.scanners.rules import kind_label
from memex_harness.text.excerpts import excerpt

_LEVELS = {"critical": "error", "warning": "warning", "info": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_EVIDENCE_BYTES = 600


def annotations(
    findings: Iterable[tuple[ScannedPage, Finding]], problems: Iterable[Problem], top: Path
) -> Iterator[str]:
    """Paths start from `top`. GitHub shows only the first ten of each level, so the worst should come first."""
    for page, finding in findings:
        path = page.path or Path(f"{finding.page}.md")
        place: dict[str, object] = {"file": path.relative_to(top) if path.is_relative_to(top) else path}
        place["line"] = max(1, finding.line_no)
        if span := page.span_of(finding):
            (line, column), (end_line, end_column) = page.position(span[0]), page.position(max(span[0], span[1] - 1))
            # Columns are refused on more than one line.
            place |= {"line": line, "endLine": end_line} | (
                {"col": column, "endColumn": end_column} if line == end_line else {}
            )
        evidence = excerpt(finding.evidence, finding.content, _EVIDENCE_BYTES)
        message = [finding.detail, *([f"Source: {evidence}"] if evidence else []), f"id {finding.id}"]
        title = f"{kind_label(finding.issue_type, 'en')} [{finding.issue_type}]"
        yield _command(_LEVELS[finding.severity], "\n".join(message), **place, title=title)
    for problem in problems:
        yield _command("error", str(problem), title="Not checked")


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return styled(f"::{level} {listed}::{message.translate(_IN_MESSAGE)}")
