"""H1: a cited quote must be word for word in its paragraph."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memex_harness.evidence.changes import Effect
from memex_harness.evidence.cited import cited_paragraphs, text_of
from memex_harness.evidence.corpus import Corpus, Paragraph
from memex_harness.evidence.coverage import coverage
from memex_harness.evidence.locate import Placing, place_in, places_elsewhere
from memex_harness.evidence.passage import passage_of
from memex_harness.evidence.query import Query, Statement
from memex_harness.evidence.quotes import QuoteText
from memex_harness.evidence.wording import Wording
from memex_harness.findings import Edit, Finding, IssueType
from memex_harness.scanners.base import Evidence
from memex_harness.scanners.repairs import cite_instead
from memex_harness.text.language import say
from memex_harness.text.negation import negations
from memex_harness.text.normalise import shorten, size_in_words
from memex_harness.text.sentences import quotation_spans
from memex_harness.wiki.claims import Claim, Quote
from memex_harness.wiki.page import Page

_SAYS = re.compile(
    r"(?:[:：]|(?<![小学传假游据来])说|(?<![知街渠轨通味])道|[曰云喊]"
    r"|\b(?:says?|said|writes?|wrote|repl(?:y|ies|ied)|crie[sd]|ask(?:s|ed)|answer(?:s|ed)|declare[sd]"
    r"|exclaim(?:s|ed)|reads?))[\s,，]*(?:that\s*)?$"
)
_NAMES_A_TERM = re.compile(
    r"(?:所谓的?|[称叫](?:之?[为作做])|题为|名为|第.{1,4}[章回节篇]|\b(?:so-called|called|named|titled|entitled|known as|termed"
    r"|chapter \w+))[\s,，:：]*$",
    re.IGNORECASE,
)
# Marked words shorter than this, and not given as speech, are a term or a scare quote.
_SHORTEST_QUOTE = 4
# From this length, marked words are a quotation however they are brought in.
_SURELY_A_QUOTE = 9
# A reworded quote is sent to another paragraph only if it is this close to it.
_CLOSE_ELSEWHERE = 0.8

_DIFFERS: dict[Effect, tuple[str, str]] = {
    "harmless": ("The quote differs from {pn} without changing the sense", "引文与 {pn} 原文略有出入，意思未变"),
    "wording": ("The quote changes the wording of {pn}", "引文改动了 {pn} 的原文"),
    "number": ("The quote changes a number in {pn}", "引文改动了 {pn} 原文的数字"),
    "negation": ("The quote adds or drops a negation of {pn}", "引文增删了 {pn} 原文的否定词"),
}


class CitationScanner:
    name = "citation"

    def scan(self, page: Page, evidence: Evidence) -> Iterator[Finding]:
        for claim in page.claims:
            if evidence.corpus and claim.quotes:
                yield from _Quotes(page, claim, evidence.corpus).findings()


def is_asserted(quote: Quote) -> bool:
    """Whether the page gives these as the source's own words."""
    if quote.kind == "blockquote":
        return True
    if _NAMES_A_TERM.search(quote.before[-20:]):
        return False
    size = size_in_words(quote.text)
    is_sentence = quote.text[-1] in "。！？!?"
    is_speech = bool(_SAYS.search(quote.before[-20:])) and (is_sentence or size >= _SHORTEST_QUOTE)
    return is_speech or size >= _SURELY_A_QUOTE or (is_sentence and size >= _SHORTEST_QUOTE)


class _Quotes:
    """The quotes of one claim."""

    def __init__(self, page: Page, claim: Claim, corpus: Corpus) -> None:
        self.page, self.claim, self.corpus = page, claim, corpus
        self.cited = cited_paragraphs(claim, corpus)

    def findings(self) -> Iterator[Finding]:
        placed = [placed for quote in self.claim.quotes if _is_checked(quote) for placed in self._place(quote)]
        keep_cited = any(placing.comparison.is_near for _, _, placing in placed)
        for quote, text, placing in placed:
            if finding := self._check(quote, text, placing, keep_cited):
                keep_cited |= finding.correct_pn is not None
                yield finding

    def _backs_the_rest(self, quote: Quote) -> bool:
        """Whether the cited paragraph is needed for the claim's other words."""
        rest = Query(Statement(self.claim.text.replace(" ".join(quote.text.split()), " ")), self.corpus)
        held = rest.share_in(passage_of(text_of(self.cited)).terms)
        return quote.kind == "inline_quote" and held >= 0.4 and held * rest.size >= 2

    def _text(self, words: str) -> QuoteText:
        return QuoteText(words, self.corpus.frequency)

    def _place(self, quote: Quote) -> list[tuple[Quote, QuoteText, Placing]]:
        text = self._text(quote.text)
        placing = place_in(text, self.cited, self.corpus)
        if quote.kind == "blockquote" and not placing.comparison.is_verbatim and self._has_own_frame(quote, placing):
            if inner := _inner_quotes(quote):
                return [placed for part in inner for placed in self._place(part)]
            if unlabelled := text.without_label():
                return [(quote, unlabelled, place_in(unlabelled, self.cited, self.corpus))]
        return [(quote, text, placing)]

    def _has_own_frame(self, quote: Quote, placing: Placing) -> bool:
        """Whether the blockquote's first words may be the page's own, as in `> Hale says: "…"`."""
        opening = re.split('[:：“「"]', quote.text, maxsplit=1)[0]
        return not placing.comparison.is_near or (coverage(opening, placing.wording[: len(opening) + 4]) or 0) < 0.5

    def _check(self, quote: Quote, text: QuoteText, placing: Placing, keep_cited: bool) -> Finding | None:
        here = placing.comparison
        if here.is_verbatim:
            if here.follows_negation and is_asserted(quote) and not negations(quote.before[-40:]):
                return self._cut_from_negation(quote, placing)
            return None
        if here.is_near and here.effect == "harmless":
            return self._near_match(quote, placing)
        if any(text.find_verbatim(Wording(heading)) for heading in self.corpus.headings if quote.text[:2] in heading):
            return None
        asserted = is_asserted(quote)
        places = places_elsewhere(text, self.corpus)
        there = places[0].comparison
        is_distinct = size_in_words(quote.text) >= _SURELY_A_QUOTE
        if here.is_near and not (there.is_verbatim and is_distinct and here.similarity < _CLOSE_ELSEWHERE):
            is_better_there = there.similarity >= max(_CLOSE_ELSEWHERE, here.similarity + 0.2) and is_distinct
            if not is_better_there:
                is_loose = not asserted and here.effect == "wording"
                return self._near_match(quote, placing, is_loose)
        if there.is_verbatim or (there.similarity == 1 and there.effect == "harmless"):
            return self._wrong_pn(quote, places, keep_cited) if asserted or len(places) == 1 else None
        if there.similarity >= _CLOSE_ELSEWHERE and is_distinct:
            if there.effect == "harmless":
                return self._wrong_pn(quote, places, keep_cited)
            return replace(self._near_match(quote, places[0]), correct_pn=places[0].paragraphs[0].pn)
        return self._fabricated(quote) if asserted else None

    def _finding(self, quote: Quote, issue_type: str, en: str, zh: str) -> Finding:
        is_block = quote.kind == "blockquote"
        return Finding(
            page=self.page.slug,
            issue_type=issue_type,
            severity="critical" if issue_type == IssueType.FABRICATED_QUOTE else "warning",
            line_no=self.page.line_no(quote.span[0] if is_block else self.claim.citations[0].span[0]),
            content=quote.text,
            detail=say(self.page.language, en=en, zh=zh),
            cited_pn=self.claim.cited_pn,
            quote_type=quote.kind,
            coverage=coverage(quote.text, text_of(self.cited)),
            span=quote.span,
        )

    def _near_match(self, quote: Quote, placing: Placing, is_loose: bool = False) -> Finding:
        comparison, pn = placing.comparison, placing.paragraphs[0].pn
        en, zh = (template.format(pn=pn) for template in _DIFFERS[comparison.effect])
        shown = [(shorten(ours, 30) or "∅", shorten(theirs, 30) or "∅") for ours, theirs in comparison.differences[:3]]
        changes = "; ".join(f"{ours} → {theirs}" for ours, theirs in shown)
        replacement = say(self.page.language, en=" ... ", zh="……").join(comparison.parts)
        replacement = " ".join(_with_ends_of(quote.text, replacement).split())
        finding = self._finding(
            quote,
            IssueType.NEAR_MATCH,
            en=f"{en}{f' ({changes})' * bool(shown)}; use the source's wording.",
            zh=f"{zh}{f'（{changes}）' * bool(shown)}，请改回原文。",
        )
        # Markup or quotation marks within the quote may pair with those outside it; such a quote is left to the butler.
        is_plain = self.page.text[slice(*quote.span)] == quote.text
        is_plain &= quote.kind == "blockquote" or not re.search('["“”「」『』]', replacement)
        # A changed word at an inline quote's end was fitted to the sentence around it, which would no longer read.
        ends = {*quote.text.split()[:1], *quote.text.rstrip(".,;:!?").split()[-1:]}
        is_fitted = quote.kind == "inline_quote" and any(ends & set(ours.split()) for ours, _ in comparison.differences)
        is_plain &= (
            comparison.effect != "harmless"
            and not (is_fitted and comparison.effect == "wording")
            and "[" not in quote.text
        )
        return replace(
            finding,
            severity="info" if comparison.effect == "harmless" or is_loose else "warning",
            replacement=replacement,
            evidence=placing.wording,
            confidence=round(comparison.similarity, 3),
            edit=Edit(*quote.span, _escaped(replacement), certain=False) if is_plain else None,
        )

    def _cut_from_negation(self, quote: Quote, placing: Placing) -> Finding:
        passage = text_of(placing.paragraphs)
        at = passage.find(placing.wording)
        start = max(start for start, _ in [(at, at), *negations(passage[:at])] if start < at or not at)
        wording = passage[start:at] + placing.wording
        comparison = replace(
            placing.comparison, effect="negation", parts=(wording,), differences=(("", passage[start:at]),)
        )
        return self._near_match(quote, Placing(placing.paragraphs, comparison, wording))

    def _wrong_pn(self, quote: Quote, places: list[Placing], keep_cited: bool) -> Finding:
        chapters = {paragraph.chapter for paragraph in self.cited}
        likely = [place for place in places if place.paragraphs[0].chapter in chapters] or places
        pns = [place.paragraphs[0].pn for place in likely]
        if len(pns) > 1:
            listed = ", ".join(pns[:5])
            finding = self._finding(
                quote,
                IssueType.WRONG_PN,
                en=f"The quote is not in the cited paragraph but in several others ({listed}); cite the one meant.",
                zh=f"引文不在所引段落，而见于另外几段（{listed}），请改引所指的一段。",
            )
            return replace(finding, evidence=likely[0].wording)
        keep_cited = bool(self.cited) and (keep_cited or len(self.claim.pns) > 1 or self._backs_the_rest(quote))
        how = "as well" if keep_cited else "instead"
        finding = self._finding(
            quote,
            IssueType.WRONG_PN,
            en=f"The quote is not in the cited paragraph but in {pns[0]}; cite that {how}.",
            zh=f"引文不在所引段落，而在 {pns[0]}，请{'补' if keep_cited else '改'}引该段。",
        )
        certain = len(places) == 1 and places[0].comparison.is_verbatim and is_asserted(quote)
        edit = cite_instead(self.page, self.claim, pns[0], certain, keep_cited)
        return replace(finding, correct_pn=pns[0], evidence=likely[0].wording, edit=edit)

    def _fabricated(self, quote: Quote) -> Finding:
        finding = self._finding(
            quote,
            IssueType.FABRICATED_QUOTE,
            en="The source has no such words; quote what it does say, or drop the quotation.",
            zh="原文中没有这段话，请改引真实原文，或删去这处引文。",
        )
        return replace(finding, evidence=_opening_of(self.cited))


def _is_checked(quote: Quote) -> bool:
    return size_in_words(quote.text) >= _SHORTEST_QUOTE or is_asserted(quote)


def _inner_quotes(quote: Quote) -> list[Quote]:
    """The marked quotations of a blockquote, if they are most of it."""
    spans = quotation_spans(quote.text)
    inner = [quote.text[start + 1 : end - 1] for start, end in spans]
    if 2 * sum(map(len, inner)) < len(quote.text):
        return []
    return [replace(quote, text=text) for text in inner if size_in_words(text)]


def _with_ends_of(quote: str, wording: str) -> str:
    """The wording, closed by the quote's own final punctuation."""
    ending = re.search(r"[。！？，.!?,…]*\Z", quote[-8:])
    return wording + (ending[0] if ending and not re.search(r"[。！？.!?]\W\Z", wording) else "")


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<|])", r"\\\1", text)


def _opening_of(paragraphs: list[Paragraph]) -> str:
    return shorten(text_of(paragraphs), 300)
