"""H2: a claim's numbers and negations must be its evidence's."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.findings import Finding, IssueType
from memex_harness.formats.cited import text_of, with_neighbours
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.scanners.assessed import standing_claims
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.claim_findings import claim_finding
from memex_harness.scoring.features import NEIGHBOURS
from memex_harness.scoring.scorer import Support
from memex_harness.text.normalise import shorten
from memex_harness.text.numerals import may_hold_number
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity_comparison import TIMES, Mismatch, mismatches
from memex_harness.text.reversal import reversed_clause


class FactScanner:
    name = "facts"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for claim, support in standing_claims(page, evidence):
            if wrong := [found for found in wrong_numbers(page, support) if found.stated.kind not in TIMES]:
                yield number_finding(page, claim, support, wrong, IssueType.WRONG_NUMBER)
            elif reversal := reversed_clause(claim.own_words, support.sentence):
                yield _reversal_finding(page, claim, support, *reversal)


def wrong_numbers(page: Page, support: Support) -> list[Mismatch]:
    if not may_hold_number(support.query.units):
        return []
    passage = text_of(support.cited)
    if not any(mismatches(support.query.text, passage)):
        return []
    # A number in the name of the page's subject or of a work is no claim.
    named = support.corpus.headings.numbered_in(support.query.text)
    context = "\n".join([*page.names, *named, text_of(with_neighbours(support.cited, support.corpus, NEIGHBOURS))])
    return [found for found in mismatches(support.query.text, passage, context) if not _is_story_time(found, support)]


def _is_story_time(found: Mismatch, support: Support) -> bool:
    """A chapter gives its year once, and a paragraph with no year of its own is taken to be in it."""
    if found.stated.kind != "year" or any(given.kind == "year" for given in quantities(text_of(support.cited))):
        return False
    chapter = support.corpus.around(support.cited[0].position, len(support.corpus))
    return any(at in chapter for at in support.corpus.holding(f"{found.stated.values[0]:g}").tolist())


def number_finding(page: Page, claim: Claim, support: Support, wrong: list[Mismatch], issue_type: str) -> Finding:
    passage = text_of(support.cited)
    stated = [found.stated.written for found in wrong]
    differing = next((found for found in wrong if found.given), None)
    if differing and differing.given:
        ours, theirs = differing.stated.written, differing.given.written
        en = f"The claim says {ours} where the cited paragraph says {theirs}; follow the source."
        zh = f"断言写的是 {ours}，所引段落写的是 {theirs}，请以原文为准。"
        sentences = support.measurement.passage.sentences
        sentence = next(sentence for sentence in [support.sentence, *sentences, passage] if theirs in sentence)
    else:
        en = f"The cited paragraph does not give {', '.join(stated)}; cite the one that does, or leave it out."
        zh = f"所引段落没有给出 {'、'.join(stated)}，请补引出处，或删去该数字。"
        sentence = support.sentence
    finding = claim_finding(page, claim, passage, issue_type, en=en, zh=zh)
    return replace(
        finding, evidence=shorten(sentence, 400), missing=tuple(stated), support=support.probability, confidence=0.9
    )


def _reversal_finding(page: Page, claim: Claim, support: Support, ours: str, theirs: str) -> Finding:
    ours, theirs = shorten(ours, 60), shorten(theirs, 60)
    finding = claim_finding(
        page,
        claim,
        text_of(support.cited),
        IssueType.REVERSED_NEGATION,
        en=f"The claim says “{ours}” where the cited paragraph says “{theirs}”; follow the source.",
        zh=f"断言说“{ours}”，所引段落说的却是“{theirs}”，请以原文为准。",
    )
    return replace(finding, evidence=shorten(support.sentence, 400), support=support.probability, confidence=0.9)
