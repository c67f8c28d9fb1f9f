"""A sentence that was searched for, as a claim like any other."""

import numpy as np

from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.index.corpus import Corpus

# In bytes. A shorter page is a note on a few words, and its length shows nothing.
_SHORTEST_DIGEST = 1000


def may_rest_on_more(page_text: str, grounds: Grounds, corpus: Corpus) -> bool:
    """Whether the page names no source, or is longer than those that it names. What they lack may then be true."""
    if (size := len(page_text.encode())) < _SHORTEST_DIGEST:
        return False
    if grounds.is_guess or not grounds.sources:
        return grounds.is_guess
    files = map(corpus.positions_of, grounds.sources)
    return size > sum(corpus.sizes(np.arange(file.start, file.stop)).sum() for file in files)


class SoughtClaim(SourcedClaim):
    """Its paragraphs are the best places that the search found."""

    is_picked = True
    has_rivals = False

    def __init__(
        self, claim: Claim, subject: tuple[str, ...], corpus: Corpus, grounds: Grounds, places: list[tuple[int, range]]
    ) -> None:
        super().__init__(claim, subject, [corpus[at] for at in sorted({at for _, run in places for at in run})], corpus)
        self.grounds = grounds
        # The best first: the paragraph that holds most, and the run around it.
        self.places = places
