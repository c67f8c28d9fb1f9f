"""H1: a cited quote must be word for word in its paragraph."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memex_harness.evidence.cited import cited_paragraphs, text_of
from memex_harness.evidence.corpus import Corpus
from memex_harness.evidence.coverage import coverage
from memex_harness.evidence.locate import Placing, place_in, places_elsewhere
from memex_harness.evidence.passage import passage_of
from memex_harness.evidence.query import Query, Statement
from memex_harness.evidence.quotes import QuoteText
from memex_harness.findings import Finding
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.quote_findings import QuoteFindings
from memex_harness.scanners.quote_kinds import inner_quotes, is_asserted, is_distinct, is_worth_checking
from memex_harness.text.negation import negations
from memex_harness.wiki.claims import Claim, Quote
from memex_harness.wiki.page import Page

# A reworded quote is sent to another paragraph only if it is this close to it.
_CLOSE = 0.8


class CitationScanner:
    name = "citation"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for claim in page.claims:
            if evidence.corpus and (quotes := list(filter(is_worth_checking, claim.quotes))):
                yield from _Citation(page, claim, evidence.corpus).check(quotes)


class _Citation:
    def __init__(self, page: Page, claim: Claim, corpus: Corpus) -> None:
        self.page, self.claim, self.corpus = page, claim, corpus
        self.cited = cited_paragraphs(claim, corpus)

    def check(self, quotes: list[Quote]) -> Iterator[Finding]:
        placed = [placed for quote in quotes for placed in self._place(quote)]
        is_needed = len(self.claim.pns) > 1 or any(placing.comparison.is_near for _, _, placing in placed)
        for quote, text, placing in placed:
            if finding := self._judge(quote, text, placing, is_needed):
                is_needed |= finding.correct_pn is not None
                yield finding

    def _place(self, quote: Quote) -> list[tuple[Quote, QuoteText, Placing]]:
        text = QuoteText(quote.text, self.corpus.frequency)
        placing = place_in(text, self.cited, self.corpus)
        if quote.kind == "blockquote" and not placing.comparison.is_verbatim and _has_own_frame(quote, placing):
            if inner := inner_quotes(quote):
                return [placed for part in inner for placed in self._place(part)]
            if unlabelled := text.without_label():
                return [(quote, unlabelled, place_in(unlabelled, self.cited, self.corpus))]
        return [(quote, text, placing)]

    def _judge(self, quote: Quote, text: QuoteText, placing: Placing, is_needed: bool) -> Finding | None:
        """`is_needed` says that the cited PN must stay, whatever is found about this quote."""
        report, here = QuoteFindings(self.page, self.claim, quote, self.cited), placing.comparison
        if here.is_verbatim:
            is_cut = here.follows_negation and is_asserted(quote) and not negations(quote.before[-40:])
            return report.near_match(_from_negation(placing)) if is_cut else None
        if here.is_near and here.effect == "harmless":
            return report.near_match(placing)
        if quote.text in self.corpus.headings:
            return None
        places = places_elsewhere(text, self.corpus)
        there = places[0].comparison
        is_close_there = there.similarity >= _CLOSE and is_distinct(quote)
        if here.is_near and not (is_close_there and there.similarity >= here.similarity + 0.2):
            return report.near_match(placing)
        is_there = there.is_verbatim or (there.effect == "harmless" and (is_close_there or there.similarity == 1))
        if is_there and (is_asserted(quote) or len(places) == 1):
            return report.wrong_pn(places, bool(self.cited) and (is_needed or self._backs_the_rest(quote)))
        if is_close_there and not is_there:
            return report.near_match(places[0])
        return report.fabricated() if is_asserted(quote) else None

    def _backs_the_rest(self, quote: Quote) -> bool:
        """Whether the cited paragraph is needed for the claim's other words."""
        rest = Query(Statement(self.claim.text.replace(" ".join(quote.text.split()), " ")), self.corpus)
        held = rest.share_in(passage_of(text_of(self.cited)).terms)
        return quote.kind == "inline_quote" and held >= 0.4 and held * rest.size >= 2


def _has_own_frame(quote: Quote, placing: Placing) -> bool:
    """Whether the blockquote's first words may be the page's own, as in `> Hale says: "…"`."""
    opening = re.split('[:：“「"]', quote.text, maxsplit=1)[0]
    return not placing.comparison.is_near or (coverage(opening, placing.wording[: len(opening) + 4]) or 0) < 0.5


def _from_negation(placing: Placing) -> Placing:
    """The placing, widened to the negation that the quote starts just after."""
    passage = text_of(placing.paragraphs)
    before = passage[: passage.find(placing.wording)][-40:]
    dropped = before[max((start for start, _ in negations(before)), default=len(before)) :]
    wording = dropped + placing.wording
    comparison = replace(placing.comparison, effect="negation", parts=(wording,), differences=(("", dropped),))
    return Placing(placing.paragraphs, comparison, wording)
