"""File events. They only bring a tick forward: the schedule finds whatever they miss."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from memex_harness.errors import cause_of
from memex_harness.layout import Layout
from memex_harness.logs import log

# Not opens and closes: a tick's own reading would call for the next tick.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]
_PAGE_SUFFIXES = {".md", ".mdx"}


class Watcher(events.FileSystemEventHandler):
    """Calls `on_change` when a page, a source, the butler's log or its queue changes."""

    def __init__(self, on_change: Callable[[], None], own_files: Iterable[Path] = ()) -> None:
        """Every tick may write `own_files`, or drafts whose names start with theirs, so they call for no tick."""
        self._on_change, self._own_files = on_change, tuple(map(os.path.realpath, own_files))
        self._layout: Layout | None = None
        self._observer: BaseObserver | None = None
        self._inodes: dict[Path, int] = {}
        self._changing = threading.Lock()
        self._closed = False

    def follow(self, layout: Layout) -> None:
        """Starts to watch, or starts again if a folder has appeared or been replaced, as `git checkout` may do."""
        inodes = {}
        for folder in (*_outermost([layout.pages_dir, *layout.source_dirs]), layout.butler_dir):
            with contextlib.suppress(OSError):
                inodes[folder] = folder.stat().st_ino
        with self._changing:
            emitters = self._observer.emitters if self._observer else ()
            if self._closed or (inodes == self._inodes and all(emitter.is_alive() for emitter in emitters)):
                return
            self._unwatch()
            self._layout, self._inodes = layout, inodes
            try:
                self._observer = Observer()
                self._observer.start()
                for folder in inodes:
                    recursive = folder != layout.butler_dir or folder == layout.pages_dir
                    self._observer.schedule(self, str(folder), recursive=recursive, event_filter=_CHANGES)
            except OSError as error:
                log.warning("watch_failed", wiki=layout.root, cause=cause_of(error))

    def close(self) -> None:
        with self._changing:
            self._closed = True
            self._unwatch()

    def _unwatch(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        paths = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        # A new file of any name may be a page's draft, and watchdog holds back its renaming for half a second.
        of_any_name = event.is_directory or isinstance(event, events.FileCreatedEvent)
        if any(self._matters(path, of_any_name) for path in paths):
            self._on_change()

    def _matters(self, path: Path, of_any_name: bool) -> bool:
        if not (layout := self._layout) or str(path).startswith(self._own_files):
            return False
        if path in (layout.actions_file, layout.queue_file):
            return True
        # A watched folder may also hold the wiki's repository and our own files.
        if path.is_relative_to(layout.harness_dir) or path.is_relative_to(layout.butler_dir):
            return False
        may_be_page = of_any_name or path.suffix.lower() in _PAGE_SUFFIXES
        return (may_be_page and _is_in_sight(path.parent, layout.pages_dir)) or any(
            _is_in_sight(path, folder) for folder in layout.source_dirs
        )


def _is_in_sight(path: Path, folder: Path) -> bool:
    return path.is_relative_to(folder) and not any(part.startswith(".") for part in path.relative_to(folder).parts)


def _outermost(folders: list[Path]) -> list[Path]:
    return [folder for folder in folders if not any(_is_in_sight(folder, other) for other in set(folders) - {folder})]
