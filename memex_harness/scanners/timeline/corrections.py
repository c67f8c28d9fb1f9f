"""Entries that correct earlier ones, and the sentences that still say the old thing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness.brain.dates import FULL_DATE, to_iso
from memex_harness.evidence.numbers import TIMES, is_given, mismatches
from memex_harness.evidence.reversal import reversed_clause
from memex_harness.scanners.timeline.backing import Backing
from memex_harness.scanners.timeline.record import Event, Record
from memex_harness.text.common_words import FUNCTION_TERMS
from memex_harness.text.language import has_han
from memex_harness.text.negation import negations
from memex_harness.text.quantities import quantities
from memex_harness.text.terms import terms

_MARK = re.compile(
    r"(?:^|[—–|.。(\[【-]\s*)(?:(?:correction|corrected|erratum|retraction|retracted)\s*(?:[:：—–)\]-]|\(|(?:to|of|re)\b)"
    r"|(?:更正|勘误|纠正|订正|修正)(?:[:：，, 】—]|[^。:：]{0,16}[:：]))",
    re.IGNORECASE,
)
_DENIAL = re.compile(
    r"(?:(?:,|\band|\(|—) ?not|\b(?:is|was|are|were)(?: not|n['’]t)|\brather than|\binstead of|而不是|而非|不是|并非|误[记写作]为?)"
    r" ?(?P<denied>(?:[^,;.()，；。（）—]|[.,]\d)+?)(?= but | as |而是|[;()，；。（）—]|[.,](?!\d)|$)",
    re.IGNORECASE,
)
# What a correction says about the record, not about the world.
_ABOUT_ITSELF = re.compile(
    rf"{FULL_DATE}|(?i:\b(?:previous|earlier|prior|above|entry|note|wrong|incorrect|mistaken?|error|actual|actually|fact"
    r"|stated|reported|recorded|previously)\b)|[此之先]前|上一?条|条目|记录|有误|错误|实际上?|其实|应为|实为"
)
_WITHDRAWS = re.compile(
    r"\b(?:retract|disregard|never|untrue|false|did not|didn't)|撤回|作废|不实|并未|从未|没有", re.I
)
_SAME_MATTER = 0.5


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


def corrections_in(record: Record) -> Iterator[Correction]:
    for at, event in enumerate(record.events):
        if mark := _MARK.search(event.told):
            text = event.told[mark.end() :]
            asserted = _ABOUT_ITSELF.sub(" ", _DENIAL.sub(" ", text))
            denied = [_ABOUT_ITSELF.sub(" ", denial["denied"]) for denial in _DENIAL.finditer(text)]
            yield Correction(event, asserted, denied, _corrected(record, at, text))


def overtaking(backing: Backing, correction: Correction) -> Overtaking | None:
    """Whether the sentence says what the correction took back."""
    sentence, old, record = backing.sentence, correction.corrected, backing.record
    if any(
        event.date > correction.event.date and backing.query.share_in(event.terms) > 0.9 for event in backing.events
    ):
        # It has become true again since.
        if not any(mismatches(sentence, backing.events[0].told)):
            return None
    subject = _words(" ".join(record.names))
    said, asserted = _words(sentence) - subject, _words(correction.asserted) - subject
    rests_on_old = bool(old and old in backing.events and backing.query.share_in(old.terms) >= _SAME_MATTER)
    is_related = rests_on_old or backing.query.share_in(correction.event.terms) >= _SAME_MATTER
    news = asserted - (old.terms if old else set())
    for denied in correction.denied:
        numbers = [quantity for quantity in quantities(denied + " ") if quantity.values[0] > 1]
        words = _words(denied) - asserted - subject
        if numbers:
            repeats = is_related and all(is_given(number, sentence) for number in numbers)
            repeats &= not any(
                is_given(new, sentence) for new in quantities(correction.asserted) if new.kind != "vague"
            )
        else:
            repeats = bool(words) and words <= said and not (news and len(news & said) > len(news) / 2)
        if repeats and not negations(sentence):
            return Overtaking(correction.event, is_related)
    if not is_related:
        return None
    changed = [
        found for found in mismatches(sentence, correction.asserted) if found.stated.kind not in TIMES or found.given
    ]
    has_amount = any(quantity.kind == "amount" for quantity in quantities(correction.asserted))
    if any(found.given or (rests_on_old and has_amount and not news & said) for found in changed):
        if not any(is_given(new, sentence) for new in quantities(correction.asserted) if new.kind == "amount"):
            return Overtaking(correction.event, True)
    if reversed_clause(sentence, correction.event.told):
        return Overtaking(correction.event, True)
    if not old or not rests_on_old or correction.denied or negations(sentence):
        return None
    if _WITHDRAWS.search(correction.event.told) or not asserted:
        return Overtaking(correction.event, len(asserted & said) >= len(asserted) / 2)
    dropped = (said & old.terms) - asserted
    return (
        Overtaking(correction.event, bool(asserted & said)) if dropped and not news & said and not has_amount else None
    )


def _corrected(record: Record, position: int, text: str) -> Event | None:
    dates = {to_iso(date) for date in re.findall(FULL_DATE, text)}
    words = _words(_ABOUT_ITSELF.sub(" ", text)) - _words(" ".join(record.names))
    found, shares = record.corpus.match({word: record.corpus.rarity(word) for word in sorted(words)})
    likeness = {at: share for at, share in zip(found.tolist(), shares.tolist(), strict=True) if at < position}
    if named := [at for at in range(position if dates else 0) if record.events[at].date in dates]:
        return record.events[max(named, key=lambda at: (likeness.get(at, 0), at))]
    if not words and position:
        return record.events[position - 1]
    share, at = max(((share, at) for at, share in likeness.items()), default=(0.0, 0))
    return record.events[at] if share >= _SAME_MATTER / 2 else None


def _words(text: str) -> set[str]:
    """Terms that mean something alone, as most single Chinese characters do not."""
    found = terms(text) - FUNCTION_TERMS
    return {term for term in found if not has_han(term) or (len(term) > 1 and FUNCTION_TERMS.isdisjoint(term))}
