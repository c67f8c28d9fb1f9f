"""The entries that best back a sentence, and how well they do."""

import math
import re
from functools import cached_property

from memex_harness.formats.brain.dates import MONTHS
from memex_harness.formats.brain.statements import without_label
from memex_harness.formats.brain.timeline import Event, Timeline, numbers_in
from memex_harness.formats.brain.vocabulary import Vocabulary
from memex_harness.index.weighted_terms import Statement, WeightedTerms
from memex_harness.scoring.scorer import Support
from memex_harness.text.language import has_han
from memex_harness.text.quantities import Quantity
from memex_harness.text.quantity_comparison import TIMES, is_given
from memex_harness.text.terms import terms

ISO_DATE = re.compile(r"(?<![\d-])(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?(?![\d-])")
# Words of time, which an entry leaves to its date, and words for the page's subject, which it leaves out.
_IMPLIED = re.compile(
    rf"\b(?:{'|'.join(MONTHS)}|Q[1-4])\b"
    rf"|(?i:\b(?:(?:early|mid|late|spring|summer|autumn|fall|winter)(?=[ -](?:of )?\d{{4}})"
    r"|currently|recently|previously|formerly|today|later|earlier|already)\b|['’]s\b)"
    r"|(?<=\d)[年月日号][初底末中起]?|目前|现在|如今|此前|已经|曾经|最近|该?公司"
)
NAME = re.compile(r"(?<=.)\b[A-Z]\w+")
_MOST_ENTRIES, _MOST_CANDIDATES = 4, 30
# The share of the sentence that a further entry must add.
_LEAST_GAIN = 0.1
# Chinese terms include the pairs that straddle two words, which any rewording loses.
_CHINESE_GAIN = 1.3
_NUMBER_BONUS, _DATE_BONUS = 0.2, 0.08


class Backing:
    def __init__(self, sentence: str, record: Timeline) -> None:
        self.record = record
        self.sentence = ISO_DATE.sub(_date_in_words, sentence)
        self.quantities = numbers_in(self.sentence)
        self._gist = self._without_the_implied()
        # Entries are chosen by the words of the whole timeline, but only their own words count in the score.
        self.query = WeightedTerms(Statement(record.vocabulary.reworded(self._gist)), record.corpus)
        self.positions = self._choose()
        self.events = [record.events[at] for at in self.positions]
        self._vocabulary = Vocabulary("\n".join(event.text for event in self.events))
        self.query = self.query_of(0, len(self.sentence))

    def _choose(self) -> list[int]:
        """The positions of the entries that together hold most of the sentence, the best first."""
        events, wanted, unmet = self.record.events, dict(self.query.weights), list(self.quantities)
        chosen: list[int] = []
        candidates = self._candidates()
        while len(chosen) < _MOST_ENTRIES:
            gain, best = max(((self._gain(events[at], wanted, unmet), at) for at in candidates), default=(0.0, -1))
            if not gain or (chosen and gain < _LEAST_GAIN):
                break
            chosen.append(best)
            wanted = {term: weight for term, weight in wanted.items() if term not in events[best].terms}
            unmet = [quantity for quantity in unmet if not gives(events[best], quantity)]
            # Any sentence could be pieced together from stray words.
            candidates = [at for at in candidates if at not in chosen and self._bears_on(events[at])]
        return chosen

    @cached_property
    def is_anchored(self) -> bool:
        """Whether its entries give every number and date that it states, which chance seldom does."""
        telling = (
            any(quantity.kind not in TIMES for quantity in self.quantities)
            or self.query.share_in(self._vocabulary.terms) > 0.25
        )
        given = (any(gives(event, quantity) for event in self.events) for quantity in self.quantities)
        return bool(self.quantities) and telling and all(given)

    @cached_property
    def probability(self) -> float:
        """The support score, but no more than the share of the sentence that the entries hold.

        The score is fitted on paragraphs that a writer cited, and flatters one line that we picked for its words.
        """
        if not self.positions:
            return 0.0
        corpus = self.record.corpus
        support = Support(self.query.statement, [corpus[at] for at in self.positions], corpus)
        share = self.query.share_in(self._vocabulary.terms) * (_CHINESE_GAIN if has_han(self.query.text) else 1)
        # An amount that an entry gives is as good as a rare word.
        amounts = [quantity for quantity in self.quantities if quantity.kind not in TIMES]
        given = math.log(len(corpus) + 1) * sum(
            any(gives(event, amount) for event in self.events) for amount in amounts
        )
        share = (share * self.query.total + given) / (self.query.total + given or 1)
        return min(support.probability, round(share, 3))

    @property
    def missing(self) -> tuple[str, ...]:
        """The words that no entry has; or if each is somewhere, those that the backing entries lack."""
        words = self.query.missing_from(self.record.vocabulary.terms) or self.query.missing_from(self._vocabulary.terms)
        return tuple(word for word in words if len(word) > 1)

    def query_of(self, start: int, end: int) -> WeightedTerms:
        return WeightedTerms(Statement(self._vocabulary.reworded(self._gist[start:end])), self.record.corpus)

    def _candidates(self) -> list[int]:
        found, shares = self.record.corpus.match(self.query.weights)
        likeliest = [at for _, at in sorted(zip(shares.tolist(), found.tolist(), strict=True))[-_MOST_CANDIDATES:]]
        values = (value for quantity in self.quantities if quantity.kind not in TIMES for value in quantity.values)
        numbered = (at for value in values for at in self.record.stating.get(value, [])[-_MOST_CANDIDATES:])
        return sorted({*likeliest, *numbered})

    def _bears_on(self, event: Event) -> bool:
        shared = [term for term in self.query.weights if term in event.terms and len(term) > 1]
        is_named = not terms(" ".join(NAME.findall(self._gist))).isdisjoint(shared)
        return len(shared) + is_named + any(gives(event, quantity) for quantity in self.quantities) > 1

    def _gain(self, event: Event, wanted: dict[str, float], unmet: list[Quantity]) -> float:
        held = sum(weight for term, weight in wanted.items() if term in event.terms) / (self.query.total or 1)
        given = (quantity for quantity in unmet if gives(event, quantity))
        bonus = sum(_DATE_BONUS if quantity.kind in TIMES else _NUMBER_BONUS for quantity in given)
        # Of two entries that tell of the same thing, the one with the right date is worth having too.
        return round(held + bonus * (1 + self.query.share_in(event.terms)), 6)

    def _without_the_implied(self) -> str:
        """What the sentence says happened: its subject, dates and numbers are blanked."""
        characters = list(without_label(self.sentence))
        blanks = [implied.span() for implied in _IMPLIED.finditer(self.sentence)]
        blanks += [(quantity.start, quantity.end) for quantity in self.quantities]
        blanks += [named.span() for name in self._subject for named in re.finditer(name, self.sentence)]
        for first, last in blanks:
            characters[first:last] = " " * (last - first)
        return "".join(characters)

    @cached_property
    def _subject(self) -> list[str]:
        """Patterns for each of the page's names, and for each capitalised word of one."""
        words = {word for name in self.record.names for word in [name, *name.split()[:6]] if len(word) > 1}
        named = [word for word in words if word[0].isupper() or has_han(word)]
        return [rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])" for word in named]


def gives(event: Event, quantity: Quantity) -> bool:
    """An entry's date is evidence of when, and of no other number."""
    return is_given(quantity, event.told) or (quantity.kind in TIMES and is_given(quantity, event.date_in_words))


def _date_in_words(date: re.Match[str]) -> str:
    return f"{int(date[3]) if date[3] else ''} {MONTHS[int(date[2]) - 1]} {date[1]}".strip()
