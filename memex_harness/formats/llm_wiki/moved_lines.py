"""An edit to a source moves all the lines below it by the same amount, so a page's citations go wrong together."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from memex_harness.formats.claims import Relocation
from memex_harness.formats.llm_wiki.claims import FileClaim
from memex_harness.formats.llm_wiki.references import Lines, spelt
from memex_harness.formats.llm_wiki.shares import ENOUGH, SOME
from memex_harness.formats.llm_wiki.source_text import lines_of
from memex_harness.index.corpus import Paragraph, text_of
from memex_harness.limits import RANGE_PARAGRAPHS

# Two shares of a claim that differ by less than this are as good as each other.
_SLACK = 0.15
_MOST_SHIFTS_TRIED = 6


@dataclass(frozen=True)
class _Shifted:
    claim: FileClaim
    cited: Lines
    paragraph: Paragraph
    share: float

    @property
    def is_witness(self) -> bool:
        """Whether its own words show that it has moved."""
        shares = self.claim.shares
        return self.share >= max(SOME, shares.own + _SLACK, 0 if shares.better_lines else 2 * shares.own)


def follow_moved_lines(claims: list[FileClaim]) -> None:
    """Where one shift mends several citations of a file, each is given its old range, shifted."""
    by_file: dict[str, list[tuple[FileClaim, Lines]]] = defaultdict(list)
    for claim in claims:
        ranges = [(name, lines) for target, name in claim.targets for lines in target.ranges]
        if len(ranges) == len(claim.targets) == 1 and claim.claim.text and not claim.unknown:
            by_file[ranges[0][0]].append((claim, ranges[0][1]))
    for name, cited in by_file.items():
        if len(cited) > 1:
            _follow(name, cited)


def _follow(name: str, cited: list[tuple[FileClaim, Lines]]) -> None:
    shifts: Counter[int] = Counter()
    for claim, lines in cited:
        if (better := claim.shares.better_lines) and better.paragraph.chapter == name:
            shifts.update(new - old for new, old in zip(lines_of(better.paragraph), lines, strict=True))
    tried = [shift for shift, _ in shifts.most_common(_MOST_SHIFTS_TRIED) if shift]
    groups = [[found for claim, lines in cited if (found := _shifted(claim, name, lines, shift))] for shift in tried]
    in_place = [lines for claim, lines in cited if claim.shares.own >= ENOUGH and not claim.shares.better_lines]
    for group in sorted(groups, key=lambda group: -sum(each.share for each in group if each.is_witness)):
        left = [each for each in group if not each.claim.shifted]
        # Two claims that cite the same lines are one witness.
        if len(witnesses := {each.cited for each in left if each.is_witness}) < 2:
            continue
        # What is worded too freely to tell has moved too, if all around it has.
        has_all_moved = all(lines < min(witnesses) for lines in in_place)
        for each in left:
            is_carried = has_all_moved and each.cited >= min(witnesses) and each.share > each.claim.shares.own
            if each.is_witness or is_carried:
                is_certain = each.is_witness or each.cited <= max(witnesses)
                each.claim.shifted = Relocation(each.paragraph, round(0.7 + each.share / 4, 3), is_certain)


def _shifted(claim: FileClaim, name: str, lines: Lines, shift: int) -> _Shifted | None:
    """None if there are no such lines, or others hold the claim better."""
    moved, source = (lines[0] + shift, lines[1] + shift), claim.targets[0][0].readable
    paragraphs = [claim.corpus[at] for at in claim.line_corpus.within(name, moved)[:RANGE_PARAGRAPHS]]
    if not paragraphs or moved[0] < 1 or not source or moved[1] > source.line_count:
        return None
    share, better = claim.shares.held_by(paragraphs), claim.shares.better_lines
    if better and share < claim.shares.held_by([better.paragraph]) - _SLACK:
        return None
    pn = f"{claim.shares.named(paragraphs).pn.rpartition(':')[0]}:{spelt(moved)}"
    return _Shifted(claim, lines, Paragraph(pn, text_of(paragraphs), name, paragraphs[0].position), share)
