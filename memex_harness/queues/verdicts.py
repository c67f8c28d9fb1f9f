"""`verdicts.jsonl`: what judges and people have said of each claim and the passage that it cites."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import orjson

from memex_harness.cache import digest
from memex_harness.findings import Finding, IssueType
from memex_harness.text.language import language_of, say
from memex_harness.wiki.layout import Layout

Outcome = Literal["confirmed", "cleared", "waiting"]
PERSON = "person"


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    key: str
    page: str
    outcome: Outcome
    # The engine that settled the claim or leans the furthest, or PERSON.
    by: str = ""
    confidence: float = 0.0
    reason: str = ""
    # What each engine answered, so that none is asked twice.
    opinions: dict[str, Any] = field(default_factory=dict)


def key_of(finding: Finding) -> str:
    """Changes with the claim or its passage, so a verdict on older text matches nothing."""
    passage = finding.doubt.passage if finding.doubt else ""
    return digest(*(" ".join(text.split()) for text in (finding.content, passage)))[:20]


class Verdicts:
    def __init__(self, layout: Layout, folder: Path | None = None) -> None:
        self.path = (folder or layout.harness_dir) / "verdicts.jsonl"
        self._latest: dict[str, Verdict] = {}
        self._keys_of: dict[str, set[str]] = defaultdict(set)
        for line in self.path.read_bytes().splitlines() if self.path.exists() else []:
            verdict = Verdict(**orjson.loads(line))
            self._latest[verdict.key] = verdict
            self._keys_of[verdict.page].add(verdict.key)

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        """A confirmed claim becomes its issue, a cleared one is dropped, and the rest stay."""
        applied = (with_verdict(finding, self.of(finding)) for finding in findings)
        return [finding for finding in applied if finding]

    def of(self, finding: Finding) -> Verdict | None:
        uncertain = finding.issue_type == IssueType.UNCERTAIN and finding.doubt
        return self._latest.get(key_of(finding)) if uncertain else None

    def digest_of(self, slug: str) -> str:
        """Changes when a claim of the page is settled; empty while none is."""
        verdicts = (self._latest[key] for key in sorted(self._keys_of.get(slug, ())))
        settled = [f"{verdict.key} {verdict.outcome}" for verdict in verdicts if verdict.outcome != "waiting"]
        return digest(*settled)[:16] if settled else ""


def with_verdict(finding: Finding, verdict: Verdict | None) -> Finding | None:
    if not verdict or not finding.doubt or verdict.outcome == "waiting":
        return finding
    if verdict.outcome == "cleared":
        return None
    detail = say(
        language_of(finding.detail),
        en=f"Review ({verdict.by}) found that the cited text does not back this claim; cite what does, or remove it.",
        zh=f"经复核（{verdict.by}），所引原文不支持此断言；请改引能支持它的出处，或删除。",
    )
    return replace(
        finding,
        issue_type=finding.doubt.issue_type,
        severity=finding.doubt.severity,
        confidence=verdict.confidence,
        detail=f"{detail} {verdict.reason}".strip(),
        doubt=None,
    )
