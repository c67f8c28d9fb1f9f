"""One finding as the report shows it: the page's words beside the source's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from memex_harness.findings import Finding, IssueType
from memex_harness.output.excerpts import nearest_part, word_start
from memex_harness.output.html.highlights import Marked, differences, lacking, marked, out_of_phrase, places_of, shared
from memex_harness.output.scanned_page import ScannedPage
from memex_harness.text.language import has_han
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, shorten
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span

if TYPE_CHECKING:
    from memex_harness.index.corpus import Corpus

# In English characters; Chinese says as much in two fifths of them.
_PASSAGE, _CONTEXT, _LONGEST_CLAIM = 420, 110, 3000
_MOST_PARAGRAPHS = 12
_ABOUT_NUMBERS = {IssueType.WRONG_NUMBER, IssueType.WRONG_DATE}
_ABOUT_ALL_THE_WORDS = {IssueType.NOT_IN_CORPUS, IssueType.UNCERTAIN, IssueType.WRONG_PN, IssueType.UNBACKED_CLAIM}


@dataclass(frozen=True)
class Excerpt:
    role: Literal["page", "cited", "suggested", "evidence", "corrected"]
    text: Marked
    pn: str = ""


@dataclass(frozen=True)
class Card:
    finding: Finding
    claim: Excerpt
    sources: list[Excerpt]


def card_of(page: ScannedPage, finding: Finding, corpus: "Corpus | None") -> Card:
    if finding.issue_type == IssueType.FORMAT_ERROR:
        return _malformed(page, finding)
    claim = shorten(finding.content or page.text[slice(*page.line_span(finding.line_no))], _LONGEST_CLAIM)
    evidence = shorten(finding.evidence, _LONGEST_CLAIM)
    cited = _paragraphs(finding.cited_pn, corpus)
    suggested = _paragraphs(finding.correct_pn or "", corpus)
    sources = []
    if cited:
        sources.append(
            Excerpt("cited", _source(finding, claim, cited, "" if suggested else evidence), finding.cited_pn)
        )
    if suggested:
        sources.append(Excerpt("suggested", _source(finding, claim, suggested, evidence), finding.correct_pn or ""))
    elif evidence and evidence != claim and (not cited or finding.issue_type == IssueType.WRONG_PN):
        sources.append(Excerpt("evidence", _source(finding, claim, evidence, evidence)))
    return Card(finding, Excerpt("page", marked(claim, "del", _at_fault(finding, claim, cited or evidence))), sources)


def _malformed(page: ScannedPage, finding: Finding) -> Card:
    span = page.span_of(finding)
    before = ""
    if span:
        line_start = page.line_span(page.position(span[0])[0])[0]
        before = _tail(page.text[line_start : span[0]])
    corrected = [Excerpt("corrected", [(before, ""), (finding.replacement, "ins")])] if finding.replacement else []
    return Card(finding, Excerpt("page", [(before, ""), (finding.content, "del")]), corrected)


def _paragraphs(pns: str, corpus: "Corpus | None") -> str:
    found = [corpus.get(pn) for pn in pns.split(",")[:_MOST_PARAGRAPHS] if pn] if corpus else []
    return " ".join(" ".join(paragraph.text for paragraph in found if paragraph).split())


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


def _source(finding: Finding, claim: str, paragraphs: str, evidence: str) -> Marked:
    """The part of the paragraphs that bears on the claim. `evidence` is what the scanner picked out of them."""
    if finding.issue_type == IssueType.NEAR_MATCH and evidence:
        before, found, after = paragraphs.partition(evidence)
        wording = marked(evidence, "ins", differences(claim, evidence)[1])
        return [(_tail(before), ""), *wording, (_head(after), "")] if found else wording
    pointed = finding.issue_type not in _ABOUT_ALL_THE_WORDS and finding.issue_type != IssueType.FABRICATED_QUOTE
    text = nearest_part(evidence if pointed and evidence else paragraphs, claim, _scaled(_PASSAGE, paragraphs))
    instead: list[Span] = []
    if finding.issue_type in _ABOUT_NUMBERS:
        stated = {numeral.values for numeral in numerals(fold(claim))}
        instead = [(other.start, other.end) for other in numerals(fold(text)) if other.values not in stated]
    elif finding.issue_type == IssueType.REVERSED_NEGATION:
        instead = negations(text)
    return marked(text, "ins", instead) if instead else marked(text, "mark", shared(text, claim))


def _scaled(length: int, text: str) -> int:
    return length * 2 // 5 if has_han(text) else length


def _tail(text: str) -> str:
    start = word_start(text, len(text) - _scaled(_CONTEXT, text))
    return f"…{text[start:]}" if start > 0 else text


def _head(text: str) -> str:
    end = word_start(text, _scaled(_CONTEXT, text))
    return f"{text[:end]}…" if end < len(text) else text
