"""Entries that say otherwise than a sentence. That is a warning on any page, so both must tell of one matter."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memex_harness import languages
from memex_harness.findings import IssueType
from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.formats.timeline.dates import first_day
from memex_harness.formats.timeline.events import Event, content_words, numbers_in
from memex_harness.formats.timeline.vocabulary import LIGHT_TERMS, Vocabulary
from memex_harness.languages import Message
from memex_harness.regex import regex
from memex_harness.scoring.assessment import Assessment
from memex_harness.text.language import has_han
from memex_harness.text.negation import negations
from memex_harness.text.normalise import shorten
from memex_harness.text.quantity import TIMES, Quantity
from memex_harness.text.quantity_comparison import Mismatch, is_given, mismatches
from memex_harness.text.reversal import reversed_clause
from memex_harness.text.terms import terms

_PRESENT, _AGAIN, _LEADS_TO_TOTAL = (
    regex(languages.pattern(f"events.{name}")) for name in ("PRESENT", "AGAIN", "LEADS_TO_TOTAL")
)
_TOTAL = regex(f"{languages.pattern('events.TOTAL')}[$€£¥]?$")
_OLD_TOTAL = regex(rf"{languages.pattern('events.FROM')}[$€£¥]?\d[\d,.]*[A-Za-z]?%? ?")
_NO_TOTAL = regex(f"(?:{languages.pattern('events.NO_TOTAL')}[$€£¥]?|[+<>≤≥])$")
_CLAUSE_END = regex(rf"[,;:.] |[，；：。\n]| [—–] |{languages.pattern('events.JOINS')}")
_ITEM_END, _LABEL_END = (
    regex(r"[,;.] |[，；。、\n]|" + languages.pattern("events.JOINS")),
    regex(r"[:：]| [—–|-] "),
)
# The share of a sentence's words that one entry must hold.
SAME_MATTER, _SAME_STATEMENT = 0.5, 0.7
# People write an entry some days after the event, and date it then.
_DAYS_LATE = range(-1, 8)
_LAST_DAY = datetime.date.max.toordinal()
# So many entries of one date were written in one sitting.
_BATCH = 3


@dataclass(frozen=True, slots=True)
class TruthFault:
    """What is wrong with a sentence of compiled truth, before it is a finding."""

    issue_type: IssueType
    # The probability that it is one. None if a judge must say.
    confidence: float | None
    message: Message
    event: Event | None = None
    missing: tuple[str, ...] = ()
    # Whether an entry in quite other words could show it to be none.
    rests_on_words: bool = False


def contradiction(assessed: Assessment, sourced: TimelineClaim) -> TruthFault | None:
    conflicts = (conflict for conflict in _conflicts(assessed, sourced) if sourced.source_date <= conflict[2].date)
    if not (conflict := next(conflicts, None)):
        return None
    ours, theirs, event, is_sure = conflict
    is_reversal = (ours, theirs) == assessed.reversal
    stated, given, date = shorten(ours, 60), shorten(theirs, 60), event.date
    of_date = date and Message("timeline.OF_DATE", date=date)
    message = Message(
        "timeline.MISDATED" if given == date else "timeline.CONTRADICTED",
        ours=stated,
        theirs=given,
        date=date,
        of=of_date,
    )
    # "Went vegetarian" undoes "serves meat" in other words, and "dropped it" does so without a negation.
    is_revisited = is_reversal and any(
        not later.terms.isdisjoint(content_words(sourced.deed.text)) and not reversed_clause(ours, later.told)
        for later in sourced.timeline.after(event)
        if not later.is_bookkeeping
    )
    confidence = 0.9 if is_sure and not is_revisited else None
    return TruthFault(IssueType.CONTRADICTED_CLAIM, confidence, message, event, (stated,), is_reversal)


def _conflicts(assessed: Assessment, sourced: TimelineClaim) -> Iterator[tuple[str, str, Event, bool]]:
    """The sentence's words, an entry's in their place, that entry, and whether both surely tell of one matter."""
    for found in assessed.mismatches:
        # The passage has a line for each of the page's names, and then one for each entry.
        at = sourced.given.count("\n", 0, found.given.start) - len(sourced.subject) if found.given else -1
        if at >= 0 and found.is_sure and _excludes(sourced.events[at], found, sourced):
            yield *found.wordings, sourced.events[at], True
    if outdated := _newer_total(sourced):
        yield *outdated[0].wordings, outdated[1], outdated[0].is_sure
    if reversal := assessed.reversal:
        for event in sourced.events:
            is_plain = not event.is_bookkeeping and not _is_of_another_time(sourced, event)
            if is_plain and reversal[1] in event.text and _opens_alike(reversal[1], sourced):
                yield *reversal, event, True


def _excludes(event: Event, found: Mismatch, sourced: TimelineClaim) -> bool:
    """Whether the sentence's number and the entry's cannot both be true."""
    stated, given = found.stated, found.given
    if not given or event.is_bookkeeping or not _tells_the_same(sourced, event, stated):
        return False
    if any(other.gives(stated) for other in _alike(sourced, event)):
        return False
    if stated.kind in TIMES:
        return _dates_exclude(sourced, event, stated)
    if _NO_TOTAL.search(sourced.stated[: stated.start]) or _NO_TOTAL.search(sourced.given[: given.start]):
        return False
    if _words_beyond(_whose(given, sourced.given), sourced) or _is_of_another_thing(stated, given, event, sourced):
        return False
    # A count that the timeline gives time and again has merely moved on.
    is_series = sum(any(n.unit == given.unit for n in numbers_in(other.told)) for other in _alike(sourced, event)) > 1
    return not is_series and not _is_of_another_time(sourced, event)


def _is_of_another_thing(stated: Quantity, given: Quantity, event: Event, sourced: TimelineClaim) -> bool:
    """A list's item is about its label. Where an entry lists several like numbers, each is about its own clause."""
    is_list = sum((each.unit, each.sign) == (given.unit, given.sign) for each in numbers_in(event.told)) > 1
    ours = _ITEM_END.split(sourced.stated[: stated.start])[-1]
    if not is_list and not _LABEL_END.search(ours):
        return False
    theirs = _ITEM_END.split(sourced.given[: given.start])[-1] if is_list else event.text
    whose = (
        content_words(Vocabulary(theirs).reworded(_LEADS_TO_TOTAL.sub(" ", _LABEL_END.split(ours)[0]))) - LIGHT_TERMS
    )
    return not whose <= terms(theirs)


def _whose(number: Quantity, text: str) -> str:
    """The words that say whose number it is. They stand before it, unless it opens its clause."""
    before, after = _CLAUSE_END.split(text[: number.start])[-1], _CLAUSE_END.split(text[number.end :])[0]
    return _LEADS_TO_TOTAL.sub(" ", before if before.strip(" $€£¥") else after)


def _tells_the_same(sourced: TimelineClaim, event: Event, stated: Quantity) -> bool:
    """The entry holds the sentence, or the number's clause; and neither names someone where the other names another."""
    # Phase 2 is another thing than phase 1.
    if not _labels(sourced.quantities) <= _labels(numbers_in(event.told)):
        return False
    clause = sourced.deed_around(stated)
    says_enough = len(clause.weights) > 1 or sourced.share_of(event) == 1
    is_held = says_enough and clause.share_in(event.terms) >= _SAME_STATEMENT
    return is_held and not sourced.names_another_than(event)


def _labels(numbers: list[Quantity]) -> set[tuple[float, ...]]:
    return {number.values for number in numbers if number.is_label and number.kind == "amount"}


def _words_beyond(words: str, sourced: TimelineClaim) -> bool:
    """Whether an entry's words bring in something that the sentence lacks, as "the staging job" does."""
    said = terms(" ".join([sourced.claim.text, sourced.deed.text, *sourced.subject]))
    # A pair of characters may lie across two words, so each character counts by itself.
    new = content_words(words) - LIGHT_TERMS - said
    return any(word.isalpha() and not (has_han(word) and said.issuperset(word)) for word in new)


def _opens_alike(clause: str, sourced: TimelineClaim) -> bool:
    """Whether the entry's clause has the sentence's subject, and not "Dana" or "someone proposed"."""
    opening = re.match(r"[A-Za-z]+(?![a-z'’])|\w{0,4}", clause)
    return not opening or bool(negations(opening[0])) or not _words_beyond(opening[0], sourced)


def _dates_exclude(sourced: TimelineClaim, event: Event, stated: Quantity) -> bool:
    """A thing may happen twice, and an entry's date may be when it was written."""
    dates = {quantity.start for quantity in sourced.quantities if quantity.kind in TIMES}
    if len(dates) > 1 or stated.hedged or _AGAIN.search(f"{sourced.stated} {event.told}") or _alike(sourced, event):
        return False
    if not all(event.gives(quantity) for quantity in sourced.quantities if quantity.kind not in TIMES):
        return False
    if told := {quantity.start for quantity in numbers_in(event.told) if quantity.kind in TIMES}:
        return len(told) == 1
    if stated.is_bound or sum(other.date == event.date for other in sourced.timeline.events) >= _BATCH:
        return False
    # "Discussed the sale of the mill" does not date the sale.
    return not may_be_written_up(stated, event) and sourced.share_of(event) > SAME_MATTER


def may_be_written_up(stated: Quantity, event: Event) -> bool:
    """Whether the entry is dated just after the sentence's date, or on its eve, as in another time zone."""
    written = first_day(event.date)
    days = (written.toordinal() - late for late in _DAYS_LATE) if written else ()
    return any(is_given(stated, str(datetime.date.fromordinal(day))) for day in days if 0 < day <= _LAST_DAY)


def _alike(sourced: TimelineClaim, event: Event) -> list[Event]:
    """The other entries on the sentence's matter."""
    return [other for other in sourced.timeline.telling(sourced.deed, _SAME_STATEMENT) if other is not event]


def _is_of_another_time(sourced: TimelineClaim, event: Event) -> bool:
    return not all(event.gives(quantity) for quantity in sourced.quantities if quantity.kind in TIMES)


def _newer_total(sourced: TimelineClaim) -> tuple[Mismatch, Event] | None:
    """A count that is given as today's, and the latest entry that gives another total of the same thing."""
    sentence, timeline = sourced.stated, sourced.timeline
    if not _PRESENT.search(sentence) or any(quantity.kind in TIMES for quantity in sourced.quantities):
        return None
    doubtful = None
    for count in (count for count in sourced.quantities if not count.hedged):
        telling = {*sourced.events, *timeline.telling(sourced.deed, _SAME_STATEMENT)}
        stating = [event for event in telling if is_given(count, _OLD_TOTAL.sub("", event.told))]
        for event in reversed(min(map(timeline.after, stating), key=len, default=[])):
            told = _OLD_TOTAL.sub("", event.told)
            if count.unit in event.terms and is_given(count, told):
                break
            if event.is_bookkeeping or sourced.names_another_than(event):
                continue
            for found in mismatches(sentence, told):
                if found.stated == count and found.given and _TOTAL.search(told[: found.given.start]):
                    # "The Berlin office grows to 15" may be the total of a part, or of someone else.
                    whose = Vocabulary(sourced.claim.text).reworded(_whose(found.given, told))
                    if not _words_beyond(whose, sourced):
                        return replace(found, is_sure=True), event
                    doubtful = doubtful or (replace(found, is_sure=False), event)
    return doubtful
