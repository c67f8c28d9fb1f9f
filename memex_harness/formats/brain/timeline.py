"""A page's timeline as evidence: a small corpus with a paragraph for each entry."""

import bisect
from dataclasses import dataclass
from functools import cached_property, lru_cache

from memex_harness.formats.brain.citations import CITATION
from memex_harness.formats.brain.dates import MONTHS, first_day
from memex_harness.formats.brain.entries import BrainPage, entry_words
from memex_harness.formats.brain.vocabulary import Vocabulary
from memex_harness.index.corpus import Corpus, Paragraph
from memex_harness.text.language import language_of
from memex_harness.text.quantities import Quantity, quantities
from memex_harness.text.quantity_comparison import TIMES, is_given
from memex_harness.text.terms import terms


@lru_cache(maxsize=1024)
def numbers_in(text: str) -> list[Quantity]:
    return [quantity for quantity in quantities(text) if quantity.kind != "vague"]


@dataclass(frozen=True)
class Event:
    date: str
    # With its source, detail and citations, since GBrain often takes part of an event for its source.
    text: str

    def __str__(self) -> str:
        return f"{self.date}: {self.text}" if self.date else self.text

    @cached_property
    def told(self) -> str:
        """Without the citations, whose dates and hours are not the event's numbers."""
        return CITATION.sub("", self.text).strip()

    @cached_property
    def terms(self) -> set[str]:
        return terms(self.text)

    @cached_property
    def date_in_words(self) -> str:
        """As the number checks read a date, in both languages."""
        if not (day := first_day(self.date)):
            return self.date[:4]
        parts = self.date.count("-") + 1
        english = [str(day.year), MONTHS[day.month - 1], str(day.day)][:parts]
        chinese = [f"{day.year}年", f"{day.month}月", f"{day.day}日"][:parts]
        return f"{' '.join(reversed(english))}; {''.join(chinese)}"


class Timeline:
    def __init__(self, brain: BrainPage, names: tuple[str, ...]) -> None:
        # Oldest first; and of one day's entries, the one that was added last comes last.
        listed = brain.timeline_texts
        dates = [entry.date for entry in listed if entry.date]
        in_order = listed[::-1] if dates and dates[0] > dates[-1] else listed
        self.events = [Event(entry.date, entry_words(entry.text)) for entry in sorted(in_order, key=lambda e: e.date)]
        self.names = names
        # Each is a chapter of its own: an entry has no neighbours, and is picked for its topic.
        self.corpus = Corpus.of(Paragraph(str(at), event.text, str(at)) for at, event in enumerate(self.events))
        self.vocabulary = Vocabulary("\n".join([*names, *(event.text for event in self.events)]))
        self._languages = {language_of(event.told) for event in self.events}

    def mentions(self, quantity: Quantity) -> bool:
        """Whether any entry has the number, of whatever."""
        if quantity.kind in TIMES and any(is_given(quantity, date) for date in self._dates):
            return True
        # If any number rounds to it, one of the two nearest does.
        places = (bisect.bisect(self._values, value) for value in quantity.values)
        nearest = (value for place in places for value in self._values[max(0, place - 1) : place + 1])
        return any(is_given(quantity, self.events[self.stating[value][-1]].told) for value in nearest)

    @cached_property
    def _values(self) -> list[float]:
        return sorted(self.stating)

    @cached_property
    def _dates(self) -> list[str]:
        """Enough of them to give every year, month and day that any gives."""
        parts = {part: event for event in self.events for part in enumerate(event.date.split("-"))}
        return [event.date_in_words for event in parts.values()]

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
