"""How much of a claim its cited lines hold, and whether other lines hold so much more that they were meant.

A share is the part of a claim's words, weighted by rarity, that some lines hold.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from memex_harness.formats.claims import Claim, Relocation
from memex_harness.formats.llm_wiki.locate import Holdings, Run, overlap
from memex_harness.formats.llm_wiki.source_text import LineCorpus, joined, script_of
from memex_harness.formats.llm_wiki.targets import Target
from memex_harness.index.corpus import Paragraph, text_of
from memex_harness.index.passage import passage_of
from memex_harness.index.weighted_terms import Statement, WeightedTerms
from memex_harness.text.language import has_han
from memex_harness.text.normalise import size_in_words

# Lines that hold less than the first do not back a claim, and only those that hold the last may pass unread.
NEXT_TO_NOTHING, SOME, ENOUGH = 0.15, 0.3, 0.45
# Other lines are right if they hold `SOME`, or this much across languages, and `_BETTER` more than those cited.
_RIGHT_IN_TRANSLATION, _BETTER = 0.5, 0.25
# They are surely so if they hold this much, and `_BETTER` more than any others.
_PLAINLY_RIGHT = 0.75
# Several lines must together hold the first, and a line of another file the second.
_MOST, _COPIED = 0.6, 0.85
# In words. Less says too little to be faulted for lacking them.
SHORTEST = 5
# How much the sentences before a claim count in the choice among lines.
_LEAD = 0.4
# Chinese terms include the pairs that straddle two words, which any rewording loses.
_CHINESE_GAIN = 1.3
# A paragraph that is this many times as long as a claim may hold its words by chance.
_FAR_LONGER = 5
_LATIN_WORD = re.compile("[A-Za-z]{3,}")


@dataclass
class Shares:
    claim: Claim
    weighted: WeightedTerms
    corpus: LineCorpus
    targets: list[tuple[Target, str]]
    # The positions of each cited range, and the passage that the claim is held to.
    cited: list[range]
    paragraphs: list[Paragraph]

    @cached_property
    def own(self) -> float:
        return self.held_by(self.paragraphs)

    @cached_property
    def of_lead(self) -> float:
        return self._lead_held_by(self.paragraphs)

    def held_by(self, paragraphs: list[Paragraph]) -> float:
        return self.evened(self.weighted.share_in(passage_of(text_of(paragraphs)).terms))

    def evened(self, share: float) -> float:
        """So that it means the same in both languages."""
        return min(1.0, share * _CHINESE_GAIN) if has_han(self.claim.text) else share

    @cached_property
    def better_lines(self) -> Relocation | None:
        if not self.targets or self.own > 1 - _BETTER or not self.weighted.total:
            return None
        return (self._in_same_file() if self.cited else None) or self._in_another_file()

    def is_outdone(self) -> bool:
        """Whether lines that are not cited hold clearly more, though not enough more to be sure."""
        if not self.cited or self.own > 1 - _BETTER / 2:
            return False
        apart = (run for run in self._runs if not any(overlap(run.positions, cited) for cited in self.cited))
        return any(self.evened(run.share) >= self.own + _BETTER / 2 for run in apart)

    @cached_property
    def is_translation(self) -> bool:
        """Shared words then say little either way. A bare heading backs nothing in any language."""
        script, passage = script_of(re.sub("`[^`]*`", "", self.claim.text)), text_of(self.paragraphs)
        if self.cited and size_in_words(passage) < SHORTEST <= self.weighted.size / 2:
            return False
        # A translation keeps the Latin names, so lines with many, of which the claim has none, are about other things.
        has_names = script == "Latin" and len(self._files) == 1 and len(set(_LATIN_WORD.findall(passage))) >= SHORTEST
        if self.cited and has_names and not self.own and self.of_lead < NEXT_TO_NOTHING:
            return False
        scripts = {self.corpus.script(name) for _, name in self.targets}
        return scripts != {script} or (script == "Latin" and script_of(passage) != script)

    def named(self, paragraphs: list[Paragraph]) -> Paragraph:
        """Consecutive paragraphs of a cited file as one, under the page's own name for the file."""
        written = next(each for each, name in self.targets if name == paragraphs[0].chapter)
        return joined(paragraphs, "" if written.meaning.is_misspelt else written.reference.name)

    def _in_same_file(self) -> Relocation | None:
        """A writer may well mean a citation at the end of a paragraph for the sentences before the last."""
        if self._runs and self.of_lead >= max(ENOUGH, self._lead_held_by(self._paragraphs_of(self._runs[0]))):
            return None
        if found := self._best_of(self._runs, self.own):
            return found
        if self._lead and self.own < NEXT_TO_NOTHING:
            found = self._best_of(
                Holdings(self._lead.table, self.corpus, self._files).runs(), max(self.of_lead, ENOUGH - _BETTER)
            )
        return found and replace(found, is_certain=False)

    def _best_of(self, runs: list[Run], cited: float) -> Relocation | None:
        """The first run, if it holds enough more than the share that the cited lines hold."""
        share, *others = [self.evened(run.share) for run in runs] or [0.0]
        is_foreign = any(self.corpus.script(name) != script_of(self.claim.text) for _, name in self.targets)
        if share < max(_RIGHT_IN_TRANSLATION if is_foreign else SOME, cited + _BETTER, 2 * cited):
            return None
        # Any line may have two of a claim's words, and any few lines together a part of it.
        is_pieced = self.evened(runs[0].core) < max(SOME, cited + NEXT_TO_NOTHING) and share < _MOST
        if is_pieced or (runs[0].terms < 3 and share < _PLAINLY_RIGHT):
            return None
        margin = max(0.0, share - max(others, default=0))
        is_plain = share >= _PLAINLY_RIGHT and margin >= _BETTER and self.weighted.size >= SHORTEST
        probability = round(min(0.99, 0.4 + (share - cited) / 2 + margin / 4), 3)
        return Relocation(self.named(self._paragraphs_of(runs[0])), probability, is_plain and len(self.cited) == 1)

    def _in_another_file(self) -> Relocation | None:
        if self.own >= SOME or self.weighted.size < 2 * SHORTEST or self.of_lead >= SOME:
            return None
        table = self.weighted.table
        if self.evened(float(table.weights @ (table.lists.counts > 0)) / table.total) < _COPIED:
            return None
        positions, shares = self.corpus.match(self.weighted.weights)
        if not len(shares) or (share := self.evened(float(shares.max()))) < _COPIED:
            return None
        found = self.corpus[int(positions[shares.argmax()])]
        if any(found.chapter == name for _, name in self.targets) or len(found.text) > _FAR_LONGER * len(
            self.claim.text
        ):
            return None
        return Relocation(found, round(0.9 * share, 3), is_certain=False)

    @cached_property
    def _runs(self) -> list[Run]:
        def merit(run: Run) -> tuple[float, int]:
            distance = min(abs(run.positions.start - cited.start) for cited in self.cited)
            return round(run.worth + _LEAD * self._lead_held_by(self._paragraphs_of(run)), 6), -distance

        return sorted(Holdings(self.weighted.table, self.corpus, self._files).runs()[:4], key=merit, reverse=True)

    @cached_property
    def _files(self) -> list[range]:
        return list(dict.fromkeys(self.corpus.file(name) for _, name in self.targets))

    @cached_property
    def _lead(self) -> WeightedTerms | None:
        return WeightedTerms(Statement(self.claim.lead), self.corpus) if self.claim.lead else None

    def _lead_held_by(self, paragraphs: list[Paragraph]) -> float:
        return self.evened(self._lead.share_in(passage_of(text_of(paragraphs)).terms)) if self._lead else 0

    def _paragraphs_of(self, run: Run) -> list[Paragraph]:
        return [self.corpus[at] for at in run.positions]
