"""Every sentence of a page, with what it rests on and what became of the search for it."""

import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memex_harness.formats.base import Grounds
from memex_harness.formats.claims import Claim, SourcedClaim
from memex_harness.formats.markdown import Block
from memex_harness.formats.page import Page
from memex_harness.index.places import NOWHERE, Placed
from memex_harness.text.normalise import size_in_words
from memex_harness.text.sentences import trimmed
from memex_harness.traces import Status
from memex_harness.tracing.likeness import NO_LIKENESS, Likeness

# In words. Less than this after a citation only rounds the sentence off.
_SHORTEST_REST = 5


@dataclass(eq=False, slots=True)
class Sentence:
    whole: Claim
    block: Block
    # The claims that hold its words to places which their writer or their format chose.
    held: list[SourcedClaim]
    # The words that no such claim holds, and that are searched for. They have the citations that cover them, if any.
    sought: Claim | None
    grounds: Grounds
    # The claim whose citations name whole sources for it, if they are marks and no mere links.
    cover: Claim | None = None
    # The rest is about the `sought` words.
    placed: Placed = NOWHERE
    likeness: Likeness = NO_LIKENESS
    status: Status = "comment"


def sentences_of(page: Page, held: Sequence[SourcedClaim], grounds: Grounds) -> Iterator[Sentence]:
    """`grounds` are the page's. A citation narrows them for the words that it covers."""
    held = sorted((each for each in held if each.claim.text), key=lambda each: each.claim.span[1])
    held_ends = [each.claim.span[1] for each in held]
    citing = sorted((claim for claim in page.claims if claim.grounds and claim.text), key=lambda claim: claim.span[1])
    citing_ends = [claim.span[1] for claim in citing]
    for block in page.prose:
        for whole in page.sentences_of(block):
            start, end = whole.span
            first = last = bisect.bisect(held_ends, start)
            while last < len(held) and held[last].claim.span[0] < end:
                last += 1
            sought = _rest_of(whole, block, held_ends[last - 1]) if first < last else whole
            at = bisect.bisect(citing_ends, sought.span[0]) if sought else len(citing)
            if sought and at < len(citing) and (cover := citing[at]).covers[0] < end and cover.grounds:
                is_marked = not (cover.names_places or cover.is_mention)
                sought = sought if cover.names_places else replace(sought, citations=cover.citations)
                yield Sentence(whole, block, held[first:last], sought, cover.grounds, cover if is_marked else None)
            else:
                yield Sentence(whole, block, held[first:last], sought, grounds)


def _rest_of(whole: Claim, block: Block, done: int) -> Claim | None:
    """What a sentence goes on to say after its last citation."""
    if whole.span[1] - done <= _SHORTEST_REST or block.kind == "row" or block.quotation is not None:
        return None
    start, end = trimmed(block.text, block.index_of(done), block.index_of(whole.span[1]), ",;，；")
    if size_in_words(text := " ".join(block.text[start:end].split())) < _SHORTEST_REST:
        return None
    quotes = tuple(quote for quote in whole.quotes if quote.span[0] >= done)
    return Claim(text, block.span(start, end), quotes=quotes, preceding=whole.text.removesuffix(text).rstrip())
