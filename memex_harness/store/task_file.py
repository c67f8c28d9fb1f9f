"""`queue.md`, which the butler rewrites in place, with `flock` on the file itself or with no lock at all.

We append whole lines and change bytes of our own lines where they lie, so that no crash can lose another's text.
"""

import contextlib
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from memex_harness.errors import HarnessError
from memex_harness.regex import regex
from memex_harness.store.files import append_lines, lines_of, open_file, overwrite, read_file, read_utf8
from memex_harness.store.lock import lock_if_free
from memex_harness.text.encoding import readable

HEADING = b"## P2 Citation repairs (memex-harness)"
_TASK = regex(r" {0,8}[-*] +\[([^\]]{0,40})\] +(?:\S{1,40} +)??P\d +(\S+) *\|([^|]*)\|")
_TAG = regex(r"\[harness ([0-9a-f]{12})\]")
_OTHER_SPACE = regex(r"[^\S ]")
_ANY_HEADING = re.compile(rb"#{1,6}\s")
_QUIET_SECONDS = 0.02


class QueueBusy(HarnessError):
    pass


@dataclass(frozen=True, slots=True)
class Task:
    offset: int
    line: bytes
    mark: str
    verb: str
    # The line's page field, `with_plain_spaces`.
    name: str
    # The issue that the note describes. Empty unless the task is ours.
    issue_id: str

    @property
    def is_unclaimed(self) -> bool:
        return self.mark == " "

    @property
    def is_claimed(self) -> bool:
        return self.mark.startswith("~")

    @property
    def is_open(self) -> bool:
        return self.is_unclaimed or self.is_claimed

    def says(self, words: str) -> bool:
        return with_plain_spaces(words) in with_plain_spaces(readable(self.line))


def with_plain_spaces(text: str) -> str:
    """Editors and chat windows turn spaces into tabs and no-break spaces, and the task is still the same."""
    return _OTHER_SPACE.sub(" ", text)


def task_line(verb: str, name: str, issue_id: str, note: str) -> bytes:
    return f"- [ ] P2 {verb} | {name} | [harness {issue_id}] {note}".encode()


class TaskFile:
    """The file as it was when this was made."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = read_utf8(path)
        self.tasks = list(_tasks_in(self.data))

    def withdraw(self, tasks: Iterable[Task]) -> int:
        """Marks unclaimed tasks done. Returns how many were still where they were read."""
        return self.rewrite((task, _marked_done(task.line)) for task in tasks)

    def rewrite(self, lines: Iterable[tuple[Task, bytes]]) -> int:
        changes = [(task.offset, task.line, line) for task, line in lines]
        return len(changes) - len(overwrite(self.path, changes)) if changes else 0

    def append(self, lines: Sequence[bytes]) -> None:
        headings = [line.rstrip() for _, line in lines_of(self.data) if _ANY_HEADING.match(line)]
        opening = [] if headings[-1:] == [HEADING] else [b""] * bool(self.data) + [HEADING, b""]
        if self.data.rfind(b"<!--") > self.data.rfind(b"-->"):
            # Someone left a comment open, and it would hide our tasks from whoever reads the file as Markdown.
            opening.insert(0, b"<!-- -->")
        append_lines(self.path, [*opening, *lines] if lines else [], _usual_line_end(self.data))


@contextlib.contextmanager
def locked_task_file(path: Path, wait_seconds: float) -> Iterator[TaskFile]:
    """Under the engine's own lock. Raises `QueueBusy` if that cannot be had in time."""
    deadline = time.monotonic() + wait_seconds
    while True:
        with open_file(path, os.O_RDONLY | os.O_CREAT) as descriptor, lock_if_free(descriptor) as is_ours:
            if is_ours:
                file = TaskFile(path)
                # A writer that takes no lock may be between emptying the file and filling it.
                time.sleep(_QUIET_SECONDS)
                if read_file(path) == file.data and _is_still_at(descriptor, path):
                    yield file
                    return
        if time.monotonic() >= deadline:
            raise QueueBusy(f"busy for over {wait_seconds:g} s (sweep.queue_wait_seconds); the next tick tries again")
        time.sleep(0.002)


def _is_still_at(descriptor: int, path: Path) -> bool:
    """A lock on a file that has since been replaced excludes nobody."""
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


def _usual_line_end(data: bytes) -> bytes:
    both = data.count(b"\r\n")
    counts = {b"\n": data.count(b"\n") - both, b"\r\n": both, b"\r": data.count(b"\r") - both}
    return max(counts, key=counts.__getitem__)


def _marked_done(line: bytes) -> bytes:
    """Of the same length, though the space in the box be one of several bytes."""
    start, end = line.index(b"["), line.index(b"]") + 1
    return line[:start] + b"[x]".ljust(end - start) + line[end:]


def _tasks_in(data: bytes) -> Iterator[Task]:
    for offset, line in lines_of(data):
        if b"|" in line and (task := _TASK.match(text := with_plain_spaces(readable(line)))):
            mark, verb, name = task.groups()
            tag = _TAG.search(text, task.end())
            yield Task(offset, line, mark, verb, name.strip(), tag[1] if tag else "")
