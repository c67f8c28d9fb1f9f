"""Compares a quote with a passage."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from memex_harness.limits import QUOTE_ELISIONS
from memex_harness.scanners.quotes.changes import EFFECTS, Effect, effect_of
from memex_harness.scanners.quotes.misprints import Frequency
from memex_harness.text.negation import negations
from memex_harness.text.normalise import fold, size_in_words
from memex_harness.text.numerals import numerals
from memex_harness.text.sentences import Span
from memex_harness.text.word_diff import Alignment, Change, Wording, align

# An elision, or an editor's insertion, which may stand for any words of the source.
_GAP = re.compile(r"(?:…|⋯|\.\s?\.\s?\.|。。。|···)+\.*|[（(][中下]?略[）)]|[\[［〔][^\[\]［］〔〕]{0,200}[\]］〕]")
_CLAUSE_BREAK = re.compile(
    r"[,;:.!?，；：。！？、—()（）\n]|--|\b(?:but|and|yet|so|that|which|who|when|because)\b|[但却而]"
)
_QUESTION = re.compile(r"[^.!?。！？\n]*[?？]")
_OPENINGS = dict(zip(")）”」』》", "(（“「『《", strict=True))
_CLOSER = re.compile(f"[。！？.!?,，]*([{''.join(map(re.escape, _OPENINGS))}])")
_JOINED = re.compile(r"(?<=[A-Za-zÀ-ž\d'’])[A-Za-zÀ-ž\d'’]|(?<=\d)[.,．]\d|(?<=\d[.,．])\d")
_NUMERAL_EDGE = re.compile(r"[\d零一二两三四五六七八九十百千万亿-]|(?:hundred|thousand|million|and|ty)\b")
_ALL_BUT_NEGATES = re.compile(r"(?:[不没未]|\b(?:hardly|scarcely|barely|seldom|rarely)\s*)$")
_DISBELIEVES = re.compile(r"(?:不(?:认为|相信|觉得)|n[o'’]t (?:think|believe|suppose)(?: that)?)\s*$")
# A negation further than this, in words, from where a quote resumes is taken to be about something else.
_NEGATION_REACH = 3
_MOST_PLACES = 20
# Below this share of its units, a quote is not a version of the passage.
NEAR = 0.6


@dataclass(frozen=True, slots=True)
class Comparison:
    # The share of the quote that stands in the passage.
    similarity: float
    effect: Effect
    # The passage's characters that the quote covers, and those of each part between its elisions.
    span: Span
    parts: tuple[str, ...]
    # Each difference that matters, or else each that does not, as (the quote's words, the passage's).
    differences: tuple[tuple[str, str], ...] = ()
    # Whether the quote starts right after a negation, which the page must then supply.
    follows_negation: bool = False

    @property
    def is_verbatim(self) -> bool:
        return self.effect == "none"

    @property
    def is_near(self) -> bool:
        return self.similarity >= NEAR


NO_MATCH = Comparison(0.0, "wording", (0, 0), ())


class QuoteText:
    def __init__(self, text: str, frequency: Frequency) -> None:
        self.text, self._frequency = text, frequency
        self._inserted_negations = sum(len(negations(gap)) for gap in _GAP.findall(text))

    @cached_property
    def _whole(self) -> Wording:
        return Wording(self.text)

    @cached_property
    def _parts(self) -> list[Wording]:
        # "[T]he" changes a letter's case, and is no gap.
        text = re.sub(r"\[([A-Za-z])\](?=[a-z])", r"\1", self.text)
        return [part for part in map(Wording, _GAP.split(text, QUOTE_ELISIONS)) if len(part)] or [self._whole]

    @property
    def words(self) -> str:
        return " ".join(part.text for part in self._parts)

    @property
    def is_elided(self) -> bool:
        return len(self._parts) > 1

    def find_copied(self, source: str) -> Comparison | None:
        """Most quotes are copied to the letter from between two words, and need no closer look."""
        words = self.text.rstrip(".,;:!?。，；：！？")
        start = source.find(words)
        end = start + len(words)
        if start < 0 or not words or _JOINED.match(source, start) or _JOINED.match(source, end):
            return None
        if _whole_numbers(source, start, end) != (start, end):
            return None
        return None if _follows_negation(source, start) else Comparison(1.0, "none", (start, end), (words,))

    def find_verbatim(self, source: Wording) -> Comparison | None:
        if places := source.places_of(self._whole):
            found = (self._judge([self._whole], [_exactly(at, self._whole)], source) for at in places[:_MOST_PLACES])
            return min(found, key=lambda comparison: (not comparison.is_verbatim, comparison.follows_negation))
        choices = [source.places_of(part) for part in self._parts]
        if not all(choices):
            return None
        chains = [self._chain(first, choices) for first in choices[0][:_MOST_PLACES]]
        in_order = [chain for chain in chains if all(one.end <= other.first for one, other in pairwise(chain))]
        found = (self._judge(self._parts, chain, source) for chain in in_order or chains)
        return min(found, key=lambda comparison: (EFFECTS.index(comparison.effect), len(range(*comparison.span))))

    def compare(self, source: Wording) -> Comparison:
        if verbatim := self.find_verbatim(source):
            return verbatim
        aligned = [(part, align(part, source)) for part in self._parts]
        found = [(part, alignment) for part, alignment in aligned if alignment]
        if not found:
            return NO_MATCH
        return self._judge([part for part, _ in found], [alignment for _, alignment in found], source)

    def _chain(self, first: int, choices: list[list[int]]) -> list[Alignment]:
        """Each part at its first place after the part before, or failing that at its first."""
        chain = [_exactly(first, self._parts[0])]
        for part, places in zip(self._parts[1:], choices[1:], strict=True):
            chain.append(_exactly(next((at for at in places if at >= chain[-1].end), places[0]), part))
        return chain

    def _is_cut_short(self, change: Change, part: Wording, source: Wording) -> bool:
        """As in "the 21st of Dec..." and "erupt[ing]"."""
        ours, theirs = part.words(*change.ours), source.words(*change.theirs)
        is_start = change.ours[1] == len(part) and ours.isalpha() and theirs.startswith(ours)
        return is_start and any(self.text.endswith(ours, 0, gap.start()) for gap in _GAP.finditer(self.text))

    def _judge(self, parts: list[Wording], chain: list[Alignment], source: Wording) -> Comparison:
        effects: list[Effect] = ["none"]
        differences: list[tuple[str, str]] = []
        slight: list[tuple[str, str]] = []
        is_whole = parts[0] is self._whole
        for part, alignment in zip(parts, chain, strict=True):
            for change in alignment.changes:
                if self._is_cut_short(change, part, source):
                    continue
                if (effect := effect_of(change, part, source, self._frequency)) != "none":
                    effects.append(effect)
                    listed = slight if effect == "harmless" else differences
                    listed.append((part.words(*change.ours), source.words(*change.theirs)))
        spans = [source.span(alignment.first, alignment.end) for alignment in chain]
        start, end = _whole_numbers(source.text, spans[0][0], spans[-1][1])
        if (start, end) != (spans[0][0], spans[-1][1]):
            effects.append("number")
            spans[0] = start, spans[0][1]
            spans[-1] = spans[-1][0], end
        kept, elided_negations = [spans[0]], 0
        for start, end in spans[1:]:
            elided = source.text[kept[-1][1] : start]
            elided_negations += len(negations(elided))
            if start < kept[-1][0]:
                effects.append("harmless")
            if not self._inserted_negations and _reverses(source.text, kept[-1][1], start):
                effects.append("negation")
                differences.append(("…", elided.strip()))
                start = kept.pop()[0]
            kept.append((start, end))
        if not is_whole and self._inserted_negations > elided_negations:
            effects.append("negation")
        if not is_whole and len(parts) < len(self._parts):
            effects.append("wording")
        size = len(self._whole) if is_whole else sum(map(len, self._parts))
        start = min(start for start, _ in spans)
        return Comparison(
            similarity=sum(alignment.matched for alignment in chain) / size,
            effect=max(effects, key=EFFECTS.index),
            span=(start, max(end for _, end in spans)),
            parts=tuple(_balanced(source.text, start, end) for start, end in kept),
            differences=tuple(differences or slight),
            follows_negation=_follows_negation(source.text, start),
        )


def _balanced(text: str, start: int, end: int) -> str:
    """The words, with the marks that close what they open."""
    while closer := _CLOSER.match(text, end):
        if text.count(_OPENINGS[closer[1]], start, end) <= text.count(closer[1], start, end):
            break
        end = closer.end()
    return text[start:end]


def _exactly(at: int, part: Wording) -> Alignment:
    return Alignment(at, at + len(part), len(part))


def _whole_numbers(text: str, start: int, end: int) -> Span:
    """The span, widened over a number that either end cuts, as 九年 cuts 十九年."""

    def number_across(at: int) -> Span:
        offset = max(0, at - 40)
        is_close = _NUMERAL_EDGE.search(text, max(0, at - 10), at + 10)
        found = numerals(fold(text[offset : at + 40])) if is_close else ()
        return next(((n.start + offset, n.end + offset) for n in found if n.start < at - offset < n.end), (at, at))

    return number_across(start)[0], number_across(end)[1]


def _follows_negation(text: str, start: int) -> bool:
    offset = max(0, start - 40)
    return _reverses(text, offset, start, reach=0) or _DISBELIEVES.search(text, offset, start) is not None


def _reverses(text: str, start: int, end: int, reach: int = _NEGATION_REACH) -> bool:
    """Whether `text[start:end]` holds a negation of the words that follow it."""
    # The words that follow are needed to tell 不同 from 不 and another word.
    ends = [start + stop for _, stop in negations(text[start : end + 8]) if start + stop <= end]
    ends += [end] if _ALL_BUT_NEGATES.search(text, max(start, end - 12), end) and end - start < 20 else []
    between = text[ends[-1] : end] if ends else ","
    # "Shall we not try?" proposes what it seems to deny.
    is_rhetorical = _QUESTION.match(text, end)
    return not _CLAUSE_BREAK.search(between) and size_in_words(between) <= reach and not is_rhetorical
