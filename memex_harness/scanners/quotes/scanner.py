"""A quote must be word for word in the paragraph that it cites or, if it cites none, in its page's sources."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from memex_harness.errors import HarnessError
from memex_harness.findings import Finding
from memex_harness.formats.claims import Quote, SourcedClaim
from memex_harness.formats.markdown import parse_blocks
from memex_harness.formats.page import Page
from memex_harness.index.corpus import text_of
from memex_harness.index.passage import passage_of
from memex_harness.index.weighted_terms import Statement, WeightedTerms
from memex_harness.limits import QUOTE_CHARACTERS, QUOTE_ELISIONS
from memex_harness.regex import regex
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.quotes.changes import DOUBTFUL, FAULTS, SLIGHT, Effect, may_be_tidied
from memex_harness.scanners.quotes.comparison import SEPARATELY, QuoteDifference, QuoteText
from memex_harness.scanners.quotes.findings import QuoteFindings
from memex_harness.scanners.quotes.frames import is_tampered, quoted_parts
from memex_harness.scanners.quotes.kinds import (
    is_a_statement,
    is_asserted,
    is_distinct,
    is_worth_checking,
    stands_alone,
)
from memex_harness.scanners.quotes.locate import Placing, place_among, place_in, places_elsewhere
from memex_harness.text.formulas import has_formula
from memex_harness.text.language import is_foreign, language_of
from memex_harness.text.negation import negations
from memex_harness.text.normalise import has_words, size_in_words, units
from memex_harness.text.sentences import sentences
from memex_harness.tracing.claims import SoughtClaim, may_rest_on_more

# A reworded quote is sent to another paragraph only if it is this close to it.
_CLOSE = 0.8
# And only if it is this much closer to it than to the one cited.
_MUCH_CLOSER = 0.2
_CODE_BEFORE, _CODE_AFTER = regex(r"`[^`\n]+` *\Z"), regex(r" *`[^`\n]+`")
_LONGEST_CODE = 80
_ELISION, _QUOTATION_MARKS = regex(r"…+|\.{3,}|\n"), '"“”「」 '
_MOST_RUNS = 4
# In paragraphs on each side: where a quote's subject may be named.
_AROUND = 8
# In words. A shorter sentence of a quote is like some passage or other by chance.
_SHORTEST_PART = 5
# A source's language is told from so many paragraphs, of which this share must be in the quote's.
_SAMPLED, _LEAST_OWN = 20, 0.2
_Each = TypeVar("_Each")


class CitationScanner:
    name = "citation"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        checks = [_CitedQuotes(page, sourced) for sourced in evidence.claims if sourced.claim.quotes]
        for check in (*checks, *(_SoughtQuotes(page, sought) for sought in evidence.sought_quotes)):
            yield from check.findings()


class _CitedQuotes:
    """The quotes of a claim that names its paragraphs."""

    def __init__(self, page: Page, sourced: SourcedClaim) -> None:
        self.page, self.claim, self.corpus, self.cited = page, sourced.claim, sourced.corpus, sourced.paragraphs
        # The quote may stand in what is missing, so it cannot be called invented, or a misquote of another paragraph.
        self.lacks_evidence = bool(sourced.unknown)

    def findings(self) -> Iterator[Finding]:
        placed = list(map(self._place, filter(is_worth_checking, self.claim.quotes)))
        is_needed = len(self.claim.pns) > 1 or any(placing.comparison.is_near for _, _, placing in placed)
        for quote, text, placing in placed:
            if finding := self._judge(quote, text, placing, is_needed):
                is_needed |= finding.correct_pn is not None
                yield finding

    def _place(self, quote: Quote) -> tuple[Quote, QuoteText, Placing]:
        """A blockquote that is not the source's as a whole is read again without the page's own words."""
        text, placing = self._fit(self._with_code(quote))
        if quote.kind != "blockquote" or placing.comparison.is_verbatim:
            return quote, text, placing
        parts = quoted_parts(quote, lambda line: self._fit(line)[1].comparison.is_near)
        words = [part.text for part in parts]
        if len(parts) == 1 and units(words[0]) == units(quote.text):
            return quote, text, placing
        if not parts or ("\n" not in quote.text and is_tampered(text, placing, parts)):
            return quote, text, placing
        return replace(quote, text=" … ".join(words)), *self._fit(SEPARATELY.join(words))

    def _with_code(self, quote: Quote) -> str:
        """A quote's text has a space for each piece of `code`, lest that be read as a citation. Here it counts."""
        start, end = quote.span
        before = _CODE_BEFORE.search(self.page.text, max(0, start - _LONGEST_CODE), start)
        after = _CODE_AFTER.match(self.page.text, end, end + _LONGEST_CODE)
        start, end = before.start() if before else start, after.end() if after else end
        if "`" not in self.page.text[start:end]:
            return quote.text
        text = "\n".join(block.text for block in parse_blocks(self.page.text, start, end, keep_code=True))
        for citation in self.claim.citations:
            text = text.replace(citation.written, " ")
        return text

    def _fit(self, words: str) -> tuple[QuoteText, Placing]:
        if len(words) > QUOTE_CHARACTERS:
            line_no = self.page.line_no(self.claim.span[0])
            raise HarnessError(f"the quote at line {line_no} is longer than {QUOTE_CHARACTERS:,} characters")
        text = QuoteText(words, self.corpus.frequency)
        return text, self._placing_of(text)

    def _placing_of(self, text: QuoteText) -> Placing:
        return place_in(text, self.cited, self.corpus)

    def _report(self, quote: Quote, placing: Placing) -> QuoteFindings:
        return QuoteFindings(self.page, self.claim, quote, self.cited)

    def _judge(self, quote: Quote, text: QuoteText, placing: Placing, is_needed: bool) -> Finding | None:
        """`is_needed` says that the cited PN must stay, whatever is found about this quote."""
        report, here = self._report(quote, placing), placing.comparison
        is_cut = here.negation_before is not None and is_asserted(quote) and not negations(quote.before[-40:])
        if here.negation_before is not None and is_cut and here.is_near and here.effect not in FAULTS:
            # Around a phrase, the page's own sentence may do what the negation did, as "whether they could" does.
            effect: Effect = "negation" if stands_alone(quote) else "perhaps_harmless"
            return report.near_match(text, _from_negation(text, placing, here.negation_before, effect))
        if here.is_verbatim:
            return None
        if here.is_near and here.effect in SLIGHT:
            return report.near_match(text, placing)
        if quote.text in self.corpus.headings:
            return None
        if here.similarity + _MUCH_CLOSER > 1:
            return report.near_match(text, placing)
        return self._judge_far(report, text, placing, is_needed)

    def _judge_far(self, report: QuoteFindings, text: QuoteText, placing: Placing, is_needed: bool) -> Finding | None:
        """Of a quote that is far from its place, and may be nearer to another."""
        quote, here = report.quote, placing.comparison
        places = places_elsewhere(text, self.corpus)
        there = places[0].comparison
        is_close_there = there.similarity >= _CLOSE and is_distinct(quote)
        if here.is_near and not (is_close_there and there.similarity >= here.similarity + _MUCH_CLOSER):
            return report.near_match(text, placing)
        is_sound_there = there.effect in SLIGHT or (there.effect in DOUBTFUL and is_distinct(quote))
        is_there = there.is_verbatim or (is_sound_there and there.similarity >= _CLOSE)
        if is_there and (is_asserted(quote) or len(places) == 1):
            return report.wrong_pn(places, bool(self.cited) and (is_needed or self._backs_the_rest(quote)))
        if self.lacks_evidence:
            return None
        if is_close_there and not is_there:
            return report.near_match(text, places[0])
        return report.fabricated() if is_asserted(quote) else None

    def _backs_the_rest(self, quote: Quote) -> bool:
        """Whether the cited paragraph is needed for the claim's other words."""
        rest = WeightedTerms(Statement(self.claim.text.replace(" ".join(quote.text.split()), " ")), self.corpus)
        held = rest.share_in(passage_of(text_of(self.cited)).terms)
        return quote.kind == "inline_quote" and held >= 0.4 and held * rest.size >= 2


class _SoughtQuotes(_CitedQuotes):
    """The quotes of a claim that names no place, and so may stand anywhere in its sources."""

    def __init__(self, page: Page, sought: SoughtClaim) -> None:
        super().__init__(page, sought)
        self.grounds = sought.grounds
        self.sources, self.runs = sought.grounds.sources, [run for _, run in sought.places[:_MOST_RUNS]]

    def findings(self) -> Iterator[Finding]:
        for quote, text, placing in map(self._place, filter(is_worth_checking, self.claim.quotes)):
            whole = self._judge(quote, text, placing, is_needed=False)
            if whole and whole.rank:
                yield from self._of_its_parts(quote, whole, placing)
            elif whole and whole.doubt:
                yield whole

    def _of_its_parts(self, quote: Quote, whole: Finding, placing: Placing) -> list[Finding]:
        """Its sentences may come from several places, and only some of them be at fault."""
        parts = [part for piece in _ELISION.split(quote.text) for part in sentences(piece) if has_words(part)]
        if not 1 < len(parts) <= QUOTE_ELISIONS:
            return [whole]
        if not placing.comparison.is_near:
            parts = [part for part in parts if size_in_words(part) >= _SHORTEST_PART] or parts
        own = (replace(quote, text=part.strip(_QUOTATION_MARKS), before="") for part in parts)
        found = [self._judge(part, *self._fit(part.text), is_needed=False) for part in own]
        faults = [finding for finding in found if finding and finding.rank]
        is_one_fault = placing.comparison.similarity >= _CLOSE or {each and each.issue_type for each in found} == {
            whole.issue_type
        }
        return [whole] if faults and is_one_fault else faults

    def _placing_of(self, text: QuoteText) -> Placing:
        placing = place_among(text, self.runs, self.sources, self.corpus)
        # A page seldom names every source that it draws on.
        if placing.comparison.effect in FAULTS and self.sources and not self.claim.citations:
            other = place_among(text, [], None, self.corpus)
            if other.comparison.is_verbatim or (
                other.comparison.similarity >= _CLOSE and not placing.comparison.is_near
            ):
                placing = other
        if self._takes_a_reader(text, placing):
            return replace(placing, comparison=replace(placing.comparison, effect="perhaps_harmless"))
        return placing

    def _takes_a_reader(self, text: QuoteText, placing: Placing) -> bool:
        """Only a reader can tell whether a quote that was tidied, or that holds a formula, keeps its sense."""
        fit = placing.comparison
        if fit.effect not in FAULTS or not fit.is_near:
            return False
        if has_formula(f"{text.text}\n{placing.passage}"):
            return True
        faults = [each for each in fit.differences if each.effect in FAULTS]
        if fit.effect not in ("wording", "number") or fit.effect not in (each.effect for each in faults):
            return False
        around = text_of(self.corpus.with_neighbours(placing.paragraphs, _AROUND))
        changes = ((text.text[slice(*each.ours)], placing.passage[slice(*each.theirs)]) for each in faults)
        return all(may_be_tidied(ours, theirs, around) for ours, theirs in changes)

    def _report(self, quote: Quote, placing: Placing) -> QuoteFindings:
        return QuoteFindings(self.page, self.claim, quote, placing.paragraphs)

    def _judge_far(self, report: QuoteFindings, text: QuoteText, placing: Placing, is_needed: bool) -> Finding | None:
        if self._may_be_translated(text.text, placing.passage):
            return None
        if placing.comparison.is_near:
            return report.near_match(text, placing)
        is_given = is_a_statement(report.quote) and (is_asserted(report.quote) or not self.claim.citations)
        is_proven = is_given and not may_rest_on_more(self.page.text, self.grounds, self.corpus)
        return report.fabricated() if is_proven else None

    def _may_be_translated(self, words: str, closest: str) -> bool:
        """Whether the closest passage, or nearly all of one of the sources, is in another language."""
        corpus, language = self.corpus, language_of(words)
        if closest and language_of(closest) != language:
            return True
        for source in _spread(self.sources or corpus.chapters):
            texts = [corpus[at].text for at in _spread(corpus.positions_of(source))]
            own = sum(len(text) for text in texts if language_of(text) == language)
            if own < _LEAST_OWN * sum(map(len, texts)) or is_foreign(" ".join(texts)):
                return True
        return is_foreign(words)


def _spread(items: Sequence[_Each]) -> Sequence[_Each]:
    return items[:: len(items) // _SAMPLED + 1]


def _from_negation(text: QuoteText, placing: Placing, negation: int, effect: Effect) -> Placing:
    """The placing, widened to the negation that the quote starts just after."""
    comparison = placing.comparison
    start, end = comparison.span
    dropped = len(placing.passage[negation:start].rstrip())
    opening = QuoteDifference(effect, (text.start, text.start), (negation, negation + dropped), opens=True)
    widened = replace(comparison, effect=effect, span=(negation, end), differences=(opening, *comparison.differences))
    return replace(placing, comparison=widened)
