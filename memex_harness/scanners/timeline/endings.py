"""Entries that end a state (an office, a job, a home, a holding), and the sentences that still give it as present."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memex_harness import languages
from memex_harness.formats.timeline.claims import TimelineClaim
from memex_harness.formats.timeline.events import Event, Timeline, content_words
from memex_harness.regex import regex
from memex_harness.text.negation import negations
from memex_harness.text.terms import placed_terms, terms


def _pattern(name: str, template: str = "{}", flags: int = 0) -> re.Pattern[str]:
    return regex(template.replace("{}", languages.pattern(f"endings.{name}")), flags)


# How an entry ends each kind of state, and how a sentence leads up to what was ended.
_STATES = {
    kind: (_pattern(f"ENDS_{kind}", flags=re.I), _pattern(f"HOLDS_{kind}", flags=re.I))
    for kind in ("OFFICE", "JOB", "HOME", "HOLDING")
}
_WHERE, _LASTING, _FILLER, _DROPPED, _UNDONE, _SAME_SUBJECT = map(
    _pattern, ("WHERE", "LASTING", "FILLER", "DROPPED", "UNDONE", "SAME_SUBJECT")
)
_AFTER_THE_THING = _pattern("AFTER_THE_THING", r"{}|\.(?: |$)")
_NOT_PRESENT = _pattern("NOT_PRESENT", r"{}|\d{4} ?[-–] ?\d")
_ANOTHER_BEFORE, _SAME_AFTER = _pattern("ANOTHER_BEFORE", "{}$"), _pattern("SAME_AFTER", r"{}|[\W_]*$")
_BEGINNING = _pattern("BEGINS", "{}.*")
_CLAUSE = regex(r"[^,;，；。()（）]+")
_NAMES_ONLY = regex(r"(?:[A-Z][\w.'’-]*+| |[^\x00-\x7f])*+")


@dataclass(frozen=True)
class EndedState:
    event: Event
    # Whose state it was. Empty for the page's subject.
    who: frozenset[str]
    # The office, employer, place or holding; and whose office it was, if the entry says.
    what: frozenset[str]
    where: frozenset[str]
    holds: re.Pattern[str]
    is_office: bool


def endings_in(timeline: Timeline) -> Iterator[EndedState]:
    subject = content_words(" ".join(timeline.names))
    for event in timeline.events:
        for clause in () if event.is_bookkeeping else _CLAUSE.findall(_DROPPED.sub("", event.summary))[:1]:
            for kind, (ends, holds) in _STATES.items():
                if not (verb := ends.search(clause)):
                    continue
                # Anything but a name before the verb may make it a plan, a rumour or a denial.
                who = _FILLER.sub("", clause[: verb.start()])
                what, *where = _WHERE.split(_AFTER_THE_THING.split(clause[verb.end() :])[0], maxsplit=1)
                if _NAMES_ONLY.fullmatch(who) and not _UNDONE.search(who) and (ended := content_words(what)):
                    own = frozenset() if content_words(who) <= subject else content_words(who)
                    yield EndedState(event, own, ended, content_words("".join(where)), holds, kind == "OFFICE")
                break


def is_ended(sourced: TimelineClaim, ending: EndedState) -> bool:
    """Whether the sentence gives as present what the entry ended, and no later entry brings it back."""
    sentence = _DROPPED.sub("", sourced.claim.text)
    if not ending.what & terms(sentence) or _NOT_PRESENT.search(sentence) or negations(sentence):
        return False
    if any(ends.search(sentence) for ends, _ in _STATES.values()) or sourced.source_date > ending.event.date:
        return False
    subject = content_words(" ".join(sourced.subject))
    for clause in _CLAUSE.findall(sentence)[:1]:
        for holds in ending.holds.finditer(clause):
            lead, state = clause[: holds.start()], clause[holds.start() :]
            # In "Ada founded the mill and is its CEO" the subject is that of the first verb.
            who = content_words(_FILLER.sub("", _SAME_SUBJECT.sub(r"\1", lead)))
            is_same_one = bool(who) and (who <= ending.who or ending.who <= who) if ending.who else who <= subject
            if is_same_one and _gives(state, ending):
                return not _is_restored(sourced, ending, content_words(state) - ending.what - subject)
    return False


def _gives(state: str, ending: EndedState) -> bool:
    said = content_words(state)
    if not ending.what <= said or (ending.where and not (ending.where <= said or not _WHERE.search(state))):
        return False
    placed = [(start, end) for term, start, end in placed_terms(state) if term in ending.what]
    before, after = state[: placed[0][0]], state[max(end for _, end in placed) :]
    if _ANOTHER_BEFORE.search(before) or not _SAME_AFTER.match(after):
        return False
    # "A friend of the" CEO holds no office, and "the founder of" a firm stays so.
    return not (_WHERE.search(before) and (ending.is_office or _LASTING.search(before)))


def _is_restored(sourced: TimelineClaim, ending: EndedState, besides: frozenset[str]) -> bool:
    """A later entry names the same state, or this or a later one begins another of which the sentence tells."""
    later = [event for event in sourced.timeline.after(ending.event) if not event.is_bookkeeping]
    if any(ending.what | ending.who <= event.terms and not _names_successor(event, sourced, ending) for event in later):
        return True
    begun = " ".join(found for event in [ending.event, *later] for found in _BEGINNING.findall(event.told))
    return not (besides - ending.where).isdisjoint(terms(begun))


def _names_successor(event: Event, sourced: TimelineClaim, ending: EndedState) -> bool:
    """Whether the entry opens with the name of someone else."""
    name = re.match(r"[A-Z][a-z]+ [A-Z][a-z]+", event.summary)
    return bool(name and not ending.who and content_words(name[0]).isdisjoint(terms(" ".join(sourced.subject))))
