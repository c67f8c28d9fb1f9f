"""How a memex page cites: the paragraphs that its PNs name, and the edit that cites another."""

from collections.abc import Sequence
from itertools import pairwise

from memex_harness import languages
from memex_harness.findings import Edit
from memex_harness.formats.claims import Citation, Claim, NewCitation, SourcedClaim
from memex_harness.formats.markdown import Block
from memex_harness.formats.memex.citations import bracketed, find_citation_groups
from memex_harness.formats.memex.numbering import Numbering
from memex_harness.formats.memex.pn import PnScheme, shape_of
from memex_harness.formats.page import Page
from memex_harness.index.corpus import Corpus
from memex_harness.limits import RANGE_PARAGRAPHS

_STOPS = tuple(languages.characters("punctuation.STOPS"))
_MOST_ADDED = 2


class PnSyntax:
    """It raises `HarnessError` at a PN whose text is in doubt, and the page is then reported as not checked."""

    def __init__(self, corpus: Corpus, pattern: str | None, numbering: Numbering | None = None) -> None:
        self._corpus, self._numbering = corpus, numbering or Numbering()
        shapes = tuple(sorted(set(map(shape_of, corpus.sample_pns))))
        prefixes = frozenset(pn.rpartition("-")[0] for pn in corpus.sample_pns)
        self.scheme = PnScheme(shapes, prefixes, corpus.__contains__, pattern)

    def citation_groups(self, block: Block, page: Page) -> list[list[Citation]]:
        return find_citation_groups(block, page.text, self.scheme, page.language)

    def sourced(self, claim: Claim, page: Page) -> SourcedClaim:
        found = {paragraph.pn: paragraph for paragraph in map(self._corpus.get, claim.pns) if paragraph}
        unknown, unsound = tuple(pn for pn in claim.pns if pn not in found), []
        written = [(pn, pn in citation.range_ends) for citation in claim.citations for pn in citation.pns]
        for (first, _), (last, ends_range) in pairwise(written):
            if ends_range and first in found and last in found:
                start, end = found[first].position, found[last].position
                if 0 <= end - start < RANGE_PARAGRAPHS:
                    found |= {inside.pn: inside for inside in map(self._corpus.__getitem__, range(start + 1, end))}
                else:
                    unsound.append((first, last))
        self._numbering.refuse_doubtful(found, unknown)
        paragraphs = sorted(found.values(), key=lambda paragraph: paragraph.position)
        return SourcedClaim(claim, page.names, paragraphs, self._corpus, unknown, tuple(unsound))

    def cite_instead(self, page: Page, claim: Claim, pn: str, certain: bool, keep_cited: bool) -> Edit:
        """Puts `pn` in place of the claim's only PN. Beside several, or one that backs something else, it is added."""
        self._numbering.refuse_doubtful([pn])
        last = claim.citations[-1]
        if keep_cited or len(claim.pns) > 1 or len(claim.citations) > 1:
            gap = languages.known(page.language, "citing.GAP")
            return Edit(last.span[1], last.span[1], gap + bracketed(pn, page.language), certain)
        written = page.text[slice(*last.span)]
        # A link's target is the old paragraph's chapter, so the link goes too.
        keeps_form = last.pns and last.pns[0] in written and "[[" not in written and "](" not in written
        return Edit(
            *last.span, written.replace(last.pns[0], pn) if keeps_form else bracketed(pn, page.language), certain
        )

    def citation_styles(self, page: Page) -> list[str]:
        """Whether each stands before or after its sentence's full stop."""
        ends = (claim.citations[-1].span[1] for claim in page.claims if not claim.is_blockquote)
        return ["before" if page.text.startswith(_STOPS, end) else "after" for end in ends]

    def cite(self, page: Page, new: Sequence[NewCitation], style: str) -> list[Edit]:
        gap, edits = languages.known(page.language, "citing.GAP"), []
        for at, (run, *_), citations in new:
            pns = [self._corpus[position].pn for position in run]
            if len(pns) <= _MOST_ADDED and not citations:
                is_before = style != "after" and page.text.endswith(_STOPS, 0, at) and page.text[at - 2] not in _STOPS
                written = "".join(gap + bracketed(pn, page.language) for pn in pns)
                edits.append(Edit(at - is_before, at - is_before, written, certain=True))
        return edits
