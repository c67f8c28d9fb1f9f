"""How much of a claim its cited range holds, and whether other lines hold so much more that they were meant.

A share is the part of a claim's words, weighted by rarity, that some paragraphs hold.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memex_harness import languages
from memex_harness.formats.claims import RangeClaim, Slip, SourcedClaim
from memex_harness.index.corpus import Paragraph
from memex_harness.index.passage import passage_of
from memex_harness.index.places import find_places
from memex_harness.regex import regex
from memex_harness.text.language import has_han, script_of
from memex_harness.text.normalise import size_in_words
from memex_harness.text.quantity_comparison import mismatches

# Lines that hold less than the first do not back a claim, and only those that hold the last may pass unread.
NEXT_TO_NOTHING, SOME, ENOUGH = 0.15, 0.3, 0.45
# Other lines are right if they hold `SOME`, or this much across languages, and `_BETTER` more than those cited.
_RIGHT_IN_TRANSLATION, _BETTER = 0.5, 0.25
# They are surely so if they hold this much, and `_BETTER` more than any others.
_PLAINLY_RIGHT = 0.75
# Several lines must together hold the first, and a line of a file that the page does not name the second.
_MOST, _COPIED = 0.6, 0.85
# Two shares that differ by less than this are as good as each other.
_SLACK = 0.15
# What one more line must add to be worth citing.
_WORTH_A_LINE = 0.04
# Lines that hold this share of the sentences before a claim may have been cited for those.
_LEAD_EXCUSES = 0.2
# In words. Less says too little to be faulted for lacking them.
_SHORTEST = 5
# Chinese terms include the pairs that straddle two words, which any rewording loses.
CHINESE_GAIN = 1.3
_MOST_SLIPS_TRIED = 6
# Words that bring in a list, or send the reader elsewhere, may rightly stand in no source.
_POINTS = regex(rf"[:：]\s*$|{languages.pattern('citing.REFERS')}")

Share = Callable[[range], float]


class Relocation(NamedTuple):
    """Lines that hold a claim, where the cited ones do not."""

    run: range
    paragraph: Paragraph
    share: float
    # That they are the ones which should have been cited.
    probability: float
    # Whether no other lines come near; and whether the page's other citations have slipped in the same way.
    is_plain: bool = False
    is_slip: bool = False


@dataclass(eq=False)
class RangeFit:
    sourced: RangeClaim
    # The best places in the cited files, the best first.
    places: Sequence[range] = ()
    relocation: Relocation | None = None

    @cached_property
    def own(self) -> float:
        return self.share(*self._cited)

    @cached_property
    def of_lead(self) -> float:
        """A citation at the end of a paragraph may be meant for the sentences before the last."""
        return self.lead_share(*self._cited)

    @property
    def may_back_lead(self) -> bool:
        """Then the cited lines stay, and better ones for the last sentence are cited beside them."""
        is_theirs = self.of_lead >= SOME or (bool(self.sourced.claim.lead) and self._is_translation)
        return is_theirs and not (self.relocation and self.lead_share(self.relocation.run) >= self.of_lead > 0)

    @property
    def is_wrong(self) -> bool:
        if self.relocation:
            return True
        is_bare = self.own < NEXT_TO_NOTHING and self.of_lead < _LEAD_EXCUSES
        says_enough = self.sourced.weighted.size >= _SHORTEST and not _POINTS.search(self.sourced.claim.text)
        return is_bare and says_enough and not (self.sourced.cites_code or self._is_translation)

    @property
    def is_doubtful(self) -> bool:
        apart = (place for place in self.places if not any(_overlap(place, run) for run in self.sourced.runs))
        return max(self.own, self.of_lead) < ENOUGH or any(self.share(run) >= self.own + _BETTER / 2 for run in apart)

    def share(self, *runs: range) -> float:
        return self._evened(self.sourced.weighted.share_in(self._terms(*runs)))

    def lead_share(self, *runs: range) -> float:
        return self._evened(lead.share_in(self._terms(*runs))) if (lead := self.sourced.lead_terms) else 0.0

    def look_at(self, places: list[tuple[int, range]], of_lead: list[tuple[int, range]]) -> None:
        """The best places for the claim, and for the sentences before it."""

        def merit(run: range) -> tuple[float, int]:
            worth = self.share(run) - _WORTH_A_LINE * len(run)
            return round(worth, 6), -min(abs(run.start - cited.start) for cited in self.sourced.runs)

        ranked = sorted((_trimmed(*place, self.share) for place in (*places, *of_lead[:1])), key=merit, reverse=True)
        self.places = [run for at, run in enumerate(ranked) if not any(_overlap(run, better) for better in ranked[:at])]
        self.relocation = self._with_its_numbers() or self._in_same_file(of_lead) or self._in_any_file()

    def without(self, slip: Slip) -> Relocation | None:
        """None if there are no such lines, or others hold the claim better."""
        if not (meant := self.sourced.meant_by(slip)):
            return None
        share = self.share(*(run for run, _ in meant))
        if self.relocation and share < self.relocation.share - _SLACK:
            return None
        run, paragraph = max(meant, key=lambda each: self.share(each[0]))
        return Relocation(run, paragraph, share, round(0.7 + share / 4, 3))

    def shows(self, slipped: Relocation) -> bool:
        """Whether the claim's own words show that it meant these lines."""
        if self.sourced.cites_code and slipped.share < _MOST:
            return False
        return slipped.share >= max(SOME, self.own + _SLACK, 0 if self.relocation else 2 * self.own)

    def _with_its_numbers(self) -> Relocation | None:
        """The cited lines have another number, and other lines have all the same words and the claim's number."""
        sourced = self.sourced
        held = sourced.weighted.weights.keys() & passage_of(sourced.given).terms
        for run in (run for run in self.places if self.share(run) > self.own >= ENOUGH and held < self._terms(run)):
            passage, is_apart = sourced.passage(run), not any(_overlap(run, cited) for cited in sourced.runs)
            differs = is_apart and any(each.given for each in mismatches(sourced.stated, sourced.given))
            if differs and self.share(run) >= _COPIED and not any(mismatches(sourced.stated, passage.text)):
                return Relocation(run, passage, self.share(run), 0.9)
        return None

    def _in_same_file(self, of_lead: list[tuple[int, range]]) -> Relocation | None:
        if not self.places or self.of_lead >= max(ENOUGH, self.lead_share(self.places[0])):
            return None
        if (found := self._best_of(self.places, self.share, self.own)) or self.own >= NEXT_TO_NOTHING or not of_lead:
            return found
        runs = [_trimmed(*of_lead[0], self.lead_share)]
        found = self._best_of(runs, self.lead_share, max(self.of_lead, ENOUGH - _BETTER))
        return found and found._replace(share=self.share(found.run), is_plain=False)

    def _best_of(self, runs: Sequence[range], share_in: Share, cited: float) -> Relocation | None:
        """The first run, if it holds enough more than the share that the cited lines hold."""
        (share, *others), run = map(share_in, runs), runs[0]
        if self.sourced.cites_code and not self._is_copied(run):
            return None
        is_foreign = script_of(self.sourced.claim.text) != self._source_script
        if share < max(_RIGHT_IN_TRANSLATION if is_foreign else SOME, cited + _BETTER, 2 * cited):
            return None
        # Any line may have two of a claim's words, and any few lines together a part of it.
        core = max(share_in(run[at : at + 1]) for at in range(len(run)))
        count = len(self.sourced.weighted.weights.keys() & self._terms(run))
        is_pieced = core < max(SOME, cited + NEXT_TO_NOTHING) and share < _MOST
        is_thin = count <= len(run) or (count < 3 and share < _PLAINLY_RIGHT)
        if is_pieced or (share_in == self.share and is_thin):
            return None
        margin = max(0.0, share - max(others, default=0))
        is_plain = share >= _PLAINLY_RIGHT and margin >= _BETTER and self.sourced.weighted.size >= _SHORTEST
        probability = round(min(0.99, 0.4 + (share - cited) / 2 + margin / 4), 3)
        return Relocation(run, self.sourced.passage(run), share, probability, is_plain and len(self.sourced.runs) == 1)

    def _is_copied(self, run: range) -> bool:
        return self.share(run) >= _COPIED and len(run) <= 2 and self.sourced.weighted.size >= 2 * _SHORTEST

    def _in_any_file(self) -> Relocation | None:
        sourced, weighted = self.sourced, self.sourced.weighted
        if max(self.own, self.of_lead) >= SOME or weighted.size < 2 * _SHORTEST:
            return None
        if self._evened(float(weighted.table.weights @ (weighted.table.lists.counts > 0)) / weighted.total) < _COPIED:
            return None
        positions, shares = sourced.corpus.match(weighted.weights)
        if not len(shares) or (share := self._evened(float(shares.max()))) < _COPIED:
            return None
        found = sourced.corpus[at := int(positions[shares.argmax()])]
        # A much longer paragraph may hold the claim's words by chance.
        if found.chapter in _cited_files(sourced) or len(found.text) > 5 * len(sourced.claim.text):
            return None
        return Relocation(range(at, at + 1), found, share, round(0.9 * share, 3))

    @cached_property
    def _is_translation(self) -> bool:
        """Shared words then say little either way. A bare heading backs nothing in any language."""
        script, passage = script_of(re.sub("`[^`]*`", "", self.sourced.claim.text)), self.sourced.given
        if size_in_words(passage) < _SHORTEST <= self.sourced.weighted.size / 2:
            return False
        # A translation keeps the Latin names, so lines with many, of which the claim has none, are about other things.
        has_names = script == "Latin" and len(set(re.findall("[A-Za-z]{3,}", passage))) >= _SHORTEST
        if has_names and len(_cited_files(self.sourced)) == 1 and not self.own and self.of_lead < NEXT_TO_NOTHING:
            return False
        return self._source_script != script or (script == "Latin" and script_of(passage) != script)

    @property
    def _cited(self) -> list[range]:
        return [range(each.position, each.position + 1) for each in self.sourced.paragraphs]

    @property
    def _source_script(self) -> str:
        scripts = set(map(self.sourced.corpus.script, _cited_files(self.sourced)))
        return scripts.pop() if len(scripts) == 1 else "mixed"

    def _terms(self, *runs: range) -> frozenset[str]:
        corpus = self.sourced.corpus
        return frozenset().union(*(passage_of(corpus[at].text).terms for run in runs for at in run))

    def _evened(self, share: float) -> float:
        """So that it means the same in both languages."""
        return min(1.0, share * CHINESE_GAIN) if has_han(self.sourced.claim.text) else share


def range_fits(claims: Sequence[SourcedClaim]) -> dict[SourcedClaim, RangeFit]:
    """For those that cite ranges. The claims of one page stand together."""
    ranged = (each for each in claims if isinstance(each, RangeClaim) and each.claim.text and not each.unknown)
    fits = [RangeFit(each) for each in ranged if each.runs and each.weighted.total]
    for _, group in itertools.groupby(fits, key=lambda fit: fit.sourced.slug):
        page = list(group)
        if sought := [fit for fit in page if fit.own < 1]:
            _search(sought)
        for file in dict.fromkeys(_cited_files(fit.sourced) for fit in sought):
            _follow_slips([fit for fit in page if _cited_files(fit.sourced) == file])
    return {fit.sourced: fit for fit in fits}


def _search(fits: list[RangeFit]) -> None:
    corpus, led = fits[0].sourced.corpus, [fit for fit in fits if fit.sourced.claim.lead and fit.own < SOME]
    texts = [*(fit.sourced.weighted.text for fit in fits), *(fit.sourced.claim.lead for fit in led)]
    own = [list(map(corpus.positions_of, _cited_files(fit.sourced))) for fit in (*fits, *led)]
    found = [each.places for each in find_places(texts, corpus, list(set(itertools.chain(*own))), own)]
    of_leads = dict(zip(led, found[len(fits) :], strict=True))
    for fit, places in zip(fits, found, strict=False):
        fit.look_at(places, of_leads.get(fit, []))


def _follow_slips(fits: list[RangeFit]) -> None:
    """An edit to a source moves all the lines below it, and a writer mistakes one file for another throughout."""
    moved = [fit.sourced.slips_to(fit.relocation.run) for fit in fits if fit.relocation]
    shifts = Counter(slip for slips in moved for slip in sorted(slips)).most_common(_MOST_SLIPS_TRIED)
    others = (
        *fits[0].sourced.other_sources[:_MOST_SLIPS_TRIED],
        *(f.relocation.paragraph.chapter for f in fits if f.relocation),
    )
    slips = [*(slip for slip, _ in shifts if len(fits) > 1), *(Slip(name, 0) for name in dict.fromkeys(others))]
    open_to_it = [fit for fit in fits if fit.own < 1]
    groups = {slip: {fit: meant for fit in open_to_it if (meant := fit.without(slip))} for slip in slips}
    shown = {slip: [fit for fit, meant in group.items() if fit.shows(meant)] for slip, group in groups.items()}
    in_place = [fit.sourced.runs[0].start for fit in fits if fit.own >= ENOUGH and not fit.relocation]
    settled: set[RangeFit] = set()
    for slip in sorted(groups, key=lambda slip: -sum(groups[slip][fit].share for fit in shown[slip])):
        # Two claims that cite the same lines are one witness.
        witnesses = {fit.sourced.runs[0].start for fit in shown[slip] if fit not in settled}
        # What is worded too freely to tell has slipped too, if all around it has.
        has_all_slipped = len(witnesses) > 1 and all(start < min(witnesses) for start in in_place)
        for fit, meant in groups[slip].items():
            start = fit.sourced.runs[0].start
            is_carried = has_all_slipped and (start >= min(witnesses) or not slip.shift) and meant.share > fit.own
            # By chance the same lines of another file would hardly fit even one claim.
            is_enough = len(witnesses) > 1 or (not slip.shift and meant.share >= fit.own + _BETTER)
            if fit not in settled and ((fit in shown[slip] and is_enough) or is_carried):
                is_plain = len(witnesses) > 1 and (fit in shown[slip] or min(witnesses) <= start <= max(witnesses))
                fit.relocation = meant._replace(is_plain=is_plain, is_slip=True)
                settled.add(fit)


def _trimmed(best: int, run: range, share_in: Share) -> range:
    """The part around its best paragraph that holds most for its length."""
    parts = (range(start, stop) for start in range(run.start, best + 1) for stop in range(best + 1, run.stop + 1))
    return max(parts, key=lambda part: share_in(part) - _WORTH_A_LINE * len(part)) if len(run) > 1 else run


def _cited_files(sourced: SourcedClaim) -> tuple[str, ...]:
    return (sourced.claim.grounds and sourced.claim.grounds.sources) or ()


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop
