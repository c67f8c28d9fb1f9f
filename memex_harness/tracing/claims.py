"""A sentence that was searched for, as a claim like any other."""

from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.index.corpus import Corpus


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
