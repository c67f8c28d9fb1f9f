"""A finding with all that the page's writer needs to mend it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from memex_harness.findings import Finding
from memex_harness.scanners.rules import kind_label
from memex_harness.text.excerpts import excerpt
from memex_harness.text.normalise import shorten
from memex_harness.text.spans import overlap

if TYPE_CHECKING:
    from memex_harness.audit.results import PageResult
    from memex_harness.wiki import Wiki

_LONGEST_SENTENCE = 400
_OPENING = 60


@dataclass(frozen=True)
class SourcePassage:
    # `FILE:FIRST-LAST`, `FILE#page=N` or a paragraph's number.
    place: str
    # With `…` where some is left out.
    text: str


@dataclass(frozen=True)
class Fault:
    """For a private wiki, all but the first four fields are empty."""

    id: str
    line: int
    kind: str
    severity: str
    sentence: str = ""
    problem: str = ""
    # The best first.
    sources: list[SourcePassage] = field(default_factory=list)
    place_to_cite: str = ""
    should_read: str = ""


def faults_for(wiki: "Wiki", result: "PageResult", findings: Iterable[Finding], places: int, room: int) -> list[Fault]:
    """Each with up to so many `places` of the source, and `room` bytes of each."""
    traces, faults = result.traces(), []
    for finding in findings:
        heading = finding.id, finding.line_no, kind_label(finding.issue_type, "en"), finding.severity
        if wiki.layout.private:
            faults.append(Fault(*heading))
            continue
        trace = next((trace for trace in traces if finding.span and overlap(trace.span, finding.span)), None)
        sentence = trace.text if trace and finding.content in trace.text else finding.content
        named = [*filter(None, [finding.correct_pn]), *(trace.evidence if trace else ())]
        texts = _with_evidence(finding, {place: wiki.text_at(place) for place in dict.fromkeys(named)})
        sources = [SourcePassage(place, excerpt(text, finding.content, room)) for place, text in texts[:places]]
        sentence, problem = shorten(sentence, _LONGEST_SENTENCE), shorten(finding.detail, _LONGEST_SENTENCE)
        faults.append(Fault(*heading, sentence, problem, sources, finding.correct_pn or "", finding.replacement or ""))
    return faults


def _with_evidence(finding: Finding, texts: dict[str, str]) -> list[tuple[str, str]]:
    """The place that the finding's message speaks of comes first, wherever the sentence as a whole is traced."""
    found = [(place, text) for place, text in texts.items() if text]
    if not (evidence := " ".join(finding.evidence.split())):
        return found
    # A finding's evidence may be cut short of the words that matter, so the place's whole text is better.
    opening = evidence.strip("… ")[:_OPENING]
    if any(opening in text for _, text in found):
        return sorted(found, key=lambda pair: opening not in pair[1])
    place = finding.correct_pn or finding.cited_pn or next(iter(texts), "")
    return [(place, evidence), *(pair for pair in found if pair[0] != place)]
