"""Edits that several scanners propose."""

from memex_harness.findings import Edit
from memex_harness.wiki.citations import bracketed
from memex_harness.wiki.claims import Claim
from memex_harness.wiki.page import Page


def cite_instead(page: Page, claim: Claim, pn: str, certain: bool, keep_cited: bool = False) -> Edit:
    """Puts `pn` in place of the claim's only PN. Beside several, or one that backs something else, it is added."""
    last = claim.citations[-1]
    if keep_cited or len(claim.pns) > 1 or len(claim.citations) > 1:
        gap = "" if page.language == "zh" else " "
        return Edit(last.span[1], last.span[1], gap + bracketed(pn, page.language), certain)
    written = page.text[slice(*last.span)]
    # A link's target is the old paragraph's chapter, so the link goes too.
    keeps_form = last.pns and last.pns[0] in written and "[[" not in written and "](" not in written
    return Edit(*last.span, written.replace(last.pns[0], pn) if keeps_form else bracketed(pn, page.language), certain)
