"""What a tick did."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from memex_harness.errors import Problem, cause_of, with_file
from memex_harness.layout import Layout
from memex_harness.store import cached
from memex_harness.store.pending import Backlog
from memex_harness.store.records import timestamp
from memex_harness.text.encoding import readable
from memex_harness.traces import Tally

# Outlives an upgrade, so that `status` can still tell that the daemon has stopped. Change it with the fields.
_FORMAT = "3"
_FAILURE, _ROOT = "failed_tick", "root"
_COUNTS = (
    "actions_read",
    "pages_scanned",
    "issues_opened",
    "issues_fixed",
    "issues_retired",
    "tasks_written",
    "tasks_withdrawn",
)


@dataclass(frozen=True, kw_only=True)
class TickReport:
    actions_read: int = 0
    pages_scanned: int = 0
    issues_opened: int = 0
    issues_fixed: int = 0
    # Closed with no repair: the page is gone, the scanner was turned off, or the finding was retracted.
    issues_retired: int = 0
    tasks_written: int = 0
    tasks_withdrawn: int = 0
    # What was left pending.
    backlog: Backlog = field(default_factory=Backlog)
    problems: list[Problem] = field(default_factory=list)
    # Of the whole wiki, as recorded.
    sentences: Tally = field(default_factory=lambda: Tally.of([]))
    # In seconds since the epoch.
    finished: float = 0.0
    seconds: float = 0.0

    @property
    def counts(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in _COUNTS}

    def after(self, earlier: Self) -> Self:
        """The two ticks as one."""
        sums: dict[str, Any] = {name: getattr(self, name) + getattr(earlier, name) for name in (*_COUNTS, "seconds")}
        return replace(self, **sums, problems=list(dict.fromkeys([*earlier.problems, *self.problems])))

    def to_record(self) -> dict[str, Any]:
        return self.counts | {
            "pages_pending": self.backlog.pages,
            "pages_held": self.backlog.held,
            "problems": list(map(asdict, self.problems)),
            "finished": timestamp(self.finished),
            "seconds": round(self.seconds, 3),
        }


def remember_tick(layout: Layout, report: TickReport) -> None:
    """In the cache, since a tick with nothing new writes nothing in the wiki."""
    _last_tick(layout).put(report)
    with contextlib.suppress(OSError):
        (layout.cache_dir / _FAILURE).unlink(missing_ok=True)
        if not (note := layout.cache_dir / _ROOT).is_file():
            note.write_bytes(bytes(layout.root))


def is_left_behind(cache_dir: Path) -> bool:
    """Whether the wiki that was ticked with this cache has been moved or deleted."""
    with contextlib.suppress(OSError):
        return not os.path.lexists((cache_dir / _ROOT).read_bytes())
    return False


@dataclass(frozen=True)
class Failure:
    # In seconds since the epoch.
    when: float
    cause: str


@contextlib.contextmanager
def remembering_failure(layout: Layout) -> Iterator[None]:
    """Until a tick finishes. The file's being there is the news, since a full disk may have no room for the cause."""
    try:
        yield
    except Exception as error:
        with contextlib.suppress(OSError):
            cached.make_private_folder(layout.cache_dir)
            path = layout.cache_dir / _FAILURE
            path.touch(0o600)
            path.write_bytes(readable(with_file(error) if isinstance(error, OSError) else cause_of(error)).encode())
        raise


def last_failure(layout: Layout) -> Failure | None:
    """Of a tick after which none has finished with this cache."""
    path = layout.cache_dir / _FAILURE
    try:
        return Failure(path.stat().st_mtime, readable(path.read_bytes()) or "there was no room to note the cause")
    except OSError:
        return None


def last_tick(layout: Layout) -> TickReport | None:
    """None if no tick has finished with this cache."""
    return _last_tick(layout).get()


def _last_tick(layout: Layout) -> cached.Cache[TickReport]:
    return cached.Cache(layout, "last_tick", _revived, version=_FORMAT)


def _revived(stored: dict[str, Any]) -> TickReport:
    problems = [Problem(**problem) for problem in stored["problems"]]
    backlog, sentences = Backlog(**stored["backlog"]), Tally(**stored["sentences"])
    return replace(TickReport(**stored), backlog=backlog, problems=problems, sentences=sentences)
