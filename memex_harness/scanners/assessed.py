"""A claim's support, worked out once for all the scanners that ask."""

import weakref
from collections.abc import Iterator

from memex_harness.formats.cited import cited_paragraphs
from memex_harness.formats.claims import Claim
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.index.weighted_terms import Statement
from memex_harness.scanners.base import Evidence
from memex_harness.scoring.scorer import Support

_SUPPORTS: weakref.WeakKeyDictionary[Claim, Support] = weakref.WeakKeyDictionary()


def assessed_claims(page: Page, corpus: Corpus | None) -> Iterator[tuple[Claim, Support]]:
    """Blockquotes are left out: they are held to their very words."""
    if corpus:
        yield from ((claim, support_of(page, claim, corpus)) for claim in page.claims if not claim.is_blockquote)


def standing_claims(page: Page, evidence: Evidence) -> Iterator[tuple[Claim, Support]]:
    """Those whose details are worth checking: a claim that fails as a whole is reported as a whole."""
    settings = evidence.settings.scan
    is_scored = settings.rule == "support" and "support" not in settings.disabled
    for claim, support in assessed_claims(page, evidence.corpus):
        if support.cited and not (is_scored and support.probability < settings.support_certain_below):
            yield claim, support


def support_of(page: Page, claim: Claim, corpus: Corpus) -> Support:
    support = _SUPPORTS.get(claim)
    if support is None or support.corpus is not corpus:
        statement = Statement(claim.text, page.names, claim.lead, tuple(quote.text for quote in claim.quotes))
        support = _SUPPORTS[claim] = Support(statement, cited_paragraphs(claim, corpus), corpus)
    return support
