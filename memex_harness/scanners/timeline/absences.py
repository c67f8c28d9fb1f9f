"""The numbers and names of a sentence that its evidence lacks."""

import re
from collections.abc import Iterator

from memex_harness.formats.brain.choice import Backing, gives
from memex_harness.formats.brain.dates import MONTHS
from memex_harness.formats.brain.statements import without_label
from memex_harness.text.names import han_names, latin_names, possible_han_names
from memex_harness.text.normalise import fold
from memex_harness.text.quantities import Quantity
from memex_harness.text.quantity_comparison import mismatches
from memex_harness.text.terms import terms

_DESIGNATION = re.compile(r"\b[A-Z][a-z]+ (?:[A-H]|[IVX]{2,4})\b(?![.'’&-]\w|\. [A-Z])")
_ACRONYM = re.compile(r"\b[A-Z]{3,6}\b")


def unmet_quantities(backing: Backing) -> list[Quantity]:
    """The numbers and dates that the backing entries do not give."""
    told = "\n".join([*backing.record.names, *(event.told for event in backing.events)])
    unmet = (mismatch.stated for mismatch in mismatches(backing.sentence, told))
    return [quantity for quantity in unmet if not any(gives(event, quantity) for event in backing.events)]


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
    if any(fold(sentence[at : at + 2]) not in timeline.terms for at in possible_han_names(sentence)):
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
