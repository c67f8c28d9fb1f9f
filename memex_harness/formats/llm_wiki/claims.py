"""Holds a claim to the lines that it cites, or to the best lines of a file that it cites whole.

A share is the part of a claim's words, weighted by rarity, that some lines hold.
"""

import re
from dataclasses import replace
from functools import cached_property

from memex_harness.formats.claims import Claim, Relocation, SourcedClaim
from memex_harness.formats.llm_wiki.citations import Target
from memex_harness.formats.llm_wiki.coverage import targets_of
from memex_harness.formats.llm_wiki.locate import Holdings, Run, overlap
from memex_harness.formats.llm_wiki.source_text import LineCorpus, joined, script_of
from memex_harness.index.corpus import Paragraph, text_of
from memex_harness.index.passage import passage_of
from memex_harness.index.weighted_terms import Statement, WeightedTerms
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.negation import negations
from memex_harness.text.quantities import Quantity
from memex_harness.text.quantity_comparison import is_given
from memex_harness.text.reversal import reversed_clause
from memex_harness.text.sentences import sentences
from memex_harness.text.terms import terms

_MOST_PICKED = 8
# Lines that hold less than the first do not back a claim, and only those that hold the second may pass unread.
_NEXT_TO_NOTHING, _ENOUGH = 0.15, 0.45
# Other lines are the right ones if they hold this much, and this much more than the cited ones.
_RIGHT, _RIGHT_IN_TRANSLATION, _BETTER = 0.3, 0.5, 0.25
# They are surely so if they hold this much, and `_BETTER` more than any others.
_PLAINLY_RIGHT = 0.75
# How much the sentences before a claim count in the choice among lines.
_LEAD = 0.4
# Chinese terms include the pairs that straddle two words, which any rewording loses.
_CHINESE_GAIN = 1.3
# In words. Less says too little to be faulted for lacking them.
_SHORTEST = 5
# Scores in the bands of a fault and of a doubt.
_FAULT, _DOUBT = 0.2, (0.4, 0.8)
_MOST_READ_FOR_A_NUMBER = 300
_COPIED = 0.7
_DIGIT = re.compile(r"\d")
_NAME_WITH_DIGITS = re.compile(r"\b[a-z]+://\S+|(?<![\d.])\d+(?:\.\d+){2,}")
_ASIDE = re.compile(r"(?:[(（][^()（）]*|(?i:\be\.g\.|for example|for instance|such as|例如|比如)(?:[^.。]|\.\S)*)\Z")
_CODE = re.compile(r" = |\w\(|[{}]")
_CONDITION = re.compile(r"(?i:when|if|where)\b|如果|若|当")
_DEMAND = re.compile(
    r"(?i:\b(?:must|should|ensure|make sure|avoid)\b|^\W*(?:do not|don['’]t|never)\b)|必须|应当|确保|不要|不得"
)
# Words that bring in a list, or send the reader elsewhere, may rightly stand in no source.
_POINTS = re.compile(r"[:：]\s*$|^(?i:see|refer to)\b|(?i:^for\b.{0,200}, (?:see|refer to|consult)\b)|[参详]见")


class FileClaim(SourcedClaim):
    """Its rivals are other lines of the cited files: its writer had those files open, and no others."""

    has_rivals = False

    def __init__(self, claim: Claim, subject: tuple[str, ...], corpus: LineCorpus) -> None:
        targets = targets_of(claim)
        missing = tuple(target.reference.name for target in targets if not target.readable)
        # With its source gone, nobody can say that a quote is false.
        super().__init__(replace(claim, quotes=()) if missing else claim, subject, [], corpus, missing)
        self.line_corpus = corpus
        # The name of each one's source.
        self.targets = {target: target.readable.name for target in targets if target.readable}
        self._cited = [
            corpus.within(name, (min(lines), max(lines)))
            for target, name in self.targets.items()
            for lines in target.ranges
        ]
        self._whole_files = self._files([target for target in self.targets if not target.ranges])
        positions = {at for cited in self._cited for at in cited}
        if self._whole_files and claim.text:
            positions.update(self.picked or [file.start for file in self._whole_files if file], self._of_quotes())
        self.paragraphs = [corpus[at] for at in sorted(positions)]
        # Set if the page's other citations show that the file's lines have moved.
        self.shifted: Relocation | None = None

    @cached_property
    def picked(self) -> list[int]:
        """From the files that are cited whole."""
        return self._in_whole_files.pick(_MOST_PICKED)

    @cached_property
    def share(self) -> float:
        return self.share_in(self.paragraphs)

    def share_in(self, paragraphs: list[Paragraph]) -> float:
        return self._evened(self.weighted.share_in(passage_of(text_of(paragraphs)).terms))

    @property
    def relocation(self) -> Relocation | None:
        return self.shifted or self.better_lines

    @cached_property
    def better_lines(self) -> Relocation | None:
        if not self.targets or self.unknown or self.share > 1 - _BETTER or not self.weighted.total:
            return None
        return (self._in_same_file() if self._cited else None) or self._in_another_file()

    def bounded(self, probability: float) -> float:
        """The score is fitted on stories and essays, where the page's subject is a rare word. Here it seldom is."""
        if self.relocation:
            return min(probability, _FAULT)
        if self.unknown:
            return 1.0
        share = max(self.share, self._lead_share)
        anywhere = self._evened(self._in_whole_files.share_anywhere) if share < _NEXT_TO_NOTHING else 0
        is_hopeless = max(share, anywhere) < _NEXT_TO_NOTHING and self.weighted.size >= _SHORTEST
        if is_hopeless and not self._is_translation and not _POINTS.search(self.claim.text):
            return min(probability, _FAULT)
        if probability <= _DOUBT[1]:
            return max(probability, _DOUBT[0])
        return _DOUBT[1] if share < _ENOUGH or self._is_outdone or self._has_a_stray_sentence() else probability

    @cached_property
    def given(self) -> str:
        """In a file that is cited whole, a number may stand far from the claim's other words."""
        text = text_of(self.paragraphs)
        lacking = [term for term in self.weighted.weights if term[0].isdigit() and term not in passage_of(text).terms]
        found = (self._in_whole_files.best_with(term) for term in lacking) if self._whole_files else ()
        return "\n".join([text, *(self.corpus[at].text for at in found if at is not None)])

    @cached_property
    def stated(self) -> str:
        """The digits of an address or of a version are no amounts."""
        text = self.weighted.text
        if not _DIGIT.search(text):
            return text
        return _NAME_WITH_DIGITS.sub(lambda name: " " * len(name[0]) if self._is_known(name[0]) else name[0], text)

    def excuses(self, quantity: Quantity) -> bool:
        """A writer may also gloss a number, or give one as an example."""
        before = self.stated[: quantity.start]
        if before.count("`") % 2 or _ASIDE.search(before, max(0, len(before) - 120)) or super().excuses(quantity):
            return True
        if (
            quantity.written.isdigit()
            and len(quantity.written) > 1
            and re.search(rf"\b{quantity.written}\w{{3}}\b", self.given)
        ):
            return True
        files = (self.corpus[at] for file in self._whole_files if len(file) <= _MOST_READ_FOR_A_NUMBER for at in file)
        return any(is_given(quantity, paragraph.text) for paragraph in files)

    def reversal_of(self, sentence: str) -> tuple[str, str] | None:
        """Manuals state each rule again as its error, or as its other case. Only a sentence that is copied counts."""
        if self.share < _ENOUGH or not negations(f"{self.claim.text}\n{sentence}") or _CODE.search(sentence):
            return None
        given = terms(sentence) - FUNCTION_TERMS
        own = max(sentences(self.claim.own_words), key=lambda each: len(terms(each) & given), default="")
        said = terms(own) - FUNCTION_TERMS
        if len(said & given) < _COPIED * min(len(said), len(given)) or _CODE.search(own):
            return None
        if not (found := reversed_clause(own, sentence)) or any(map(_CONDITION.match, found)):
            return None
        return found if len({bool(_DEMAND.search(clause)) for clause in (own, sentence)}) == 1 else None

    def _is_known(self, name: str) -> bool:
        return "/" in name or name in self.given

    def _in_same_file(self) -> Relocation | None:
        """A writer may well mean a citation at the end of a paragraph for the sentences before the last."""
        if self._runs and self._lead_share >= max(_ENOUGH, self._lead_share_in(self._paragraphs_of(self._runs[0]))):
            return None
        if found := self._best_of(self._runs, self.share):
            return found
        if self._lead and self.share < _NEXT_TO_NOTHING:
            runs = Holdings(self._lead.weights, self.line_corpus, self._files(list(self.targets))).runs()
            found = self._best_of(runs, max(self._lead_share, _ENOUGH - _BETTER))
        return found and replace(found, is_certain=False)

    def _best_of(self, runs: list[Run], cited: float) -> Relocation | None:
        """The first run, if it holds enough more than the share that the cited lines hold."""
        share, *others = [self._evened(run.share) for run in runs] or [0.0]
        if share < max(_RIGHT_IN_TRANSLATION if self._is_translation else _RIGHT, cited + _BETTER, 2 * cited):
            return None
        margin = max(0.0, share - max(others, default=0))
        is_plain = share >= _PLAINLY_RIGHT and margin >= _BETTER and self.weighted.size >= _SHORTEST
        probability = round(min(0.99, 0.4 + (share - cited) / 2 + margin / 4), 3)
        return Relocation(self.named(self._paragraphs_of(runs[0])), probability, is_plain and len(self._cited) == 1)

    def _paragraphs_of(self, run: Run) -> list[Paragraph]:
        return [self.corpus[at] for at in run.positions]

    def _in_another_file(self) -> Relocation | None:
        if self.share >= _RIGHT or self.weighted.size < 2 * _SHORTEST or self._lead_share >= _RIGHT:
            return None
        positions, shares = self.corpus.match(self.weighted.weights)
        if not len(shares) or (share := float(shares.max())) < _PLAINLY_RIGHT:
            return None
        found = self.corpus[int(positions[shares.argmax()])]
        return None if found.chapter in self.targets.values() else Relocation(found, round(0.9 * share, 3), False)

    def named(self, paragraphs: list[Paragraph]) -> Paragraph:
        """Consecutive paragraphs of a cited file as one, under the page's own name for the file."""
        written = next(each for each, name in self.targets.items() if name == paragraphs[0].chapter)
        return joined(paragraphs, "" if written.meaning.is_misspelt else written.reference.name)

    @cached_property
    def _runs(self) -> list[Run]:
        holdings = Holdings(self.weighted.weights, self.line_corpus, self._files(list(self.targets)))

        def merit(run: Run) -> tuple[float, int]:
            distance = min(abs(run.positions.start - cited.start) for cited in self._cited)
            return round(run.worth + _LEAD * self._lead_share_in(self._paragraphs_of(run)), 6), -distance

        return sorted(holdings.runs()[:4], key=merit, reverse=True)

    @property
    def _is_outdone(self) -> bool:
        """Lines that are not cited hold much more, though not enough more to be sure."""
        if not self._cited or self.share > 1 - _BETTER / 2:
            return False
        apart = (run for run in self._runs if not any(overlap(run.positions, cited) for cited in self._cited))
        return any(self._evened(run.share) >= self.share + _BETTER / 2 for run in apart)

    @cached_property
    def _lead(self) -> WeightedTerms | None:
        return WeightedTerms(Statement(self.claim.lead, self.subject), self.corpus) if self.claim.lead else None

    @cached_property
    def _lead_share(self) -> float:
        return self._lead_share_in(self.paragraphs)

    def _lead_share_in(self, paragraphs: list[Paragraph]) -> float:
        return self._evened(self._lead.share_in(passage_of(text_of(paragraphs)).terms)) if self._lead else 0

    def _has_a_stray_sentence(self) -> bool:
        """One that has nothing to do with the passage, in a paragraph that is otherwise backed."""
        weights, held = self.weighted.weights, passage_of(text_of(self.paragraphs)).terms
        parts = sentences(self.weighted.text) if self.share < 0.9 else []
        for said in (weights.keys() & terms(part) for part in parts if len(parts) > 1):
            if len(said) >= _SHORTEST and sum(weights[term] for term in said & held) < _NEXT_TO_NOTHING * sum(
                map(weights.__getitem__, said)
            ):
                return True
        return False

    @cached_property
    def _is_translation(self) -> bool:
        """Shared words then say little either way."""
        own = script_of(re.sub("`[^`]*`", "", self.claim.text))
        scripts = {self.line_corpus.script(name) for name in self.targets.values()}
        return scripts != {own} or (own == "Latin" and script_of(text_of(self.paragraphs)) != own)

    @cached_property
    def _in_whole_files(self) -> Holdings:
        return Holdings(self.weighted.weights, self.line_corpus, self._whole_files)

    def _evened(self, share: float) -> float:
        return min(1.0, share * _CHINESE_GAIN) if has_han(self.claim.text) else share

    def _files(self, targets: list[Target]) -> list[range]:
        return list(dict.fromkeys(self.line_corpus.file(self.targets[target]) for target in targets))

    def _of_quotes(self) -> set[int]:
        """Each sentence of a quote may stand anywhere in the file, and be broken over several lines."""
        parts = (part for quote in self.claim.quotes for line in quote.text.split("\n") for part in sentences(line))
        found: set[int] = set()
        for wanted in (wanted for part in parts if len(wanted := terms(part)) > 2):
            holdings = Holdings(dict.fromkeys(sorted(wanted), 1.0), self.line_corpus, self._whole_files)
            found.update(holdings.best(3), holdings.pick(3))
        return found
