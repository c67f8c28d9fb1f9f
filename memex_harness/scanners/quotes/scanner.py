"""A cited quote must be word for word in its paragraph."""

from collections.abc import Iterator
from dataclasses import replace

from memex_harness.errors import HarnessError
from memex_harness.findings import Finding
from memex_harness.formats.claims import Quote, SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import text_of
from memex_harness.index.passage import passage_of
from memex_harness.index.weighted_terms import Statement, WeightedTerms
from memex_harness.limits import QUOTE_CHARACTERS
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.quotes.comparison import QuoteText
from memex_harness.scanners.quotes.findings import QuoteFindings
from memex_harness.scanners.quotes.frames import is_tampered, quoted_parts
from memex_harness.scanners.quotes.kinds import is_asserted, is_distinct, is_worth_checking
from memex_harness.scanners.quotes.locate import Placing, place_in, places_elsewhere
from memex_harness.text.negation import negations
from memex_harness.text.normalise import units

# A reworded quote is sent to another paragraph only if it is this close to it.
_CLOSE = 0.8


class CitationScanner:
    name = "citation"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for sourced in evidence.claims:
            if quotes := list(filter(is_worth_checking, sourced.claim.quotes)):
                yield from _Citation(page, sourced).check(quotes)


class _Citation:
    def __init__(self, page: Page, sourced: SourcedClaim) -> None:
        self.page, self.claim, self.corpus, self.cited = page, sourced.claim, sourced.corpus, sourced.paragraphs

    def check(self, quotes: list[Quote]) -> Iterator[Finding]:
        placed = list(map(self._place, quotes))
        is_needed = len(self.claim.pns) > 1 or any(placing.comparison.is_near for _, _, placing in placed)
        for quote, text, placing in placed:
            if finding := self._judge(quote, text, placing, is_needed):
                is_needed |= finding.correct_pn is not None
                yield finding

    def _place(self, quote: Quote) -> tuple[Quote, QuoteText, Placing]:
        """A blockquote that is not the source's as a whole is read again without the page's own words."""
        text, placing = self._fit(quote.text)
        if quote.kind != "blockquote" or placing.comparison.is_verbatim:
            return quote, text, placing
        parts = quoted_parts(quote, lambda line: self._fit(line)[1].comparison.is_near)
        words = [part.text for part in parts]
        if len(parts) == 1 and units(words[0]) == units(quote.text):
            return quote, text, placing
        if not parts or ("\n" not in quote.text and is_tampered(placing.comparison, parts)):
            return quote, text, placing
        # Moved whole to another PN, it is best found whole.
        if not placing.comparison.is_near and places_elsewhere(text, self.corpus)[0].comparison.is_verbatim:
            return quote, text, placing
        return replace(quote, text=" … ".join(words)), *self._fit("\n…".join(words))

    def _fit(self, words: str) -> tuple[QuoteText, Placing]:
        if len(words) > QUOTE_CHARACTERS:
            line_no = self.page.line_no(self.claim.span[0])
            raise HarnessError(f"the quote at line {line_no} is longer than {QUOTE_CHARACTERS:,} characters")
        text = QuoteText(words, self.corpus.frequency)
        return text, place_in(text, self.cited, self.corpus)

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
        is_there = there.is_verbatim or (there.effect == "harmless" and there.similarity >= _CLOSE)
        if is_there and (is_asserted(quote) or len(places) == 1):
            return report.wrong_pn(places, bool(self.cited) and (is_needed or self._backs_the_rest(quote)))
        if is_close_there and not is_there:
            return report.near_match(places[0])
        return report.fabricated() if is_asserted(quote) else None

    def _backs_the_rest(self, quote: Quote) -> bool:
        """Whether the cited paragraph is needed for the claim's other words."""
        rest = WeightedTerms(Statement(self.claim.text.replace(" ".join(quote.text.split()), " ")), self.corpus)
        held = rest.share_in(passage_of(text_of(self.cited)).terms)
        return quote.kind == "inline_quote" and held >= 0.4 and held * rest.size >= 2


def _from_negation(placing: Placing) -> Placing:
    """The placing, widened to the negation that the quote starts just after."""
    passage = text_of(placing.paragraphs)
    before = passage[: passage.find(placing.wording)][-40:]
    dropped = before[max((start for start, _ in negations(before)), default=len(before)) :]
    wording = dropped + placing.wording
    comparison = replace(placing.comparison, effect="negation", parts=(wording,), differences=(("", dropped),))
    return Placing(placing.paragraphs, comparison, wording)
