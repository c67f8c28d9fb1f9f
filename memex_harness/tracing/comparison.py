"""Compares a sentence with its best places: whether they hold it, and whether they prove it wrong."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memex_harness.formats.claims import Quote
from memex_harness.formats.markdown import CELL_BREAK
from memex_harness.index.corpus import Corpus
from memex_harness.index.places import Placed
from memex_harness.languages import characters
from memex_harness.regex import regex
from memex_harness.text.excerpts import excerpt
from memex_harness.text.language import has_han, is_foreign
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, size_in_words, words_worth
from memex_harness.text.quantities import quantities
from memex_harness.text.roles import swapped_roles
from memex_harness.text.sentences import Span
from memex_harness.text.terms import terms
from memex_harness.tracing import proofs
from memex_harness.tracing.figure_proof import wrong_figure
from memex_harness.tracing.figures import Figure, doubtful_figures, telling_units
from memex_harness.tracing.lacking import Lack, lacking_words, phrases
from memex_harness.tracing.likeness import NO_LIKENESS, TRACED, Difference, Likeness, Proof
from memex_harness.tracing.near_copy import Copy, Swap, copy_of
from memex_harness.tracing.negating import clause_before, negates_otherwise

# The shares of a sentence that its first two places must hold, and that the first must by itself.
_HELD, _HELD_BY_FIRST = 0.55, 0.47
# If the first holds less, the two must hold this share, and the places every word.
_HELD_IN_PARTS = 0.65
# With this share the first may hold a copy word for word, a retelling with a wrong number, or one part of it.
_WHOLE, _RETOLD, _AKIN = 0.85, 0.4, 0.3
# In words: how many the places may lack in a row, and how many the sources may lack altogether.
_LONGEST_LACK, _MOST_ABSENT = 2, 2
# The closer a copy, the less it takes to make it differ: any change, a swapped word, or that as its only change.
_WHOLE_COPY, _CLOSE_COPY, _COPY = 0.9, 0.8, 0.7
_A_PHRASE, _LONGEST_FRAME = 2, 5
_LONGEST_TABLE = 60
_MOST_MISSING, _EVIDENCE_BYTES, _MOST_OCCURRENCES = 8, 600, 2000
_EDGES = " |—-*" + "".join(
    characters(f"punctuation.{marks}") for marks in ("STOPS", "PAUSES", "OPENING_QUOTES", "CLOSING_QUOTES")
)
# What a list item or a row opens with is the writer's own heading for it.
_LABEL = regex(r"[^:：|—,，.。`\d]{1,30}(?::\s|：| — | \| )")
_WITHIN_A_NUMBER = regex(r"\d[.,]\d|[-−≤≥<>]\d ")
_PART, _MOST_OF_A_PART = regex("[^|,;，；—→]+"), 0.66
_ASKS = regex(r"[?？]\W*$")
_DIGITS = regex(r"\d[\d.,]*\d|\d")


class Sought(NamedTuple):
    text: str
    quotes: tuple[Quote, ...]
    # What the page and the section are about, which a source's paragraph need not repeat.
    context: str
    # Of a row, its table's header.
    header: str = ""


class Sources(NamedTuple):
    """The paragraphs that were searched: those of some files, or all."""

    corpus: Corpus
    files: Sequence[range] | None

    def occurrences(self, number: str) -> Iterator[tuple[str, Span]]:
        """Each paragraph that has the number as it is written, and where."""
        holders = self.corpus.holding_all(terms(number) or {number})
        files = self.files or [range(len(self.corpus))]
        positions = (at for file in files for at in holders[slice(*holders.searchsorted([file.start, file.stop]))])
        sought = re.compile(rf"(?<![\d.,]){re.escape(number)}(?![.,]?\d)")
        for text in map(self.corpus.text_at, itertools.islice(positions, _MOST_OCCURRENCES)):
            yield from ((text, found.span()) for found in sought.finditer(text))


def likeness_of(sought: Sought, placed: Placed, sources: Sources, is_whole: bool) -> Likeness:
    """`is_whole` says that all the sentence's sources could be read."""
    may_be_held = placed.both >= (_HELD if placed.first >= _HELD_BY_FIRST else _HELD_IN_PARTS)
    if not may_be_held and not (placed.first >= _RETOLD and _DIGITS.search(sought.text)):
        return NO_LIKENESS
    comparison = _Comparison(sought, placed, sources)
    likeness = comparison.likeness() if may_be_held else comparison.likeness_of_figures()
    # Unless it is a copy, it may as well be true to the source that we cannot read.
    is_excused = likeness.fault and not is_whole and comparison.copy.share < proofs.SAME_SENTENCE
    return likeness._replace(fault=None) if is_excused or (likeness.fault and _ASKS.search(sought.text)) else likeness


class _Comparison:
    def __init__(self, sought: Sought, placed: Placed, sources: Sources) -> None:
        self.text, self.quotes, self.context, self.header = sought
        self.placed, self.sources, self.corpus = placed, sources, sources.corpus
        self.first = self._text_of(placed.places[0][1])

    def likeness(self) -> Likeness:
        text, placed = self.text, self.placed
        if placed.first >= _WHOLE and (_is_in(self.first, text) or any(_is_in(other, text) for other in self.others)):
            return TRACED
        lacks = lacking_words(text, self.held, placed.absent)
        lacks = [lack for lack in lacks if lack.end > self.label_end or (lack.is_name and lack.is_absent)]
        if len(lacks) <= _MOST_MISSING:
            lacks = [lack for lack in lacks if not self._is_in_a_number(lack.start, lack.end)]
        runs = phrases(text, lacks)
        is_quote = self._only_quotes(lacks)
        is_held = is_quote or self._holds(lacks, runs)
        if (by_figures := self._by_figures() if is_held or placed.first >= _COPY else self.likeness_of_figures()).fault:
            return by_figures
        if is_held and not by_figures.missing and (is_quote or not self._differs(lacks)):
            return TRACED
        missing = (*by_figures.missing, *(text[run.start : run.end] for run in runs))
        if placed.first >= _HELD and len(runs) <= 1 and not by_figures.missing:
            statement = text[self.label_end :]
            changed = proofs.wrong_word(statement, self.first, self.copy, self.held)
            # A label such as "Myth:" may turn the sense round.
            if difference := changed or (not self.label_end and proofs.wrong_sense(text, self.first, self.copy)):
                return self._proven(difference)
        return Likeness(missing=tuple(dict.fromkeys(missing))[:_MOST_MISSING])

    def likeness_of_figures(self) -> Likeness:
        """A sentence that cannot be traced may yet be proven wrong."""
        lacked = [digits for digits in _DIGITS.findall(self.text) if digits not in self.first]
        # With several numbers that the place lacks, it is the wrong place.
        return self._by_figures() if 0 < len(lacked) <= 2 and _DIGITS.search(self.first) else NO_LIKENESS

    @cached_property
    def others(self) -> list[str]:
        return [self._text_of(run) for _, run in self.placed.places[1:]]

    @cached_property
    def passage(self) -> str:
        """The second place counts if it holds more of the sentence."""
        return "\n".join([self.first, *self.others[: self.placed.both > self.placed.first]])

    @cached_property
    def held(self) -> str:
        return "\n".join(map(fold, [self.first, *self.others, self.context]))

    @cached_property
    def label_end(self) -> int:
        label = _LABEL.match(self.text)
        return label.end() if label and 2 * label.end() < len(self.text) + 12 and not quantities(label[0]) else 0

    @cached_property
    def copy(self) -> Copy:
        return copy_of(self.text[self.label_end :], self.first, _COPY)

    @cached_property
    def swaps(self) -> list[Swap]:
        """Those of the copy that are no matter of numbers."""
        return [swap for swap in self.copy.swaps if not self._is_in_a_number(*swap.ours, self.label_end)]

    def _is_in_a_number(self, start: int, end: int, base: int = 0) -> bool:
        spans = (each.phrase_span for each in quantities(self.text) if each.kind not in ("vague", "code"))
        return any(first <= base + start and base + end <= last for first, last in spans)

    def _text_of(self, run: range) -> str:
        return "\n".join(map(self.corpus.text_at, run))

    def _by_figures(self) -> Likeness:
        def around() -> str:
            run = self.placed.places[0][1]
            beside = {*self.corpus.around(run[0], 1), *self.corpus.around(run[-1], 1)}.difference(run)
            return "\n".join([*map(self.corpus.text_at, sorted(beside)), *self.others, self.context])

        figures = list(doubtful_figures(self.text, self.passage, around))
        found = wrong_figure(figures, self.text, self.passage, self.context, self.sources.occurrences)
        if found and not self._is_of_another_thing(figures) and not self._is_in_another_column(found):
            return self._proven(found)
        return Likeness(missing=tuple(figure.stated.written for figure in figures))

    def _is_of_another_thing(self, figures: list[Figure]) -> bool:
        """In a copy, a word that is changed before the number makes it the like fact of something else."""
        number = max(figures, key=lambda figure: figure.fit.worth).stated
        earlier = (swap for swap in self.swaps if swap.ours[1] + self.label_end <= number.phrase_span[0])
        return any(size_in_words(self.first[slice(*swap.theirs)]) < _A_PHRASE for swap in earlier)

    def _is_in_another_column(self, difference: Difference) -> bool:
        """Two tables may have the same rows, and give other things of them."""
        position, at = self._located(difference)
        row = self.corpus.text_at(position)
        if not self.header or CELL_BREAK not in row:
            return False
        above = map(self.corpus.text_at, range(position, self.corpus.around(position, _LONGEST_TABLE).start - 1, -1))
        *_, header = itertools.takewhile(lambda line: CELL_BREAK in line, above)
        ours = _column_of(self.text, self.text.find(difference.words), self.header)
        theirs = _column_of(row, at, header)
        # A heading in another language cannot be compared.
        is_comparable = ours and theirs and has_han(ours) == has_han(theirs) and header != row
        return bool(is_comparable) and terms(ours).isdisjoint(terms(theirs))

    def _only_quotes(self, lacks: list[Lack]) -> bool:
        """Whether it is an exact quote, and a few words that bring it in."""
        if len(self.quotes) != 1 or not _is_in(self.first, quoted := self.quotes[0].text):
            return False
        frame = self.text.replace(quoted, "")
        is_slight = size_in_words(frame) <= min(_LONGEST_FRAME, size_in_words(quoted))
        return is_slight and not negations(frame) and not any(lack.is_name for lack in lacks) and not has_han(frame)

    def _holds(self, lacks: list[Lack], runs: list[Lack]) -> bool:
        if self.placed.is_scattered or self.placed.first < (_HELD_BY_FIRST if lacks else _AKIN):
            return False
        if any(run.is_name or run.size > _LONGEST_LACK for run in runs):
            return False
        if any(self.text[lack.start : lack.end] in quote.text for quote in self.quotes for lack in lacks):
            return False
        if sum(lack.size for lack in lacks) >= _A_PHRASE and self._lacks_a_part(lacks):
            return False
        # We cannot see the negations and number words of a language that we do not know.
        return sum(lack.size for lack in lacks if lack.is_absent) <= _MOST_ABSENT and not is_foreign(self.text)

    def _lacks_a_part(self, lacks: list[Lack]) -> bool:
        """A clause or a cell that is mostly lacking says something of its own."""
        for part in _PART.finditer(self.text):
            lacked = sum(lack.size for lack in lacks if part.start() <= lack.start < part.end())
            if lacked >= _A_PHRASE and lacked >= _MOST_OF_A_PART * words_worth(telling_units(part[0])):
                return True
        return False

    def _differs(self, lacks: list[Lack]) -> bool:
        copy, statement = self.copy, self.text[self.label_end :]
        if copy.share >= _WHOLE_COPY and (self.swaps or sum(lack.size for lack in lacks) >= 1):
            return True
        # Several changes make a paraphrase, and just one may well make another statement.
        is_close = copy.share >= (_COPY if len(self.swaps) == 1 and not copy.added else _CLOSE_COPY)
        for swap in self.swaps if is_close else ():
            if swap.is_inside or lacking_words(statement[slice(*swap.ours)], fold(self.first), frozenset()):
                return True
        if copy.share >= _COPY and swapped_roles(statement, self.first[slice(*copy.span)]):
            return True
        return negates_otherwise(self.text, self.first, self.passage)

    def _located(self, difference: Difference) -> tuple[int, int]:
        """The source's paragraph, and where in it."""
        at = difference.at
        for position in (position for _, run in self.placed.places for position in run):
            if at <= len(text := self.corpus.text_at(position)):
                break
            at -= len(text) + 1
        return position, at

    def _proven(self, difference: Difference) -> Likeness:
        position, at = self._located(difference)
        text = self.corpus.text_at(position)
        evidence = excerpt(text, f"{self.text} {text[at : at + 20]}", _EVIDENCE_BYTES)
        return Likeness(False, (difference.words,), Proof(difference, evidence, position))


def _column_of(row: str, at: int, header: str) -> str:
    """The heading of the cell at this offset. Counted from the right, since the first heading is often empty."""
    headings, later = header.split(CELL_BREAK), row.count(CELL_BREAK, at)
    return headings[-1 - later] if at >= 0 and later < len(headings) else ""


def _is_in(passage: str, text: str) -> bool:
    """Word for word, and not out of a clause that negates it."""
    words, folded = fold(text.replace("`", "").strip(_EDGES)), fold(passage)
    if (start := folded.find(words)) < 0:
        if not has_han(words):
            return False
        # Chinese is written with or without spaces around its numbers and Latin words.
        words, folded = "".join(words.split()), "".join(folded.split())
        if (start := folded.find(words)) < 0:
            return False
    before, after = folded[max(0, start - 2) : start], folded[start + len(words) :][:2]
    is_cut = before[-1:].isalnum() or after[:1].isalnum()
    is_cut |= _WITHIN_A_NUMBER.search(f"{before}{words[:1]} {words[-1:]}{after}") is not None
    return not (is_cut or negations(clause_before(folded, start)))
