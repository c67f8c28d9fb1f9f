"""A page's timeline as evidence: a small corpus with a paragraph for each entry."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from memex_harness import languages
from memex_harness.formats.timeline.entries import TimelineEntry, TimelinePage, entry_words, plain_line
from memex_harness.formats.timeline.source_marks import CITATION
from memex_harness.formats.timeline.vocabulary import Vocabulary
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.index.weighted_terms import WeightedTerms
from memex_harness.regex import regex
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.dictionary import tag_of
from memex_harness.text.language import has_han, language_of
from memex_harness.text.quantities import quantities
from memex_harness.text.quantity import TIMES, Quantity
from memex_harness.text.quantity_comparison import is_given
from memex_harness.text.terms import terms

_OTHER_TIME = regex(languages.pattern("events.OTHER_TIME"))
# Digits that count nothing: a time of day or of a recording, a version, a ticket, an address.
_NO_COUNT = regex(
    languages.pattern("events.TIME_OF_DAY") + r"|(?<![\d:])\d\d?(?:[:：]\d\d){1,2}|\b\d+h\d+m\w*"
    r"|\bv\d[\d.]*|\b\d+(?:\.\d+){2,}|#\d+|(?<=[a-z]{2})\d{3,}|https?://\S+|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b",
    re.IGNORECASE | re.ASCII,
)


def only_counts(text: str) -> str:
    """The text with the digits that count nothing blanked, at the same offsets."""
    return _NO_COUNT.sub(lambda digits: " " * len(digits[0]), text)


def numbers_in(text: str) -> list[Quantity]:
    return [quantity for quantity in quantities(only_counts(text)) if quantity.kind != "vague"]


@functools.lru_cache(maxsize=1024)
def content_words(text: str) -> frozenset[str]:
    """Terms that mean something alone, as most single Chinese characters do not."""
    found = terms(text) - FUNCTION_TERMS
    return frozenset(term for term in found if not has_han(term) or (term[1:] and _is_a_word(term)))


def _is_a_word(pair: str) -> bool:
    """A pair with a particle lies across two words, unless it names a place."""
    return FUNCTION_TERMS.isdisjoint(pair) or tag_of(pair) == "ns"


@dataclass(frozen=True)
class Event:
    date: str
    # With its source, detail and citations, since GBrain often takes part of an event for its source.
    text: str
    # Without them.
    summary: str = ""
    has_source: bool = False
    is_bookkeeping: bool = False

    @classmethod
    def of(cls, entry: TimelineEntry) -> "Event":
        summary = plain_line(CITATION.sub("", entry.summary))
        return cls(entry.date, entry_words(entry.text), summary, entry.names_real_source, entry.is_bookkeeping)

    def __str__(self) -> str:
        return f"{self.date}: {self.text}" if self.date else self.text

    @cached_property
    def told(self) -> str:
        """Without the citations, whose dates and hours are not the event's numbers."""
        return only_counts(CITATION.sub("", self.text)).strip()

    @cached_property
    def dated(self) -> str:
        """What it tells, after its date if that is when it happened."""
        has_own_time = _OTHER_TIME.search(self.told) or any(number.kind in TIMES for number in numbers_in(self.told))
        return self.told if has_own_time else f"{self.date}: {self.told}"

    @cached_property
    def terms(self) -> set[str]:
        return terms(self.text)

    def gives(self, quantity: Quantity) -> bool:
        """Its date is evidence of when, and of no other number."""
        return is_given(quantity, self.told) or (quantity.kind in TIMES and is_given(quantity, self.date))


class Timeline:
    def __init__(self, brain: TimelinePage, names: tuple[str, ...], place_of: Callable[[TimelineEntry], str]) -> None:
        # Oldest first; and of one day's entries, the one that was added last comes last.
        listed = brain.timeline_texts
        dates = [entry.date for entry in listed if entry.date]
        in_order = listed[::-1] if dates and dates[0] > dates[-1] else listed
        entries = sorted(in_order, key=lambda entry: entry.date)
        self.events = list(map(Event.of, entries))
        self.names, self._positions = names, {event: at for at, event in enumerate(self.events)}
        # Each is a chapter of its own: an entry has no neighbours, and is picked for its topic.
        self.corpus = Corpus.of(
            Paragraph(place_of(entries[at]), event.text, str(at)) for at, event in enumerate(self.events)
        )
        self.vocabulary = Vocabulary("\n".join([*names, *(event.text for event in self.events)]))
        self._languages = {language_of(event.told) for event in self.events}

    def after(self, event: Event) -> list[Event]:
        return self.events[self._positions[event] + 1 :]

    def telling(self, said: WeightedTerms, least_share: float) -> list[Event]:
        """The entries that hold so much of what is said."""
        found, shares = self.corpus.match(said.weights)
        return [self.events[at] for at in sorted(found[shares >= least_share].tolist())]

    def mentions(self, quantity: Quantity) -> bool:
        """Whether any entry has the number, of whatever."""
        return is_given(quantity, self._all_told)

    @cached_property
    def _all_told(self) -> str:
        return "\n".join(f"{event.date}: {event.told}" for event in self.events)

    @cached_property
    def stating(self) -> dict[float, list[int]]:
        """For each number, the positions of the entries that state it."""
        positions: dict[float, list[int]] = {}
        for at, event in enumerate(self.events):
            for value in {value for quantity in numbers_in(event.told) for value in quantity.values}:
                positions.setdefault(value, []).append(at)
        return positions

    def speaks(self, sentence: str) -> bool:
        """Whether any entry is in the sentence's language, without which shared words say nothing."""
        return language_of(sentence) in self._languages or not self.events
