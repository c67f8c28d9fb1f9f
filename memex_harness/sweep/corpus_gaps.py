"""Notices chapters that have vanished or been cut short, as during a checkout, before their absence blames a page.

`hallucin_chapters.jsonl` remembers where each chapter ended.
"""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING

from memex_harness.audit.auditor import Auditor
from memex_harness.errors import Problem
from memex_harness.formats.catalog import Catalog
from memex_harness.languages import characters
from memex_harness.store.records import Record, read_records, seconds_of, timestamp, typed, write_records

if TYPE_CHECKING:
    from memex_harness.index.corpus import Corpus


@dataclass(frozen=True, slots=True)
class _End:
    chapter: str
    last_pn: str
    length: int
    # Of its file, in bytes.
    size: int = 0
    missing_since: str | None = None


@dataclass(frozen=True)
class Gaps:
    """The default is a corpus that lacks nothing."""

    found: bool = False
    # The chapters that are absent or cut short, and their last PNs.
    chapters: frozenset[str] = frozenset()
    pns: frozenset[str] = frozenset()
    problems: list[Problem] = field(default_factory=list)


def find_gaps(auditor: Auditor) -> Gaps:
    """A gap that outlasts `sweep.corpus_grace_seconds` is taken to be meant. The caller holds `wiki_lock`."""
    corpus, catalog = auditor.corpus, auditor.catalog
    if corpus is None:
        return Gaps()
    path = auditor.layout.harness_dir / "hallucin_chapters.jsonl"
    known, problems = read_records(path, _parse)
    grace, now = auditor.settings.sweep.corpus_grace_seconds, time.time()
    present = {end.chapter: end for end in _ends_of(corpus, catalog)}

    def is_gap(end: _End) -> bool:
        if auditor.format.renumbers:
            return not auditor.format.is_unindexed(end.chapter) and _is_cut(end, present.get(end.chapter), catalog)
        return _is_lost(end, corpus, catalog)

    lost = [
        replace(end, missing_since=timestamp(_missing_since(end, now)))
        for end in known
        if is_gap(end) and (end.chapter in catalog.withheld or now - _missing_since(end, now) < grace)
    ]
    ends = present | {end.chapter: end for end in lost}
    write_records(path, (_to_record(ends[chapter]) for chapter in sorted(ends)))
    if lost:
        more = f" (and {len(lost) - 1} more)" * (len(lost) > 1)
        cause = (
            f"this chapter{more} is absent or cut short, so issues that depend on it are left as they are; "
            "if that is meant, tick once with --set sweep.corpus_grace_seconds=0"
        )
        problems.append(Problem(lost[0].chapter, cause))
    chapters = frozenset(end.chapter for end in lost)
    return Gaps(bool(lost) or not catalog.sources_complete, chapters, frozenset(end.last_pn for end in lost), problems)


def _is_lost(end: _End, corpus: "Corpus", catalog: Catalog) -> bool:
    paragraph = corpus.get(end.last_pn)
    if not paragraph:
        return True
    is_finished = paragraph.text.endswith(tuple(characters("punctuation.STOPS")))
    return len(paragraph.text) < end.length and not is_finished and _stops_in_mid_line(paragraph.chapter, catalog)


def _is_cut(end: _End, now: _End | None, catalog: Catalog) -> bool:
    """Where an edit renumbers what follows it, the last PN says nothing."""
    return not now or (now.size < end.size and now.length != end.length and _stops_in_mid_line(end.chapter, catalog))


def _stops_in_mid_line(chapter: str, catalog: Catalog) -> bool:
    """A text that was only shortened still has its line ending."""
    with contextlib.suppress(KeyError, OSError):
        return not catalog.sources[chapter].path.read_bytes().endswith((b"\n", b"\r"))
    return True


def _missing_since(end: _End, now: float) -> float:
    """After the clock was set back, the wait starts again."""
    return min(now, seconds_of(end.missing_since)) if end.missing_since else now


def _ends_of(corpus: "Corpus", catalog: Catalog) -> Iterator[_End]:
    position = 0
    while position < len(corpus):
        position = corpus.around(position, len(corpus)).stop
        last = corpus[position - 1]
        size = 0
        with contextlib.suppress(KeyError, OSError):
            size = catalog.sources[last.chapter].path.stat().st_size
        yield _End(last.chapter, last.pn, len(last.text), size)


def _parse(record: Record) -> _End:
    if since := record.get("missing_since"):
        seconds_of(since)
    length, size = typed(record["length"], int), typed(record.get("size", 0), int)
    return _End(typed(record["chapter"], str), typed(record["last_pn"], str), length, size, since)


def _to_record(end: _End) -> Record:
    return {name: value for name, value in asdict(end).items() if value is not None}
