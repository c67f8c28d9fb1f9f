"""A sentence that was searched for, as a claim like any other."""

import numpy as np

from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.index.corpus import Corpus

# In bytes. A shorter page may well be longer than a whole note that it rests on.
_SHORTEST_DIGEST = 1000


def outgrows(page_text: str, sources: tuple[str, ...] | None, corpus: Corpus) -> bool:
    """A page that is longer than its sources was written from more than we have, so what they lack may yet be true."""
    if not sources or (size := len(page_text.encode())) < _SHORTEST_DIGEST:
        return False
    files = map(corpus.positions_of, sources)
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
