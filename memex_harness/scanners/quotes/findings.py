"""The findings about a quote, with their repairs."""

import re
from dataclasses import dataclass, replace

from rapidfuzz.distance import Postfix, Prefix

from memex_harness.findings import Edit, Finding, IssueType
from memex_harness.formats.claims import Claim, Quote
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Paragraph, text_of
from memex_harness.index.passage import coverage
from memex_harness.scanners.findings import finding_at, uncertain
from memex_harness.scanners.quotes.changes import DOUBTFUL, FAULTS, SLIGHT, Effect
from memex_harness.scanners.quotes.comparison import SEPARATELY, QuoteText
from memex_harness.scanners.quotes.kinds import is_asserted, stands_alone
from memex_harness.scanners.quotes.locate import Placing
from memex_harness.scanners.quotes.proposal import faults_in, proposed_wording
from memex_harness.text.normalise import shorten

_DIFFERS: dict[Effect, tuple[str, str]] = {
    "mended": ("The quote corrects a misprint of {pn}", "引文改正了 {pn} 原文的错字"),
    "harmless": ("The quote differs from {pn} without changing the sense", "引文与 {pn} 原文略有出入，意思未变"),
    "perhaps_mended": (
        "The quote either corrects a misprint of {pn} or changes its wording",
        "引文与 {pn} 原文用字不同，可能是改正错字，也可能是改动原文",
    ),
    "perhaps_harmless": (
        "The quote differs from {pn}, which may change the sense",
        "引文与 {pn} 原文有出入，可能改变了原意",
    ),
    "wording": ("The quote changes the wording of {pn}", "引文改动了 {pn} 的原文"),
    "order": ("The quote gives the words of {pn} in another order", "引文颠倒了 {pn} 原文的先后顺序"),
    "number": ("The quote changes a number in {pn}", "引文改动了 {pn} 原文的数字"),
    "negation": ("The quote adds or drops a negation of {pn}", "引文增删了 {pn} 原文的否定词"),
}
_USE_WORDING = ("; use the wording given", "，请照给出的文字改正")
_QUOTE_AGAIN = (
    "; quote the source again without copying its misprints or footnote marks, or drop the quotation marks",
    "，请重新摘引（不要照抄原文的错字和注码），或改为转述",
)
_IF_CHANGED = (
    "; if the sense is changed, quote the source again without copying its misprints",
    "；若意思有变，请重新摘引，不要照抄原文的错字",
)
# In characters: how much of a long passage a judge is given on each side of the quote.
_JUDGED_AROUND = 1500


@dataclass(frozen=True)
class QuoteFindings:
    page: Page
    claim: Claim
    quote: Quote
    cited: list[Paragraph]

    def fabricated(self) -> Finding:
        finding = self._finding(
            IssueType.FABRICATED_QUOTE,
            en="The source has no such words; quote what it does say, or drop the quotation.",
            zh="原文中没有这段话，请改引真实原文，或删去这处引文。",
        )
        return replace(finding, evidence=shorten(text_of(self.cited)[:1000], 300))

    def near_match(self, text: QuoteText, placing: Placing) -> Finding:
        """An issue if the quote is at fault, a question for the judge if it may be, and otherwise a remark."""
        comparison, pn = placing.comparison, placing.paragraphs[0].pn
        is_elsewhere = not any(paragraph in self.cited for paragraph in placing.paragraphs)
        is_slight = comparison.effect in SLIGHT or self._is_loose(placing)
        is_fault = comparison.effect in FAULTS and not is_slight
        replacement = self._replacement(text, placing) if is_fault else None
        en, zh = (template.format(pn=pn) for template in _DIFFERS[comparison.effect])
        if changes := _listed(text, placing):
            en, zh = f"{en} ({changes})", f"{zh}（{changes}）"
        if is_fault:
            in_en, in_zh = _USE_WORDING if replacement else _QUOTE_AGAIN
            en, zh = en + in_en + f", and cite {pn}" * is_elsewhere, zh + in_zh + f"，并改引 {pn}" * is_elsewhere
        elif not is_slight:
            en, zh = en + _IF_CHANGED[0], zh + _IF_CHANGED[1]
        finding = replace(
            self._finding(IssueType.NEAR_MATCH, en=f"{en}.", zh=f"{zh}。"),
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
            listed = ", ".join([pn, *others[:4]])
            finding = self._finding(
                IssueType.WRONG_PN,
                en=f"The quote is not in the cited paragraph but in several others ({listed}); cite the one meant.",
                zh=f"引文不在所引段落，而见于另外几段（{listed}），请改引所指的一段。",
            )
            return replace(finding, evidence=likely[0].wording)
        how = "as well" if keep_cited else "instead"
        finding = self._finding(
            IssueType.WRONG_PN,
            en=f"The quote is not in the cited paragraph but in {pn}; cite that {how}.",
            zh=f"引文不在所引段落，而在 {pn}，请{'补' if keep_cited else '改'}引该段。",
        )
        certain = len(places) == 1 and places[0].comparison.is_verbatim and is_asserted(self.quote)
        edit = self.page.cite_instead(self.claim, pn, certain, keep_cited)
        return replace(finding, correct_pn=pn, evidence=likely[0].wording, edit=edit)

    def _finding(self, issue_type: str, *, en: str, zh: str) -> Finding:
        quote = self.quote
        return finding_at(
            self.page,
            (quote.span if quote.kind == "blockquote" else self.claim.citations[0].span)[0],
            issue_type,
            quote.text,
            en=en,
            zh=zh,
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

    def _replacement(self, text: QuoteText, placing: Placing) -> str | None:
        is_alone = stands_alone(self.quote)
        # The page's sentence may rest on the negation, and would then say the opposite of what it means.
        if placing.comparison.effect == "negation" and not is_alone:
            return None
        wording = proposed_wording(text, placing.comparison, placing.passage, is_alone)
        if not wording or not placing.is_met_by(QuoteText(wording, text.frequency)):
            return None
        has_more_marks = len(re.findall('["“「『]', wording)) > len(re.findall('["“「『]', text.text))
        return None if has_more_marks and self.quote.kind != "blockquote" else wording.replace(SEPARATELY, " … ")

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
        differences = faults_in(text, comparison, placing.passage)
    else:
        differences = [each for each in comparison.differences if each.effect == comparison.effect]
    pairs = ((text.text[slice(*each.ours)], placing.passage[slice(*each.theirs)]) for each in differences[:3])
    return "; ".join(f"{shorten(ours, 30) or '∅'} → {shorten(theirs, 30) or '∅'}" for ours, theirs in pairs)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<|])", r"\\\1", text)
