"""Where an entry tells of the same thing as a sentence, with another number, date or sense."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.formats.brain.choice import NAME, Backing, gives
from memex_harness.formats.brain.dates import MONTHS
from memex_harness.formats.brain.timeline import Event, numbers_in
from memex_harness.index.weighted_terms import WeightedTerms
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.quantities import Quantity
from memex_harness.text.quantity_comparison import TIMES, is_given
from memex_harness.text.reversal import reversed_clause
from memex_harness.text.terms import terms

_CLAUSE_BREAK = re.compile(r"(?<!\d),|,(?! ?\d)|[;，；—]| (?:and|but|while|though|after|before) ")
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})(?=,? \d)|(?<=\b[Ii]n )(?:{'|'.join(MONTHS)})\b")
# The entry's date is then when it was told, not when it happened.
_OTHER_TIME = re.compile(
    r"\b(?:ago|last|next|since|earlier|plan(?:s|ned|ning)?|will|scheduled|expect\w*|said|says|told|mention\w*)\b"
    r"|去年|明年|[上下]个?月|年前|计划|将|预计|提到|回忆",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(r"(?:\b(?:by|as of|until|through|before|after)\b[\w -]{0,12}|截至|到)$", re.IGNORECASE)
_PRESENT = re.compile(
    r"\b(?:now|currently|today|has|have|is|are|employs|manages|serves)\b(?! \w+ed\b)|现有|现在|目前|如今"
)
_TOTAL = re.compile(
    r"(?:\b(?:now(?: \w+)?|to|reach\w*|hits?|total\w*) |达到|[增扩减降]\w?[至到]|现有|共有)$", re.IGNORECASE
)
_WORD_BEFORE = re.compile(r"([a-z]+|\w)[\s#$€£¥]*$", re.IGNORECASE)
# An entry that holds this share of a sentence tells of the same thing.
_SAME_MATTER = 0.6


@dataclass(frozen=True, slots=True)
class Conflict:
    stated: str
    given: str
    event: Event


def conflicts(backing: Backing) -> Iterator[Conflict]:
    yield from _other_numbers(backing)
    yield from _other_months(backing)
    if _PRESENT.search(backing.sentence) and not any(quantity.kind in TIMES for quantity in backing.quantities):
        yield from _outdated_counts(backing)
    for at, event in zip(backing.positions, backing.events, strict=True):
        reversal = reversed_clause(backing.sentence, event.told)
        # Things change, and a later entry may say just what the sentence does.
        if reversal and not any(_agrees(backing, later) for later in backing.record.events[at + 1 :]):
            yield Conflict(*reversal, event)


def counterpart(quantity: Quantity, sentence: str, told: str) -> Quantity | None:
    """What a text that tells of the same thing has in the place of one of the sentence's numbers."""

    def likeness(given: Quantity) -> int:
        same_unit = given.unit == quantity.unit and given.unit not in FUNCTION_TERMS and given.unit != ""
        same_sign = _sign_of(given, told) == _sign_of(quantity, sentence) != ""
        return (given.kind in TIMES) + same_unit + same_sign + _follows_same_word(quantity, sentence, given, told)

    alike = (given for given in numbers_in(told) if given.kind == quantity.kind)
    best = max((given for given in alike if not is_given(given, sentence)), key=likeness, default=None)
    return best if best and likeness(best) else None


def _other_numbers(backing: Backing) -> Iterator[Conflict]:
    sentence = backing.sentence
    for quantity in backing.quantities:
        if any(is_given(quantity, text) for text in (*backing.record.names, *(event.told for event in backing.events))):
            continue
        is_dated = any(gives(event, quantity) for event in backing.events)
        for event in (event for event in backing.events if _is_same_matter(backing, quantity.start, event)):
            given = counterpart(quantity, sentence, event.told)
            # An entry of 2030 that says "until 2031" does not back "until 2030".
            if given and (not is_dated or _follows_same_word(quantity, sentence, given, event.told)):
                yield Conflict(quantity.written, given.written, event)
            elif quantity.kind in TIMES and not is_dated and _dates_it(backing, quantity.start, event):
                yield Conflict(quantity.written, event.date, event)


def _other_months(backing: Backing) -> Iterator[Conflict]:
    for month in _MONTH.finditer(backing.sentence):
        alike = [event for event in backing.events if _tells_of(backing.query, event)]
        if not any(month[0][:3] in f"{event.date_in_words} {event.told}" for event in backing.events):
            dated = (event for event in alike if "-" in event.date and _dates_it(backing, month.start(), event))
            yield from (Conflict(month[0], event.date, event) for event in dated)


def _outdated_counts(backing: Backing) -> Iterator[Conflict]:
    """A count given as today's, where a later entry gives a new total of the same thing."""
    for quantity in backing.quantities:
        stated_at = [at for at in backing.positions if gives(backing.record.events[at], quantity)]
        if quantity.hedged or not stated_at or not quantity.unit.isalpha() or quantity.unit in FUNCTION_TERMS:
            continue
        for event in reversed(backing.record.events[max(stated_at) + 1 :]):
            if quantity.unit not in event.terms or not _is_same_matter(backing, quantity.start, event):
                continue
            totals = (given for given in numbers_in(event.told) if _TOTAL.search(event.told[: given.start]))
            if total := next((given for given in totals if given.unit == quantity.unit), None):
                yield from [] if gives(event, quantity) else [Conflict(quantity.written, total.written, event)]
                break


def _is_same_matter(backing: Backing, offset: int, event: Event) -> bool:
    """Whether the entry tells of the sentence, or its clause around this offset tells a good part of the entry."""
    if _tells_of(backing.query, event):
        return True
    breaks = [found.span() for found in _CLAUSE_BREAK.finditer(backing.sentence)]
    start = max((end for _, end in breaks if end <= offset), default=0)
    clause = backing.query_of(start, min((at for at, _ in breaks if at > offset), default=len(backing.sentence)))
    shared = len(clause.weights.keys() & event.terms)
    return shared > 1 and 3 * shared >= len(event.terms - FUNCTION_TERMS) and _tells_of(clause, event)


def _tells_of(query: WeightedTerms, event: Event) -> bool:
    """Names are not enough, since the same people do many things."""
    deeds = query.weights.keys() - terms(" ".join(NAME.findall(query.text)))
    return query.share_in(event.terms) >= _SAME_MATTER and 2 * len(deeds & event.terms) >= len(deeds)


def _dates_it(backing: Backing, offset: int, event: Event) -> bool:
    is_open_ended = _OPEN_ENDED.search(backing.sentence[max(0, offset - 24) : offset])
    return bool(event.date) and not is_open_ended and not _OTHER_TIME.search(event.told)


def _follows_same_word(one: Quantity, its_text: str, other: Quantity, others_text: str) -> bool:
    ours = _WORD_BEFORE.search(its_text[max(0, one.start - 24) : one.start])
    theirs = _WORD_BEFORE.search(others_text[max(0, other.start - 24) : other.start])
    return bool(ours and theirs and ours[1].lower() == theirs[1].lower() not in ("in", "on", "a", "the", "of"))


def _sign_of(quantity: Quantity, text: str) -> str:
    """Its currency or per cent sign."""
    before = text[max(0, quantity.start - 1) : quantity.start]
    return "%" if quantity.unit == "%" else before if before in "$€£¥" else ""


def _agrees(backing: Backing, event: Event) -> bool:
    return backing.query.share_in(event.terms) >= _SAME_MATTER and not reversed_clause(backing.sentence, event.told)
