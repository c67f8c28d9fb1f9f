"""An edit to a source moves all the lines below it by the same amount, so a page's citations go wrong together."""

from collections import Counter, defaultdict

from memex_harness.formats.claims import Relocation
from memex_harness.formats.llm_wiki.claims import FileClaim
from memex_harness.formats.llm_wiki.references import Lines, spelt
from memex_harness.formats.llm_wiki.source_text import lines_of
from memex_harness.index.corpus import Paragraph, text_of

# The share of a claim that the shifted lines must hold, and how much more that must be than the cited lines hold.
_HELD, _GAIN = 0.3, 0.15
_MOST_SHIFTS_TRIED = 6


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
    mended = [
        [(claim, lines, *found) for claim, lines in cited if (found := _shifted(claim, name, lines, shift))]
        for shift in tried
    ]
    for group in sorted(mended, key=lambda group: -sum(share for *_, share in group)):
        left = [each for each in group if not each[0].shifted]
        # Two claims that cite the same lines are one witness.
        if len({lines for _, lines, _, _ in left}) > 1:
            for claim, _, paragraph, share in left:
                claim.shifted = Relocation(paragraph, round(0.7 + share / 4, 3), is_certain=True)


def _shifted(claim: FileClaim, name: str, lines: Lines, shift: int) -> tuple[Paragraph, float] | None:
    moved = lines[0] + shift, lines[1] + shift
    paragraphs = [claim.corpus[at] for at in claim.line_corpus.within(name, moved)]
    target = claim.targets[0][0]
    if not paragraphs or moved[0] < 1 or not target.readable or moved[1] > target.readable.line_count:
        return None
    share, best = claim.shares.held_by(paragraphs), claim.shares.better_lines
    if share < max(
        _HELD,
        claim.shares.own + _GAIN,
        claim.shares.held_by([best.paragraph]) - _GAIN if best else 2 * claim.shares.own,
    ):
        return None
    written = claim.shares.named(paragraphs).pn.rpartition(":")[0]
    return Paragraph(f"{written}:{spelt(moved)}", text_of(paragraphs), name, paragraphs[0].position), share
