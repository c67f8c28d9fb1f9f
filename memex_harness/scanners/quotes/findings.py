"""The findings about a quote, with their repairs."""

import re
from dataclasses import dataclass, replace

from rapidfuzz.distance import Postfix, Prefix

from memex_harness.findings import Edit, Finding, IssueType
from memex_harness.formats.claims import Claim, Quote
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Paragraph, text_of
from memex_harness.index.passage import coverage
from memex_harness.languages import Message
from memex_harness.scanners.findings import finding_at, uncertain
from memex_harness.scanners.quotes.changes import DOUBTFUL, FAULTS, SLIGHT
from memex_harness.scanners.quotes.comparison import QuoteText
from memex_harness.scanners.quotes.kinds import is_asserted
from memex_harness.scanners.quotes.locate import Placing
from memex_harness.scanners.quotes.proposal import faults_in, proposed_wording
from memex_harness.text.normalise import shorten

# In characters: how much of a long passage a judge is given on each side of the quote.
_JUDGED_AROUND = 1500


@dataclass(frozen=True)
class QuoteFindings:
    page: Page
    claim: Claim
    quote: Quote
    cited: list[Paragraph]

    def fabricated(self) -> Finding:
        """Its evidence is what the cited paragraphs, or the closest, say instead."""
        finding = self._finding(IssueType.FABRICATED_QUOTE, Message("quotes.FABRICATED"))
        return replace(finding, evidence=shorten(text_of(self.cited)[:1000], 300))

    def near_match(self, text: QuoteText, placing: Placing) -> Finding:
        """An issue if the quote is at fault, a question for the judge if it may be, and otherwise a remark."""
        comparison, pn = placing.comparison, placing.paragraphs[0].pn
        is_elsewhere = not any(paragraph in self.cited for paragraph in placing.paragraphs)
        is_slight = comparison.effect in SLIGHT or self._is_loose(placing)
        is_fault = comparison.effect in FAULTS and not is_slight
        # A quote that cites nothing is mostly a free digest, which a splice of the source's words would garble.
        replacement = proposed_wording(self.quote, text, placing) if is_fault and self.claim.citations else None
        advice = "USE_WORDING" if replacement else "QUOTE_AGAIN" if is_fault else "IF_CHANGED"
        changes = _listed(text, placing)
        message = Message(
            "quotes.DIFFERS",
            how=Message(f"quotes.{comparison.effect.upper()}", pn=pn),
            changes=changes and Message("quotes.CHANGES", changes=changes),
            advice="" if is_slight else Message(f"quotes.{advice}"),
            recite=Message("quotes.RECITE", pn=pn) if is_fault and is_elsewhere else "",
        )
        finding = replace(
            self._finding(IssueType.NEAR_MATCH, message),
            correct_pn=pn if is_elsewhere else None,
            replacement=replacement,
            evidence=placing.wording,
            confidence=round(comparison.similarity, 3),
            edit=self._edit(replacement) if replacement else None,
        )
        if is_slight:
            return replace(finding, severity="info")
        if comparison.effect in DOUBTFUL:
            start, end = comparison.span
            passage = placing.passage[max(0, start - _JUDGED_AROUND) : end + _JUDGED_AROUND]
            return uncertain(replace(finding, confidence=0.5), self.page, self.claim, passage)
        return finding

    def wrong_pn(self, places: list[Placing], keep_cited: bool) -> Finding:
        chapters = {paragraph.chapter for paragraph in self.cited}
        likely = [place for place in places if place.paragraphs[0].chapter in chapters] or places
        pn, *others = (place.paragraphs[0].pn for place in likely)
        if others:
            finding = self._finding(IssueType.WRONG_PN, Message("quotes.IN_SEVERAL", pns=[pn, *others[:4]]))
            return replace(finding, evidence=likely[0].wording)
        message = Message("quotes.ALSO_ELSEWHERE" if keep_cited else "quotes.ELSEWHERE", pn=pn)
        finding = self._finding(IssueType.WRONG_PN, message)
        certain = len(places) == 1 and places[0].comparison.is_verbatim and is_asserted(self.quote)
        edit = self.page.cite_instead(self.claim, pn, certain, keep_cited)
        return replace(finding, correct_pn=pn, evidence=likely[0].wording, edit=edit)

    def _finding(self, issue_type: str, message: Message) -> Finding:
        quote = self.quote
        return finding_at(
            self.page,
            quote.span[0] if quote.kind == "blockquote" else self.claim.offset,
            issue_type,
            quote.text,
            message,
            cited_pn=self.claim.cited_pn,
            quote_type=quote.kind,
            coverage=coverage(quote.text, text_of(self.cited)),
            span=quote.span,
        )

    def _is_loose(self, placing: Placing) -> bool:
        """A short phrase that the page does not give as a quotation may be only roughly like the source."""
        comparison = placing.comparison
        is_rough = comparison.effect == "wording" and comparison.similarity < 0.7
        return not is_asserted(self.quote) and (is_rough or comparison.effect in DOUBTFUL)

    def _edit(self, replacement: str) -> Edit | None:
        """Of the words that differ alone, so that the links and emphasis around them stay."""
        old, written = self.quote.text, self.page.text[slice(*self.quote.span)]
        same_start = Prefix.similarity(old, replacement)
        same_end = Postfix.similarity(old[same_start:], replacement[same_start:])
        new = _escaped(replacement[same_start : len(replacement) - same_end])
        at = same_start
        if written != old:
            # Found by the words around them, which must stand just once and with no markup among them.
            before = min(same_start, 2)
            wanted = old[same_start - before : len(old) - same_end + min(same_end, 2)]
            at = written.find(wanted) + before
            if written.count(wanted) != 1 or re.search(r"\[\[[^\]]*\Z|\]\([^)]*\Z", written[:at]):
                return None
        start = self.quote.span[0] + at
        return Edit(start, start + len(old) - same_start - same_end, new, certain=False)


def _listed(text: QuoteText, placing: Placing) -> str:
    """The first few differences of the most serious kind, each as the quote's words and the source's."""
    comparison = placing.comparison
    if comparison.effect in FAULTS:
        differences = faults_in(text, placing)
    else:
        differences = [each for each in comparison.differences if each.effect == comparison.effect]
    pairs = ((text.text[slice(*each.ours)], placing.passage[slice(*each.theirs)]) for each in differences[:3])
    return "; ".join(f"{shorten(ours, 30) or '∅'} → {shorten(theirs, 30) or '∅'}" for ours, theirs in pairs)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<|])", r"\\\1", text)
