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
    traces, faults = wiki.traces_of(result), []
    for finding in findings:
        heading = finding.id, finding.line_no, kind_label(finding.issue_type, "en"), finding.severity
        if wiki.auditor.layout.private:
            faults.append(Fault(*heading))
            continue
        trace = next((trace for trace in traces if finding.span and overlap(trace.span, finding.span)), None)
        sentence = trace.text if trace and finding.content in trace.text else finding.content
        named = [*filter(None, [finding.correct_pn]), *(trace.evidence if trace else ())]
        texts = {place: wiki.text_at(place) for place in list(dict.fromkeys(named))[:places]}
        sources = [SourcePassage(place, excerpt(text, finding.content, room)) for place, text in texts.items() if text]
        # The scanner's own evidence is what its message speaks of, wherever the sentence as a whole is traced.
        if finding.evidence and not any(_is_part(finding.evidence, source.text) for source in sources):
            place = finding.correct_pn or finding.cited_pn or next(iter(named), "")
            own = SourcePassage(place, excerpt(" ".join(finding.evidence.split()), finding.content, room))
            sources = [own, *(source for source in sources if source.place != place)][:places]
        sentence, problem = shorten(sentence, _LONGEST_SENTENCE), shorten(finding.detail, _LONGEST_SENTENCE)
        faults.append(Fault(*heading, sentence, problem, sources, finding.correct_pn or "", finding.replacement or ""))
    return faults


def _is_part(part: str, text: str) -> bool:
    return " ".join(part.strip("… ").split()) in text
