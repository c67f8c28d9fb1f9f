"""What a judge is shown beside the cited passage, so that it can name the one that should have been cited."""

from dataclasses import replace
from typing import Literal

from memex_harness.audit.checked_claims import CheckedClaim
from memex_harness.formats.claims import SourcedClaim
from memex_harness.index.corpus import Paragraph
from memex_harness.index.passage import passage_of
from memex_harness.judge.questions import CitedClaim, OtherPassage

_RIVALS = 3
# A rival this near the cited passage is likelier than one with a little more of the claim's words.
_NEARBY, _NEARBY_BONUS = 15, 0.05
# In UTF-8, which costs about the same in tokens in either language.
_LONGEST_BYTES = 1200


def with_surroundings(cited: CitedClaim, claim: CheckedClaim) -> CitedClaim:
    # A timeline is shown whole, and its sentences cite nothing that could be corrected.
    if not claim.place or (sourced := claim.place[1]).is_picked or not sourced.paragraphs:
        return cited
    own = {paragraph.position for paragraph in sourced.paragraphs}
    neighbours = [each for each in sourced.corpus.with_neighbours(sourced.paragraphs, 1) if each.position not in own]
    # Of a citation of many passages, only the outermost.
    neighbours = neighbours[:1] + neighbours[1:][-1:]
    shown = own | {paragraph.position for paragraph in neighbours}
    suggested = (sourced.corpus.get(finding.correct_pn) for finding in claim.findings if finding.correct_pn)
    rivals = {each.position: each for each in (*filter(None, suggested), *_rivals(sourced, shown))}
    others = [
        *(_other(sourced, each, "before" if each.position < min(own) else "after") for each in neighbours),
        *[_other(sourced, each, "elsewhere") for at, each in rivals.items() if at not in shown][:_RIVALS],
    ]
    chapters = dict.fromkeys(paragraph.chapter for paragraph in sourced.paragraphs)
    return replace(cited, cited_pn=claim.cited_pn, chapter=", ".join(chapters), others=tuple(others))


def _rivals(sourced: SourcedClaim, shown: set[int]) -> list[Paragraph]:
    corpus, weighted = sourced.corpus, sourced.weighted
    nearby = corpus.around(sourced.paragraphs[0].position, _NEARBY)
    positions, shares = corpus.match(weighted.weights, nearby)
    held = {at: share for at, share in zip(positions.tolist(), shares.tolist(), strict=True) if at not in shown}
    likely = sorted((at for at in held if held[at]), key=lambda at: -held[at] - _NEARBY_BONUS * (at in nearby))

    def strength(paragraph: Paragraph) -> float:
        """A long passage holds many words by chance, but not within two sentences."""
        in_sentences = weighted.best_sentences(passage_of(paragraph.text))[0]
        return float(held[paragraph.position] + in_sentences) / 2 + _NEARBY_BONUS * (paragraph.position in nearby)

    return sorted((corpus[at] for at in likely[: 4 * _RIVALS]), key=strength, reverse=True)


def _other(sourced: SourcedClaim, paragraph: Paragraph, where: Literal["before", "after", "elsewhere"]) -> OtherPassage:
    return OtherPassage(paragraph.pn, where, paragraph.chapter, _excerpt(sourced, paragraph.text))


def _excerpt(sourced: SourcedClaim, text: str) -> str:
    """Of a long passage, the sentences around the one that is most like the claim."""
    if len(text.encode()) <= _LONGEST_BYTES:
        return text
    passage = passage_of(text)
    best, room = sourced.weighted.best_sentences(passage)[1], _LONGEST_BYTES
    kept: list[int] = []
    for at in sorted(range(len(passage.sentences)), key=lambda at: abs(at - best)):
        if (room := room - len(passage.sentences[at].encode())) < 0 and kept:
            break
        kept.append(at)
    first, end = min(kept), max(kept) + 1
    excerpt = " ".join(passage.sentences[first:end])[: 2 * _LONGEST_BYTES]
    return f"{'… ' * (first > 0)}{excerpt}{' …' * (end < len(passage.sentences))}"
