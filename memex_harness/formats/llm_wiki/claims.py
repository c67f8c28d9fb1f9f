"""Holds a claim to the lines that it cites, or to the best lines of a file that it cites whole."""

import re
from dataclasses import replace
from functools import cached_property

from memex_harness.formats.claims import Claim, Relocation, SourcedClaim
from memex_harness.formats.llm_wiki import details
from memex_harness.formats.llm_wiki.coverage import targets_of
from memex_harness.formats.llm_wiki.locate import Holdings
from memex_harness.formats.llm_wiki.shares import ENOUGH, NEXT_TO_NOTHING, SHORTEST, Shares
from memex_harness.formats.llm_wiki.source_text import LineCorpus
from memex_harness.index.passage import passage_of
from memex_harness.index.weighted_terms import TermTable
from memex_harness.text.quantities import Quantity
from memex_harness.text.quantity_comparison import is_given
from memex_harness.text.sentences import sentence_spans, sentences
from memex_harness.text.terms import terms

# In paragraphs.
_MOST_PICKED, _LONGEST_RANGE = 8, 60
# Scores in the bands of a fault and of a doubt.
_FAULT, _LEAST_DOUBT, _MOST_DOUBT = 0.2, 0.4, 0.8
# Lines that hold this share of the sentences before a claim may have been cited for those.
_LEAD_EXCUSES = 0.2
# A sentence of which the file holds this share is the file's, and its numbers should be.
_RETOLD = 0.55
# In paragraphs. Of a longer file, only those that have a number's very digits are read for it.
_MOST_READ_FOR_A_NUMBER = 300
# Words that bring in a list, or send the reader elsewhere, may rightly stand in no source.
_POINTS = re.compile(r"[:：]\s*$|^(?i:see|refer to)\b|(?i:^for\b.{0,200}, (?:see|refer to|consult)\b)|[参详]见")


class FileClaim(SourcedClaim):
    """Its rivals are other lines of the cited files: its writer had those files open, and no others."""

    has_rivals = False

    def __init__(self, claim: Claim, subject: tuple[str, ...], corpus: LineCorpus) -> None:
        targets = targets_of(claim)
        missing = tuple(target.reference.name for target in targets if not target.readable)
        # With a source gone, nobody can say that a quote or a number is false.
        super().__init__(replace(claim, quotes=()) if missing else claim, subject, [], corpus, missing)
        self.line_corpus = corpus
        # Each with the name of its source.
        self.targets = [(target, source.name) for target in targets if (source := target.readable)]
        self.cited = [corpus.within(name, (min(at), max(at))) for each, name in self.targets for at in each.ranges]
        whole_files = [corpus.file(name) for each, name in self.targets if not each.ranges]
        # Enough lines hold the words of any claim, so a very long range is read as a whole file is.
        self._whole_files = list(
            dict.fromkeys([*whole_files, *(each for each in self.cited if len(each) > _LONGEST_RANGE)])
        )
        positions = {at for cited in self.cited if len(cited) <= _LONGEST_RANGE for at in cited}
        if self._whole_files and claim.text:
            positions.update(self.picked or [file.start for file in self._whole_files if file], self._of_quotes())
            positions.update(self._of_numbers(positions))
        self.paragraphs = [corpus[at] for at in sorted(positions)]
        # Set if the page's other citations show that the file's lines have moved.
        self.shifted: Relocation | None = None

    @cached_property
    def picked(self) -> list[int]:
        """From the files that are cited whole."""
        return self._in_whole_files.pick(_MOST_PICKED)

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
        is_doubtful |= not self.cited and self._lacks_a_number
        return _MOST_DOUBT if is_doubtful else probability

    @cached_property
    def stated(self) -> str:
        text = "" if self.unknown else details.with_amounts_only(self._as_written, self.given)
        return self._without_free_sentences(text) if not self.cited and self._lacks_a_number else text

    def excuses(self, quantity: Quantity) -> bool:
        if details.is_the_writers_own(quantity, self.stated, self.given) or super().excuses(quantity):
            return True
        files = (self.corpus[at] for file in self._whole_files if len(file) <= _MOST_READ_FOR_A_NUMBER for at in file)
        return any(
            is_given(quantity, paragraph.text) for paragraph in files if details.may_give(paragraph.text, quantity)
        )

    def reversal_of(self, sentence: str) -> tuple[str, str] | None:
        return details.plain_reversal(self.claim.own_words, sentence, is_picked=not self.cited)

    def roles_swapped_in(self, sentence: str) -> tuple[str, str] | None:
        """A paragraph has its words in many roles, and a sentence that we picked for it is not the one it retells."""
        return super().roles_swapped_in(sentence) if self.cited or len(self.claim.text) < 1.3 * len(sentence) else None

    def _without_free_sentences(self, text: str) -> str:
        """A number in a sentence that the file does not have is part of a larger doubt, which is the judge's."""
        weights, held = self.weighted.weights, passage_of(self.given).terms
        for start, end in sentence_spans(text):
            said = {term for term in weights.keys() & terms(text[start:end]) if not term[0].isdigit()}
            if (
                self.shares.evened(self.weighted.weight_of(said & held) / (self.weighted.weight_of(said) or 1))
                < _RETOLD
            ):
                text = f"{text[:start]}{' ' * (end - start)}{text[end:]}"
        return text

    @cached_property
    def _lacks_a_number(self) -> bool:
        return any(term[0].isdigit() and term not in passage_of(self.given).terms for term in self.weighted.weights)

    def _is_hopeless(self) -> bool:
        shares = self.shares
        if shares.own >= NEXT_TO_NOTHING or shares.of_lead >= _LEAD_EXCUSES or self.weighted.size < SHORTEST:
            return False
        is_somewhere = shares.evened(self._in_whole_files.share_anywhere) >= NEXT_TO_NOTHING
        return not (is_somewhere or shares.is_translation or _POINTS.search(self.claim.text))

    @cached_property
    def _in_whole_files(self) -> Holdings:
        return Holdings(self.weighted.table, self.line_corpus, self._whole_files)

    def _of_quotes(self) -> set[int]:
        """Each sentence of a quote may stand anywhere in the file, and be broken over several lines."""
        parts = (part for quote in self.claim.quotes for line in quote.text.split("\n") for part in sentences(line))
        found: set[int] = set()
        for wanted in (wanted for part in parts if len(wanted := terms(part)) > 2):
            holdings = Holdings(TermTable(wanted, self.corpus), self.line_corpus, self._whole_files)
            found.update(holdings.best(3), holdings.pick(3))
        return found

    def _of_numbers(self, others: set[int]) -> list[int]:
        """A number may stand far from the claim's other words."""
        found = (self._in_whole_files.best_with(term, others) for term in self.weighted.weights if term[0].isdigit())
        return [at for at in found if at is not None]
