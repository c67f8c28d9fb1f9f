"""The findings about a quote, with their repairs."""

import re
from dataclasses import dataclass, replace

from memex_harness.findings import Edit, Finding, IssueType
from memex_harness.formats.claims import Claim, Quote
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Paragraph, text_of
from memex_harness.index.passage import coverage
from memex_harness.scanners.findings import finding_at
from memex_harness.scanners.quotes.changes import Effect
from memex_harness.scanners.quotes.comparison import Comparison
from memex_harness.scanners.quotes.kinds import is_asserted
from memex_harness.scanners.quotes.locate import Placing
from memex_harness.text.language import say
from memex_harness.text.normalise import shorten

_DIFFERS: dict[Effect, tuple[str, str]] = {
    "harmless": ("The quote differs from {pn} without changing the sense", "引文与 {pn} 原文略有出入，意思未变"),
    "wording": ("The quote changes the wording of {pn}", "引文改动了 {pn} 的原文"),
    "number": ("The quote changes a number in {pn}", "引文改动了 {pn} 原文的数字"),
    "negation": ("The quote adds or drops a negation of {pn}", "引文增删了 {pn} 原文的否定词"),
}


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
        return replace(finding, evidence=shorten(text_of(self.cited), 300))

    def near_match(self, placing: Placing) -> Finding:
        comparison, pn = placing.comparison, placing.paragraphs[0].pn
        en, zh = (template.format(pn=pn) for template in _DIFFERS[comparison.effect])
        shown = [(shorten(ours, 30) or "∅", shorten(theirs, 30) or "∅") for ours, theirs in comparison.differences[:3]]
        changes = "; ".join(f"{ours} → {theirs}" for ours, theirs in shown)
        wording = say(self.page.language, en=" ... ", zh="……").join(comparison.parts)
        replacement = " ".join(_with_end_of(self.quote.text, wording).split())
        finding = self._finding(
            IssueType.NEAR_MATCH,
            en=f"{en}{f' ({changes})' * bool(shown)}; use the source's wording.",
            zh=f"{zh}{f'（{changes}）' * bool(shown)}，请改回原文。",
        )
        # A phrase woven into the page's own sentence may be shortened, or only roughly like the source.
        is_rough = comparison.similarity < 0.7 or not any(ours for ours, _ in comparison.differences)
        is_loose = comparison.effect == "wording" and not is_asserted(self.quote) and is_rough
        is_slight = comparison.effect == "harmless" or is_loose
        can_rewrite = not is_slight and self._can_rewrite(comparison, replacement)
        return replace(
            finding,
            severity="info" if is_slight else "warning",
            correct_pn=None if any(paragraph in self.cited for paragraph in placing.paragraphs) else pn,
            replacement=replacement,
            evidence=placing.wording,
            confidence=round(comparison.similarity, 3),
            edit=Edit(*self.quote.span, _escaped(replacement), certain=False) if can_rewrite else None,
        )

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

    def _can_rewrite(self, comparison: Comparison, replacement: str) -> bool:
        quote = self.quote
        # Markup within the quote may pair with markup outside it, and an insertion is the writer's.
        if self.page.text[slice(*quote.span)] != quote.text or "[" in quote.text:
            return False
        if quote.kind == "blockquote":
            return True
        # A changed word at its end was fitted to the sentence around it, which would no longer read.
        ends = {*quote.text.split()[:1], *quote.text.rstrip(".,;:!?").split()[-1:]}
        is_fitted = any(ends.intersection(ours.split()) for ours, _ in comparison.differences)
        return not (is_fitted and comparison.effect == "wording") and not re.search('["“”「」『』]', replacement)


def _with_end_of(quote: str, wording: str) -> str:
    """The wording, closed by the quote's own final punctuation."""
    ending = re.search(r"[。！？，.!?,…]*\Z", quote[-8:])
    return wording + (ending[0] if ending and not re.search(r"[。！？.!?]\W\Z", wording) else "")


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<|])", r"\\\1", text)
