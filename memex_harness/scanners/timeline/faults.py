"""What a sentence says that its entries do not: another number, date or sense, or a name that none of them has."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.brain.dates import MONTHS
from memex_harness.evidence.numbers import TIMES, is_given, mismatches
from memex_harness.evidence.query import Query
from memex_harness.evidence.reversal import reversed_clause
from memex_harness.scanners.timeline.backing import NAME, Backing, gives
from memex_harness.scanners.timeline.record import Event
from memex_harness.scanners.timeline.statements import without_label
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.names import han_names, latin_names, possible_han_names
from memex_harness.text.normalise import fold
from memex_harness.text.quantities import Quantity, quantities
from memex_harness.text.terms import terms

_CLAUSE_BREAK = re.compile(r"(?<!\d),|,(?! ?\d)|[;，；—]| (?:and|but|while|though|after|before) ")
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})(?=,? \d)|(?<=\b[Ii]n )(?:{'|'.join(MONTHS)})\b")
# The entry's date is then when it was told, not when it happened.
_OTHER_TIME = re.compile(
    r"\b(?:ago|last|next|since|earlier|plan\w*|will|schedul\w+|expect\w*|announc\w+|said|says|told|mention\w*)\b"
    r"|去年|明年|[上下]个?月|年前|计划|将|预计|宣布|提到|回忆",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(r"(?:\b(?:by|as of|until|through|before|after)\b[\w -]{0,12}|截至|到)$", re.IGNORECASE)
_PRESENT = re.compile(
    r"\b(?:now|currently|today|has|have|is|are|employs|manages|serves)\b(?! \w+ed\b)|现有|现在|目前|如今"
)
_TOTAL = re.compile(
    r"(?:\b(?:now(?: \w+)?|to|reach\w*|hits?|total\w*) |达到|[增扩减降]\w?[至到]|现有|共有)$", re.IGNORECASE
)
_DESIGNATION = re.compile(r"\b[A-Z][a-z]+ (?:[A-H]|[IVX]{2,4})\b(?![.'’&-]\w|\. [A-Z])")
_ACRONYM = re.compile(r"\b[A-Z]{3,6}\b")
# An entry that holds this share of a clause tells of the same thing.
_SAME_MATTER = 0.6


@dataclass(frozen=True, slots=True)
class Conflict:
    stated: str
    given: str
    event: Event


def conflicts(backing: Backing) -> Iterator[Conflict]:
    """Where an entry tells of the same thing, and says otherwise."""
    events = backing.events
    for quantity in unmet_quantities(backing):
        for event in (event for event in events if is_same_matter(backing, quantity.start, event)):
            if given := counterpart(backing, quantity, event):
                yield Conflict(quantity.written, given, event)
    for month in _MONTH.finditer(backing.sentence):
        alike = [event for event in events if is_same_matter(backing, month.start(), event)]
        if not any(month[0][:3] in f"{event.date_in_words} {event.told}" for event in alike):
            dated = (event for event in alike if len(event.date) > 4 and _dates_it(backing, month.start(), event))
            yield from (Conflict(month[0], event.date, event) for event in dated)
    if _PRESENT.search(backing.sentence) and not any(quantity.kind in TIMES for quantity in backing.quantities):
        yield from _outdated(backing)
    for event in events:
        if reversal := reversed_clause(backing.sentence, event.told):
            later = backing.record.events[backing.record.events.index(event) + 1 :]
            # Things change, and a later entry may say just what the sentence does.
            if not any(_agrees_with(backing, other) for other in later):
                yield Conflict(*reversal, event)


def _outdated(backing: Backing) -> Iterator[Conflict]:
    """A count given as today's, where a later entry gives a new total of the same thing."""
    for quantity in backing.quantities:
        stated_at = [at for at in backing.positions if gives(backing.record.events[at], quantity)]
        if quantity.hedged or not stated_at or not quantity.unit.isalpha() or quantity.unit in FUNCTION_TERMS:
            continue
        for event in reversed(backing.record.events[max(stated_at) + 1 :]):
            if quantity.unit not in event.terms or not is_same_matter(backing, quantity.start, event):
                continue
            totals = (given for given in quantities(event.told) if _TOTAL.search(event.told[: given.start]))
            if total := next((given for given in totals if given.unit == quantity.unit), None):
                yield from [] if gives(event, quantity) else [Conflict(quantity.written, total.written, event)]
                break


def unmet_quantities(backing: Backing) -> list[Quantity]:
    """The numbers and dates that the backing entries do not give."""
    told = "\n".join([*backing.record.names, *(event.told for event in backing.events)])
    return [
        mismatch.stated
        for mismatch in mismatches(backing.sentence, told)
        # An entry of 2030 that says "until 2031" does not back "until 2030".
        if (mismatch.given and mismatch.given.before == mismatch.stated.before not in ("", "in", "on"))
        or not any(gives(event, mismatch.stated) for event in backing.events)
    ]


def counterpart(backing: Backing, quantity: Quantity, event: Event) -> str | None:
    """What the entry has in the place of one of the sentence's numbers."""
    found = (mismatch.given for mismatch in mismatches(backing.sentence, event.told) if mismatch.stated == quantity)
    if given := next(filter(None, found), None):
        return given.written
    if quantity.kind in TIMES:
        return event.date if event.date and _dates_it(backing, quantity.start, event) else None
    # The two are known to tell of one thing, so a lone spare amount is its counterpart whatever words surround it.
    amounts = (given for given in quantities(event.told) if given.kind == "amount")
    spare = [given for given in amounts if not is_given(given, backing.sentence)]
    is_like = len(spare) == 1 and _sign_of(spare[0], event.told) == _sign_of(quantity, backing.sentence) != ""
    return spare[0].written if is_like else None


def is_same_matter(backing: Backing, offset: int, event: Event) -> bool:
    """Whether the entry tells of the sentence, or of its clause around this offset."""
    breaks = [found.span() for found in _CLAUSE_BREAK.finditer(backing.sentence)]
    start = max((end for _, end in breaks if end <= offset), default=0)
    clause = backing.query_of(start, min((at for at, _ in breaks if at > offset), default=len(backing.sentence)))
    is_telling = len(clause.weights.keys() & event.terms) > 1
    return _tells_of(backing.query, event) or (is_telling and _tells_of(clause, event))


def _tells_of(query: Query, event: Event) -> bool:
    """Names are not enough, since the same people do many things."""
    deeds = query.weights.keys() - terms(" ".join(NAME.findall(query.text)))
    return query.share_in(event.terms) >= _SAME_MATTER and 2 * len(deeds & event.terms) >= len(deeds)


def unknown_names(backing: Backing) -> Iterator[str]:
    """The people, places and bodies of the sentence that no entry mentions."""
    sentence, timeline = without_label(backing.sentence).lstrip(" \"“'("), backing.record.vocabulary
    yield from (found[0] for found in _DESIGNATION.finditer(sentence) if _lacks_designation(found, timeline.folded))
    for start, end in latin_names(sentence):
        if sentence[end : end + 1].isalpha() and sentence[end].isascii():
            continue
        # The first word of a sentence has its capital whatever it is.
        words = [word for word in sentence[start:end].split()[not start :] if word not in MONTHS]
        known = [word for word in words if timeline.knows(word)]
        abbreviation = "".join(word[0] for word in words)
        if 2 * len(known) < len(words) and not (len(words) > 1 and abbreviation in timeline.text):
            yield sentence[start:end] if start or len(words) == 1 else " ".join(words)
    if any(fold(pair) not in timeline.terms for pair in possible_han_names(sentence)):
        for (start, end), _ in han_names(sentence):
            if not any(len(term) > 1 for term in terms(sentence[start:end]) & timeline.terms):
                yield sentence[start:end]


def unknown_acronyms(backing: Backing) -> list[str]:
    timeline = backing.record.vocabulary
    return [
        word for word in _ACRONYM.findall(backing.sentence) if not (timeline.knows(word) or timeline.phrase_for(word))
    ]


def _lacks_designation(found: re.Match[str], timeline: str) -> bool:
    """Series B is not Series A."""
    word, mark = found[0].lower().split()
    return f"{word} " in timeline and not re.search(rf"\b{word}[ -]{mark}\b", timeline)


def _dates_it(backing: Backing, offset: int, event: Event) -> bool:
    return not _OTHER_TIME.search(event.told) and not _OPEN_ENDED.search(backing.sentence[max(0, offset - 24) : offset])


def _sign_of(quantity: Quantity, text: str) -> str:
    """Its currency or per cent sign."""
    return (
        "%" if quantity.unit == "%" else "".join(set(text[max(0, quantity.start - 1) : quantity.start]) & set("$€£¥"))
    )


def _agrees_with(backing: Backing, event: Event) -> bool:
    return backing.query.share_in(event.terms) >= _SAME_MATTER and not reversed_clause(backing.sentence, event.told)
