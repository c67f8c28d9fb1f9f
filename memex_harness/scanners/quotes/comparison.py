"""Compares a quote with a passage."""

import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from memex_harness import languages
from memex_harness.limits import QUOTE_ELISIONS
from memex_harness.regex import regex
from memex_harness.scanners.quotes.change_boundaries import fit
from memex_harness.scanners.quotes.changes import EFFECTS, Effect, effect_of
from memex_harness.scanners.quotes.lost_at_edges import negation_before, negation_in, whole_numbers
from memex_harness.scanners.quotes.misprints import Frequency
from memex_harness.scanners.quotes.print_marks import without_marks
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.negation import NEGATIVE_UNITS, negations
from memex_harness.text.normalise import fold, units
from memex_harness.text.sentences import Span, sentence_spans
from memex_harness.text.terms import stem
from memex_harness.text.word_diff import Alignment, Wording

# Stands between speeches or lines that the page gives one by one, and so in any order.
SEPARATELY = "\n…"
_BRACKET = r"[\[［〔](?P<inside>[^\[\]［］〔〕]{0,200})[\]］〕]"
_BRACKET_NEXT = regex(rf"\W{{0,4}}?{_BRACKET}")
# One speech ends, and another opens in the next paragraph.
_NEXT_SPEECH = regex(r'["”」][^"“「\n]*+\n[^"“「\n]*+["“「]')
_SHOWS_A_BREAK = regex(r'[\n"“”「」:：]')
# An elision, or an editor's insertion, which may stand for any words of the source or, after a stem, for its ending.
_GAP = regex(
    rf"(?:…|⋯|\.\s?\.\s?\.|···|{languages.pattern('quoting.ELISION')})+\.*"
    rf"|(?<![A-Za-z])[A-Za-z]++\[[a-z]{{0,6}}\]|{_BRACKET}"
)
# "[T]he" changes a letter's case, and is no gap.
_ALTERED_START = regex(r"\[([A-Za-z]{1,3})\](?=[a-z])")
_JOINED = regex(r"(?<=[A-Za-zÀ-ž\d'’])[A-Za-zÀ-ž\d'’]|(?<=\d)[.,．]\d|(?<=\d[.,．])\d|(?<=\s[-−])\d|(?<=\d)[%％]")
# Marks that are no punctuation: a minus, a percentage, a currency and a comparison.
_SIGN = regex(r"(?<![^\s(\u3400-\u9fff])-(?=\d)|(?<=\d)%|(?<=\d )%|[$€£¥](?=\d)|[<>!]=|[≤≥]|(?<=\s)[<>](?=\s?\d)")
_OUTER_MARKS = '.,;:!?。，；：！？…"“”「」『』 '
_JOINING = FUNCTION_TERMS - NEGATIVE_UNITS
_MOST_PLACES = 20
# Below this share of its units, a quote is not a version of the passage.
NEAR = 0.6
# Below this share, no mended misprints bring a quote of more than a few units near, so its differences are not weighed.
_HOPELESS, _FEW_UNITS = 0.45, 10


@dataclass(frozen=True, slots=True)
class QuoteDifference:
    effect: Effect
    # The quote's characters, and the passage's in their place. Where one has none, it is the place between its words.
    ours: Span
    theirs: Span
    # Whether the quote, or a part of it between elisions, starts or ends with it.
    opens: bool = False
    closes: bool = False


@dataclass(frozen=True, slots=True)
class QuoteComparison:
    # The share of the quote that stands in the passage.
    similarity: float
    effect: Effect
    # The passage's characters that the quote covers.
    span: Span
    # In the quote's order. A fault with no place, such as fragments out of order, has none.
    differences: tuple[QuoteDifference, ...] = ()
    # Where the negation starts that the quote starts right after, which the page must then supply.
    negation_before: int | None = None

    @property
    def is_verbatim(self) -> bool:
        return self.effect == "none"

    @property
    def is_near(self) -> bool:
        return self.similarity >= NEAR


NO_MATCH = QuoteComparison(0.0, "wording", (0, 0))


class _Part(NamedTuple):
    """Words of the quote between its elisions, and where they start in it."""

    wording: Wording
    offset: int

    def span(self, first: int, end: int) -> Span:
        start, stop = _characters(self.wording, (first, end))
        return self.offset + start, self.offset + stop


class QuoteText:
    def __init__(self, text: str, frequency: Frequency) -> None:
        self.text, self.frequency = _ALTERED_START.sub(r"\1", without_marks(text)), frequency
        self._gaps = list(_GAP.finditer(self.text))[:QUOTE_ELISIONS]

    @cached_property
    def _whole(self) -> _Part:
        return _Part(Wording(self.text), 0)

    @cached_property
    def _parts(self) -> list[_Part]:
        edges = [0, *(edge for gap in self._gaps for edge in gap.span()), len(self.text)]
        return (self._parts_at(zip(edges[::2], edges[1::2], strict=True)) if self._gaps else []) or [self._whole]

    def _parts_at(self, spans: Iterable[Span]) -> list[_Part]:
        parts = (_Part(Wording(self.text[start:end]), start) for start, end in spans)
        return [part for part in parts if len(part.wording)]

    @property
    def words(self) -> str:
        return " ".join(part.wording.text for part in self._parts)

    @property
    def start(self) -> int:
        """Where its first word starts."""
        return self._parts[0].span(0, 0)[0]

    @property
    def is_elided(self) -> bool:
        return len(self._parts) > 1

    def find_copied(self, source: str) -> QuoteComparison | None:
        """Most quotes are copied to the letter from between two words, and need no closer look."""
        words = self.text.strip(_OUTER_MARKS)
        start = source.find(words)
        end = start + len(words)
        if start < 0 or not words or _JOINED.match(source, start) or _JOINED.match(source, end):
            return None
        if whole_numbers(source, start, end) != (start, end) or negation_before(source, start) is not None:
            return None
        return QuoteComparison(1.0, "none", (start, end))

    def find_verbatim(self, source: Wording) -> QuoteComparison | None:
        if places := source.places_of(self._whole.wording):
            found = (self._judge([self._whole], [_exactly(at, self._whole)], source) for at in places[:_MOST_PLACES])
            return min(found, key=lambda each: (not each.is_verbatim, each.negation_before is not None))
        return self._find_parts(self._parts, source) if self._gaps else None

    def compare(self, source: Wording) -> QuoteComparison:
        if verbatim := self.find_verbatim(source):
            return verbatim
        fitted = {part: alignment for part in self._parts if (alignment := fit(part.wording, source))}
        if not fitted:
            return NO_MATCH
        chain = list(fitted.values())
        share = sum(alignment.matched for alignment in chain) / sum(len(part.wording) for part in self._parts)
        # Its sentences may all be the source's, in another order, and it is then no invention.
        sentences = self._parts_at(sentence_spans(self.text)) if share < NEAR and not self._gaps else []
        if 1 < len(sentences) < QUOTE_ELISIONS and (moved := self._find_parts(sentences, source)):
            return moved
        if share < _HOPELESS and len(self._whole.wording) > _FEW_UNITS:
            first, end = min(each.first for each in chain), max(each.end for each in chain)
            return QuoteComparison(share, "wording", source.span(first, end))
        return self._judge(list(fitted), chain, source)

    def _find_parts(self, parts: list[_Part], source: Wording) -> QuoteComparison | None:
        choices = [source.places_of(part.wording) for part in parts]
        if not all(choices):
            return None
        # The part with the fewest places is the surest, so the others are placed around it.
        surest = min(range(len(parts)), key=lambda at: len(choices[at]))
        chains = [_chain(parts, choices, surest, at) for at in choices[surest][:_MOST_PLACES]]
        in_order = [chain for chain in chains if all(one.end <= other.first for one, other in pairwise(chain))]
        found = (self._judge(parts, chain, source) for chain in in_order or chains)
        return min(found, key=lambda comparison: (EFFECTS.index(comparison.effect), len(range(*comparison.span))))

    def _judge(self, parts: list[_Part], chain: list[Alignment], source: Wording) -> QuoteComparison:
        differences: list[QuoteDifference] = []
        matched = sum(alignment.matched for alignment in chain)
        for part, alignment in zip(parts, chain, strict=True):
            for change in alignment.changes:
                effect = effect_of(change, part.wording, source, self.frequency)
                ours, theirs = part.span(*change.ours), _characters(source, change.theirs)
                matched += len(range(*change.ours)) if effect in ("none", "mended") else 0
                differences.append(
                    QuoteDifference(effect, ours, theirs, change.ours[0] == 0, change.ours[1] == len(part.wording))
                )
        spans = [source.span(alignment.first, alignment.end) for alignment in chain]
        differences += self._cut_words(parts, chain, spans, source)
        differences += self._dropped_negations(parts, spans, source.text)
        differences += self._changed_brackets(parts, spans, source.text) if self._gaps else ()
        effects = [difference.effect for difference in differences]
        is_word_for_word = len(parts) == 1 and not differences
        if is_word_for_word and _signs(self.text, parts[0].span(0, chain[0].matched)) != _signs(source.text, spans[0]):
            effects.append("number")
        if parts[0] is not self._whole:
            effects += self._effects_of_gaps(parts, chain, spans, source.text)
        elif _NEXT_SPEECH.search(source.text, *spans[0]) and not _SHOWS_A_BREAK.search(self.text.strip(_OUTER_MARKS)):
            effects.append("perhaps_harmless")
        size = sum(len(part.wording) for part in (parts if parts[0] is self._whole else self._parts))
        start = min(start for start, _ in spans)
        return QuoteComparison(
            similarity=min(1.0, matched / size),
            effect=max(effects, key=EFFECTS.index, default="none"),
            span=(start, max(end for _, end in spans)),
            differences=tuple(sorted(differences, key=lambda difference: difference.ours)),
            negation_before=negation_before(source.text, start),
        )

    def _cut_words(
        self, parts: list[_Part], chain: list[Alignment], spans: list[Span], source: Wording
    ) -> Iterator[QuoteDifference]:
        """The quote may start or stop inside a number, or stop inside "couldn't"."""
        first, last = parts[0], parts[-1]
        start, end = whole_numbers(source.text, spans[0][0], spans[-1][1])
        if start < spans[0][0]:
            yield QuoteDifference("number", first.span(0, 1), (start, source.spans[chain[0].first][1]), opens=True)
        stop = chain[-1].end
        last_word = last.span(len(last.wording) - 1, len(last.wording))
        if end > spans[-1][1]:
            yield QuoteDifference("number", last_word, (source.spans[stop - 1][0], end), closes=True)
        elif stop < len(source) and source.units[stop] == "not" and source.spans[stop] == source.spans[stop - 1]:
            yield QuoteDifference("negation", last_word, source.spans[stop], closes=True)

    def _dropped_negations(self, parts: list[_Part], spans: list[Span], source: str) -> Iterator[QuoteDifference]:
        """An elision may hold a negation of the words after it, unless the page puts one in its place."""
        if self._inserted_negations:
            return
        for (one, (_, start)), (other, (end, _)) in pairwise(zip(parts, spans, strict=True)):
            if start < end and negation_in(source, start, end) is not None:
                gap = one.span(0, len(one.wording))[1], other.span(0, 1)[0]
                yield QuoteDifference("negation", gap, (start, end))

    def _changed_brackets(self, parts: list[_Part], spans: list[Span], source: str) -> Iterator[QuoteDifference]:
        """Square brackets hold an editor's words, unless the source has brackets in the same place."""
        for part, (_, end) in zip(parts, spans, strict=True):
            ours = _BRACKET_NEXT.match(self.text, part.span(0, len(part.wording))[1])
            if ours and (theirs := _BRACKET_NEXT.match(source, end)):
                written, printed = units(ours["inside"]), units(theirs["inside"])
                if written and written != printed:
                    effect: Effect = "number" if any(word[0].isdigit() for word in written) else "perhaps_harmless"
                    yield QuoteDifference(effect, ours.span("inside"), theirs.span("inside"))

    def _effects_of_gaps(
        self, parts: list[_Part], chain: list[Alignment], spans: list[Span], source: str
    ) -> Iterator[Effect]:
        if len(parts) < len(self._parts):
            yield "wording"
        # A part that is hardly in the source has no place in its order, and its own differences tell of it.
        placed = [each for each in zip(parts, chain, strict=True) if each[1].matched >= NEAR * len(each[0].wording)]
        for (one, before), (other, after) in pairwise(placed):
            if after.first < before.first:
                yield self._effect_of_swapping(one, other)
        if self._inserted_negations:
            elided = (source[before[1] : after[0]] for before, after in pairwise(spans))
            if self._inserted_negations > sum(len(negations(text)) for text in elided):
                yield "negation"

    def _effect_of_swapping(self, one: _Part, other: _Part) -> Effect:
        between = self.text[one.span(0, len(one.wording))[1] : other.span(0, 1)[0]]
        # A lone "with" stands all over the source, so the page more likely added it than moved it.
        only_joins = any(
            _JOINING.issuperset(map(stem, part.wording.units)) for part in (one, other) if len(part.wording) == 1
        )
        return "harmless" if SEPARATELY in between or only_joins else "order"

    @cached_property
    def _inserted_negations(self) -> int:
        return sum(len(negations(gap[0].replace("[", "", 1))) for gap in self._gaps)


def _characters(wording: Wording, among: Span) -> Span:
    """Where the units stand or, if there are none, the place between their neighbours."""
    if among[0] < among[1]:
        return wording.span(*among)
    at = wording.spans[among[0] - 1][1] if among[0] else wording.spans[0][0]
    return at, at


def _signs(text: str, span: Span) -> list[str]:
    start, end = span
    found = _SIGN.findall(fold(text).replace("–", "-"), max(0, start - 1), end + 1)
    return [sign.replace("≤", "<=").replace("≥", ">=") for sign in found]


def _exactly(at: int, part: _Part) -> Alignment:
    return Alignment(at, at + len(part.wording), len(part.wording))


def _chain(parts: list[_Part], choices: list[list[int]], surest: int, at: int) -> list[Alignment]:
    """One part at `at`, and each other at its nearest place on the right side of it, or else on the wrong side."""
    chain = [_exactly(at, parts[surest])]
    for part, places in zip(parts[surest + 1 :], choices[surest + 1 :], strict=True):
        chain.append(_exactly(places[min(bisect.bisect_left(places, chain[-1].end), len(places) - 1)], part))
    for part, places in zip(parts[:surest][::-1], choices[:surest][::-1], strict=True):
        earlier = bisect.bisect_right(places, chain[0].first - len(part.wording))
        chain.insert(0, _exactly(places[max(0, earlier - 1)], part))
    return chain
