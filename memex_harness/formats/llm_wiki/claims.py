"""Holds a claim to the lines that it cites."""

import re
from dataclasses import replace
from functools import cached_property

from memex_harness import languages
from memex_harness.formats.claims import Claim, Relocation, SourcedClaim
from memex_harness.formats.llm_wiki import details
from memex_harness.formats.llm_wiki.coverage import targets_of
from memex_harness.formats.llm_wiki.shares import ENOUGH, NEXT_TO_NOTHING, SHORTEST, Shares
from memex_harness.formats.llm_wiki.source_text import LineCorpus
from memex_harness.index.places import find_places
from memex_harness.text.quantities import Quantity
from memex_harness.text.quantity_comparison import is_given
from memex_harness.text.sentences import sentences

# In paragraphs. Enough lines hold the words of any claim, so only the best places of a longer range count.
_LONGEST_RANGE = 60
# Scores in the bands of a fault and of a doubt.
_FAULT, _LEAST_DOUBT, _MOST_DOUBT = 0.2, 0.4, 0.8
# Lines that hold this share of the sentences before a claim may have been cited for those.
_LEAD_EXCUSES = 0.2
# Words that bring in a list, or send the reader elsewhere, may rightly stand in no source.
_POINTS = re.compile(rf"[:：]\s*$|{languages.pattern('citing.REFERS')}")


class FileClaim(SourcedClaim):
    """Its rivals are other lines of the cited files: its writer had those files open, and no others."""

    has_rivals = False

    def __init__(self, claim: Claim, subject: tuple[str, ...], corpus: LineCorpus) -> None:
        targets = targets_of(*claim.citations)
        missing = tuple(target.reference.name for target in targets if not target.readable)
        # With a source gone, nobody can say that a quote or a number is false.
        super().__init__(replace(claim, quotes=()) if missing else claim, subject, [], corpus, missing)
        self.line_corpus = corpus
        # Each with the name of its source.
        self.targets = [(target, source.name) for target in targets if (source := target.readable)]
        self.cited = [corpus.within(name, (min(at), max(at))) for each, name in self.targets for at in each.ranges]
        runs = [run for run in self.cited if len(run) <= _LONGEST_RANGE]
        if claim.text and (long := [run for run in self.cited if len(run) > _LONGEST_RANGE]):
            texts = [claim.text, *(part for quote in claim.quotes for part in sentences(quote.text))]
            runs += (
                run for each in find_places(texts, corpus, merged(long), [None] * len(texts)) for _, run in each.places
            )
        positions = {at for run in runs for at in run}
        self.paragraphs = [corpus[at] for at in sorted(positions)]
        # Set if the page's other citations show that the file's lines have moved.
        self.shifted: Relocation | None = None

    @cached_property
    def shares(self) -> Shares:
        return Shares(self.claim, self.weighted, self.line_corpus, self.targets, self.cited, self.paragraphs)

    @property
    def relocation(self) -> Relocation | None:
        return None if self.unknown or not self.claim.text else self.shifted or self.shares.better_lines

    def bounded(self, probability: float) -> float:
        """The score is fitted on citations of whole paragraphs, each weighed against all the others of a book."""
        if self.unknown or not self.claim.text:
            return 1.0
        if self.relocation or self._is_hopeless():
            return min(probability, _FAULT)
        if probability <= _MOST_DOUBT:
            return max(probability, _LEAST_DOUBT)
        is_doubtful = max(self.shares.own, self.shares.of_lead) < ENOUGH or self.shares.is_outdone()
        return _MOST_DOUBT if is_doubtful else probability

    @cached_property
    def stated(self) -> str:
        return "" if self.unknown else details.with_amounts_only(self._as_written, self.given)

    def excuses(self, quantity: Quantity) -> bool:
        if details.is_the_writers_own(quantity, self.stated, self.given) or super().excuses(quantity):
            return True
        long = (self.corpus[at].text for run in self.cited if len(run) > _LONGEST_RANGE for at in run)
        return is_given(quantity, "\n".join(long))

    def reversal_of(self, sentence: str) -> tuple[str, str] | None:
        return details.plain_reversal(self.claim.own_words, sentence)

    def _is_hopeless(self) -> bool:
        shares = self.shares
        if shares.own >= NEXT_TO_NOTHING or shares.of_lead >= _LEAD_EXCUSES or self.weighted.size < SHORTEST:
            return False
        return not (shares.is_translation or _POINTS.search(self.claim.text))


def merged(runs: list[range]) -> list[range]:
    """In order, and none overlapping."""
    kept: list[range] = []
    for run in sorted(runs, key=lambda run: run.start):
        is_joined = kept and run.start <= kept[-1].stop
        kept += [range(kept[-1].start, max(kept.pop().stop, run.stop)) if is_joined else run]
    return kept
