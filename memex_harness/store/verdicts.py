"""`verdicts.jsonl`: what judges and people have said of each claim."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from memex_harness.cache import digest
from memex_harness.errors import Problem
from memex_harness.layout import Layout
from memex_harness.store.cached import Cache
from memex_harness.store.files import append_lines, read_file
from memex_harness.store.records import Record, encode, read_records, typed, write_records

if TYPE_CHECKING:
    from memex_harness.store.readings import Readings

Decision = Literal["confirmed", "partial", "unsourced", "cleared", "comment", "waiting"]
FAULTS: tuple[Decision, ...] = ("confirmed", "partial", "unsourced")
PERSON = "person"
VERDICTS_FILE, READINGS_FILE = "verdicts.jsonl", "readings.jsonl"


def stored_key(*texts: str) -> str:
    """Users' files hold these, so it may never give another result."""
    return digest(*(" ".join(text.split()) for text in texts))[:20]


def subject_key(title: str) -> str:
    return stored_key(title)[:8]


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    key: str
    page: str
    outcome: Decision
    # A digest of the page's title. With it, the verdict follows its page through a rename.
    subject: str = ""
    # The engine that settled the claim or leans the furthest, or PERSON.
    by: str = ""
    confidence: float = 0.0
    reason: str = ""
    # Of a partial claim, its words that the passage does not back.
    unbacked: str = ""
    # The source's words that decide the matter, and where they stand if we had to search for them.
    evidence: str = ""
    place: str = ""
    # What the claim should have cited.
    correct_pn: str = ""
    # The claim made true. Empty if it should go, and None if the judge offered nothing.
    rewrite: str | None = None

    # The claim's words, by which it is known again after an edit.
    claim: str = ""
    # Digests: of the text before it, if it leans on that; of each paragraph that the verdict rests on; and of the
    # page's other claims that were like it already, which must not inherit its fault.
    leans_on: str = ""
    rests_on: tuple[str, ...] = ()
    lookalikes: tuple[str, ...] = ()
    # Whether the scan had passed the claim. If so, its passing again does not end a fault.
    was_passed: bool = False
    # Of a fault in a sentence that we searched for, a digest of its sources' names and size.
    searched_in: str = ""
    # The claim has been edited since, but not mended. This is never stored.
    is_carried: bool = False

    # Of a waiting claim: whether a judge has doubted it, as opposed to saying nothing.
    is_doubted: bool = False
    # How many runs have failed on it; and if the last was refused, its day and a digest of its settings.
    failures: int = 0
    refused_on: str = ""
    # What each engine answered, so that none is asked twice.
    opinions: dict[str, Any] = field(default_factory=dict)

    @property
    def is_final(self) -> bool:
        return self.outcome != "waiting"


class Verdicts:
    """The verdicts, and with them the local model's readings. No file is parsed until something in it is needed.

    Reading needs no lock. Whoever writes holds that of `folder`, which in the wiki is `wiki_lock`.
    """

    def __init__(self, layout: Layout, *, outside: bool = False) -> None:
        """`scan --deep` keeps its own `outside` the wiki, and reads the wiki's as well."""
        self.layout = layout
        self._folders = [layout.harness_dir, layout.state_dir] if outside else [layout.harness_dir]
        self.folder = self._folders[-1]
        self.path = self.folder / VERDICTS_FILE

    @cached_property
    def readings(self) -> "Readings":
        from memex_harness.store.readings import Readings

        return Readings(*(folder / READINGS_FILE for folder in self._folders))

    @property
    def problems(self) -> list[Problem]:
        return [Problem(*problem) for problem in self._summary["problems"]]

    def __iter__(self) -> Iterator[Verdict]:
        return (verdict for verdicts in self._stored.pages.values() for verdict in verdicts.values())

    def of(self, slug: str, key: str) -> Verdict | None:
        """The weightiest verdict on this very claim, on this page or on another of the same title."""
        found = self._stored.pages.get(slug, {}).get(key), self._stored.anywhere.get(key)
        return max(filter(None, found), key=_weight, default=None)

    def on_page(self, slug: str) -> Collection[Verdict]:
        """The oldest first."""
        return self._stored.pages.get(slug, {}).values()

    def digest_of(self, slug: str, title: str | None = None) -> str:
        """Changes with the page's verdicts and readings; empty while it has none. As of the first call.

        With `title`, it also covers what the page takes over from others of that title, such as its former self.
        """
        summary = self._summary
        inherited = "" if title is None else summary["subjects"].get(subject_key(title), "")
        return f"{summary['pages'].get(slug, '')}{inherited}"

    def record(self, verdicts: Iterable[Verdict]) -> None:
        news = [verdict for verdict in verdicts if self._stored.take(verdict)]
        append_lines(self.path, (encode(_to_record(verdict)) for verdict in news))
        self._stored.lines += len(news)

    def compact(self, keys_on: Callable[[str], Collection[str] | None]) -> None:
        """Once most lines are outdated, drops those, and the unsettled claims that are no longer among `keys_on(page)`.

        That gives None for a page of which nothing is known.
        """
        kept = [each for each in self if each.is_final or (keys := keys_on(each.page)) is None or each.key in keys]
        # A damaged line is left for a person to mend: it may be one of their verdicts.
        if self._stored.lines > 2 * len(kept) and not self._stored.problems:
            write_records(self.path, map(_to_record, kept))

    @cached_property
    def _stored(self) -> "_VerdictIndex":
        # The wiki's come last, so that they replace others of the same weight.
        return _VerdictIndex(folder / VERDICTS_FILE for folder in reversed(self._folders))

    @cached_property
    def _summary(self) -> Record:
        """All that a scan needs of an unchanged page, kept in the cache so that it need not parse the files."""
        files = [read_file(folder / name) for folder in self._folders for name in (VERDICTS_FILE, READINGS_FILE)]
        if not any(files):
            return {"pages": {}, "subjects": {}, "problems": []}
        cache = Cache[Record](self.layout, f"verdict-digests-{len(self._folders)}")
        return cache.get_or_make(digest(*map(digest, files)), self._summarised)

    def _summarised(self) -> Record:
        effects = [(each.page, each.subject, encode(_to_record(each))) for each in self]
        effects += [
            (each.page, each.subject, f"{each.key} {each.score} {each.reader.bands.band_of(each.score)}".encode())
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


class _VerdictIndex:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.pages: dict[str, dict[str, Verdict]] = defaultdict(dict)
        # Those with a subject, by key alone.
        self.anywhere: dict[str, Verdict] = {}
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
        page = self.pages[verdict.page]
        known = page.get(verdict.key)
        if known and not known.is_final and not verdict.is_final:
            # Two runs may each have heard an engine that the other has not.
            is_doubted = known.is_doubted or verdict.is_doubted
            verdict = replace(verdict, is_doubted=is_doubted, opinions=known.opinions | verdict.opinions)
        if known and (known == verdict or _weight(known) > _weight(verdict)):
            return False
        page.pop(verdict.key, None)
        page[verdict.key] = verdict
        if verdict.subject:
            self.anywhere[verdict.key] = max(verdict, self.anywhere.get(verdict.key, verdict), key=_weight)
        return True


def _weight(verdict: Verdict) -> tuple[bool, bool]:
    return verdict.by == PERSON, verdict.is_final


_REQUIRED = ("key", "page", "outcome", "confidence", "opinions")
# The rest are left out of a line while they have their defaults.
_DEFAULTS = {item.name: item.default for item in fields(Verdict) if item.name not in (*_REQUIRED, "is_carried")}


def _to_record(verdict: Verdict) -> Record:
    rest = {name: value for name, default in _DEFAULTS.items() if (value := getattr(verdict, name)) != default}
    return {name: getattr(verdict, name) for name in _REQUIRED} | rest


def _parsed(record: Record) -> Verdict:
    if record["outcome"] not in get_args(Decision):
        raise ValueError
    return Verdict(
        key=typed(record["key"], str),
        page=typed(record["page"], str),
        outcome=record["outcome"],
        confidence=float(record["confidence"]),
        opinions={engine: typed(said, dict) for engine, said in typed(record["opinions"], dict).items()},
        **{name: _like(_DEFAULTS[name], record[name]) for name in record.keys() & _DEFAULTS.keys()},
    )


def _like(default: object, value: Any) -> Any:
    if isinstance(default, tuple):
        return tuple(typed(each, str) for each in typed(value, list))
    return typed(value, str if default is None else type(default))
