"""The paragraphs that a claim cites."""

from itertools import pairwise

from memex_harness.formats.claims import Claim
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.limits import RANGE_PARAGRAPHS


def cited_paragraphs(claim: Claim, corpus: Corpus) -> list[Paragraph]:
    """Those that exist, in the source's order, with the insides of sound ranges."""
    found = {paragraph.pn: paragraph for paragraph in map(corpus.get, claim.pns) if paragraph}
    for first, last in ranges_of(claim):
        if first in found and last in found and is_sound_range(found[first], found[last]):
            inside = (corpus[at] for at in range(found[first].position + 1, found[last].position))
            found |= {paragraph.pn: paragraph for paragraph in inside}
    return sorted(found.values(), key=lambda paragraph: paragraph.position)


def cited_pns(claim: Claim, corpus: Corpus) -> set[str]:
    """Those that do not exist too."""
    return {*claim.pns, *(paragraph.pn for paragraph in (cited_paragraphs(claim, corpus) if ranges_of(claim) else ()))}


def ranges_of(claim: Claim) -> list[tuple[str, str]]:
    written = [(pn, pn in citation.range_ends) for citation in claim.citations for pn in citation.pns]
    return [(first, last) for (first, _), (last, ends_range) in pairwise(written) if ends_range]


def is_sound_range(first: Paragraph, last: Paragraph) -> bool:
    return 0 <= last.position - first.position < RANGE_PARAGRAPHS


def with_neighbours(paragraphs: list[Paragraph], corpus: Corpus, reach: int) -> list[Paragraph]:
    own = {paragraph.position: paragraph for paragraph in paragraphs}
    positions = {at for position in own for at in corpus.around(position, reach)}
    return [own.get(at) or corpus[at] for at in sorted(positions)]


def text_of(paragraphs: list[Paragraph]) -> str:
    return "\n".join(paragraph.text for paragraph in paragraphs)
