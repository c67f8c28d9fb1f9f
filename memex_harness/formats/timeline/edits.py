"""Compares the entries that we have seen with those that a page has now."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memex_harness.formats.timeline.dates import to_iso
from memex_harness.formats.timeline.entries import (
    ENTRY_OPENING,
    STAMP_LINE,
    TimelineEntry,
    lines_above_footer,
    parse_timeline_page,
)
from memex_harness.formats.timeline.seen_entries import SeenEntry
from memex_harness.formats.timeline.source_marks import CITATION
from memex_harness.regex import regex

# Wrapping a line can put a space anywhere but inside a Latin word or a number.
_MOVABLE_SPACE = regex(r"(?<![0-9A-Za-z]) | (?![0-9A-Za-z])")
_LINE_MARKS = regex(r"^[ \t]*(?:>+|[-*+](?= ))", re.MULTILINE)
_PARAGRAPH_BREAK = regex(r"\n\s*\n")
_PLUS_SIGN = regex(r"\+\s+(?=[$€£¥]?\d)")
_END_OF_STATEMENT = regex(rf"{CITATION.pattern}[.。]?")
_LEAST_LIKENESS = 60
_MOST_PAIRS = 1_000_000
_MOST_PARTS = 30


@dataclass(frozen=True, slots=True)
class EntryChange:
    old: SeenEntry
    # None if the entry was removed.
    new: TimelineEntry | None


@dataclass(frozen=True, slots=True)
class TimelineComparison:
    changes: list[EntryChange]
    # What to remember from now on. It lacks the edited versions, or restoring an entry would be another edit.
    seen: list[SeenEntry]


@functools.lru_cache(maxsize=1024)
def wording(text: str) -> str:
    """What must not change in an entry: all but its list marker, the spelling of its date and its line breaks."""
    # An entry that an earlier release stored may have the page's footer in it.
    lines = STAMP_LINE.sub("", text).split("\n")
    prefix, text = "", "\n".join(lines[: lines_above_footer(lines)])
    if opening := ENTRY_OPENING.match(text):
        prefix = f"{to_iso(opening['date'] or opening['partial'])}{opening['time'] or ''}|"
        text = text[opening.end() :]
    words = unicodedata.normalize("NFC", _LINE_MARKS.sub("", _PLUS_SIGN.sub("+", text))).split()
    # A dash that wrapping put at the start of a line cannot be told from a list marker.
    return prefix + _MOVABLE_SPACE.sub("", " ".join(word for word in words if word not in ("-", "+", "*")))


def compare(seen: Sequence[SeenEntry], text: str) -> TimelineComparison:
    entries = (entry for entry in parse_timeline_page(text).timeline_entries if not entry.is_backlink)
    present = {wording(entry.text): entry for entry in entries}
    grown = {part for entry in present.values() for part in _earlier_forms(entry)}
    # Only a writer that went on to end the line was still writing; any other has changed the entry.
    finished = [key for key, entry in present.items() if entry.span.end <= text.rfind("\n")]
    remembered, missing = [], {}
    for old in seen:
        key = wording(old.text)
        if key in present:
            entry = present.pop(key)
            remembered.append(SeenEntry(old.date, entry.text if old.unfinished else old.text))
        elif key not in grown and not (
            old.unfinished and any(other.startswith(key) for other in finished if other in present)
        ):
            missing[key] = old
            remembered.append(old)
    edited = _pair(missing, present)
    changes = [EntryChange(old, present.pop(edited[key]) if key in edited else None) for key, old in missing.items()]
    last_break = len(text) if text.endswith(tuple(".!?]。！？")) else text.rfind("\n")
    added = [SeenEntry(entry.date, entry.text, entry.span.end > last_break) for entry in present.values()]
    return TimelineComparison(changes, remembered + added)


def _earlier_forms(entry: TimelineEntry) -> Iterator[str]:
    """What an entry was if other text has only been added beside it, which Markdown joins to it."""
    if entry.form == "heading":
        yield wording(entry.text.partition("\n")[0])
        paragraphs = _PARAGRAPH_BREAK.split(entry.text)
        for count in range(max(1, len(paragraphs) - _MOST_PARTS), len(paragraphs)):
            yield wording("\n".join(paragraphs[:count]))
    elif entry.form == "citation":
        words = wording(entry.text)
        ends = [0, *(end.end() for end in _END_OF_STATEMENT.finditer(words))]
        if ends[-1] == len(words):
            yield from (words[start:end] for start, end in itertools.product(ends[:_MOST_PARTS], ends[-_MOST_PARTS:]))


def _pair(missing: dict[str, SeenEntry], new: dict[str, TimelineEntry]) -> dict[str, str]:
    """Which new entry each missing one has become: the likest, if it has the same date or much the same words."""
    if not missing or not new:
        return {}
    from rapidfuzz.fuzz import ratio

    on_date: dict[str, list[str]] = {}
    for key, entry in new.items():
        on_date.setdefault(entry.date, []).append(key)
    few = len(missing) * len(new) <= _MOST_PAIRS
    likenesses = []
    for before, old in missing.items():
        for after in new if few else on_date.get(old.date, [])[: _MOST_PAIRS // len(missing)]:
            likeness = ratio(before.removeprefix(old.date), after.removeprefix(new[after].date))
            if new[after].date == old.date or likeness >= _LEAST_LIKENESS:
                likenesses.append((-likeness - 20 * (new[after].date == old.date), before, after))
    pairs: dict[str, str] = {}
    taken = set()
    for _, before, after in sorted(likenesses):
        if before not in pairs and after not in taken:
            pairs[before] = after
            taken.add(after)
    return pairs
