"""What a judge is shown beside the cited passage, so that it can name the one that should have been cited."""

from dataclasses import replace
from typing import Literal

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.formats.base import WikiFormat
from memex_harness.formats.claims import SourcedClaim
from memex_harness.index.corpus import Paragraph
from memex_harness.index.passage import passage_of
from memex_harness.judge.questions import CitedClaim, OtherPassage
from memex_harness.text.excerpts import excerpt

_RIVALS = 3
# A rival this near the cited passage is likelier than one with a little more of the claim's words.
_NEARBY, _NEARBY_BONUS = 15, 0.05
# In UTF-8, which costs about the same in tokens in either language.
_LONGEST_BYTES = 1200
# A line of dialogue or of a file says little, so short neighbours come several at a time.
_MOST_NEIGHBOURS, _NEIGHBOURS_BYTES = 3, 300
_REACH_IN_OWN_SOURCE = 500


def with_surroundings(cited: CitedClaim, claim: CheckedClaim, wiki_format: WikiFormat) -> CitedClaim:
    # A timeline's sentences cite nothing that could be corrected.
    if not claim.place or (sourced := claim.place[1]).is_picked or not sourced.paragraphs:
        return cited
    before, after = _neighbours(sourced, sourced.paragraphs[0], -1), _neighbours(sourced, sourced.paragraphs[-1], 1)
    shown = {paragraph.position for paragraph in (*before, *sourced.paragraphs, *after)}
    named = (finding.correct_pn for finding in claim.findings if finding.correct_pn)
    suggested = [paragraph for pn in named for paragraph in wiki_format.paragraphs_at(pn)]
    places = {paragraph.pn for paragraph in (*before, *sourced.paragraphs, *after)}
    rivals = {each.pn: each for each in (*suggested, *_rivals(sourced, shown)) if each.pn not in places}
    others = (
        *(_other(sourced, paragraph, "before") for paragraph in reversed(before)),
        *(_other(sourced, paragraph, "after") for paragraph in after),
        *(_other(sourced, paragraph, "elsewhere") for paragraph in list(rivals.values())[:_RIVALS]),
    )
    return replace(
        cited,
        cited_pn=claim.cited_pn,
        chapter=", ".join(dict.fromkeys(paragraph.chapter for paragraph in sourced.paragraphs)),
        is_excerpt=not wiki_format.paragraphs_at(claim.cited_pn),
        others=others,
    )


def _neighbours(sourced: SourcedClaim, paragraph: Paragraph, step: int) -> list[Paragraph]:
    """On one side, the nearest first."""
    reach, found = sourced.corpus.around(paragraph.position, _MOST_NEIGHBOURS), list[Paragraph]()
    for at in range(paragraph.position + step, reach.stop if step > 0 else reach.start - 1, step):
        if sum(len(each.text.encode()) for each in found) < _NEIGHBOURS_BYTES:
            found.append(sourced.corpus[at])
    return found


def _rivals(sourced: SourcedClaim, shown: set[int]) -> list[Paragraph]:
    corpus, weighted, position = sourced.corpus, sourced.weighted, sourced.paragraphs[0].position
    nearby = corpus.around(position, _NEARBY)
    # A writer who had one file open has cited that, or nothing.
    within = range(len(corpus)) if sourced.has_rivals else corpus.around(position, _REACH_IN_OWN_SOURCE)
    positions, shares = corpus.match(weighted.weights, nearby if sourced.has_rivals else within)
    matched = zip(positions.tolist(), shares.tolist(), strict=True)
    held = {at: share for at, share in matched if share and at in within and at not in shown}
    likely = sorted(held, key=lambda at: -held[at] - _NEARBY_BONUS * (at in nearby))

    def strength(paragraph: Paragraph) -> float:
        return weighted.likeness_to(passage_of(paragraph.text)) + _NEARBY_BONUS * (paragraph.position in nearby)

    return sorted((corpus[at] for at in likely[: 4 * _RIVALS]), key=strength, reverse=True)


def _other(sourced: SourcedClaim, paragraph: Paragraph, where: Literal["before", "after", "elsewhere"]) -> OtherPassage:
    text = excerpt(paragraph.text, sourced.claim.text, _LONGEST_BYTES)
    return OtherPassage(paragraph.pn, where, paragraph.chapter, text)
