"""One finding as the report shows it: the page's words beside the source's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from memex_harness.audit.repair import Repair
from memex_harness.findings import Finding, IssueType
from memex_harness.formats.base import WikiFormat
from memex_harness.index.corpus import Paragraph
from memex_harness.output.html.highlights import (
    Marked,
    differences,
    lacking,
    marked,
    out_of_phrase,
    part_of,
    places_of,
    shared,
)
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.text.excerpts import excerpt_spans, telling_terms, word_start
from memex_harness.text.language import has_han
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, shorten
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span
from memex_harness.text.terms import terms

# In English characters; Chinese says as much in two fifths of them.
_SHOWN_WHOLE, _CONTEXT = 800, 160
_LONGEST_CLAIM, _LONGEST_REST = 3000, 4000
_MOST_PARAGRAPHS = 6
_ABOUT_NUMBERS = {IssueType.WRONG_NUMBER, IssueType.WRONG_DATE}
_ABOUT_ALL_THE_WORDS = {IssueType.NOT_IN_CORPUS, IssueType.UNCERTAIN, IssueType.WRONG_PN, IssueType.UNBACKED_CLAIM}
_SPACE = re.compile(r"\s{2,}|[^\S \n]")


@dataclass(frozen=True)
class Excerpt:
    shown: Marked
    # The rest of its paragraph, which a click unfolds.
    before: Marked = field(default_factory=list)
    after: Marked = field(default_factory=list)
    place: str = ""


@dataclass(frozen=True)
class Panel:
    role: Literal["page", "cited", "suggested", "evidence", "corrected"]
    excerpts: list[Excerpt]
    # How many more paragraphs the citation names.
    omitted: int = 0


@dataclass(frozen=True)
class Card:
    finding: Finding
    panels: list[Panel]
    # What `fix` does about it, and the text as it will then be.
    repair: Repair | None
    repaired: Marked


def card_of(page: ScannedPage, finding: Finding, wiki: WikiFormat, repair: Repair | None) -> Card:
    panels = _malformed(page, finding, repair) if finding.issue_type == IssueType.FORMAT_ERROR else None
    repaired: Marked = [(_tail(repair.before), ""), (repair.new, "ins"), (_head(repair.after), "")] if repair else []
    return Card(finding, panels or _compared(page, finding, wiki), repair, repaired)


def _compared(page: ScannedPage, finding: Finding, wiki: WikiFormat) -> list[Panel]:
    claim = shorten(finding.content or page.text[slice(*page.line_span(finding.line_no))], _LONGEST_CLAIM)
    evidence = shorten(finding.evidence, _LONGEST_CLAIM)
    cited, suggested = (wiki.paragraphs_at(place) if place else [] for place in (finding.cited_pn, finding.correct_pn))
    source = " ".join(paragraph.text for paragraph in cited) or evidence
    panels = [Panel("page", [Excerpt(marked(claim, "del", _at_fault(finding, claim, source)))])]
    if cited:
        panels.append(_panel("cited", cited, finding, claim, "" if suggested else evidence))
    if suggested:
        panels.append(_panel("suggested", suggested, finding, claim, evidence))
    elif evidence and evidence != claim and not _is_shown_by(cited, finding, evidence):
        panels.append(Panel("evidence", [_excerpt(Paragraph("", evidence), finding, claim, evidence)]))
    return panels


def _is_shown_by(cited: Sequence[Paragraph], finding: Finding, evidence: str) -> bool:
    if finding.issue_type not in (IssueType.WRONG_PN, IssueType.NEAR_MATCH):
        return bool(cited)
    return any(_place_of(evidence, _spaced(paragraph.text)) for paragraph in cited)


def _malformed(page: ScannedPage, finding: Finding, repair: Repair | None) -> list[Panel]:
    span = page.span_of(finding)
    before = _tail(page.text[page.line_span(page.position(span[0])[0])[0] : span[0]]) if span else ""
    panels = [Panel("page", [Excerpt([(before, ""), (finding.content, "del")])])]
    if finding.replacement and not repair:
        panels.append(Panel("corrected", [Excerpt([(before, ""), (finding.replacement, "ins")])]))
    return panels


def _at_fault(finding: Finding, claim: str, source: str) -> list[Span]:
    if finding.issue_type == IssueType.NEAR_MATCH:
        return differences(claim, shorten(finding.evidence, _LONGEST_CLAIM))[0]
    if finding.quote_type and finding.issue_type in (IssueType.FABRICATED_QUOTE, IssueType.WRONG_PN):
        return out_of_phrase(claim, source)
    if finding.issue_type == IssueType.REVERSED_NEGATION:
        return negations(claim)
    if finding.missing and finding.issue_type not in _ABOUT_ALL_THE_WORDS:
        return places_of(finding.missing, claim)
    return lacking(claim, source) if source else []


def _panel(
    role: Literal["cited", "suggested"], paragraphs: Sequence[Paragraph], finding: Finding, claim: str, evidence: str
) -> Panel:
    """Of many paragraphs, those that have most of the claim's words."""
    kept = list(range(len(paragraphs)))
    if len(paragraphs) > _MOST_PARAGRAPHS:
        wanted = telling_terms(claim)
        kept = sorted(sorted(kept, key=lambda at: -len(wanted & terms(paragraphs[at].text)))[:_MOST_PARAGRAPHS])
    excerpts = [_excerpt(paragraphs[at], finding, claim, evidence) for at in kept]
    return Panel(role, excerpts, len(paragraphs) - len(excerpts))


def _excerpt(paragraph: Paragraph, finding: Finding, claim: str, evidence: str) -> Excerpt:
    """`evidence` is what the scanner picked out, which is never folded away."""
    text = _spaced(paragraph.text)
    picked = _place_of(evidence, text)
    spans = excerpt_spans(text, evidence if picked else claim, _SHOWN_WHOLE)
    start, end = min([*spans, picked or spans[0]])[0], max(end for _, end in [*spans, picked or spans[0]])
    low, high = max(0, start - _LONGEST_REST), min(len(text), end + _LONGEST_REST)
    instead = _instead(finding, claim, text[slice(*picked)]) if picked else []
    if picked and instead:
        runs = marked(text, "ins", [(picked[0] + first, picked[0] + last) for first, last in instead])
    else:
        runs = marked(text, "mark", [(low + first, low + last) for first, last in shared(text[low:high], claim)])
    cut: Marked = [("…", "")]
    before, after = cut * (low > 0) + part_of(runs, low, start), part_of(runs, end, high) + cut * (high < len(text))
    return Excerpt(part_of(runs, start, end), before, after, paragraph.pn)


def _instead(finding: Finding, claim: str, evidence: str) -> list[Span]:
    """What the source has in place of the words at fault."""
    if finding.issue_type == IssueType.NEAR_MATCH:
        return differences(claim, evidence)[1]
    if finding.issue_type in _ABOUT_NUMBERS:
        stated = {numeral.values for numeral in numerals(fold(claim))}
        return [(other.start, other.end) for other in numerals(fold(evidence)) if other.values not in stated]
    return negations(evidence) if finding.issue_type == IssueType.REVERSED_NEGATION else []


def _spaced(text: str) -> str:
    """Line breaks stay, since they hold a table or a list together."""
    return _SPACE.sub(lambda space: "\n" if "\n" in space[0] else " ", text.strip())


def _place_of(evidence: str, text: str) -> Span | None:
    wanted = evidence.strip("…")
    at = text.replace("\n", " ").find(wanted) if wanted else -1
    return (at, at + len(wanted)) if at >= 0 else None


def _scaled(length: int, text: str) -> int:
    return length * 2 // 5 if has_han(text) else length


def _tail(text: str) -> str:
    start = word_start(text, len(text) - _scaled(_CONTEXT, text))
    return f"…{text[start:]}" if start > 0 else text


def _head(text: str) -> str:
    end = word_start(text, _scaled(_CONTEXT, text))
    return f"{text[:end]}…" if end < len(text) else text
