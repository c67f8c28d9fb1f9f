"""`verdicts.jsonl`: what judges and people have said of each claim and the passage that it cites."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from memex_harness.cache import code_digest, digest
from memex_harness.errors import Problem
from memex_harness.findings import Finding
from memex_harness.layout import Layout
from memex_harness.store import cached
from memex_harness.store.claim_keys import claim_key, first_release_key, subject_key
from memex_harness.store.files import append_lines, read_file
from memex_harness.store.records import Record, encode, read_records, typed, write_records

if TYPE_CHECKING:
    from memex_harness.store.readings import Readings

Outcome = Literal["confirmed", "partial", "cleared", "waiting"]
PERSON = "person"
_VERDICTS, _READINGS = "verdicts.jsonl", "readings.jsonl"


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    key: str
    page: str
    outcome: Outcome
    # A digest of the page's title. With it, the verdict follows its page through a rename.
    subject: str = ""
    # The engine that settled the claim or leans the furthest, or PERSON.
    by: str = ""
    confidence: float = 0.0
    reason: str = ""
    # Of a partial claim, its words that the passage does not back.
    unbacked: str = ""
    # Another paragraph that backs the claim, and the words of it that do.
    correct_pn: str = ""
    evidence: str = ""
    # Of a waiting claim: whether a judge has doubted it, as opposed to saying nothing.
    is_doubted: bool = False
    # How many runs have failed on it; and if the last was refused, its day and a digest of its settings.
    failures: int = 0
    refused_on: str = ""
    # What each engine answered, so that none is asked twice.
    opinions: dict[str, Any] = field(default_factory=dict)

    @property
    def is_final(self) -> bool:
        """Whether it stands over the scan. The first release kept its small model's verdicts here, and those do not."""
        return self.outcome != "waiting" and self.by != "local"


def key_of(finding: Finding) -> str:
    """Of an uncertain finding."""
    assert finding.doubt
    return claim_key(finding.content, finding.doubt.passage, finding.doubt.title, finding.doubt.preceding)


class Verdicts:
    """The verdicts, and with them the first reader's readings. No file is parsed until something in it is needed.

    Reading needs no lock. Whoever writes holds that of `folder`, which in the wiki is `wiki_lock`.
    """

    def __init__(self, layout: Layout, *, in_cache: bool = False) -> None:
        """`scan --deep` keeps its own `in_cache`, and reads the wiki's as well."""
        self._layout = layout
        self._folders = [layout.harness_dir, layout.cache_dir] if in_cache else [layout.harness_dir]
        self.folder = self._folders[-1]
        self.path = self.folder / _VERDICTS

    @cached_property
    def readings(self) -> "Readings":
        from memex_harness.store.readings import Readings

        return Readings(*(folder / _READINGS for folder in self._folders))

    @property
    def problems(self) -> list[Problem]:
        return [Problem(*problem) for problem in self._summary["problems"]]

    def of(self, slug: str, key: str, first_release_keys: Callable[[], Iterable[str]] = tuple) -> Verdict | None:
        """The weightiest verdict on a claim of this page."""
        stored = self._stored
        keys = [key, *(first_release_keys() if slug in stored.pages_without_subject else ())]
        found = [*(stored.on_page.get((slug, each)) for each in keys), stored.anywhere.get(key)]
        return max(filter(None, found), key=_weight, default=None)

    def digest_of(self, slug: str, title: str | None = None) -> str:
        """Changes with whatever may change the page's findings; empty while nothing does. As of the first call.

        With `title`, it also covers what the page takes over from others of that title, such as its former self.
        """
        summary = self._summary
        inherited = "" if title is None else summary["subjects"].get(subject_key(title), "")
        return f"{summary['pages'].get(slug, '')}{inherited}"

    def has_seen(self, slug: str, key: str, kind: str, verdict: Verdict | None) -> bool:
        """Whether an uncertain claim has been before an engine. The local model passes over a page's quotes."""
        if verdict:
            return True
        return self.readings.of(slug, key) is not None if kind == "claim" else bool(self.readings.keys_on(slug))

    def record(self, verdicts: Iterable[Verdict]) -> None:
        news = [verdict for verdict in verdicts if self._stored.take(verdict)]
        append_lines(self.path, (encode(_to_record(verdict)) for verdict in news))
        self._stored.lines += len(news)

    def compact(self, keys_on: Callable[[str], Collection[str] | None]) -> None:
        """Once most lines are outdated, drops those, and the unsettled claims that are no longer among `keys_on(page)`.

        That gives None for a page of which nothing is known.
        """
        stored = self._stored
        kept = [
            verdict
            for verdict in stored.on_page.values()
            if verdict.outcome != "waiting" or (keys := keys_on(verdict.page)) is None or verdict.key in keys
        ]
        # A damaged line is left for a person to mend: it may be one of their verdicts.
        if stored.lines > 2 * len(kept) and not stored.problems:
            write_records(self.path, map(_to_record, kept))

    @cached_property
    def _stored(self) -> "_Stored":
        # The wiki's come last, so that they replace what the cache has of the same weight.
        return _Stored(folder / _VERDICTS for folder in reversed(self._folders))

    @cached_property
    def _summary(self) -> Record:
        """All that a scan needs of an unchanged page, kept in the cache so that it need not parse the files."""
        files = [read_file(folder / name) for folder in self._folders for name in (_VERDICTS, _READINGS)]
        if not any(files):
            return {"pages": {}, "subjects": {}, "problems": []}
        path = self._layout.cache_dir / f"verdict-digests-{len(self._folders)}"
        version = digest(code_digest(), *map(digest, files))
        if (summary := cached.load_json(path, version)) is None:
            summary = self._summarised()
            cached.store_json(path, summary, version)
        return typed(summary, dict)

    def _summarised(self) -> Record:
        effects: list[tuple[str, str, str]] = [
            (each.page, each.subject, f"{each.key} {each.outcome} {each.by} {each.confidence} {_words_of(each)}")
            for each in self._stored.on_page.values()
            if each.outcome != "waiting" or each.is_doubted
        ]
        effects += [
            (each.page, each.subject, f"{each.key} {each.score} {each.reader.bands.place_of(each.score)}")
            for each in self.readings
        ]
        pages, subjects = defaultdict(list), defaultdict(list)
        for page, subject, effect in sorted(effects):
            pages[page].append(effect)
            subjects[subject].append(effect)
        return {
            "pages": {page: digest(*listed)[:16] for page, listed in pages.items()},
            "subjects": {subject: digest(*listed)[:16] for subject, listed in subjects.items()},
            "problems": [(each.place, each.cause) for each in (*self._stored.problems, *self.readings.problems)],
        }


class _Stored:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.on_page: dict[tuple[str, str], Verdict] = {}
        # Those with a subject, by key alone.
        self.anywhere: dict[str, Verdict] = {}
        self.pages_without_subject: set[str] = set()
        self.problems: list[Problem] = []
        self.lines = 0
        for path in paths:
            verdicts, problems = read_records(path, _parsed)
            self.problems += problems
            self.lines += len(verdicts)
            for verdict in verdicts:
                self.take(verdict)

    def take(self, verdict: Verdict) -> bool:
        """Whether it is news. No engine overrules a person, and no doubt undoes a decision."""
        known = self.on_page.get((verdict.page, verdict.key))
        if known and known.outcome == verdict.outcome == "waiting":
            # Two runs may each have heard an engine that the other has not.
            is_doubted = known.is_doubted or verdict.is_doubted
            verdict = replace(verdict, is_doubted=is_doubted, opinions=known.opinions | verdict.opinions)
        if known and (known == verdict or _weight(known) > _weight(verdict)):
            return False
        self.on_page[verdict.page, verdict.key] = verdict
        if verdict.subject:
            self.anywhere[verdict.key] = max(verdict, self.anywhere.get(verdict.key, verdict), key=_weight)
        else:
            self.pages_without_subject.add(verdict.page)
        return True


def waiting_for_a_person(layout: Layout) -> int:
    """How many queued claims the engines have seen and left unsettled. It writes nothing and takes no lock."""
    from memex_harness.store.deep_pending import DeepPending

    verdicts = Verdicts(layout)

    def is_waiting(finding: Finding) -> bool:
        assert finding.doubt
        key, earlier = key_of(finding), [first_release_key(finding.content, finding.doubt.passage)]
        verdict = verdicts.of(finding.page, key, earlier.copy)
        is_seen = verdicts.has_seen(finding.page, key, finding.quote_type or "claim", verdict)
        return is_seen and not (verdict and verdict.is_final)

    return sum(map(is_waiting, DeepPending(layout).findings()))


def _weight(verdict: Verdict) -> tuple[bool, bool, bool]:
    return verdict.by == PERSON, verdict.is_final, bool(verdict.subject) or verdict.outcome != "waiting"


def _words_of(verdict: Verdict) -> str:
    return f"{verdict.reason} {verdict.unbacked} {verdict.correct_pn} {verdict.evidence}"


# The type of each field that a line leaves out when it is empty.
_OPTIONAL: dict[str, Any] = {
    item.name: item.type
    for item in fields(Verdict)
    if item.type in (str, bool, int) and item.name not in ("key", "page")
}


def _to_record(verdict: Verdict) -> Record:
    values = ((item.name, getattr(verdict, item.name)) for item in fields(verdict))
    return {name: value for name, value in values if value or name not in _OPTIONAL}


def _parsed(record: Record) -> Verdict:
    if record["outcome"] not in get_args(Outcome):
        raise ValueError
    return Verdict(
        key=typed(record["key"], str),
        page=typed(record["page"], str),
        outcome=record["outcome"],
        confidence=float(record["confidence"]),
        opinions={engine: typed(said, dict) for engine, said in typed(record["opinions"], dict).items()},
        **{name: typed(record[name], kind) for name, kind in _OPTIONAL.items() if name in record},
    )
