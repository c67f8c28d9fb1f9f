"""Entries that correct or supersede earlier ones, and the sentences that still say the old thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness import languages
from memex_harness.formats.timeline.claims import NAME, TimelineClaim
from memex_harness.formats.timeline.dates import FULL_DATE, to_iso
from memex_harness.formats.timeline.events import Event, Timeline, content_words, numbers_in
from memex_harness.regex import regex
from memex_harness.scanners.timeline.conflicts import SAME_MATTER
from memex_harness.text.negation import negations
from memex_harness.text.quantity_comparison import is_given, mismatches
from memex_harness.text.reversal import reversed_clause
from memex_harness.text.terms import terms

_MARK = regex(rf"(?:^|[—–|.。(\[【-]\s*){languages.pattern('events.CORRECTION')}")
_DENIAL = regex(
    rf"{languages.pattern('events.DENIES')} ?(?P<denied>(?:[^,;.()，；。（）—]|[.,]\d)+?)"
    rf"(?={languages.pattern('events.BUT_RATHER')}|[;()，；。（）—]|[.,](?!\d)|$)"
)
_ABOUT_ITSELF = regex(f"{FULL_DATE}|{languages.pattern('events.ABOUT_THE_RECORD')}")
_WITHDRAWS = regex(languages.pattern("events.WITHDRAWS"))


@dataclass(frozen=True)
class Correction:
    event: Event
    # What it says is so, and each thing that it says is not.
    asserted: str
    denied: list[str]
    # The earlier entry that it is about, if that can be told.
    corrected: Event | None


@dataclass(frozen=True, slots=True)
class Overtaking:
    event: Event
    is_certain: bool


def corrections_in(timeline: Timeline) -> Iterator[Correction]:
    for at, event in enumerate(timeline.events):
        if mark := _MARK.search(event.told):
            text = event.told[mark.end() :]
            asserted = _ABOUT_ITSELF.sub(" ", _DENIAL.sub(" ", text))
            denied = [_ABOUT_ITSELF.sub(" ", f" {denial['denied']} ") for denial in _DENIAL.finditer(text)]
            yield Correction(event, asserted, denied, _corrected(timeline, at, text))


def overtaking(sourced: TimelineClaim, correction: Correction) -> Overtaking | None:
    """Whether the sentence says what the correction took back."""
    if not (found := _takes_back(sourced, correction)):
        return None
    later = sourced.timeline.after(correction.event)
    return None if any(_restores(event, sourced) for event in later) else found


def _takes_back(sourced: TimelineClaim, correction: Correction) -> Overtaking | None:
    old = correction.corrected
    rests_on_old = bool(old and sourced.deed.share_in(old.terms) >= SAME_MATTER)
    is_related = rests_on_old or sourced.deed.share_in(correction.event.terms) >= SAME_MATTER
    if not is_related and sourced.deed.weights.keys().isdisjoint(correction.event.terms):
        return None
    subject = content_words(" ".join(sourced.timeline.names))
    said, asserted = content_words(sourced.claim.text) - subject, content_words(correction.asserted) - subject
    # What the correction brings that the old entry lacked.
    news = asserted - (old.terms if old else set())
    # "9 bakers, not 12" has few words to share, but its number is a mark of its own.
    is_related |= any(map(numbers_in, correction.denied)) and any(word.isalpha() for word in said & asserted)
    if is_related and (
        _has_old_number(sourced, correction) or reversed_clause(sourced.claim.text, correction.event.told)
    ):
        return Overtaking(correction.event, True)
    if negations(sourced.claim.text) or 2 * len(news & said) > len(news):
        return None
    denials = (content_words(denied) - asserted - subject for denied in correction.denied if not numbers_in(denied))
    if any(denied and denied <= said for denied in denials):
        return Overtaking(correction.event, is_related)
    if not old or not rests_on_old or correction.denied or numbers_in(correction.asserted):
        return None
    # It corrects the entry on which the sentence rests, without saying which part of it was wrong.
    if _WITHDRAWS.search(correction.event.told):
        return Overtaking(correction.event, 2 * len(asserted & said) >= len(asserted))
    dropped = (said & old.terms) - asserted
    swaps_name = bool(dropped & _names(old.told) and news & _names(correction.asserted))
    return Overtaking(correction.event, swaps_name) if dropped else None


def _restores(event: Event, sourced: TimelineClaim) -> bool:
    """Whether a still later entry says what the sentence does."""
    says = _DENIAL.sub(" ", event.told)
    if sourced.deed.share_in(terms(says)) < (SAME_MATTER / 2 if sourced.quantities else 0.9):
        return False
    has_numbers = all(Event(event.date, says).gives(quantity) for quantity in sourced.quantities)
    return has_numbers and not negations(says)


def _has_old_number(sourced: TimelineClaim, correction: Correction) -> bool:
    right = numbers_in(correction.asserted)
    if right and all(is_given(number, sourced.claim.text) for number in right):
        return False
    if wrong := [number for denied in correction.denied for number in numbers_in(denied)]:
        return not negations(sourced.claim.text) and any(is_given(number, sourced.claim.text) for number in wrong)
    if any(found.given for found in mismatches(sourced.stated, correction.asserted)):
        return True
    # With other words around them, the two are still one figure if each entry has only one of its kind.
    before = numbers_in(correction.corrected.told) if correction.corrected else []
    is_swap = len(before) == len(right) == 1 and before[0].kind == right[0].kind
    return is_swap and is_given(before[0], sourced.claim.text)


def _names(text: str) -> set[str]:
    return terms(" ".join(NAME.findall(text)))


def _corrected(timeline: Timeline, position: int, text: str) -> Event | None:
    dates = {to_iso(date) for date in re.findall(FULL_DATE, text)}
    words = content_words(_ABOUT_ITSELF.sub(" ", text)) - content_words(" ".join(timeline.names))
    found, shares = timeline.corpus.match({word: timeline.corpus.rarity(word) for word in sorted(words)})
    likeness = {at: share for at, share in zip(found.tolist(), shares.tolist(), strict=True) if at < position}
    if named := [at for at in range(position if dates else 0) if timeline.events[at].date in dates]:
        return timeline.events[max(named, key=lambda at: (likeness.get(at, 0), at))]
    if not words and position:
        return timeline.events[position - 1]
    share, at = max(((share, at) for at, share in likeness.items()), default=(0.0, 0))
    return timeline.events[at] if share >= SAME_MATTER / 2 else None
