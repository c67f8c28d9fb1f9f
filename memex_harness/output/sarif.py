"""SARIF 2.1.0, which code hosts and editors show beside the lines at fault."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from memex_harness import __version__
from memex_harness.errors import Problem
from memex_harness.findings import Finding
from memex_harness.output.overview import worst_first
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.scanners.rules import RULES, kind_label, repair_words, rule_for
from memex_harness.text.sentences import Span
from memex_harness.traces import Tally

Json = dict[str, Any]

_LEVELS = {"critical": "error", "warning": "warning", "info": "note"}
_BASE = "%SRCROOT%"
# GitHub refuses a run with more.
MOST_RESULTS = 25_000


def sarif_log(findings: list[tuple[ScannedPage, Finding]], problems: list[Problem], tally: Tally, base: Path) -> Json:
    """`base` is the top of the repository, from which code hosts resolve paths."""
    left_out = max(0, len(findings) - MOST_RESULTS)
    findings = worst_first(findings)[:MOST_RESULTS] if left_out else findings
    rules: dict[str, int] = {}
    results = [
        _result(page, finding, _artifact(page, base)) | {"ruleIndex": rules.setdefault(finding.issue_type, len(rules))}
        for page, finding in findings
    ]
    gaps = [*map(str, problems), *(f"{count:,} unchecked: {cause}" for cause, count in tally.causes.items())]
    notifications = [{"level": "error", "message": _message(gap)} for gap in gaps]
    has_failed = bool(problems) or (bool(gaps) and not tally.checked)
    # GitHub drops all the results of a failed run. So where a fact's source is only absent, as when it cites a web
    # page, the run is said neither to have failed nor to have succeeded.
    invocation = {"executionSuccessful": not has_failed, "toolExecutionNotifications": notifications}
    driver = {
        "name": "memex-harness",
        "version": __version__,
        "rules": list(map(_rule, rules)),
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation] if has_failed or not gaps else [],
        "properties": {"sentences": tally.statuses, "unchecked": tally.causes, "resultsLeftOut": left_out},
        "originalUriBaseIds": {_BASE: {"uri": base.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(issue_type: str) -> Json:
    """GitHub requires all three texts."""
    rule = rule_for(issue_type)
    label, repair = kind_label(issue_type, "en"), repair_words(issue_type, "en")
    if issue_type not in RULES:
        description, advice = "A plug-in scanner reports this.", "The result's message says what is wrong."
    elif rule.severity == "info":
        description, advice = "It is a remark, which never becomes a task.", "The result's message says what was seen."
    else:
        description, advice = "It is an issue, which a tick queues for repair.", f"To repair it, {repair}."
    return {
        "id": issue_type,
        "shortDescription": {"text": label},
        "fullDescription": {"text": f"{label}. {description}"},
        "help": {"text": f"{advice} For a false alarm, run `harness dismiss` with the finding's id."},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(page: ScannedPage, finding: Finding, artifact: Json) -> Json:
    span, record = page.span_of(finding), finding.to_record()
    region = _region(page, span) if span else {"startLine": max(1, finding.line_no)}
    details = ("page", "content", "cited_pn", "correct_pn", "evidence", "confidence")
    result = {
        "ruleId": finding.issue_type,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.detail),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        # GitHub reads only the first. With the id in it, an alert outlives moved lines and changed markup.
        "partialFingerprints": {"primaryLocationLineHash": f"{finding.id}:1", "findingId/v1": finding.id},
        "properties": {name: record[name] for name in details if record[name] not in (None, "")},
    }
    if (edit := finding.edit) and page.text:
        replacement = {"deletedRegion": _region(page, (edit.start, edit.end)), "insertedContent": {"text": edit.new}}
        result["fixes"] = [
            {
                "description": {"text": "Certain repair" if edit.certain else "Likely repair"},
                "artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}],
            }
        ]
    return result


def _artifact(page: ScannedPage, base: Path) -> Json:
    if page.path is None:
        return {"uri": quote(f"{page.result.slug}.md")}
    if page.path.is_relative_to(base):
        return {"uri": quote(page.path.relative_to(base).as_posix()), "uriBaseId": _BASE}
    return {"uri": page.path.as_uri()}


def _region(page: ScannedPage, span: Span) -> Json:
    edges = (*page.position(span[0]), *page.position(span[1]))
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), edges, strict=True))


def _message(text: str) -> Json:
    """SARIF reads `[text](target)` as a link and `{0}` as a placeholder."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}
