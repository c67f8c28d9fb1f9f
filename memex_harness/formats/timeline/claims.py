"""Chooses the entries that each sentence of compiled truth is held to."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from memex_harness import languages
from memex_harness.formats.claims import SourcedClaim
from memex_harness.formats.page import Page
from memex_harness.formats.timeline.entries import TimelinePage, parse_timeline_page, plain_line
from memex_harness.formats.timeline.events import Event, Timeline, content_words, numbers_in, only_counts
from memex_harness.formats.timeline.places import place_of
from memex_harness.formats.timeline.statements import Assertion, assertions_of, without_label
from memex_harness.formats.timeline.vocabulary import Vocabulary
from memex_harness.index.weighted_terms import Statement, WeightedTerms
from memex_harness.regex import regex
from memex_harness.text.language import has_han
from memex_harness.text.quantity import TIMES, Quantity
from memex_harness.text.quantity_comparison import is_given
from memex_harness.text.spans import blanked
from memex_harness.text.terms import terms
from memex_harness.traces import Status

_IMPLIED = regex(rf"\b(?:{'|'.join(languages.words('dates.MONTHS'))})\b|{languages.pattern('events.IMPLIED')}")
NAME = regex(r"(?<=.)\b[A-Z]\w+")
_OPENING = regex(f"# +(.{{1,60}})$|[>* ]*{languages.pattern('timeline.OPENING_NAME')}", re.MULTILINE)
_CLAUSE_END = regex(f"[;；，]|, |{languages.pattern('events.JOINS')}")
_MOST_ENTRIES, _MOST_CANDIDATES = 4, 30
# The share of the sentence that a further entry must add.
_LEAST_GAIN = 0.1
# The share of its words that an entry and a sentence have from each other, if one is a copy.
_COPIED = 0.8
_NUMBER_BONUS, _DATE_BONUS = 0.2, 0.08


def timeline_claims(page: Page, root: Path = Path()) -> Iterator["TimelineClaim"]:
    """`root` is the wiki's folder, from which the entries' places are named."""
    if is_held_to_timeline(page):
        brain = parse_timeline_page(page.text)
        timeline = Timeline(brain, _subject_of(page, brain), partial(place_of, page, root))
        yield from (TimelineClaim(assertion, timeline) for assertion in assertions_of(page, brain))


def is_held_to_timeline(page: Page) -> bool:
    """A note with no timeline makes no promise; nor does a cited article that merely lists some years."""
    brain = parse_timeline_page(page.text)
    has_days = any(len(entry.date) > len("YYYY-MM") for entry in brain.timeline_entries)
    return has_days or bool(brain.zones.timeline_span and not page.syntax)


def _subject_of(page: Page, brain: TimelinePage) -> tuple[str, ...]:
    """A page's first heading, or else the name that it opens with, may name it better than its title does."""
    if not (opening := _OPENING.match(brain.zones.compiled_truth)):
        return page.names
    name, title = plain_line(opening[opening.lastindex or 0]), page.fields.get("title") or page.fields.get("label")
    is_its_own = not title or has_han(name) != has_han(page.title) or terms(page.title) < terms(name)
    return (*page.names, name) if is_its_own else page.names


class TimelineClaim(SourcedClaim):
    """A sentence with the entries that together hold most of it, the best first."""

    is_picked = True

    def __init__(self, assertion: Assertion, timeline: Timeline) -> None:
        super().__init__(assertion.claim, timeline.names, [], timeline.corpus)
        self.is_opinion, self.timeline = assertion.is_opinion, timeline
        self.is_sourced, self.source_date = assertion.is_sourced, assertion.source_date
        self.quantities = numbers_in(self.stated)
        self._gist = self._without_the_implied()
        # Entries are chosen by the words of the whole timeline, but only their own words count in the score.
        self.positions = self._choose(self._in_words_of(timeline.vocabulary))
        self.events = [timeline.events[at] for at in self.positions]
        self.paragraphs = [timeline.corpus[at] for at in self.positions]

    @property
    def if_unproven(self) -> Status:
        return "comment" if self.is_opinion else "uncertain"

    @cached_property
    def deed(self) -> WeightedTerms:
        """What the sentence says happened, in the words of its entries."""
        return self._in_words_of(self._vocabulary)

    @cached_property
    def weighted(self) -> WeightedTerms:
        """An amount that an entry gives is as good as a rare word, however each spells it."""
        given = (number for event in self.events for number in numbers_in(event.told) if number.kind not in TIMES)
        amounts = [number.written for number in given if is_given(number, self.claim.text)]
        return WeightedTerms(Statement(" ".join([self.deed.statement.text, *amounts])), self.corpus)

    @cached_property
    def stated(self) -> str:
        """With the page's subject blanked, which an entry leaves out."""
        words = {word for name in self.subject for word in [name, *name.split()[:6]] if len(word) > 1}
        names = [rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])" for word in words if word[0].isupper() or has_han(word)]
        # Fenn Mill is also "the mill".
        names += [rf"\b[Tt]he {re.escape(word.lower())}\b" for word in words if word.istitle()]
        blanks = (named.span() for name in names for named in re.finditer(name, self.claim.text))
        return blanked(only_counts(self.claim.text), blanks)

    @property
    def given(self) -> str:
        return "\n".join([*self.subject, *(event.dated for event in self.events)])

    def excuses(self, quantity: Quantity) -> bool:
        return any(event.gives(quantity) for event in self.events)

    @property
    def echo(self) -> Event | None:
        """Its best entry, if that names no source and only repeats the sentence, and no other entry tells of it."""
        if not self.events or (best := self.events[0]).has_source:
            return None
        telling = self.timeline.telling(self.deed, _COPIED)
        is_copy = all(not event.has_source and self.share_of(event) >= _COPIED for event in telling)
        return best if best in telling and is_copy else None

    def share_of(self, event: Event) -> float:
        """The share of the entry's words that the sentence has."""
        told = set(filter(str.isalpha, content_words(event.summary))) - terms(" ".join(self.subject))
        return len(told & (self.deed.terms | terms(self.claim.text))) / (len(told) or 1)

    def deed_around(self, quantity: Quantity) -> WeightedTerms:
        """The clause that has the number, or the whole deed if that clause says too little."""
        ends = [end.end() for end in _CLAUSE_END.finditer(self.stated)]
        start = max((end for end in ends if end <= quantity.start), default=0)
        end = min((end for end in ends if end > quantity.end), default=len(self._gist))
        clause = WeightedTerms(Statement(self._vocabulary.reworded(self._gist[start:end])), self.corpus)
        return clause if len(content_words(clause.text)) > 2 else self.deed

    def names_another_than(self, event: Event) -> bool:
        """Whether each has a name that the other lacks, as "Series A" and "Series B" do."""
        subject = " ".join(self.subject)
        return _has_name_beyond(self._gist, f"{subject} {event.text}") and _has_name_beyond(
            event.summary, f"{subject} {self.stated}"
        )

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary("\n".join(event.text for event in self.events))

    def _in_words_of(self, vocabulary: Vocabulary) -> WeightedTerms:
        return WeightedTerms(Statement(vocabulary.reworded(self._gist)), self.corpus)

    def _choose(self, sought: WeightedTerms) -> list[int]:
        events, wanted, unmet = self.timeline.events, dict(sought.weights), list(self.quantities)
        chosen: list[int] = []
        candidates = self._candidates(sought)
        while len(chosen) < _MOST_ENTRIES:
            gain, best = max(((_gain(events[at], sought, wanted, unmet), at) for at in candidates), default=(0.0, -1))
            if not gain or (chosen and gain < _LEAST_GAIN):
                break
            chosen.append(best)
            wanted = {term: weight for term, weight in wanted.items() if term not in events[best].terms}
            unmet = [quantity for quantity in unmet if not events[best].gives(quantity)]
            # Any sentence could be pieced together from stray words.
            candidates = [at for at in candidates if at not in chosen and self._bears_on(events[at], sought)]
        return chosen

    def _candidates(self, sought: WeightedTerms) -> list[int]:
        found, shares = self.corpus.match(sought.weights)
        likeliest = [at for _, at in sorted(zip(shares.tolist(), found.tolist(), strict=True))[-_MOST_CANDIDATES:]]
        values = (value for quantity in self.quantities if quantity.kind not in TIMES for value in quantity.values)
        numbered = (at for value in values for at in self.timeline.stating.get(value, [])[-_MOST_CANDIDATES:])
        return sorted({*likeliest, *numbered})

    def _bears_on(self, event: Event, sought: WeightedTerms) -> bool:
        shared = [term for term in sought.weights if term in event.terms and len(term) > 1]
        is_named = not terms(" ".join(NAME.findall(self._gist))).isdisjoint(shared)
        return len(shared) + is_named + any(map(event.gives, self.quantities)) > 1

    def _without_the_implied(self) -> str:
        """The sentence with its subject, dates and numbers blanked."""
        blanks = [implied.span() for implied in _IMPLIED.finditer(self.stated)]
        blanks += [(quantity.start, quantity.end) for quantity in self.quantities]
        return blanked(without_label(self.stated), blanks)


def _gain(event: Event, sought: WeightedTerms, wanted: dict[str, float], unmet: list[Quantity]) -> float:
    held = sum(weight for term, weight in wanted.items() if term in event.terms) / (sought.total or 1)
    bonus = sum(_DATE_BONUS if quantity.kind in TIMES else _NUMBER_BONUS for quantity in filter(event.gives, unmet))
    # Of two entries that tell of the same thing, the one with the right date is worth having too.
    return round(held + bonus * (1 + sought.share_in(event.terms)), 6)


def _has_name_beyond(text: str, other: str) -> bool:
    words = set(re.findall(r"\w+", other.lower()))
    return any(name.lower() not in words for name in re.findall(r"(?<=.)\b[A-Z]\w*", text))
