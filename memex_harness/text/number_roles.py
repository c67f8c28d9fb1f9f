"""Whose a number is, and whether it is the start or the end of a change."""

import re

from memex_harness.text.english_words import english_count
from memex_harness.text.names import han_names, latin_names
from memex_harness.text.quantities import Quantity

_SENTENCE_END = re.compile(r"[。！？；\n]|(?<![A-Z]\w)(?<!Mrs)[.!?;] ")
_FROM = re.compile(r"(?:\b[Ff]rom|[从由]) ?[$€£¥]?$")
_TO = re.compile(r"(?:\bto|[到至]了?) ?[$€£¥]?$")
_REACH = 80


def owner_of(quantity: Quantity, text: str) -> str:
    """The last person named before it in its sentence, if any."""
    lead = _SENTENCE_END.split(text[max(0, quantity.start - _REACH) : quantity.start])[-1]
    people = [span for span, tag in han_names(lead) if tag.startswith("nr")]
    # Any word has a capital at the start of a sentence.
    people += [(start, end) for start, end in latin_names(lead) if start or not english_count(lead[:end].lower())]
    return lead[slice(*max(people))] if people else ""


def are_of_two_people(stated: Quantity, claim: str, given: Quantity, passage: str) -> bool:
    """Whether each number has an owner whom the other text does not name at all."""
    ours = owner_of(stated, claim)
    if not ours or _is_named(ours, passage):
        return False
    theirs = owner_of(given, passage)
    return bool(theirs) and not _is_named(theirs, claim)


def _is_named(name: str, text: str) -> bool:
    return any(part in text for part in name.split())


def end_of_change(quantity: Quantity, text: str) -> str:
    """`from` or `to`, as in "rose from 4 to 6"; else empty."""
    before = text[max(0, quantity.start - 8) : quantity.start]
    return "from" if _FROM.search(before) else "to" if _TO.search(before) else ""
