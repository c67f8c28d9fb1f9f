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
from memex_harness.store.records import Record, read_records, seconds_of, timestamp, typed, write_records

if TYPE_CHECKING:
    from memex_harness.index.corpus import Corpus


@dataclass(frozen=True, slots=True)
class _End:
    chapter: str
    last_pn: str
    length: int
    missing_since: str | None = None


@dataclass(frozen=True)
class Gaps:
    """The default is a corpus that lacks nothing."""

    found: bool = False
    # The last PNs of the chapters that are absent or cut short.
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
    # Where an edit renumbers what follows it, a chapter's end says nothing.
    chapters = set(corpus.chapters)
    lost = [
        replace(end, missing_since=timestamp(_missing_since(end, now)))
        for end in known
        if (end.chapter not in chapters if auditor.format.renumbers else _is_lost(end, corpus, catalog))
        and (end.chapter in catalog.withheld or now - _missing_since(end, now) < grace)
    ]
    ends = {end.chapter: end for end in _ends_of(corpus)} | {end.chapter: end for end in lost}
    write_records(path, (_to_record(ends[chapter]) for chapter in sorted(ends)))
    if lost:
        more = f" (and {len(lost) - 1} more)" * (len(lost) > 1)
        cause = (
            f"this chapter{more} is absent or cut short, so issues that depend on it are left as they are; "
            "if that is meant, tick once with --set sweep.corpus_grace_seconds=0"
        )
        problems.append(Problem(lost[0].chapter, cause))
    return Gaps(bool(lost) or not catalog.sources_complete, frozenset(end.last_pn for end in lost), problems)


def _is_lost(end: _End, corpus: "Corpus", catalog: Catalog) -> bool:
    paragraph = corpus.get(end.last_pn)
    if not paragraph:
        return True
    if len(paragraph.text) >= end.length or not _stops_in_mid_sentence(paragraph.text):
        return False
    # A paragraph that was only shortened still has its line ending.
    with contextlib.suppress(KeyError, OSError):
        return not catalog.sources[paragraph.chapter].path.read_bytes().endswith(b"\n")
    return True


def _stops_in_mid_sentence(text: str) -> bool:
    return not text or text[-1].isalnum() or text[-1] in " ,，、-(（[“「"


def _missing_since(end: _End, now: float) -> float:
    """After the clock was set back, the wait starts again."""
    return min(now, seconds_of(end.missing_since)) if end.missing_since else now


def _ends_of(corpus: "Corpus") -> Iterator[_End]:
    position = 0
    while position < len(corpus):
        position = corpus.around(position, len(corpus)).stop
        last = corpus[position - 1]
        yield _End(last.chapter, last.pn, len(last.text))


def _parse(record: Record) -> _End:
    if since := record.get("missing_since"):
        seconds_of(since)
    return _End(typed(record["chapter"], str), typed(record["last_pn"], str), typed(record["length"], int), since)


def _to_record(end: _End) -> Record:
    return {name: value for name, value in asdict(end).items() if value is not None}
