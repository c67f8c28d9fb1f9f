"""`verdicts.jsonl`: what judges and people have said of each claim and the passage that it cites."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

from memex_harness.cache import digest
from memex_harness.findings import Finding, IssueType
from memex_harness.layout import Layout
from memex_harness.store.deep_pending import DeepPending
from memex_harness.store.files import append_lines
from memex_harness.store.records import Record, encode, read_records, typed, write_records
from memex_harness.text.language import language_of, say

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


def is_uncertain(finding: Finding) -> bool:
    return finding.issue_type == IssueType.UNCERTAIN and finding.doubt is not None


def key_of(finding: Finding) -> str:
    """Changes with the claim or its passage, so a verdict on older text matches nothing."""
    passage = finding.doubt.passage if finding.doubt else ""
    return digest(*(" ".join(text.split()) for text in (finding.content, passage)))[:20]


class Verdicts:
    """Reading needs no lock. Whoever writes to the wiki's file holds `wiki_lock`."""

    def __init__(self, layout: Layout, folder: Path | None = None) -> None:
        """`folder` is for `scan --deep`, which keeps its own in the cache."""
        self.path = (folder or layout.harness_dir) / "verdicts.jsonl"
        self._latest: dict[str, Verdict] = {}
        self._keys_of: dict[str, set[str]] = defaultdict(set)
        # Any page may have come to hold these claims since they were first settled.
        self._overturned: set[str] = set()
        stored, self.problems = read_records(self.path, _parsed)
        self._lines = len(stored)
        for verdict in stored:
            self._take(verdict)

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        """A confirmed claim becomes its issue, a cleared one is dropped, and the rest stay."""
        applied = (_with_verdict(finding, self.of(finding)) for finding in findings)
        return [finding for finding in applied if finding]

    def of(self, finding: Finding) -> Verdict | None:
        return self._latest.get(key_of(finding)) if is_uncertain(finding) else None

    def digest_of(self, slug: str) -> str:
        """Changes when a claim of the page is settled; empty while none is."""
        verdicts = (self._latest[key] for key in sorted(self._overturned.union(self._keys_of.get(slug, ()))))
        settled = [f"{verdict.key} {verdict.outcome}" for verdict in verdicts if verdict.outcome != "waiting"]
        return digest(*settled)[:16] if settled else ""

    def is_news(self, verdict: Verdict) -> bool:
        is_known_here = verdict.key in self._keys_of.get(verdict.page, ())
        return not is_known_here or replace(self._latest[verdict.key], page=verdict.page) != verdict

    def record(self, verdicts: Iterable[Verdict]) -> None:
        news = [verdict for verdict in verdicts if self._take(verdict)]
        append_lines(self.path, (encode(asdict(verdict)) for verdict in news))
        self._lines += len(news)

    def compact(self, pending: Collection[str] | None = None) -> None:
        """Once most lines are outdated, drops those, and the unsettled claims whose keys are no longer pending."""
        wanted = self._latest if pending is None else pending
        kept = [verdict for verdict in self._current() if verdict.outcome != "waiting" or verdict.key in wanted]
        # A damaged line is left for a person to mend: it may be one of their verdicts.
        if self._lines > 2 * len(kept) and not self.problems:
            write_records(self.path, map(asdict, kept))

    def _current(self) -> list[Verdict]:
        return [replace(self._latest[key], page=page) for page, keys in self._keys_of.items() for key in sorted(keys)]

    def _take(self, verdict: Verdict) -> bool:
        """Whether it is news. No engine overrules a person."""
        known, keys = self._latest.get(verdict.key), self._keys_of[verdict.page]
        if known and known.by == PERSON and verdict.by != PERSON:
            verdict = replace(known, page=verdict.page)
        if not self.is_news(verdict):
            return False
        if known and known.outcome not in ("waiting", verdict.outcome):
            self._overturned.add(verdict.key)
        self._latest[verdict.key] = verdict
        keys.add(verdict.key)
        return True


def waiting_for_a_person(layout: Layout) -> int:
    """How many queued claims the engines have seen and left unsettled. It writes nothing and takes no lock."""
    verdicts = Verdicts(layout)
    seen = map(verdicts.of, DeepPending(layout).findings())
    return sum(verdict.outcome == "waiting" for verdict in seen if verdict)


def _parsed(record: Record) -> Verdict:
    if record["outcome"] not in get_args(Outcome):
        raise ValueError
    return Verdict(
        outcome=record["outcome"],
        confidence=float(record["confidence"]),
        opinions={engine: typed(said, dict) for engine, said in typed(record["opinions"], dict).items()},
        **{name: typed(record[name], str) for name in ("key", "page", "by", "reason")},
    )


def _with_verdict(finding: Finding, verdict: Verdict | None) -> Finding | None:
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
