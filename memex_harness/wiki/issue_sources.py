"""The source text that whoever mends an issue needs to see."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from memex_harness.audit.auditor import Auditor
from memex_harness.findings import Finding, IssueType
from memex_harness.store.files import read_text

if TYPE_CHECKING:
    from memex_harness.formats.claims import SourcedClaim
    from memex_harness.index.corpus import Corpus, Paragraph

# These are mended with no look at other paragraphs.
_NAME_THEIR_REPAIR = {IssueType.NEAR_MATCH, IssueType.FORMAT_ERROR, IssueType.HIDDEN_TEXT, IssueType.TIMELINE_EDITED}
_MOST_CITED, _MOST_OTHERS, _CANDIDATES = 4, 3, 12
# In bytes of UTF-8.
_LONGEST_CITED, _LONGEST_OTHER = 3600, 1400
_CLEARLY_MORE_ALIKE = 0.05
_LikenessOf = Callable[[list["Paragraph"]], float]


@dataclass(frozen=True)
class ShownPassage:
    pn: str
    # An excerpt has `…` where text is left out.
    text: str
    is_excerpt: bool
    # Of the whole paragraph.
    length: int


@dataclass(frozen=True)
class IssueSources:
    # What is cited and does not exist.
    unknown: list[str] = field(default_factory=list)
    cited: list[ShownPassage] = field(default_factory=list)
    more_cited: int = 0
    # The paragraph that the issue says to cite.
    correct: ShownPassage | None = None
    # The best of the rest.
    others: list[ShownPassage] = field(default_factory=list)


class SourceFinder:
    def __init__(self, auditor: Auditor) -> None:
        self._auditor = auditor
        self._claims: dict[str, list[SourcedClaim]] = {}

    def of(self, finding: Finding, words: str = "", survives: bool = False) -> IssueSources:
        """`words` are the page's, if not the finding's own. An issue `survives` an edit that only hid it."""
        words = words or finding.content
        sourced = self._claim_of(finding, words)
        corpus = sourced.corpus if sourced else self._auditor.corpus
        if not corpus or (
            finding.issue_type in _NAME_THEIR_REPAIR and not finding.cited_pn and words == finding.content
        ):
            return IssueSources()
        paragraphs_at = self._auditor.format.paragraphs_at
        if sourced:
            cited, unknown = sourced.paragraphs, list(sourced.unknown)
        else:
            # The page no longer has the citation.
            cited, unknown = paragraphs_at(finding.cited_pn), []
        if finding.issue_type == IssueType.FORMAT_ERROR and finding.replacement and not survives:
            return IssueSources(unknown)
        correct = next(iter(paragraphs_at(finding.correct_pn or "")), None)
        # A range of lines reads better as one passage than line by line.
        if (as_named := paragraphs_at(finding.cited_pn)) and all(_is_within(each, as_named) for each in cited):
            cited = as_named
        seen = [paragraph for paragraph in (*cited, correct) if paragraph]
        needs_others = finding.issue_type not in _NAME_THEIR_REPAIR or not cited
        others: list[Paragraph] = []
        if needs_others:
            likeness = _likeness_to(words, corpus)
            others = _likely_mix_up(self._auditor.format.mix_ups_of(finding.cited_pn), seen, likeness)
            hits = (hit.paragraph for hit in corpus.search(words, _CANDIDATES + len(seen)))
            unseen = [paragraph for paragraph in hits if not _is_within(paragraph, seen + others)]
            others += sorted(unseen, key=lambda paragraph: -likeness([paragraph]))[: _MOST_OTHERS - bool(correct)]
        return IssueSources(
            unknown,
            [_shown(paragraph, words, _LONGEST_CITED) for paragraph in cited[:_MOST_CITED]],
            len(cited[_MOST_CITED:]),
            _shown(correct, words, _LONGEST_CITED) if correct else None,
            [_shown(paragraph, words, _LONGEST_OTHER) for paragraph in others],
        )

    def _claim_of(self, finding: Finding, words: str) -> "SourcedClaim | None":
        """One of the page's that cites what the issue does: only its format knows what that names."""
        auditor, slug, cited = self._auditor, finding.page, finding.cited_pn
        if not cited or slug not in auditor.catalog.articles:
            return None
        if slug not in self._claims:
            page = auditor.format.page(slug, read_text(auditor.catalog.articles[slug].path))
            self._claims[slug] = auditor.format.sourced_claims(page)
        alike = [sourced for sourced in self._claims[slug] if sourced.claim.cited_pn == cited]
        return max(alike, key=lambda sourced: words in sourced.claim.text, default=None)


def _likeness_to(words: str, corpus: "Corpus") -> _LikenessOf:
    from memex_harness.index.corpus import text_of
    from memex_harness.index.passage import passage_of
    from memex_harness.index.weighted_terms import Statement, WeightedTerms

    weighted = WeightedTerms(Statement(words), corpus)
    return lambda paragraphs: weighted.likeness_to(passage_of(text_of(paragraphs)))


def _likely_mix_up(
    mix_ups: "list[list[Paragraph]]", seen: "list[Paragraph]", likeness: _LikenessOf
) -> "list[Paragraph]":
    """A search misses it if it is code, or in another language, and so has few of the claim's words."""
    best = max(mix_ups, key=likeness, default=[])
    return best[:_MOST_CITED] if best and likeness(best) > likeness(seen) + _CLEARLY_MORE_ALIKE else []


def _is_within(paragraph: "Paragraph", passages: "list[Paragraph]") -> bool:
    return any(paragraph.chapter == passage.chapter and paragraph.text in passage.text for passage in passages)


def _shown(paragraph: "Paragraph", words: str, longest: int) -> ShownPassage:
    from memex_harness.text.excerpts import excerpt

    whole = " ".join(paragraph.text.split())
    text = excerpt(whole, words, longest)
    return ShownPassage(paragraph.pn, text, text != whole, len(whole))
